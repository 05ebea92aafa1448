"""Feature2Vec (Derby, Miller & Devereux 2019): skip-gram with frozen word vectors and features as the contexts."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import unit
from modelling.predictors.base import Predictor, Weights
from modelling.spaces import Space
from norms.matrix import ConceptInfo, NormMatrix
from norms.progress import Progress


class Feature2Vec(Predictor):
    name = "feature2vec"
    score_name = "similarity"
    embeds_features = True

    def _learn(self, norms: NormMatrix, vectors: np.ndarray, progress: Progress, space: Space | None) -> Weights:
        from modelling.predictors.trainer import train_feature_table  # scoring must not import torch

        return {"feature_vectors": train_feature_table(norms, vectors, self.settings, progress)}

    def _score(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array) -> np.ndarray:
        return unit(vectors) @ unit(self.feature_vectors).T
