"""Matched stimuli, and the table of their means."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import normsmith
from norms.errors import UserError
from tests.api.conftest import ApiClient
from tests.exports.exported import exported, rows_of
from tests.exports.test_stimuli import frame
from tests.reference import MCRAE


@pytest.fixture(scope="module")
def concepts():
    """The measures are correlated, so that words chosen by the first alone would differ on the others too."""
    random = np.random.default_rng(0)
    shared = random.normal(size=400)
    columns = {name: shared + random.normal(size=400) for name in ("density", "zipf", "age")}
    table = pd.DataFrame({"concept": [f"word{number // 2}_({number % 2})" for number in range(400)], **columns})
    return table.assign(length=random.integers(3, 9, 400), kind=np.where(shared > 0, "living", "made"))


@pytest.mark.parametrize("sets", [2, 3])
def test_the_sets_differ_and_match_and_their_table_is_right(concepts, sets):
    stimuli, means = normsmith.matched(concepts, "density", ["zipf", "AGE", "length"], sets=sets, size=10)
    groups = [own for _, own in stimuli.groupby("set", sort=False)]
    assert list(map(len, groups)) == [10] * sets
    assert all(low.density.max() < high.density.min() for low, high in pairwise(groups))
    assert stimuli.concept.str.partition("_")[0].is_unique
    for row in means.itertuples():
        values = [own[row.measure] for own in groups]
        assert [row.F, row.p] == pytest.approx(stats.f_oneway(*values), rel=1e-3, abs=1e-5)
        assert [row.low_mean, row.high_sd] == pytest.approx([values[0].mean(), values[-1].std()], abs=1e-5)
        assert row.d < 0.2 if row.role == "matched" else row.d > 2


def test_a_seed_repeats_the_choice_and_a_category_can_make_the_sets(concepts):
    first, again, other = (normsmith.matched(concepts, "kind", "zipf", seed=seed)[0] for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert first.set.tolist() == first.kind.tolist() == ["living"] * 20 + ["made"] * 20


def test_sets_that_cannot_be_matched_and_words_that_lack_a_measure_are_named(concepts):
    table = concepts.assign(twin=concepts.density.where(concepts.index > 0))
    with pytest.warns(normsmith.NormsWarning) as said:
        normsmith.matched(table, "density", "twin")
    assert "could not be matched on 'twin'" in str(said[0].message) and "word0_(0)" in str(said[1].message)


@pytest.mark.parametrize(
    ("differ", "match", "size", "cause"),
    [
        ("densty", (), 20, "perhaps 'density'"),
        ("density", "density", 20, "both differ and match"),
        ("density", "kind", 20, "holds text"),
        ("density", (), 100, "ask for 6. words in each at most"),
        ("density", (), 1, "2 to 500 words"),
    ],
)
def test_a_design_that_cannot_be_had_is_refused(concepts, differ, match, size, cause):
    with pytest.raises(UserError, match=cause):
        normsmith.matched(concepts, differ, match, size=size)


@pytest.mark.filterwarnings("ignore::normsmith.NormsWarning")
def test_the_command_and_both_apis_choose_the_same_words(project, cast, cli, tmp_path):
    design = {"differ": "zipf", "match": ("feature_count",), "size": 2}
    data = exported(project, "matched", **design)
    export = ["export", "--project", project.name, "--output", "-", "--differ", "zipf", "--size", 2, "--format"]
    assert cli(*export, "matched", "--match", "feature_count").stdout_bytes == data
    api = ApiClient(cast.researcher, project)
    assert api.send("GET", "exports/matched?differ=zipf&match=feature_count&size=2").getvalue() == data
    stimuli, means = normsmith.matched(normsmith.concepts(frame(project, "long")), **design)
    assert stimuli.concept.tolist() == [row["concept"] for row in rows_of(data)]
    pd.testing.assert_frame_equal(means, frame(project, "matched-means", **design), check_dtype=False)

    (tmp_path / "words.txt").write_text("dog\ncat\nfox\nbear\nrobin\neagle\nyeti\n")
    done = cli(*export, "matched", "--words", tmp_path / "words.txt")
    assert {row["concept"] for row in rows_of(done.stdout_bytes)} < {"dog", "cat", "fox", "bear", "robin", "eagle"}
    assert "'yeti' is no concept" in done.stderr


@pytest.mark.reference
@pytest.mark.filterwarnings("ignore::normsmith.NormsWarning")
def test_on_mcrae_dense_and_sparse_concepts_match_on_five_measures():
    match = ["feature_count", "distinguishing_count", "zipf", "length", "Familiarity"]
    _, means = normsmith.matched(normsmith.concepts(MCRAE), "intercorrelational_density", match, size=30)
    assert means.d[0] > 2 and means.d[1:].max() < 0.1
