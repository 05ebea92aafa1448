"""Finding a matrix on a sheet: its labels, its cells, and which way round it lies."""

from collections.abc import Sequence

from norms.formats import headers, vocabulary
from norms.formats.cells import is_word, mostly_words, number
from norms.formats.finding import is_own_matrix
from norms.formats.headers import SURE_QUALIFIED, corner_fit, corner_role, fit
from norms.formats.long.columns import ask_for_columns
from norms.formats.matrix.edges import Matrix, drop_total_rows, note_doubts, set_aside_edges
from norms.formats.options import ReadOptions
from norms.formats.report import Flag, Message, ReadError, Report, advice, listing, quoted
from norms.formats.sheet import Grid, filled, row_text
from norms.labels import spaced, split_label


def find_matrix(grid: Grid, options: ReadOptions, report: Report, values: Sequence[int] = ()) -> Matrix:
    """Find the labels and the cells. `values` are the columns of cells, where the caller knows them."""
    if headers.is_list(options.frequency):
        values = headers.chosen_boxes(grid, str(options.frequency), "frequency")
    if is_own := not values and is_own_matrix(grid.names, grid.rows):
        values = range(1, len(grid.names))
    if not values:
        _drop_subheadings(grid, report)
    columns = [grid.column(index) for index in range(len(grid.names))]
    label = _label_column(grid, [[] if at in values else cells for at, cells in enumerate(columns)], options)
    used = {at for at, cells in enumerate(columns) if at != label and (grid.names[at].strip() or any(cells))}
    texts = used - set(values) if values else {at for at in used if _is_text_column(grid.names[at], columns[at])}
    matrix = Matrix(grid, label, sorted(used - texts), sorted(texts))
    if not _is_plausible(matrix, columns[label]):
        raise ask_for_columns(grid)
    if not is_own:
        drop_total_rows(matrix, report)
    if not values:
        set_aside_edges(matrix)
    if not matrix.values:
        raise ask_for_columns(grid)
    names = (quoted(grid.name(index)) for index in matrix.descriptions)
    report.note_any("Columns that describe the rows, and are not part of the matrix", names)
    note_doubts(matrix, report)
    matrix.transposed = _concepts_run_across(matrix, options, report)
    report.outline.layout = "transposed" if matrix.transposed else "matrix"
    report.outline.roles = {"feature" if matrix.transposed else "concept": label}
    return matrix


def _drop_subheadings(grid: Grid, report: Report) -> None:
    """Drop the rows of translations, categories or units below the header."""
    sample = grid.rows[-200:]
    numeric = [index for index in range(len(grid.names)) if not mostly_words([row[index] for row in sample])]
    count = 0
    while count < min(5, len(grid.rows) - 1) and _is_subheading([grid.rows[count][index] for index in numeric]):
        report.note("Skipped rows of text below the header", row_text(grid.lines[count], grid.rows[count]))
        count += 1
    grid.keep_rows(range(count, len(grid.rows)))


def _is_subheading(cells: list[str]) -> bool:
    return sum(map(is_word, cells)) > 1 and mostly_words(cells)


def _is_text_column(name: str, cells: list[str]) -> bool:
    """Tell whether a column describes the rows. One of marks with a slip in it only has a bad row."""
    return mostly_words(cells) and (sum(map(is_word, cells)) > 1 or len(cells) < 3 or not name.strip())


def _are_distinct(cells: list[str]) -> bool:
    labels = filled(cells)
    return len(labels) * 2 > len(cells) and len(set(labels)) >= len(labels) * 0.9 - (len(labels) > 4)


def _label_column(grid: Grid, columns: list[list[str]], options: ReadOptions) -> int:
    for role in ("concept", "feature"):
        if (choice := getattr(options, role)) is not None:
            return headers.chosen(grid, choice, role)
    if grid.names[0] == "concept":  # as in Normsmith's own export, whose labels may be anything at all
        return 0
    texts = [index for index, cells in enumerate(columns) if mostly_words(cells)]
    corners = [index for index in {0, *texts} if corner_fit(grid.names[index]) and (index in texts or not texts)]
    if corners:
        top = max(corner_fit(grid.names[index]) for index in corners)
        found = sorted(index for index in corners if corner_fit(grid.names[index]) == top)
    else:
        found = [index for index in texts if _are_distinct(columns[index]) and _may_name_rows(grid.names[index])]
        found = found[:1] if found and not grid.names[found[0]].strip() else found
    if not found or (len(found) > 1 and len(columns) - len(texts) < 2):
        raise ask_for_columns(grid)
    if len(found) > 1:
        cause = f"The matrix's rows could be named by {listing(map(grid.name, found), 'or')}; say which"
        raise ReadError(advice(cause, "--concept, or --feature if the rows are features"))
    return found[0]


def _may_name_rows(name: str) -> bool:
    names_people = fit(name, "participant") >= SURE_QUALIFIED
    return not (names_people or fit(name, "definition") or headers.plain(name) in vocabulary.REMARKS)


def _is_plausible(matrix: Matrix, labels: list[str]) -> bool:
    """Tell whether the table is a matrix, and not a long table with unknown names or with none."""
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
    certainty, role = corner_role(corner)
    if certainty and (down - across if role == "concept" else across - down) <= 0.5:
        return role == "feature"
    if certainty >= SURE_QUALIFIED:
        report.note(f"The rows were read as {role}s, as the corner says, though their labels suggest otherwise")
        return role == "feature"
    if down > across + 0.3:
        note = "The concepts were read across the top; if they run down the side, say so"
        report.note(Message(note, Flag(f"--concept {matrix.label + 1}")))
        return True
    if across <= down + 0.3:
        note = "The concepts were read down the side; if they run across the top, say so"
        report.note(Message(note, Flag("--transpose")))
    return False


def _phrase_share(labels: list[str]) -> float:
    """Rate how far the labels are phrases such as "has fur", as features tend to be and concepts do not."""
    phrases = [spaced(split_label(label[:300])[0]).lower().split() for label in filled(labels)]
    scores = [
        1 if words[0] in vocabulary.FEATURE_OPENERS or len(words) > 2 else 0.5 for words in phrases if len(words) > 1
    ]
    return sum(scores) / max(len(phrases), 1)
