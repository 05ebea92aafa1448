"""Brown clustering (Brown et al. 1992), with its window of the commonest words.

Merging is greedy on the mutual information of neighbouring clusters. Up to a constant, that is the sum of x log x
over the clusters' bigram counts, less the same sum over the counts' row totals and column totals.
"""

import numpy as np
from scipy import sparse

from norms.progress import Progress

# Words that wait for their turn count as one cluster, which never merges.
_WAITING = 0


def brown_paths(bigrams: sparse.csr_array, clusters: int, progress: Progress) -> list[str]:
    """Each word's path from the root of the tree to its cluster, such as "0110". Row 0 is the commonest word."""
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
    """A vector for each bit string.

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
    """What the sum of x log x gains when two counts become one."""
    return _xlogx(one + other) - _xlogx(one) - _xlogx(other)


class _Window:
    def __init__(self, bigrams: sparse.csr_array, clusters: int) -> None:
        self.after, self.before = bigrams.tocsr(), bigrams.T.tocsr()
        self.slot_of = np.full(bigrams.shape[0], _WAITING)
        size = clusters + 2
        self.used = np.arange(size) == _WAITING
        self.counts = np.zeros((size, size))
        self.counts[_WAITING, _WAITING] = bigrams.sum()
        # For each pair of clusters, the gain from pooling their counts with every cluster. Keeping it up to date
        # makes a step quadratic in the window's size rather than cubic.
        self.pooled = np.zeros((size, size))

    def admit(self, word: int) -> None:
        slot = int(self.used.argmin())
        self._account_for(_WAITING, -1)
        followers = self._neighbours(self.after, word)
        self.counts[_WAITING] -= followers
        self.counts[slot] += followers
        self.slot_of[word], self.used[slot] = slot, True
        leaders = self._neighbours(self.before, word)
        self.counts[:, _WAITING] -= leaders
        self.counts[:, slot] += leaders
        self._account_for(_WAITING, +1)
        self._settle(slot)

    def merge(self, kept: int, gone: int) -> None:
        self._account_for(kept, -1)
        self._account_for(gone, -1)
        for counts in (self.counts, self.counts.T):
            counts[kept] += counts[gone]
            counts[gone] = 0
        self.slot_of[self.slot_of == gone], self.used[gone] = kept, False
        self._settle(kept)

    def cheapest_pair(self) -> tuple[int, int]:
        counts, own = self.counts, np.diag(self.counts)[:, None]
        # `pooled` joins the four cells between the pair two by two, where a merge joins all four.
        inner = _xlogx(own + counts) + _xlogx(own + counts.T) - _xlogx(counts) - _xlogx(own)
        gains = self.pooled + _xlogx(own + own.T + counts + counts.T) - inner - inner.T
        for totals in (counts.sum(axis=0), counts.sum(axis=1)):
            gains -= _pooling(totals[:, None], totals)
        mergeable = self.used & (np.arange(len(counts)) != _WAITING)
        gains[~np.triu(np.outer(mergeable, mergeable), 1)] = -np.inf
        return divmod(int(gains.argmax()), len(counts))

    def _neighbours(self, bigrams: sparse.csr_array, word: int) -> np.ndarray:
        cells = slice(bigrams.indptr[word], bigrams.indptr[word + 1])
        return np.bincount(self.slot_of[bigrams.indices[cells]], bigrams.data[cells], minlength=len(self.counts))

    def _account_for(self, slot: int, sign: int) -> None:
        for counts in (self.counts[slot], self.counts[:, slot]):
            self.pooled += sign * _pooling(counts[:, None], counts)

    def _settle(self, slot: int) -> None:
        self._account_for(slot, +1)
        gains = sum(_pooling(counts, counts[slot]).sum(axis=1) for counts in (self.counts, self.counts.T))
        self.pooled[slot] = self.pooled[:, slot] = gains
