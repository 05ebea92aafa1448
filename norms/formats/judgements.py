"""True/false judgements that were made elsewhere, and tables that map their features to a project's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product

from norms.formats import delimited, headers, vocabulary
from norms.formats.cells import is_missing, number, tidy, too_long
from norms.formats.files import parts_of, read_one
from norms.formats.finding import fill_down
from norms.formats.long import questions
from norms.formats.long.columns import Columns, label_columns
from norms.formats.long.rows import read_pairs
from norms.formats.matrix.cells import Meaning, read_cells
from norms.formats.matrix.shape import find_matrix
from norms.formats.messages import Flag, Message, advice
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.reading import find_long_grid, without_repeats
from norms.formats.report import NoTableError, ReadError, Report, counted, quoted
from norms.formats.sheet import Grid, Sheet, filled
from norms.formats.table import NormTable, Pair
from norms.formats.votes import Rule, Vote, decided_pairs
from norms.labels import MAX_LABEL_LENGTH, label_key

# A feature is true of a concept if it is true of all or most of its kind.
_TRUE_WORDS = vocabulary.YES | {"verified", "all", "most"}
_FALSE_WORDS = vocabulary.NO | {"rejected", "some", "few"}


def parse_judgements(
    data: bytes,
    options: ReadOptions = NO_OPTIONS,
    feature_map: Mapping[str, str] | None = None,
    rule: Rule | None = None,
) -> NormTable:
    """A matrix or a long table of true and false. In a long table, `options.frequency` names the judgements.

    Where several people judged a pair, in a row or a column each, `rule` gives its verdict.
    """
    if options.min_frequency or options.split:
        cause = "Judgements have no frequencies and no lists to split, so leave those settings out"
        raise ReadError(advice(cause, "--min-frequency and --split"))
    read = partial(_read_sheet, options=options, feature_map=feature_map or {}, rule=rule)
    table, report = read_one(parts_of(data, options.encoding, delimited.parse), options.sheet, read, "judgements")
    table.warnings, table.outline = report.warnings, report.outline
    return table


def as_judgement(cell: str) -> Meaning:
    word, value = cell.strip().lower(), number(cell)
    if value == 1 or word in _TRUE_WORDS:
        return None, True
    if value == 0 or word in _FALSE_WORDS:
        return None, False
    if is_missing(cell) or (value or 0) < 0 or word in vocabulary.UNDECIDED:
        return None
    raise ValueError("is neither true (1) nor false (0)")


def _read_sheet(
    sheet: Sheet, report: Report, options: ReadOptions, feature_map: Mapping[str, str], rule: Rule | None
) -> NormTable:
    if grid := find_long_grid(sheet, options, report):
        table = _read_long(grid, options, feature_map, rule, report)
    else:
        matrix = find_matrix(sheet, options, report)
        _read_none_as_no(matrix.grid, matrix.values, report)
        table = read_cells(matrix, report, as_judgement)
        _note_unjudged(len(matrix.values) * len(matrix.grid.rows) - len(table.pairs), report)
        _rename_features(table, feature_map, report)
    report.raise_for_bad_rows()
    if not table.pairs:
        raise NoTableError("The table holds no judgement: no cell is 1 or 0, or true or false.")
    table.pairs = without_repeats(table.pairs, report)
    return table


def _note_unjudged(count: int, report: Report) -> None:
    if count:
        report.note(f"Left out {counted(count, 'pair')} with no judgement: an empty cell, or a number below zero")


def _read_none_as_no(grid: Grid, indexes: list[int], report: Report) -> None:
    """Beside "all", "most" and "some", "none" is an answer. Elsewhere it is how Python writes an empty cell."""
    if not any(grid.values(index) & (vocabulary.QUANTIFIERS - {"none"}) for index in indexes):
        return
    report.note("'All' and 'most' were read as yes, and 'some', 'few' and 'none' as no")
    for row, index in product(grid.rows, indexes):
        if row[index].strip().lower() == "none":
            row[index] = "no"


def _read_long(
    grid: Grid, options: ReadOptions, feature_map: Mapping[str, str], rule: Rule | None, report: Report
) -> NormTable:
    columns = label_columns(grid, replace(options, frequency=None), report)
    indexes = _judgement_columns(grid, columns, options)
    rater = _rater_column(grid, columns, options)
    report.outline.roles = columns.roles | {"frequency": indexes[0]} | ({} if rater is None else {"participant": rater})
    report.outline.judgement_columns = indexes
    _read_none_as_no(grid, indexes, report)
    if rater is not None:
        fill_down(grid, rater, report)
    rows = dict(zip(grid.lines, grid.rows, strict=True))
    table = read_pairs(grid, replace(columns, verdict=None, participant=None), report)
    _rename_features(table, feature_map, report)
    votes = [vote for pair in table.pairs for vote in _votes(pair, rows[pair.line], indexes, rater, report)]
    if rater is None and len(indexes) == 1 and not options.count_rows:
        judged = [vote.pair._replace(verdict=vote.answer) for vote in votes if vote.answer is not None]
        _note_unjudged(len(table.pairs) - len(judged), report)
        _ask_about_voters(judged)
        table.pairs = judged
        return table
    if rule is None:
        raise ReadError("Several people judged each pair, and only a project has a rule that can decide it.")
    report.outline.layout = "votes"
    report.raise_for_bad_rows()
    _note_unjudged(len({pair[:2] for pair in table.pairs} - {vote.pair[:2] for vote in votes}), report)
    table.pairs, table.extra_columns = decided_pairs(votes, rule, report), ()
    if votes and not table.pairs:
        raise ReadError("No pair is decided: each one's votes are tied, or fewer than the project's rule needs.")
    return table


def _judgement_columns(grid: Grid, columns: Columns, options: ReadOptions) -> list[int]:
    """The column of judgements, or one for each rater."""
    if options.frequency is not None and not headers.is_none(options.frequency):
        indexes = headers.chosen_boxes(grid, options.frequency, "frequency")
        if set(indexes) & {columns.concept, *columns.features, columns.participant}:
            raise ReadError("One column was named for two roles; give each role a column of its own.")
    elif columns.verdict is not None:
        indexes = [columns.verdict]
    else:
        indexes = _found_judgement_columns(grid, columns)
    if columns.origin is not None:
        raise ReadError(advice("The table is an export of norms, so import it as norms", "import"))
    if not indexes:
        raise ReadError(advice("Cannot tell which column holds the judgements; say which", "--frequency COL"))
    return indexes


def _found_judgement_columns(grid: Grid, columns: Columns) -> list[int]:
    unused = columns.unused(grid)
    if named := [index for index in unused if headers.plain(grid.names[index]) in vocabulary.VERDICT_NAMES]:
        return named if len(named) == 1 else []
    voting = [i for i in unused if questions.holds_votes(grid, i) and not questions.counts_rows(grid, i)]
    stems = {headers.box_stem(grid.names[index]) if grid.has_header else "" for index in voting}
    if len(stems) == 1 and None not in stems:  # `rater 1`, `rater 2` and so on, or no header at all
        return voting
    return [index for index in voting if grid.values(index) & (vocabulary.QUANTIFIERS - {"none"})]


def _rater_column(grid: Grid, columns: Columns, options: ReadOptions) -> int | None:
    """A column of raters in a table with one row a pair only says who gave the verdict."""
    if options.participant or options.count_rows:
        return columns.participant
    named = [i for i in columns.free(grid, "participant") if questions.tells_repeats_apart(grid, columns, i)]
    people = [
        index
        for index in named
        if len(grid.values(index)) < len(grid.rows) or headers.fit(grid.names[index], "participant") > headers.LIKELY
    ]
    return headers.only(grid, [index for index in people if not headers.box_stem(grid.names[index])], "participant")


def _votes(pair: Pair, row: list[str], indexes: list[int], rater: int | None, report: Report) -> Iterator[Vote]:
    who = str(pair.line) if rater is None else label_key(row[rater].strip())
    for index in indexes:
        try:
            meaning = as_judgement(row[index])
        except ValueError as error:
            report.bad_row(pair.line, f"{quoted(row[index])} {error}")
            continue
        if meaning or row[index].strip().lower() in vocabulary.UNDECIDED:
            if not who:
                report.bad_row(pair.line, "the vote has no participant")
            yield Vote(pair, f"{who} {index}", meaning[1] if meaning else None)


def _ask_about_voters(pairs: list[Pair]) -> None:
    """A slip makes one contradiction. A table in which most pairs come again holds votes."""
    verdicts = {(pair.concept, pair.feature, pair.verdict) for pair in pairs}
    distinct = len({verdict[:2] for verdict in verdicts})
    if len(verdicts) > distinct > 0 and len(pairs) >= max(3, distinct * 1.5):
        raise ReadError(
            Message(
                "Pairs come again with opposite verdicts, as votes do; say which column names the raters",
                Flag("--participant"),
                advice(", or that each row is one person's vote", "--count-rows"),
            )
        )


def _rename_features(table: NormTable, feature_map: Mapping[str, str], report: Report) -> None:
    if not feature_map or not table.pairs:
        return
    ours = {label_key(theirs): label for theirs, label in feature_map.items()}
    renamed = {label: ours.get(label_key(label)) for label in dict.fromkeys(pair.feature for pair in table.pairs)}
    if not any(renamed.values()):
        raise ReadError("The feature table names none of this file's features; put them in its first column.")
    report.note_any(
        "Not in the feature table, so kept under their own names", (quoted(k) for k, v in renamed.items() if not v)
    )
    spelt: dict[str, str] = {}
    labels = {label: spelt.setdefault(label_key(new or label), new or label) for label, new in renamed.items()}
    table.pairs = [pair._replace(feature=labels[pair.feature]) for pair in table.pairs]


def parse_feature_map(data: bytes) -> dict[str, str]:
    """The first column holds the judgements' features, and the second the project's. Blank or n/a maps to nothing."""
    return read_one(parts_of(data, None, delimited.parse), None, _read_map, "features")[0]


def _read_map(sheet: Sheet, report: Report) -> dict[str, str]:
    found: dict[str, str] = {}
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        if len(filled(row[:2])) < 2 or row[1].strip().lower() in ("n/a", "na", "-"):
            continue
        theirs, ours = tidy(row[0]), tidy(row[1])
        if len(ours) > MAX_LABEL_LENGTH:
            report.bad_row(line, too_long("feature", ours))
        if found.setdefault(theirs, ours) != ours:
            report.bad_row(line, f"the feature table maps {quoted(theirs)} to {quoted(found[theirs])} as well")
    report.raise_for_bad_rows()
    if not found:
        raise NoTableError("The feature table needs two columns: the judgements' features, then the project's.")
    return found
