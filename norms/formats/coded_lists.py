"""Coded lists: a row for each feature that a participant gave for a word."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from norms.formats.cells import NONE, is_empty_box
from norms.formats.files import read_bytes, read_table
from norms.formats.finding import fill_down, find_grid
from norms.formats.headers import SURE_QUALIFIED, columns_are, fit
from norms.formats.long import questions
from norms.formats.long.columns import Columns, label_columns, person_column
from norms.formats.long.rows import labels_in, tidy_rows
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, Report, question, quoted
from norms.formats.sheet import Grid, Sheet

# It stands in an empty cell while the rows are tidied, since a row with no feature would be dropped there.
_NO_FEATURE = "(no feature was coded)"


class CodedListTable(NamedTuple):
    #: Concept, participant and feature. The feature is "" where an answer names none: its author is still a lister.
    rows: list[tuple[str, str, str]]
    warnings: list[str]


def read_coded_lists(path: Path | str, options: ReadOptions = NO_OPTIONS) -> CodedListTable:
    return parse_coded_lists(read_bytes(path), options)


def parse_coded_lists(data: bytes, options: ReadOptions = NO_OPTIONS) -> CodedListTable:
    """Read what the `code` command and the export of answers write, or a lab's own table with those columns."""
    options.refuse("coded lists", "frequency", "min_frequency", "transpose", "true", "false", "count_rows")
    rows, report = read_table(data, options, partial(_read_sheet, options=options), "coded lists")
    return CodedListTable(rows, report.warnings)


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> list[tuple[str, str, str]]:
    grid = find_grid(sheet, options, report)
    columns = label_columns(grid, options, report)
    person = columns.participant = person_column(grid, options, [columns.concept, *columns.features])
    if person is None:
        cause = f"Coded lists must say who listed each feature, but {columns_are(grid)}"
        raise NoTableError(question(cause, ("name the column of participants", "--participant")))
    columns.show_in(report)
    report.outline.layout = "responses"
    if not grid.is_own_export:
        _ask_about_doubts(grid, columns, options)

    fill_down(grid, columns.concept, report)
    fill_down(grid, person, report)
    for row in grid.rows:
        is_uncoded = all(is_empty_box(row[index]) for index in columns.features)
        if is_uncoded and row[columns.concept].strip() and row[person].strip():
            row[columns.features[0]] = _NO_FEATURE
    tidy_rows(grid, columns, report, options.split or NONE)
    concepts = labels_in(grid, columns.concept, "concept", report)
    people = labels_in(grid, person, "participant", report)
    features = labels_in(grid, columns.features[0], "feature", report)
    for line, name in zip(grid.lines, people, strict=True):
        if not name:
            report.bad_row(line, "the feature has no participant")
    report.raise_for_bad_rows()
    return list(zip(concepts, people, ("" if label == _NO_FEATURE else label for label in features), strict=True))


def _ask_about_doubts(grid: Grid, columns: Columns, options: ReadOptions) -> None:
    questions.refuse_votes(grid, columns)
    questions.refuse_votes_as_answers(grid, columns)
    name = grid.names[columns.features[0]]
    if options.feature is None and fit(name, "answer") >= SURE_QUALIFIED:
        cause = f"The column {quoted(name)} seems to hold answers that nobody has coded"
        raise NoTableError(question(cause, ("code them first", "code"), ("name the column of features", "--feature")))
    grid.empty_columns(columns.free(grid, "answer"))  # what people typed, beside its code
    questions.ask_about_leftovers(grid, columns, options)
    questions.ask_about_splitting(grid, columns, options)
