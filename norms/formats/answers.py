"""Raw listing answers: what people typed about each word, before anyone coded it."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from norms.formats import delimited, headers
from norms.formats.cells import AUTO, NONE
from norms.formats.files import parts_of, read_bytes, read_one
from norms.formats.finding import find_grid, grid_below_widest_row
from norms.formats.headers import SURE_QUALIFIED, fit
from norms.formats.long import questions
from norms.formats.long.columns import Columns, label_columns
from norms.formats.long.rows import labels_in, tidy_rows
from norms.formats.messages import Flag, Message, advice
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, Outline, ReadError, Report, quoted
from norms.formats.sheet import Grid, Sheet
from norms.formats.surveys import find_survey

MAX_ANSWER_LENGTH = 5000


class AnswerList(NamedTuple):
    """One person's answers to one word, in the order given, and as typed apart from outer spaces."""

    concept: str
    participant: str  # "" where the file names none
    answers: tuple[str, ...]
    line: int  # of its first answer


@dataclass
class AnswerTable:
    lists: list[AnswerList]
    warnings: list[str] = field(default_factory=list)
    outline: Outline = field(default_factory=Outline)

    @cached_property
    def concepts(self) -> list[str]:
        return list(dict.fromkeys(each.concept for each in self.lists))

    @property
    def counts(self) -> dict[str, int]:
        answers = sum(len(each.answers) for each in self.lists)
        return {"concepts": len(self.concepts), "lists": len(self.lists), "answers": answers}


def read_answers(path: Path | str, options: ReadOptions = NO_OPTIONS) -> AnswerTable:
    return parse_answers(read_bytes(path), options)


def parse_answers(data: bytes, options: ReadOptions = NO_OPTIONS) -> AnswerTable:
    """Read one answer a row, several in a cell, numbered boxes, or a survey tool's export. Raises `ReadError`."""
    if options.min_frequency or options.transpose or (options.frequency and not headers.is_none(options.frequency)):
        cause = "Raw answers have no frequencies and are no matrix, so leave those settings out"
        raise ReadError(advice(cause, "--frequency, --min-frequency and --transpose"))
    parts = parts_of(data, options.encoding, delimited.parse)
    lists, report = read_one(parts, options.sheet, partial(_read_sheet, options=options), "answers")
    return AnswerTable(lists, report.warnings, report.outline)


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> list[AnswerList]:
    grid, columns = find_survey(sheet, options, report) or _find_table(sheet, options, report)
    questions.refuse_votes_as_answers(grid, columns)
    if columns.participant is None:
        report.note("No column names the participants, so each row counts as one person's list")
    rows = tidy_rows(grid, columns, report, split_for(grid, columns, options, report))
    lists = _gather(grid, columns, rows, report)
    report.raise_for_bad_rows()
    return lists


def split_for(grid: Grid, columns: Columns, options: ReadOptions, report: Report) -> str:
    """How to split the cells: as the user says, or else only where each cell is a whole list."""
    if options.split or not questions.list_in_a_cell(grid, columns):
        return options.split or NONE
    done = "Cells were split at line breaks, semicolons, commas, doubled spaces or full stops"
    report.note(Message(f"{done}; if each is one answer, say so", Flag("--split none")))
    return AUTO


def _find_table(sheet: Sheet, options: ReadOptions, report: Report) -> tuple[Grid, Columns]:
    grid = find_grid(sheet, options, report) or grid_below_widest_row(sheet, options, report)
    columns = label_columns(grid, options, report, raw_answers=True)
    questions.refuse_votes(grid, columns)
    questions.refuse_verdicts(grid, columns)
    if not options.participant and not options.count_rows:
        people = [i for i in columns.free(grid, "participant") if _names_people(grid, i)]
        columns.participant = headers.only(grid, people, "participant")
        if columns.participant is None:
            _refuse_norms(grid, columns)
            questions.ask_about_participants(grid, columns)
    columns.counts_rows = columns.participant is None
    columns.show_in(report)
    report.outline.layout = "responses"
    return grid, columns


def _names_people(grid: Grid, index: int) -> bool:
    is_sure = fit(grid.names[index], "participant") >= SURE_QUALIFIED
    return grid.values(index) != {""} and (is_sure or not questions.counts_rows(grid, index))


def _refuse_norms(grid: Grid, columns: Columns) -> None:
    for index in columns.free(grid, "frequency"):
        if fit(grid.names[index], "frequency") >= SURE_QUALIFIED:
            raise NoTableError(
                Message(
                    f"The column {quoted(grid.name(index))} holds frequencies, so these are not raw answers; ",
                    "import the file as norms",
                    Flag("import"),
                    advice(", or ignore that column", "--ignore"),
                )
            )


def _gather(grid: Grid, columns: Columns, rows: list[int], report: Report) -> list[AnswerList]:
    concepts = labels_in(grid, columns.concept, "concept", report)
    named = columns.participant
    people = [""] * len(concepts) if named is None else labels_in(grid, named, "participant", report)
    lists: dict[tuple[str, str, int], tuple[list[str], int]] = {}
    for row, line, concept, person, cell in zip(
        rows, grid.lines, concepts, people, grid.column(columns.features[0]), strict=True
    ):
        if named is not None and not person:
            report.bad_row(line, "the answer has no participant")
        if len(cell) > MAX_ANSWER_LENGTH:
            report.bad_row(line, f"an answer is longer than {MAX_ANSWER_LENGTH:,} letters, which is the limit")
        answers, _ = lists.setdefault((concept, person, 0 if person else row), ([], line))
        answers.append(cell.strip())
    return [
        AnswerList(concept, person, tuple(answers), line) for (concept, person, _), (answers, line) in lists.items()
    ]
