"""xlsx, xls and ods."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from norms.formats import limits
from norms.formats.report import ReadError
from norms.formats.sheet import Sheet

_SCRIPT = Path(__file__).with_name("workbook_process.py")
_TOO_LARGE = (
    "The workbook spreads over far more cells than it fills, or is too slow to open; "
    "delete stray cells far outside the table, or save it as CSV."
)
_MEMORY_PER_BYTE = 16


class Workbook(NamedTuple):
    data: bytes
    unpacked_size: int


def sheet_names(workbook: Workbook) -> list[tuple[int, str, bool]]:
    """Return each worksheet's index and name, and whether it is hidden."""
    return _ask(workbook, -1)


def read_sheet(workbook: Workbook, index: int) -> Sheet:
    found = _ask(workbook, index)
    limits.check_shape(rows=found["rows"] - 1, columns=found["columns"])
    limits.check_count(found["rows"] * found["columns"], limits.MAX_CELLS, "cells")
    for _, row in found["cells"]:
        limits.check_text("\n".join(row))
    return Sheet.of(found["cells"])


def _ask(workbook: Workbook, index: int) -> Any:
    # Memory goes by what the file holds, so that a small one cannot ask for gigabytes by spreading out.
    memory = min(limits.MIN_WORKBOOK_MEMORY + _MEMORY_PER_BYTE * workbook.unpacked_size, limits.MAX_WORKBOOK_MEMORY)
    numbers = (memory, index, limits.MAX_ROWS, limits.MAX_CELLS)
    command = [sys.executable, "-P", str(_SCRIPT), *map(str, numbers)]
    try:
        done = subprocess.run(command, input=workbook.data, capture_output=True, timeout=limits.MAX_WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired:
        raise limits.TooLargeError(_TOO_LARGE) from None
    if done.returncode < 0 or b"MemoryError" in done.stderr or b"limit exceeded" in done.stderr:
        raise limits.TooLargeError(_TOO_LARGE)
    if done.returncode:
        raise ReadError("The workbook is damaged or has a password; open it and save it again as xlsx or CSV.")
    return json.loads(done.stdout)
