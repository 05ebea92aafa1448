"""From a file to norms."""

from functools import partial
from pathlib import Path

from norms.formats import delimited, headers
from norms.formats.cells import mostly_numbers, number_text
from norms.formats.files import parts_of, read_bytes, read_table
from norms.formats.finding import find_grid, is_long
from norms.formats.headers import SURE_QUALIFIED, fit
from norms.formats.long import questions
from norms.formats.long.columns import Columns, label_columns
from norms.formats.long.rows import read_pairs
from norms.formats.long.wide import find_word_columns
from norms.formats.matrix.cells import read_cells
from norms.formats.matrix.shape import find_matrix
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, advice, counted, listing, question, quoted
from norms.formats.sheet import Grid, Sheet
from norms.formats.surveys import find_survey
from norms.formats.table import NormTable, Pair


def read_norms(path: Path | str, options: ReadOptions = NO_OPTIONS) -> NormTable:
    """Read a long table, a table of responses or a matrix. Raises `ReadError` with the cause and the way out."""
    return parse_norms(read_bytes(path), options)


def parse_norms(data: bytes, options: ReadOptions = NO_OPTIONS) -> NormTable:
    if options.true or options.false:
        cause = "Only judgements have values that mean true and false"
        ways_out = ("import the file as judgements", "import-judgements"), ("give none", "leave --true and --false out")
        raise ReadError(question(cause, *ways_out))
    table, report = read_table(data, options, partial(_read_sheet, options=options), "norms")
    table.warnings, table.outline = report.warnings, report.outline
    return table


def read_rows(path: Path | str) -> list[list[str]]:
    """Return the filled rows of a file's first table, for tables that hold something other than norms."""
    parts = parts_of(read_bytes(path), None, delimited.parse)
    return parts[0].load(Report()).rows if parts else []


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> NormTable:
    table = _read_layout(sheet, options, report)
    clean_pairs(table, options, report)
    _note_frequencies(table, report)
    return table


def clean_pairs(table: NormTable, options: ReadOptions, report: Report) -> None:
    """Refuse the table if it has bad rows. Otherwise leave out its zeros, its repeats and what is too rare."""
    report.raise_for_bad_rows()
    table.pairs = without_repeats(_without_zeros(table.pairs, report), report)
    if not table.pairs:
        raise NoTableError("The table holds no pair: every frequency is zero or empty.")
    if options.min_frequency:
        table.pairs = _frequent(table.pairs, options.min_frequency, report)


def _read_layout(sheet: Sheet, options: ReadOptions, report: Report) -> NormTable:
    responses = find_survey(sheet, options, report)
    if not responses:
        grid = find_grid(sheet, options, report)
        responses = find_word_columns(grid, options, report)
    if responses:
        questions.refuse_votes_as_answers(*responses)
        questions.ask_about_splitting(*responses, options)
        return read_pairs(*responses, report, options.split)
    if not is_long(grid, options):
        questions.refuse_rows_of_votes(grid)
        return read_cells(find_matrix(grid, options, report), report)
    columns = find_columns(grid, options, report)
    table = read_pairs(grid, columns, report, options.split)
    is_bare = columns.frequency is None and columns.origin is None and columns.verdict is None
    if is_bare and not (columns.holds_answers or options.frequency):
        questions.ask_about_repeated_pairs(table.pairs)
    return table


def _without_zeros(pairs: list[Pair], report: Report) -> list[Pair]:
    zeros = (f"{pair.text} on line {pair.line}" for pair in pairs if pair.frequency == 0)
    report.note_any("Left out pairs with a frequency of zero", zeros)
    return [pair for pair in pairs if pair.frequency != 0]


def without_repeats(pairs: list[Pair], report: Report) -> list[Pair]:
    first: dict[tuple[str, str, bool], Pair] = {}
    for pair in pairs:
        kept = first.setdefault((pair.concept, pair.feature, pair.verdict is None), pair)
        if kept is pair:
            continue
        if kept.verdict != pair.verdict:
            report.bad_row(pair.line, f"{pair.text} has the opposite verdict on line {kept.line}")
        places = " and ".join(f"line {each.line}{_count_text(each)}" for each in (kept, pair))
        differing = " with different frequencies" if kept.frequency != pair.frequency else ""
        report.note(f"Kept the first row of pairs that come twice{differing}", f"{pair.text} on {places}")
    report.raise_for_bad_rows()
    return list(first.values())


def _count_text(pair: Pair) -> str:
    return f" (frequency {number_text(pair.frequency)})" if pair.frequency else ""


def _note_frequencies(table: NormTable, report: Report) -> None:
    listed = [pair for pair in table.pairs if pair.verdict is None]
    values = {pair.frequency for pair in listed}
    if values == {None}:
        report.note("The table gives no production frequencies, so its pairs are listed without them")
    elif None in values:
        blanks = (f"{pair.text} on line {pair.line}" for pair in listed if pair.frequency is None)
        report.note_any("Listed with no frequency, as the table gives none", blanks)
    if any(value and value % 1 for value in values):
        report.note("Frequencies are proportions or weights rather than counts of people, and were kept as they are")


def _frequent(pairs: list[Pair], least: float, report: Report) -> list[Pair]:
    if not any(pair.frequency for pair in pairs):
        raise ReadError(advice("The table has no frequencies, so give no minimum frequency", "--min-frequency"))
    kept = [pair for pair in pairs if pair.frequency is None or pair.frequency >= least]
    if not kept:
        raise ReadError(advice(f"No pair has a frequency of {least:g} or more; lower the minimum", "--min-frequency"))
    if len(kept) < len(pairs):
        report.note(f"Left out {counted(len(pairs) - len(kept), 'pair')} with a frequency below {least:g}")
        lost = {pair.concept for pair in pairs} - {pair.concept for pair in kept}
        report.note_any("Left out concepts that have no pair as frequent as that", map(quoted, sorted(lost)))
    return kept


def find_columns(grid: Grid, options: ReadOptions, report: Report) -> Columns:
    """Find a long table's columns, and where its frequencies come from: a column, people, rows or nowhere."""
    columns = label_columns(grid, options, report)
    questions.refuse_votes(grid, columns)
    _add_counts(grid, columns, options)
    columns.show_in(report)
    report.outline.layout = "responses" if columns.holds_answers else "long"
    if columns.origin is not None or grid.is_own_export:
        return columns
    if columns.frequency is None:
        if columns.holds_answers:
            questions.refuse_votes_as_answers(grid, columns)
        questions.ask_about_leftovers(grid, columns, options)
    if columns.verdict is None and columns.frequency is None:
        questions.ask_about_splitting(grid, columns, options)
    elif columns.verdict is None:
        questions.ask_about_samples(grid, columns)
    return columns


def _add_counts(grid: Grid, columns: Columns, options: ReadOptions) -> None:
    if columns.frequency is not None and columns.participant is not None:
        raise ReadError("Give either a frequency column or a participant column, not both.")
    if columns.frequency is not None or columns.participant is not None:
        if options.count_rows:
            raise ReadError(advice("Either name a column to take frequencies from, or count rows", "--count-rows"))
        return
    if options.count_rows:
        columns.counts_rows = True
        return
    counts = [] if options.frequency else [i for i in columns.free(grid, "frequency") if _may_count(grid, columns, i)]
    named = [] if options.participant else columns.free(grid, "participant")
    people = [index for index in named if _may_answer(grid, columns, index)]
    if counts and people and questions.tells_repeats_apart(grid, columns, people[0]):
        if not all(grid.values(index) == {"1"} for index in counts):
            names = listing(map(grid.name, (counts[0], people[0])), "or from")
            raise ReadError(advice(f"Frequencies could come from {names}; say which", "--frequency or --participant"))
        counts = []
    columns.frequency = headers.only(grid, counts, "frequency")
    if columns.frequency is None:
        columns.participant = headers.only(grid, people, "participant")


def _may_count(grid: Grid, columns: Columns, index: int) -> bool:
    if fit(grid.names[index], "frequency") >= SURE_QUALIFIED:
        return True
    values = grid.values(index)
    return mostly_numbers(values) and (values == {"1"} or questions.varies_within(grid, columns.concept, index))


def _may_answer(grid: Grid, columns: Columns, index: int) -> bool:
    values = grid.values(index)
    if fit(grid.names[index], "participant") >= SURE_QUALIFIED:
        return headers.holds_ids(grid, index)
    if len(columns.features) > 1:
        return True
    if len(values) == len(grid.rows) and mostly_numbers(values):  # row numbers
        return False
    return questions.tells_repeats_apart(grid, columns, index)
