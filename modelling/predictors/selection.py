"""Which pairs to ask people about. Live rounds, `predict` and `simulate` all choose here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import columns_in, row_blocks, unit
from modelling.predictors.base import Predictor
from modelling.predictors.confidence import Calibration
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
    for that row, a `retired` feature, or one that the project no longer has. `calibration` replaces the model's own.
    """
    if order not in ORDERS:
        raise UserError(f"There is no order called “{order}”: choose one of {', '.join(ORDERS)}.")
    calibration = calibration or predictor.calibration
    labels = [feature.label for feature in predictor.features]
    column_of = {label: column for column, label in enumerate(labels)}
    in_use = np.array([label in norms.column_of for label in labels])
    in_use[[column_of[label] for label in retired if label in column_of]] = False
    known = known_cells(norms, predictor.features)
    holders = (known > 0).T.tocsr()
    words = unit(vectors)
    questions = []
    for row, scores, similarities in _scored(predictor, norms, vectors, words, known, np.asarray(rows, dtype=np.intp)):
        undecided = in_use.copy()
        undecided[columns_in(known, row)] = False
        ranked = np.flatnonzero(undecided)[np.argsort(-scores[undecided], kind="stable")]
        confidences = calibration(scores[ranked]) if calibration else None
        places = _places(order, len(ranked), confidences, min_confidence, np.random.default_rng([seed, row]))
        already = (asked or {}).get(row, ())
        for place in islice((place for place in places if labels[ranked[place]] not in already), per_word):
            column = ranked[place]
            others = columns_in(holders, column)
            nearest = others[np.argsort(-similarities[others], kind="stable")[:REASONS]]
            because = tuple(norms.concepts[other].label for other in nearest)
            confidence = None if confidences is None else float(confidences[place])
            questions.append(Question(row, labels[column], int(place) + 1, float(scores[column]), confidence, because))
    return questions


def known_cells(norms: NormMatrix, features: Sequence[FeatureInfo]) -> sparse.csr_array:
    """+1 for true and -1 for false, with a column for each of `features`, matched by label."""
    return in_columns(norms.true.astype(np.float32) - norms.false.astype(np.float32), norms, features)


def in_columns(cells: sparse.csr_array, norms: NormMatrix, features: Sequence[FeatureInfo]) -> sparse.csr_array:
    blank = sparse.csr_array((cells.shape[0], 1), dtype=cells.dtype)
    columns = [norms.column_of.get(feature.label, len(norms.features)) for feature in features]
    return sparse.hstack([cells, blank], format="csr")[:, columns]


def _scored(
    predictor: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    words: np.ndarray,
    known: sparse.csr_array,
    rows: np.ndarray,
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    for block in row_blocks(len(rows), max(len(predictor.features), len(words))):
        some = rows[block]
        scores = predictor.score([norms.concepts[row] for row in some], vectors[some], known[some])
        yield from zip(some.tolist(), scores, words[some] @ words.T, strict=True)


def _places(
    order: str, count: int, confidences: np.ndarray | None, min_confidence: float, random: np.random.Generator
) -> np.ndarray:
    """Places in a word's ranking, in the order in which to ask about them."""
    if order == "unlikely":
        return random.permutation(np.arange(count // 10, count))
    if confidences is None:
        return np.arange(count)
    places = np.flatnonzero(confidences >= min_confidence)
    if order == "informative":  # an answer tells most where the model is nearest to even odds
        return places[np.argsort(np.abs(confidences[places] - 0.5), kind="stable")]
    return places
