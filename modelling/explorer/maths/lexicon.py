"""The words that a search can find: a space's vocabulary, or the project's own concepts where it has none."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from modelling.coder.english_words import is_noun
from modelling.explorer.maths.word_class import WordClass, discriminant, is_concept_noun, with_avoided_endings
from modelling.predictors.arrays import unit
from modelling.spaces.table import TableSpace
from modelling.spaces.vocabulary import is_english
from norms.labels import label_key
from norms.matrix import ConceptInfo

#: A search for likely concepts filters this many of the nearest words for each one that it is to find.
CANDIDATES_EACH = 10
#: Norms are of nouns if at least this share of their concepts are. Only then are other word classes left out.
NOUN_SHARE = 0.6
SURROUNDING_WORDS = 4000
#: A word is too rare if it is rarer than all but this share of the concepts, and not among the commonest words.
RAREST, COMMON_WORDS = 0.02, 50_000
#: A word is a name if its rank in lower case is over this many times its best rank with capitals.
NAME_LEAD = 2.5
#: Two words are spellings of one (`jewelry`, `jewellery`) if they begin alike and are this alike in letters and sense.
SAME_LETTERS, SAME_SENSE = 80, 0.6


class Match(NamedTuple):
    label: str
    similarity: float


class Lexicon(ABC):
    def __init__(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray) -> None:
        self.concepts, self.vectors = concepts, unit(vectors)
        self.row_of = {concept.label: row for row, concept in enumerate(concepts)}
        self.typical = unit(self.vectors.sum(axis=0))

    def nearest_concepts(self, vector: np.ndarray, limit: int, exclude: Collection[ConceptInfo] = ()) -> list[Match]:
        cosines = self.vectors @ unit(vector)
        unwanted = {concept.label for concept in exclude}
        best = np.argsort(-cosines, kind="stable")[: limit + len(unwanted)]
        matches = [Match(self.concepts[row].label, float(cosines[row])) for row in best]
        return [match for match in matches if match.label not in unwanted][:limit]

    @abstractmethod
    def nearest_words(self, vector: np.ndarray, limit: int, exclude: Collection[ConceptInfo] = ()) -> list[Match]: ...

    @abstractmethod
    def likely_concepts(self, vector: np.ndarray, limit: int, *, only_new: bool = False) -> list[Match]:
        """Return the nearest words that could be concepts here: `sparrow` and `moth`, not `avian` or `squawking`."""


class OwnConcepts(Lexicon):
    def nearest_words(self, vector: np.ndarray, limit: int, exclude: Collection[ConceptInfo] = ()) -> list[Match]:
        return self.nearest_concepts(vector, limit, exclude)

    def likely_concepts(self, vector: np.ndarray, limit: int, *, only_new: bool = False) -> list[Match]:
        return self.nearest_concepts(vector, limit)


class WholeVocabulary(Lexicon):
    def __init__(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, table: TableSpace) -> None:
        super().__init__(concepts, vectors)
        self.table = table

    def nearest_words(self, vector: np.ndarray, limit: int, exclude: Collection[ConceptInfo] = ()) -> list[Match]:
        return [Match(*match) for match in self.table.nearest_words(vector, limit, _forms_of(exclude))]

    def likely_concepts(self, vector: np.ndarray, limit: int, *, only_new: bool = False) -> list[Match]:
        matches = self.nearest_words(vector, limit * CANDIDATES_EACH)
        if self._is_of_english_nouns:
            matches = [match for match in matches if match.label in self._taken or self._is_common_noun(match.label)]
        ranks = self._ranks([match.label for match in matches])
        vectors = self._vectors_at(ranks)
        fit = np.flatnonzero(self._word_class.admits(vectors) & (ranks <= self._rarest))
        spellings: dict[str, list[int]] = {}
        kept = []
        # The project's own spelling stands, else the commonest.
        for place in sorted(fit.tolist(), key=lambda place: (matches[place].label not in self._taken, ranks[place])):
            word = matches[place].label
            alike = spellings.setdefault(word[:2], [])
            rivals = [other for other in alike if fuzz.ratio(word, matches[other].label) >= SAME_LETTERS]
            if word in self._taken or not (vectors[rivals] @ vectors[place] >= SAME_SENSE).any():
                alike.append(place)
                if not (only_new and label_key(word) in self._taken):
                    kept.append(place)
        return [matches[place] for place in sorted(kept)[:limit]]

    def is_common(self, word: str) -> bool:
        return self._ranks([word])[0] <= COMMON_WORDS

    def vectors_of(self, words: Sequence[str]) -> np.ndarray:
        return self._vectors_at(self._ranks(words))

    @cached_property
    def domain(self) -> np.ndarray:
        """Return where words lie that are like the concepts, and unlike names, places and other words at large."""
        common = min(len(self.table.vocabulary), COMMON_WORDS)
        sample = np.arange(0, common, max(1, common // SURROUNDING_WORDS))
        return discriminant(self.vectors, self._vectors_at(sample)) + (self._word_class.direction + self.typical) / 2

    @cached_property
    def _is_of_english_nouns(self) -> bool:
        nouns = sum(is_noun(concept.word.lower().replace("_", " ").rpartition(" ")[2]) for concept in self.concepts)
        return is_english(self.table.vocabulary.first(20)) and nouns >= NOUN_SHARE * len(self.concepts)

    def _is_common_noun(self, word: str) -> bool:
        """Whether the word is a common noun.

        One that is far commoner with a capital (`Smith`, `Bob`) has the vector of a name. `Sparrow` has not.
        """
        commonest = min(self.table.vocabulary.variants(word))
        return is_concept_noun(word) and self._ranks([word])[0] <= NAME_LEAD * commonest

    @cached_property
    def _word_class(self) -> WordClass:
        around = [match.label for match in self.nearest_words(self.typical, SURROUNDING_WORDS, self.concepts)]
        others = with_avoided_endings(around, [concept.word for concept in self.concepts])
        return WordClass.learn(self.vectors, self.vectors_of(others))

    @cached_property
    def _rarest(self) -> float:
        ranks = self._ranks([concept.word for concept in self.concepts])
        return max(COMMON_WORDS, float(np.quantile(ranks, 1 - RAREST)))

    @cached_property
    def _taken(self) -> set[str]:
        return _forms_of(self.concepts)

    def _ranks(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.table.vocabulary.find(word) or 0 for word in words], dtype=np.intp)

    def _vectors_at(self, ranks: np.ndarray) -> np.ndarray:
        return unit(self.table.vectors[self.table.rows[ranks]])


def _forms_of(concepts: Collection[ConceptInfo]) -> set[str]:
    """Return the words' other forms. A search shows no plurals, so `peas` in the norms must also stand for `pea`."""
    words = {label_key(word) for concept in concepts for word in (concept.word, concept.stand_in) if word}
    return words | {word.removesuffix("s") for word in words}
