"""Norms as a reader hands them over."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from norms.formats.cells import number, whole_number
from norms.formats.report import Outline, quoted
from norms.labels import split_label, wording_of
from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix

_STANDARD_LISTERS = 30


class VoteCounts(NamedTuple):
    yes: int
    no: int
    unsure: int


class Pair(NamedTuple):
    """A listed pair has no `verdict`. A verified pair has one, and never a frequency."""

    concept: str
    feature: str
    frequency: float | None = None
    verdict: bool | None = None
    type: str = ""
    line: int = 0
    extra: tuple[str, ...] = ()  # one cell for each of the table's `extra_columns`
    votes: VoteCounts | None = None  # where several people's judgements gave the verdict

    @property
    def text(self) -> str:
        return f"{quoted(self.concept)[:-1]}/{quoted(self.feature)[1:]}"


@dataclass
class NormTable:
    pairs: list[Pair]
    warnings: list[str] = field(default_factory=list)
    extra_columns: tuple[str, ...] = ()
    definitions: dict[str, str] = field(default_factory=dict)  # by concept
    wordings: dict[str, str] = field(default_factory=dict)  # by feature
    outline: Outline = field(default_factory=Outline)

    @cached_property
    def concepts(self) -> list[str]:
        return list(dict.fromkeys(pair.concept for pair in self.pairs))

    @cached_property
    def features(self) -> list[str]:
        return list(dict.fromkeys(pair.feature for pair in self.pairs))

    @cached_property
    def feature_types(self) -> dict[str, str]:
        """Each feature's type in the first row that gives one."""
        return {pair.feature: pair.type for pair in reversed(self.pairs) if pair.type}

    @cached_property
    def true_pairs(self) -> list[Pair]:
        """Each pair that is listed or verified as true, once."""
        listed = (
            {pair[:2] for pair in self.pairs if pair.verdict is None}
            if any(pair.verdict for pair in self.pairs)
            else ()
        )
        return [pair for pair in self.pairs if pair.verdict is None or (pair.verdict and pair[:2] not in listed)]

    @cached_property
    def sizes(self) -> dict[str, tuple[int | None, int | None]]:
        """Each concept's listers, and the number that its estimates are for, where Normsmith's own export says."""
        if "origin" not in self.outline.roles or "listers" not in self.extra_columns:
            return {}
        rows = {pair.concept: pair for pair in self.pairs if pair.verdict is None}
        return {
            concept: (self._whole(pair, "listers") or None, self._whole(pair, "reference_listers") or None)
            for concept, pair in rows.items()
        }

    @cached_property
    def has_estimates(self) -> bool:
        return "estimated_frequency" in self.extra_columns and any(reference for _, reference in self.sizes.values())

    def estimate(self, pair: Pair) -> tuple[float | None, int | None, int | None]:
        """Return the estimated frequency that Normsmith's own export gives a listed pair, and its interval."""
        value = number(self.cell(pair, "estimated_frequency")) if self.has_estimates else None
        if not (value and value > 0 and pair.verdict is None and self._whole(pair, "reference_listers")):
            return None, None, None
        return value, self._whole(pair, "estimated_low"), self._whole(pair, "estimated_high")

    def comparable(self, pair: Pair) -> float | None:
        """Return a pair's estimate or else its count. Where a table with estimates has several sizes, that is of 30."""
        value = self.estimate(pair)[0] or pair.frequency
        if value is None or len(self._sizes_in_use) < 2:
            return value
        listers, reference = self.sizes[pair.concept]
        return value * _STANDARD_LISTERS / (reference or listers or _STANDARD_LISTERS)

    def cell(self, pair: Pair, column: str) -> str:
        """Return a pair's cell in one of the `extra_columns`, or "" if there is none."""
        return dict(zip(self.extra_columns, pair.extra, strict=False)).get(column, "")

    @cached_property
    def _sizes_in_use(self) -> set[int]:
        sizes = self.sizes.values() if self.has_estimates else ()
        return {reference or listers or _STANDARD_LISTERS for listers, reference in sizes}

    def _whole(self, pair: Pair, column: str) -> int | None:
        return whole_number(self.cell(pair, column))

    def concept_info(self, label: str) -> ConceptInfo:
        return ConceptInfo(label, *split_label(label), self.definitions.get(label, ""))

    def feature_info(self, label: str) -> FeatureInfo:
        return FeatureInfo(label, self.wordings.get(label) or wording_of(label), self.feature_types.get(label, ""))

    def to_matrix(self) -> NormMatrix:
        """Build the matrix, with concepts and features sorted so that the order of a file's rows changes no model."""
        rows = {label: row for row, label in enumerate(sorted(self.concepts))}
        columns = {label: column for column, label in enumerate(sorted(self.features))}
        listed = (pair for pair in self.pairs if pair.verdict is None)
        verified = (pair for pair in self.pairs if pair.verdict is not None)
        return NormMatrix.build(
            [self.concept_info(label) for label in rows],
            [self.feature_info(label) for label in columns],
            ((rows[pair.concept], columns[pair.feature], self.comparable(pair) or 1) for pair in listed),
            ((rows[pair.concept], columns[pair.feature], 1 if pair.verdict else -1) for pair in verified),
        )
