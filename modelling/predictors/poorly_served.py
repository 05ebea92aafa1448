"""Which words a model is likely to serve badly, so that they can go to a listing study instead."""

from collections.abc import Sequence

import numpy as np

from modelling.predictors.arrays import row_blocks, row_counts, unit
from modelling.predictors.base import Predictor
from modelling.predictors.confidence import expected_precision
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from norms.matrix import NormMatrix

#: A word is flagged if its best proposals promise less than this share of what a known concept's do.
SHARE_OF_TYPICAL = 0.55
#: Models that promise nothing flag a word that lies farther from its neighbours than all but this share of concepts.
NEIGHBOURS, SHARE_FARTHER = 3, 0.05
CONCEPTS_TO_COMPARE = 1000


def poorly_served(
    predictor: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    rows: Sequence[int] | np.ndarray,
    suggestions: Suggestions = NO_SUGGESTIONS,
) -> np.ndarray:
    """Return a flag for each of `rows`, as a word of which nothing is known.

    It runs the model, so it is for the worker.
    """
    index = np.asarray(rows, dtype=np.intp)
    flags = _far_from_known(norms, vectors, index)
    if predictor.typical_precision is None:
        return flags
    for block in row_blocks(len(index), len(predictor.features)):
        concepts = [norms.concepts[row] for row in index[block]]
        chances = predictor.score(concepts, vectors[index[block]], suggestions=suggestions)
        flags[block] |= expected_precision(chances) < SHARE_OF_TYPICAL * predictor.typical_precision
    return flags


def _far_from_known(norms: NormMatrix, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    known = np.setdiff1d(np.flatnonzero(row_counts(norms.true)), rows)
    if len(known) <= NEIGHBOURS:
        return np.zeros(len(rows), dtype=bool)
    words = unit(vectors)

    def nearness(some: np.ndarray) -> np.ndarray:
        means = np.empty(len(some))
        for block in row_blocks(len(some), len(known)):
            cosines = np.where(some[block, None] == known, -1, words[some[block]] @ words[known].T)
            means[block] = np.partition(cosines, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:].mean(axis=1)
        return means

    sample = np.random.default_rng(0).permutation(known)[:CONCEPTS_TO_COMPARE]
    return nearness(rows) < np.quantile(nearness(sample), SHARE_FARTHER)
