"""What differs between two releases, read from their own files."""

import csv
import heapq
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.core.cache import cache

from norms.formats.cells import unguard
from norms.formats.writers.table import Column, Table
from norms.labels import label_key
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE
from publishing.models import Release
from publishing.releases.package import NORMS, REJECTED

SHOWN = 200

Cells = dict[str, str]


class Difference(NamedTuple):
    concept: str
    feature: str
    change: str
    before: str
    after: str


def differences(old: Release, new: Release) -> Iterator[Difference]:
    """Yield what differs. Both releases are in the order of their concepts' keys, so one concept is held at a time."""
    streams = [_rows(release, part.name, side) for side, release in enumerate((old, new)) for part in (NORMS, REJECTED)]
    for _, rows in groupby(heapq.merge(*streams, key=itemgetter(0)), itemgetter(0)):
        sides: tuple[dict[str, Cells], ...] = ({}, {})
        for _, side, cells in rows:
            sides[side][unguard(cells["feature"])] = cells  # a listed pair's row among the rejected says more
        before, after = sides
        for feature in sorted(before.keys() | after.keys()) if before != after else ():
            if _differ(before.get(feature, {}), after.get(feature, {})):
                yield _difference(feature, before.get(feature, {}), after.get(feature, {}))


def difference_table(old: Release, new: Release) -> Table:
    return Table(
        [CONCEPT, FEATURE, *(Column(name, "string") for name in Difference._fields[2:])], differences(old, new)
    )


def overview(old: Release, new: Release) -> tuple[list[tuple[str, int]], list[Difference]]:
    """Count the changes of each kind, and return the first of them. Releases never change, so this is cached."""
    key = f"differences-{old.sha256}-{new.sha256}"
    if (found := cache.get(key)) is None:
        counts: Counter[str] = Counter()
        shown: list[Difference] = []
        for difference in differences(old, new):
            counts[difference.change] += 1
            shown += [difference] * (len(shown) < SHOWN)
        cache.set(key, found := (counts.most_common(), shown), timeout=None)
    return found


def _rows(release: Release, part: str, side: int) -> Iterator[tuple[str, int, Cells]]:
    key_of = lru_cache(1)(lambda cell: label_key(unguard(cell)))
    with release.open() as file, zipfile.ZipFile(file) as archive:
        for cells in csv.DictReader(io.TextIOWrapper(archive.open(f"{part}.csv"), "utf-8-sig", newline="")):
            yield key_of(cells["concept"]), side, cells


def _differ(before: Cells, after: Cells) -> bool:
    return not (before and after) or bool(_changed_columns(before, after))


def _changed_columns(before: Cells, after: Cells) -> list[str]:
    """Name the columns that differ. One that only one release has is no difference, unless it is the verdict."""
    compared = [name for name in {**before, **after} if name == "verdict" or (name in before and name in after)]
    return [name for name in compared if before.get(name) != after.get(name)]


def _difference(feature: str, before: Cells, after: Cells) -> Difference:
    concept, states = unguard((before or after)["concept"]), (_state(before), _state(after))
    if not before:
        return Difference(concept, feature, "newly rejected" if states[1] == "rejected" else "added", "", _told(after))
    if not after:
        return Difference(concept, feature, "removed", _told(before), "")
    # A release with no sample does not say how many listers a file had, and that is no change.
    if "listers" not in before.keys() & after.keys() and before["source"] == after["source"]:
        before, after = ({**cells, "listers": ""} for cells in (before, after))
    if _told(before) != _told(after):
        change = "counts changed" if _counts(before) != _counts(after) else "estimate changed"
        change = "verdict changed" if states[0] != states[1] else change
        return Difference(concept, feature, change, _told(before), _told(after))
    names = _changed_columns(before, after)
    told = ["; ".join(f"{name}: {unguard(cells.get(name) or 'none')}" for name in names) for cells in (before, after)]
    return Difference(concept, feature, "details changed", *told)


def _state(cells: Cells) -> str:
    if cells.get("verdict") == "false":
        return "listed, but judged false" if cells["origin"] == "listed" else "rejected"
    return cells.get("origin", "")


def _told(cells: Cells) -> str:
    figures = _counts(cells)
    if cells.get("estimated_frequency"):
        figures.insert(1, f"estimated {cells['estimated_frequency']} of {cells['reference_listers']}")
    return f"{_state(cells)} ({', '.join(figures)})" if figures else _state(cells)


def _counts(cells: Cells) -> list[str]:
    listers = f" of {cells['listers']}" if cells.get("listers") else ""
    counts = [f"frequency {cells['production_frequency']}{listers}"] * bool(cells["production_frequency"])
    counts += [f"{cells[answer]} {answer}" for answer in ("yes", "no", "unsure") if cells[answer] not in ("", "0")]
    return counts
