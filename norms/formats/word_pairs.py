"""Lists of pairs of words: an experiment's primes and targets, or people's ratings of how alike two words are."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from norms.formats import delimited, headers, limits, vocabulary
from norms.formats.cells import doubts, is_missing, mostly_numbers, number, tidy, too_long
from norms.formats.files import read_plain_table
from norms.formats.finding import likeliest_header
from norms.formats.headers import best_fits, columns_are, counts_rows, fit, is_circumstance, plain
from norms.formats.options import NO_OPTIONS
from norms.formats.report import NoTableError, ReadError, Report, listing, quoted
from norms.formats.sheet import Grid, Sheet, cut, cut_ragged, filled, row_text
from norms.labels import MAX_LABEL_LENGTH

MAX_PAIRS = 1_000_000
MAX_OTHER_COLUMNS = 500
MIN_RATINGS, MAX_RATINGS = 3, 100_000
_MOST_TITLE_ROWS = 3  # further down, "prime, target" is a pair of words


class WordPair(NamedTuple):
    first: str
    second: str
    cells: tuple[str, ...] = ()  # one for each of the list's `columns`


@dataclass(frozen=True)
class WordPairs:
    pairs: list[WordPair]
    columns: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


class Ratings(NamedTuple):
    pairs: list[RatedPair]
    warnings: list[str]


def parse_word_pairs(data: bytes) -> WordPairs:
    """Read every pair in the file's order, repeats too."""
    found, warnings = read_plain_table(data, _read_pairs, "pairs")
    return WordPairs(found.pairs, found.columns, warnings)


def parse_ratings(data: bytes) -> Ratings:
    """Read two words and a rating from each row. A pair whose rating is missing is left out, with a warning."""
    return Ratings(*read_plain_table(data, _read_ratings, "ratings", _without_comments))


def given_pairs(pairs: Iterable[Sequence[str]]) -> WordPairs:
    """Check the pairs that a program gives, which need no header found."""
    found = []
    for pair in pairs:
        if isinstance(pair, str) or len(pair) != 2 or not all(isinstance(word, str) for word in pair):
            raise ReadError(f"{quoted(str(pair))} is not a pair: give two words, as in ('dog', 'cat').")
        found.append(WordPair(tidy(pair[0]), tidy(pair[1])))
    return WordPairs(found)


def _read_pairs(sheet: Sheet, report: Report) -> WordPairs:
    grid, words = _table_of_pairs(sheet, report)
    others = [i for i, name in enumerate(grid.names) if i not in words and filled([name, *grid.column(i)])]
    limits.check_count(len(others), MAX_OTHER_COLUMNS, "columns")
    pairs = [
        WordPair(tidy(row[words[0]]), tidy(row[words[1]]), tuple(tidy(row[index]) for index in others))
        for row in grid.rows
    ]
    return WordPairs(pairs, grid.distinct_names(others))


def _without_comments(text: str, report: Report) -> Sheet:
    """Parse a table without its lines that begin with #, except for a header, as in the published word tests."""
    lines = text.splitlines()
    for at, line in enumerate(lines):
        if re.match(r"#[^\t,;]", line):  # a lone # heads the row numbers
            bare = line.lstrip("# ")
            lines[at] = bare if _headed_columns(re.split(r"[\t,;]", bare)) else ""
    return delimited.parse("\n".join(lines), report)


def _read_ratings(sheet: Sheet, report: Report) -> list[RatedPair]:
    grid, (first, second) = _table_of_pairs(sheet, report)
    index = _rating_column(grid, (first, second))
    faults, pairs = doubts(grid.column(index), grid.separator), []
    for line, row in zip(grid.lines, grid.rows, strict=True):
        cell, rating = row[index], number(row[index])
        if is_missing(cell):
            report.note("Left out pairs with no rating", row_text(line, row))
        elif rating is None or cell in faults:
            report.bad_row(line, faults.get(cell, f"the rating {quoted(cell)} is not a number"))
        else:
            pairs.append(RatedPair(tidy(row[first]), tidy(row[second]), rating))
    report.raise_for_bad_rows()
    limits.check_count(len(pairs), MAX_RATINGS, "ratings")
    if len(pairs) < MIN_RATINGS:
        raise ReadError("The table needs at least three rows, each with two words and a rating: cat, dog, 7.5.")
    return pairs


def _rating_column(grid: Grid, words: tuple[int, int]) -> int:
    """Return the column that is named as the rating, or else the only one of numbers that could be it."""
    numbers = [at for at in range(len(grid.names)) if at not in words and mostly_numbers(grid.column(at))]
    others = [at for at in range(len(grid.names)) if at not in numbers]
    named = [at for at in headers.named(grid.names, "rating") if at in numbers]
    found = named or best_fits(grid.names, "rating", others)
    found = found or [at for at in numbers if _may_be_rating(grid, at, max(words))]
    if len(found) > 1:
        names = listing(map(grid.name, found), "or")
        raise NoTableError(f"The ratings could be under {names}; head the right one, and no other, 'rating'.")
    if not found:
        raise NoTableError(f"No column holds ratings, as {columns_are(grid)}; add them, and head them 'rating'.")
    return found[0]


def _may_be_rating(grid: Grid, index: int, last_word: int) -> bool:
    name = grid.names[index]
    words = set(plain(name).split())
    is_count = fit(name, "frequency") or fit(name, "participant") or words & vocabulary.STATISTICS - {"mean", "median"}
    numbers_rows = index < last_word and (counts_rows(grid, index) or (grid.header_line and not name.strip()))
    return not (is_count or is_circumstance(name) or numbers_rows)


def _table_of_pairs(sheet: Sheet, report: Report) -> tuple[Grid, tuple[int, int]]:
    """Return the rows that hold a pair, and the columns of the two words."""
    limits.check_count(len(sheet.rows) - 1, MAX_PAIRS, "pairs")
    grid = _grid(sheet, report)
    if not grid.rows:
        raise NoTableError("The list has a header but no pairs.")
    first, second = _headed_columns(grid.names) or _columns_of_words(grid)
    report.outline.layout = "pairs" if grid.header_line else "typed"
    kept = []
    for at, (line, row) in enumerate(zip(grid.lines, grid.rows, strict=True)):
        words = tidy(row[first]), tidy(row[second])
        if not any(words):
            report.note("Skipped rows that hold no word", row_text(line, row))
        elif line == grid.lines[-1] and not all(words) and plain("".join(words)) in vocabulary.TOTALS:
            report.note("Skipped totals", row_text(line, row))
        elif not all(words):
            report.bad_row(line, "it has one word only, where a pair needs two")
        elif len(longest := max(words, key=len)) > MAX_LABEL_LENGTH:
            report.bad_row(line, too_long("word", longest))
        else:
            kept.append(at)
    report.raise_for_bad_rows()
    grid.keep_rows(kept)
    return grid, (first, second)


def _grid(sheet: Sheet, report: Report) -> Grid:
    top = sheet.top
    start = next((at for at, row in enumerate(top) if len(filled(row)) > 1), None)
    if start is None:
        raise NoTableError("Each line needs two words, with a comma or a tab between them.")
    for at in range(start, min(start + _MOST_TITLE_ROWS, len(top))):
        if _headed_columns(top[at]):
            return cut(sheet, at, report)
    at = likeliest_header(sheet, NO_OPTIONS)
    if len(filled(top[at])) > 2 and _heads_numbers(top[at:]):
        return cut(sheet, at, report)
    return cut_ragged(sheet, start, report)


def _heads_numbers(rows: list[list[str]]) -> bool:
    """Tell whether the first row has a name above a column of numbers, and so is a header."""
    columns = zip(*rows, strict=False)
    return any(name.strip() and not mostly_numbers([name]) and mostly_numbers(cells) for name, *cells in columns)


def _headed_columns(names: list[str]) -> tuple[int, int] | None:
    first, second = (best_fits(names, role) for role in ("first word", "second word"))
    return (first[0], second[0]) if len(first) == len(second) == 1 and first != second else None


def _columns_of_words(grid: Grid) -> tuple[int, int]:
    texts = grid.text_columns()
    if len(texts) == 2:
        return texts[0], texts[1]
    way_out = "head two of them 'prime' and 'target'"
    if len(texts) > 2 and grid.header_line:
        raise NoTableError(f"The words could be under {listing(map(grid.name, texts), 'or')}; {way_out}.")
    raise NoTableError(f"Cannot tell which columns hold the two words, as {columns_are(grid)}; {way_out}.")
