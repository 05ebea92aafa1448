"""The two forms that a list of words comes in, typed lines and a table, as rows of the same kind."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

from norms.formats import delimited, headers, limits, vocabulary
from norms.formats.cells import AUTO, mostly_numbers, number, tidy
from norms.formats.finding import select
from norms.formats.headers import best_fits, fit, plain
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, question, quoted
from norms.formats.sheet import PREVIEW_COLUMNS, Grid, Sheet, cut, cut_ragged, filled, row_text

# Among a word's other columns, the one that says how participants read it. A list may head it "phrase".
PHRASE_COLUMN = "own phrase"
_TYPED = "\n"  # stands as the separator of a sheet whose rows are whole typed lines
_BULLET = re.compile(r"^(?:[-*•–]|\d{1,6}[.)])\s+")
_DEFINITION_MARK = re.compile(r":|\s[-–—=]\s")
_RUN_ITEM = re.compile(r"(?:\([^()]*\)|[^,;，、])++")
_COLUMN_NAMES = {"id", "category", "domain", "pos", "frequency", "phrase", "translation", "notes", "comments"}
# These may head a list's words, but are as likely to be words on it.
_ORDINARY = {"object", "target", "cue", "verb", "noun", "term", "entity", "mot", "ord", "parole", "name", "label",
             "string", "spelling"}  # fmt: skip


@dataclass
class WordRow:
    line: int
    text: str
    sense: str = ""
    definition: str = ""
    extra: dict[str, str] = field(default_factory=dict)


def typed_lines(text: str) -> Sheet:
    limits.check_lines(text, limits.MAX_WORDS * 2)
    return Sheet.of(((number, [line]) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1)), _TYPED)


def read_text(text: str, report: Report, options: ReadOptions = NO_OPTIONS, *, typed: bool = False) -> Sheet:
    """Read a table if the text has a header or tabs or, in a file, as many cells on each line. Else typed lines."""
    if "\n" not in text.strip() and text.strip().count("\t") > 1:  # one row, copied from a spreadsheet
        text = text.replace("\t", ",")
    lines = typed_lines(text)
    separator = delimited.find_separator(text)
    if separator is None:
        return lines
    table = delimited.parse(text, report, spaces_separate=False)
    if separator == "\t" or not table.rows or options.header_row or options.concept is not None:
        return table
    # A program puts no space after a comma, and a person does.
    is_spaced = text.count(f"{separator} ") * 2 > text.count(separator)
    at = _header_row(table, None)
    if at is not None and len(table.rows[at]) > 1:
        names = table.rows[at]
        # With nothing below it, "name, label" is a run of words, but a file of "word, definition" is an empty table.
        is_described = not typed and any(best_fits(names, role) for role in ("definition", "sense"))
        if is_described or (table.rows[at + 1 :] and (not is_spaced or _heads_more_than_words(table, at))):
            if typed:
                report.note("Read as a table, whose header is", row_text(table.lines[at], names))
            return table
    widths = Counter(len(row) for row in table.rows)
    defined = sum(bool(_DEFINITION_MARK.search(row[0])) or row[0].count("(") > row[0].count(")") for row in table.rows)
    width, count = widths.most_common(1)[0]
    is_even = width > 1 and count > max(1, len(table.rows) * 0.7) and defined * 2 < len(table.rows)
    return table if is_even and not typed and (not is_spaced or _has_other_cells(table.rows)) else lines


def _heads_more_than_words(sheet: Sheet, at: int) -> bool:
    """Tell whether another name, or what stands below, shows a row to be a header and not the first few words."""
    names = sheet.rows[at]
    others = [name for index, name in enumerate(names) if index not in headers.word_columns(names)[:1]]
    has_known_name = any(
        plain(name) in _COLUMN_NAMES | vocabulary.QUALIFIERS or fit(name, "definition") or fit(name, "sense")
        for name in others
    )
    return has_known_name or _has_other_cells(sheet.rows[at + 1 :])


def _has_other_cells(rows: list[list[str]]) -> bool:
    """Tell whether some column holds numbers, sentences or a few categories, and so not words to add."""
    for cells in map(filled, islice(zip_longest(*rows[:200], fillvalue=""), PREVIEW_COLUMNS)):
        sentences = sum(len(cell.split()) > 2 for cell in cells)
        if mostly_numbers(cells) or sentences * 2 > len(cells) or len(set(cells)) * 2 <= len(cells) > 0:
            return True
    return False


def rows_of(sheet: Sheet, options: ReadOptions, report: Report) -> list[WordRow]:
    if options.split == AUTO and sheet.separator != _TYPED:
        lines = [(line, [cell]) for line, row in zip(sheet.lines, sheet.rows, strict=True) for cell in filled(row)]
        sheet = replace(Sheet.of(lines, _TYPED), has_header=False)
    at = 0 if sheet.has_header else _header_row(sheet, options.concept)
    if sheet.separator == _TYPED:
        # A phrase that stands apart, above lines that do not, is the list's title.
        titled = (
            sheet.lines[1:3] == [3, 4] and _is_title(sheet.rows[0][0]) and not re.search("[,;:(]", sheet.rows[0][0])
        )
        grid = cut(sheet, int(titled) if at is None else at, report, has_header=at is not None)
        report.outline.layout = "typed"
        if at is not None:
            report.note("Read as the header", row_text(sheet.lines[at], sheet.rows[at]))
        elif not titled and sheet.has_header is None and _first_line_stands_out(sheet):
            report.note("Read as a word, though it may be a title", row_text(sheet.lines[0], sheet.rows[0]))
        rows = (row for line, (text,) in zip(grid.lines, grid.rows, strict=True) for row in _typed(line, text, report))
        return list(islice(rows, limits.MAX_WORDS + 1))
    if at is None:
        report.note("The list has no header, and its words begin at", row_text(sheet.lines[0], sheet.rows[0]))
    grid = cut_ragged(sheet, 0, report) if at is None else cut(sheet, at, report)
    report.outline.layout = "typed" if at is None else "words"
    if not grid.rows:
        raise NoTableError("The list has a header but no words.")
    limits.check_count(len(grid.rows), limits.MAX_WORDS * 2, "lines")
    select(grid, options, report)
    roles = _roles(grid, options)
    name = grid.name(roles["concept"])
    if options.concept is None and len(grid.text_columns()) > len(roles) and plain(name) not in ("word", "concept"):
        report.note("Only one column was read as words", quoted(name))
    return list(_table_rows(grid, roles, report))


def _first_line_stands_out(sheet: Sheet) -> bool:
    """Tell whether the first line alone has a capital, or an empty line below it: a title, or else "Paris"."""
    first, *others = (row[0].strip() for row in sheet.rows)
    if len(others) < 2 or _DEFINITION_MARK.search(first) or first.startswith(("#", "```", "sep=")):
        return False
    is_apart = sheet.lines[1] > sheet.lines[0] + 1 and sheet.lines[-1] - sheet.lines[1] < len(others)
    return is_apart or (first[0].isupper() and not any(text[0].isupper() for text in others))


def _typed(line: int, text: str, report: Report) -> Iterator[WordRow]:
    text = _BULLET.sub("", text.strip())
    if text.startswith(("# ", "```", "sep=")) or text.endswith(":"):
        report.note("Skipped headings and comments", row_text(line, [text]))
        return
    head, *definition = _DEFINITION_MARK.split(text, maxsplit=1)
    if len(head) > 1 and head[0] == head[-1] == '"' and head.count('"') == 2:
        words = [head[1:-1]]
    else:
        words = [word.strip().strip('"') for word in _RUN_ITEM.findall(head) if word.strip()]
    if definition and len(words) != 1:
        report.bad_row(line, "a definition needs one word before it, on a line of its own")
    for word in words:
        yield WordRow(line, word, definition=tidy("".join(definition)))


def _header_row(sheet: Sheet, choice: str | int | None) -> int | None:
    """Find the header, which is the first row or has only a title above it. Further down, "word" is a word."""
    top = sheet.top
    for at, row in enumerate(top):
        names = filled(row)
        if len(names) > 1 and headers.word_columns(row, choice) and not any(number(name) is not None for name in names):
            # In "bow, item, arrow" and in "target, bow, arrow", each is a word like the others.
            is_doubtful = not headers.word_columns(names[:1]) or plain(names[0]) in _ORDINARY
            if choice is None and is_doubtful and not _heads_more_than_words(sheet, at):
                continue
            if all(len(filled(above)) < len(names) or _is_title(above[0]) for above in top[:at]):
                return at
        elif (len(names) > 1 and at == 0 and any(fit(name, "definition") >= headers.SURE for name in names[1:])) or (
            len(names) == 1 and _is_lone_header(names[0], choice) and all(_is_title(above[0]) for above in top[:at])
        ):
            return at
    return None


def _is_title(text: str) -> bool:
    return (
        text.startswith(("#", "```"))
        or len(text.split()) > 2
        or text.rstrip().endswith(":")
        or any(map(str.isdigit, text))
    )


def _is_lone_header(name: str, choice: str | int | None) -> bool:
    if name == '"x"':  # how R heads a plain list
        return True
    return (
        bool(headers.word_columns([name], choice))
        and (choice is not None or plain(name) not in _ORDINARY)
        and name.strip()[-1:] != ")"
    )


def _roles(grid: Grid, options: ReadOptions) -> dict[str, int]:
    texts = grid.text_columns()
    roles = {role: found[0] for role in ("definition", "sense") if (found := best_fits(grid.names, role))}
    free = [index for index in texts if index not in roles.values()]
    if options.concept is not None:
        word = headers.chosen(grid, options.concept, "concept")
    elif named := headers.word_columns(grid.names):
        word = headers.only(grid, named, "concept") or named[0]
    elif len(free) == 1 or (free and grid.header_line) or (len(free) == 2 and _are_sentences(grid.column(free[1]))):
        word = free[0]
    else:
        cause = f"Cannot tell which column holds the words, as {headers.columns_are(grid)}"
        one_column = "head it 'word'", "or give its number with --concept"
        every_cell = "put one word on each line", "or read every cell as a word with --split auto"
        raise ReadError(question(cause, one_column, every_cell))
    if not grid.header_line and (sentences := [i for i in free if i != word and _are_sentences(grid.column(i))]):
        roles["definition"] = sentences[0]
    return {role: index for role, index in roles.items() if index != word} | {"concept": word}


def _are_sentences(cells: list[str]) -> bool:
    return sum(len(cell.split()) > 1 for cell in cells) * 2 > len(filled(cells))


def _table_rows(grid: Grid, roles: dict[str, int], report: Report) -> Iterator[WordRow]:
    report.outline.roles = roles
    others = [index for index in range(len(grid.names)) if index not in roles.values()]
    names = dict(zip(others, grid.distinct_names(others), strict=True))
    if phrases := [index for index, name in names.items() if plain(name) in ("phrase", PHRASE_COLUMN)]:
        names[phrases[0]] = PHRASE_COLUMN
    for line, row in zip(grid.lines, grid.rows, strict=True):
        word, sense, definition = (
            row[roles[role]] if role in roles else "" for role in ("concept", "sense", "definition")
        )
        is_total = line == grid.lines[-1] and plain(word) in vocabulary.TOTALS and not definition.strip()
        if not word.strip() or (is_total and mostly_numbers(row[index] for index in others)):
            report.note("Skipped rows that hold no word, such as totals", row_text(line, row))
        else:
            extra = {name: tidy(row[index]) for index, name in names.items() if row[index].strip()}
            yield WordRow(line, word, tidy(sense), tidy(definition), extra)
