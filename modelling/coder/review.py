"""Which groups a person should decide, and in what order. Nothing here needs an encoder."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from modelling.coder.records import Group, Rival

#: The least expected change, in listers, for which a group joins the queue.
WORTH_A_DECISION = 0.5
#: Moving strays out and then accepting the rest are several steps.
STEPS_A_GROUP = 1.5
USUAL_SECONDS_A_STEP = 8.0
#: The groups that one more list brings into the queue, as on real lists.
USUAL_GROUPS_A_LIST = 0.33


class Reviewed(Protocol):
    """A group as the coder proposed it, or as people have since left it."""

    @property
    def confirmed(self) -> bool: ...
    @property
    def listers(self) -> int: ...
    @property
    def possible_listers(self) -> int: ...
    @property
    def strays(self) -> float: ...
    @property
    def rivals(self) -> Sequence[Rival]: ...


def expected_change(group: Reviewed, threshold: int) -> float:
    """Return by how many listers a decision on a group is expected to change its word's frequencies.

    It adds the listers who do not belong in the group and those whom a merge would bring. Either counts for less the
    further the group would stay under `threshold`, the number of listers at which a pair enters the norms.
    """
    if group.confirmed:
        return 0.0
    change = group.strays * _weight(group.listers, threshold)
    for rival in group.rivals:
        gained = rival.merged_listers - max(group.listers, rival.listers)
        change += rival.probability * gained * _weight(rival.merged_listers, threshold)
    return change


def cannot_matter(group: Reviewed, threshold: int) -> bool:
    """Say whether a group would stay out of the norms even with all those that may mean the same, and change none."""
    return group.possible_listers < threshold


def review_order(groups: Iterable[Group], threshold: int) -> list[Group]:
    """Return the queue for groups of any words: the open ones that can matter, the greatest expected change first."""
    changes = {group: expected_change(group, threshold) for group in groups if not cannot_matter(group, threshold)}
    return sorted((group for group in changes if not group.confirmed), key=lambda group: -changes[group])


def _weight(listers: int, threshold: int) -> float:
    return min(listers / threshold, 1) ** 2
