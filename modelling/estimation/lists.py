"""Coded lists: which features each person gave for each word."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse


class ListedPairs(NamedTuple):
    """The pairs that somebody listed, in the order of their words and then of their features."""

    word: np.ndarray
    feature: np.ndarray
    listed_by: np.ndarray
    listers: np.ndarray


@dataclass(frozen=True, eq=False)
class CodedLists:
    """Words and features are sorted by label, so that the order of a file's rows changes no estimate."""

    concepts: tuple[str, ...]
    features: tuple[str, ...]
    #: For each list, the number of its word. A word's lists stand together.
    word: np.ndarray
    #: Lists x features, with 1 where the list has the feature.
    given: sparse.csr_array

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, Hashable, str]]) -> Self:
        """Gather (concept, participant, feature) rows. Someone whose only feature is "" is still a lister."""
        found: dict[tuple[str, Hashable], set[str]] = {}
        for concept, participant, feature in rows:
            found.setdefault((concept, participant), set()).add(feature)
        # Lists are ordered by what they hold, so that participants' names change nothing either.
        lists = sorted((concept, sorted(given - {""})) for (concept, _), given in found.items())
        concepts = sorted({concept for concept, _ in lists})
        features = sorted({feature for _, given in lists for feature in given})
        row_of = {concept: row for row, concept in enumerate(concepts)}
        column_of = {feature: column for column, feature in enumerate(features)}
        columns = np.array([column_of[feature] for _, given in lists for feature in given], dtype=int)
        starts = np.cumsum([0, *(len(given) for _, given in lists)])
        cells = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(lists), len(features)))
        words = np.array([row_of[concept] for concept, _ in lists], dtype=int)
        return cls(tuple(concepts), tuple(features), words, cells)

    @cached_property
    def listers(self) -> np.ndarray:
        """Each word's number of lists."""
        return np.bincount(self.word, minlength=len(self.concepts))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Words x features: how many people listed the pair."""
        lists = np.arange(len(self.word))
        shape = len(self.concepts), len(lists)
        owners = sparse.csr_array((np.ones(len(lists)), (self.word, lists)), shape)
        return (owners @ self.given).sorted_indices()

    @cached_property
    def pairs(self) -> ListedPairs:
        word = np.repeat(np.arange(len(self.concepts)), np.diff(self.counts.indptr))
        return ListedPairs(word, self.counts.indices, self.counts.data.astype(int), self.listers[word])

    def by_word(self, values: np.ndarray) -> np.ndarray:
        """Sum one value for each of `pairs` over each word."""
        return np.bincount(self.pairs.word, values, len(self.concepts))

    def as_matrix(self, values: np.ndarray) -> sparse.csr_array:
        """Lay out one value for each of `pairs` as words x features."""
        cells = values.astype(float), self.counts.indices.copy(), self.counts.indptr.copy()
        return sparse.csr_array(cells, self.counts.shape)

    def take(self, is_kept: np.ndarray) -> Self:
        """Keep some of the lists. Every word and feature keeps its number."""
        kept = np.flatnonzero(is_kept)
        return type(self)(self.concepts, self.features, self.word[kept], self.given[kept])

    def shuffled_places(self, seed: int) -> np.ndarray:
        """Give each list a random place among its word's lists, from 0."""
        order = np.lexsort((np.random.default_rng(seed).random(len(self.word)), self.word))
        return np.argsort(order) - np.searchsorted(self.word, self.word)
