import json

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from modelling.evaluation.space_comparison import questions, scores
from modelling.evaluation.space_comparison.comparing import compare_spaces
from modelling.evaluation.space_comparison.questions import SynonymQuestion, WordTests
from modelling.evaluation.space_comparison.report import COVERAGE, OVERLAP, Result
from modelling.spaces import open_space
from norms.errors import UserError
from norms.formats.word_pairs import RatedPair
from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix
from norms_site.cli import main
from tests.spaces import planted
from tests.spaces.planted import saved


def normsmith(*arguments):
    return CliRunner().invoke(main, ["spaces", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.reference
def test_similarity_and_analogy_scores_equal_gensims_on_the_same_vectors(tmp_path):
    glove, tests = open_space(), questions.published_tests()
    theirs = KeyedVectors(300)
    words = [word for word in glove.vocabulary.first(4000) if word.isalpha()]
    # Noise parts the case variants, which share a vector in this table, so that the choice among them is tested too.
    noise = np.random.default_rng(0).normal(0, 0.05, (len(words), 300))
    theirs.add_vectors(words, glove.vectors[glove.rows[[glove.vocabulary.find(word) for word in words]]] + noise)
    theirs.save_word2vec_format(tmp_path / "same.bin", binary=True)
    ours = open_space(str(tmp_path / "same.bin"))
    for name, file in (("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt")):
        _, spearman, unknown = theirs.evaluate_word_pairs(datapath(file))
        score = scores.similarity_score(ours, tests.similarity[name])
        assert (score.value, 100 - 100 * score.answered / score.total) == pytest.approx((spearman.statistic, unknown))
    accuracy, sections = theirs.evaluate_word_analogies(datapath("questions-words.txt"))
    answered = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    assert answered > 500
    assert scores.analogy_score(ours, tests.analogies["Analogies"]) == Result(
        pytest.approx(100 * accuracy), answered, 19_544
    )


def test_synonym_questions_skip_unknown_words_and_share_a_tie(space_of):
    space = space_of({"big": [1, 0], "large": [9, 1], "huge": [9, 1], "red": [0, 1]})
    asked = [
        ("big", "large", ("red",)),
        ("big", "red", ("large",)),
        ("big", "large", ("huge",)),
        ("big", "vast", ("red",)),
    ]
    assert scores.synonym_score(space, [SynonymQuestion(*question) for question in asked]) == Result(50, 3, 4)


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t7.5\ncat\tsaw\t1\npear\tplum\t8\n",
        "# From a paper, 1965\ncat dog 7.5\ncat saw 1\npear plum 8\n",
        "Our ratings;;\n\nWord 1;Word 2;Mean\ncat;dog;7,5\ncat;saw;1\n;;\npear;plum;8\n",
        ",word1,word2,POS,rating,sd\n1,cat,dog,N,7.5,1\n2,cat,saw,N,1,2\n3,pear,plum,N,8,3\n",
    ],
)
def test_ratings_read_the_same_however_they_were_saved(tmp_path, text):
    expected = [RatedPair("cat", "dog", 7.5), RatedPair("cat", "saw", 1), RatedPair("pear", "plum", 8)]
    assert questions.read_similarity(saved(tmp_path / "r.csv", text)).pairs == expected


@pytest.mark.parametrize(
    "text",
    [
        "word,answer,wrong,wrong,Notes\nbig,large,red,wet,easy\n",
        "My test\nNo;Question;A;B;C;Correct\n1;big;red;large;wet;b\n",
        "word\tone\ttwo\tthree\tanswer\nbig\tred\tlarge\twet\tlarge\n",
    ],
)
def test_synonym_questions_name_their_answer_by_word_or_column(tmp_path, text):
    assert questions.read_synonyms(saved(tmp_path / "s.csv", text)) == [("big", "large", ("red", "wet"))]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("similarity", "cat,dog,7\ncat,saw,\n", "t.csv: The table needs at least three rows"),
        ("similarity", "a,b,rating\ncat,dog,high\ncat,saw,1\nsaw,axe,2\n", "line 2: the rating 'high'"),
        ("similarity", "", "t.csv: The file is empty"),
        ("analogies", "a b c\n", "needs four words in each row"),
        ("synonyms", "big,large,red\n", "needs columns headed “word” and “answer”"),
        ("synonyms", "word,answer,x\nbig,large,\n", "row “big large ” of t.csv does not have"),
    ],
)
def test_a_wrong_test_file_gets_a_clear_message(tmp_path, kind, text, message):
    with pytest.raises(UserError, match=message):
        questions.WordTests().read(kind, saved(tmp_path / "t.csv", text))


def test_the_commands_build_compare_plot_and_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    saved(tmp_path / "corpus.txt", planted.corpus_text())
    saved(tmp_path / "norms.csv", planted.norms_text())
    saved(tmp_path / "noise.vec", planted.vector_text({word: random.normal(size=30) for word in planted.WORDS[1:]}))
    saved(tmp_path / "$few$.vec", planted.vector_text({"cat": [1, 2]}))
    saved(tmp_path / "quiz.csv", "word,answer,other\ncat,dog,saw\nplum,pear,axe\n")
    assert "43 words in 6 dimensions" in normsmith("build", "corpus.txt", "--output", "own", "--dimensions", 6).stdout

    compare = [
        "compare",
        "own",
        "noise.vec",
        "$few$.vec",
        "--norms",
        "norms.csv",
        "--synonyms",
        "quiz.csv",
        "--no-english",
    ]
    report = json.loads(normsmith(*compare, "--json", "--plot", "plot.svg").stdout)
    own, noise, few = (results["Held-out overlap"] for results in report["spaces"].values())
    assert (own["value"], own["answered"], few["value"]) == (100, 23, None)
    assert noise["value"] < 70
    assert report["missing"]["noise.vec"] == ["cat"]
    assert report["spaces"]["own"]["quiz.csv"]["value"] == 100
    assert "$few$.vec has vectors for only 1 of 24 concepts" in report["warnings"][0]
    assert ">$few$.vec<" in (tmp_path / "plot.svg").read_text()
    assert "23 of 24" in normsmith(*compare, "--model", "frequency").stdout

    assert normsmith("export", "own", "--output", "own.txt").exit_code == 0
    assert (tmp_path / "own.txt").read_text().startswith("43 6\nthe ")
    assert normsmith("export", "gone.vec", "--output", "own.txt").exit_code == 1
    assert len(KeyedVectors.load_word2vec_format("own.txt")) == 43


def test_a_space_that_covers_every_listed_concept_is_scored_however_many_words_were_added(space_of):
    space = space_of({f"word{row}": [1 + row % 2, 1 + row] for row in range(20)})
    concepts = [ConceptInfo.from_label(f"word{row}") for row in range(100)]
    features = [FeatureInfo.from_label(label) for label in ("is_even", "is_odd")]
    listed, verified = ([(row, row % 2, 1) for row in rows] for rows in (range(20), range(20, 60)))
    norms = NormMatrix.build(concepts, features, listed, verified)
    results = compare_spaces({"small": space}, WordTests(), norms, model="frequency").spaces["small"]
    assert results[COVERAGE] == Result(100, 20, 20)
    assert results[OVERLAP].value is not None


def test_a_pair_with_no_rating_is_named(tmp_path):
    file = saved(tmp_path / "r.csv", "word1,word2,rating\ncat,dog,7\ncat,car,NA\ncar,bus,6\ndog,bus,1\n")
    [warning] = WordTests().read("similarity", file)
    assert warning.startswith("r.csv: Left out pairs with no rating") and "car" in warning
