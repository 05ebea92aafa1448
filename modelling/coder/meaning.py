"""Which phrases must stay apart, however alike a sentence encoder finds them.

An encoder hardly notices a negation, a number, a degree, or who does what to whom. Where the coder has word lists for
a language, they name such words. Elsewhere nothing vouches for two phrases that differ by a very common word or by an
affix, so they stay apart and a person decides.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from modelling.coder.english_grammar import voice_of
from modelling.coder.languages import Language, common_words, get_language
from modelling.coder.similarity import MULTILINGUAL_ENCODER, Encoded, PhraseEncoder
from modelling.coder.text import Phrase, phrases_conflict, words_of

#: Phrases that are less alike than this are never merged directly, so their words need no closer look.
WORTH_CHECKING = 0.3
#: From this cosine up, the multilingual encoder takes a word for the translation of an English one.
TRANSLATION = 0.89
#: A very common word is harmless if the phrases that have it keep this cosine when it is taken out.
UNCHANGED = 0.9
#: Less is asked of one that stands in many of a word's phrases, as an article does and a word of degree does not.
FREQUENT, UNCHANGED_IF_FREQUENT = 5, 0.65
#: The most that taking a harmless word out may move a phrase on the axis from affirmed (-1) to negated (1).
SAME_POLARITY = 0.3
NEGATED = 0.6
LONGEST_PREFIX = SHORT_WORD = 4
SHORTEST_ROOT = 3
#: The languages that the multilingual encoder's model card lists. In any other, it vouches for nothing.
_LISTED = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl
pl pt ro ru sh sk sl sq sr sv th tr uk ur vi zh"""
ENCODER_LANGUAGES = frozenset(_LISTED.split())
_NO_ANSWERS = (
    "I don't know",
    "no idea",
    "I don't know this word",
    "Let me know if you would like more",
    "Here are some features of it",
)
_NO_ANSWER, _NO_ANSWER_IN_ONE_WORD = 0.85, 0.88


class _Reading(NamedTuple):
    """A phrase with what may set it apart from another."""

    phrase: Phrase
    voice: str
    verb: str
    unvouched: frozenset[str]  # its very common words, but for those that are known to be harmless


class Meanings:
    """Compares phrases in the language of an encoder."""

    def __init__(self, encoder: PhraseEncoder, texts: Sequence[str]) -> None:
        """`texts` are those of one word. In a language without word lists, they show which words are harmless."""
        self._encoder, self._language = encoder, encoder.language
        self._readings: dict[Phrase, _Reading] = {}
        self._translations: dict[str, str] = {}
        self._harmless = self._language.function_words
        if not self._language.has_word_lists and self._language.code in ENCODER_LANGUAGES:
            self._translations = _translate(sorted({word for text in texts for word in words_of(text)}), encoder)
            self._harmless = self._harmless_words(texts)

    def apart(self, rows: Encoded, columns: Encoded, similarity: np.ndarray) -> np.ndarray:
        """Return for each pair of phrases whether they must stay apart."""
        kinds: dict[tuple, int] = {}
        row_kinds, column_kinds = (
            [kinds.setdefault(self._kind(phrase), len(kinds)) for phrase in side.phrases] for side in (rows, columns)
        )
        result = np.not_equal.outer(row_kinds, column_kinds)
        for row, column in np.argwhere(~result & (similarity >= WORTH_CHECKING)).tolist():
            result[row, column] = self.conflict(rows.phrases[row], columns.phrases[column])
        return result

    def apart_from_english(self, rows: Encoded, english: Encoded) -> np.ndarray:
        """Return for each phrase and each English one whether they differ in a negation, a degree or a number."""
        language = get_language("en")
        if self._language.has_word_lists:
            own = [(phrase.negated, phrase.weakened, phrase.numbers) for phrase in rows.phrases]
        else:
            own = []
            for phrase, polarity in zip(rows.phrases, _polarity(rows.sentences), strict=True):
                translated = {self._translations.get(word) for word in words_of(phrase.text)}
                negated = polarity >= NEGATED or not language.negations.isdisjoint(translated)
                own.append((bool(negated), not language.degrees.isdisjoint(translated), phrase.numbers))
        theirs = [hash((phrase.negated, phrase.weakened, phrase.numbers)) for phrase in english.phrases]
        return np.not_equal.outer([hash(kind) for kind in own], theirs)

    def conflict(self, one: Phrase, other: Phrase) -> bool:
        """Say whether two phrases must stay apart."""
        if one.text == other.text:
            return False
        if self._kind(one) != self._kind(other) or phrases_conflict(one, other, self._language):
            return True
        if self.voices_differ(one, other):
            return True
        if not self._language.has_word_lists:
            return _differ_by_an_affix(one, other, self._language)
        return _differ_by_a_prefix(one, other, self._language)

    def _kind(self, phrase: Phrase) -> tuple:
        """Return what two phrases must have in common to be merged."""
        return phrase.negated, phrase.weakened, phrase.numbers, self._read(phrase).unvouched

    def _read(self, phrase: Phrase) -> _Reading:
        if phrase not in self._readings:
            language, words = self._language, phrase.content.split()
            if language.code == "en":
                voice, verb = voice_of(phrase.text)
            else:
                voice, verb = "passive" if language.passive.search(phrase.text) else "", ""
            unvouched: set[str] = set()
            if not language.has_word_lists:
                # A language with no word frequencies has only the shortness of a word to show that it is common.
                common = common_words(language) or {word for word in words if len(word) <= SHORT_WORD}
                unvouched = {language.stem(word) for word in words if word in common and word not in self._harmless}
                unvouched |= {self._translations[word] for word in words if word in self._translations}
            self._readings[phrase] = _Reading(phrase, voice, verb, frozenset(unvouched))
        return self._readings[phrase]

    def voices_differ(self, first: Phrase, second: Phrase) -> bool:
        """Say whether the word does in one phrase what is done to it in the other."""
        one, other = self._read(first), self._read(second)
        if one.voice == other.voice or "passive" not in (one.voice, other.voice):
            return False
        passive, rest = (one, other) if one.voice == "passive" else (other, one)
        shared = passive.phrase.stems & rest.phrase.stems
        if self._language.code == "en":
            names_an_agent = " by " in passive.phrase.text
            return rest.voice == "active" and (passive.verb == rest.verb or bool(names_an_agent and shared))
        return bool(shared) and len(rest.phrase.stems) > 1 and not rest.phrase.relation

    def _harmless_words(self, texts: Sequence[str]) -> frozenset[str]:
        """Return the very common words whose loss changes no phrase for the encoder, as that of "is" or "the"."""
        common = common_words(self._language) - self._translations.keys() - self._language.numbers.keys()
        trials = [
            (word, text, " ".join(other for other in text.split() if other != word))
            for text in texts
            for word in common.intersection(text.split())
            if set(text.split()) != {word}
        ]
        if not trials:
            return frozenset()
        words, wholes, shortened = zip(*trials, strict=True)
        before, after = self._encoder.vectors(wholes), self._encoder.vectors(shortened)
        cosines, shifts = (before * after).sum(axis=1), np.abs(_polarity(before) - _polarity(after))
        harmless = set()
        for word in set(words):
            own = np.array(words) == word
            least = UNCHANGED_IF_FREQUENT if own.sum() >= FREQUENT else UNCHANGED
            if np.median(cosines[own]) >= least and np.median(shifts[own]) <= SAME_POLARITY:
                harmless.add(word)
        return frozenset(harmless)


def non_answers(texts: Sequence[str], encoder: PhraseEncoder) -> set[str]:
    """Return the texts that say "I don't know" or frame a chatbot's list, in a language other than English."""
    if not texts or encoder.language.code not in ENCODER_LANGUAGES - {"en"}:
        return set()
    cosines = (encoder.vectors(texts) @ _english().vectors(_NO_ANSWERS).T).max(axis=1)
    # "Unknown" is a feature, and only a little less like "no idea" than a phrase that says so.
    least = [_NO_ANSWER if " " in text else _NO_ANSWER_IN_ONE_WORD for text in texts]
    return set(compress(texts, cosines >= least))


def _differ_by_an_affix(one: Phrase, other: Phrase, language: Language) -> bool:
    """Say whether a word of one phrase is a word of the other with another beginning or ending."""
    own, theirs = (
        [word for word in phrase.content.split() if language.stem(word) not in rest.stems]
        for phrase, rest in ((one, other), (other, one))
    )
    return any(
        max(Prefix.similarity(word, rival), Postfix.similarity(word, rival))
        >= min(SHORTEST_ROOT, max(len(word), len(rival)) // 2 or 1, len(word), len(rival))
        or language.stem(word) in rival
        or language.stem(rival) in word
        for word in own
        for rival in theirs
    )


def _differ_by_a_prefix(one: Phrase, other: Phrase, language: Language) -> bool:
    """Say whether two phrases are the same but for a short prefix, as "gradevole" and "sgradevole" are."""
    differing = sorted(one.stems ^ other.stems, key=len)
    if len(differing) != 2 or len(one.stems) != len(other.stems):
        return False
    root, longer = differing
    return len(root) > SHORTEST_ROOT and longer.endswith(root) and len(longer) - len(root) < LONGEST_PREFIX


def _english() -> PhraseEncoder:
    return PhraseEncoder(get_language("en"), MULTILINGUAL_ENCODER, {})


def _translate(words: Sequence[str], encoder: PhraseEncoder) -> dict[str, str]:
    """Return the English for those words that are negations, degrees or one of a pair of opposites."""
    english = get_language("en")
    telling = sorted(
        {"no", "without", "never", "rarely", "hardly", "less", "almost", "opposite"} | english.opposite_words
    )
    if not words:
        return {}
    cosines = encoder.vectors(words) @ _english().vectors(telling).T
    return {word: telling[row.argmax()] for word, row in zip(words, cosines, strict=True) if row.max() >= TRANSLATION}


def _polarity(vectors: np.ndarray) -> np.ndarray:
    """Return where the multilingual encoder puts phrases between affirmed (-1) and negated (1)."""
    centre, axis = _negation_axis()
    return (vectors - centre) @ axis


@cache
def _negation_axis() -> tuple[np.ndarray, np.ndarray]:
    """Fit the axis on English phrases by ridge regression. The encoder puts their translations in the same places."""
    frames = {
        ("is {}", "is not {}"): "dangerous edible poisonous large useful visible legal friendly sweet heavy alive",
        ("{}", "not {}"): "dangerous edible poisonous large useful visible legal friendly sweet heavy alive",
        ("has {}", "has no {}"): "teeth wings legs seeds wheels fur",
        ("can {}", "cannot {}"): "fly swim bite move float grow",
    }
    texts = [frame.format(word) for pair, words in frames.items() for word in words.split() for frame in pair]
    vectors = _english().vectors(texts)
    centre = vectors.mean(axis=0)
    centred, targets = vectors - centre, np.resize([-1.0, 1.0], len(texts))
    return centre, centred.T @ np.linalg.solve(centred @ centred.T + 0.3 * np.eye(len(texts)), targets)
