"""Which listed pairs enter the norms."""

import numpy as np

from modelling.estimation.lists import CodedLists
from norms.measures.measures import MOST_CONCEPTS_TO_DISTINGUISH

MOST_BONUS = 0.5
BISECTIONS = 10
CERTAIN = 1 - 1e-6


def choose_pairs(
    lists: CodedLists,
    chance: np.ndarray,
    unseen: np.ndarray,
    is_estimated: np.ndarray,
    known_holders: np.ndarray,
    tie_breaks: np.ndarray | None,
) -> np.ndarray:
    """Mark each word's likeliest pairs, as many as are expected to reach the threshold.

    `unseen` is the number of like pairs that would reach it although nobody has listed them yet. The likeliest
    pairs are mostly those that other words have too, so rare features get the bonus at which the
    study has as many distinguishing features as are expected. A word that needs no estimate keeps or
    loses equal counts together, unless there are `tie_breaks`, from 0 to 1.
    """
    feature = lists.pairs.feature
    # Every second word rounds a half up.
    quotas = lists.by_word(chance + unseen) + np.resize([1e-6, -1e-6], len(lists.concepts))
    may_part = is_estimated | (tie_breaks is not None)
    nudges = 0 if tie_breaks is None else tie_breaks / 1000
    rarity = _chance_to_distinguish(feature, chance, unseen, known_holders)
    expected = ((chance + unseen) * rarity)[is_estimated].sum()

    def chosen(bonus: float) -> np.ndarray:
        scores = chance + np.where(is_estimated, bonus * rarity, nudges)
        scores[chance >= CERTAIN] = 2
        scores[chance == 0] = -2
        return _best_of_each_word(lists.pairs.word, scores, quotas, may_part) & (chance > 0)

    low, high = -MOST_BONUS, MOST_BONUS
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        included = chosen(middle)
        holders = np.bincount(feature, included)[feature] + known_holders[feature]
        found = (included & is_estimated & (holders <= MOST_CONCEPTS_TO_DISTINGUISH)).sum()
        if abs(found - expected) <= 0.5:
            return included
        low, high = (middle, high) if found < expected else (low, middle)
    return chosen((low + high) / 2)


def _best_of_each_word(word: np.ndarray, scores: np.ndarray, quotas: np.ndarray, may_part: np.ndarray) -> np.ndarray:
    """Fill each word's quota as nearly as can be done. Pairs with one score go together, unless they `may_part`."""
    scores = scores.round(9)
    order = np.lexsort((-scores, word))
    places = np.arange(len(word)) - np.searchsorted(word, word)
    is_first = (places == 0) | may_part | (np.diff(scores[order], prepend=np.inf) != 0)
    tie = np.cumsum(is_first) - 1
    middles = places[is_first] + np.bincount(tie) / 2
    chosen = np.empty(len(word), dtype=bool)
    chosen[order] = middles[tie] < quotas[word]
    return chosen


def _chance_to_distinguish(
    feature: np.ndarray, chance: np.ndarray, unseen: np.ndarray, known_holders: np.ndarray
) -> np.ndarray:
    """For each pair, return the chance that at most one other word has its feature."""

    def of_others(values: np.ndarray) -> np.ndarray:
        return np.bincount(feature, values)[feature] - values

    chance = chance.clip(0, CERTAIN)
    hidden = of_others(unseen)
    none = np.exp(of_others(np.log1p(-chance)) - hidden)
    one = none * (of_others(chance / (1 - chance)) + hidden)
    room = MOST_CONCEPTS_TO_DISTINGUISH - 1 - known_holders[feature]
    return none * (room >= 0) + one * (room >= 1)
