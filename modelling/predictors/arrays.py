"""Array helpers that the models share."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

#: Work on a concept x feature table is cut into blocks of about this many cells, which bounds its memory.
BLOCK_CELLS = 2_000_000


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)


def top_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """Return each row's best `count` columns, best first."""
    if count >= scores.shape[1]:
        return np.argsort(-scores, axis=1, kind="stable")
    best = np.sort(np.argpartition(-scores, count, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable")
    return np.take_along_axis(best, order, axis=1)


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(1, BLOCK_CELLS // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def row_counts(cells: sparse.csr_array) -> np.ndarray:
    return np.diff(cells.indptr)


def columns_in(cells: sparse.csr_array, row: int) -> np.ndarray:
    return cells.indices[cells.indptr[row] : cells.indptr[row + 1]]
