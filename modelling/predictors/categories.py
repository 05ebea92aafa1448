"""Categories of concepts, found from their features. Holding out whole ones imitates a new domain."""

import warnings

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import unit

DIMENSIONS = 30


def find_categories(true: sparse.csr_array, seed: int) -> np.ndarray:
    """Return a cluster number for each row: k-means on the features' leading components, with k = √(concepts / 2)."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    left, lengths, _ = randomized_svd(normalize(true.astype(np.float32)), DIMENSIONS, random_state=seed)
    count = min(true.shape[0], max(2, round(np.sqrt(true.shape[0] / 2))))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # concepts that are all alike give fewer clusters
        return KMeans(count, n_init=5, random_state=seed).fit_predict(unit(left * lengths))


def category_folds(category_of: np.ndarray, count: int) -> list[np.ndarray]:
    """Return the rows in at most `count` folds of about one size, with no category in two of them."""
    categories = [np.flatnonzero(category_of == category) for category in np.unique(category_of)]
    folds: list[list[int]] = [[] for _ in range(min(count, len(categories)))]
    for rows in sorted(categories, key=len, reverse=True):
        min(folds, key=len).extend(rows.tolist())
    return [np.sort(fold) for fold in folds]
