"""A word's suggested phrases and its definition, compared with the model's features."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.coder import Language, clean, split_answer
from modelling.coder.text import Phrase, phrases_conflict, read_phrase, words_of
from modelling.predictors.arrays import row_blocks, unit
from modelling.predictors.suggestions.checking import fault_of
from modelling.predictors.suggestions.records import Lists
from norms.matrix import ConceptInfo, FeatureInfo
from norms.progress import Progress

Encode = Callable[[Sequence[str], Progress], np.ndarray]

#: Of each source, so many of a word's lists and of a list's phrases are read. Later ones add next to nothing.
MOST_LISTS, MOST_PHRASES = 30, 100
#: From this cosine up, a phrase and a wording are checked for a negation, a number or an opposite.
SIMILAR = 0.55
#: From this cosine up, a phrase is a feature that the model has, in other words.
SAME = 0.9
#: So many words after a negation are not taken from a definition: "without wings", "not used for drinking".
NEGATED_WORDS = 3


@dataclass(frozen=True, eq=False)
class WordPhrases:
    """The distinct phrases that were suggested for one word. Every table has a row for each."""

    phrases: list[Phrase]
    #: By source, phrases x lists: 0 where the list lacks the phrase, and else its place in the list, from 1.
    places: dict[str, np.ndarray]
    #: Phrases x features: whether they have the same content stems.
    same_stems: np.ndarray
    #: Phrases x stems, as `PhraseReader.feature_stems` has them.
    stems: np.ndarray
    #: Phrases x features and phrases x phrases. Without an encoder, 1 for the same stems and else 0.
    to_features: np.ndarray
    to_phrases: np.ndarray

    @cached_property
    def matches(self) -> np.ndarray:
        """Return a table of phrases x features: whether the phrase says what the feature says."""
        return self.same_stems | (self.to_features >= SAME)

    @cached_property
    def all_places(self) -> np.ndarray:
        """Return `places` with the lists of all sources side by side."""
        return np.hstack(list(self.places.values()))

    def sources_of(self, rows: np.ndarray | Sequence[int]) -> tuple[str, ...]:
        return tuple(source for source, places in self.places.items() if places[rows].any())


class _Cosines(NamedTuple):
    to_features: np.ndarray
    to_phrases: np.ndarray


class PhraseReader:
    def __init__(
        self, features: Sequence[FeatureInfo], language: Language, encode: Encode | None, encoded: np.ndarray | None
    ) -> None:
        """Read the features' wordings. `encoded` holds what `encode` gave for the features' wordings."""
        self.language, self._encode = language, encode
        self.wordings = [read_wording(feature.wording, language) for feature in features]
        self._columns_with: dict[frozenset[str], list[int]] = defaultdict(list)
        for column, wording in enumerate(self.wordings):
            self._columns_with[wording.stems].append(column)
        stems = sorted({stem for wording in self.wordings for stem in wording.stems})
        self._stem_columns = {stem: column for column, stem in enumerate(stems)}
        #: Features x stems.
        self.feature_stems = self._incidence([wording.stems for wording in self.wordings])
        self.stem_counts = np.maximum(self.feature_stems.sum(axis=1), 1)
        self.stem_rarity = np.log1p(len(features) / self.feature_stems.sum(axis=0))
        self.wording_rarity = np.maximum(self.feature_stems @ self.stem_rarity, 1e-6)
        if encoded is not None:
            self._centre = encoded.mean(axis=0)
            self._wording_vectors = unit(encoded - self._centre)

    def read(self, words: Sequence[tuple[ConceptInfo, Lists]], progress: Progress) -> Iterator[WordPhrases | None]:
        """Yield each word's phrases, or None for a word of which no phrase says anything.

        Encoding and comparing are far quicker for many at once.
        """
        parts = [self._parts(concept, lists) for concept, lists in words]
        phrases = [list(dict.fromkeys(chain.from_iterable(chain.from_iterable(own.values())))) for own in parts]
        for own, distinct, cosines in zip(parts, phrases, self._cosines(phrases, progress), strict=True):
            yield self._word_phrases(own, distinct, cosines) if distinct else None

    def _cosines(self, words: Sequence[list[Phrase]], progress: Progress) -> Iterator[_Cosines | None]:
        texts = list(dict.fromkeys(phrase.text for phrases in words for phrase in phrases))
        if self._encode is None or not texts:
            yield from [None] * len(words)
            return
        vectors = unit(self._encode(texts, progress) - self._centre)
        row_of = {text: row for row, text in enumerate(texts)}
        for block in row_blocks(len(words), max(map(len, words)) * len(self.wordings)):
            stacked = vectors[[row_of[phrase.text] for phrases in words[block] for phrase in phrases]]
            to_features = stacked @ self._wording_vectors.T
            for start, end in pairwise(accumulate(map(len, words[block]), initial=0)):
                yield _Cosines(to_features[start:end], stacked[start:end] @ stacked[start:end].T)

    def _word_phrases(
        self, parts: dict[str, list[list[Phrase]]], phrases: list[Phrase], cosines: _Cosines | None
    ) -> WordPhrases:
        row_of = {phrase: row for row, phrase in enumerate(phrases)}
        places = {source: np.zeros((len(phrases), len(own)), dtype=np.int32) for source, own in parts.items()}
        for source, own in parts.items():
            for number, one in enumerate(own):
                places[source][[row_of[phrase] for phrase in one], number] = np.arange(1, len(one) + 1)
        same_stems = np.zeros((len(phrases), len(self.wordings)), dtype=bool)
        stems = np.zeros((len(phrases), len(self._stem_columns)), dtype=np.float32)
        for row, phrase in enumerate(phrases):
            same_stems[row].put(self._columns_with.get(phrase.stems, []), True)
            if not phrase.negated:
                stems[row].put(self._columns_of(phrase.stems), 1)
        if cosines is None:
            to_features = same_stems.astype(np.float32)
            _, keys = np.unique([" ".join(sorted(phrase.stems)) for phrase in phrases], return_inverse=True)
            to_phrases = np.equal.outer(keys, keys).astype(np.float32)
        else:
            to_features = self._without_conflicts(cosines.to_features, phrases, self.wordings)
            to_phrases = self._without_conflicts(cosines.to_phrases, phrases, phrases)
        return WordPhrases(phrases, places, same_stems, stems, to_features, to_phrases)

    def definition_stems(self, concept: ConceptInfo) -> np.ndarray:
        """Return 1 for each of the features' stems that the word's definition affirms."""
        words = words_of(concept.definition)
        negations = [place for place, word in enumerate(words) if word in self.language.negations]
        negated = {place + step for place in negations for step in range(NEGATED_WORDS + 1)}
        affirmed = [word for place, word in enumerate(words) if place not in negated]
        has = np.zeros(len(self._stem_columns), dtype=np.float32)
        has[self._columns_of(read_phrase(" ".join(affirmed), self.language).stems)] = 1
        return has

    def _parts(self, concept: ConceptInfo, lists: Lists) -> dict[str, list[list[Phrase]]]:
        def parts_of(phrases: list[str]) -> list[Phrase]:
            whole = (text for text in phrases[:MOST_PHRASES] if not fault_of(text, concept.word))
            parts = dict.fromkeys(part for text in whole for part in self._split(text, concept.word))
            return [part for part in parts if not fault_of(part.text, concept.word)]

        read = {source: list(islice(filter(None, map(parts_of, own)), MOST_LISTS)) for source, own in lists.items()}
        return {source: own for source, own in read.items() if own}

    def _split(self, text: str, word: str) -> tuple[Phrase, ...]:
        """Split a phrase into its parts.

        "is sweet and juicy" is two phrases. "is black and white" is one, if the model has such a feature.
        """
        # Most phrases do not name their word, and so are read once for all words.
        whole, parts = _read_suggestion(text, self.language, word if word.lower() in text.lower() else "")
        return (whole,) if len(parts) > 1 and whole.stems in self._columns_with else parts

    def _without_conflicts(self, cosines: np.ndarray, rows: Sequence[Phrase], columns: Sequence[Phrase]) -> np.ndarray:
        """Set the cosines of opposites and negations to 0. An encoder finds "is large" much like "is small"."""
        for cell in np.flatnonzero(cosines >= SIMILAR).tolist():
            row, column = divmod(cell, len(columns))
            if _conflict(rows[row], columns[column], self.language):
                cosines[row, column] = 0
        return cosines

    def _columns_of(self, stems: frozenset[str]) -> list[int]:
        return sorted(self._stem_columns[stem] for stem in stems if stem in self._stem_columns)

    def _incidence(self, stem_sets: Sequence[frozenset[str]]) -> sparse.csr_array:
        columns = [self._columns_of(stems) for stems in stem_sets]
        starts = np.cumsum([0, *map(len, columns)])
        cells = np.array([column for own in columns for column in own], dtype=np.int64)
        shape = (len(stem_sets), len(self._stem_columns))
        return sparse.csr_array((np.ones(len(cells), dtype=np.float32), cells, starts), shape=shape)


@lru_cache(maxsize=50_000)
def read_wording(wording: str, language: Language) -> Phrase:
    return read_phrase(clean(wording, language) or wording.lower(), language)


@lru_cache(maxsize=100_000)
def _read_suggestion(text: str, language: Language, word: str) -> tuple[Phrase, tuple[Phrase, ...]]:
    parts = tuple(read_phrase(part, language) for part in split_answer(text, language, word))
    return (parts[0] if len(parts) == 1 else read_wording(text, language)), parts


_conflict = lru_cache(maxsize=200_000)(phrases_conflict)
