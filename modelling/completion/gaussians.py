"""Arithmetic on many small Gaussians at once, arranged so that each step over the block is one matrix product."""

import numpy as np
from scipy.special import log_ndtr


def packed(matrices: np.ndarray) -> np.ndarray:
    """Return symmetric matrices as rows, such that the dot product of two rows is the trace of their product."""
    rows, columns, scale = _triangle(matrices.shape[-1])
    return matrices[:, rows, columns].astype(np.float32) * scale


def packed_outer(vectors: np.ndarray) -> np.ndarray:
    """Return each vector's outer product with itself, packed."""
    rows, columns, scale = _triangle(vectors.shape[-1])
    vectors = vectors.astype(np.float32)
    return vectors[:, rows] * vectors[:, columns] * scale


def unpacked(packed_rows: np.ndarray, size: int) -> np.ndarray:
    rows, columns, scale = _triangle(size)
    matrices = np.empty((len(packed_rows), size, size))
    matrices[:, rows, columns] = matrices[:, columns, rows] = packed_rows / scale
    return matrices


def _triangle(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, columns = np.triu_indices(size)
    return rows, columns, np.where(rows == columns, 1, np.sqrt(2)).astype(np.float32)


def inverse_mills_ratio(margin: np.ndarray) -> np.ndarray:
    """Return the normal density over the normal distribution function, which is the slope of the probit's log."""
    return np.exp(-0.5 * margin**2 - 0.5 * np.log(2 * np.pi) - log_ndtr(margin))
