"""Lists that do not fit their word: they describe another one, or none.

The check reads what people typed, so it needs no coding, no word vectors and no particular language.
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import columns_in, row_blocks, row_counts
from norms.labels import label_key
from norms.matrix import NormMatrix

STEM_LETTERS = 5
#: A word's lists are judged once there are so many, as fewer say too little of what fits it.
FEWEST_LISTS = 4
#: Taken off each of a word's counts, and left for the terms that nobody has used for it yet.
DISCOUNT = 0.8
#: How much likelier, as a natural logarithm, a list must be for another word, beyond the luck of having many.
LEAST_LOG_ODDS = 3.5
#: A list fits none if chance would give it only terms that nobody else uses less often than this.
MOST_CHANCE = 0.01


class TypedList(NamedTuple):
    concept: str
    participant: Hashable
    answers: Sequence[str]


class Misfit(NamedTuple):
    #: Its place among the lists that were given.
    position: int
    #: The word that it describes instead, or None.
    fits: str | None


def find_misfits(lists: Sequence[TypedList], norms: NormMatrix | None = None) -> list[Misfit]:
    """Flag the lists that fit another word far better than their own, or whose terms nobody else uses.

    The known `norms` add words that a list may describe, and terms that fit those words.
    """
    texts = [(one.concept, one.answers) for one in lists]
    if norms:
        for row, concept in enumerate(norms.concepts):
            texts.append((concept.label, [norms.features[at].wording for at in columns_in(norms.true, row)]))
    labels = {label_key(concept): concept for concept, _ in reversed(texts)}
    names = list(labels.values())
    word = _numbered(labels, (label_key(concept) for concept, _ in texts))
    terms = _incidence([_stems(answers) - _stems([concept]) for concept, answers in texts])
    by_word = _summed(terms, word, len(names))
    terms, word = terms[: len(lists)], word[: len(lists)]
    if not terms.nnz:
        return []

    rivals, rival_fit = _best_rivals(terms, word, by_word)
    log_odds = rival_fit - _own_fits(terms, word, by_word)
    is_strange = _are_strange(terms, [one.participant for one in lists], by_word.sum(axis=0))
    fits_rival = ~is_strange & (rival_fit > 0) & (log_odds > LEAST_LOG_ODDS + np.log(len(names)))
    is_flagged = (fits_rival | is_strange) & (np.bincount(word)[word] >= FEWEST_LISTS)
    return [
        Misfit(position, names[rivals[position]] if fits_rival[position] else None)
        for position in np.flatnonzero(is_flagged).tolist()
    ]


def _log_ratio(counts: np.ndarray, totals: np.ndarray, kinds: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Return how much likelier a term is for a word than for any word, by absolute discounting."""
    return np.log(((counts - DISCOUNT).clip(0) / usual + DISCOUNT * kinds + 1) / (totals + 1))


def _own_fits(terms: sparse.csr_array, word: np.ndarray, by_word: sparse.csr_array) -> np.ndarray:
    """Sum each list's log ratios for its own word, with the list itself left out of that word's counts."""
    rows, columns = terms.nonzero()
    counts = by_word[word[rows], columns] - 1
    totals = by_word.sum(axis=1)[word] - row_counts(terms)
    kinds = row_counts(by_word)[word] - np.bincount(rows, counts == 0, len(word))
    usual = (by_word.sum(axis=0)[columns] - 1).clip(1) / by_word.sum()
    return np.bincount(rows, _log_ratio(counts, totals[rows], kinds[rows], usual), len(word))


def _best_rivals(terms: sparse.csr_array, word: np.ndarray, by_word: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """For each list, return the other word that it fits best, and the sum of its log ratios for that word."""
    totals, kinds = by_word.sum(axis=1), row_counts(by_word)
    for_a_miss = _log_ratio(np.zeros(1), totals, kinds, np.ones(1))
    rows, columns = by_word.nonzero()
    usual = by_word.sum(axis=0)[columns] / by_word.sum()
    gains = _log_ratio(by_word[rows, columns], totals[rows], kinds[rows], usual) - for_a_miss[rows]
    for_a_hit = sparse.csr_array((gains, (columns, rows)), by_word.shape[::-1])
    rivals, fits = np.zeros(len(word), dtype=int), np.zeros(len(word))
    for block in row_blocks(len(word), len(totals)):
        scores = (terms[block] @ for_a_hit).toarray() + np.outer(row_counts(terms[block]), for_a_miss)
        scores[np.arange(len(scores)), word[block]] = -np.inf
        rivals[block], fits[block] = scores.argmax(axis=1), scores.max(axis=1)
    return rivals, fits


def _are_strange(terms: sparse.csr_array, participants: list[Hashable], uses: np.ndarray) -> np.ndarray:
    """Mark the lists that have only terms which nobody else uses, where such terms are too rare for chance."""
    rows, columns = terms.nonzero()
    people = _numbered(dict.fromkeys(participants), participants)
    # Someone who types the same for every word must not vouch for themselves.
    is_own = uses[columns] == _summed(terms, people, len(people))[people[rows], columns]
    sizes = row_counts(terms)
    return (np.bincount(rows, is_own, len(people)) == sizes) & (is_own.mean() ** sizes < MOST_CHANCE)


def _stems(texts: Iterable[str]) -> set[str]:
    words = re.findall(r"\w+", label_key(" ".join(texts)))
    return {word.removesuffix("s")[:STEM_LETTERS] or word for word in words}


def _numbered(distinct: Iterable[Hashable], values: Iterable[Hashable]) -> np.ndarray:
    number_of = {value: number for number, value in enumerate(distinct)}
    return np.array([number_of[value] for value in values], dtype=int)


def _incidence(sets: Sequence[set[str]]) -> sparse.csr_array:
    distinct = sorted(set().union(*sets))
    columns = _numbered(distinct, (term for terms in sets for term in sorted(terms)))
    starts = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(sets), len(distinct)))


def _summed(terms: sparse.csr_array, group: np.ndarray, groups: int) -> sparse.csr_array:
    members = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), (groups, len(group)))
    return members @ terms
