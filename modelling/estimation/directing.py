"""Which word one more list helps most, and when a word has lists enough.

The less a word's listers repeat each other, the more of them it needs. That takes three whole numbers a
word, which change only with that word's lists.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from norms.measures.threshold import MCRAE_LISTERS

#: Every word gets so many lists, as fewer say too little about how far its listers agree.
FIRST_LISTS = 5
#: A word's own repeat rate is mixed with so many repeats at the study's usual rate.
PRIOR_REPEATS = 4
#: Until a study's own lists outweigh it.
ASSUMED_REPEAT_RATE = 0.25

Word = TypeVar("Word")


class Tally(NamedTuple):
    """What one word's coded lists hold."""

    listers: int = 0
    #: Over its features, the sums of the count k and of k(k - 1).
    listings: int = 0
    repeats: int = 0

    @classmethod
    def from_counts(cls, counts: Iterable[int], listers: int) -> Self:
        given = list(counts)
        return cls(listers, sum(given), sum(count * (count - 1) for count in given))

    @property
    def possible_repeats(self) -> int:
        return self.listings * max(self.listers - 1, 0)


@dataclass(frozen=True)
class Director:
    #: The chance that another of the word's listers gave a listed feature too, over the whole study.
    usual_repeat_rate: float = ASSUMED_REPEAT_RATE
    #: The precision at which a word gets no more lists. At 1, only the budget ends the study.
    target: float = 1.0
    reference: int = MCRAE_LISTERS

    @classmethod
    def for_study(cls, tallies: Iterable[Tally], target: float = 1.0, reference: int = MCRAE_LISTERS) -> Self:
        repeats, possible = float(PRIOR_REPEATS), PRIOR_REPEATS / ASSUMED_REPEAT_RATE
        for tally in tallies:
            repeats += tally.repeats / max(tally.listers, 1)
            possible += tally.possible_repeats / max(tally.listers, 1)
        return cls(repeats / possible, target, reference)

    def precision(self, tally: Tally, more: int = 0) -> float:
        """Return the cosine to expect, after `more` lists, between the word's counts and the reference number's.

        The estimates come closer than the counts do.
        """
        listers = min(tally.listers + more, self.reference)
        return self.expected_precision(tally.repeats, tally.possible_repeats, listers) if listers else 0.0

    def expected_precision(self, repeats: Any, possible_repeats: Any, listers: Any) -> Any:
        """Apply the formula. It is plain arithmetic, so it takes a database's expressions as well as numbers."""
        noise = (possible_repeats + PRIOR_REPEATS / self.usual_repeat_rate) / (repeats + PRIOR_REPEATS) - 1
        return ((1 + noise / self.reference) / (1 + noise / listers)) ** 0.5

    def listers_needed(self, tally: Tally) -> int:
        """Return how many lists in all the word is expected to get."""

        def is_enough(listers: int) -> bool:
            return self.precision(tally, listers - tally.listers) >= self.target

        return bisect_left(range(self.reference), True, min(FIRST_LISTS, self.reference), key=is_enough)

    def priority(self, tally: Tally, awaited: int = 0) -> float:
        """Return what one more list adds to the word's precision: 0 if it has enough, and above 1 for its first.

        `awaited` lists are being written or are not coded yet.
        """
        lacking = min(FIRST_LISTS, self.reference) - tally.listers - awaited
        if lacking > 0:
            return 1.0 + lacking
        precision = self.precision(tally, awaited)
        return 0.0 if precision >= self.target else self.precision(tally, awaited + 1) - precision

    def next_word(self, tallies: Mapping[Word, Tally], awaited: Mapping[Word, int] | None = None) -> Word | None:
        """Return the word that one more list helps most, or None once every word has enough."""
        best, highest = None, 0.0
        for word, tally in tallies.items():
            priority = self.priority(tally, awaited.get(word, 0) if awaited else 0)
            if priority > highest:
                best, highest = word, priority
        return best
