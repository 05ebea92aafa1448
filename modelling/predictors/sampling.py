"""Feature2Vec's training samples: every known pair, and negatives drawn anew each epoch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modelling.predictors.arrays import row_counts
from modelling.predictors.settings import ModelSettings
from norms.matrix import NormMatrix

NEGATIVES_PER_POSITIVE = 20
BATCH_SIZE = 6144
MOST_TABLE_CELLS = 4_000_000
#: A rejected pair weighs as much as a drawn negative. Rejections fall on the likeliest features, and heavier ones
#: bend those features' vectors so far that the model gets worse with every round.
REJECTION_WEIGHT = 1 / NEGATIVES_PER_POSITIVE


class Batch(NamedTuple):
    """Samples in order of feature. A weight is positive for a true pair and negative for a false or drawn one."""

    concepts: np.ndarray
    features: np.ndarray
    weights: np.ndarray


class Sampler:
    def __init__(self, norms: NormMatrix, settings: ModelSettings) -> None:
        true, false = norms.true.sorted_indices(), norms.false.tocoo()
        rows, columns = true.tocoo().coords
        self.width = len(norms.features)
        weights = _positive_weights(norms.listed[rows, columns], settings)

        # A negative is the n-th feature that is not true of its concept, so no draw is ever rejected and repeated.
        choices = self.width - row_counts(true)
        drawing = np.repeat(np.flatnonzero(choices[rows]), NEGATIVES_PER_POSITIVE)
        drawn_rows = rows[drawing].astype(np.int64)
        self._choices = choices[drawn_rows]
        self._row_keys = drawn_rows * self.width
        self._row_starts = true.indptr[drawn_rows]
        self._gaps_before = rows.astype(np.int64) * self.width + columns - (np.arange(true.nnz) - true.indptr[rows])
        # numpy sorts 16-bit keys by radix, several times as fast as wider ones.
        self._column_type = np.min_scalar_type(self.width)
        # Where it fits in memory, a table gives the same n-th feature faster than a search does.
        fits = true.shape[0] * self.width <= MOST_TABLE_CELLS
        self._false_first = true.toarray().argsort(kind="stable").astype(self._column_type) if fits else None

        self._known_features = np.concatenate([columns, false.col]).astype(self._column_type)
        self._concepts = np.concatenate([rows, false.row, drawn_rows]).astype(np.int32)
        rejected = np.full(false.nnz, -settings.verified_weight * REJECTION_WEIGHT)
        drawn = -weights[drawing] / NEGATIVES_PER_POSITIVE
        self._weights = np.concatenate([weights, rejected, drawn]).astype(np.float32)

    def __len__(self) -> int:
        return len(self._concepts)

    def epoch(self, random: np.random.Generator) -> Iterator[Batch]:
        features = np.concatenate([self._known_features, self._draw_negatives(random)])
        shuffled = random.permutation(len(self))
        for start in range(0, len(self), BATCH_SIZE):
            chosen = shuffled[start : start + BATCH_SIZE]
            columns = features.take(chosen)
            order = columns.argsort(kind="stable")
            chosen = chosen.take(order)
            yield Batch(self._concepts.take(chosen), columns.take(order).astype(np.int32), self._weights.take(chosen))

    def _draw_negatives(self, random: np.random.Generator) -> np.ndarray:
        nth = (random.random(len(self._choices)) * self._choices).astype(np.int64)
        if self._false_first is not None:
            return self._false_first.take(self._row_keys + nth)
        skipped = np.searchsorted(self._gaps_before, self._row_keys + nth, side="right") - self._row_starts
        return (nth + skipped).astype(self._column_type)


def _positive_weights(frequencies: np.ndarray, settings: ModelSettings) -> np.ndarray:
    listed = frequencies > 0
    weights = np.where(listed, 1.0, settings.verified_weight)
    if settings.weight_by_frequency and listed.any():
        weights[listed] = frequencies[listed] / frequencies[listed].mean()
    return weights
