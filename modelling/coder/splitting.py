"""Splitting an answer into the features that it names: at separators and at conjunctions."""

from collections.abc import Container
from itertools import pairwise

import regex

from modelling.coder.languages import Language
from modelling.coder.text import clean, content_words, join_words, opening_in, plain_text, words_of

_SEPARATOR = regex.compile(r"\s{2,}|[\n\r\t;•|；。]|\s[-–/]\s|(?<=\p{L}{3})[.!?:]+\s")
_COMMA = regex.compile(r"(?<!\d),|,(?!\d)|[，、]")
# Survey tools often save "campbell's" as "campbell s".
_LOST_APOSTROPHE = regex.compile(r"(?<=\p{L}{2}) (?=s\b(?![ -]shape))|(?<=\b(?:ca|do|does|is|are|wo)n) (?=t\b)")
# A chatbot's heading: "**Cap:** has a rounded cap".
_BOLD_HEADING = regex.compile(r"\*\*[^*\n]{1,60}(?::\*\*|\*\*\s*[:–-])(?=\s*\w)")
# A line that ends in a colon announces the features that follow.
_ANNOUNCEMENT = regex.compile(r"^[^,;\n]*[:：][*\s]*$", regex.MULTILINE)


def split_answer(answer: str, language: Language, word: str = "") -> list[str]:
    """Return the cleaned parts of one answer, by rules alone and without what the other listers wrote."""
    pieces = [clean(piece, language, word) for piece in split_at_separators(answer, language)]
    sides = (clean(side, language, word) for piece in pieces for side in split_conjunction(piece, language))
    return list(dict.fromkeys(side for side in sides if side))


def split_at_separators(answer: str, language: Language, *, commas: bool = True) -> list[str]:
    """Return the pieces between doubled spaces, line breaks, semicolons, full stops and commas, in plain text."""
    pieces: list[str] = []
    answer = _ANNOUNCEMENT.sub("", _BOLD_HEADING.sub("\n", answer))
    if language.code == "en":
        answer = _LOST_APOSTROPHE.sub("'", answer.replace("(s)", "s"))
    for sentence in _SEPARATOR.split(answer):
        clauses = [text for text in map(plain_text, _COMMA.split(sentence) if commas else [sentence]) if text]
        for position, clause in enumerate(clauses):
            if position and words_of(clause)[0] in language.clause_openers:
                pieces[-1] += f" {clause}"
            else:
                pieces.append(clause)
    return pieces


def stems_of(text: str, language: Language) -> frozenset[str]:
    return frozenset(map(language.stem, content_words(text, language)))


def split_conjunction(text: str, language: Language, known: Container[frozenset[str]] = ()) -> list[str]:
    """Split "is sweet and juicy" into "is sweet" and "is juicy".

    `known` holds the stems of features given on their own. The caller keeps whole what the inventory or other listers
    have whole, such as "black and white".
    """
    words = words_of(text)
    cuts = [position for position, word in enumerate(words) if word in language.conjunctions]
    sides = [words[start + 1 : end] for start, end in pairwise([-1, *cuts, len(words)])]
    if len(sides) == 1 or any(language.function_words.issuperset(side) for side in sides):
        return [text]
    parts = [sides[0]]
    for side in sides[1:]:
        completed = _completed(parts[-1], side, language, known)
        if completed is None:
            return [text]
        parts.append(completed)
    return [join_words(part) for part in parts]


def _completed(
    left: list[str], right: list[str], language: Language, known: Container[frozenset[str]]
) -> list[str] | None:
    """Return a conjunction's right side with the opening that it shares, or None if both sides are one feature."""
    if right[0] in language.function_words - language.articles:
        return right
    left_content = [word for word in left if word not in language.function_words]
    right_content = [word for word in right if word not in language.function_words]
    left_stands, right_stands = (stems_of(join_words(side), language) in known for side in (left, right))
    if len(right_content) > 1 and not (right_stands or right[0] in language.articles):
        return None  # "black and white stripes"
    if len(left_content) == 1:
        return _opening(left, left_content[0], language) + right
    shared = _opening(left, left_content[-1], language) + right  # "eats mice and rats"
    if not language.negations.isdisjoint(left) or stems_of(join_words(shared), language) in known:
        return shared
    if right_stands and left_stands:
        return list(opening_in(left, language.relations)[:1]) + right  # "has sharp teeth and claws"
    if left[0] not in language.function_words and len(left_content) == 2 and len(right_content) == 1:
        return shared
    return None


def _opening(left: list[str], replaced: str, language: Language) -> list[str]:
    opening = left[: left.index(replaced)]
    return opening[:-1] if opening and opening[-1] in language.articles and opening[:-1] else opening
