"""Every figure against a plain calculation with pandas and scipy, on planted norms."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import normsmith
from norms.measures.fitness import reliability
from norms.measures.fitness.estimates import hedges_g
from norms.measures.fitness.groups import _finding

IMPORTED, LISTED, VERIFIED = (
    [f"{name}{chr(97 + n)}" for n in range(size)] for name, size in [("old", 24), ("listed", 7), ("thin", 6)]
)
GROUPS = {"imported": IMPORTED, "newly listed": LISTED, "verified only": VERIFIED}
COLUMNS = ["concept", "feature", "origin", "production_frequency", "verdict", "feature_type"]
KEY = ["section", "subset", "measure", "statistic", "concept", "other_concept"]
NAN = float("nan")


def pair(concept, feature, frequency=None):
    kind = ["taxonomic", "visual", "function"][sum(map(ord, feature)) % 3]
    return concept, feature, "listed" if frequency else "verified", frequency, None if frequency else True, kind


@pytest.fixture(scope="module")
def planted():
    random, rows, again, lists = np.random.default_rng(5), [], [], []
    common = [f"has_part_{n}" for n in range(18)]
    for concept in IMPORTED + LISTED:
        own = [*random.choice(common, random.integers(4, 10), replace=False)]
        own += [f"is_{concept}_{n}" for n in range(random.integers(2, 6))]
        rows += [pair(concept, str(feature), int(random.integers(5, 31))) for feature in own]
    rows += [pair(concept, "is_checked") for concept in (IMPORTED[-1], LISTED[0])]
    for concept, size in zip(VERIFIED, (3, 3, 3, 5, 12, 9), strict=True):
        rows += [pair(concept, feature) for feature in common[:size]]
    rows += [pair(VERIFIED[-1], feature) for feature in ("is_odd", "is_odder")]
    for concept, feature, _, frequency, *_ in rows:
        place = (IMPORTED + LISTED + VERIFIED).index(concept)
        if place < 7 and random.random() < 0.7:
            again.append(pair(concept, feature, max(2, frequency + int(random.integers(-6, 7)))))
        elif 1 < place < 12 and random.random() < 0.6:
            again.append(pair(concept, feature))
        if concept in LISTED and frequency:
            people = range(3 + place % 7)
            lists += [(concept, f"p{n}", feature) for n in people for _ in "12" if random.random() < frequency / 50]
    again += [pair(concept, "is_new", 9) for concept in IMPORTED[:3]]
    lists += [(concept, f"p{n}", "") for concept in LISTED for n in range(3 + (IMPORTED + LISTED).index(concept) % 7)]
    words = [*combinations(IMPORTED[:6] + LISTED[:3] + VERIFIED[2:5], 2), (IMPORTED[1], IMPORTED[0]), ("olda", "gnu")]
    return (
        pd.DataFrame(rows, columns=COLUMNS),
        pd.DataFrame(again, columns=COLUMNS),
        pd.DataFrame(sorted(lists), columns=["concept", "participant", "feature"]),
        pd.DataFrame([(*two, int(random.integers(1, 8))) for two in words], columns=["a", "b", "rating"]),
    )


def matrix(pairs, weighted):
    values = pairs.assign(value=pairs.production_frequency if weighted else 1.0)
    return values.pivot(index="concept", columns="feature", values="value").fillna(0)


def cosine(one, other):
    return one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1)


def measures(pairs, weighted=False):
    plain = pairs[pairs.feature_type != "taxonomic"]
    holders = plain.feature.map(pairs.feature.value_counts())
    cells = matrix(pairs, weighted)
    variance = 100 * cells[sorted(set(plain.feature[holders >= 3]))].corr() ** 2
    variance = variance.where(variance >= 6.47, 0)

    def density(own):
        return sum(variance.at[two] for two in combinations([each for each in own if each in variance], 2))

    found = {
        "features": pairs.groupby("concept").size(),
        "distinguishing features": (holders <= 2).groupby(plain.concept).sum(),
        "distinctiveness": (1 / holders).groupby(plain.concept).mean(),
        "density": plain.groupby("concept").feature.agg(density),
    }
    return pd.DataFrame(found).fillna({"distinguishing features": 0, "density": 0}).astype(float)


def compared(section, table):
    for measure in table:
        standard = table[measure].reindex(IMPORTED).dropna()
        for group, concepts in GROUPS.items():
            own = table[measure].reindex(concepts).dropna()
            if own.empty:
                continue
            names = ["mean", "sd", "lower_quartile", "median", "upper_quartile"]
            for name, value in zip(names, own.describe()[["mean", "std", "25%", "50%", "75%"]], strict=True):
                yield (section, group, measure, name), (value, NAN, NAN, len(own))
            if group != "imported":
                size, product = len(own) + len(standard), len(own) * len(standard)
                g = stats.ttest_ind(own, standard).statistic * np.sqrt(size / product) * (1 - 3 / (4 * size - 9))
                interval = stats.norm.interval(0.95, g, np.sqrt(size / product + g * g / 2 / size))
                yield (section, group, measure, "hedges_g"), (g, *interval, size)


def jackknife(statistic, rows, concepts, scale=(lambda x: x, lambda x: np.clip(x, 0, 1))):
    there, back = scale
    without = [there(statistic(rows[(rows.concept != one) & (rows.get("other") != one)])) for one in concepts]
    pseudo = len(concepts) * there(statistic(rows)) - (len(concepts) - 1) * np.array(without)
    margin = stats.t.ppf(0.975, len(concepts) - 1) * stats.sem(pseudo)
    return statistic(rows), back(there(statistic(rows)) - margin), back(there(statistic(rows)) + margin), len(rows)


def calibration(procedure, concepts, norms, again):
    about, weighted = ("calibration", procedure), procedure == "listed"
    again = again[again.concept.isin(concepts)]
    both = norms[norms.concept.isin(concepts)].merge(again, "outer", ["concept", "feature"], indicator="side")
    both = both.assign(x=both.production_frequency_x.fillna(0), y=both.production_frequency_y.fillna(0))
    imported = both[both.side != "right_only"]
    plain = imported[imported.feature_type_x != "taxonomic"]
    is_rare = plain.feature.map(norms.feature.value_counts()) <= 2

    def share(rows):
        return jackknife(lambda part: (part.side == "both").mean(), rows, concepts)

    def r(rows):
        return jackknife(lambda part: part.x.corr(part.y), rows, concepts, (np.arctanh, np.tanh))

    yield (*about, "concepts", "count"), (len(concepts), NAN, NAN, NAN)
    yield (*about, "features", "recovered"), share(imported)
    yield (*about, "shared features", "recovered"), share(plain[~is_rare])
    yield (*about, "distinguishing features", "recovered"), share(plain[is_rare])
    yield (*about, "taxonomic features", "recovered"), share(imported.drop(plain.index))
    yield (*about, "features", "in_imported"), share(both[both.side != "left_only"])
    if weighted:
        yield (*about, "frequencies in both", "pearson_r"), r(both[both.side == "both"])
        yield (*about, "frequencies in either", "pearson_r"), r(both)
    replaced = pd.concat([norms[~norms.concept.isin(concepts)], again], ignore_index=True)
    before, after = measures(norms).loc[concepts], measures(replaced).loc[concepts]
    for name in ("features", "distinguishing features", "distinctiveness"):
        x, y, size = before[name], after[name], len(concepts)
        yield (*about, name, "mean_imported"), (x.mean(), NAN, NAN, size)
        yield (*about, name, "mean_again"), (y.mean(), NAN, NAN, size)
        yield (*about, name, "mean_difference"), ((y - x).mean(), *stats.ttest_rel(y, x).confidence_interval(), size)
        found = stats.pearsonr(x, y)
        yield (*about, name, "pearson_r"), (found.statistic, *found.confidence_interval(), size)
    vectors = [
        dict(zip(cells.index, cells.to_numpy(), strict=True))
        for cells in (matrix(each, weighted) for each in (norms, replaced))
    ]
    with_others = [(one, other) for one in concepts for other in IMPORTED if other not in concepts]
    for name, twos in {"within the sample": combinations(concepts, 2), "with other concepts": with_others}.items():
        rows = [(one, other, *(cosine(own[one], own[other]) for own in vectors)) for one, other in twos]
        measure = f"{'' if weighted else 'binary '}cosines {name}"
        yield (*about, measure, "pearson_r"), r(pd.DataFrame(rows, columns=["concept", "other", "x", "y"]))


def split_half(lists):
    lists = lists[lists.groupby("concept").participant.transform("nunique") >= 4]
    given = pd.crosstab([lists.concept, lists.participant], lists.feature).drop(columns="") > 0
    words, sizes = pd.factorize(given.index.get_level_values(0))[0], given.groupby("concept").size()
    found = {"frequencies": [], "cosines": []}
    for is_first, _ in reliability.random_splits(words):
        assert list(np.bincount(words, is_first)) == list(np.bincount(words) // 2)
        halves = [given[side].groupby("concept").mean().to_numpy() for side in (is_first, ~is_first)]
        found["frequencies"].append(np.corrcoef(*(half.ravel() for half in halves))[0, 1])
        cosines = [[cosine(*two) for two in combinations(half, 2)] for half in halves]
        found["cosines"].append(np.corrcoef(*cosines)[0, 1])
    yield ("reliability", "all lists", "concepts", "count"), (len(sizes), NAN, NAN, NAN)
    yield ("reliability", "all lists", "lists", "count"), (len(given), NAN, NAN, NAN)
    yield ("reliability", "all lists", "listers", "fewest"), (sizes.min(), NAN, NAN, NAN)
    yield ("reliability", "all lists", "listers", "most"), (sizes.max(), NAN, NAN, NAN)
    for (name, values), size in zip(found.items(), (halves[0].size, len(cosines[0])), strict=True):
        assert len(set(values)) > 50
        corrected = pd.Series([2 * r / (1 + r) if r > 0 else r for r in values])
        yield (
            ("reliability", "all lists", name, "split_half"),
            (corrected.mean(), *corrected.quantile([0.025, 0.975]), size),
        )


def rated(norms, ratings):
    means = ratings[ratings.b != "gnu"].groupby(lambda row: tuple(sorted(ratings.loc[row, ["a", "b"]]))).rating.mean()
    kind = [max(place for place, own in enumerate(GROUPS.values()) if set(two) & set(own)) for two in means.index]
    names = ["of two imported concepts", "with a newly listed word", "with a verified-only word"]
    subsets = {"all pairs": means} | {name: means[np.array(kind) == place] for place, name in enumerate(names)}
    vectors = {"binary cosines": matrix(norms, False), "cosines": matrix(norms[norms.origin == "listed"], True)}
    for name, subset in subsets.items():
        yield ("ratings", f"ratings: {name}", "pairs", "count"), (len(subset), NAN, NAN, NAN)
        for measure, cells in vectors.items():
            if twos := [two for two in subset.index if set(two) <= set(cells.index)]:
                cosines = [round(cosine(cells.loc[one], cells.loc[other]), 9) for one, other in twos]
                rho = stats.spearmanr(cosines, subset[twos]).statistic
                interval = stats.norm.interval(0.95, np.arctanh(rho), np.sqrt((1 + rho**2 / 2) / (len(twos) - 3)))
                yield ("ratings", f"ratings: {name}", measure, "spearman_rho"), (rho, *np.tanh(interval), len(twos))


def words_to_mend(norms):
    table, cells = measures(norms), matrix(norms, False)
    listed = measures(norms[norms.origin == "listed"])
    fewest = listed.features[IMPORTED].min()  # one in forty of 24 concepts is less than one
    assert (table["distinguishing features"][IMPORTED] > 0).mean() >= 0.75
    yield ("thin words", "all", "features", "threshold"), (fewest, NAN, NAN, NAN)
    for group in ("newly listed", "verified only"):
        own = (listed if group == "newly listed" else table).loc[GROUPS[group]]
        thin = own[(own.features < fewest) | ((own["distinguishing features"] == 0) & (group == "verified only"))]
        yield ("thin words", group, "concepts", "count"), (len(thin), NAN, NAN, len(own))
        for (concept, measure), count in thin[["features", "distinguishing features"]].stack().items():
            yield ("thin words", group, measure, "count", concept), (count, NAN, NAN, NAN)
    alike = [two for two in combinations(cells.index, 2) if cosine(*cells.loc[list(two)].to_numpy()) >= 0.9]
    assert alike == list(combinations(VERIFIED[:3], 2))
    yield ("indistinguishable pairs", "with a new word", "pairs", "count"), (len(alike), NAN, NAN, NAN)
    yield ("indistinguishable pairs", "of two imported concepts", "pairs", "count"), (0, NAN, NAN, NAN)
    for two in (("thina", "thinb"), ("thinc", "thina")):
        yield ("indistinguishable pairs", "with a new word", "binary cosines", "nearest", *two), (1, NAN, NAN, NAN)


def test_every_figure_equals_an_independent_calculation(planted):
    norms, again, lists, ratings = planted
    listed = norms[norms.origin == "listed"]
    own = norms[(norms.origin == "listed") | norms.concept.isin(VERIFIED)]
    both = sorted(set(again.concept[again.origin == "verified"]) & set(IMPORTED[:7]))
    assert 3 < len(both) < 7
    expected = [
        *((("groups", name, "concepts", "count"), (len(own), NAN, NAN, NAN)) for name, own in GROUPS.items()),
        (("groups", "nothing collected", "concepts", "count"), (0, NAN, NAN, NAN)),
        *compared("true pairs", measures(norms)),
        *compared("listed pairs", measures(listed, weighted=True)),
        *compared("feature types", 100 * pd.crosstab(own.concept, own.feature_type, normalize="index")),
        *calibration("listed", IMPORTED[:7], listed, again[again.origin == "listed"]),
        *calibration("listed and verified", both, norms, again),
        *calibration("verified only", IMPORTED[7:12], norms, again),
        *split_half(lists),
        *rated(norms, ratings),
        *words_to_mend(norms),
    ]
    report = normsmith.fitness(norms, LISTED, collected_again=again, lists=lists, ratings=ratings)
    report = report[~report.section.isin(["classifier", "threshold", "estimates"])]  # see test_estimated_samples.py
    keys = [tuple(filter(pd.notna, key)) for key in report[KEY].to_numpy()]
    found = dict(zip(keys, report[["value", "low", "high", "n"]].astype(float).to_numpy().tolist(), strict=True))
    assert sorted(keys) == sorted(key for key, _ in expected)
    for key, figures in expected:
        assert found[key] == pytest.approx(figures, abs=1e-7, nan_ok=True), key


@pytest.mark.parametrize(
    ("size", "shift", "finding"),
    [(400, 0.2, "comparable"), (8, 0, "unclear"), (400, -0.6, "lower"), (400, 0.45, "unclear"), (8, 2, "higher")],
)
def test_a_small_group_that_does_not_differ_is_not_called_comparable(size, shift, finding):
    standard = stats.norm.ppf((np.arange(size) + 0.5) / size)
    assert _finding(hedges_g(standard + shift, standard), standard + shift, standard) == finding


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_norms_too_small_for_a_figure_leave_it_out():
    norms = pd.DataFrame([pair("dog", "barks", 3), pair("wolf", "barks")], columns=COLUMNS)
    lists = pd.DataFrame({"concept": "dog", "participant": list("abcd"), "feature": ""})
    ratings = pd.DataFrame({"first": ["gnu", "elk", "emu"], "second": "yak", "rating": [1.0, 2.0, 4.0]})
    report = normsmith.fitness(norms, collected_again=norms[:1], lists=lists, ratings=ratings)
    assert not report.statistic.isin(["hedges_g", "pearson_r", "split_half", "spearman_rho"]).any()
    assert report.value.notna().all()
    with pytest.raises(normsmith.UserError, match="The norms have no 'fox'"):
        normsmith.fitness(norms, ["fox"])
    with pytest.raises(normsmith.UserError, match="imported concepts do not include 'wolf'"):
        normsmith.fitness(norms, collected_again=norms)


def test_coded_lists_are_read_by_their_columns_names_like_any_table(planted, tmp_path):
    norms, _, lists, _ = planted
    saved = lists.set_axis(["Cue", "Subject ID", "Feature"], axis=1).iloc[:, ::-1].to_csv(sep=";", index=False)
    (tmp_path / "lists.csv").write_text(f"Coded lists;;\n{saved}")
    with pytest.warns(normsmith.NormsWarning):
        found = normsmith.fitness(norms, LISTED, lists=tmp_path / "lists.csv")
    pd.testing.assert_frame_equal(found, normsmith.fitness(norms, LISTED, lists=lists))
    with pytest.raises(normsmith.UserError, match="who listed each feature"):
        normsmith.fitness(norms, lists=lists.drop(columns="participant"))
