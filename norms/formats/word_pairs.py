"""Lists of pairs of words, such as an experiment's primes and targets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from norms.formats import delimited, limits, vocabulary
from norms.formats.cells import mostly_numbers, tidy, too_long
from norms.formats.files import parts_of, read_one
from norms.formats.headers import HEADER_SEARCH_ROWS, columns_are, plain
from norms.formats.report import NoTableError, ReadError, Report, listing, quoted
from norms.formats.sheet import Grid, Sheet, cut, filled, row_text
from norms.labels import MAX_LABEL_LENGTH

MAX_PAIRS = 1_000_000
MAX_OTHER_COLUMNS = 500
_WORDS = vocabulary.ROLES["concept"].sure | vocabulary.ROLES["concept"].likely | {"w", "string", "stim"}
# In order of trust, as `headers.plain` leaves them.
_HEADINGS = [
    ({"prime", "primes", "prime word"}, {"target", "targets", "target word"}),
    ({f"{word} {mark}" for word in _WORDS for mark in "1a"}, {f"{word} {mark}" for word in _WORDS for mark in "2b"}),
    ({"cue", "cues", "first", "first word", "left"}, {"target", "targets", "second", "second word", "right"}),
]


class WordPair(NamedTuple):
    first: str
    second: str
    cells: tuple[str, ...] = ()  # one for each of the list's `columns`


@dataclass(frozen=True)
class WordPairs:
    pairs: list[WordPair]
    columns: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)


def parse_word_pairs(data: bytes, *, sheet: str | None = None, encoding: str | None = None) -> WordPairs:
    """Every pair in the file's order, repeats too. Raises `ReadError`."""
    parts = parts_of(data, encoding, delimited.parse)
    found, report = read_one(parts, sheet, _read_sheet, "pairs")
    return WordPairs(found.pairs, found.columns, report.warnings)


def given_pairs(pairs: Iterable[Sequence[str]]) -> WordPairs:
    """From a program, which needs no header found."""
    found = []
    for pair in pairs:
        if isinstance(pair, str) or len(pair) != 2 or not all(isinstance(word, str) for word in pair):
            raise ReadError(f"{quoted(str(pair))} is not a pair: give two words, as in ('dog', 'cat').")
        found.append(WordPair(tidy(pair[0]), tidy(pair[1])))
    return WordPairs(found)


def _read_sheet(sheet: Sheet, report: Report) -> WordPairs:
    limits.check_count(len(sheet.rows) - 1, MAX_PAIRS, "pairs")
    grid = _grid(sheet, report)
    if not grid.rows:
        raise NoTableError("The list has a header but no pairs.")
    first, second = _headed_columns(grid.names) or _columns_of_words(grid)
    report.outline.layout = "pairs" if grid.has_header else "typed"
    others = [i for i, name in enumerate(grid.names) if i not in (first, second) and filled([name, *grid.column(i)])]
    limits.check_count(len(others), MAX_OTHER_COLUMNS, "columns")
    pairs = []
    for line, row in zip(grid.lines, grid.rows, strict=True):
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
            pairs.append(WordPair(*words, tuple(tidy(row[index]) for index in others)))
    report.raise_for_bad_rows()
    return WordPairs(pairs, grid.distinct_names(others))


def _grid(sheet: Sheet, report: Report) -> Grid:
    top = sheet.rows[:HEADER_SEARCH_ROWS]
    start = next((at for at, row in enumerate(top) if len(filled(row)) > 1), None)
    if start is None:
        raise NoTableError("Each line needs two words, with a comma or a tab between them.")
    # Further down, "prime, target" is a pair of words.
    for at in range(start, min(start + 3, len(top))):
        if _headed_columns(top[at]):
            return cut(sheet, at, report)
    if not start and len(top) > 1 and len(filled(top[0])) > 2 and _heads_numbers(top):
        return cut(sheet, 0, report)
    width = max(map(len, sheet.rows))
    even = Sheet(sheet.lines, [row + [""] * (width - len(row)) for row in sheet.rows], sheet.separator)
    return cut(even, start, report, has_header=False)


def _heads_numbers(rows: list[list[str]]) -> bool:
    """A name above a column of numbers shows that the first row is a header."""
    columns = zip(*rows, strict=False)
    return any(name.strip() and not mostly_numbers([name]) and mostly_numbers(cells) for name, *cells in columns)


def _headed_columns(names: list[str]) -> tuple[int, int] | None:
    plain_names = [plain(name) for name in names]
    for headings in _HEADINGS:
        first, second = ([at for at, name in enumerate(plain_names) if name in each] for each in headings)
        if len(first) == len(second) == 1:
            return first[0], second[0]
    return None


def _columns_of_words(grid: Grid) -> tuple[int, int]:
    texts = [i for i in range(len(grid.names)) if filled(grid.column(i)) and not mostly_numbers(grid.column(i))]
    if len(texts) == 2:
        return texts[0], texts[1]
    way_out = "head two of them 'prime' and 'target'"
    if len(texts) > 2 and grid.has_header:
        raise NoTableError(f"The words could be under {listing(map(grid.name, texts), 'or')}; {way_out}.")
    raise NoTableError(f"Cannot tell which columns hold the two words, as {columns_are(grid)}; {way_out}.")
