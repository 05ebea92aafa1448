"""The most that a reader takes. Buchanan's large norms have 49,000 rows, or 13 million cells as a matrix."""

import gc
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from norms.formats.report import ReadError

MAX_BYTES = 250 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_FILES = 200
MAX_ROWS = 2_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 60_000_000
MAX_WORDS = 100_000
MAX_LINE_LETTERS = 4_000_000
MAX_COMBINING_MARKS = 100
MIN_WORKBOOK_MEMORY, MAX_WORKBOOK_MEMORY = 2**30, 4 * 2**30
MAX_WORKBOOK_SECONDS = 120


class TooLargeError(ReadError):
    """A table is past a limit. That is never a reason to pass over it and read another."""


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise TooLargeError(f"The file has more than {limit:,} {things}, which is the limit; split it into parts.")


def check_size(size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise TooLargeError(f"The file {verb} more than {limit // 2**20} MB, which is the limit; split it into parts.")


def check_lines(text: str, limit: int) -> None:
    check_count(max(text.count("\n"), text.count("\r")), limit, "lines")


def check_text(text: str) -> None:
    """Refuse overlong lines and runs of combining marks. Call it first: normalising a run takes quadratic time."""
    start = 0
    while len(text) - start > MAX_LINE_LETTERS:
        start = max(text.rfind(end, start, start + MAX_LINE_LETTERS + 1) for end in "\r\n") + 1
        if not start:
            raise TooLargeError(f"A line has more than {MAX_LINE_LETTERS:,} letters, which is the limit; break it up.")
    if not text.isascii() and _run_of_marks().search(text):
        raise TooLargeError(
            f"A letter has more than {MAX_COMBINING_MARKS} accents or other combining marks, which is the limit; "
            "delete it and try again."
        )


@cache
def _run_of_marks() -> re.Pattern[str]:
    letters = map(chr, range(0x300, 0x10000))
    marks = "".join(each for each in letters if unicodedata.combining(unicodedata.normalize("NFKD", each)[0]))
    # Past U+FFFF the marks lie among rare scripts, and one range matches far faster than a hundred.
    return re.compile(f"[{marks}\U00010000-\U0001efff]{{{MAX_COMBINING_MARKS + 1}}}")


def check_shape(*, rows: int, columns: int) -> None:
    check_count(rows, MAX_ROWS, "rows")
    check_count(columns, MAX_COLUMNS, "columns")
    check_count(rows * columns, MAX_CELLS, "cells")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause Python's cycle collector, which would walk a table's millions of rows again and again for nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
