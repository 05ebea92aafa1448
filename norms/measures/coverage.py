"""How much of what people would list for a word has been listed, and how many more listers it needs.

These are Chao's estimators for incidence data (Chao & Jost 2012), which Canessa, Chaigneau, Lagos and Medina (2021)
brought to feature listing. With T listers, U listings in all, and Q1 and Q2 features given by exactly one and two:

    A = (T - 1) Q1 / ((T - 1) Q1 + 2 Q2)        coverage after t more listers = 1 - Q1 / U * A ** (t + 1)

Where Q2 is 0, A takes the bias-corrected form, with Q1 - 1 for Q1 and 1 for Q2.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

TARGET_COVERAGE = 0.8


@dataclass(frozen=True, slots=True)
class Coverage:
    listers: int
    listings: int
    features: int
    given_once: int
    given_twice: int

    @classmethod
    def from_counts(cls, counts: Iterable[int], listers: int) -> Self:
        """`counts` holds the number of different people who gave each feature: all of them, before any threshold."""
        given = [count for count in counts if count > 0]
        if max(given, default=0) > listers:
            raise ValueError(f"A feature cannot have {max(given)} of {listers} listers.")
        return cls(listers, sum(given), len(given), given.count(1), given.count(2))

    @property
    def value(self) -> float:
        """The chance that a feature in the next person's list has been listed already."""
        return self.after(0)

    def after(self, more_listers: int) -> float:
        """Return the coverage to expect: 0 until two people have listed something, as one list shows no repeats."""
        if not self._is_estimable:
            return 0.0
        return 1 - self.given_once / self.listings * self._decay ** (more_listers + 1)

    def listers_needed(self, target: float) -> int | None:
        """Estimate how many more people would bring coverage to `target`, or return None with too little to go on.

        A result above `listers` extrapolates past twice the sample, and is usually too low.
        """
        if not 0 < target < 1:
            raise ValueError("The target coverage must be between 0 and 1.")
        if not self._is_estimable:
            return None
        if self.value >= target:
            return 0
        return max(1, math.ceil(math.log((1 - target) * self.listings / self.given_once, self._decay) - 1))

    @property
    def estimated_features(self) -> float:
        """Chao2: a lower bound on the number of features that ever more people would list."""
        if not self._is_estimable:
            return float(self.features)
        return self.features + self.given_once * self._decay / (1 - self._decay) / self.listers

    @property
    def _is_estimable(self) -> bool:
        return self.listers > 1 and self.listings > 1

    @property
    def _decay(self) -> float:
        """A in the formula: the share of the uncovered part that remains after one more lister."""
        once, twice = (self.given_once, self.given_twice) if self.given_twice else (max(self.given_once - 1, 0), 1)
        return (self.listers - 1) * once / ((self.listers - 1) * once + 2 * twice)
