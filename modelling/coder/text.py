"""Rules for one phrase: cleaning, content stems, and which phrases must never merge."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

import regex

from modelling.coder.languages import Language

# A number, an elided word such as l' or dell', a word with any apostrophe inside it, or a sign that carries meaning.
_TOKEN = regex.compile(
    r"\d+(?:[.,]\d+)*"
    r"|(?:[cdjlmns]|qu|un|[dn]ell|d?all|sull)'(?=\p{L})|(?:e|po)'(?!\p{L})"
    r"|\p{L}[\p{L}\p{M}]*(?:['/]\p{L}[\p{L}\p{M}]*)*"
    r"|[&<>]",
    regex.IGNORECASE,
)
_LIST_MARK = regex.compile(r"^\s*\d{1,2}[.)]\s+")
_ELISION = regex.compile(r"(?<!\b(?:e|po))' ")
_HAN_CHARACTER = regex.compile(r"(\p{Han})")
_APOSTROPHES = str.maketrans("’‘´`", "''''", "\u00ad\u200b\ufeff")
_LONGEST_LISTED_PHRASE = 4
_ENGLISH_OPENINGS = {"are": "is", "have": "has", "its": "is"}


def typed_words(text: str) -> list[str]:
    """Return the words of a text, in the letter case that they were typed in."""
    unescaped = text.replace("\\'", "'")  # as some survey tools save an apostrophe
    return _TOKEN.findall(_LIST_MARK.sub("", unicodedata.normalize("NFKC", unescaped.translate(_APOSTROPHES))))


def words_of(text: str) -> list[str]:
    return [word.lower() for word in typed_words(text)]


def join_words(words: Sequence[str]) -> str:
    return _ELISION.sub("'", " ".join(words))


def plain_text(text: str) -> str:
    """Return a text without its letter case, punctuation and extra spaces."""
    return join_words(words_of(text))


@lru_cache(maxsize=100_000)
def clean(text: str, language: Language, word: str = "") -> str:
    """Return what an answer says about `word`, if anything: "Dogs usually have four legs." gives "has 4 legs"."""
    typed = words_of(text)
    if join_words(typed) in language.non_answers or language.framing.search(join_words(typed)):
        return ""
    words = _rewritten(_rewritten(typed, language), language)  # twice, for "can often be"
    words = _without_subject(words, language, word)
    if language.code == "en" and words:
        words[0] = _ENGLISH_OPENINGS.get(words[0], words[0])
    if join_words(words) in language.non_answers:
        return ""
    if not language.function_words.issuperset(words):
        return join_words(words)
    # Only small words are left. "It" and "the" say nothing, but "is used" and "a can" may be all that was meant.
    empty = all(word in language.articles or (word,) in language.subjects for word in typed)
    return "" if empty else join_words(typed)


def opening_in(words: Sequence[str], phrases: Container[tuple[str, ...]]) -> tuple[str, ...]:
    """Return the longest of `phrases` that `words` begin with, or ()."""
    for length in range(min(_LONGEST_LISTED_PHRASE, len(words)), 0, -1):
        if (opening := tuple(words[:length])) in phrases:
            return opening
    return ()


def _rewritten(words: list[str], language: Language) -> list[str]:
    result: list[str] = []
    position = 0
    while position < len(words):
        phrase = opening_in(words[position : position + _LONGEST_LISTED_PHRASE], language.rewrites)
        result += language.rewrites[phrase] if phrase else [words[position]]
        position += len(phrase) or 1
    return result


def _without_subject(words: list[str], language: Language, word: str) -> list[str]:
    while subject := opening_in(words, language.subjects):
        words = words[len(subject) :]
    name = words_of(word)
    start = 1 if words and words[0] in language.articles else 0
    mention, rest = words[start : start + len(name)], words[start + len(name) :]
    if not name or not rest or list(map(language.stem, mention)) != list(map(language.stem, name)):
        return words
    # "A dog barks", "dogs bark" and "dog has fur" have a subject. "Orange peel" and "cooks food" (of a cook) have none.
    verb_follows = (rest[0],) in language.relations or rest[0] in _ENGLISH_OPENINGS
    plural = mention != name and len(rest) == 1
    return rest if start or verb_follows or plural else words


def content_words(text: str, language: Language) -> list[str]:
    """Return the words that carry meaning. Chinese has no spaces, so each of its characters counts as a word."""
    words = [part for word in words_of(text) for part in _HAN_CHARACTER.sub(r"/\1/", word).split("/") if part]
    return [word for word in words if word not in language.function_words] or words


@dataclass(frozen=True, slots=True)
class Phrase:
    """A cleaned text, and what the rules read in it."""

    text: str
    content: str  # its content words, with synonyms in their standard form
    stems: frozenset[str]
    forms: frozenset[str]  # the content words and their stems
    is_bare: bool  # it has only content words
    relation: str  # a key of the language's relations, or "" where the text names none
    negated: bool
    weakened: bool  # by a word such as "rarely"
    numbers: tuple[str, ...]
    sides: frozenset[tuple[int, int]]  # of the language's opposites


@lru_cache(maxsize=100_000)
def read_phrase(text: str, language: Language) -> Phrase:
    # An inventory's wording is not cleaned, and may say "four" or "cannot".
    words = _rewritten(words_of(text), language) or words_of(text)
    content = content_words(join_words(words), language)
    # Elsewhere "one" is a pronoun, as in "helps one to see".
    counts_one = words[:2] == ["has", "one"] or (words[:1] == ["one"] and len(words) == 2)
    content = ["1", *content] if counts_one and "one" not in content else content
    content = [language.numbers.get(word, word) for word in content]
    stems = frozenset("not" if word in language.negations else language.stem(word) for word in content)
    return Phrase(
        text=text,
        content=" ".join(language.synonyms.get(word, word) for word in content),
        stems=stems,
        forms=stems.union(content),
        is_bare=language.function_words.isdisjoint(words),
        relation=language.relations.get(opening_in(words, language.relations), ""),
        negated=not language.negations.isdisjoint(words) or any(_is_privative(word, language) for word in words),
        weakened=not language.degrees.isdisjoint(words),
        numbers=tuple(word for word in content if word[0].isdigit() or word in "<>"),
        sides=frozenset(language.opposites[stem] for stem in stems if stem in language.opposites),
    )


def _is_privative(word: str, language: Language) -> bool:
    """Say whether a word names the lack of something, as "legless" does."""
    return any(word.endswith(suffix) and len(word) >= len(suffix) + 3 for suffix in language.negative_suffixes)


def phrases_conflict(one: Phrase, other: Phrase, language: Language) -> bool:
    """Say whether two phrases differ in a negation, a degree, a number or a pair of opposites."""
    if (one.negated, one.weakened, one.numbers) != (other.negated, other.weakened, other.numbers):
        return True
    shared_rows = {row for row, _ in one.sides} & {row for row, _ in other.sides}
    if any(row in shared_rows for row, _ in one.sides ^ other.sides):
        return True
    return bool(negated_pairs(one.forms ^ other.forms, language))


def negated_pairs(words: Set[str], language: Language) -> set[str]:
    """Return the words that differ from another only by a negative prefix, as "edible" and "inedible" do."""
    pairs = ((word, prefix + word) for word in words if len(word) > 3 for prefix in language.negative_prefixes)
    return {word for pair in pairs if pair[1] in words for word in pair}


def usual_casing(texts: Iterable[str], language: Language) -> dict[str, str]:
    """Return the words that are usually typed with a capital, such as German nouns, by their lower case."""
    counts: Counter[str] = Counter()
    for text in texts:
        if not text.isupper():
            # Many people begin each answer with a capital, which says nothing about the word.
            counts.update(typed_words(text)[0 if language.code == "de" else 1 :])
    return {
        word.lower(): word
        for word, count in sorted(counts.items(), key=lambda item: item[1])
        if count > counts[word.lower()] and word.lower() not in language.function_words
    }


def with_case(text: str, casing: Mapping[str, str]) -> str:
    return " ".join(casing.get(word, word) for word in text.split())
