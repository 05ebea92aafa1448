"""How well a study's estimates predict listers that were hidden from them."""

import numpy as np
from scipy import sparse

from modelling.estimation.estimates import Estimates, estimate_frequencies, shortest_intervals
from modelling.estimation.lists import CodedLists
from modelling.estimation.prior import hypergeometric
from modelling.estimation.signals import Evidence
from modelling.spaces import Space
from norms.matrix import NormMatrix
from norms.measures.fitness.estimates import mean_difference
from norms.measures.fitness.estimation import Accuracy
from norms.measures.pairs import unit_rows
from norms.measures.threshold import MCRAE_LISTERS
from norms.progress import Progress, silent

HIDDEN_SHARE = 0.25
FEWEST_LISTERS = 3
FEWEST_WORDS = 5


def held_out_accuracy(
    lists: CodedLists,
    norms: NormMatrix | None = None,
    *,
    reference: int = MCRAE_LISTERS,
    space: Space | None = None,
    evidence: Evidence | None = None,
    progress: Progress = silent,
) -> Accuracy | None:
    """Hide a quarter of each estimated word's listers, and estimate anew. Return None if too few words allow that."""
    can_spare = (lists.listers >= FEWEST_LISTERS) & (lists.listers < reference)
    hidden_listers = np.where(can_spare, np.maximum(1, (lists.listers * HIDDEN_SHARE).astype(int)), 0)
    is_hidden = lists.shuffled_places(seed=0) < hidden_listers[lists.word]
    kept, hidden = lists.take(~is_hidden), lists.take(is_hidden).counts
    words = np.flatnonzero((kept.counts.sum(axis=1) > 0) & (hidden.sum(axis=1) > 0))
    if len(words) < FEWEST_WORDS:
        return None
    found = estimate_frequencies(kept, norms, reference=reference, space=space, evidence=evidence, progress=progress)
    of_estimates = row_cosines(kept.as_matrix(found.frequency), hidden)[words]
    of_counts = row_cosines(kept.counts, hidden)[words]

    tested = np.flatnonzero(can_spare[kept.pairs.word])
    observed = hidden[kept.pairs.word[tested], kept.pairs.feature[tested]]
    chances = _chances_of_further_counts(found, tested, hidden_listers[kept.pairs.word[tested]])
    low, high = shortest_intervals(chances)
    return Accuracy(
        words=len(words),
        kept_listers=float(kept.listers[words].mean()),
        hidden_listers=float(hidden_listers[words].mean()),
        cosine_of_estimates=float(of_estimates.mean()),
        cosine_of_counts=float(of_counts.mean()),
        gain=mean_difference(of_estimates - of_counts),
        coverage=float(((low <= observed) & (observed <= high)).mean()),
        observed_over_expected=float(observed.sum() / (chances @ np.arange(chances.shape[1])).sum()),
    )


def row_cosines(first: sparse.csr_array, second: sparse.csr_array) -> np.ndarray:
    return unit_rows(first).multiply(unit_rows(second)).sum(axis=1)


def _chances_of_further_counts(found: Estimates, tested: np.ndarray, further: np.ndarray) -> np.ndarray:
    """For the `tested` pairs, return the chance of each count among so many `further` people."""
    pairs, counts = found.lists.pairs, np.arange(further.max() + 1)
    cases = np.column_stack([pairs.listed_by[tested], pairs.listers[tested], further])
    chances = np.empty((len(tested), len(counts)))
    for case in np.unique(cases, axis=0):
        listed_by, listers, more = case.tolist()
        own, unasked = (cases == case).all(axis=1), found.reference - listers
        given_frequency = hypergeometric(counts, np.arange(unasked + 1)[:, None], more, unasked)
        chances[own] = found.posterior[tested[own], listed_by : listed_by + unasked + 1] @ given_frequency
    return chances
