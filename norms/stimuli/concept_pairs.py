"""Pairs of concepts, with their cosine and the features that they share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from norms.errors import UserError
from norms.formats.report import Report, quoted
from norms.formats.word_pairs import WordPairs
from norms.formats.writers.table import Column, Row, Table, plain_number
from norms.measures import Measures
from norms.stimuli.concepts import ConceptLookup, Found, with_free_names

DIGITS = 6  # as in the matrices of cosines
SEPARATOR = "; "
_CELLS_AT_ONCE = 500_000
_COLUMNS = [
    Column("concept_1", "string", "One concept’s label, or the first word of a given pair."),
    Column("concept_2", "string", "The other concept’s."),
    Column("cosine", "number", "The cosine between their features."),
    Column("shared_count", "integer", "How many features they share."),
    Column("shared_features", "string", "Those features, the weightiest first, with a semicolon between them."),
]
_NOTE = Column("note", "string", "Why a given pair has no cosine.")


def check_cosine_values(values: str) -> None:
    if values not in ("frequency", "binary"):
        raise UserError(f"A cosine is over frequency or binary values, not {quoted(values)}: choose one of those.")


@dataclass(frozen=True)
class CosineRange:
    """A range includes both its ends. With neither, it is every cosine above 0."""

    least: float | None = None
    most: float | None = None

    def __post_init__(self) -> None:
        if not all(end is None or 0 <= end <= 1 for end in (self.least, self.most)):
            raise UserError("A cosine between features is from 0 to 1: give a range within that.")
        if self.least is not None and self.most is not None and self.least > self.most:
            raise UserError(f"The lowest cosine, {self.least:g}, is above the highest, {self.most:g}: swap them.")

    @property
    def is_given(self) -> bool:
        return (self.least, self.most) != (None, None)

    def holds(self, cosines: np.ndarray) -> np.ndarray:
        if not self.is_given:
            return cosines > 0
        return (cosines >= (self.least or 0)) & (cosines <= (1 if self.most is None else self.most))


class ConceptPair(NamedTuple):
    first: str
    second: str
    cosine: float | None
    shared: list[str]
    note: str = ""

    @property
    def cells(self) -> list:
        count = None if self.cosine is None else len(self.shared)
        return [self.first, self.second, plain_number(self.cosine), count, SEPARATOR.join(self.shared)]


class ConceptPairs:
    """Lists pairs of concepts. Memory grows with the norms, and not with the number of pairs."""

    def __init__(
        self, measures: Measures, lookup: ConceptLookup, features: Mapping[int, str], *, is_binary: bool
    ) -> None:
        """Take the concepts, in the order of the output, and the features' labels by their numbers in `measures`."""
        self._measures, self._lookup, self._concepts, self._features = measures, lookup, lookup.concepts, features
        self._with_vectors = set(measures.concepts_with_vectors)
        self.compared = [number for number in self._concepts if number in self._with_vectors]
        self._lack = "no true feature" if is_binary else "no production frequencies, and so a binary cosine at most"
        self._vector = cache(measures.unit_vector)
        self._find = cache(self._find_word)

    def table(self, wanted: CosineRange, given: WordPairs | None = None) -> Table:
        if given is None:
            return Table(_COLUMNS, (pair.cells for pair in self.within(wanted)))
        theirs = [Column(name, "string", "A column of the given list, unchanged.") for name in given.columns]
        rows: Iterator[Row] = ([*pair.cells, pair.note, *cells] for pair, cells in self.of_list(given, wanted))
        return Table(with_free_names([*_COLUMNS, _NOTE], theirs), rows)

    def within(self, wanted: CosineRange) -> Iterator[ConceptPair]:
        """Yield each pair once, in the order of the concepts."""
        for firsts, seconds, cosines in self._blocks(wanted):
            yield from map(self._pair, firsts.tolist(), seconds.tolist(), cosines.tolist())

    def closest(self, wanted: CosineRange, limit: int) -> tuple[int, list[ConceptPair]]:
        """Count the pairs in the range, and return those with the highest cosines."""
        total, best = 0, [np.empty(0, int), np.empty(0, int), np.empty(0)]
        for block in self._blocks(wanted):
            total += len(block[2])
            high = block[2] > (best[2][-1] if len(best[2]) == limit else -1)
            best = [np.concatenate([kept, new[high]]) for kept, new in zip(best, block, strict=True)]
            order = np.argsort(-best[2], kind="stable")[:limit]
            best = [column[order] for column in best]
        return total, list(map(self._pair, *(column.tolist() for column in best)))

    def of_list(self, given: WordPairs, wanted: CosineRange) -> Iterator[tuple[ConceptPair, tuple[str, ...]]]:
        """Yield the list's pairs with their other cells. A pair that has no cosine stays, whatever the range."""
        for first, second, cells in given.pairs:
            (one, label, note), (other, other_label, other_note) = self._find(first), self._find(second)
            if one is None or other is None:
                notes = SEPARATOR.join(dict.fromkeys(filter(None, (note, other_note))))
                yield ConceptPair(label, other_label, None, [], notes), cells
                continue
            ours, theirs = self._vector(one), self._vector(other)
            cosine = np.round(sum(ours[each] * theirs[each] for each in sorted(ours.keys() & theirs.keys())), DIGITS)
            if not wanted.is_given or wanted.holds(cosine):
                yield self._pair(one, other, float(cosine)), cells

    def warnings(self, given: WordPairs | None = None) -> list[str]:
        report = Report()
        if given:
            words = dict.fromkeys(word for pair in given.pairs for word in pair[:2])
            report.note_any("Some pairs have no cosine", filter(None, (self._find(word)[2] for word in words)))
            return given.warnings + report.warnings
        left_out = (quoted(each.label) for number, each in self._concepts.items() if number not in self._with_vectors)
        report.note_any(f"Left out concepts that have {self._lack}", left_out)
        return report.warnings

    def _blocks(self, wanted: CosineRange) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        numbers, size = np.array(self.compared), max(1, _CELLS_AT_ONCE // max(1, len(self.compared)))
        for start in range(0, len(numbers), size):
            later = self.compared[start:]
            cosines = self._measures.cosine_rows(later[:size], later).round(DIGITS)
            rows, columns = np.triu(wanted.holds(cosines), 1).nonzero()
            yield numbers[start + rows], numbers[start + columns], cosines[rows, columns]

    def _pair(self, one: int, other: int, cosine: float) -> ConceptPair:
        ours, theirs = self._vector(one), self._vector(other)
        shared = sorted((-round(ours[n] * theirs[n], 12), self._features[n]) for n in ours.keys() & theirs.keys())
        labels = self._concepts[one].label, self._concepts[other].label
        return ConceptPair(*labels, cosine, [label for _, label in shared])

    def _find_word(self, word: str) -> Found:
        found = self._lookup.find(word)
        if found.number is None or found.number in self._with_vectors:
            return found
        return Found(None, found.label, f"{quoted(found.label)} has {self._lack}")
