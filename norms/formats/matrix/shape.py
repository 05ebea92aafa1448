"""Finding a matrix on a sheet: its labels, its cells, and which way round it lies."""

from collections.abc import Sequence
from functools import lru_cache

from norms.formats import headers, vocabulary
from norms.formats.cells import is_missing, number
from norms.formats.finding import select
from norms.formats.headers import HEADER_SEARCH_ROWS, LIKELY, SURE_QUALIFIED, fit
from norms.formats.long.columns import ask_for_columns
from norms.formats.matrix.edges import (
    MARKS,
    Matrix,
    corner_fit,
    corner_role,
    drop_total_rows,
    note_doubtful_columns,
    set_aside_edges,
)
from norms.formats.messages import Flag, Message, advice
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, listing
from norms.formats.sheet import Grid, Sheet, cut, filled, row_text
from norms.labels import spaced, split_label


@lru_cache(maxsize=65536)
def _is_word(cell: str) -> bool:
    return not is_missing(cell) and number(cell) is None and cell.strip().lower() not in MARKS


def _mostly_words(cells: Sequence[str]) -> bool:
    words = sum(map(_is_word, cells))
    return words > 0 and words * 2 > sum(not is_missing(cell) for cell in cells)


def find_matrix(sheet: Sheet, options: ReadOptions, report: Report) -> Matrix:
    at = _header_row(sheet)
    grid = cut(sheet, at, report)
    if not grid.rows:
        raise NoTableError("The table has a header but no rows.")
    _drop_subheadings(grid, report)
    select(grid, options, report)
    columns = [grid.column(index) for index in range(len(grid.names))]
    label = _label_column(grid, columns, options)
    used = [
        index for index, cells in enumerate(columns) if index != label and (grid.names[index].strip() or any(cells))
    ]
    texts = [index for index in used if _is_text_column(grid.names[index], columns[index])]
    matrix = Matrix(grid, sheet.lines[at], label, sorted(set(used) - set(texts)), texts)
    if not _is_plausible(matrix, columns[label]):
        raise ask_for_columns(grid)
    drop_total_rows(matrix, report)
    set_aside_edges(matrix, report)
    if not matrix.values:
        raise ask_for_columns(grid)
    note_doubtful_columns(matrix, report)
    matrix.transposed = _concepts_run_across(matrix, options, report)
    report.outline.layout = "transposed" if matrix.transposed else "matrix"
    report.outline.roles = {"feature" if matrix.transposed else "concept": label}
    return matrix


def _header_row(sheet: Sheet) -> int:
    """Of the rows above the numbers, the one with the most different names."""
    best, most = 0, 0
    for at, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
        cells = filled(row)
        if most > 1 and len(cells) * 2 > most and not _mostly_words(cells[1:]):
            break
        names = len(set(cells[1:] if row[0].strip() else cells)) + 1
        if names > most and (
            at == 0 or _mostly_words(cells[1:]) or not row[0].strip() or fit(row[0], "concept") > LIKELY
        ):
            best, most = at, names
    return best


def _drop_subheadings(grid: Grid, report: Report) -> None:
    """Rows of translations, categories or units below the header."""
    sample = grid.rows[-200:]
    numeric = [index for index in range(len(grid.names)) if not _mostly_words([row[index] for row in sample])]
    count = 0
    while count < min(5, len(grid.rows) - 1) and _is_subheading([grid.rows[count][index] for index in numeric]):
        report.note("Skipped rows of text below the header", row_text(grid.lines[count], grid.rows[count]))
        count += 1
    grid.keep_rows(range(count, len(grid.rows)))


def _is_subheading(cells: list[str]) -> bool:
    return sum(map(_is_word, cells)) > 1 and _mostly_words(cells)


def _is_text_column(name: str, cells: list[str]) -> bool:
    """A column of marks with one slip in it is a bad row, not a description."""
    return _mostly_words(cells) and (sum(map(_is_word, cells)) > 1 or len(cells) < 3 or not name.strip())


def _are_distinct(cells: list[str]) -> bool:
    labels = filled(cells)
    return len(labels) * 2 > len(cells) and len(set(labels)) >= len(labels) * 0.9 - (len(labels) > 4)


def _label_column(grid: Grid, columns: list[list[str]], options: ReadOptions) -> int:
    for role in ("concept", "feature"):
        if (choice := getattr(options, role)) is not None:
            return headers.chosen(grid, choice, role)
    if grid.names[0] == "concept":  # as in Normsmith's own export, whose labels may be anything at all
        return 0
    texts = [index for index, cells in enumerate(columns) if _mostly_words(cells)]
    corners = [index for index in {0, *texts} if corner_role(grid.names[index]) and (index in texts or not texts)]
    if corners:
        top = max(corner_fit(grid.names[index]) for index in corners)
        found = sorted(index for index in corners if corner_fit(grid.names[index]) == top)
    else:
        found = [i for i in texts if _are_distinct(columns[i]) and not fit(grid.names[i], "definition")]
        found = found[:1] if found and not grid.names[found[0]].strip() else found
    if not found or (len(found) > 1 and len(columns) - len(texts) < 2):
        raise ask_for_columns(grid)
    if len(found) > 1:
        raise ReadError(
            advice(
                f"The matrix's rows could be named by {listing(map(grid.name, found), 'or')}; say which",
                "--concept, or --feature if the rows are features",
            )
        )
    return found[0]


def _is_plausible(matrix: Matrix, labels: list[str]) -> bool:
    """Long tables with unknown names, or with none, must not pass for matrices."""
    names = filled(matrix.grid.names[index] for index in matrix.values)
    if not names or not _are_distinct(labels):
        return False
    is_bare = all(matrix.grid.names[index] == "sample_note" for index in matrix.descriptions)
    if is_bare and corner_fit(matrix.grid.names[matrix.label]) >= SURE_QUALIFIED:
        return True
    return len(names) > 1 and sum(number(name) is None for name in names) * 2 > len(names)


def _concepts_run_across(matrix: Matrix, options: ReadOptions, report: Report) -> bool:
    if options.transpose or options.feature is not None:
        return True
    corner = matrix.grid.names[matrix.label]
    if options.concept is not None:
        return False
    down = _phrase_share(matrix.grid.column(matrix.label))
    across = _phrase_share([matrix.grid.names[index] for index in matrix.values])
    role = corner_role(corner)
    if role and (down - across if role == "concept" else across - down) <= 0.5:
        return role == "feature"
    if role and corner_fit(corner) >= SURE_QUALIFIED:
        report.note(f"The rows were read as {role}s, as the corner says, though their labels suggest otherwise")
        return role == "feature"
    if down > across + 0.3:
        report.note(
            Message(
                "The concepts were read across the top; if they run down the side, say so",
                Flag(f"--concept {matrix.label + 1}"),
            )
        )
        return True
    if across <= down + 0.3:
        report.note(
            Message("The concepts were read down the side; if they run across the top, say so", Flag("--transpose"))
        )
    return False


def _phrase_share(labels: list[str]) -> float:
    """Features tend to be phrases ("has fur"), and concepts single words."""
    phrases = [spaced(split_label(label[:300])[0]).lower().split() for label in filled(labels)]
    scores = [
        1 if words[0] in vocabulary.FEATURE_OPENERS or len(words) > 2 else 0.5 for words in phrases if len(words) > 1
    ]
    return sum(scores) / max(len(phrases), 1)
