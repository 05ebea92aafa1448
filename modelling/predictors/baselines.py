"""The models that Feature2Vec is measured against."""

import warnings
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy import sparse

from modelling.predictors.base import Predictor, Weights, feature_centroids
from modelling.spaces import Space
from norms.matrix import ConceptInfo, NormMatrix
from norms.progress import Progress


class Frequency(Predictor):
    """The commonest features, for every word alike."""

    name = "frequency"
    score_name = "share of concepts"
    scores_are_probabilities = True

    def _learn(self, norms: NormMatrix, vectors: np.ndarray, progress: Progress, space: Space | None) -> Weights:
        progress("Training", 1, 1)
        shares = norms.true.sum(axis=0) / len(norms.concepts)
        return {"shares": shares, "feature_vectors": feature_centroids(norms, vectors)}

    def _score(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array) -> np.ndarray:
        return np.tile(self.weights["shares"], (len(concepts), 1))


class Plsr(Predictor):
    """Partial least squares from word vectors to production frequencies (Fagarasan, Vecchi & Clark 2015)."""

    components: ClassVar[int]

    def _learn(self, norms: NormMatrix, vectors: np.ndarray, progress: Progress, space: Space | None) -> Weights:
        from sklearn.cross_decomposition import PLSRegression

        progress("Training", 0, 1)
        centre = vectors.mean(axis=0)
        components = max(1, min(self.components, int(np.linalg.matrix_rank(vectors - centre))))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y residual is constant|Maximum number of iterations")
            fitted = PLSRegression(components).fit(vectors, _regression_targets(norms, self.settings.verified_weight))
        progress("Training", 1, 1)
        slopes = fitted.coef_.astype(np.float32)
        return {"feature_vectors": slopes, "intercepts": fitted.intercept_ - slopes @ centre}

    def _score(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array) -> np.ndarray:
        return vectors @ self.feature_vectors.T + self.weights["intercepts"]


class Plsr50(Plsr):
    name, components = "plsr-50", 50


class Plsr120(Plsr):
    name, components = "plsr-120", 120


def _regression_targets(norms: NormMatrix, verified_weight: float) -> np.ndarray:
    """Return production frequencies.

    A pair that was only verified has none, and pulls as hard as a typical listed one.
    """
    typical = float(np.median(norms.listed.data)) if norms.listed.nnz else 1.0
    only_verified = norms.true > (norms.listed > 0)
    return (norms.listed + only_verified * typical * verified_weight).toarray()
