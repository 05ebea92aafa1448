"""Mending typing errors, from word frequencies and from what the other listers typed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from modelling.coder.english_words import is_listed
from modelling.coder.languages import Language, word_frequencies
from modelling.coder.text import join_words, words_of

# Shares of running text. Common misspellings are in wordfreq too, below RARE.
RARE = 3e-7
UNHEARD_OF = 3e-8
TIMES_COMMONER = 20
DICTIONARY_SIZE = 30_000
SHORTEST_WORD = 4
LONG_WORD = 8  # from this length, a word may be two edits from one that others typed


class Speller:
    def __init__(self, language: Language, protected: Collection[str] = ()) -> None:
        """`protected` words, such as those of the inventory, are never changed."""
        self._language = language
        self._protected = protected
        self._frequencies = word_frequencies(language)
        self._dictionary = [word for word in islice(self._frequencies, DICTIONARY_SIZE) if word.isalpha()]
        self._looked_up: dict[str, str] = {}

    def mend(self, texts: Iterable[str], keep: Collection[str] = ()) -> dict[str, str]:
        """Return the mended form of each of one word's texts, which are given as often as they were typed."""
        words = [(text, words_of(text)) for text in texts]
        counts = Counter(word for _, text_words in words for word in text_words)
        mended = {word: word if word in keep else self._mend_word(word, counts) for word in counts}
        return {text: join_words([mended[word] for word in text_words]) for text, text_words in words}

    def _frequency(self, word: str) -> float:
        return self._frequencies.get(word.casefold(), 0)

    def _is_a_word(self, word: str) -> bool:
        """Say whether a word is common, protected, or a rare form of a known one, as "manes" is."""
        if word in self._protected or self._frequency(word) >= RARE:
            return True
        if self._language.code == "en":
            return is_listed(word)
        stem = self._language.stem(word)
        return self._frequency(word) >= UNHEARD_OF and stem != word and self._frequency(stem) >= RARE

    def _mend_word(self, word: str, counts: Mapping[str, int]) -> str:
        if len(word) < SHORTEST_WORD or not word.isalpha() or self._is_a_word(word):
            return word
        # In a language without word lists, two letters may be a negating affix.
        is_garbled = len(word) >= LONG_WORD and self._frequency(word) < UNHEARD_OF and self._language.has_word_lists
        edits = 2 if is_garbled else 1
        typed = [other for other in _near(word, list(counts), edits) if self._is_likelier(other, word, counts)]
        if typed:
            return max(typed, key=lambda other: (-OSA.distance(word, other), counts[other]))
        if self._frequency(word) >= UNHEARD_OF or counts[word] > 2 or len(word) == SHORTEST_WORD:
            return word
        if word not in self._looked_up:
            near = [other for other in _near(word, self._dictionary, 1) if self._may_replace(other, word)]
            self._looked_up[word] = max(near, key=self._frequency, default=word)
        return self._looked_up[word]

    def _is_likelier(self, other: str, word: str, counts: Mapping[str, int]) -> bool:
        if not self._may_replace(other, word):
            return False
        if self._frequency(other) > TIMES_COMMONER * self._frequency(word):
            return True
        return not self._frequency(word) and counts[word] == 1 and counts[other] >= 3

    def _may_replace(self, other: str, word: str) -> bool:
        """Typing errors seldom touch the first letter, but negative prefixes do: "inedible" is not "edible"."""
        language = self._language
        is_decisive = other in language.negations or other in language.numbers
        return other[0] == word[0] and other.casefold() != word.casefold() and not is_decisive


def _near(word: str, choices: list[str], edits: int) -> list[str]:
    return [match[0] for match in process.extract(word, choices, scorer=OSA.distance, score_cutoff=edits, limit=None)]
