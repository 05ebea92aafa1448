"""Finds likely misspellings and plurals among English words. A vector proves nothing: GloVe has `squirel`."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from modelling.coder.english_frequencies import LONGEST_WORD, zipf_frequencies
from modelling.spaces.headwords import singular_forms

# On the Zipf scale, where 3 is once in a million words and each step is a factor of ten.
MOST_FOR_A_MISSPELLING = 2.6
LEAST_FOR_A_CORRECTION = 2.5
# How much commoner the correction must be. Less will do for a doubled letter, f for ph, or a mistaken vowel.
GAP_FOR_DOUBLING, GAP_FOR_COMMON_SLIP, GAP_FOR_OTHER_SLIP = 1.0, 1.3, 2.0
# A word as frequent as this is real unless it is a common slip: `okapi` is not `okay`, nor `vole` `hole`.
MOST_FOR_OTHER_SLIP = 1.5
SHORTEST_WORD = 5
_VOWELS = "aeiouy"
_TAKE_ES = ("s", "x", "z", "ch", "sh", "o")


def correction_of(text: str) -> str | None:
    """Return the word or phrase with its likely misspellings corrected, if it has any."""
    corrected = re.sub(r"[^\W\d_]+", lambda match: _corrected(match[0]), text)
    return corrected if corrected != text else None


def _corrected(typed: str) -> str:
    word = typed.lower()
    if not word.isascii() or not SHORTEST_WORD <= len(word) < LONGEST_WORD:
        return typed
    [frequency] = zipf_frequencies([word])
    if frequency > MOST_FOR_A_MISSPELLING:
        return typed
    gaps = dict.fromkeys(_one_edit_away(word), GAP_FOR_OTHER_SLIP) if frequency <= MOST_FOR_OTHER_SLIP else {}
    gaps |= dict.fromkeys(_common_slips(word), GAP_FOR_COMMON_SLIP)
    gaps |= dict.fromkeys([*_other_doublings(word), word.replace("f", "ph")], GAP_FOR_DOUBLING)
    found = zipf_frequencies(list(gaps))
    margins = np.where(found >= LEAST_FOR_A_CORRECTION, found - frequency - np.array(list(gaps.values())), -1)
    if margins.max() < 0:
        return typed
    best = list(gaps)[margins.argmax()]
    return best.capitalize() if typed.istitle() else best


def _splits(word: str) -> list[tuple[str, str]]:
    """Cut the word in two at each place after its first letter, which is seldom the wrong one."""
    return [(word[:place], word[place:]) for place in range(1, len(word) + 1)]


def _one_edit_away(word: str) -> Iterator[str]:
    for start, end in _splits(word):
        yield start + end[1:]
        for letter in ascii_lowercase:
            yield start + letter + end
            yield start + letter + end[1:]


def _common_slips(word: str) -> Iterator[str]:
    """Yield the word with two letters swapped, a vowel mistaken or, if it is long, a letter too many or too few."""
    for start, end in _splits(word)[:-1]:
        yield start + end[1:2] + end[0] + end[2:]
        if len(word) > SHORTEST_WORD and end[0] in _VOWELS and len(end) > 1:
            yield from (start + vowel + end[1:] for vowel in _VOWELS)
        if len(word) > SHORTEST_WORD + 1 and (len(end) > 1 or end == "e"):
            yield start + end[1:]
            yield from (start + letter + end for letter in ascii_lowercase)


def _other_doublings(word: str) -> set[str]:
    """Return the word with one or two letters doubled or undoubled, as `vaccum` is of `vacuum`."""
    once = set(_one_doubling_away(word))
    return once.union(*map(_one_doubling_away, once))


def _one_doubling_away(word: str) -> Iterator[str]:
    for start, end in _splits(word):
        yield start + end[1:] if end[:1] == start[-1] else start + start[-1] + end


def singulars_of(text: str) -> list[str]:
    """Return what the word or phrase would be in the singular, if it were a plural."""
    start, space, last = text.rpartition(" ")
    # `canes` is not the plural of `can`, nor `moss` of `mos`.
    singulars = (one for one in singular_forms(last) if last != one + "es" or one.endswith(_TAKE_ES))
    return [] if last.endswith("ss") else [start + space + singular for singular in singulars]
