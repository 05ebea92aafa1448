"""What the report is worked out from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from norms.measures import Measures
from norms.measures.pairs import binary_measures, listed_measures
from norms.measures.threshold import MCRAE_LISTERS

# Fewer concepts than this are no standard to hold new words to.
FEWEST_IN_REFERENCE = 5


class Group(StrEnum):
    IMPORTED = "imported"
    LISTED = "newly listed"
    VERIFIED = "verified only"


class Word(NamedTuple):
    id: int
    label: str
    group: Group


@dataclass(frozen=True, eq=False)
class GroupedNorms:
    words: Sequence[Word]  # without those for which nothing has been collected
    pairs: np.ndarray  # from `pair_array`
    listers: int = MCRAE_LISTERS  # the number of people that its frequencies are of

    def ids(self, group: Group) -> list[int]:
        return [word.id for word in self.words if word.group == group]

    @cached_property
    def reference(self) -> Group | None:
        """The group that the others are compared with."""
        large_enough = (one for one in (Group.IMPORTED, Group.LISTED) if len(self.ids(one)) >= FEWEST_IN_REFERENCE)
        return next(large_enough, None)

    @cached_property
    def binary(self) -> Measures:
        return binary_measures(self.pairs)

    @cached_property
    def listed(self) -> Measures:
        return listed_measures(self.pairs)

    def measures_of(self, group: Group) -> Measures:
        """Return what a group is judged by. Verdicts would pad out words whose lists are thin."""
        return self.binary if group == Group.VERIFIED else self.listed


class Recollection(NamedTuple):
    """The bridge words: the true pairs that were collected again, and the concepts with lists and with verdicts."""

    pairs: np.ndarray
    listed: Collection[int]
    verified: Collection[int]
    # Those that were drawn at random. None where that is not known.
    drawn: Collection[int] | None = None
    # The `listed` concepts' imported rows, where the norms may hold their new ones instead.
    imported: np.ndarray | None = None


class CodedLists(NamedTuple):
    """A row for each code of each person's list, as whole numbers. The feature of a discarded answer is -1."""

    concepts: np.ndarray
    lists: np.ndarray
    features: np.ndarray
