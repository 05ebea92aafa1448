"""The most that a reader takes. Buchanan's large norms have 49,000 rows, or 13 million cells as a matrix."""

from norms.formats.report import ReadError

MAX_BYTES = 250 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_FILES = 200
MAX_ROWS = 2_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 60_000_000
MAX_WORDS = 100_000
MAX_WORKBOOK_MEMORY = 4 * 2**30
MAX_WORKBOOK_SECONDS = 120


class TooLargeError(ReadError):
    """Never a reason to pass over one table and read another."""


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise TooLargeError(f"The file has more than {limit:,} {things}, which is the limit; split it into parts.")


def check_size(size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise TooLargeError(f"The file {verb} more than {limit // 2**20} MB, which is the limit; split it into parts.")


def check_shape(*, rows: int, columns: int) -> None:
    check_count(rows, MAX_ROWS, "rows")
    check_count(columns, MAX_COLUMNS, "columns")
    check_count(rows * columns, MAX_CELLS, "cells")
