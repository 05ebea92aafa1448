import pytest

from modelling.explorer.maths.composing import Composer
from modelling.explorer.maths.gaps import find_gaps
from modelling.explorer.maths.lexicon import WholeVocabulary
from modelling.explorer.maths.word_class import is_concept_noun
from modelling.predictors.arrays import unit
from modelling.spaces import open_space
from norms.formats import read_norms
from norms.matrix import ConceptInfo
from tests.reference import MCRAE
from workflows.demo.contents import true_features

NOT_CONCEPT_NOUNS = """
    she he how then it up out who could must nobody john paul david peter jack canada usa french
    put take pull grabbed asked taught small ass arse butt shit
""".split()  # noqa: SIM905


def lexicon_of(concepts):
    return WholeVocabulary(concepts, open_space().embed(concepts)[0], open_space())


def near(lexicon, examples):
    vectors = lexicon.table.embed([ConceptInfo.from_label(word) for word in examples.split()])[0]
    vector = Composer(vectors, lexicon.typical).like(unit(vectors).mean(axis=0))
    return {match.label for match in lexicon.likely_concepts(vector, 40, only_new=True)}


@pytest.mark.parametrize("source", ["sample", pytest.param("mcrae", marks=pytest.mark.reference)])
def test_the_gaps_and_the_pages_own_example_give_concept_nouns(glove, source):
    table = true_features()[0] if source == "sample" else read_norms(MCRAE)
    lexicon = lexicon_of(table.to_matrix().concepts)
    gaps = {word for gap in find_gaps(lexicon, 12, 7) for word in gap.words}
    jobs = near(lexicon, "doctor teacher pilot")
    assert len(gaps) > 60
    assert {"instructor", "technician", "policeman"} <= jobs
    assert not set(NOT_CONCEPT_NOUNS) & (gaps | jobs)


@pytest.mark.parametrize(
    ("feature", "wanted"),
    [("a_bird", {"crow", "sparrow", "hawk", "swan"}), ("a_musical_instrument", {"clarinet", "violin", "flute"})],
)
def test_a_category_of_the_demo_is_offered_its_own_kind(glove, feature, wanted):
    norms = true_features()[0].to_matrix()
    lexicon = lexicon_of(norms.concepts)
    members = lexicon.vectors[norms.true[:, [norms.column_of[feature]]].nonzero()[0]]
    vector = Composer(members, lexicon.typical).among(members)
    offered = [match.label for match in lexicon.likely_concepts(vector, 40, only_new=True)]
    assert wanted <= set(offered[:20])
    assert not {"pizza", "soup", "snowman"} & set(offered)


def test_a_word_of_several_classes_counts_by_its_commonest_use():
    assert all(map(is_concept_noun, ["doctor", "pilot", "hammer", "water", "scissors", "crow", "clarinet"]))
    assert not any(map(is_concept_noun, ["pull", "put", "how", "small", "can", "must", "bitch", "butt"]))


def test_norms_of_verbs_are_offered_verbs(glove):
    verbs = [ConceptInfo.from_label(word) for word in ("eat", "speak", "sing", "write", "bring", "listen", "learn")]
    assert "teach" in near(lexicon_of(verbs), "learn explain")
