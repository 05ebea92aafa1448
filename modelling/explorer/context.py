"""The model in use and its space, together with the project's norms."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from modelling.explorer.calculations import cached_predictor, calculated
from modelling.explorer.lookup import NormsLookup, NotFound, Word
from modelling.explorer.maths.composing import Composer
from modelling.explorer.maths.lexicon import Lexicon, Match, OwnConcepts, WholeVocabulary
from modelling.models import Run
from modelling.models.explorer import Calculation
from modelling.predictors.ranking import Ranking
from modelling.project_spaces.opening import web_space
from modelling.spaces import Space
from modelling.spaces.table import TableSpace
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.models import Feature, Project

#: What a page's template is given.
PageData = dict[str, Any]


class FoundWord(NamedTuple):
    """A word that a search found. One that is not in the project has no `state`."""

    word: Word
    similarity: float
    state: str
    feature_cosine: float | None = None


class ExplorerContext(NormsLookup):
    """Any of its methods may raise `Pending`, where the space is one that this process cannot use alone."""

    def __init__(self, project: Project, run: Run) -> None:
        super().__init__(project)
        self.run = run
        self.predictor = cached_predictor(run)
        self.space = web_space(run.space)
        self.has_vocabulary = isinstance(self.space, TableSpace)

    @cached_property
    def lexicon(self) -> Lexicon:
        table = self.space if isinstance(self.space, TableSpace) else None
        return _lexicon(self.run, self.run.created_at, table, tuple(self.words.values()))

    @cached_property
    def composer(self) -> Composer:
        return Composer(self.predictor.feature_vectors, self.lexicon.typical)

    @cached_property
    def ranking(self) -> Ranking:
        retired = [feature.label for feature in self.columns if feature.retired]
        return Ranking(self.predictor, [feature.info for feature in self.columns], retired=retired)

    @cached_property
    def by_label(self) -> dict[str, Feature]:
        return {feature.label: feature for feature in self.columns}

    @cached_property
    def columns(self) -> dict[Feature, int]:
        """Return the model's column for each feature that it knows and that the project still has."""
        column_of = {feature.label: column for column, feature in enumerate(self.predictor.features)}
        features = self.features.values()
        return {
            feature: column_of[feature.label]
            for feature in features
            if feature.label in column_of and not feature.merged_into_id
        }

    def column(self, feature: Feature) -> int:
        if feature not in self.columns:
            raise UserError(f"The model has not learnt “{feature.wording}”: once a concept has it, train again.")
        return self.columns[feature]

    def vector(self, word: Word) -> np.ndarray:
        vectors, found = _embed(self.run, self.space, [word.info], Calculation.Kind.WORD_VECTORS)
        if not found[0]:
            spellings = self.space.near_spellings(word.word) if self.space else []
            way_out = (
                "give it a stand-in on the New words page" if word.pk else "check the spelling, or try a commoner word"
            )
            message = f"The vector space has no vector for “{word}”: {way_out}."
            raise NotFound(message, word.key, [(spelling, spelling) for spelling in spellings])
        if vectors.shape[1] != self.predictor.feature_vectors.shape[1]:
            raise UserError("The vector space has changed since the model was trained: train again.")
        return vectors[0]

    def found(self, matches: Sequence[Match]) -> list[FoundWord]:
        words = [self.word(match.label) for match in matches]
        states = self.states(words)
        return [FoundWord(w, match.similarity, states.get(w.pk, "")) for w, match in zip(words, matches, strict=True)]


# The key holds every input, so a changed word, stand-in or space makes a new lexicon.
@lru_cache(maxsize=4)
def _lexicon(run: Run, created_at: datetime, table: TableSpace | None, words: tuple[Word, ...]) -> Lexicon:
    concepts = [word.info for word in words]
    vectors, found = _embed(run, table or web_space(run.space), concepts, Calculation.Kind.CONCEPT_VECTORS)
    concepts = [concepts[row] for row in np.flatnonzero(found)]
    if not concepts:
        raise UserError("None of this project's concepts has a vector: choose another vector space, and train again.")
    return WholeVocabulary(concepts, vectors[found], table) if table else OwnConcepts(concepts, vectors[found])


def _embed(
    run: Run, space: Space | None, concepts: Sequence[ConceptInfo], kind: Calculation.Kind
) -> tuple[np.ndarray, np.ndarray]:
    if space is not None and space.can_embed(concepts):
        return space.embed(concepts)
    result = calculated(run, kind, concepts)
    return result["vectors"], result["found"]
