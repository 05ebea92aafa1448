"""Which words of a vocabulary are worth showing: one form of each, and no junk."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from modelling.spaces.vocabulary import CAPITAL_ADVANTAGE, is_english

_WORD = regex.compile(r"[\p{L}\p{M}]{2,30}(?:[-_][\p{L}\p{M}]{2,30}){0,2}|\p{Han}")
_STRETCHED = re.compile(r"(.)\1\1")
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))
# In English these would take `golden` for the plural of `gold`.
_GERMANIC_ENDINGS = (("en", ""), ("n", ""), ("e", ""))
_IRREGULAR_PLURALS = {
    "mice": "mouse",
    "lice": "louse",
    "geese": "goose",
    "feet": "foot",
    "teeth": "tooth",
    "oxen": "ox",
    "children": "child",
}
# An ending makes a plural only if the two words mean much the same (`news` is not `new`), and the singular is in
# real use (`scissors` stays). Cosines differ from space to space, so the bar is a share of the typical pair's.
_NEAR_ENOUGH = 0.65
_TYPICAL_PLURAL_COSINE = 0.7
_SINGULAR_RARITY = 4


def headword_ranks(words: Sequence[str], rows: np.ndarray, vectors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the ranks of the words to show. `rows` gives each word's row of `vectors`, which several may share."""
    forms = _one_case_of_each(words)
    # A word that only borrows a commoner word's row is not a neighbour in its own right.
    owner_of = {row: word.lower() for word, row in zip(reversed(words), rows[::-1].tolist(), strict=True)}
    usable = {word: rank for word, rank in forms.items() if lengths[rows[rank]] > 0}
    endings = _PLURAL_ENDINGS if is_english(words) else _PLURAL_ENDINGS + _GERMANIC_ENDINGS
    pairs = [
        (rank, usable[singular])
        for word, rank in usable.items()
        for singular in singular_forms(word, endings)
        if usable.get(singular, np.inf) <= (rank + 100) * _SINGULAR_RARITY
    ]
    cosines = [vectors[a] @ vectors[b] / (lengths[a] * lengths[b]) for a, b in rows[np.array(pairs, dtype=int)]]
    typical = np.median(cosines[:1000]) if len(cosines) >= 20 else _TYPICAL_PLURAL_COSINE
    plurals = {rank for (rank, _), cosine in zip(pairs, cosines, strict=True) if cosine >= _NEAR_ENOUGH * typical}
    return np.array(
        [rank for word, rank in usable.items() if rank not in plurals and owner_of[rows[rank]] == word], dtype=np.int32
    )


def _one_case_of_each(words: Sequence[str]) -> dict[str, int]:
    forms: dict[str, int] = {}
    for rank, word in enumerate(words):
        lower = word.lower()
        if word not in (lower, word.title()) or not _WORD.fullmatch(word) or _STRETCHED.search(lower):
            continue
        if lower not in forms or (
            word == lower != words[forms[lower]] and rank <= (forms[lower] + 1) * CAPITAL_ADVANTAGE
        ):
            forms[lower] = rank
    return dict(sorted(forms.items(), key=lambda form: form[1]))


def singular_forms(word: str, endings: Sequence[tuple[str, str]] = _PLURAL_ENDINGS) -> Iterator[str]:
    if word in _IRREGULAR_PLURALS:
        yield _IRREGULAR_PLURALS[word]
    for plural, singular in endings:
        if word.endswith(plural) and len(word) - len(plural) + len(singular) > 2:
            yield word.removesuffix(plural) + singular
