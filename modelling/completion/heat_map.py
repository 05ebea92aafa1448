"""The order in which a heat map shows a completed block."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from modelling.predictors.arrays import unit

#: Clustering on the largest components finds the same groups far sooner.
COMPONENTS = 40


def clustered_order(probability: np.ndarray) -> tuple[list[int], list[int]]:
    """Return the rows and the columns, each in an order that puts similar ones together."""
    return _leaves(probability), _leaves(probability.T)


def _leaves(profiles: np.ndarray) -> list[int]:
    from sklearn.utils.extmath import randomized_svd

    if len(profiles) < 3:
        return list(range(len(profiles)))
    components, sizes, _ = randomized_svd(unit(profiles), COMPONENTS, random_state=0)
    return leaves_list(linkage(components * sizes, "ward")).tolist()
