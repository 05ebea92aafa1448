"""The dissimilarity matrix, by every way out, and its noise ceiling."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import normsmith
from annotation.words.actions import set_withdrawn
from norms.errors import UserError
from norms.formats import parse_words
from norms.formats.judgements import parse_judgements
from norms.models import SetConcept
from norms.sources import Provenance
from publishing.exports import ExportOptions, preview_export
from tests.api.conftest import ApiClient
from tests.cast import make_concept
from tests.exports.exported import imported
from tests.exports.test_stimuli import frame, matrix
from workflows.importing.norm_sets import import_table, vote_rule


def rdm(project, words=None, **options):
    return frame(project, "rdm", words=words and parse_words(words), **options).set_index("concept")


def test_it_is_one_minus_the_cosine_in_the_list_s_order(studied):
    for words, values in [("pear, dog, fox, apple", "frequency"), ("pear, dog, wolf, fox", "binary")]:
        found, order = rdm(studied, words), words.split(", ")
        assert list(found.index) == list(found.columns) == order
        expected = squareform(pdist(matrix(studied, values=values).loc[order], "cosine"))
        np.testing.assert_allclose(found, expected, atol=1e-6)
    assert len(rdm(studied)) == 13 and len(rdm(studied, values="frequency")) == 12


def test_it_can_be_of_some_feature_types_only(project):
    by_type = rdm(project, "dog, cat, robin", feature_type=("Taxonomic",), values="binary")
    assert by_type.loc["dog"].tolist() == [0, 0, 0.5]
    with pytest.raises(UserError, match="choose from other, taxonomic"):
        rdm(project, feature_type=("smell",))
    with pytest.raises(UserError, match="choose from frequency, binary"):
        rdm(project, values="share")


def test_a_word_that_it_cannot_give_keeps_its_place_and_is_named_by_every_way_out(studied, cast, cli, tmp_path):
    set_withdrawn(concept=make_concept(studied, "yak", added=True), withdrawn=True, by=None)
    words = ["dog", "yeti", "wolf", "yak", "bat", "cat"]
    (tmp_path / "words.txt").write_text("\n".join(words))
    options = ["--format", "rdm", "--words", tmp_path / "words.txt", "--values", "frequency"]
    done = cli("export", "--project", studied.name, "--output", "-", *options)
    for cause in (
        "'yeti' is no concept",
        "'wolf' has no production",
        "'yak' was withdrawn",
        "'bat' as 'bat_(baseball)'",
    ):
        assert cause in done.stderr
    cells = pd.read_csv(io.BytesIO(done.stdout_bytes), index_col=0)
    assert cells.isna().all().tolist() == cells.isna().all(axis=1).tolist() == [False, True, True, True, False, False]

    api, body = ApiClient(cast.researcher, studied), {"words": words, "values": "frequency"}
    reply = api.json("POST", "rdm", body)
    np.testing.assert_allclose(np.array(reply["dissimilarities"], dtype=float), cells)
    assert list(reply["missing"]) == ["yeti", "wolf", "yak"]
    assert api.send("POST", "exports/rdm", body).getvalue() == done.stdout_bytes
    with pytest.warns(normsmith.NormsWarning, match="'yeti' is no concept|only sense"):
        np.testing.assert_allclose(normsmith.rdm(frame(studied, "long"), words, values="frequency"), cells)


def planted(random, words=40, features=60):
    """Each word's chance of being given each feature. Words of one kind share their features."""
    kinds = random.random((5, features)) < 0.15
    return (kinds[np.arange(words) % 5] | (random.random((words, features)) < 0.05)) * random.random((words, features))


def as_table(counts):
    cells = [(f"word{chr(97 + row % 26) * (1 + row // 26)}", f"has_part_{at}") for row, at in np.argwhere(counts)]
    return pd.DataFrame(cells, columns=["concept", "feature"]).assign(frequency=counts[counts > 0])


def test_the_ceiling_from_listers_is_near_the_correlation_of_two_simulated_studies(db):
    random = np.random.default_rng(0)
    chances = planted(random) * 0.45
    first, second = (counts * (counts >= 5) for counts in random.binomial(30, chances, (2, *chances.shape)))
    retest = np.corrcoef(*(np.nan_to_num(pdist(counts, "cosine"), nan=1) for counts in (first, second)))[0, 1]
    ceiling = normsmith.rdm(as_table(first), listers=30).attrs["noise_ceiling"]
    assert ceiling == pytest.approx(np.sqrt(retest), abs=0.04) and ceiling < 0.98
    assert normsmith.rdm(as_table(first)).attrs["noise_ceiling"] is None

    project = imported(as_table(first).to_csv(index=False).encode())
    assert "no noise ceiling" in preview_export(project, "rdm").notes[-1]
    SetConcept.objects.update(listers=30)
    said = preview_export(project, "rdm").notes[-1]
    assert float(said.split("r = ")[1][:4]) == pytest.approx(ceiling, abs=0.02)
    few = ExportOptions(words=parse_words("worda, wordb, wordc"))
    assert "needs 10 words" in preview_export(project, "rdm", few).notes[-1]


@pytest.mark.parametrize(("slips", "least", "most"), [(0, 0.999, 1), (0.2, 0.5, 0.95)])
def test_the_ceiling_from_raters_falls_as_they_disagree(project, cast, slips, least, most):
    random = np.random.default_rng(0)
    true = planted(random, 12, 25) > 0
    rows = [
        f"word{chr(97 + word)},has_{feature},simulated{rater},{int(true[word, feature] ^ (random.random() < slips))}"
        for word, feature, rater in np.ndindex(*true.shape, 5)
    ]
    data = "\n".join(["concept,feature,rater,judgement", *rows]).encode()
    table = parse_judgements(data, rule=vote_rule(project))
    import_table(project=project, table=table, provenance=Provenance.of("votes.csv", data), by=None)
    reply = ApiClient(cast.admin, project).json("POST", "rdm", {"words": ["dog", *table.concepts]})
    assert least <= reply["noise_ceiling"]["value"] <= most and reply["noise_ceiling"]["words"] == 12
