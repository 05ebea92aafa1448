"""A table on its way out. Its columns describe themselves, so the codebook cannot drift from the data."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

Row = Sequence[Any]


class Column(NamedTuple):
    name: str
    # Frictionless's names. Only a `string` holds what people typed; `any` is a number or one of our own words.
    type: Literal["string", "integer", "number", "boolean", "datetime", "any"]
    description: str = ""


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Iterable[Row]  # None is an empty cell

    def with_constant(self, column: Column, value: str) -> "Table":
        return Table([*self.columns, column], ([*row, value] for row in self.rows))


def plain_number(value: float | None) -> float | None:
    """Return 28 for 28.0, and None for NaN."""
    if value is None or value != value:
        return None
    return int(value) if value % 1 == 0 and abs(value) < 1e15 else value


def truth(value: bool | None) -> str | None:
    return None if value is None else "true" if value else "false"


def rounded(value: float, digits: int = 6) -> float | None:
    """Round a number so far that the order of a sum leaves no trace."""
    return plain_number(round(value, digits))
