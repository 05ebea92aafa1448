"""What the coder knows of a language: word lists, a stemmer and word frequencies. Each may be missing."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import langcodes
import snowballstemmer
from unicode_rbnf import RbnfEngine

from norms.errors import UserError

VERY_COMMON = 4e-4  # as a share of running text: some 250 words of a language
LARGEST_REWRITTEN_NUMBER = 12
_SPELLED_NUMBERS = (*range(2, 21), *range(30, 101, 10), 1000)
_MATCHES_NOTHING = "(?!)"


@dataclass(frozen=True, eq=False)
class Language:
    """languages.toml explains the lists. Those that hold phrases hold each as a tuple of words."""

    code: str
    name: str
    stem: Callable[[str], str]
    articles: frozenset[str]
    function_words: frozenset[str]
    conjunctions: frozenset[str]
    clause_openers: frozenset[str]
    negations: frozenset[str]
    negative_prefixes: frozenset[str]
    negative_suffixes: tuple[str, ...]
    degrees: frozenset[str]
    passive: re.Pattern[str]
    framing: re.Pattern[str]
    numbers: Mapping[str, str]  # the digits for each number word, from Unicode's CLDR
    non_answers: frozenset[str]
    personal_words: frozenset[str]
    subjects: frozenset[tuple[str, ...]]
    rewrites: Mapping[tuple[str, ...], tuple[str, ...]]  # hedges become nothing, and number words digits
    relations: Mapping[tuple[str, ...], str]
    synonyms: Mapping[str, str]  # the word that stands for each
    opposites: Mapping[str, tuple[int, int]]  # a stem's row and side
    opposite_words: frozenset[str]

    @property
    def has_word_lists(self) -> bool:
        return bool(self.negations)


def get_language(code: str) -> Language:
    """Return the language with a code such as `de` or `pt-BR`."""
    if not langcodes.tag_is_valid(code):
        raise UserError(f"“{code}” is not a language code. Give one such as en, de or it.")
    return _load(langcodes.Language.get(code).language or "und")


@cache
def _load(code: str) -> Language:
    tables = tomllib.loads(resources.files(__package__).joinpath("languages.toml").read_text(encoding="utf-8"))
    lists: dict[str, Any] = tables.get(code, {})

    def words(name: str) -> frozenset[str]:
        return frozenset(_entries(lists.get(name, "")))

    synonyms = {word: row[0] for row in map(_entries, lists.get("synonyms", [])) for word in row}
    stem = _stemmer(tables["stemmers"].get(code), synonyms)
    rewrites: dict[str, str] = dict.fromkeys(words("hedges"), "") | lists.get("rewrites", {})
    numbers = {word: digits for word, digits in _number_words(code).items() if word not in words("not_numbers")}
    if lists:  # elsewhere nobody has checked that a number word has no other meaning
        rewrites |= {word: digits for word, digits in numbers.items() if int(digits) <= LARGEST_REWRITTEN_NUMBER}
    one_word_subjects = {subject for subject in words("subjects") if " " not in subject}
    return Language(
        code=code,
        name=tables["stemmers"].get(code, "").title() or ("an unknown language" if code == "und" else code),
        stem=stem,
        articles=words("articles"),
        function_words=words("function_words") | words("articles") | words("conjunctions") | one_word_subjects,
        conjunctions=words("conjunctions"),
        clause_openers=words("clause_openers"),
        negations=words("negations"),
        negative_prefixes=words("negative_prefixes"),
        negative_suffixes=tuple(sorted(words("negative_suffixes"))),
        degrees=words("degrees"),
        passive=re.compile(lists.get("passive", _MATCHES_NOTHING)),
        framing=re.compile(lists.get("framing", _MATCHES_NOTHING)),
        numbers=numbers,
        non_answers=words("non_answers"),
        personal_words=words("personal_words"),
        subjects=frozenset(tuple(subject.split()) for subject in words("subjects")),
        rewrites={tuple(phrase.split()): tuple(standard.split()) for phrase, standard in rewrites.items()},
        relations={
            tuple(opening.split()): relation
            for relation, openings in lists.get("relations", {}).items()
            for opening in _entries(openings)
        },
        synonyms=synonyms,
        opposite_words=frozenset(" ".join(lists.get("opposites", [])).replace("|", " ").split()),
        opposites={
            stem(word): (row, side)
            for row, sides in enumerate(lists.get("opposites", []))
            for side, side_words in enumerate(sides.split("|"))
            for word in side_words.split()
        },
    )


def _number_words(code: str) -> dict[str, str]:
    """Return the digits for each spelling of the common numbers. The word for 1 is left out: it is often an article."""
    if code not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(code)
    spellings = {number: engine.format_number(number).text_by_ruleset.values() for number in _SPELLED_NUMBERS}
    return {word.lower(): str(number) for number, words in spellings.items() for word in words if " " not in word}


def _entries(text: str) -> list[str]:
    return [entry for entry in re.split(r"\s*,\s*", text.strip()) if entry]


def _stemmer(algorithm: str | None, synonyms: Mapping[str, str]) -> Callable[[str], str]:
    def snowball(word: str) -> str:
        # A stemmer keeps state, so threads cannot share one.
        return snowballstemmer.stemmer(algorithm).stemWord(word) if algorithm else word

    standard = {snowball(word): snowball(first) for word, first in synonyms.items()}

    @lru_cache(maxsize=100_000)
    def stem(word: str) -> str:
        stemmed = snowball(word)
        return standard.get(stemmed, stemmed)

    return stem


def word_frequencies(language: Language) -> Mapping[str, float]:
    """Return each case-folded word's share of running text, commonest first, if wordfreq has the language."""
    import wordfreq

    return wordfreq.get_frequency_dict(language.code) if language.code in wordfreq.available_languages() else {}


@cache
def common_words(language: Language) -> frozenset[str]:
    """Return the very common words, among which every language has its negations and its words of degree."""
    return frozenset(word for word, share in word_frequencies(language).items() if share >= VERY_COMMON)
