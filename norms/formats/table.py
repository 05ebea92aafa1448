"""Norms as a reader hands them over."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix


class Pair(NamedTuple):
    """A listed pair has no `verdict`. A verified pair has one, and never a frequency."""

    concept: str
    feature: str
    frequency: float | None = None
    verdict: bool | None = None
    line: int = 0
    extra: tuple[str, ...] = ()  # one cell for each of the table's `extra_columns`


@dataclass
class NormTable:
    pairs: list[Pair]
    warnings: list[str] = field(default_factory=list)
    feature_types: dict[str, str] = field(default_factory=dict)
    extra_columns: tuple[str, ...] = ()

    @cached_property
    def concepts(self) -> list[str]:
        return list(dict.fromkeys(pair.concept for pair in self.pairs))

    @cached_property
    def features(self) -> list[str]:
        return list(dict.fromkeys(pair.feature for pair in self.pairs))

    def to_matrix(self) -> NormMatrix:
        """Concepts and features are sorted, so that the order of a file's rows changes no model."""
        rows = {label: row for row, label in enumerate(sorted(self.concepts))}
        columns = {label: column for column, label in enumerate(sorted(self.features))}
        listed = (pair for pair in self.pairs if pair.verdict is None)
        verified = (pair for pair in self.pairs if pair.verdict is not None)
        return NormMatrix.build(
            [ConceptInfo.from_label(label) for label in rows],
            [FeatureInfo.from_label(label, self.feature_types.get(label, "")) for label in columns],
            ((rows[pair.concept], columns[pair.feature], pair.frequency or 1) for pair in listed),
            ((rows[pair.concept], columns[pair.feature], 1 if pair.verdict else -1) for pair in verified),
        )
