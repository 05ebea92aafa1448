"""The interface that every model keeps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from modelling.predictors import model_file
from modelling.predictors.arrays import row_blocks, row_counts, unit
from modelling.predictors.confidence import Calibration
from modelling.predictors.settings import ModelSettings
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from modelling.predictors.suggestions.model import OutOfFold, Suggested, SuggestionModel
from modelling.predictors.suggestions.phrases import Encode
from modelling.spaces import Space
from norms.errors import UserError
from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix
from norms.progress import Progress, silent

Weights = dict[str, np.ndarray]


class Predictor(ABC):
    """Ranks features for any word. All that a model learns is in `weights`, so that one routine stores them all."""

    name: ClassVar[str]
    #: What to call a score on a page. Only a calibrated number is ever called confidence.
    score_name: ClassVar[str] = "score"
    scores_are_probabilities: ClassVar[bool] = False
    #: Whether the feature vectors are Feature2Vec's, which add up to a concept's word vector.
    embeds_features: ClassVar[bool] = False
    #: Whether suggestions and definitions move its scores. Every model can offer suggestions as new features.
    weighs_suggestions: ClassVar[bool] = False

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.features: tuple[FeatureInfo, ...] = ()
        self.weights: Weights = {}
        self.calibration: Calibration | None = None

    def fit(
        self,
        norms: NormMatrix,
        vectors: np.ndarray,
        progress: Progress = silent,
        space: Space | None = None,
        suggestions: Suggestions = NO_SUGGESTIONS,
    ) -> Self:
        """Learn from `norms`, whose concepts have the rows of `vectors`. Concepts with no entries teach nothing.

        Given the `space` that the vectors came from, the ensemble also reads the features' wordings in it.
        The `suggestions` for listed concepts teach what each source is worth.
        """
        norms = norms.without_unused_features()
        rows = np.flatnonzero(row_counts(norms.true) + row_counts(norms.false))
        if np.count_nonzero(row_counts(norms.true)) < 2:
            raise UserError("Training needs at least two concepts with features and a word vector: import norms first.")
        self.features, self.calibration = norms.features, None
        norms = norms.take(rows)
        self.weights = self._learn(norms, np.ascontiguousarray(vectors[rows], dtype=np.float32), progress, space)
        self.suggestion_model = self._new_suggestion_model(reads_definitions=self.weighs_suggestions)
        learnt = self.suggestion_model.learn(norms, suggestions, self._out_of_fold(), progress)
        self.weights |= {f"suggestions.{name}": values for name, values in learnt.items()}
        return self

    def score(
        self,
        concepts: Sequence[ConceptInfo],
        vectors: np.ndarray,
        known: sparse.csr_array | None = None,
        suggestions: Suggestions = NO_SUGGESTIONS,
    ) -> np.ndarray:
        """Return scores, one row a concept and one column a feature; higher is likelier.

        `known` holds +1 and -1 for what is already known of these concepts, over this model's features.
        """
        scores = self._own_scores(concepts, vectors, known)
        if self.weighs_suggestions:
            self.suggestion_model.adjust(scores, concepts, suggestions)
        return scores

    def score_with_sources(
        self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array, suggestions: Suggestions
    ) -> Iterator[tuple[np.ndarray, Suggested]]:
        """Return each word's row of `score`, with what its sources suggest."""
        scores = self._own_scores(concepts, vectors, known)
        suggested = self.suggestion_model.suggested(concepts, suggestions, scores if self.weighs_suggestions else None)
        return zip(scores, suggested, strict=True)

    def _own_scores(
        self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array | None
    ) -> np.ndarray:
        scores = np.empty((len(concepts), len(self.features)), dtype=np.float32)
        if not concepts:
            return scores
        if vectors.shape[1] != self.feature_vectors.shape[1]:
            raise UserError("The model was trained in another vector space: train again.")
        known = sparse.csr_array(scores.shape) if known is None else known
        for block in row_blocks(*scores.shape):
            scores[block] = self._score(concepts[block], vectors[block].astype(np.float32), known[block])
        return scores

    @cached_property
    def suggestion_model(self) -> SuggestionModel:
        # A model file from before there were suggestions goes on scoring a word's definition as it did.
        return self._new_suggestion_model(
            reads_definitions=self.weighs_suggestions and bool(self._group("suggestions"))
        )

    @property
    def feature_vectors(self) -> np.ndarray:
        """Return each feature's place in the word vectors' space."""
        return self.weights["feature_vectors"]

    @property
    def near_duplicates(self) -> list[tuple[str, str]]:
        """Return pairs of labels that the model has found to say the same in other words."""
        pairs = self.weights.get("twins", ())
        return [(self.features[one].label, self.features[other].label) for one, other in pairs]

    @property
    def typical_precision(self) -> float | None:
        """Return the `expected_precision` of a known concept that is held out, if the model has measured it."""
        return float(self.weights["typical_precision"]) if "typical_precision" in self.weights else None

    @property
    def encoder_revision(self) -> str:
        """Return the revision of the text encoder that the model was trained with, or "" if there is none on record."""
        return str(self.weights.get("encoder_revision", ""))

    @property
    def needs_text_encoder(self) -> bool:
        """Whether scoring may load a text encoder, and so belongs in the worker."""
        return False

    def to_bytes(self) -> bytes:
        header = {
            "model": self.name,
            "settings": asdict(self.settings),
            "features": [astuple(feature) for feature in self.features],
            "calibration": asdict(self.calibration) if self.calibration else None,
        }
        return model_file.pack(header, self.weights)

    def _group(self, group: str) -> Weights:
        return {name.partition(".")[2]: values for name, values in self.weights.items() if name.startswith(f"{group}.")}

    def _new_suggestion_model(self, *, reads_definitions: bool) -> SuggestionModel:
        weights, wordings = self._group("suggestions"), self.weights.get("wordings.text")
        return SuggestionModel(self.features, weights, self._encoder, wordings, reads_definitions=reads_definitions)

    @property
    def _encoder(self) -> Encode | None:
        return None

    def _out_of_fold(self) -> Iterable[OutOfFold]:
        """Return out-of-fold scores. Only models that weigh suggestions have them."""
        return ()

    @abstractmethod
    def _learn(self, norms: NormMatrix, vectors: np.ndarray, progress: Progress, space: Space | None) -> Weights: ...

    @abstractmethod
    def _score(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array) -> np.ndarray: ...


def feature_centroids(norms: NormMatrix, vectors: np.ndarray) -> np.ndarray:
    """Feature vectors for a model that learns none: where a feature's concepts lie, seen from the mean concept."""
    words = unit(vectors)
    return unit(norms.true.T.astype(np.float32) @ (words - words.mean(axis=0)))
