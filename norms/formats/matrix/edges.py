"""A matrix, and what stands around its cells without being part of them: totals, row numbers and measures."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from norms.formats import vocabulary
from norms.formats.cells import number
from norms.formats.headers import SURE_QUALIFIED, corner_role, fit, plain
from norms.formats.report import Flag, Message, Report, quoted
from norms.formats.sheet import Grid, row_text

_EDGE = 3  # how many rows or columns at each end may be something else
_LONGEST_ABBREVIATION = 6


@dataclass
class Matrix:
    grid: Grid
    label: int  # the column that names the rows
    values: list[int]
    descriptions: list[int]
    transposed: bool = False


def _is_total(name: str, line: list[str], others: list[list[str]]) -> bool:
    """Tell whether `line` sums up the others. "Sum" and "total" are also words, so the numbers decide."""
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
    edges = {0, *range(len(grid.rows))[-_EDGE:]}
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


def set_aside_edges(matrix: Matrix) -> None:
    """Take row numbers, totals and measures such as familiarity off either edge of the cells."""
    for edge in (0, -1):
        for _ in range(20):
            if not matrix.values or not _describes_rows(matrix, edge):
                break
            matrix.descriptions.append(matrix.values.pop(edge))
    matrix.descriptions.sort()


def note_doubts(matrix: Matrix, report: Report) -> None:
    """Name each full column or row that may be a count or a measure, going by its name or its numbers."""
    grid = matrix.grid
    rows, columns = range(len(grid.rows)), matrix.values
    names = {index: grid.names[index].strip() for index in columns}
    heading = "Doubtful columns were read as part of the matrix; if they only describe the rows, ignore them"
    for index in _doubtful(names, grid.column):
        report.note(Message(heading, Flag("--ignore")), quoted(names[index]))
    labels = {at: grid.rows[at][matrix.label].strip() for at in rows}
    heading = "Doubtful rows were read as part of the matrix; if they only describe the columns, skip them"
    for at in _doubtful(labels, lambda at: [grid.rows[at][index] for index in columns]):
        report.note(Message(heading, Flag("--skip-row")), f"line {grid.lines[at]} {quoted(labels[at])}")


def _doubtful(names: dict[int, str], cells_at: Callable[[int], list[str]]) -> Iterator[int]:
    places = list(names)
    edges = {*places[:_EDGE], *places[-_EDGE:]}
    has_small_letters = not all(name.isupper() for name in names.values())
    odd = {at for at, name in names.items() if _names_a_measure(name, has_small_letters)}
    full = {at: cells for at in sorted(odd | edges) if _is_full(cells := cells_at(at))}
    if not full:
        return
    inner = {cell for at in places if at not in full for cell in cells_at(at)}
    highest = max((number(cell) or 0 for cell in inner), default=0)
    for at, cells in full.items():
        values = [number(cell) or 0 for cell in cells]
        is_higher = min(values) > highest or max(values) > 2 * highest
        if at in odd or (len(values) > 2 and highest and is_higher):
            yield at


def _is_full(cells: list[str]) -> bool:
    return sum(bool(number(cell)) for cell in cells) >= len(cells) * 0.9


def _names_a_measure(name: str, others_have_small_letters: bool) -> bool:
    words = plain(name).split()
    if not words or words[0] in vocabulary.FEATURE_OPENERS:
        return False
    capitals = sum(map(str.isupper, name))
    is_abbreviation = capitals > 1 and len(name) <= _LONGEST_ABBREVIATION and others_have_small_letters
    is_count = fit(name, "frequency") or fit(name, "participant") or _may_be_total(name)
    return is_abbreviation or bool(is_count) or not vocabulary.STATISTICS.isdisjoint(words)


def _describes_rows(matrix: Matrix, edge: int) -> bool:
    grid, index = matrix.grid, matrix.values[edge]
    name, cells = grid.names[index], grid.column(index)
    numbers = [number(cell) for cell in cells]
    if not name.strip() or fit(name, "frequency") >= SURE_QUALIFIED:
        return not any(cell in vocabulary.MARKS for cell in cells)
    if plain(name) in vocabulary.FEATURE_KINDS and corner_role(grid.names[matrix.label])[1] == "feature":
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
    """Tell whether a column has many different numbers, beside a matrix of nothing but 0 and 1."""
    inner = others[min(5, len(others) // 4) : len(others) - min(5, len(others) // 4)]
    cells = {row[index] for row in matrix.grid.rows for index in inner}
    return len(numbers) > 3 and {number(cell) for cell in cells} - {None} == {0, 1}
