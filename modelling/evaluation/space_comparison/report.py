"""A comparison as plain data, which the terminal, the plot and the page all show."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

COVERAGE = "Coverage"
OVERLAP = "Held-out overlap"


@dataclass(frozen=True)
class Result:
    """`value` is over the `answered` items, those whose words the space has. It is None where it has no meaning."""

    value: float | None
    answered: int
    total: int
    interval: tuple[float, float] | None = None


class Bar(NamedTuple):
    space: str
    text: str
    detail: str
    length: float
    is_best: bool
    interval: tuple[float, float] | None


@dataclass
class Report:
    #: Each measure's unit, "%" or "rho", in the order of the columns.
    measures: dict[str, str] = field(default_factory=dict)
    spaces: dict[str, dict[str, Result]] = field(default_factory=dict)
    missing: dict[str, list[str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, space: str, measure: str, unit: str, result: Result) -> None:
        self.measures[measure] = unit
        self.spaces[space][measure] = result

    def text(self, space: str, measure: str) -> str:
        value = self.spaces[space][measure].value
        return "–" if value is None else f"{value:.1f}%" if self.measures[measure] == "%" else f"{value:.3f}"

    def detail(self, space: str, measure: str) -> str:
        """Return what a reader needs beside the figure: its interval, or how much of the test it rests on."""
        result = self.spaces[space][measure]
        if result.interval:
            return "{:.1f}–{:.1f}".format(*result.interval)
        return f"{result.answered:,} of {result.total:,}" if result.answered < result.total else ""

    def bars(self, measure: str) -> list[Bar]:
        """Return the scores on a scale from 0 to 100, which stands for a perfect score."""
        values = {space: results[measure].value or 0 for space, results in self.spaces.items()}
        scale = 1 if self.measures[measure] == "%" else 100
        best = max(values.values()) if len(set(values.values())) > 1 else None
        return [
            Bar(
                space,
                self.text(space, measure),
                self.detail(space, measure),
                max(0, value * scale),
                value == best,
                self.spaces[space][measure].interval,
            )
            for space, value in values.items()
        ]

    def to_json(self) -> dict[str, Any]:
        # PostgreSQL sorts the keys of a JSON object, so the order is given apart.
        return {"format": 1, **asdict(self), "rows": list(self.spaces), "columns": list(self.measures)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        spaces = {
            space: {measure: Result(**result) for measure, result in stored["spaces"][space].items()}
            for space in stored["rows"]
        }
        return cls(
            {name: stored["measures"][name] for name in stored["columns"]},
            spaces,
            stored["missing"],
            stored["warnings"],
        )
