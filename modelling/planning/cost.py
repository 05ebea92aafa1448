"""How many people a study needs, for how long, and what they are paid."""

from collections.abc import Sequence
from math import ceil

ASSUMED_SECONDS_A_LIST = 90.0
ASSUMED_SECONDS_AN_ANSWER = 4.0
# Assumed, not measured: consent, instructions, practice and the ending.
SECONDS_AROUND_THE_TASK = 150


def people_needed(needs: Sequence[int], words_each: int) -> int:
    """Count the people for words that each need so many. Nobody has a word twice."""
    return max([ceil(sum(needs) / words_each), *needs])


def minutes_each(words: int, seconds_a_word: float, other_seconds: float = 0) -> int:
    return ceil((words * seconds_a_word + SECONDS_AROUND_THE_TASK + other_seconds) / 60)


def pay_each(minutes: int, hourly_rate: float) -> float:
    """Round up to a hundredth, so that the pay is never under the rate."""
    return ceil(round(hourly_rate * minutes / 0.6, 6)) / 100
