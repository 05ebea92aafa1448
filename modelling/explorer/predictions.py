"""A word's predicted features."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from modelling.explorer.calculations import calculated
from modelling.explorer.context import ExplorerContext
from modelling.explorer.lookup import REJECTED, Word
from modelling.models.explorer import Calculation
from modelling.predictors.arrays import unit
from modelling.predictors.ranking import RankedFeature, Ranking, ScoredWord
from modelling.predictors.selection import nearest_holders
from modelling.suggestions.sources import project_suggestions, suggestions_version
from norms.models import Feature


class Prediction(NamedTuple):
    feature: Feature
    score: float
    chance: float | None
    #: The nearest known concepts that have the feature.
    because: list[Word]


class Predictions(NamedTuple):
    model: str
    #: "" where the score would only repeat the chance.
    score_name: str
    #: "" for a model that is not calibrated.
    chance_name: str
    rows: list[Prediction]


class WordPredictions:
    """Features that are already known of the word, true or false, are never among its predictions."""

    def __init__(self, explorer: ExplorerContext, word: Word) -> None:
        self.explorer, self.word = explorer, word
        self.vector = explorer.vector(word)
        self.known_features = explorer.known_features(word)
        self.true_features = {feature: status for feature, status in self.known_features.items() if status != REJECTED}
        self._known = {feature.label: status != REJECTED for feature, status in self.known_features.items()}

    def by_model(self, count: int) -> Predictions:
        """Return the model's predictions.

        Raise `Pending` while the worker has yet to run a model that needs a text encoder.
        """
        predictor, calibration = self.explorer.predictor, self.explorer.ranking.calibration
        score_name = "" if calibration and predictor.scores_are_probabilities else predictor.score_name
        chance_name = f"chance of being {calibration.meaning}" if calibration else ""
        ranked = self.explorer.ranking.best(self._scored, count)
        return Predictions(predictor.name, score_name, chance_name, self._rows(ranked))

    def by_feature2vec(self, count: int) -> Predictions:
        """Return the predictions of the Feature2Vec within the ensemble, which need no worker.

        They must be shown under its name.
        """
        cosines = unit(self.explorer.predictor.feature_vectors) @ unit(self.vector)
        ranked = self.explorer.ranking.best(ScoredWord(cosines, self._known), count)
        uncalibrated = [each._replace(confidence=None) for each in ranked]
        return Predictions("feature2vec", "vector cosine", "", self._rows(uncalibrated))

    def likeliest(self, count: int) -> list[Feature]:
        """Return the features of `by_model`."""
        return [self.explorer.by_label[each.feature] for each in self.explorer.ranking.best(self._scored, count)]

    @cached_property
    def _scored(self) -> ScoredWord:
        project, predictor, info = self.explorer.project, self.explorer.predictor, self.word.info
        if not predictor.needs_text_encoder:
            ranking = Ranking(predictor, suggestions=project_suggestions(project, [info.label]))
            return next(ranking.score([info], self.vector[None], [self._known]))
        inputs = {"known": sorted(self._known.items()), "suggestions": suggestions_version(project, [info.label])}
        result = calculated(self.explorer.run, Calculation.Kind.SCORES, [info], **inputs)
        return ScoredWord(result["scores"], self._known)

    def _rows(self, ranked: list[RankedFeature]) -> list[Prediction]:
        features = [self.explorer.by_label[each.feature] for each in ranked]
        holders, lexicon = self.explorer.holders(features), self.explorer.lexicon
        cosines = lexicon.vectors @ unit(self.vector)
        predictions = []
        for feature, each in zip(features, ranked, strict=True):
            having = [label for label, status in holders[feature].items() if status != REJECTED]
            rows = np.array([lexicon.row_of[label] for label in having if label in lexicon.row_of], dtype=np.intp)
            because = [self.explorer.words[lexicon.concepts[row].label] for row in nearest_holders(rows, cosines)]
            predictions.append(Prediction(feature, each.score, each.confidence, because))
        return predictions
