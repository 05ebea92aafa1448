"""Text files: CSV, TSV and whatever else has one separator between its cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import charset_normalizer

from norms.formats import limits
from norms.formats.cells import NAMED_SEPARATORS
from norms.formats.report import Flag, Message, NoTableError, ReadError, Report, advice, quoted
from norms.formats.sheet import Sheet, filled

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of trust: any bytes at all are nearly valid Windows-1252
_SEPARATORS = "\t;,|"  # a tie goes to the first, since a comma may be a decimal mark or part of a label
_EXCEL_HINT = re.compile(r'"?sep=(?P<separator>[^"\r\n])"?(?=[\r\n])', re.IGNORECASE)
_JSON_START = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\A\s*\[\s*"[^"\n]*"\s*[,\]]', re.MULTILINE)
_SAMPLE_LINES, _SAMPLE_LETTERS = 200, 2**21
_NOT_TEXT = advice(
    "The file is not a workbook, or text in UTF-8, UTF-16 or Windows-1252; "
    "save it as CSV or xlsx, or name its encoding",
    "--encoding",
)


def decode(data: bytes, encoding: str | None, report: Report) -> str:
    if encoding:
        return _decode_as(data, encoding)
    # No threshold: a list of labels looks like noise to the library's test for prose.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or str(match).count("\0", 0, 4096) > min(len(data), 4096) / 8:
        raise NoTableError(_NOT_TEXT)
    if match.encoding == "cp1252":
        report.note(
            Message("The text was read as Windows-1252; if letters look wrong, name its encoding", Flag("--encoding"))
        )
    return str(match).replace("\0", "").replace("\ufeff", "")


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        # Encoding it again refuses the lone surrogates that a few codecs let through.
        return data.decode(encoding).encode().decode().replace("\0", "").replace("\ufeff", "")
    except UnicodeError:
        raise ReadError(f"The file is not text in {quoted(encoding)}; name another encoding, or none.") from None
    except (LookupError, ValueError):
        raise ReadError(f"There is no encoding called {quoted(encoding)}; try utf-8, cp1250 or gbk.") from None


def parse(text: str, report: Report, *, spaces_separate: bool = True, delimiter: str | None = None) -> Sheet:
    if json_start(text) is not None:
        raise NoTableError("The file is JSON, which is not read here; save it as a table, in CSV or xlsx.")
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = delimiter or hint["separator"], text[hint.end() :]
    separator = delimiter or find_separator(text) or (" " if spaces_separate else "\t")
    separator = NAMED_SEPARATORS.get(separator.lower(), separator)
    if len(separator) > 1 or separator in '"\r\n':
        raise ReadError(advice("Give the columns' delimiter as one character, 'tab' or 'space'", "--delimiter"))
    limits.check_count(max(text.count("\n"), text.count("\r")) - 1, limits.MAX_ROWS, "rows")
    limits.check_count(text.count(separator), limits.MAX_CELLS, "cells")
    if " " in separator:
        text = "\n".join(line.strip(" ") for line in text.splitlines())
    try:
        sheet = Sheet.of(_rows(text, separator, report), separator)
    except csv.Error:
        raise NoTableError("The file has a cell of more than 130,000 letters, so it is not a table.") from None
    limits.check_shape(rows=len(sheet.rows) - 1, columns=max(map(len, sheet.rows), default=0))
    return sheet


def json_start(text: str) -> int | None:
    """Return where JSON begins, if it does so at the top of the text or below a remark of a line or two."""
    match = _JSON_START.search(text[:1000])
    return match.start() if match and len(filled(text[: match.start()].splitlines())) < 3 else None


def find_separator(text: str) -> str | None:
    """Return the separator that splits the most of the first lines, and into equal numbers of cells."""
    lines = list(islice(filter(str.strip, _lines(text[:_SAMPLE_LETTERS])), _SAMPLE_LINES))
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]

    def score(separator: str) -> int:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return counts.total() + max(counts.values(), default=0)

    best = max(_SEPARATORS, key=score)
    return best if score(best) else None


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _rows(text: str, separator: str, report: Report) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its line. A line with a stray quote is split as it stands, and swallows no other row."""
    lines = _lines(text).readlines()
    widest = max((line.count(separator) for line in lines if len(line) > limits.MAX_COLUMNS), default=0)
    limits.check_count(widest, limits.MAX_COLUMNS, "columns")
    padded = separator == " " or (separator != "\t" and f'{separator} "' in text and f'{separator}"' not in text)
    start = width = 0
    while start < len(lines):
        offset = start
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))), delimiter=separator, strict=True, skipinitialspace=padded
        )
        try:
            for row in reader:
                end = offset + reader.line_num
                if end > start + 1 and _are_rows(lines[start:end], separator, width):
                    raise csv.Error
                yield start + 1, row
                start, width = end, len(row) or width
        except csv.Error:
            yield start + 1, _split_loosely(lines[start], separator, start + 1, report)
            start += 1


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Tell whether the lines between two quote marks are rows of the table, rather than one cell with line breaks."""
    first, *others = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    if width < 2 or len(first) != width:
        return False
    if separator == "\t":
        return sum(len(cells) == width for cells in others) * 2 > len(others)
    # A typed list has commas too, but with a space after them, and seldom the same number on every line.
    alike = [cells for cells in others if len(cells) == width and cells[0] and not cells[1].startswith(" ")]
    return len(alike) * 2 > len(others) and (width > 2 or len(alike) > 1)


def _split_loosely(line: str, separator: str, number: int, report: Report) -> list[str]:
    # Only spaces after a closing quote: the lenient reader takes the cell as it was meant.
    if re.search(rf'" +(?:{re.escape(separator)}|\r?$)', line) and line.count('"') % 2 == 0:
        return next(csv.reader([line], delimiter=separator))
    report.note("Quote marks that do not enclose a cell were kept as text", f"line {number}")
    return next(csv.reader([line], delimiter=separator, quoting=csv.QUOTE_NONE))
