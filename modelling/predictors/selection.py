"""The ranking, applied to the words of a whole project: which pairs to ask people about, and why."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import columns_in, unit
from modelling.predictors.base import Predictor
from modelling.predictors.confidence import Calibration
from modelling.predictors.ranking import Known, RankedFeature, Ranking, ScoredWord
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from norms.matrix import FeatureInfo, NormMatrix

REASONS = 3
#: The order "distinguishing" tells a word from so many of the nearest concepts that have features.
NEIGHBOURS = 5


@dataclass(frozen=True, slots=True)
class ChosenPair:
    row: int
    feature: str
    #: The feature's place, from 1, among the word's undecided features in order of score.
    rank: int
    score: float
    confidence: float | None
    #: The labels of the nearest known concepts that have the feature.
    because: tuple[str, ...]
    #: The sources that suggested the pair.
    sources: tuple[str, ...] = ()
    #: Set for a suggested feature that the model lacks, and that the project may lack too.
    new: FeatureInfo | None = None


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
    suggestions: Suggestions = NO_SUGGESTIONS,
    new_share: float = 0.0,
    new_calibration: Calibration | None = None,
) -> list[ChosenPair]:
    """Up to `per_word` pairs for each of `rows`, word by word, as `Ranking.choose` chooses them.

    `norms` and `vectors` are the whole project as it is now, and `asked` holds feature labels by row.
    """
    ranking = Ranking(
        predictor,
        norms.features,
        retired=retired,
        calibration=calibration,
        suggestions=suggestions,
        new_calibration=new_calibration,
    )
    neighbours = _Neighbours(norms, vectors)
    pairs: list[ChosenPair] = []
    for row, word in _scored(ranking, norms, vectors, rows):
        shares = neighbours.shares(row, ranking.column_of) if order == "distinguishing" else None
        chosen = ranking.choose(
            word,
            per_word,
            order=order,
            min_confidence=min_confidence,
            asked=(asked or {}).get(row, ()),
            seed=[seed, row],
            new_share=new_share,
            neighbour_shares=shares,
        )
        pairs += neighbours.with_reasons(row, chosen)
    return pairs


def choose_words(
    predictor: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    rows: Sequence[int],
    feature: str,
    count: int,
    calibration: Calibration | None = None,
    suggestions: Suggestions = NO_SUGGESTIONS,
) -> list[ChosenPair]:
    """Return pairs with one of the model's features, for the `count` of `rows` that are likeliest to have it."""
    ranking = Ranking(predictor, norms.features, calibration=calibration, suggestions=suggestions)
    words = _scored(ranking, norms, vectors, rows)
    chosen = [(row, one) for row, word in words for one in ranking.choose(word, 1, only=feature)]
    likeliest = sorted(chosen, key=lambda pair: -pair[1].score)[:count]
    neighbours = _Neighbours(norms, vectors)
    return [pair for row, one in likeliest for pair in neighbours.with_reasons(row, [one])]


def rank_features(
    predictor: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    rows: Sequence[int],
    *,
    top: int,
    retired: Collection[str] = (),
    suggestions: Suggestions = NO_SUGGESTIONS,
    new: bool = False,
) -> list[list[Prediction]]:
    """Return the best features for each of `rows`, known or not: what the model thinks, rather than what to ask.

    With `new`, only suggested features that the project lacks, each given by its wording.
    """
    ranking = Ranking(predictor, norms.features, retired=retired, suggestions=suggestions)

    def predictions(word: ScoredWord) -> list[Prediction]:
        best = ranking.best_new(word, top) if new else ranking.best(word, top, with_known=True)
        return [
            Prediction(one.new.wording if one.new else one.feature, one.score, one.confidence, one.known)
            for one in best
        ]

    return [predictions(word) for _, word in _scored(ranking, norms, vectors, rows)]


def nearest_holders(holders: np.ndarray, similarities: np.ndarray) -> np.ndarray:
    """Return the reasons shown for a pair: the few rows with the feature that are most similar to the word."""
    return holders[np.argsort(-similarities[holders], kind="stable")[:REASONS]]


def in_columns(cells: sparse.csr_array, norms: NormMatrix, features: Sequence[FeatureInfo]) -> sparse.csr_array:
    """Return cells of `norms` with a column for each of `features`, matched by label."""
    blank = sparse.csr_array((cells.shape[0], 1), dtype=cells.dtype)
    columns = [norms.column_of.get(feature.label, len(norms.features)) for feature in features]
    return sparse.hstack([cells, blank], format="csr")[:, columns]


def _scored(
    ranking: Ranking, norms: NormMatrix, vectors: np.ndarray, rows: Sequence[int] | np.ndarray
) -> Iterator[tuple[int, ScoredWord]]:
    index = np.asarray(rows, dtype=np.intp)
    concepts, known = [norms.concepts[row] for row in index], [_known_of(norms, row) for row in index]
    return zip(index.tolist(), ranking.score(concepts, vectors[index], known), strict=True)


def _known_of(norms: NormMatrix, row: int) -> Known:
    decided = ((norms.true, True), (norms.false, False))
    return {norms.features[column].label: has for cells, has in decided for column in columns_in(cells, row)}


class _Neighbours:
    def __init__(self, norms: NormMatrix, vectors: np.ndarray) -> None:
        self.norms, self.words, self.holders = norms, unit(vectors), norms.true.T.tocsr()
        # Only a concept with a feature counts, and most of a large project's words have none yet.
        self.described = np.unique(self.holders.indices)
        self.described_words = self.words[self.described]

    def with_reasons(self, row: int, chosen: Sequence[RankedFeature]) -> Iterator[ChosenPair]:
        similarities = self._similarities(row)
        for one in chosen:
            column = self.norms.column_of.get(one.feature)
            holders: Iterable[int] = (
                [] if column is None else nearest_holders(columns_in(self.holders, column), similarities)
            )
            because = tuple(self.norms.concepts[holder].label for holder in holders)
            yield ChosenPair(row, one.feature, one.rank, one.score, one.confidence, because, one.sources, one.new)

    def shares(self, row: int, column_of: Mapping[str, int]) -> np.ndarray:
        """Return, for each of the model's features, the share of the word's nearest neighbours that have it."""
        others = self.described[self.described != row]
        shares = np.zeros(len(column_of))
        for neighbour in others[np.argsort(-self._similarities(row)[others], kind="stable")[:NEIGHBOURS]]:
            labels = {self.norms.features[column].label for column in columns_in(self.norms.true, neighbour)}
            shares[[column_of[label] for label in labels & column_of.keys()]] += 1 / NEIGHBOURS
        return np.minimum(shares, 1)

    def _similarities(self, row: int) -> np.ndarray:
        similarities = np.zeros(len(self.words), dtype=np.float32)
        similarities[self.described] = self.described_words @ self.words[row]
        return similarities
