"""Split-half reliability of the lists that were collected here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from norms.measures.fitness.estimates import Estimate, correlation_of
from norms.measures.fitness.inputs import CodedLists
from norms.measures.pairs import unit_rows

SPLITS = 100
FEWEST_LISTERS = 4
# Cosines grow with the square of the words, so each split takes this many at random.
MOST_WORDS_FOR_COSINES = 300


@dataclass(frozen=True)
class Reliability:
    words: int
    lists: int
    # The figures are of so many people's plain counts, and not of estimates.
    fewest_listers: int
    most_listers: int
    # Spearman–Brown corrected: the mean over the splits, and the range that holds 95% of them.
    frequencies: Estimate | None
    cosines: Estimate | None


def random_splits(word_of_list: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the same splits each time: whether each list is in its word's first half, and the words for cosines."""
    random, sizes = np.random.default_rng(0), np.bincount(word_of_list)
    starts = np.cumsum(sizes) - sizes
    for _ in range(SPLITS):
        places = np.empty(len(word_of_list), dtype=int)
        places[np.argsort(word_of_list + random.random(len(word_of_list)))] = np.arange(len(word_of_list))
        is_first = places - starts[word_of_list] < sizes[word_of_list] // 2
        yield is_first, random.permutation(len(sizes))[:MOST_WORDS_FOR_COSINES]


def split_half(coded: CodedLists) -> Reliability | None:
    """Correlate halves over every word and every coded feature, the pairs that nobody gave included.

    To keep only the pairs that reach a threshold, or that somebody gave, would make each half depend on the other.
    """
    _, first_rows = np.unique(coded.lists, return_index=True)
    concepts, listers = np.unique(coded.concepts[first_rows], return_counts=True)
    kept = np.isin(coded.concepts, concepts[listers >= FEWEST_LISTERS])
    if not kept.any():
        return None
    words = np.unique(coded.concepts[kept], return_inverse=True)[1]
    _, first_rows, lists = np.unique(coded.lists[kept], return_index=True, return_inverse=True)
    word_of_list, is_coded = words[first_rows], coded.features[kept] >= 0
    sizes = np.bincount(word_of_list)
    width = int(coded.features.max()) + 2
    # A person who gave a feature twice counts once.
    given_by, feature = np.divmod(np.unique(lists[is_coded] * width + coded.features[kept][is_coded]), width)
    pairs, pair_of = np.unique(word_of_list[given_by] * width + feature, return_inverse=True)
    word_of_pair, totals = pairs // width, np.bincount(pair_of)
    features, column_of_pair = np.unique(pairs % width, return_inverse=True)
    starts = np.searchsorted(word_of_pair, np.arange(len(sizes) + 1))

    def cosines(shares: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        vectors = sparse.csr_array((shares, column_of_pair, starts), shape=(len(sizes), len(features)))[chosen]
        vectors.eliminate_zeros()
        vectors = unit_rows(vectors)
        return (vectors @ vectors.T).toarray()[np.triu_indices(len(chosen), 1)]

    cells = len(sizes) * len(features)
    of_frequencies, of_cosines, half = [], [], sizes // 2
    for is_first, chosen in random_splits(word_of_list):
        counts = np.bincount(pair_of, is_first[given_by], len(pairs))
        halves = (counts / half[word_of_pair], (totals - counts) / (sizes - half)[word_of_pair])
        of_frequencies.append(correlation(*halves, cells=cells))
        of_cosines.append(correlation(*(cosines(shares, chosen) for shares in halves)))
    compared = min(len(sizes), MOST_WORDS_FOR_COSINES)
    return Reliability(
        words=len(sizes),
        lists=len(word_of_list),
        fewest_listers=int(sizes.min()),
        most_listers=int(sizes.max()),
        frequencies=corrected(np.array(of_frequencies), cells),
        cosines=corrected(np.array(of_cosines), compared * (compared - 1) // 2),
    )


def correlation(x: np.ndarray, y: np.ndarray, *, cells: int = 0) -> float:
    """Return Pearson's r. Any `cells` beyond those given are 0 in both."""
    return float(correlation_of(np.array([max(len(x), cells), x.sum(), y.sum(), x @ x, y @ y, x @ y])))


def corrected(correlations: np.ndarray, size: int) -> Estimate | None:
    """Apply 2r / (1 + r). That has no meaning for halves that disagree, so a negative r stays as it is."""
    r = correlations[~np.isnan(correlations)]
    if not len(r):
        return None
    whole = np.where(r > 0, 2 * r / (1 + np.abs(r)), r)
    low, high = np.percentile(whole, [2.5, 97.5]).tolist()
    return Estimate(float(whole.mean()), low, high, size)
