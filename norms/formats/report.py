"""What a reader has to say: notes on all that it left out or merged, and every row that it could not read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from norms.errors import UserError

_EXAMPLES = 12
_PROBLEMS_KEPT = 1000


class Problem(NamedTuple):
    line: int
    cause: str


@dataclass
class Outline:
    """How a table was understood, for a person to check and correct."""

    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    layout: str = ""  # long, responses, votes, matrix or transposed
    columns: list[str] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)  # columns count from 0
    feature_columns: list[int] = field(default_factory=list)  # more than one where answers have a box each
    judgement_columns: list[int] = field(default_factory=list)
    ignored: list[int] = field(default_factory=list)
    first_rows: list[list[str]] = field(default_factory=list)
    header_line: int = 0  # 0 where there is no header
    first_lines: list[int] = field(default_factory=list)  # one for each of `first_rows`
    # Titles and totals hide above the header and at the end. Each of those rows comes with its line.
    outer_rows: list[tuple[int, list[str]]] = field(default_factory=list)
    values: dict[str, bool | None] = field(default_factory=dict)  # each kind of judgement, and its meaning


class ReadError(UserError):
    """The only error that a reader raises."""

    def __init__(self, summary: str, problems: Iterable[Problem] = ()) -> None:
        self.summary, self.problems, self.outline = summary, sorted(problems), Outline()
        rows = (Message(f"\n  line {line}: ", cause) for line, cause in self.problems)
        super().__init__(Message(summary, *rows))


class NoTableError(ReadError):
    """This sheet is not recognisably what was asked for. Another in the same file may be."""


class Report:
    def __init__(self) -> None:
        self.outline = Outline()
        self._notes: dict[str, list[str]] = {}
        self._counts: dict[str, int] = {}
        self._problems: dict[int, str] = {}

    def note(self, heading: str, *cases: str) -> None:
        """Add cases under a heading. They make one warning, which counts them all and shows the first few."""
        shown = self._notes.setdefault(heading, [])
        shown.extend(cases[: _EXAMPLES - len(shown)])
        self._counts[heading] = self._counts.get(heading, 0) + len(cases)

    def note_any(self, heading: str, cases: Iterable[str]) -> None:
        """Note the cases, and nothing at all if there are none."""
        for case in cases:
            self.note(heading, case)

    def bad_row(self, line: int, cause: str) -> None:
        self._problems.setdefault(line, cause)

    def raise_for_bad_rows(self) -> None:
        if not self._problems:
            return
        count = len(self._problems)
        summary = f"{counted(count, 'row')} cannot be read; mend {'it' if count == 1 else 'them'} and try again"
        summary += f" (these are the first {_PROBLEMS_KEPT:,})." if count > _PROBLEMS_KEPT else "."
        raise ReadError(summary, [Problem(*item) for item in sorted(self._problems.items())[:_PROBLEMS_KEPT]])

    @property
    def warnings(self) -> list[str]:
        return [_warning(heading, cases, self._counts[heading]) for heading, cases in self._notes.items()]


def _warning(heading: str, cases: list[str], count: int) -> str:
    if not cases:
        return Message(heading, ".")
    rest = f"; and {count - len(cases):,} more" if count > len(cases) else ""
    return Message(heading, f" ({count:,})" if count > 1 else "", f": {'; '.join(cases)}{rest}.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """Quote a user's text for a message: short, on one line, and with nothing that a terminal would obey."""
    shown = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text[:60])
    return f"'{shown}{'…' if len(text) > 60 else ''}'"


def listing(texts: Iterable[str], joiner: str = "and") -> str:
    *first, last = [quoted(text) for text in texts]
    if len(first) >= _EXAMPLES:
        first, last = first[:_EXAMPLES], f"{len(first) + 1 - _EXAMPLES:,} more"
    return f"{', '.join(first)} {joiner} {last}" if first else last


class Flag(str):
    """The command line's way to do what a message advises, such as `--sheet`."""


class Message(str):
    """The text with each `Flag` among its parts in brackets. `without_flags` gives the text for a page."""

    page_text: str

    def __new__(cls, *parts: str) -> Self:
        message = super().__new__(cls, "".join(f" ({part})" if isinstance(part, Flag) else part for part in parts))
        message.page_text = "".join(without_flags(part) for part in parts if not isinstance(part, Flag))
        return message


def without_flags(text: str) -> str:
    return text.page_text if isinstance(text, Message) else text


def advice(text: str, flag: str) -> Message:
    """Build a sentence that ends in a way out, which the command line has a flag for."""
    return Message(text, Flag(flag), ".")


def question(cause: str, *ways_out: tuple[str, str]) -> Message:
    """Build a sentence that names a cause and then each way out, with its flag."""
    parts: list[str] = [cause]
    for at, (way, flag) in enumerate(ways_out):
        joiner = "; " if at == 0 else ", or " if at == len(ways_out) - 1 else ", "
        parts += [joiner, way, Flag(flag)]
    return Message(*parts, ".")
