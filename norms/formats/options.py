"""What the user says about a file. The command line, the preview and both APIs all fill in this one record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from norms.formats.report import ReadError, advice


@dataclass(frozen=True)
class ReadOptions:
    """A column is given by its name or by its number, and a row by its line in the file. Both count from 1."""

    concept: str | int | None = None  # or "header", where each word has a column of answers
    feature: str | int | None = None  # or several answer boxes: their shared name, "3,4,5" or "3-5"
    frequency: str | int | None = None  # or several: a matrix's cells, or columns of judgements
    participant: str | int | None = None
    min_frequency: float | None = None
    sheet: str | None = None
    transpose: bool = False
    encoding: str | None = None
    ignore: tuple[str | int, ...] = ()
    where: tuple[str, ...] = ()  # each is COLUMN=VALUE
    count_rows: bool = False
    split: str | None = None  # "auto", "none" or a separator
    header_row: int | None = None  # 0 says that there is no header
    skip_row: tuple[int, ...] = ()
    word: str | None = None  # the one word that the whole table is about
    true: tuple[str, ...] = ()
    false: tuple[str, ...] = ()
    delimiter: str | None = None  # between the columns of a text file

    def __post_init__(self) -> None:
        """Accept what JSON and Python's users give: lists, `ignore="id"`, `false=0`, `where={"group": "A"}`."""
        if isinstance(self.where, Mapping):
            object.__setattr__(self, "where", [f"{column}={value}" for column, value in self.where.items()])
        for name in ("ignore", "where", "true", "false"):
            object.__setattr__(self, name, tuple(map(str, _several(getattr(self, name)))))
        object.__setattr__(self, "skip_row", tuple(map(_line, _several(self.skip_row))))
        if self.header_row is not None:
            object.__setattr__(self, "header_row", _line(self.header_row))

    def refuse(self, things: str, *names: str) -> None:
        """Refuse the named options if they are set, since they would do nothing in a table of `things`."""
        for name in names:
            if getattr(self, name) not in (None, False, (), "", "none"):
                words = name.replace("_", " ")
                cause = f"The setting '{words}' does not apply to {things}; leave it out"
                raise ReadError(advice(cause, f"--{name.replace('_', '-')}"))


def _several(given: Any) -> Iterable[Any]:
    if given is None or given == "":
        return ()
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _line(given: Any) -> int:
    if not str(given).isdecimal():
        raise ReadError("Give a row by the number of its line in the file, counted from 1.")
    return int(given)


NO_OPTIONS = ReadOptions()
