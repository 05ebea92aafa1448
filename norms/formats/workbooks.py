"""xlsx, xls and ods."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from norms.formats import limits
from norms.formats.report import ReadError
from norms.formats.sheet import Sheet

_SCRIPT = Path(__file__).with_name("workbook_process.py")
_TOO_LARGE = (
    f"The workbook spreads over more than {limits.MAX_CELLS:,} cells, which is the limit, or is too slow to open; "
    "delete stray cells far outside the table, or save it as CSV."
)


def sheet_names(data: bytes) -> list[tuple[int, str, bool]]:
    """Each worksheet's index and name, and whether it is hidden."""
    return _ask(data, -1)


def read_sheet(data: bytes, index: int) -> Sheet:
    found = _ask(data, index)
    limits.check_shape(rows=found["rows"] - 1, columns=found["columns"])
    limits.check_count(found["rows"] * found["columns"], limits.MAX_CELLS, "cells")
    return Sheet.of(enumerate(found["cells"], start=1))


def _ask(data: bytes, index: int) -> Any:
    numbers = (limits.MAX_WORKBOOK_MEMORY, index, limits.MAX_ROWS, limits.MAX_CELLS)
    command = [sys.executable, "-P", str(_SCRIPT), *map(str, numbers)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=limits.MAX_WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired:
        raise limits.TooLargeError(_TOO_LARGE) from None
    if done.returncode < 0 or b"MemoryError" in done.stderr or b"limit exceeded" in done.stderr:
        raise limits.TooLargeError(_TOO_LARGE)
    if done.returncode:
        raise ReadError("The workbook is damaged or has a password; open it and save it again as xlsx or CSV.")
    return json.loads(done.stdout)
