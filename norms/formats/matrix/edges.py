"""A matrix, and what stands around its cells without being part of them: totals, row numbers and measures."""

import math
from dataclasses import dataclass

from norms.formats import vocabulary
from norms.formats.cells import number
from norms.formats.headers import SURE_QUALIFIED, fit, plain
from norms.formats.messages import Flag, Message
from norms.formats.report import Report, quoted
from norms.formats.sheet import Grid, row_text

MARKS = vocabulary.YES | vocabulary.NO | vocabulary.QUANTIFIERS | {"listed", "verified", "rejected"}
_LONGEST_ABBREVIATION = 6


@dataclass
class Matrix:
    grid: Grid
    header_line: int
    label: int  # the column that names the rows
    values: list[int]
    descriptions: list[int]
    transposed: bool = False


def _corner_name(name: str) -> str:
    """A corner such as `feature / exemplar` names the rows first."""
    return name.replace("\\", "/").split("/")[0]


def corner_fit(name: str) -> int:
    return max(fit(_corner_name(name), "concept"), fit(_corner_name(name), "feature"))


def corner_role(name: str) -> str | None:
    return max(("concept", "feature"), key=lambda role: fit(_corner_name(name), role)) if corner_fit(name) else None


def _is_total(name: str, line: list[str], others: list[list[str]]) -> bool:
    """Whether `line` sums up the others. "Sum" and "total" are also words in real norms, so the numbers decide."""
    if len(others[0]) < 2 or not any(map(number, line)):
        return False
    agreeing = 0
    for cell, cells in zip(line, others, strict=True):
        values = [value for value in map(number, cells) if value is not None]
        marks = sum(cell.strip().lower() in vocabulary.YES for cell in cells) + sum(value > 0 for value in values)
        wanted = [sum(values) / max(len(values), 1)] if plain(name) in vocabulary.MEANS else [sum(values), marks]
        agreeing += any(math.isclose(number(cell) or 0, each, rel_tol=0.01, abs_tol=0.051) for each in wanted)
    return agreeing >= len(line) * 0.8


def _may_be_total(name: str) -> bool:
    return not name.strip() or plain(name) in vocabulary.TOTALS | vocabulary.MEANS | {"n", "count"}


def drop_total_rows(matrix: Matrix, report: Report) -> None:
    grid = matrix.grid
    edges = {0, *range(len(grid.rows))[-3:]}
    suspects = {index for index in edges if _may_be_total(grid.rows[index][matrix.label])}
    if not suspects:
        return
    body = [row for index, row in enumerate(grid.rows) if index not in suspects]
    across = [[row[column] for row in body] for column in matrix.values]
    totals = [
        index
        for index in sorted(suspects)
        if _is_total(grid.rows[index][matrix.label], [grid.rows[index][column] for column in matrix.values], across)
    ]
    report.note_any("Skipped totals", (row_text(grid.lines[index], grid.rows[index]) for index in totals))
    grid.keep_rows([index for index in range(len(grid.rows)) if index not in totals])


def set_aside_edges(matrix: Matrix, report: Report) -> None:
    """Row numbers, totals and measures such as familiarity stand at either edge of the cells."""
    for edge in (0, -1):
        for _ in range(20):
            if not matrix.values or not _describes_rows(matrix, edge):
                break
            matrix.descriptions.append(matrix.values.pop(edge))
    matrix.descriptions.sort()
    names = (quoted(matrix.grid.name(index)) for index in matrix.descriptions)
    report.note_any("Columns that describe the rows, and are not part of the matrix", names)


def note_doubtful_columns(matrix: Matrix, report: Report) -> None:
    """A column with a number in every row, under an abbreviation or a statistic's name, may describe the word."""
    grid = matrix.grid
    all_capitals = all(grid.names[index].isupper() for index in matrix.values)
    for index in matrix.values:
        name, words = grid.names[index].strip(), plain(grid.names[index]).split()
        is_abbreviation = name.isupper() and len(name) <= _LONGEST_ABBREVIATION and not all_capitals
        is_statistic = vocabulary.STATISTICS.intersection(words) and words[0] not in vocabulary.FEATURE_OPENERS
        if (is_abbreviation or is_statistic) and all(map(number, grid.column(index))):
            heading = "Doubtful columns were read as part of the matrix; if they only describe the rows, ignore them"
            report.note(Message(heading, Flag("--ignore")), quoted(name))


def _describes_rows(matrix: Matrix, edge: int) -> bool:
    grid, index = matrix.grid, matrix.values[edge]
    name, cells = grid.names[index], grid.column(index)
    numbers = [number(cell) for cell in cells]
    if not name.strip() or fit(name, "frequency") >= SURE_QUALIFIED:
        return not any(cell in MARKS for cell in cells)
    if plain(name) in vocabulary.FEATURE_KINDS and corner_role(grid.names[matrix.label]) == "feature":
        return True
    if index < matrix.label:
        return matrix.values[-1] > matrix.label
    counts_rows = plain(name) in vocabulary.ROW_NUMBERS and len(cells) > 2 and numbers == list(range(1, len(cells) + 1))
    if counts_rows or (plain(name) in vocabulary.WORD_MEASURES and all(numbers)):
        return True
    others = [each for each in matrix.values if each != index]
    if others and _may_be_total(name):
        return _is_total(name, cells, [[row[each] for each in others] for row in grid.rows])
    return len(cells) > 4 and all(numbers) and _stands_out(set(numbers), matrix, others)


def _stands_out(numbers: set[float | None], matrix: Matrix, others: list[int]) -> bool:
    """A full column of many different numbers, beside a matrix of nothing but 0 and 1."""
    inner = others[min(5, len(others) // 4) : len(others) - min(5, len(others) // 4)]
    cells = {row[index] for row in matrix.grid.rows for index in inner}
    return len(numbers) > 3 and {number(cell) for cell in cells} - {None} == {0, 1}
