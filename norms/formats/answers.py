"""Raw listing answers: what people typed about each word, before anyone coded it."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Self

from norms.formats import headers
from norms.formats.cells import AUTO, NONE, number, unguard
from norms.formats.files import read_bytes, read_table
from norms.formats.finding import find_grid
from norms.formats.headers import SURE_QUALIFIED, best_fits, fit
from norms.formats.long import questions
from norms.formats.long.columns import Columns, label_columns, person_column
from norms.formats.long.rows import labels_in, tidy_rows
from norms.formats.long.wide import find_word_columns
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import Flag, Message, NoTableError, Outline, Report, advice, question, quoted
from norms.formats.sheet import Grid, Sheet
from norms.formats.surveys import find_survey
from norms.formats.vocabulary import TYPING_COLUMNS

MAX_ANSWER_LENGTH = 5000
_A_DAY_IN_MILLISECONDS, _HIGHEST_COUNT = 86_400_000, 1000


class TypingCounts(NamedTuple):
    """Says how one list was written, in counts and never in keystrokes. Each is None where it was not counted."""

    milliseconds: int | None = None
    untyped_answers: int | None = None
    tab_leaves: int | None = None

    @classmethod
    def of(cls, milliseconds: float | None, untyped: float | None = None, leaves: float | None = None) -> Self:
        """Make counts of what a browser or a file says, whatever its size."""
        limits = [(milliseconds, _A_DAY_IN_MILLISECONDS), (untyped, _HIGHEST_COUNT), (leaves, _HIGHEST_COUNT)]
        return cls(*(None if value is None or value < 0 else round(min(value, most)) for value, most in limits))


class AnswerList(NamedTuple):
    """One person's answers to one word, in the order given, and as typed apart from outer spaces."""

    concept: str
    participant: str  # "" where the file names none
    answers: tuple[str, ...]
    line: int  # of its first answer
    typing: TypingCounts = TypingCounts()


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
    """Read one answer a row, several in a cell, numbered boxes, a column a word, or a survey tool's export."""
    options.refuse("raw answers", "frequency", "min_frequency", "transpose", "true", "false")
    lists, report = read_table(data, options, partial(_read_sheet, options=options), "answers")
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
    """Return how to split the cells: as the user says, or else only where each cell is a whole list."""
    if options.split or not questions.list_in_a_cell(grid, columns):
        return options.split or NONE
    done = "Cells were split at line breaks, semicolons, commas, doubled spaces or full stops"
    report.note(Message(f"{done}; if each is one answer, say so", Flag("--split none")))
    return AUTO


def _find_table(sheet: Sheet, options: ReadOptions, report: Report) -> tuple[Grid, Columns]:
    grid = find_grid(sheet, options, report)
    if wide := find_word_columns(grid, options, report):
        return wide
    try:
        columns = label_columns(grid, options, report, raw_answers=True)
    except NoTableError as error:
        if options.concept or options.word or best_fits(grid.names, "answer"):
            raise
        raise NoTableError(Message(error.summary, _other_places_for_words(grid))) from None
    columns.participant = person_column(grid, options, [columns.concept, *columns.features])
    columns.counts_rows = columns.participant is None
    columns.show_in(report)
    report.outline.layout = "responses"
    if grid.is_own_export:
        _keep_each_answer_once(grid, columns)
        return grid, columns
    if columns.participant is None and not (options.participant or options.count_rows):
        _refuse_norms(grid, columns)
    questions.refuse_votes(grid, columns)
    questions.refuse_votes_as_answers(grid, columns)
    if options.feature is None:
        questions.ask_about_judged_features(grid, columns)
    questions.ask_about_leftovers(grid, replace(columns, verdict=None), options)
    return grid, columns


def _other_places_for_words(grid: Grid) -> Message:
    names = [grid.names[index] for index in grid.text_columns()]
    if sum(not (headers.is_circumstance(name) or fit(name, "participant")) for name in names) > 1:
        return advice(" If each word has a column of answers, say that the header names them", "--concept header")
    return advice(" If the table is about one word, name it and the column of answers", "--word and --feature")


def _keep_each_answer_once(grid: Grid, columns: Columns) -> None:
    """Undo what Normsmith's export does: it guards formulas, and repeats an answer for each feature that it names."""
    places = [headers.named(grid.names, name)[:1] for name in ("concept", "participant", "position")]
    if all(places):
        first = {tuple(row[index] for (index,) in places): at for at, row in reversed(list(enumerate(grid.rows)))}
        grid.keep_rows(sorted(first.values()))
    for row in grid.rows:
        row[columns.features[0]] = unguard(row[columns.features[0]])


def _refuse_norms(grid: Grid, columns: Columns) -> None:
    for index in columns.free(grid, "frequency"):
        if fit(grid.names[index], "frequency") >= SURE_QUALIFIED:
            cause = f"The column {quoted(grid.name(index))} holds frequencies, so these are not raw answers"
            ignore = "ignore that column", f"--ignore {headers.reference(grid, index)}"
            raise NoTableError(question(cause, ("import the file as norms", "import"), ignore))


def _gather(grid: Grid, columns: Columns, rows: list[int], report: Report) -> list[AnswerList]:
    concepts = labels_in(grid, columns.concept, "concept", report)
    named = columns.participant
    people = [""] * len(concepts) if named is None else labels_in(grid, named, "participant", report)
    places = [next(iter(headers.named(grid.names, name)), None) for name in TYPING_COLUMNS]
    lists: dict[tuple[str, str, int], tuple[list[str], int, TypingCounts]] = {}
    for row, line, concept, person, cells in zip(rows, grid.lines, concepts, people, grid.rows, strict=True):
        cell, key = cells[columns.features[0]], (concept, person, 0 if person else row)
        if named is not None and not person:
            report.bad_row(line, "the answer has no participant")
        if len(cell) > MAX_ANSWER_LENGTH:
            report.bad_row(line, f"an answer is longer than {MAX_ANSWER_LENGTH:,} letters, which is the limit")
        if key not in lists:
            time, *counts = (None if place is None else number(cells[place]) for place in places)
            lists[key] = (
                [],
                line,
                TypingCounts.of(columns.milliseconds[row] if columns.milliseconds else time, *counts),
            )
        lists[key][0].append(cell.strip())
    return [AnswerList(*key[:2], tuple(answers), line, typing) for key, (answers, line, typing) in lists.items()]
