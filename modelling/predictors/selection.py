"""Which pairs to ask people about. Live rounds, `predict` and `simulate` all choose here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import columns_in, row_blocks, unit
from modelling.predictors.base import Predictor
from modelling.predictors.confidence import Calibration
from modelling.predictors.duplicates import meanings
from norms.errors import UserError
from norms.matrix import FeatureInfo, NormMatrix

ORDERS = ("confident", "informative", "unlikely")
REASONS = 3


@dataclass(frozen=True, slots=True)
class Question:
    row: int
    feature: str
    #: The feature's place, from 1, among the word's undecided features in order of score.
    rank: int
    score: float
    confidence: float | None
    #: The labels of the nearest known concepts that have the feature.
    because: tuple[str, ...]


class Prediction(NamedTuple):
    feature: str
    score: float
    #: The chance of being listed, for a pair that is not known.
    confidence: float | None
    known: bool | None


def choose_questions(
    predictor: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    rows: Sequence[int] | np.ndarray,
    *,
    per_word: int,
    min_confidence: float = 0.0,
    order: str = "confident",
    asked: Mapping[int, Collection[str]] | None = None,
    retired: Collection[str] = (),
    calibration: Calibration | None = None,
    seed: int = 0,
) -> list[Question]:
    """Up to `per_word` questions for each of `rows`, word by word, in the order in which to ask them.

    `norms` and `vectors` are the whole project as it is now. Never chosen: a pair that is known, a feature in `asked`
    for that row, a near-duplicate of either, a `retired` feature, or one that the project no longer has.
    `calibration` replaces the model's own; without either, `min_confidence` has no effect.
    """
    if order not in ORDERS:
        raise UserError(f"There is no order called “{order}”: choose one of {', '.join(ORDERS)}.")
    chooser = _Chooser(predictor, norms, vectors, retired, calibration or predictor.calibration)
    questions: list[Question] = []
    for word in chooser.ranked(np.asarray(rows, dtype=np.intp)):
        places = word.places(order, min_confidence, seed)
        questions += islice(chooser.questions(word, places, (asked or {}).get(word.row, ())), per_word)
    return questions


def choose_words(
    predictor: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    rows: Sequence[int],
    feature: str,
    count: int,
    calibration: Calibration | None = None,
) -> list[Question]:
    """Questions about one of the model's features, for the `count` of `rows` that are likeliest to have it."""
    chooser = _Chooser(predictor, norms, vectors, (), calibration or predictor.calibration)
    column = chooser.labels.index(feature)
    words = chooser.ranked(np.asarray(rows, dtype=np.intp))
    questions = [one for word in words for one in chooser.questions(word, np.flatnonzero(word.columns == column), ())]
    return sorted(questions, key=lambda question: -question.score)[:count]


def rank_features(
    predictor: Predictor, norms: NormMatrix, vectors: np.ndarray, rows: Sequence[int], *, top: int
) -> list[list[Prediction]]:
    """The best features for each of `rows`, known or not: what the model thinks, rather than what to ask."""
    chooser = _Chooser(predictor, norms, vectors, (), predictor.calibration)
    words = chooser.ranked(np.asarray(rows, dtype=np.intp), with_known=True)
    return [list(islice(chooser.predictions(word), top)) for word in words]


def in_columns(cells: sparse.csr_array, norms: NormMatrix, features: Sequence[FeatureInfo]) -> sparse.csr_array:
    """Cells of `norms` with a column for each of `features`, matched by label."""
    blank = sparse.csr_array((cells.shape[0], 1), dtype=cells.dtype)
    columns = [norms.column_of.get(feature.label, len(norms.features)) for feature in features]
    return sparse.hstack([cells, blank], format="csr")[:, columns]


@dataclass(frozen=True)
class _RankedWord:
    """A word's features, best first, and its similarity to every concept."""

    row: int
    columns: np.ndarray
    scores: np.ndarray
    confidences: np.ndarray | None
    similarities: np.ndarray

    def places(self, order: str, min_confidence: float, seed: int) -> np.ndarray:
        count = len(self.columns)
        if order == "unlikely":
            return np.random.default_rng([seed, self.row]).permutation(np.arange(count // 10, count))
        if self.confidences is None:
            return np.arange(count)
        places = np.flatnonzero(self.confidences >= min_confidence)
        if order == "informative":  # an answer tells most where the model is nearest to even odds
            return places[np.argsort(np.abs(self.confidences[places] - 0.5), kind="stable")]
        return places


class _Chooser:
    def __init__(
        self,
        predictor: Predictor,
        norms: NormMatrix,
        vectors: np.ndarray,
        retired: Collection[str],
        calibration: Calibration | None,
    ) -> None:
        self.predictor, self.norms, self.vectors, self.calibration = predictor, norms, vectors, calibration
        self.labels = [feature.label for feature in predictor.features]
        in_use = norms.column_of.keys() - set(retired)
        self.in_use = np.array([label in in_use for label in self.labels])
        self.decided = norms.true.astype(np.float32) - norms.false.astype(np.float32)
        self.known = in_columns(self.decided, norms, predictor.features)
        self.holders = (self.known > 0).T.tocsr()
        self.meaning_of = meanings(norms.features, predictor.twins)

    def ranked(self, rows: np.ndarray, *, with_known: bool = False) -> Iterator[_RankedWord]:
        words = unit(self.vectors)
        for block in row_blocks(len(rows), max(len(self.labels), len(words))):
            some = rows[block]
            concepts = [self.norms.concepts[row] for row in some]
            table = self.predictor.score(concepts, self.vectors[some], self.known[some])
            for row, scores, similarities in zip(some.tolist(), table, words[some] @ words.T, strict=True):
                wanted = self.in_use.copy()
                wanted[columns_in(self.known, row)] &= with_known
                columns = np.flatnonzero(wanted)[np.argsort(-scores[wanted], kind="stable")]
                confidences = self.calibration(scores[columns]) if self.calibration else None
                yield _RankedWord(row, columns, scores[columns], confidences, similarities)

    def questions(self, word: _RankedWord, places: np.ndarray, asked: Collection[str]) -> Iterator[Question]:
        decided = (self.norms.features[column].label for column in columns_in(self.decided, word.row))
        covered = {self.meaning_of.get(label) for label in (*decided, *asked)}
        for place in places:
            label = self.labels[word.columns[place]]
            if self.meaning_of[label] not in covered:
                covered.add(self.meaning_of[label])
                confidence = None if word.confidences is None else float(word.confidences[place])
                because = self._nearest_holders(word, word.columns[place])
                yield Question(word.row, label, int(place) + 1, float(word.scores[place]), confidence, because)

    def predictions(self, word: _RankedWord) -> Iterator[Prediction]:
        verdicts = self.known[[word.row]].toarray()[0]
        for place, column in enumerate(word.columns):
            known = bool(verdicts[column] > 0) if verdicts[column] else None
            confidence = float(word.confidences[place]) if word.confidences is not None and known is None else None
            yield Prediction(self.labels[column], float(word.scores[place]), confidence, known)

    def _nearest_holders(self, word: _RankedWord, column: int) -> tuple[str, ...]:
        holders = columns_in(self.holders, column)
        nearest = holders[np.argsort(-word.similarities[holders], kind="stable")[:REASONS]]
        return tuple(self.norms.concepts[row].label for row in nearest)
