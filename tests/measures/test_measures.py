import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from norms.measures import Measures
from tests.exports.exported import by_pair, exported, imported, rows_of
from tests.reference import MCRAE, MCRAE_ZIP

PAIR = ["Concept", "Feature"]
# McRae's file has one pair of each of these twice, and its counts include both rows.
REPEATED_CONCEPTS, REPEATED_FEATURES = ["harpoon", "pen"], ["used_for_killing", "used_for_writing"]


def frame(data, **options):
    return pd.read_csv(io.BytesIO(data), **{"sep": "\t", "keep_default_na": False, "na_values": [""], **options})


@pytest.mark.reference
def test_from_four_columns_the_measures_and_cosines_are_mcraes_published_ones(db):
    published = frame(MCRAE.read_bytes())
    project = imported(published[[*PAIR, "Prod_Freq", "BR_Label"]].to_csv(index=False).encode())
    published = published.drop_duplicates(PAIR)
    ours = published[PAIR].merge(frame(exported(project, "mcrae")), how="left").set_axis(published.index)
    in_concept, in_feature = published.Concept.isin(REPEATED_CONCEPTS), published.Feature.isin(REPEATED_FEATURES)
    in_mean, nowhere = published.Concept.isin(published.Concept[in_feature]), published.Concept.isna()
    for columns, tolerance, differing in [
        ("Prod_Freq Num_Disting_Feats_No_Tax Num_Corred_Pairs_No_Tax", 0, nowhere),
        ("Rank_PF Num_Feats_Tax Num_Feats_No_Tax", 0, in_concept),
        ("Disting_Feats_%_No_Tax", 0.051, in_concept),
        ("CPF Sum_PF_No_Tax Distinct CV_No_Tax", 0.00051, in_feature),
        ("Mean_Distinct_No_Tax Mean_CV_No_Tax", 0.00051, in_mean),
        ("Intercorr_Str_No_Tax", 0.06, nowhere),
        ("Density_No_Tax", 0.2, nowhere),
        ("%_Corred_Pairs_No_Tax", 0.51, nowhere),
    ]:
        for name in columns.split():
            np.testing.assert_allclose(ours[name][~differing], published[name][~differing], 0, tolerance, err_msg=name)
    assert ours[["Disting", "BR_Label"]].equals(published[["Disting", "BR_Label"]])

    with zipfile.ZipFile(MCRAE_ZIP) as archive:
        parts = [frame(archive.read(name), index_col=0) for name in archive.namelist() if "cos_matrix" in name]
    cosines = frame(exported(project, "cosines"), sep=",", index_col=0)
    assert sum(part.size for part in parts) == cosines.size == 541 * 541
    for part in parts:
        np.testing.assert_allclose(cosines.loc[part.index, part.columns], part, 0, 0.00051)


@pytest.mark.reference
def test_mcraes_own_file_comes_back_in_its_own_columns(db):
    published = frame(MCRAE.read_bytes(), dtype=str).drop_duplicates(PAIR).set_index(PAIR).sort_index()
    ours = frame(exported(imported(MCRAE.read_bytes()), "mcrae", raw=True), dtype=str).set_index(PAIR).sort_index()
    assert list(ours.columns) == list(published.columns)
    kept = ["WB_Label", "BR_Label", "Prod_Freq", "Phon_1st", "Familiarity"]
    assert ours[kept].equals(published[kept])


def test_verified_pairs_change_only_the_binary_measures(studied):
    pairs = by_pair(exported(studied, "measures"))
    dog, wolf = pairs["dog", "has_fur"], pairs["wolf", "has_fur"]
    assert (dog["concepts_per_feature"], dog["binary_concepts_per_feature"], dog["cue_validity"]) == ("4", "5", "0.25")
    assert [wolf[name] for name in ("production_frequency", "rank", "cue_validity")] == ["", "", ""]
    assert wolf["binary_distinctiveness"] == "0.2"
    concepts = {row["concept"]: row for row in rows_of(exported(studied, "concepts"))}
    counts = [concepts[word][name] for word in ("dog", "wolf") for name in ("feature_count", "binary_feature_count")]
    assert counts == ["5", "6", "", "2"]
    assert "wolf" not in rows_of(exported(studied, "cosines"))[0]
    assert float(rows_of(exported(studied, "binary-cosines"))[-1]["bear"]) == pytest.approx(2 / 8**0.5, abs=1e-6)


def test_norms_without_frequencies_get_no_measure_that_needs_one(db):
    project = imported(b"concept,feature\ndog,barks\ndog,has_fur\ncat,has_fur\n")
    row = by_pair(exported(project, "measures"))["dog", "has_fur"]
    assert {row[name] for name in ("rank", "summed_frequency", "cue_validity", "intercorrelational_strength")} == {""}
    assert row["distinctiveness"] == "0.5"
    assert exported(project, "cosines") == exported(project, "binary-cosines")


def test_strength_and_density_equal_a_direct_count_from_numpys_correlations(monkeypatch):
    monkeypatch.setattr("norms.measures.correlations._BLOCK", 4)
    chance = np.random.default_rng(0)
    values = chance.integers(1, 30, (14, 11)) * (chance.random((14, 11)) < 0.45)
    rows, columns = values.nonzero()
    measures = Measures(rows, columns, values[rows, columns].astype(float), columns == 0)
    usable = ((values > 0).sum(axis=0) >= 3) & (np.arange(11) > 0)
    shared = 100 * np.corrcoef(values.T) ** 2 * np.outer(usable, usable) * (1 - np.eye(11))
    shared *= shared >= 6.47
    assert shared.any()
    for concept, has in enumerate(values > 0):
        strengths = shared[np.ix_(has, has)].sum(axis=1)
        assert [pair.strength for pair in measures.of_pairs(concept).values()] == pytest.approx(strengths)
        assert measures.of_concept(concept).density == pytest.approx(strengths.sum() / 2)
