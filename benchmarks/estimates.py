"""Estimates from some of a word's real listers, against what its other listers and all thirty gave."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from benchmarks.coded_lists import Study, print_header, print_row, studies
from modelling.estimation import Estimates, estimate_frequencies
from modelling.estimation.accuracy import row_cosines
from modelling.estimation.bridging import bridge
from modelling.estimation.classifier import tell_new_from_old
from modelling.estimation.inventory import in_study_columns
from norms.formats import read_norms
from norms.measures.measures import MOST_CONCEPTS_TO_DISTINGUISH
from norms.measures.pairs import pair_array
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD, production_threshold
from tests.reference import MCRAE

OTHER_LISTERS = 15
COLUMNS = (
    "cosine: counts", "estimates", "coverage", "features: share rule", "estimates", "30 listers",
    "distinguishing: estimates", "30 listers", "F: share rule", "estimates",
)  # fmt: skip
DIGITS = (3, 3, 3, 1, 1, 1, 2, 2, 2, 2)


def scores(study: Study, found: Estimates, seed: int) -> list[float]:
    lists, pairs = found.lists, found.lists.pairs
    scored = study.is_scored & (lists.listers > 0)
    thirty = study.first(np.where(lists.listers, MCRAE_LISTERS, 0), seed).counts
    others = study.first(lists.listers + OTHER_LISTERS, seed).counts - lists.counts
    truth = (thirty >= MCRAE_THRESHOLD).astype(float)
    by_share = lists.as_matrix(pairs.listed_by >= [production_threshold(size) for size in pairs.listers])
    included = lists.as_matrix(found.included)
    frequencies = thirty[pairs.word, pairs.feature]
    low, high = found.interval

    def distinguishing(cells: sparse.csr_array) -> float:
        holders = cells.sum(axis=0) + found.inventory.holders[: len(lists.features)]
        return (cells @ (holders <= MOST_CONCEPTS_TO_DISTINGUISH))[scored].mean()

    def f_measure(cells: sparse.csr_array) -> float:
        return 2 * cells.multiply(truth).sum(axis=1)[scored].sum() / max((cells + truth).sum(axis=1)[scored].sum(), 1)

    return [
        *(row_cosines(cells, others)[scored].mean() for cells in (lists.counts, lists.as_matrix(found.frequency))),
        ((low <= frequencies) & (frequencies <= high))[scored[pairs.word]].mean(),
        *(cells.sum(axis=1)[scored].mean() for cells in (by_share, included, truth)),
        *map(distinguishing, (included, truth)),
        *map(f_measure, (by_share, included)),
    ]


def report(study: Study, label: object, runs: list[Estimates]) -> None:
    means = np.mean([scores(study, found, seed) for seed, found in enumerate(runs)], axis=0)
    print_row(study.name, label, *(f"{mean:.{digits}f}" for mean, digits in zip(means, DIGITS, strict=True)))


def by_listers(study: Study) -> None:
    seeds, words = range(study.seeds), len(study.lists.concepts)
    for listers in (4, 6, 8, 12, 13, 20):
        report(study, listers, [study.estimate(listers, seed) for seed in seeds])
    uneven = [np.random.default_rng(seed).integers(4, 21, words) for seed in seeds]
    report(study, "4 to 20", [study.estimate(uneven[seed], seed) for seed in seeds])
    report(study, "8, no inventory or vectors", [estimate_frequencies(study.first(8, seed)) for seed in seeds])
    few = []
    for seed in range(30):
        chosen = np.random.default_rng(seed).choice(np.flatnonzero(study.is_scored), 5, replace=False)
        few.append(study.estimate(8 * np.isin(np.arange(words), chosen), seed))
    report(study, "8, five words", few)


def jumps(study: Study) -> None:
    """Print how far a thirteenth lister moves a word's number of features."""
    moves = []
    for seed in range(study.seeds):
        sizes = []
        for listers in (12, 13):
            found = study.estimate(listers, seed)
            by_share = found.lists.pairs.listed_by >= production_threshold(listers)
            sizes.append([found.lists.by_word(kept)[study.is_scored] for kept in (by_share, found.included)])
        moves.append(np.abs(np.subtract(*sizes)).mean(axis=1))
    print_row(study.name, *(f"{move:.1f}" for move in np.mean(moves, axis=0)))


def bridging(study: Study) -> None:
    """Equate on the shared words that are not scored, and look at those that are."""
    assert study.norms
    norms, lists = study.norms, study.lists
    shared = [word for word, label in enumerate(lists.concepts) if label in norms.row_of]
    anchors, tested = ([word for word in shared if study.is_scored[word] == is_test] for is_test in (False, True))
    old = [row for label, row in norms.row_of.items() if label not in lists.concepts]
    known = in_study_columns(norms.listed, norms, lists).tocoo()
    first_new = len(norms.concepts)

    def auc(found: Estimates) -> float:
        kept = zip(*(values[found.included] for values in (*found.lists.pairs[:2], found.frequency)), strict=True)
        rows = [(first_new + word, feature, value, True, "") for word, feature, value in kept if word in tested]
        rows += [(row, *cell, True, "") for row, *cell in zip(*known.coords, known.data, strict=True) if row in old]
        return tell_new_from_old(pair_array(rows), old, [first_new + word for word in tested]).value

    print_header("listers", "threshold", "features", "McRae's", "his pairs recovered", "AUC, new against old")
    for listers in (8, MCRAE_LISTERS):
        found = study.estimate(listers, seed=0)
        anchoring, testing = (norms.take([norms.row_of[lists.concepts[at]] for at in own]) for own in (anchors, tested))
        for threshold in (MCRAE_THRESHOLD, bridge(found, anchoring).equated_threshold.value):
            equated = replace(found, threshold=threshold)
            both = bridge(equated, testing)
            sizes = f"{both.as_it_stands.features:.1f}", f"{both.known_features:.1f}"
            print_row(listers, threshold, *sizes, f"{both.as_it_stands.recovered.value:.0%}", f"{auc(equated):.2f}")


def classifier_by_chance(draws: int = 100) -> None:
    """Call some of McRae's own concepts new, so that there is nothing to find."""
    table = read_norms(MCRAE)
    norms = table.to_matrix()
    pairs = pair_array(
        (norms.row_of[one.concept], norms.column_of[one.feature], one.frequency, True, one.type) for one in table.pairs
    )
    found = []
    for seed in range(draws):
        concepts = np.random.default_rng(seed).permutation(len(norms.concepts)).tolist()
        found.append(tell_new_from_old(pairs, concepts[50:], concepts[:50]))
    covering = sum(auc.low <= 0.5 <= auc.high for auc in found)
    print(f"\nMean AUC by chance: {np.mean([auc.value for auc in found]):.3f}; 0.5 in {covering} of {draws} intervals")


def main() -> None:
    real = studies(__doc__)
    print_header("lists", "listers", *COLUMNS)
    for study in real:
        by_listers(study)
    print_header("lists", "features gained or lost with a 13th lister: share rule", "estimates")
    for study in real:
        jumps(study)
    for study in real:
        if study.norms:
            bridging(study)
    classifier_by_chance()


if __name__ == "__main__":
    main()
