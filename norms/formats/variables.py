"""Tables of word variables, such as frequency or age of acquisition: a column of words, and a column for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from norms.formats import delimited, headers, limits, vocabulary
from norms.formats.cells import doubts, is_missing, mostly_numbers, number, tidy, too_long
from norms.formats.files import parts_of, read_one
from norms.formats.finding import select
from norms.formats.headers import HEADER_SEARCH_ROWS, best_fits, plain
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, Outline, Report, quoted
from norms.formats.sheet import Grid, Sheet, cut, filled, row_text
from norms.labels import MAX_LABEL_LENGTH, make_label, split_label

MAX_VARIABLES = 500
_WORD_NAMES = {"string", "label", "name", "spelling", "ortho"}  # LexOPS, and the lexicon projects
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
    """Of the options, `concept` names the column of words. Raises `ReadError`."""
    parts = parts_of(data, options.encoding, delimited.parse)
    table, report = read_one(parts, options.sheet, partial(_read_sheet, options=options), "variables")
    table.warnings, table.outline = report.warnings, report.outline
    return table


def typed_cells(cells: Sequence[str]) -> list[Value | None]:
    """Numbers if the column holds numbers, beside perhaps a few marks such as `?` or `#DIV/0!`. Otherwise text."""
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


def _word_columns(names: Sequence[str], choice: str | int | None) -> list[int]:
    if choice is not None and not headers.is_number(choice):
        return headers.named(names, choice)
    return best_fits(names, "concept") or [index for index, name in enumerate(names) if plain(name) in _WORD_NAMES]


def _header_row(sheet: Sheet, options: ReadOptions) -> int:
    """The first row that is as wide as the table and holds names. A title above it is narrower, or names no column."""
    top = sheet.rows[:HEADER_SEARCH_ROWS]
    width = Counter(len(filled(row)) for row in sheet.rows[:1000]).most_common(1)[0][0]
    wide = [at for at, row in enumerate(top) if len(filled(row)) >= max(width - 1, 1 + bool(row[0].strip()))]
    naming = [at for at in wide[:3] if _word_columns(top[at], options.concept)]
    # A row of data may hold "noun" or "word" too, but seldom without a number.
    without_numbers = [at for at in (*naming, *wide[:1]) if all(number(cell) is None for cell in top[at])]
    if likeliest := without_numbers or naming:
        return likeliest[0]
    if wide:
        cause = f"The table starts at {row_text(sheet.lines[wide[0]], top[wide[0]])} without a header"
        raise NoTableError(f"{cause}: add a first row with 'word' and a name for each variable.")
    raise NoTableError("The file has one column only: a table of variables has 'word', and a column for each variable.")


def _roles(grid: Grid, options: ReadOptions) -> dict[str, int]:
    if options.concept is not None:
        word = headers.chosen(grid, options.concept, "concept")
    else:
        texts = [i for i in range(len(grid.names)) if filled(grid.column(i)) and not mostly_numbers(grid.column(i))]
        named = [index for index in _word_columns(grid.names, None) if index in texts]
        if (found := headers.only(grid, named or texts[:1], "concept")) is None:
            raise NoTableError(f"No column holds words, as {headers.columns_are(grid)}; head one 'word'.")
        word = found
    others = {role: fits[0] for role in ("sense", "definition") if (fits := best_fits(grid.names, role, [word]))}
    return {"concept": word} | {role: at for role, at in others.items() if not mostly_numbers(grid.column(at))}


def _labels(grid: Grid, roles: dict[str, int], report: Report) -> list[str]:
    """Drops the rows that hold no word."""
    labels, kept = [], []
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
