"""One table of text, whatever kind of file it came from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from norms.formats import limits
from norms.formats.cells import mostly_numbers
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, Report, advice, quoted

HEADER_SEARCH_ROWS = 40
PREVIEW_COLUMNS = 60
_FIRST_ROWS, _LAST_ROWS = 6, 2
_ROWS_AFTER_A_FENCE = 3


@dataclass
class Sheet:
    """The rows that are not empty, each with its line number in the file."""

    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    separator: str | None = None  # None in a workbook
    has_header: bool | None = None  # set where the user has said whether the first row is the header

    @property
    def top(self) -> list[list[str]]:
        """The rows that may be the header."""
        return self.rows[: HEADER_SEARCH_ROWS if self.has_header is None else self.has_header]

    def keep_rows(self, indexes: Sequence[int]) -> None:
        self.lines, self.rows = [self.lines[i] for i in indexes], [self.rows[i] for i in indexes]

    @classmethod
    def of(cls, numbered_rows: Iterable[tuple[int, list[str]]], separator: str | None = None) -> Self:
        sheet = cls(separator=separator)
        for line, row in numbered_rows:
            if any(map(str.strip, row)):
                sheet.lines.append(line)
                sheet.rows.append(row)
        return sheet


@dataclass
class Grid:
    """A sheet cut into its header and a body in which every row is as wide as the header."""

    names: list[str]
    lines: list[int]
    rows: list[list[str]]
    separator: str | None = None
    header_line: int = 0  # 0 where there is no header
    word: int | None = None  # the column that was added to hold the user's one word
    is_own_export: bool = False  # Normsmith's table of votes or of answers

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def values(self, index: int) -> set[str]:
        """Return a column's different cells, in lower case."""
        return {cell.strip().lower() for cell in set(self.column(index))}

    def name(self, index: int) -> str:
        return self.names[index].strip() or f"column {index + 1}"

    def text_columns(self) -> list[int]:
        columns = enumerate(map(self.column, range(len(self.names))))
        return [index for index, cells in columns if filled(cells) and not mostly_numbers(cells)]

    def distinct(self, *indexes: int) -> int:
        """Count the different rows, going by these columns alone."""
        return len(set(zip(*map(self.column, indexes), strict=True)))

    def distinct_names(self, indexes: Sequence[int]) -> tuple[str, ...]:
        names: dict[str, None] = {}
        for index in indexes:
            name = self.name(index).replace("\0", "")
            names[f"{name} (column {index + 1})" if name in names else name] = None
        return tuple(names)

    def keep_rows(self, indexes: Sequence[int]) -> None:
        self.lines, self.rows = [self.lines[i] for i in indexes], [self.rows[i] for i in indexes]

    def empty_columns(self, indexes: Iterable[int]) -> None:
        """Empty these columns. They stay in place, so that the others keep their numbers."""
        for index in indexes:
            for row in (self.names, *self.rows):
                row[index] = ""

    def show_in(self, report: Report) -> None:
        outline = report.outline
        top = [_excerpt(row) for row in (self.names, *self.rows[:_FIRST_ROWS])]
        width = max((index + 1 for row in top for index, cell in enumerate(row) if cell.strip()), default=0)
        outline.columns = [self.name(index) for index in range(width)]
        outline.first_rows = [row[:width] for row in top[1:]]
        outline.header_line, outline.first_lines = self.header_line, self.lines[:_FIRST_ROWS]
        last = range(_FIRST_ROWS, len(self.rows))[-_LAST_ROWS:]
        above = [each for each in outline.outer_rows if self.lines and each[0] < self.lines[0]]
        outline.outer_rows = above + [(self.lines[at], _excerpt(self.rows[at])) for at in last]


def _excerpt(row: list[str]) -> list[str]:
    return [cell[:80] for cell in row[:PREVIEW_COLUMNS]]


def filled(row: Iterable[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def row_text(line: int, row: list[str]) -> str:
    return f"line {line} {quoted(', '.join(filled(row)[:8]))}"


def apply_row_options(sheet: Sheet, options: ReadOptions, report: Report) -> None:
    """Leave out the rows that the user skips, and those above the header if the user has named it."""
    if skipped := set(options.skip_row):
        if beyond := [line for line in skipped if not 0 < line <= sheet.lines[-1]]:
            cause = f"There is no line {beyond[0]} to skip; give one from 1 to {sheet.lines[-1]}"
            raise NoTableError(advice(cause, "--skip-row"))
        numbered = zip(sheet.lines, sheet.rows, strict=True)
        report.note_any("Skipped, as asked", (row_text(*each) for each in numbered if each[0] in skipped))
        sheet.keep_rows([at for at, line in enumerate(sheet.lines) if line not in skipped])
        if not sheet.rows:
            raise NoTableError(advice("Every row is skipped; skip fewer", "--skip-row"))
    if options.header_row is not None:
        sheet.has_header = options.header_row > 0
    if options.header_row:
        if options.header_row not in sheet.lines:
            cause = f"Line {options.header_row} is empty, skipped or past the end; name another as the header"
            raise NoTableError(advice(cause, "--header-row"))
        at = sheet.lines.index(options.header_row)
        _note_rows_above(sheet, at, report)
        sheet.keep_rows(range(at, len(sheet.rows)))


def _note_rows_above(sheet: Sheet, at: int, report: Report) -> None:
    above = list(zip(sheet.lines[:at], sheet.rows[:at], strict=True))
    report.note_any("Skipped above the table", (row_text(*each) for each in above))
    report.outline.outer_rows += [(line, _excerpt(row)) for line, row in above[-_FIRST_ROWS:]]


def cut(sheet: Sheet, at: int, report: Report, *, has_header: bool = True) -> Grid:
    """Cut out the table whose header, or else first row, is row `at`. The user's word on the header comes first."""
    if sheet.has_header is not None:
        at, has_header = 0, sheet.has_header
    _note_rows_above(sheet, at, report)
    start = at + has_header
    grid = Grid(list(sheet.rows[at]), sheet.lines[start:], sheet.rows[start:], sheet.separator)
    _end_at_closing_fence(grid, report)
    if has_header:
        grid.header_line = sheet.lines[at]
        _drop_repeated_headers(grid, report)
        if _has_row_names(grid):
            grid.names.insert(0, "")
    else:
        grid.names = [""] * len(grid.names)
    _even_out(grid, report)
    grid.show_in(report)
    return grid


def cut_ragged(sheet: Sheet, at: int, report: Report) -> Grid:
    """Cut out a table that has no header, and whose rows may differ in length."""
    width = max(map(len, sheet.rows))
    limits.check_shape(rows=len(sheet.rows), columns=width)
    sheet.rows = [row + [""] * (width - len(row)) for row in sheet.rows]
    return cut(sheet, at, report, has_header=False)


def _has_row_names(grid: Grid) -> bool:
    """Tell whether the header lacks its corner and each row starts with a name, as R's write.table has it."""
    width = len(grid.names) + 1
    return (
        len(grid.rows) > 1
        and all(len(row) == width and row[-1].strip() for row in grid.rows)
        and len(set(grid.column(0))) == len(grid.rows)
    )


def _end_at_closing_fence(grid: Grid, report: Report) -> None:
    """End the table at the code fence that closes it, if it was copied from a chat."""
    last = range(1, len(grid.rows))[-_ROWS_AFTER_A_FENCE - 1 :]
    if fences := [at for at in last if filled(grid.rows[at]) == ["```"]]:
        end = fences[-1]
        report.note_any("Skipped below the table", map(row_text, grid.lines[end + 1 :], grid.rows[end + 1 :]))
        del grid.lines[end:], grid.rows[end:]


def _drop_repeated_headers(grid: Grid, report: Report) -> None:
    """Drop the later headers of files that were joined, and put each file's columns in the first one's order."""
    names = [name.strip().lower() for name in grid.names]
    words = {name for name in names if any(map(str.isalpha, name))}
    spellings = {form for name in grid.names for form in (name, name.lower(), name.upper(), name.title())}
    spellings = {form for form in spellings if form.strip().lower() in words}
    if len(names) < 2 or all(map(spellings.isdisjoint, grid.rows)):
        return
    order: list[int] | None = None
    kept = []
    for at, (line, row) in enumerate(zip(grid.lines, grid.rows, strict=True)):
        cells = [] if spellings.isdisjoint(row) else [cell.strip().lower() for cell in row]
        if cells and sorted(filled(cells)) == sorted(filled(names)):
            order = _order_of(names, cells)
            report.note("Skipped repeats of the header", f"line {line}")
            if order:
                report.note("Read the columns in another order, as a new header gives them", f"from line {line}")
            continue
        if _is_other_header(cells, names, words):
            report.bad_row(line, "it is a second header with other columns; import each table as a file of its own")
        if order:
            grid.rows[at] = [row[index] if index < len(row) else "" for index in order] + row[len(order) :]
        kept.append(at)
    grid.keep_rows(kept)


def _order_of(names: list[str], cells: list[str]) -> list[int] | None:
    """Return where each of the first header's columns stands under a later one, or None if nothing has moved."""
    places = defaultdict(list)
    for index, cell in reversed(list(enumerate(cells + [""] * (len(names) - len(cells))))):
        places[cell].append(index)
    order = [places[name].pop() for name in names]
    return None if order == list(range(len(names))) else order


def _is_other_header(cells: list[str], names: list[str], words: set[str]) -> bool:
    shared = words.intersection(cells)
    if len(shared) < 2 or len(shared) * 2 <= len(words) or not all(any(map(str.isalpha, c)) for c in filled(cells)):
        return False
    return any(cells.index(word) != names.index(word) for word in shared)


def _even_out(grid: Grid, report: Report) -> None:
    width = len(grid.names)
    for index, row in enumerate(grid.rows):
        if len(row) == width:
            continue
        if filled(row[width:]):
            cause = f"it has more cells than the table's {width} columns; put text that holds a separator in quotes"
            report.bad_row(grid.lines[index], cause)
        grid.rows[index] = row[:width] + [""] * (width - len(row))
