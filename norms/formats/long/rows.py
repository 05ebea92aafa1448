"""The rows of a long table: brought to one pair a row, and then read."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from norms.formats import limits, vocabulary
from norms.formats.cells import (
    NONE,
    doubts,
    is_empty_box,
    is_missing,
    number,
    number_text,
    spellings,
    split_cell,
    tidy,
    unguard,
)
from norms.formats.finding import fill_down
from norms.formats.headers import plain
from norms.formats.long.columns import Columns
from norms.formats.report import NoTableError, Report, quoted
from norms.formats.sheet import Grid, filled, row_text
from norms.formats.table import NormTable, Pair
from norms.labels import make_label

_VERDICTS = dict.fromkeys([*vocabulary.YES, "1"], True) | dict.fromkeys([*vocabulary.NO, "0", "rejected"], False)


def read_pairs(grid: Grid, columns: Columns, report: Report, split: str | None = None) -> NormTable:
    origins = tidy_rows(grid, columns, report, split or NONE)
    concepts, features = (
        labels_in(grid, *role, report) for role in ((columns.concept, "concept"), (columns.features[0], "feature"))
    )
    types = [""] * len(concepts) if columns.type is None else labels_in(grid, columns.type, "type", report)
    table = NormTable([], definitions=_first_texts(grid, concepts, columns.definition))
    table.wordings = _first_texts(grid, features, columns.wording)
    if columns.holds_answers:
        named = columns.participant
        people = list(map(str, origins)) if named is None else labels_in(grid, named, "participant", report)
        table.pairs = _count_answers(zip(concepts, features, types, grid.lines, people, strict=True), report)
        _note_unkept_columns(grid, columns, report)
        return table
    extra = _extra_columns(grid, columns)
    table.extra_columns = grid.distinct_names(extra)
    frequencies = _frequencies(grid, columns, report)
    cells = (tuple([unguard(row[index].strip()) for index in extra]) for row in grid.rows)
    table.pairs = list(map(Pair, concepts, features, frequencies, [None] * len(concepts), types, grid.lines, cells))
    if columns.origin is not None or columns.verdict is not None:
        table.pairs = list(_with_verdicts(table.pairs, grid, columns, report))
    return table


def labels_in(grid: Grid, index: int, what: str, report: Report) -> list[str]:
    cells = grid.column(index)
    return list(map(spellings(cells, grid.lines, what, report).__getitem__, cells))


def _first_texts(grid: Grid, labels: list[str], index: int | None) -> dict[str, str]:
    if index is None:
        return {}
    texts = {label: cell for label, cell in zip(labels[::-1], grid.column(index)[::-1], strict=True) if cell}
    return {label: tidy(cell) for label, cell in texts.items()}


def _extra_columns(grid: Grid, columns: Columns) -> list[int]:
    used = {index for role, index in columns.roles.items() if role != "verdict"} | set(columns.features)
    return [index for index in range(len(grid.names)) if index not in used and any(row[index] for row in grid.rows)]


def _note_unkept_columns(grid: Grid, columns: Columns, report: Report) -> None:
    names = (quoted(grid.name(index)) for index in _extra_columns(grid, columns))
    report.note_any("Answers are stored as counts, without these columns", names)


def _frequencies(grid: Grid, columns: Columns, report: Report) -> list[float | None]:
    if columns.frequency is None:
        return [None] * len(grid.rows)
    cells = grid.column(columns.frequency)
    values = {cell: number(cell) for cell in set(cells)}
    faults = doubts(values, grid.separator)
    for cell, value in values.items():
        if (value is None and not is_missing(cell)) or (value or 0) < 0:
            faults[cell] = f"the frequency {quoted(cell)} is {'not a number' if value is None else 'below zero'}"
    if faults:
        for line, cell in zip(grid.lines, cells, strict=True):
            if cell in faults:
                report.bad_row(line, faults[cell])
    return list(map(values.__getitem__, cells))


def _with_verdicts(pairs: list[Pair], grid: Grid, columns: Columns, report: Report) -> Iterator[Pair]:
    for pair, row in zip(pairs, grid.rows, strict=True):
        said = "" if columns.verdict is None else row[columns.verdict].strip().lower()
        verdict = _VERDICTS.get(said)
        implied = "listed" if verdict is None or pair.frequency else "verified"
        origin = implied if columns.origin is None else row[columns.origin].strip().lower()
        if origin == "predicted":
            raise NoTableError("The table holds a model's predictions, which enter the norms only once verified.")
        if verdict is None and not is_missing(said) and said not in vocabulary.UNDECIDED:
            report.bad_row(pair.line, f"the verdict {quoted(said)} is neither true nor false")
        elif origin not in ("listed", "verified"):
            report.bad_row(pair.line, f"the origin {quoted(origin)} is neither listed nor verified")
        elif origin == "listed":
            yield pair
            if verdict is False or (verdict and columns.origin is not None):
                yield pair._replace(frequency=None, verdict=verdict)
        elif said in vocabulary.UNDECIDED:
            report.note("Skipped pairs with no verdict yet", f"line {pair.line}")
        else:
            if pair.frequency:
                report.note(
                    "A verified pair has no frequency, so these were left out",
                    f"{number_text(pair.frequency)} on line {pair.line}",
                )
            yield pair._replace(frequency=None, verdict=verdict is not False)


def _count_answers(answers: Iterator[tuple[str, str, str, int, str]], report: Report) -> list[Pair]:
    """Give each pair, as its frequency, the number of different people who gave it."""
    first: dict[tuple[str, str], tuple[str, int]] = {}
    people: dict[tuple[str, str], set[str]] = defaultdict(set)
    for concept, feature, kind, line, person in answers:
        if not person:
            report.bad_row(line, "the answer has no participant")
        elif person in people[concept, feature]:
            report.note(
                "Counted once, though one participant gave it again",
                f"{quoted(concept)} {quoted(feature)} on line {line}",
            )
        people[concept, feature].add(person)
        first.setdefault((concept, feature), (kind, line))
    return [Pair(*pair, float(len(people[pair])), None, kind, line) for pair, (kind, line) in first.items()]


def tidy_rows(grid: Grid, columns: Columns, report: Report, split: str = NONE) -> list[int]:
    """Bring the table to one pair a row. Return, for each row, the number of the row that it came from."""
    fill_down(grid, columns.concept, report)
    if columns.participant is not None:
        fill_down(grid, columns.participant, report)
    origins = _one_feature_a_row(grid, columns, split, report)
    kept = _drop_rows_without_a_pair(grid, columns, report)
    _mark_senses(grid, columns, report)
    return [origins[index] for index in kept]


def _one_feature_a_row(grid: Grid, columns: Columns, split: str, report: Report) -> Sequence[int]:
    has_boxes = len(columns.features) > 1
    if not (has_boxes or columns.holds_answers or split != NONE):
        return range(len(grid.rows))
    first = columns.features[0]
    origins: list[int] = []
    rows: list[list[str]] = []
    for at, row in enumerate(grid.rows):
        cells = [row[index] for index in columns.features]
        typed = cells if grid.is_own_export else _typed_cells(cells, report)
        answers = [answer for cell in typed for answer in split_cell(cell, split)]
        limits.check_shape(rows=len(rows) + len(answers), columns=len(row))
        for answer in answers or [""]:
            origins.append(at)
            rows.append([*row[:first], answer, *row[first + 1 :]])
    grid.lines, grid.rows = [grid.lines[at] for at in origins], rows
    return origins


def _typed_cells(cells: list[str], report: Report) -> list[str]:
    typed = []
    for cell in filled(cells):
        if is_empty_box(cell):
            report.note(f"{quoted(cell.strip())} was read as no answer")
        else:
            typed.append(cell)
    return typed


def _says_total(cell: str) -> bool:
    words = plain(cell).split()
    return bool(words) and (words[0] in vocabulary.TOTALS or words[-1] in vocabulary.TOTALS | vocabulary.MEANS)


def _drop_rows_without_a_pair(grid: Grid, columns: Columns, report: Report) -> list[int]:
    concept, feature, kept = columns.concept, columns.features[0], []
    for index, row in enumerate(grid.rows):
        if _is_footnote(row, columns):
            report.note("Skipped rows that hold no pair", row_text(grid.lines[index], row))
        elif row[concept].strip() and row[feature].strip():
            kept.append(index)
        else:
            _explain_gap(grid.lines[index], row, columns, report)
    if len(kept) > 2 and _sums_the_rest(grid, kept, columns):
        last = kept.pop()
        report.note("Skipped totals", row_text(grid.lines[last], grid.rows[last]))
    if len(kept) < len(grid.rows):
        grid.keep_rows(kept)
    if not kept:
        raise NoTableError(f"No row has both {quoted(grid.name(concept))} and {quoted(grid.name(feature))} filled in.")
    return kept


def _is_footnote(row: list[str], columns: Columns) -> bool:
    """Tell whether a row is a remark. One with a comma in it fills two cells, as a pair does."""
    if columns.frequency is None or columns.origin is not None or row[columns.frequency]:
        return False
    return row[0].lower().startswith(("#", "*", "note:", "note.", "source:"))


def _sums_the_rest(grid: Grid, kept: list[int], columns: Columns) -> bool:
    """Tell whether the last row is one like `Total, all, 103`. "Total" is also a cue, so the sum must be right."""
    last, index = grid.rows[kept[-1]], columns.frequency
    if index is None or not (_says_total(last[columns.concept]) or _says_total(last[columns.features[0]])):
        return False
    return math.isclose(
        number(last[index]) or -1, sum(number(grid.rows[i][index]) or 0 for i in kept[:-1]), rel_tol=1e-3
    )


def _explain_gap(line: int, row: list[str], columns: Columns, report: Report) -> None:
    concept, feature = row[columns.concept].strip(), row[columns.features[0]].strip()
    has_count = columns.frequency is not None and bool(number(row[columns.frequency]))
    if _says_total(concept or feature) or (has_count and not concept and not feature):
        report.note("Skipped totals", row_text(line, row))
    elif (feature and len(filled(row)) > 1) or (feature and columns.frequency is None and columns.features[0] > 0):
        report.bad_row(line, f"the feature {quoted(feature)} has no concept")
    elif has_count:
        report.bad_row(line, f"the concept {quoted(concept)} has a frequency but no feature")
    else:
        report.note("Skipped rows that hold no pair", row_text(line, row))


def _mark_senses(grid: Grid, columns: Columns, report: Report) -> None:
    """Put the sense into the label of each homonym that only a column of senses tells apart."""
    if columns.sense is None:
        return
    senses = defaultdict(set)
    for row in grid.rows:
        senses[row[columns.concept].strip()].add(row[columns.sense].strip())
    homonyms = {word for word, found in senses.items() if len(found - {""}) > 1}
    for row in grid.rows:
        if (word := row[columns.concept].strip()) in homonyms:
            row[columns.concept] = make_label(word, row[columns.sense].strip())
    report.note_any("Words with more than one sense got a label for each", map(quoted, sorted(homonyms)))
