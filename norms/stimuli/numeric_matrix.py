"""The norms as a matrix that holds nothing but numbers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from norms.errors import UserError
from norms.formats.report import Flag, Message, quoted
from norms.formats.writers.table import Column, Row, Table, rounded
from norms.stimuli.concepts import CONCEPT

VALUES = {
    "frequency": "How many people listed the feature; 0 if it is not listed.",
    "estimate": "The estimated frequency or else the count, on one scale across concepts; 0 if it is not listed.",
    "share": "The share of the concept’s listers who listed the feature, or its estimate; 0 if it is not listed.",
    "binary": "1 if the pair is listed or verified; 0 if it is not known to be true.",
}
EMPTY_ROWS = "Empty rows, for concepts with no production frequencies; binary values cover them"
NO_FREQUENCIES = "These norms have no production frequencies, so every true pair counts as 1."
_ASKED_ONLY = "1 if the pair is listed or verified; 0 if it was judged false; empty if nobody was asked."


class Cell(NamedTuple):
    """What is known of one pair."""

    feature: str
    is_listed: bool
    is_true: bool
    frequency: float | None = None
    listers: int | None = None


def values_for(asked: str | None, *, has_frequencies: bool, has_estimates: bool = False) -> str:
    """Return the values that were asked for. The default is estimates, frequencies or binary, as the norms allow."""
    if asked in ("frequency", "estimate", "share") and not has_frequencies:
        cause = "These norms have no production frequencies"
        raise UserError(Message(cause, ": ask for binary values", Flag("--values binary"), "."))
    return asked or ("estimate" if has_estimates else "frequency" if has_frequencies else "binary")


def check_values(values: str, include_false: bool = False) -> None:
    if values not in VALUES:
        raise UserError(f"There are no values called {quoted(values)}: choose one of {', '.join(VALUES)}.")
    if include_false and values != "binary":
        raise UserError("A rejected pair has no frequency or share: ask for binary values to include those pairs.")


def check_listers(listers: int | None, highest: float, source: str) -> None:
    """For frequencies whose source does not say how many people are behind them."""
    if listers is None:
        cause = f"A share needs to know how many people listed each concept of {source}"
        raise UserError(Message(cause, ": give that number as listers", Flag("--listers"), "."))
    if listers < max(highest, 1):
        raise UserError(f"There cannot be {listers} listers, since a frequency in {source} is {highest:g}: give more.")


def meaning(values: str, include_false: bool) -> str:
    return _ASKED_ONLY if include_false else VALUES[values]


def has_column(cell: Cell, values: str, include_false: bool) -> bool:
    return (cell.is_true or include_false) if values == "binary" else cell.is_listed


def numeric_matrix(
    concepts: Iterable[tuple[str, list[Cell]]], features: Sequence[str], values: str, include_false: bool = False
) -> Table:
    """`features` are those with a cell that `has_column`. A vote never becomes a frequency."""
    place_of = {feature: place for place, feature in enumerate(features, 1)}

    def rows() -> Iterator[Row]:
        for label, cells in concepts:
            shown = [cell for cell in cells if has_column(cell, values, include_false)]
            numbers = [_number(cell, values) for cell in shown]
            # Where nobody has listed features for a word, 0 would claim that nobody thought of them.
            is_zero = not include_false and any(number is not None for number in numbers)
            row: list = [label, *[0 if is_zero else None] * len(features)]
            for cell, number in zip(shown, numbers, strict=True):
                row[place_of[cell.feature]] = number
            yield row

    text = meaning(values, include_false)
    return Table([CONCEPT, *(Column(feature, "number", text) for feature in features)], rows())


def _number(cell: Cell, values: str) -> float | None:
    if values == "binary":
        return int(cell.is_true)
    if cell.frequency is None:
        return None
    if values != "share":
        return rounded(cell.frequency, 12)
    return rounded(cell.frequency / cell.listers) if cell.listers else None
