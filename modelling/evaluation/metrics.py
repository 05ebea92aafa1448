"""The measures of a model. Overlap and retrieval are in percent, as in the paper's Tables 2 and 1."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.predictors import Predictor
from modelling.predictors.arrays import row_blocks, row_counts, top_columns, unit
from modelling.predictors.selection import in_columns
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from norms.matrix import NormMatrix

RETRIEVAL_DEPTHS = (1, 5, 10, 20)
#: Calibration is judged on proposals at least this confident, since the countless hopeless pairs would flatter it.
CONFIDENCE_FLOOR = 0.1
RESAMPLES = 2000


class ReliabilityBin(NamedTuple):
    confidence: float
    observed: float
    pairs: int


def scored_blocks(
    predictor: Predictor, norms: NormMatrix, vectors: np.ndarray, suggestions: Suggestions = NO_SUGGESTIONS
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Return blocks of rows with their scores and their truth. The model is told nothing of the concepts' features."""
    true = in_columns(norms.true, norms, predictor.features)
    for block in row_blocks(*true.shape):
        yield (
            block,
            predictor.score(norms.concepts[block], vectors[block], suggestions=suggestions),
            true[block].toarray(),
        )


def top_hits(scores: np.ndarray, true: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the true cells that are among their row's top K scores, K being the row's entry in `counts`."""
    best = top_columns(scores, int(counts.max()))
    chosen = np.zeros(scores.shape, dtype=bool)
    np.put_along_axis(chosen, best, np.arange(best.shape[1]) < counts[:, None], axis=1)
    return chosen & true


def overlaps(
    predictor: Predictor, norms: NormMatrix, vectors: np.ndarray, suggestions: Suggestions = NO_SUGGESTIONS
) -> np.ndarray:
    """Return the share of each concept's K features in its top K. Features that the model lacks are missed."""
    counts = row_counts(norms.true)
    hits = [
        top_hits(scores, true, counts[block]).sum(axis=1)
        for block, scores, true in scored_blocks(predictor, norms, vectors, suggestions)
    ]
    return 100 * np.concatenate(hits) / counts


def retrieval_ranks(predictor: Predictor, norms: NormMatrix, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return where each concept of `rows` comes, from 1, among all concepts when it is rebuilt from features."""
    if predictor.embeds_features:
        true = in_columns(norms.true, norms, predictor.features)[rows].astype(np.float32)
        similarities = (true @ predictor.feature_vectors) @ unit(vectors).T
    else:
        actual = norms.listed if norms.listed.nnz else norms.true.astype(np.float32)
        lengths = np.maximum(sparse.linalg.norm(actual, axis=1), 1e-12)
        predicted = predictor.score([norms.concepts[row] for row in rows], vectors[rows])
        similarities = (in_columns(actual, norms, predictor.features) @ predicted.T).T / lengths
    # A tie counts against the model, so a concept with no known feature is never retrieved by luck.
    return (similarities >= similarities[np.arange(len(rows)), rows][:, None]).sum(axis=1)


def bootstrap_interval(values: np.ndarray, concepts: np.ndarray) -> tuple[float, float]:
    """Return a 95% interval for the mean. Concepts are resampled whole, as several splits may each have tested one."""
    _, group = np.unique(concepts, return_inverse=True)
    sums, sizes = np.bincount(group, values), np.bincount(group)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.percentile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [2.5, 97.5])
    return float(low), float(high)


def reliability(confidences: np.ndarray, outcomes: np.ndarray) -> list[ReliabilityBin]:
    """Return how often proposals were right, in bins of confidence a tenth wide."""
    kept = confidences >= CONFIDENCE_FLOOR
    confidences, outcomes = confidences[kept], outcomes[kept]
    tenths = np.minimum((confidences * 10).astype(int), 9)
    masks = (tenths == tenth for tenth in np.unique(tenths))
    return [
        ReliabilityBin(float(confidences[mask].mean()), float(outcomes[mask].mean()), int(mask.sum())) for mask in masks
    ]


def calibration_error(bins: list[ReliabilityBin]) -> float | None:
    """Return the expected calibration error: the mean gap between confidence and outcome."""
    if not bins:
        return None
    return float(np.average([abs(one.confidence - one.observed) for one in bins], weights=[one.pairs for one in bins]))
