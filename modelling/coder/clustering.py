"""Average-link clustering of one word's texts, with the evidence of who gave them.

One person seldom says the same thing twice. So clusters that share listers belong apart, and two large clusters that
share none, though chance alone would have them share several, probably mean the same.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

NEVER = -1e6
SHARED_LISTER_PENALTY = 0.3
NO_SHARED_LISTER_BONUS = 0.08  # for each shared lister that chance would give
MOST_EXPECTED_LISTERS = 2
FEWEST_ANSWERS_A_LISTER = 1.5  # where each answer has a lister of its own, sharing none says nothing
LOWEST_CUT = 0.35


class Merge(NamedTuple):
    score: float
    kept: int
    absorbed: int


def lister_evidence(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return what to add to the similarity of clusters, given as 0/1 arrays of clusters x listers."""
    if columns.sum() < FEWEST_ANSWERS_A_LISTER * columns.shape[1]:
        return np.zeros((len(rows), len(columns)), dtype=np.float32)
    shared = rows @ columns.T
    row_sizes, column_sizes = rows.sum(axis=1), columns.sum(axis=1)
    expected = np.outer(row_sizes, column_sizes) / rows.shape[1]
    smaller = np.maximum(np.minimum.outer(row_sizes, column_sizes), 1)
    bonus = NO_SHARED_LISTER_BONUS * np.minimum(expected, MOST_EXPECTED_LISTERS)
    return bonus - SHARED_LISTER_PENALTY * shared / np.sqrt(smaller)


def merge_order(similarity: np.ndarray, incidence: np.ndarray) -> list[Merge]:
    """Return the merges down to the lowest cut, best first. Pairs at NEVER stay apart."""
    similarity, incidence = similarity.copy(), incidence.copy()
    weights = np.sqrt(np.maximum(incidence.sum(axis=1), 1))
    alive = np.ones(len(similarity), dtype=bool)
    scores = similarity + lister_evidence(incidence, incidence)
    np.fill_diagonal(scores, NEVER)
    best = scores.max(axis=1)
    merges = []

    def merge(kept: int, absorbed: int, score: float) -> None:
        merges.append(Merge(score, kept, absorbed))
        pair = [kept, absorbed]
        similarity[kept] = similarity[:, kept] = weights[pair] @ similarity[pair] / weights[pair].sum()
        weights[kept] += weights[absorbed]
        incidence[kept] = incidence[pair].max(axis=0)
        incidence[absorbed], alive[absorbed] = 0, False
        row = np.where(alive, similarity[kept] + lister_evidence(incidence[[kept]], incidence)[0], NEVER)
        row[kept] = NEVER
        stale = (best == scores[pair].max(axis=0)) & alive
        stale[pair] = True
        scores[kept] = scores[:, kept] = row
        scores[absorbed] = scores[:, absorbed] = NEVER
        np.maximum(best, scores[kept], out=best)
        best[stale] = scores[stale].max(axis=1)

    while best.max() >= LOWEST_CUT:
        kept = int(best.argmax())
        merge(kept, int(scores[kept].argmax()), float(best[kept]))
    return merges


def clusters_at(merges: Sequence[Merge], count: int, cut: float) -> list[list[int]]:
    clusters = {index: [index] for index in range(count)}
    for merge in merges:
        if merge.score < cut:
            break
        clusters[merge.kept] += clusters.pop(merge.absorbed)
    return list(clusters.values())
