"""The one ranking of a word's features, in three steps: candidates, score and choose.

Rounds, `predict`, the explorer, the Python API, the predictions export and simulation all rank here. A process that
may not run the model makes a `ScoredWord` from scores that it was given, and starts at the last step.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import row_blocks
from modelling.predictors.base import Predictor
from modelling.predictors.confidence import Calibration
from modelling.predictors.duplicates import duplicate_groups, plainest_key, wording_key
from modelling.predictors.suggestions import NO_SUGGESTIONS, NewFeature, Suggestions
from modelling.predictors.suggestions.checking import only_repeats
from modelling.predictors.suggestions.phrases import read_wording
from norms.errors import UserError
from norms.labels import wording_of
from norms.matrix import ConceptInfo, FeatureInfo

QUESTION_ORDERS = ("confident", "informative", "distinguishing")
#: The last is for a blind study's low-scoring pairs.
ORDERS = (*QUESTION_ORDERS, "unlikely")
#: The usual share of a word's questions that goes to suggested features which the model lacks.
NEW_SHARE = 0.25
#: In the order "distinguishing", a confidence is multiplied by (1 − the share of neighbours with the feature) ^ this.
DISTINCTION_POWER = 3
#: A word is asked two wordings of one thing, such as its tail. A third waits for twice this many questions, a fourth
#: for three times as many, and so on.
QUESTIONS_A_WORDING = 12

#: What is already decided of a word: whether it has each feature, by label.
Known = Mapping[str, bool]


@dataclass(frozen=True)
class ScoredWord:
    #: One score for each of the model's features, in their order.
    scores: np.ndarray
    known: Known = field(default_factory=dict)
    #: The sources that offered each of the model's features, by label.
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Suggested features that the model lacks, best first.
    new: Sequence[NewFeature] = ()
    #: The word itself, so that nobody is asked whether a tree is a tree.
    text: str = ""


class RankedFeature(NamedTuple):
    feature: str
    #: The feature's place, from 1, among the word's candidates in order of score.
    rank: int
    score: float
    #: None without a calibration, and for a pair that is known.
    confidence: float | None
    known: bool | None
    sources: tuple[str, ...] = ()
    #: Set for a feature that the model lacks. Its rank is then among the new ones, and its score is its own chance.
    new: FeatureInfo | None = None


class Ranking:
    def __init__(
        self,
        predictor: Predictor,
        features: Sequence[FeatureInfo] | None = None,
        *,
        retired: Collection[str] = (),
        calibration: Calibration | None = None,
        suggestions: Suggestions = NO_SUGGESTIONS,
        new_calibration: Calibration | None = None,
    ) -> None:
        """Rank with this predictor. `features` are those that the project has now, by default the model's.

        `calibration` replaces the model's own, and `new_calibration` turns a new feature's score into its confidence.
        """
        self.suggestions, self.new_calibration, self.retired = suggestions, new_calibration, set(retired)
        self.predictor, self.calibration = predictor, calibration or predictor.calibration
        self.features = predictor.features if features is None else features
        self.labels = [feature.label for feature in predictor.features]
        self.column_of = {label: column for column, label in enumerate(self.labels)}
        in_use = {feature.label for feature in self.features} - self.retired
        self._in_use = np.array([label in in_use for label in self.labels])
        self._topics: dict[str, str] = {}

    def candidates(self, known: Known, *, with_known: bool = False) -> np.ndarray:
        """Return the columns that a word may be offered: none that is retired, gone from the project, or decided."""
        wanted = self._in_use.copy()
        if not with_known:
            wanted[[self.column_of[label] for label in known if label in self.column_of]] = False
        return np.flatnonzero(wanted)

    def score(
        self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: Sequence[Known] | None = None
    ) -> Iterator[ScoredWord]:
        """Score the features word by word.

        This is the only step that runs the model, and so the only one that may load a text encoder.
        """
        known = [{}] * len(concepts) if known is None else known
        for block in row_blocks(len(concepts), len(self.labels)):
            cells = self._as_cells(known[block])
            words = self.predictor.score_with_sources(concepts[block], vectors[block], cells, self.suggestions)
            for (scores, (sources, new)), decided, concept in zip(words, known[block], concepts[block], strict=True):
                yield ScoredWord(scores, decided, sources, new, concept.word)

    def best(self, word: ScoredWord, count: int, *, with_known: bool = False) -> list[RankedFeature]:
        """Return what the model thinks: the candidates with the highest scores, near-duplicates and all."""
        columns = self._by_score(word, with_known=with_known)[:count]
        return [self._ranked(word, column, place) for place, column in enumerate(columns)]

    def best_new(self, word: ScoredWord, count: int) -> list[RankedFeature]:
        """Return the likeliest of the suggested features that the project lacks."""
        in_project = {feature.label for feature in self.features}
        return [one for one in self._new_features(word, ()) if one.feature not in in_project][:count]

    def choose(
        self,
        word: ScoredWord,
        count: int,
        *,
        order: str = "confident",
        min_confidence: float = 0.0,
        asked: Collection[str] = (),
        only: str | None = None,
        seed: int | Sequence[int] = 0,
        new_share: float = 0.0,
        neighbour_shares: np.ndarray | None = None,
    ) -> list[RankedFeature]:
        """Return what to ask, in the order in which to ask it. With `only`, no feature but that one is chosen.

        Never chosen: a feature in `asked`, or a near-duplicate of one that is known, asked or chosen before it.
        A third wording of one thing waits: see `QUESTIONS_A_WORDING`.
        Without a calibration, `min_confidence` has no effect. New features take up to `new_share` of the places,
        evenly spread. The order "distinguishing" needs the share of the word's neighbours that have each feature.
        """
        if order not in ORDERS:
            raise UserError(f"There is no order called “{order}”: choose one of {', '.join(ORDERS)}.")
        columns = self._by_score(word)
        places = self._places(word.scores[columns], order, min_confidence, seed)
        if order == "distinguishing":
            assert neighbour_shares is not None, "the caller knows the word's neighbours"
            places = self._by_distinction(places, word.scores[columns], neighbour_shares[columns])
        if only is not None:
            places = places[columns[places] == self.column_of[only]]
        known_features = self._without_duplicates(word, columns, places, asked)
        if only is not None or order == "unlikely":
            return list(islice(known_features, count))
        spacing = _Spacing(self._topic_of, {*word.known, *asked})
        if not (new_share and word.new):
            return list(islice(spacing.spread(known_features), count))
        new = (one for one in self._new_features(word, asked) if (one.confidence or 0) >= min_confidence)
        return list(_interleaved(spacing.spread(known_features), spacing.spread(new), new_share, count))

    def _by_score(self, word: ScoredWord, *, with_known: bool = False) -> np.ndarray:
        columns = self.candidates(word.known, with_known=with_known)
        return columns[np.argsort(-word.scores[columns], kind="stable")]

    def _places(self, scores: np.ndarray, order: str, min_confidence: float, seed: int | Sequence[int]) -> np.ndarray:
        """Return the places to ask about, given the candidates' scores from the best down."""
        if order == "unlikely":
            return np.random.default_rng(seed).permutation(np.arange(len(scores) // 10, len(scores)))
        if self.calibration is None:
            return np.arange(len(scores))
        confidences = self.calibration(scores)
        places = np.flatnonzero(confidences >= min_confidence)
        if order == "informative":  # an answer tells most where the model is nearest to even odds
            return places[np.argsort(np.abs(confidences[places] - 0.5), kind="stable")]
        return places

    def _by_distinction(self, places: np.ndarray, scores: np.ndarray, neighbour_shares: np.ndarray) -> np.ndarray:
        chances = self.calibration(scores[places]) if self.calibration else 1 / (places + 1)
        return places[np.argsort(-chances * (1 - neighbour_shares[places]) ** DISTINCTION_POWER, kind="stable")]

    def _new_features(self, word: ScoredWord, asked: Collection[str]) -> Iterator[RankedFeature]:
        """Yield the word's new features, without any that says what a known, asked or retired feature says."""
        wordings = (self._wording_of.get(label) or wording_of(label) for label in (*word.known, *asked, *self.retired))
        covered = {self._stems(wording) for wording in wordings}
        for place, (feature, chance, sources) in enumerate(word.new):
            if (stems := self._stems(feature.wording)) not in covered:
                covered.add(stems)
                # Other words are asked about it in the wording that the project has, or that was chosen first.
                feature = self._feature_with.setdefault(stems, feature)
                confidence = float(self.new_calibration(np.array(chance))) if self.new_calibration else chance
                yield RankedFeature(feature.label, place + 1, chance, confidence, None, sources, feature)

    def _topic_of(self, label: str) -> str:
        if label not in self._topics:
            self._topics[label] = plainest_key(self._wording_of.get(label) or wording_of(label), self._wording_keys)
        return self._topics[label]

    @cached_property
    def _wording_keys(self) -> set[str]:
        return {wording_key(feature.wording) for feature in self.features}

    def _stems(self, wording: str) -> frozenset[str]:
        return read_wording(wording, self.predictor.suggestion_model.reader.language).stems

    @cached_property
    def _wording_of(self) -> dict[str, str]:
        return {feature.label: feature.wording for feature in self.features}

    @cached_property
    def _feature_with(self) -> dict[frozenset[str], FeatureInfo]:
        return {self._stems(one.wording): one for one in self.features if one.label not in self.column_of}

    def _without_duplicates(
        self, word: ScoredWord, columns: np.ndarray, places: np.ndarray, asked: Collection[str]
    ) -> Iterator[RankedFeature]:
        covered = {self._group_of.get(label) for label in (*word.known, *asked)}
        for place in places:
            group = self._group_of[self.labels[columns[place]]]
            wording = self.predictor.features[columns[place]].wording
            if group not in covered and not only_repeats(wording, word.text):
                covered.add(group)
                yield self._ranked(word, columns[place], int(place))

    def _ranked(self, word: ScoredWord, column: int, place: int) -> RankedFeature:
        label, score = self.labels[column], word.scores[column]
        known = word.known.get(label)
        confidence = float(self.calibration(score)) if self.calibration and known is None else None
        return RankedFeature(label, place + 1, float(score), confidence, known, word.sources.get(label, ()))

    @cached_property
    def _group_of(self) -> dict[str, int]:
        return duplicate_groups(self.features, self.predictor.near_duplicates)

    def _as_cells(self, known: Sequence[Known]) -> sparse.csr_array:
        cells = np.zeros((len(known), len(self.labels)), dtype=np.float32)
        for row, decided in enumerate(known):
            for label in decided.keys() & self.column_of.keys():
                cells[row, self.column_of[label]] = 1 if decided[label] else -1
        return sparse.csr_array(cells)


class _Spacing:
    """Holds back one word's further wordings of a thing, so that its questions first cover other things."""

    def __init__(self, topic_of: Callable[[str], str], earlier: Collection[str]) -> None:
        self._topic_of, self._wordings, self._questions = topic_of, Counter(map(topic_of, earlier)), len(earlier)

    def spread(self, features: Iterator[RankedFeature]) -> Iterator[RankedFeature]:
        """Yield the features in their order, but each only once it is due or no other is left."""
        waiting: list[RankedFeature] = []
        for one in features:
            waiting.append(one)
            while due := next(filter(self._is_due, waiting), None):
                waiting.remove(due)
                yield self._counted(due)
        yield from map(self._counted, waiting)

    def _is_due(self, one: RankedFeature) -> bool:
        earlier = self._wordings[self._topic_of(one.feature)]
        return earlier < 2 or self._questions >= earlier * QUESTIONS_A_WORDING

    def _counted(self, one: RankedFeature) -> RankedFeature:
        self._wordings[self._topic_of(one.feature)] += 1
        self._questions += 1
        return one


def new_questions_among(count: int, new_share: float) -> int:
    """Return how many of a word's first `count` questions are about new features."""
    return int(count * new_share + 0.5)


def _interleaved(
    known: Iterator[RankedFeature], new: Iterator[RankedFeature], new_share: float, count: int
) -> Iterator[RankedFeature]:
    """Mix new features in among the known ones.

    Any first part has the share of new features, and known ones fill the places that new ones cannot.
    """
    for place in range(count):
        is_due = new_questions_among(place + 1, new_share) > new_questions_among(place, new_share)
        if one := (next(new, None) if is_due else None) or next(known, None):
            yield one
