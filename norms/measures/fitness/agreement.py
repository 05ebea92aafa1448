"""How well the bridge words, collected again, agree with their imported rows."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import sparse

from norms.measures.fitness import estimates
from norms.measures.fitness.estimates import Estimate, jackknifed_correlation, jackknifed_share, moments
from norms.measures.fitness.groups import DISTINCTIVENESS, DISTINGUISHING, FEATURES, values_of
from norms.measures.fitness.inputs import Group, GroupedNorms, Recollection
from norms.measures.measures import MOST_CONCEPTS_TO_DISTINGUISH
from norms.measures.pairs import binary_measures, concept_vectors, unit_rows

_MOST_POINTS = 400
Points = list[tuple[float, float]]  # imported, and collected again


class Procedure(StrEnum):
    LISTED = "listed"
    BOTH = "listed and verified"
    VERIFIED = "verified only"


@dataclass(frozen=True)
class PairedMeasure:
    measure: str
    imported: float  # means
    again: float
    difference: Estimate | None
    correlation: Estimate | None
    points: Points


@dataclass(frozen=True)
class Agreement:
    procedure: Procedure
    concepts: int
    drawn: int | None  # how many of them at random, if that is known
    # The shares of the imported features that came back, and of those collected that the import has too.
    # Each imported feature is taxonomic, or else shared or distinguishing.
    recovered: Estimate | None
    recovered_shared: Estimate | None
    recovered_distinguishing: Estimate | None
    recovered_taxonomic: Estimate | None
    in_imported: Estimate | None
    # Over the features that both have, and that either has, with 0 for one that is missing.
    frequencies_in_both: Estimate | None
    frequencies_in_either: Estimate | None
    measures: list[PairedMeasure]
    by_frequency: bool  # whether the cosines are of frequencies, or else of ones
    cosines_within: Estimate | None
    cosines_with_others: Estimate | None
    cosine_points: Points  # some of those with other concepts, for a plot


def agreements(norms: GroupedNorms, again: Recollection) -> list[Agreement]:
    """Return an agreement for each way in which some of the concepts were collected."""
    listed, verified = sorted(again.listed), sorted(set(again.verified) - set(again.listed))
    found = []

    def add(procedure: Procedure, concepts: list[int], imported: np.ndarray, collected: np.ndarray) -> None:
        drawn = None if again.drawn is None else len(set(again.drawn).intersection(concepts))
        found.append(_agreement(procedure, concepts, drawn, norms, imported, collected))

    if listed:
        imported = norms.pairs[norms.pairs["listed"]]
        if again.imported is not None:
            imported = np.concatenate([imported[~np.isin(imported["concept"], listed)], again.imported])
        add(Procedure.LISTED, listed, imported, again.pairs[again.pairs["listed"]])
    if both := sorted(set(again.verified).intersection(listed)):
        add(Procedure.BOTH, both, norms.pairs, again.pairs)
    if verified:
        add(Procedure.VERIFIED, verified, norms.pairs, again.pairs)
    return found


def _agreement(
    procedure: Procedure,
    concepts: list[int],
    drawn: int | None,
    norms: GroupedNorms,
    pairs: np.ndarray,
    again: np.ndarray,
) -> Agreement:
    again = again[np.isin(again["concept"], concepts)]
    is_own = np.isin(pairs["concept"], concepts)
    own, others = pairs[is_own], sorted(set(norms.ids(Group.IMPORTED)) - set(concepts))
    width = int(max(pairs["feature"].max(initial=0), again["feature"].max(initial=0))) + 1
    imported_frequencies = np.concatenate([pairs["frequency"][np.isin(pairs["concept"], others)], own["frequency"]])
    weighted = procedure == Procedure.LISTED and not np.isnan([*imported_frequencies, *again["frequency"]]).any()
    first, second, rest = (
        concept_vectors(rows, ids, weighted=weighted, width=width)
        for rows, ids in ((own, concepts), (again, concepts), (pairs, others))
    )

    came_back = np.isin(own["concept"] * width + own["feature"], again["concept"] * width + again["feature"])
    is_rare = np.bincount(pairs["feature"], minlength=width)[own["feature"]] <= MOST_CONCEPTS_TO_DISTINGUISH

    def by_concept(rows: np.ndarray) -> np.ndarray:
        return np.bincount(np.searchsorted(concepts, rows["concept"]), minlength=len(concepts))

    def recovered(among: np.ndarray) -> Estimate | None:
        return jackknifed_share(by_concept(own[among & came_back]), by_concept(own[among]))

    in_both, in_either = _frequencies(first, second) if weighted else (None, None)
    first, second, rest = map(unit_rows, (first, second, rest))
    with_others = sparse.csr_array(first @ rest.T), sparse.csr_array(second @ rest.T)
    return Agreement(
        procedure=procedure,
        concepts=len(concepts),
        drawn=drawn,
        recovered=recovered(np.ones(len(own), dtype=bool)),
        recovered_shared=recovered(~is_rare & ~own["taxonomic"]),
        recovered_distinguishing=recovered(is_rare & ~own["taxonomic"]),
        recovered_taxonomic=recovered(own["taxonomic"]),
        in_imported=jackknifed_share(by_concept(own[came_back]), by_concept(again)),
        frequencies_in_both=in_both,
        frequencies_in_either=in_either,
        measures=_paired_measures(concepts, pairs, np.concatenate([pairs[~is_own], again])),
        by_frequency=bool(weighted),
        cosines_within=_cosines_within(first, second),
        cosines_with_others=_by_row(*with_others, cells=np.full(len(concepts), len(others))),
        cosine_points=_points(*with_others),
    )


def _paired_measures(concepts: list[int], pairs: np.ndarray, replaced: np.ndarray) -> list[PairedMeasure]:
    """Measure the norms as they are, and as they would be with the new rows in place of the imported ones."""
    before, after = binary_measures(pairs), binary_measures(replaced)
    paired = []
    for name in (FEATURES, DISTINGUISHING, DISTINCTIVENESS):
        x, y = values_of(before, concepts, name), values_of(after, concepts, name)
        if (known := ~np.isnan(x + y)).any():
            x, y = x[known], y[known]
            figures = (float(x.mean()), float(y.mean()), estimates.mean_difference(y - x), estimates.pearson(x, y))
            paired.append(PairedMeasure(name, *figures, list(zip(x.tolist(), y.tolist(), strict=True))))
    return paired


def _frequencies(first: sparse.csr_array, second: sparse.csr_array) -> tuple[Estimate | None, Estimate | None]:
    both = first.multiply(second).sign()
    in_both = _by_row(first.multiply(both), second.multiply(both), cells=both.sum(axis=1))
    return in_both, _by_row(first, second, cells=(first + second).sign().sum(axis=1))


def _by_row(x: sparse.csr_array, y: sparse.csr_array, cells: np.ndarray) -> Estimate | None:
    """Correlate over so many cells in each concept's row, of which those that are not stored are 0."""
    sums = np.column_stack([cells, *(one.sum(axis=1) for one in (x, y, x.multiply(x), y.multiply(y), x.multiply(y)))])
    return jackknifed_correlation(sums.sum(axis=0), sums)


def _cosines_within(first: sparse.csr_array, second: sparse.csr_array) -> Estimate | None:
    cells = moments((first @ first.T).toarray(), (second @ second.T).toarray())
    cells[np.diag_indices(len(cells))] = 0
    by_concept = cells.sum(axis=1)  # each pair is in two rows
    return jackknifed_correlation(by_concept.sum(axis=0) / 2, by_concept)


def _points(x: sparse.csr_array, y: sparse.csr_array) -> Points:
    """Pick points evenly from the cosines that are not 0 both times."""
    rows, columns = (x + y).sorted_indices().nonzero()
    if not len(rows):
        return []
    kept = slice(None, None, -(-len(rows) // _MOST_POINTS))
    return list(zip(*(one[rows[kept], columns[kept]].round(3).tolist() for one in (x, y)), strict=True))
