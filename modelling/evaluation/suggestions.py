"""What suggestions add on held-out concepts: to the ranking of known features, and as new ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelling.evaluation import metrics
from modelling.evaluation.embedding import some_of
from modelling.predictors import Predictor
from modelling.predictors.arrays import columns_in
from modelling.predictors.ranking import Ranking
from modelling.predictors.suggestions import Suggestion, Suggestions
from modelling.predictors.suggestions.phrases import read_wording
from norms.errors import UserError
from norms.formats.suggestions import SuggestionTable
from norms.labels import label_key
from norms.matrix import NormMatrix

NEW_PROPOSALS = 5


@dataclass(frozen=True)
class SuggestionEffect:
    """On the held-out concepts that have suggestions, in percent."""

    concepts: int
    overlap: float
    overlap_without: float
    #: The gain in points, with its 95% bootstrap interval.
    gain_interval: tuple[float, float]
    #: How many of their pairs have a feature that training lacks, and the share that five new proposals a word find.
    new_features: int
    new_features_found: float
    #: The mean confidence of those proposals, and the share of them that were listed.
    new_confidence: float
    new_listed: float


class WordEffect(NamedTuple):
    row: int
    overlap: float
    overlap_without: float
    lacking: int
    found: int
    proposed: int
    confidence_sum: float


def suggestions_for(concepts: Collection[str], tables: dict[str, SuggestionTable]) -> tuple[Suggestions, list[str]]:
    """Return the tables' suggestions, each table a source, with warnings of what was left out."""
    known, warnings = {label_key(label) for label in concepts}, []
    for source, table in tables.items():
        unknown = [label for label in table.concepts if label_key(label) not in known]
        if len(unknown) == len(table.concepts):
            raise UserError(f"None of the words in {source} is in the norms: label them as the norms do.")
        warnings += table.warnings
        if unknown:
            warnings.append(
                f"Suggestions left out, as the norms lack the word or it has no vector: {some_of(unknown)}."
            )
    return suggestions_in(tables), warnings


def suggestions_in(tables: dict[str, SuggestionTable]) -> Suggestions:
    return Suggestions(
        Suggestion(source, row.concept, row.sample, row.phrase)
        for source, table in tables.items()
        for row in table.rows
    )


def stems_of(predictor: Predictor, wording: str) -> frozenset[str]:
    """Return a wording's content stems.

    A new feature counts as found if it has the content stems of one that was listed.
    """
    return read_wording(wording, predictor.suggestion_model.reader.language).stems


def word_effects(
    predictor: Predictor, norms: NormMatrix, vectors: np.ndarray, rows: np.ndarray, suggestions: Suggestions
) -> list[WordEffect]:
    rows = np.array([row for row in rows if norms.concepts[row].label in suggestions], dtype=np.intp)
    if not len(rows):
        return []
    unseen, ranking = norms.take(rows), Ranking(predictor, suggestions=suggestions)
    helped, alone = (
        metrics.overlaps(predictor, unseen, vectors[rows], suggestions),
        metrics.overlaps(predictor, unseen, vectors[rows]),
    )
    effects = []
    for place, word in enumerate(ranking.score(unseen.concepts, vectors[rows])):
        features = (norms.features[column] for column in columns_in(unseen.true, place))
        lacking = [stems_of(predictor, one.wording) for one in features if one.label not in ranking.column_of]
        new = ranking.best_new(word, NEW_PROPOSALS)
        proposed = {stems_of(predictor, one.new.wording) for one in new if one.new}
        found, confidence = sum(stems in proposed for stems in lacking), sum(one.score for one in new)
        effects.append(WordEffect(rows[place], helped[place], alone[place], len(lacking), found, len(new), confidence))
    return effects


def summarise(effects: Sequence[WordEffect]) -> SuggestionEffect | None:
    if not effects:
        return None
    rows, helped, alone, lacking, found, proposed, confidences = np.array(effects).T
    return SuggestionEffect(
        concepts=len(np.unique(rows)),
        overlap=float(helped.mean()),
        overlap_without=float(alone.mean()),
        gain_interval=metrics.bootstrap_interval(helped - alone, rows),
        new_features=int(lacking.sum()),
        new_features_found=float(100 * found.sum() / max(lacking.sum(), 1)),
        new_confidence=float(100 * confidences.sum() / max(proposed.sum(), 1)),
        new_listed=float(100 * found.sum() / max(proposed.sum(), 1)),
    )
