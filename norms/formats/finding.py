"""Finding the table on a sheet: its header, and the rows and columns that the user wants read."""

import re
from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from norms.formats import headers, vocabulary
from norms.formats.cells import is_missing, is_word, mostly_numbers, mostly_words, number, value_key
from norms.formats.headers import LIKELY, SURE_QUALIFIED, best_fits, corner_fit, fit
from norms.formats.options import ReadOptions
from norms.formats.report import (
    Flag,
    Message,
    NoTableError,
    ReadError,
    Report,
    advice,
    counted,
    listing,
    question,
    quoted,
)
from norms.formats.sheet import Grid, Sheet, cut, filled, row_text
from norms.formats.vocabulary import TYPING_COLUMNS
from norms.labels import label_key

_SAMPLE = 500
_MOST_HEADER_ROWS = 4
_OWN_MARKS = {"listed", "verified", "rejected"}
# Normsmith's exports of votes and of answers: a column that only each has, and the columns that are read back.
_OWN_EXPORTS = {
    "rater_excluded": ("concept", "feature", "rater", "answer", "ruling"),
    "in_norms": ("concept", "participant", "position", "answer", "feature", *TYPING_COLUMNS),
}


def find_grid(sheet: Sheet, options: ReadOptions, report: Report) -> Grid:
    """Cut the table of concepts and features out of a sheet, whatever its layout."""
    first_feature = re.split("[,-]", str(options.feature))[0]
    concept = first_feature if options.word else options.concept
    if sheet.has_header is None and headers.is_number(concept) and headers.is_number(first_feature):
        grid = _numbered_grid(sheet, int(concept or 0) - 1, int(first_feature) - 1, options, report)
    else:
        at = _header_of_pairs(sheet, options)
        grid = cut(sheet, likeliest_header(sheet, options) if at is None else at, report)
    if not grid.rows:
        raise NoTableError("The table has a header but no rows.")
    return select(grid, options, report)


def names_pairs(grid: Grid, options: ReadOptions) -> bool:
    """Tell whether the table has a column of concepts and one of features, by their names or the user's word."""
    has_concepts = options.concept is not None or grid.word is not None
    if not ((has_concepts and options.feature is not None) or _is_header(grid.names, grid.rows[:_SAMPLE], options)):
        return False
    if options.transpose:
        cause = "The table has a column of concepts and one of features, so the concepts do not run across the top"
        raise ReadError(advice(cause, "leave --transpose out"))
    return True


def is_long(grid: Grid, options: ReadOptions) -> bool:
    """Tell whether the table has a row for each pair or answer. Any other may be a matrix."""
    counts = [choice for choice in (options.frequency, options.participant) if choice and not headers.is_none(choice)]
    is_counted = options.count_rows or any(not headers.is_list(choice) for choice in counts)
    return names_pairs(grid, options) or is_counted


def _header_of_pairs(sheet: Sheet, options: ReadOptions) -> int | None:
    top = sheet.top
    for at, row in enumerate(top):
        if _is_header(row, sheet.rows[at + 1 : at + _SAMPLE], options):
            return _fullest_header(sheet, at, options)
        if at and any(number(cell) is not None for cell in row) and _same_shape(top[at - 1], row):
            break  # the data has begun, and a later row that reads "word, property" is data too
    return None


def likeliest_header(sheet: Sheet, options: ReadOptions) -> int:
    """Choose the header among the wide rows above the data.

    Names that the user gave come first, and then known names. Above a matrix, the row with the most names wins.
    """
    widths = [len(filled(row)) for row in sheet.top]
    wide = [at for at, width in enumerate(widths) if width * 2 >= max(widths) and width >= min(2, max(widths))]
    heads = wide[:1] + list(takewhile(lambda at: not _is_row_of_values(sheet.rows[at]), wide[1:]))
    is_matrix = len(heads) < len(wide)
    if not is_matrix:
        heads = [at for at in wide if widths[at] * 2 > max(widths)][:_MOST_HEADER_ROWS]
    given = (options.concept, options.feature, options.frequency, options.participant)
    names = [choice for choice in given if choice is not None and not headers.is_number(choice)]
    longest = max(map(len, sheet.rows[heads[-1] + 1 :][:_SAMPLE] if heads else ()), default=0)

    def rank(at: int) -> tuple[int, ...]:
        row = sheet.rows[at]
        cells = filled(row[1:])
        is_varied = len(set(cells)) * 2 >= len(cells)
        evidence = sum(bool(headers.named(row, name)) for name in names), is_varied and _names_a_role(row)
        if not is_matrix:
            return evidence
        are_codes = sum(any(map(str.isdigit, cell)) for cell in cells) * 2 > len(cells)
        return *evidence, len(filled(row)) <= longest, not are_codes, len(set(cells))

    # A header with few names, as in a table with many unnamed boxes, is not wide. It still has the user's names.
    naming = [at for at, row in enumerate(sheet.top) if len(names) > 1 and rank(at)[0] == len(names)]
    return max(naming[:1] or heads, key=rank, default=0)


def _names_a_role(row: list[str]) -> bool:
    if corner_fit(row[0]) >= SURE_QUALIFIED:
        return True
    if any(number(cell) is not None for cell in row):
        return False
    roles = ("answer", "participant")
    if corner_fit(row[0]) or headers.plain(row[0]) in {"id", "timestamp"}:
        return True
    return any(max(corner_fit(cell), *(fit(cell, role) for role in roles)) >= SURE_QUALIFIED for cell in row[:10])


def _is_row_of_values(row: list[str]) -> bool:
    """Tell whether a row is a label with numbers or marks beside it."""
    cells = filled(row)
    return any(map(is_word, cells)) and not mostly_words(cells[1:]) and corner_fit(row[0]) < SURE_QUALIFIED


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
    if is_own_matrix(row, body):
        return False
    # A matrix may have a feature called "property" or a concept called "word", over a column of numbers.
    is_text = [not _holds_values(body, index) for index in (concepts[0], features[0])]
    counts = any(fit(name, "frequency") >= SURE_QUALIFIED or fit(name, "origin") for name in row)
    return all(is_text) or (counts and len(row) < 60 and fit(row[features[0]], "feature") >= SURE_QUALIFIED)


def is_own_matrix(header: list[str], body: list[list[str]]) -> bool:
    """Tell whether the table is a matrix as Normsmith writes it, whose features may have any name at all."""
    cells = {cell for cell in set().union(*(row[1:] for row in body[:_SAMPLE])) if cell and number(cell) is None}
    return header[0] == "concept" and header[1:2] != ["feature"] and bool(cells) and cells <= _OWN_MARKS


def _holds_values(rows: list[list[str]], index: int) -> bool:
    cells = [row[index] for row in rows if index < len(row)]
    return mostly_numbers("1" if cell.strip().lower() in {"x", *_OWN_MARKS} else cell for cell in cells)


def _numbered_grid(sheet: Sheet, concept: int, feature: int, options: ReadOptions, report: Report) -> Grid:
    """Cut out a table whose columns the user gave by number, which may have no header."""
    top = sheet.top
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
    """Tell whether a first row is a header although its names are not known."""
    if any(isinstance(name, str) and not headers.is_number(name) and headers.named(first, name)
           for name in (options.frequency, options.participant)):  # fmt: skip
        return True
    numeric = [index for index in range(len(first)) if mostly_numbers(row[index] for row in body if index < len(row))]
    if numeric:
        return any(number(first[index]) is None and not is_missing(first[index]) for index in numeric)
    counts = Counter(row[concept] for row in body if concept < len(row))
    is_named = _names_a_role(first) if options.word else fit(first[concept], "concept") >= SURE_QUALIFIED
    return first[concept] not in counts and (is_named or min(counts.values(), default=0) > 2)


def select(grid: Grid, options: ReadOptions, report: Report) -> Grid:
    """Apply `where`, `ignore` and `word`, and leave out what one of Normsmith's own exports says does not count."""
    if options.where:
        _keep_matching_rows(grid, options, report)
    ignored = sorted({index for choice in options.ignore for index in _ignored(grid, choice)})
    report.outline.ignored = ignored
    for role, indexes in _chosen_columns(grid, options).items():
        if both := set(indexes).intersection(ignored):
            raise ReadError(f"The column {quoted(grid.name(min(both)))} is both ignored and the {role}; choose one.")
    report.note_any("Ignored columns", (quoted(grid.name(index)) for index in ignored))
    grid.empty_columns(ignored)
    _keep_what_counts(grid, options, report)
    if options.word and options.word.strip():
        _add_word(grid, options)
    return grid


def _keep_what_counts(grid: Grid, options: ReadOptions, report: Report) -> None:
    """Reduce an export of votes or answers to the rows that count and the columns that are read back."""
    places = {name.strip().lower(): index for index, name in enumerate(grid.names)}
    mark = next((name for name in _OWN_EXPORTS if {name, "counted", "answer"} <= places.keys()), None)
    if mark is None:
        return
    leave_out(grid, "counted", {"false", "0"}, "rows that the export marks as not counted", report)
    if "kept_feature" in places and "feature" in places:
        for row in grid.rows:
            row[places["feature"]] = row[places["kept_feature"]]
    chosen = {index for indexes in _chosen_columns(grid, options).values() for index in indexes}
    wanted = {places.get(name) for name in _OWN_EXPORTS[mark]} | chosen
    grid.empty_columns([index for index in range(len(grid.names)) if index not in wanted])
    grid.is_own_export = True


def leave_out(grid: Grid, name: str, values: set[str], what: str, report: Report) -> None:
    """Leave out the rows that have one of `values` in the column called `name`, if there is one."""
    for index in headers.named(grid.names, name)[:1]:
        unwanted = {at for at, cell in enumerate(grid.column(index)) if cell.strip().lower() in values}
        report.note_any(f"Left out {what}", (f"line {grid.lines[at]}" for at in sorted(unwanted)))
        grid.keep_rows([at for at in range(len(grid.rows)) if at not in unwanted])


def _add_word(grid: Grid, options: ReadOptions) -> None:
    word = str(options.word).strip()
    if options.concept is not None:
        raise ReadError(advice("Give either the one word or the column of words, not both", "--word or --concept"))
    answers = _chosen_columns(grid, options).get("feature", [])
    for index in grid.text_columns():
        others = {label_key(value) for value in grid.values(index)} - {"", label_key(word)}
        if fit(grid.names[index], "concept") >= LIKELY and len(others) > 1 and index not in answers:
            cause = f"The column {quoted(grid.name(index))} names other words than {quoted(word)}"
            ignore = f"--ignore {headers.reference(grid, index)}"
            raise ReadError(question(cause, ("give no word", "leave --word out"), ("ignore that column", ignore)))
    grid.word = len(grid.names)
    grid.names, grid.rows = [*grid.names, "concept"], [[*row, word] for row in grid.rows]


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
    """Keep the rows that have, in each column that a condition names, one of the values given for it."""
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
    keys = {cell: value_key(cell) for cell in dict.fromkeys(grid.column(index))}
    for value in values:
        if value_key(value) not in keys.values():
            cause = f"No row has {quoted(value)} under {quoted(grid.name(index))}"
            raise NoTableError(Message(cause, Flag("--where"), f"; it holds {listing(keys or [''])}."))
    wanted = set(map(value_key, values))
    return {cell for cell, key in keys.items() if key in wanted}


def fill_down(grid: Grid, index: int, report: Report) -> None:
    """Repeat a label down the blank cells below it, which merged cells and typists leave."""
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
