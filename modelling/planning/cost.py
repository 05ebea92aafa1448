"""How many people a study needs, for how long, and what they are paid. Plans and links' budgets both ask here."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

ASSUMED_SECONDS_A_LIST = 90.0
ASSUMED_SECONDS_AN_ANSWER = 4.0
# Assumed, not measured: consent, instructions, practice and the ending.
SECONDS_AROUND_THE_TASK = 150
SECONDS_AN_ATTENTION_CHECK = 10
USUAL_ATTENTION_CHECKS = 2


class Sitting(NamedTuple):
    """What one person is asked to do."""

    words: int
    #: The second word is of check questions, and one in so many after it. With 0, none is.
    check_every: int = 0
    attention_checks: int = USUAL_ATTENTION_CHECKS

    def people_for(self, needs: Sequence[int]) -> int:
        """Count the people for words that each need so many. Nobody has a word twice."""
        return max([ceil(sum(needs) / self._new_words), *needs])

    def words_among(self, waiting: int) -> int:
        """Count the words that a person gets. With few words waiting, people finish early."""
        return self.words if waiting >= self._new_words else waiting + self._check_words(waiting)

    def minutes(self, waiting: int, seconds_a_word: float) -> int:
        around = SECONDS_AROUND_THE_TASK + SECONDS_AN_ATTENTION_CHECK * self.attention_checks
        return ceil((self.words_among(waiting) * seconds_a_word + around) / 60)

    @property
    def _new_words(self) -> int:
        return self.words - self._check_words(self.words)

    def _check_words(self, words: int) -> int:
        return len(range(1, words, self.check_every)) if self.check_every else 0


def pay_each(minutes: int, hourly_rate: float) -> float:
    """Round up to a hundredth, so that the pay is never under the rate."""
    return ceil(round(hourly_rate * minutes / 0.6, 6)) / 100
