"""Kernel ridge regression over cosines, as a weighted sum of the known concepts' rows."""

import numpy as np
from scipy import linalg, sparse

PENALTY = 0.3
#: Each pass estimates the unknown cells from the last one's estimates.
PASSES = 2
#: Smaller estimates of an unknown cell are left at zero, which keeps the matrix sparse.
SMALLEST_ESTIMATE = 0.03


class Ridge:
    def __init__(self, cosines: np.ndarray, sharpness: float) -> None:
        self.sharpness = sharpness
        kernel = self._kernel(cosines)
        kernel[np.diag_indices_from(kernel)] += PENALTY
        self._inverse = linalg.inv(kernel, overwrite_a=True, check_finite=False)

    def weights(self, cosines: np.ndarray, own_rows: np.ndarray) -> np.ndarray:
        """Each known concept's weight for each word. A word with an own row (not -1) is predicted without it."""
        weights = _summing_to_one(self._kernel(cosines) @ self._inverse)
        known = own_rows >= 0
        weights[known] = self.weights_without_self(own_rows[known])
        return weights

    def weights_without_self(self, rows: np.ndarray) -> np.ndarray:
        weights = -self._inverse[rows] / self._inverse.diagonal()[rows, None]
        weights[np.arange(len(rows)), rows] = 0
        return _summing_to_one(weights)

    def _kernel(self, cosines: np.ndarray) -> np.ndarray:
        return np.exp(self.sharpness * (cosines - 1))


def fill_unknown(ridge: Ridge, known: sparse.csr_array, partial_rows: np.ndarray) -> sparse.csr_array:
    """True cells as 1. In rows that have only verdicts, a pair that was never asked gets its estimate, not 0."""
    targets = true = (known > 0).astype(np.float32)
    if not len(partial_rows):
        return true
    weights = ridge.weights_without_self(partial_rows)
    asked = known[partial_rows].nonzero()
    placement = sparse.eye_array(known.shape[0], dtype=np.float32, format="csc")[:, partial_rows]
    for _ in range(PASSES):
        estimates = np.minimum(weights @ targets, 1)
        estimates[asked] = 0
        estimates[estimates < SMALLEST_ESTIMATE] = 0
        targets = true + placement @ sparse.csr_array(estimates)
    return targets


def _summing_to_one(weights: np.ndarray) -> np.ndarray:
    """What the neighbours leave unexplained goes to the mean concept."""
    return weights + (1 - weights.sum(axis=1, keepdims=True)) / weights.shape[1]
