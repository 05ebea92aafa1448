"""Tables of word variables, such as frequency or age of acquisition: a column of words, and a column for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from norms.formats import headers, limits, vocabulary
from norms.formats.cells import doubts, is_missing, mostly_numbers, number, tidy, too_long
from norms.formats.files import read_table
from norms.formats.finding import likeliest_header, select
from norms.formats.headers import best_fits, plain
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, Outline, Report, quoted
from norms.formats.sheet import Grid, Sheet, cut, filled, row_text
from norms.labels import MAX_LABEL_LENGTH, make_label, split_label

MAX_VARIABLES = 500
_MOST_MISSING_MARKS = 3

Value = float | str


class WordCells(NamedTuple):
    label: str
    line: int
    cells: Sequence[Value | None]


@dataclass
class VariableTable:
    names: tuple[str, ...]
    rows: list[WordCells]
    warnings: list[str] = field(default_factory=list)
    outline: Outline = field(default_factory=Outline)


def parse_variables(data: bytes, options: ReadOptions = NO_OPTIONS) -> VariableTable:
    """Read a table of word variables. `options.concept` names the column of words."""
    options.refuse("word variables", "word", "true", "false")
    table, report = read_table(data, options, partial(_read_sheet, options=options), "variables")
    table.warnings, table.outline = report.warnings, report.outline
    return table


def typed_cells(cells: Sequence[str]) -> list[Value | None]:
    """Return numbers if the column holds them, beside perhaps a few marks such as `#DIV/0!`, and otherwise text."""
    others = {cell.strip() for cell in set(cells) if number(cell) is None and not is_missing(cell)}
    are_marks = all(cell.startswith("#") or not any(map(str.isdigit, cell)) for cell in others)
    if not others or (len(others) <= _MOST_MISSING_MARKS and are_marks and mostly_numbers(cells)):
        return [*map(number, cells)]
    # In a column of text, `none` and `-` may be values. `NA` is still how R writes a gap.
    return [None if cell.strip() in ("", "NA", "#N/A") else tidy(cell) for cell in cells]


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> VariableTable:
    grid = select(cut(sheet, _header_row(sheet, options), report), options, report)
    if not grid.rows:
        raise NoTableError("The table has a header but no words.")
    report.outline.layout = "variables"
    roles = report.outline.roles = _roles(grid, options)
    labels = _labels(grid, roles, report)
    indexes = _variable_columns(grid, roles, report)
    limits.check_count(len(indexes), MAX_VARIABLES, "variables")
    names = grid.distinct_names(indexes)
    columns = [_values(grid, index, report) for index in indexes]
    report.raise_for_bad_rows()
    if not indexes:
        raise NoTableError("The table has words but no variable: add a column with a name and a value for each word.")
    rows = [WordCells(*row) for row in zip(labels, grid.lines, zip(*columns, strict=True), strict=True)]
    return VariableTable(tuple(" ".join(tidy(name).split())[:100] for name in names), rows)


def _header_row(sheet: Sheet, options: ReadOptions) -> int:
    if max(map(len, map(filled, sheet.rows[:1000]))) < 2:
        raise NoTableError("The file has one column only; it needs 'word', and a column for each variable.")
    at = likeliest_header(sheet, options)
    row = sheet.rows[at]
    looks_like_names = headers.word_columns(row, options.concept) or all(number(cell) is None for cell in row)
    if not (looks_like_names if sheet.has_header is None else sheet.has_header):
        cause = f"The table starts at {row_text(sheet.lines[at], row)} without a header"
        raise NoTableError(f"{cause}: add a first row with 'word' and a name for each variable.")
    return at


def _roles(grid: Grid, options: ReadOptions) -> dict[str, int]:
    if options.concept is not None:
        word = headers.chosen(grid, options.concept, "concept")
    else:
        texts = grid.text_columns()
        named = [index for index in headers.word_columns(grid.names) if index in texts]
        if (found := headers.only(grid, named or texts[:1], "concept")) is None:
            raise NoTableError(f"No column holds words, as {headers.columns_are(grid)}; head one 'word'.")
        word = found
    others = {role: fits[0] for role in ("sense", "definition") if (fits := best_fits(grid.names, role, [word]))}
    return {"concept": word} | {role: at for role, at in others.items() if not mostly_numbers(grid.column(at))}


def _labels(grid: Grid, roles: dict[str, int], report: Report) -> list[str]:
    """Return each row's label, and drop the rows that hold no word."""
    labels, kept = [], []
    if _ends_in_totals(grid, roles["concept"]):
        report.note("Skipped totals", row_text(grid.lines.pop(), grid.rows.pop()))
    for at, (line, row) in enumerate(zip(grid.lines, grid.rows, strict=True)):
        label, sense = tidy(row[roles["concept"]]), tidy(row[roles["sense"]]) if "sense" in roles else ""
        if not label:
            report.note("Skipped rows that hold no word", row_text(line, row))
            continue
        if sense and not sense.isdecimal() and sense != "NA" and not split_label(label)[1]:
            label = make_label(label, sense)
        if len(label) > MAX_LABEL_LENGTH:
            report.bad_row(line, too_long("word", label))
        labels.append(label)
        kept.append(at)
    grid.keep_rows(kept)
    return labels


def _ends_in_totals(grid: Grid, word: int) -> bool:
    """Tell whether the last row sums up a column. "Total" is also a word that has variables."""
    if len(grid.rows) < 3 or plain(grid.rows[-1][word]) not in vocabulary.TOTALS:
        return False
    columns = ([number(cell) or 0 for cell in grid.column(index)] for index in range(len(grid.names)))
    return any(last and math.isclose(last, sum(others), rel_tol=1e-3) for *others, last in columns)


def _variable_columns(grid: Grid, roles: dict[str, int], report: Report) -> list[int]:
    if "definition" in roles:
        report.note("Left out, as a definition is not a variable", quoted(grid.name(roles["definition"])))
    indexes = []
    for index, name in enumerate(grid.names):
        if index in roles.values():
            continue
        cells = grid.column(index)
        if all(map(is_missing, cells)):
            report.note_any("Left out columns with no value", [quoted(name)] * bool(name.strip()))
        elif plain(name) in vocabulary.ROW_NUMBERS | {""} and _counts_rows(cells):
            report.note("Left out a column of row numbers", quoted(grid.name(index)))
        else:
            indexes.append(index)
    return indexes


def _counts_rows(cells: list[str]) -> bool:
    numbers = [*map(number, cells)]
    return any(numbers == [*range(start, start + len(cells))] for start in (0, 1))


def _values(grid: Grid, index: int, report: Report) -> list[Value | None]:
    cells, name = grid.column(index), quoted(grid.name(index))
    values = typed_cells(cells)
    odd = [
        f"line {line} {quoted(cell)}"
        for line, cell in zip(grid.lines, cells, strict=True)
        if number(cell) is None and not is_missing(cell)
    ]
    if any(isinstance(value, str) for value in values):
        if mostly_numbers(cells):
            report.note(f"{name} was kept as text, since these cells are not numbers", *odd)
        return values
    report.note_any(f"Left empty under {name}, as they are not numbers", odd)
    doubtful = doubts(set(cells), grid.separator)
    for line, cell in zip(grid.lines, cells, strict=True) if doubtful else ():
        if cell in doubtful:
            report.bad_row(line, doubtful[cell])
    return values
