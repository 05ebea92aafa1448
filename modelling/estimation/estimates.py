"""For each pair that somebody listed, how many of the reference number of people would have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modelling.estimation.inclusion import choose_pairs
from modelling.estimation.inventory import Inventory
from modelling.estimation.lists import CodedLists
from modelling.estimation.prior import Prior, fit_prior, hypergeometric, likelihoods
from modelling.estimation.signals import Evidence, signals_of
from modelling.predictors.arrays import row_blocks
from modelling.spaces import Space
from norms.errors import UserError
from norms.matrix import NormMatrix
from norms.measures.threshold import LOWEST_THRESHOLD, MCRAE_LISTERS, production_threshold
from norms.progress import Progress, silent

LEVEL = 0.95
MOST_REFERENCE_LISTERS = 200


class EstimatedPair(NamedTuple):
    concept: str
    feature: str
    listed_by: int
    listers: int
    estimated_frequency: float
    low: int
    high: int
    included: bool
    #: Of reaching the threshold.
    chance: float


@dataclass(frozen=True, eq=False)
class Estimates:
    """Each array has an entry for each of `lists.pairs`. Use `dataclasses.replace` for another threshold."""

    lists: CodedLists
    inventory: Inventory
    signals: np.ndarray
    prior: Prior
    #: Pairs x the frequencies from 0 to the reference number: the chance of each.
    posterior: np.ndarray
    #: At 3.25, a frequency of 4 reaches it, and one of 3 does three times in four.
    threshold: float

    @property
    def reference(self) -> int:
        return self.prior.reference

    @cached_property
    def is_estimated(self) -> np.ndarray:
        """Whether the pair's word has fewer listers than the reference number. The others need no model."""
        return self.lists.pairs.listers < self.reference

    @cached_property
    def frequency(self) -> np.ndarray:
        pairs = self.lists.pairs
        expected = self.posterior @ np.arange(self.reference + 1)
        return np.where(self.is_estimated, expected, pairs.listed_by * self.reference / pairs.listers)

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = shortest_intervals(self.posterior)
        frequency = self.frequency.round(2)
        return np.minimum(low, frequency.astype(int)), np.maximum(high, np.ceil(frequency).astype(int))

    @cached_property
    def reaches(self) -> np.ndarray:
        return reaching(self.threshold, self.reference)

    @cached_property
    def chance(self) -> np.ndarray:
        return (self.posterior @ self.reaches).clip(0, 1)

    @cached_property
    def unseen(self) -> np.ndarray:
        """Pairs x frequencies: how many like pairs nobody has listed yet, by Horvitz and Thompson's estimator."""
        listers = np.minimum(self.lists.pairs.listers, self.reference)
        missed = likelihoods(np.zeros_like(listers), listers, self.reference)
        missed[:, 0] = 0
        return self.posterior * missed / (1 - missed)

    @cached_property
    def included(self) -> np.ndarray:
        unseen = self.unseen @ self.reaches
        # Some of the pairs just under a fractional threshold enter: those that other words speak for.
        tie_breaks = self.prior.of(self.signals) @ self.reaches if self.threshold % 1 else None
        holders = self.inventory.holders
        return choose_pairs(self.lists, self.chance, unseen, self.is_estimated, holders, tie_breaks)

    def rows(self) -> Iterator[EstimatedPair]:
        """Yield the pairs word by word, the most frequent first."""
        lists, frequency = self.lists, self.frequency.round(2)
        order = np.lexsort((-frequency, lists.pairs.word))
        columns = *lists.pairs, frequency, *self.interval, self.included, self.chance.round(3)
        for word, feature, *figures in zip(*(column[order].tolist() for column in columns), strict=True):
            yield EstimatedPair(lists.concepts[word], lists.features[feature], *figures)


def estimate_frequencies(
    lists: CodedLists,
    norms: NormMatrix | None = None,
    *,
    reference: int = MCRAE_LISTERS,
    threshold: float | None = None,
    space: Space | None = None,
    evidence: Evidence | None = None,
    progress: Progress = silent,
) -> Estimates:
    """Estimate every listed pair's frequency among `reference` people.

    The known `norms`, the word vectors of `space` and further `evidence` each get the weight that the lists show
    them to deserve. None of them may have been made from these lists. `threshold` is by default 5 in 30.
    """
    threshold = checked_threshold(reference, threshold)
    pairs = lists.pairs
    if not len(pairs.word):
        raise UserError("No list has a coded feature, so there is nothing to estimate: code the answers first.")
    inventory = Inventory.beside(lists, norms)
    signals = signals_of(lists, inventory, space, evidence or {}, progress)
    progress("Learning from the counts", 0, 0)
    prior = fit_prior(signals, pairs.listed_by, pairs.listers, reference)
    posterior = np.empty((len(signals), reference + 1))
    for block in row_blocks(*posterior.shape):
        posterior[block] = _posterior(prior, signals[block], pairs.listed_by[block], pairs.listers[block])
    return Estimates(lists, inventory, signals, prior, posterior, threshold)


def reaching(threshold: float, reference: int) -> np.ndarray:
    """For each frequency from 0, return the chance that it reaches the threshold."""
    return (np.arange(reference + 1) + 1 - threshold).clip(0, 1)


def checked_threshold(reference: int, threshold: float | None) -> float:
    """Return the threshold, or McRae's share for None. Refuse numbers that cannot be used."""
    if not LOWEST_THRESHOLD <= reference <= MOST_REFERENCE_LISTERS:
        raise UserError(f"Give a number of listers from {LOWEST_THRESHOLD} to {MOST_REFERENCE_LISTERS}.")
    if threshold is None:
        return production_threshold(reference)
    if not 1 <= threshold <= reference:
        raise UserError(f"Give a threshold from 1 to {reference}, which is the number of listers to estimate for.")
    return threshold


def _posterior(prior: Prior, signals: np.ndarray, counts: np.ndarray, listers: np.ndarray) -> np.ndarray:
    reference = prior.reference
    chances = np.empty((len(counts), reference + 1))
    few = listers < reference
    chances[few] = prior.of(signals[few]) * likelihoods(counts[few], listers[few], reference)
    for size in np.unique(listers[~few]).tolist():
        own = listers == size
        seen, which = np.unique(counts[own], return_inverse=True)
        chances[own] = hypergeometric(np.arange(reference + 1), seen[:, None], reference, size)[which]
    return chances / chances.sum(axis=1, keepdims=True)


def shortest_intervals(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, return the first and last of the likeliest columns that together hold `LEVEL` of it."""
    ranked = -np.sort(-chances, axis=1)
    needed = (np.cumsum(ranked, axis=1) < LEVEL).sum(axis=1, keepdims=True)
    is_inside = chances >= np.take_along_axis(ranked, needed, axis=1)
    return is_inside.argmax(axis=1), chances.shape[1] - 1 - is_inside[:, ::-1].argmax(axis=1)
