"""Brown clustering (Brown et al. 1992), with its window of the commonest words.

Merging is greedy on the mutual information of neighbouring clusters. Up to a constant, that is the sum of x log x
over the clusters' bigram counts, less the same sum over the counts' row totals and column totals.
"""

import numpy as np
from scipy import sparse

from norms.progress import Progress

_WAITING = -1


def brown_paths(bigrams: sparse.csr_array, clusters: int, progress: Progress) -> list[str]:
    """Return each word's path from the root of the tree to its cluster, such as "0110". Row 0 is the commonest word."""
    words = bigrams.shape[0]
    window = _Window(bigrams, min(clusters, words))
    for word in range(words):
        if word % 50 == 0:
            progress("Clustering words", word, words)
        window.admit(word)
        if word >= clusters:
            window.merge(*window.cheapest_pair())
    cluster_of = window.slot_of.copy()
    paths = dict.fromkeys(cluster_of.tolist(), "")
    leaves = {slot: [slot] for slot in paths}
    while len(leaves) > 1:
        kept, gone = window.cheapest_pair()
        window.merge(kept, gone)
        for bit, slot in (("0", kept), ("1", gone)):
            paths |= {leaf: bit + paths[leaf] for leaf in leaves[slot]}
        leaves[kept] += leaves.pop(gone)
    return [paths[slot] for slot in cluster_of.tolist()]


def path_vectors(paths: list[str]) -> np.ndarray:
    """Return a vector for each bit string.

    Every fork of the tree has a dimension: -1 or +1 for the bit taken there, 0 where the path does not pass. Bits
    that merely stand at the same depth of different branches have nothing in common, and so share no dimension.
    """
    distinct, rows = np.unique(paths, return_inverse=True)
    forks = sorted({path[:depth] for path in distinct for depth in range(len(path))})
    column_of = {fork: column for column, fork in enumerate(forks)}
    vectors = np.zeros((len(distinct), len(forks)), dtype=np.float32)
    for row, path in enumerate(distinct):
        for depth, bit in enumerate(path):
            vectors[row, column_of[path[:depth]]] = 1 if bit == "1" else -1
    return vectors[rows]


def _xlogx(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))


def _pooling(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return what the sum of x log x gains when two counts become one."""
    return _xlogx(one + other) - _xlogx(one) - _xlogx(other)


def _pairwise_pooling(counts: np.ndarray) -> np.ndarray:
    return _pooling(counts[:, None], counts)


class _Window:
    """The clusters that may merge. Each word that still waits is a cluster of its own, and counts as a context."""

    def __init__(self, bigrams: sparse.csr_array, clusters: int) -> None:
        self.words, size = bigrams.shape[0], clusters + 1
        # A word's row: how often each word follows it, and then how often each comes before it.
        self.contexts = sparse.hstack([bigrams, bigrams.T], format="csr")
        self.slot_of = np.full(self.words, _WAITING)
        self.used = np.zeros(size, dtype=bool)
        self.totals = np.zeros((2, size))
        self.inner = np.zeros((size, size))  # bigrams between clusters
        self.outer = np.zeros((size, 2 * self.words))  # bigrams with waiting words, laid out as in `contexts`
        # For each pair of clusters, the gain from pooling those counts. Keeping it up to date makes a step
        # quadratic in the window's size rather than cubic.
        self.inner_gains, self.outer_gains = np.zeros((2, size, size))

    def admit(self, word: int) -> None:
        slot = int(self.used.argmin())
        self.slot_of[word], self.used[slot] = slot, True
        cells = slice(*self.contexts.indptr[word : word + 2])
        columns, counts = self.contexts.indices[cells], self.contexts.data[cells]
        self.totals[:, slot] = np.bincount(columns // self.words, counts, minlength=2)
        for column, inner in ((word, self.inner.T), (self.words + word, self.inner)):
            inner[slot] = self.outer[:, column]
            self.outer_gains -= _pairwise_pooling(self.outer[:, column])
            self.outer[:, column] = 0
        self.inner[slot, slot] = counts[columns == word].sum()
        self._settle(slot)
        waiting = columns % self.words > word
        self.outer_gains[slot] = self.outer_gains[:, slot] = 0
        self._add_outer(slot, columns[waiting], counts[waiting])

    def merge(self, kept: int, gone: int) -> None:
        self._account_for(kept, -1)
        self._account_for(gone, -1)
        for counts in (self.inner, self.inner.T, self.totals.T):
            counts[kept] += counts[gone]
            counts[gone] = 0
        self._settle(kept)
        columns = np.flatnonzero(self.outer[gone] > 0)
        self._add_outer(kept, columns, self.outer[gone, columns])
        self.outer[gone, columns] = 0
        self.slot_of[self.slot_of == gone], self.used[gone] = kept, False

    def cheapest_pair(self) -> tuple[int, int]:
        """Return the two clusters that cost least to merge.

        The larger cluster comes first, since a merge takes time in proportion to the second.
        """
        counts, own = self.inner, np.diag(self.inner)[:, None]
        # `inner_gains` pools the four cells between the pair two by two, where a merge pools all four.
        halves = _xlogx(own + counts) + _xlogx(own + counts.T) - _xlogx(counts) - _xlogx(own)
        gains = self.inner_gains + self.outer_gains + _xlogx(own + own.T + counts + counts.T) - halves - halves.T
        gains -= _pairwise_pooling(self.totals[0]) + _pairwise_pooling(self.totals[1])
        gains[~np.triu(np.outer(self.used, self.used), 1)] = -np.inf
        one, other = divmod(int(gains.argmax()), len(counts))
        return (one, other) if self.totals[0, one] >= self.totals[0, other] else (other, one)

    def _add_outer(self, slot: int, columns: np.ndarray, counts: np.ndarray) -> None:
        others, before = self.outer[:, columns], self.outer[slot, columns]
        self.outer_gains[slot] += (_pooling(others, before + counts) - _pooling(others, before)).sum(axis=1)
        self.outer_gains[:, slot] = self.outer_gains[slot]
        self.outer[slot, columns] += counts

    def _account_for(self, slot: int, sign: int) -> None:
        self.inner_gains += sign * (_pairwise_pooling(self.inner[slot]) + _pairwise_pooling(self.inner[:, slot]))

    def _settle(self, slot: int) -> None:
        self._account_for(slot, +1)
        gains = sum(_pooling(counts, counts[slot]).sum(axis=1) for counts in (self.inner, self.inner.T))
        self.inner_gains[slot] = self.inner_gains[:, slot] = gains
