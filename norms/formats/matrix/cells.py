"""The cells of a matrix, as pairs."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import repeat

from norms.formats import limits, vocabulary
from norms.formats.cells import doubts, is_missing, number, spellings, tidy
from norms.formats.headers import best_fits
from norms.formats.matrix.edges import Matrix
from norms.formats.report import Flag, Message, Report, quoted
from norms.formats.sheet import filled, row_text
from norms.formats.table import NormTable, Pair
from norms.labels import MAX_LABEL_LENGTH

# A cell's frequency and verdict, or None where it says nothing. A cell that cannot be read raises ValueError.
Meaning = tuple[float | None, bool | None] | None
_OWN_WORDS: dict[str, Meaning] = {"listed": (None, None), "verified": (None, True), "rejected": (None, False)}


def as_norm(cell: str) -> Meaning:
    word, value = cell.strip().lower(), number(cell)
    if value is not None and value < 0:
        cause = "is below zero; if the cells are true or false, import the file as judgements"
        raise ValueError(Message(cause, Flag("import-judgements")))
    if value is not None:
        return (value, None) if value else None
    if word in _OWN_WORDS:
        return _OWN_WORDS[word]
    if word in vocabulary.YES:
        return None, None
    if word in vocabulary.NO or is_missing(cell):
        return None
    if word in vocabulary.QUANTIFIERS:
        raise ValueError(Message("is a judgement; import the file as judgements", Flag("import-judgements")))
    raise ValueError("is not a number")


def read_cells(matrix: Matrix, report: Report, meaning_of: Callable[[str], Meaning] = as_norm) -> NormTable:
    grid = matrix.grid
    down, across = ("feature", "concept") if matrix.transposed else ("concept", "feature")
    row_labels = _labels(
        grid.column(matrix.label), grid.lines, down, report, lambda at: [grid.rows[at][i] for i in matrix.values]
    )
    column_labels = _labels(
        [grid.names[i] for i in matrix.values],
        repeat(grid.header_line),
        across,
        report,
        lambda at: grid.column(matrix.values[at]),
    )
    meanings, faults = _meanings(matrix, meaning_of, report)
    columns = list(zip(matrix.values, column_labels, strict=True))
    table = NormTable([])
    for line, row, label in zip(grid.lines, grid.rows, row_labels, strict=True):
        found = [(index, name) for index, name in columns if row[index] in meanings or row[index] in faults]
        if not label and not found:
            report.note("Skipped rows that hold no pair", row_text(line, row))
        for index, name in found:
            if row[index] in faults:
                report.bad_row(line, Message(f"under {quoted(grid.name(index))}, ", faults[row[index]]))
            elif not label:
                report.bad_row(line, f"the row has values but no {down}")
            elif not name:
                report.bad_row(grid.header_line, f"column {index + 1} has values but no {across}")
            else:
                concept, feature = (name, label) if matrix.transposed else (label, name)
                table.pairs.append(Pair(concept, feature, *meanings[row[index]], "", line))
        limits.check_count(len(table.pairs), limits.MAX_ROWS, "pairs")
    if meaning_of is as_norm and len(table.pairs) == len(grid.rows) * len(columns) > 4:
        report.note("Every concept has every feature; check that these are norms, and not ratings or other measures")
    _describe(table, matrix, row_labels)
    _note_unused(table, {down: row_labels, across: column_labels}, report)
    return table


def _labels(
    cells: list[str], lines: Iterable[int], what: str, report: Report, values_at: Callable[[int], list[str]]
) -> list[str]:
    cells = _told_apart(cells, what, report, values_at)
    return list(map(spellings(cells, lines, what, report).__getitem__, cells))


def _told_apart(cells: list[str], what: str, report: Report, values_at: Callable[[int], list[str]]) -> list[str]:
    """Give repeated labels a number, unless they are concepts whose cells are identical."""
    taken, seen, labels = set(cells), Counter[str](), []
    first: dict[str, int] = {}
    for at, cell in enumerate(cells):
        is_repeat = first.setdefault(cell, at) != at and bool(cell.strip())
        if is_repeat and what == "concept" and values_at(at) == values_at(first[cell]):
            report.note("Merged concepts that come twice", quoted(cell))
            labels.append(cell)
            continue
        label = cell
        while is_repeat and label in taken:
            seen[cell] += 1
            label = f"{cell.strip()}{' ' if ' ' in cell.strip() else '_'}({seen[cell] + 1})"
        if label != cell:
            report.note(f"{what.capitalize()}s that share a name were kept apart", quoted(label))
        labels.append(label)
    return labels


def _meanings(
    matrix: Matrix, meaning_of: Callable[[str], Meaning], report: Report
) -> tuple[dict[str, tuple[float | None, bool | None]], dict[str, str]]:
    """Return what each different cell means, and the fault of each that cannot be read."""
    cells = {row[index] for row in matrix.grid.rows for index in matrix.values}
    limits.check_count(len(cells), limits.MAX_ROWS, "pairs")
    report.note_any("Read as empty cells", map(quoted, sorted(filled(filter(is_missing, cells)))))
    meanings, faults = {}, doubts(cells, matrix.grid.separator)
    for cell in cells:
        try:
            if meaning := meaning_of(cell):
                meanings[cell] = meaning
        except ValueError as error:
            faults[cell] = Message(f"{quoted(cell)} ", *error.args)
    return meanings, faults


def _describe(table: NormTable, matrix: Matrix, labels: list[str]) -> None:
    """Keep the columns beside the matrix with the concept or feature that they describe."""
    grid = matrix.grid
    names = dict(zip(matrix.descriptions, grid.distinct_names(matrix.descriptions), strict=True))
    found = best_fits([grid.names[index] for index in names], "type" if matrix.transposed else "definition")
    special = matrix.descriptions[found[0]] if found else None
    texts = {} if special is None else dict(zip(labels, map(tidy, grid.column(special)), strict=True))
    others = [index for index in names if index != special]
    extras = {
        line: tuple(tidy(row[index]) for index in others) for line, row in zip(grid.lines, grid.rows, strict=True)
    }
    table.extra_columns = tuple(names[index] for index in others)
    table.definitions, types = ({}, texts) if matrix.transposed else (texts, {})
    if names:
        table.pairs = [
            pair._replace(type=types.get(pair.feature, "")[:MAX_LABEL_LENGTH], extra=extras[pair.line])
            for pair in table.pairs
        ]


def _note_unused(table: NormTable, labels: dict[str, list[str]], report: Report) -> None:
    for what, used in (
        ("concept", {pair.concept for pair in table.pairs}),
        ("feature", {pair.feature for pair in table.pairs}),
    ):
        unused = (quoted(label) for label in dict.fromkeys(labels[what]) if label and label not in used)
        report.note_any(f"Left out {what}s whose cells are all zero or empty", unused)
