"""Features that go together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

MIN_CONCEPTS = 3
# In percent. The paper rounds this to 6.5; this is the cut-off that gives its published values.
MIN_SHARED_VARIANCE = 6.47
_BLOCK = 512


class Partners(NamedTuple):
    """For each pair: its feature's correlated features within its concept."""

    strength: np.ndarray
    number: np.ndarray


def correlated_features(values: sparse.csr_array) -> sparse.csr_array:
    """Return Pearson's r between the columns that share a concept and enough of their variance."""
    concepts, features = values.shape
    columns = sparse.csr_array(values.T)
    sums = columns.sum(axis=1)
    squares = concepts * columns.power(2).sum(axis=1)
    spread = squares - sums**2
    # A feature that every concept has equally does not vary, whatever rounding leaves over.
    usable = (np.diff(columns.indptr) >= MIN_CONCEPTS) & (spread > 1e-12 * squares)
    blocks = [sparse.csr_array((0, features))]
    for start in range(0, features, _BLOCK):
        products = (columns[start : start + _BLOCK] @ values).tocoo()
        kept = usable[products.row + start] & usable[products.col] & (products.row + start != products.col)
        one, other = products.row[kept] + start, products.col[kept]
        r = (concepts * products.data[kept] - sums[one] * sums[other]) / np.sqrt(spread[one] * spread[other])
        strong = 100 * r**2 >= MIN_SHARED_VARIANCE
        blocks.append(sparse.csr_array((r[strong], (one[strong] - start, other[strong])), shape=products.shape))
    return sparse.vstack(blocks, format="csr")


def partners(values: sparse.csr_array, correlations: sparse.csr_array) -> Partners:
    """Find each pair's partners, in the order of `values.data`."""
    has = values.sign()
    return Partners(_sum_within(has, 100 * correlations.power(2)), _sum_within(has, abs(correlations.sign())))


def _sum_within(has: sparse.csr_array, weights: sparse.csr_array) -> np.ndarray:
    sums = [np.empty(0)]
    for start in range(0, has.shape[0], _BLOCK):
        block = has[start : start + _BLOCK]
        if block.nnz:
            totals = block @ weights
            totals.sort_indices()
            sums.append(totals[block.nonzero()])
    return np.concatenate(sums)
