"""Finding the table on a sheet: its header, and the rows and columns that the user wants read."""

from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from norms.formats import headers, vocabulary
from norms.formats.cells import is_missing, mostly_numbers, number
from norms.formats.headers import HEADER_SEARCH_ROWS, SURE_QUALIFIED, best_fits, fit
from norms.formats.messages import Flag, Message, advice
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, counted, listing, quoted
from norms.formats.sheet import Grid, Sheet, cut, filled, row_text
from norms.labels import label_key

_SAMPLE = 500


def find_grid(sheet: Sheet, options: ReadOptions, report: Report) -> Grid | None:
    """The table, if it has a column of concepts and a column of features."""
    top = sheet.rows[:HEADER_SEARCH_ROWS]
    first_feature = str(options.feature).split(",")[0]
    if headers.is_number(options.concept) and headers.is_number(first_feature):
        return select(_numbered_grid(sheet, int(first_feature) - 1, options, report), options, report)
    for at, row in enumerate(top):
        if _is_header(row, sheet.rows[at + 1 : at + _SAMPLE], options):
            return select(cut(sheet, _fullest_header(sheet, at, options), report), options, report)
        if (
            at
            and len(filled(row)) > 1
            and any(number(cell) is not None for cell in row)
            and _same_shape(top[at - 1], row)
        ):
            break  # the data has begun, and a later row that reads "word, property" is data too
    return None


def grid_below_widest_row(sheet: Sheet, options: ReadOptions, report: Report) -> Grid:
    """For a table that is no matrix, though its columns' names are not known."""
    widest = max(range(len(sheet.rows[:10])), key=lambda at: len(filled(sheet.rows[at])))
    return select(cut(sheet, widest, report), options, report)


def _same_shape(row: list[str], other: list[str]) -> bool:
    return len(filled(row)) > 2 and [number(cell) is None for cell in row] == [number(cell) is None for cell in other]


def _fullest_header(sheet: Sheet, at: int, options: ReadOptions) -> int:
    """Group names such as `Concept, , Feature,` may stand above the real header."""
    below = sheet.rows[at + 1 : at + 2]
    fuller = below and len(filled(below[0])) > len(filled(sheet.rows[at]))
    return at + 1 if fuller and _is_header(below[0], sheet.rows[at + 2 : at + _SAMPLE], options) else at


def _candidates(names: list[str], choice: str | int | None, role: str, taken: list[int]) -> list[int]:
    if choice is None:
        return best_fits(names, role, taken)
    if headers.is_number(choice):
        return [int(choice) - 1] if 0 < int(choice) <= len(filled(names)) + 1 > 2 else []
    return headers.named(names, choice) or (headers.boxes(names, choice) if role == "feature" else [])


def _is_header(row: list[str], body: list[list[str]], options: ReadOptions) -> bool:
    features = _candidates(row, options.feature, "feature", [])
    concepts = _candidates(row, options.concept, "concept", features)
    if not (concepts and features):
        return False
    if options.feature is not None:
        return True
    # A matrix may have a feature called "property" or a concept called "word", over a column of numbers.
    is_text = [not _holds_values(body, index) for index in (concepts[0], features[0])]
    counts = any(fit(name, "frequency") >= SURE_QUALIFIED or fit(name, "origin") for name in row)
    return all(is_text) or (counts and len(row) < 60 and fit(row[features[0]], "feature") >= SURE_QUALIFIED)


def _holds_values(rows: list[list[str]], index: int) -> bool:
    cells = [row[index] for row in rows if index < len(row)]
    marks = {"x", "listed", "verified", "rejected"}
    return mostly_numbers("1" if cell.strip().lower() in marks else cell for cell in cells)


def _numbered_grid(sheet: Sheet, feature: int, options: ReadOptions, report: Report) -> Grid:
    concept = int(options.concept or 0) - 1
    top = sheet.rows[:HEADER_SEARCH_ROWS]
    usable = [
        at for at, row in enumerate(top) if len(filled(row[concept : concept + 1] + row[feature : feature + 1])) == 2
    ]
    for at in takewhile(lambda at: all(number(cell) is None for cell in top[at]), usable[:3]):
        if _is_header(top[at], sheet.rows[at + 1 : at + _SAMPLE], ReadOptions()):
            return cut(sheet, at, report)
    usual = Counter(len(row) for row in top).most_common(1)[0][0]
    at = next((at for at in usable if len(top[at]) >= usual), 0)
    has_header = bool(usable) and _heads_the_rest(sheet.rows[at], sheet.rows[at + 1 : at + _SAMPLE], concept, options)
    heading = "Read as the header" if has_header else "The table has no header, and its data begins at"
    report.note(heading, row_text(sheet.lines[at], sheet.rows[at]))
    return cut(sheet, at, report, has_header=has_header)


def _heads_the_rest(first: list[str], body: list[list[str]], concept: int, options: ReadOptions) -> bool:
    """Whether a first row is a header although its names are not known."""
    if any(isinstance(name, str) and not headers.is_number(name) and headers.named(first, name)
           for name in (options.frequency, options.participant)):  # fmt: skip
        return True
    numeric = [index for index in range(len(first)) if mostly_numbers(row[index] for row in body if index < len(row))]
    if numeric:
        return any(number(first[index]) is None and not is_missing(first[index]) for index in numeric)
    counts = Counter(row[concept] for row in body if concept < len(row))
    stands_alone = first[concept] not in counts
    return stands_alone and (fit(first[concept], "concept") >= SURE_QUALIFIED or min(counts.values(), default=0) > 2)


def select(grid: Grid, options: ReadOptions, report: Report) -> Grid:
    """Apply `where` and `ignore`. An ignored column is emptied, not removed, so that the others keep their numbers."""
    if options.where:
        _keep_matching_rows(grid, options, report)
    ignored = sorted({index for choice in options.ignore for index in _ignored(grid, choice)})
    report.outline.ignored = ignored
    for role, indexes in _chosen_columns(grid, options).items():
        if both := set(indexes).intersection(ignored):
            raise ReadError(f"The column {quoted(grid.name(min(both)))} is both ignored and the {role}; choose one.")
    report.note_any("Ignored columns", (quoted(grid.name(index)) for index in ignored))
    for index in ignored:
        for row in (grid.names, *grid.rows):
            row[index] = ""
    return grid


def _ignored(grid: Grid, choice: str | int) -> list[int]:
    by_name = [] if headers.is_number(choice) else headers.named(grid.names, choice)
    return by_name or [headers.chosen(grid, choice, "ignore")]


def _chosen_columns(grid: Grid, options: ReadOptions) -> dict[str, list[int]]:
    return {
        role: [int(choice) - 1] if headers.is_number(choice) else headers.named(grid.names, choice)[:1]
        for role in ("concept", "feature", "frequency", "participant")
        if (choice := getattr(options, role)) is not None
    }


def _keep_matching_rows(grid: Grid, options: ReadOptions, report: Report) -> None:
    """A row stays if, in each column that a condition names, it has one of the values given for that column."""
    wanted: dict[int, list[str]] = defaultdict(list)
    for condition in options.where:
        column, equals, value = condition.partition("=")
        if not equals:
            raise ReadError(advice(f"Write the condition {quoted(condition)} as COLUMN=VALUE", "--where"))
        wanted[headers.chosen(grid, column, "where")].append(value)
    # The row that names a concept for the rows below it may be among those that go.
    chosen = _chosen_columns(grid, options)
    for role in ("concept", "participant"):
        for index in chosen.get(role, headers.best_fits(grid.names, role)):
            if 0 <= index < len(grid.names):
                fill_down(grid, index, report)
    before = len(grid.rows)
    for index, values in wanted.items():
        matching = _matching_cells(grid, index, values)
        grid.keep_rows([at for at, row in enumerate(grid.rows) if row[index] in matching])
    conditions = (f"{quoted(grid.name(index))} is {listing(values, 'or')}" for index, values in wanted.items())
    report.note(
        f"Read only the rows where {' and '.join(conditions)}; left out {counted(before - len(grid.rows), 'row')}"
    )


def _matching_cells(grid: Grid, index: int, values: list[str]) -> set[str]:
    keys = {cell: _key(cell) for cell in dict.fromkeys(grid.column(index))}
    for value in values:
        if _key(value) not in keys.values():
            cause = f"No row has {quoted(value)} under {quoted(grid.name(index))}"
            raise NoTableError(Message(cause, Flag("--where"), f"; it holds {listing(keys or [''])}."))
    wanted = set(map(_key, values))
    return {cell for cell, key in keys.items() if key in wanted}


def _key(cell: str) -> str | float:
    value = number(cell)
    return label_key(cell.strip()) if value is None else value


def fill_down(grid: Grid, index: int, report: Report) -> None:
    """Merged cells, and typists who name a concept once, leave it blank on the rows that follow."""
    cells = [cell.strip() for cell in grid.column(index)]
    if cells.count("") * 4 < len(cells) or any(above == below != "" for above, below in pairwise(cells)):
        return
    for above, row in pairwise(grid.rows):
        if not row[index].strip() and not _is_total(row):
            row[index] = above[index]
    report.note(f"Blank cells in {quoted(grid.name(index))} were read as repeating the cell above")


def _is_total(row: list[str]) -> bool:
    words = [cell for cell in row if not is_missing(cell) and number(cell) is None]
    return len(words) <= 2 and all(headers.plain(word) in vocabulary.TOTALS - {"all"} for word in words)
