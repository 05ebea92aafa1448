"""Reads a workbook from standard input and prints one sheet, or the sheets' names, as JSON.

This runs as a process of its own. Calamine lays a sheet out in full, so two cells far apart in a tiny file ask for
gigabytes, and a failed allocation ends the process that made it.
"""

import contextlib
import datetime
import io
import json
import resource
import sys
from collections.abc import Iterator

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, bool):  # Excel turns the words true and false into booleans
        return str(value).lower()
    if isinstance(value, float):  # Excel shows 15 digits: its 0.1 + 0.2 is 0.3
        return f"{value:.15g}" if abs(value - round(value, 9)) < 1e-14 else repr(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def filled_rows(sheet: CalamineSheet, columns: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the filled rows with their lines. Calamine leaves out the empty columns at the left, so add them."""
    for line, row in enumerate(sheet.iter_rows(), start=1):
        if row.count("") < len(row):
            yield line, [""] * (columns - len(row)) + list(map(cell_text, row))


def answer(workbook: CalamineWorkbook, index: int, max_rows: int, max_cells: int) -> object:
    if index < 0:
        return [
            (index, sheet.name, sheet.visible != SheetVisibleEnum.Visible)
            for index, sheet in enumerate(workbook.sheets_metadata)
            if sheet.typ == SheetTypeEnum.WorkSheet
        ]
    sheet = workbook.get_sheet_by_index(index)
    rows, columns = (sheet.end[0] + 1, sheet.end[1] + 1) if sheet.end else (0, 0)
    fits = rows <= max_rows + 1 and rows * columns <= max_cells
    return {"rows": rows, "columns": columns, "cells": list(filled_rows(sheet, columns)) if fits and rows else []}


if __name__ == "__main__":
    memory, *arguments = map(int, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError, OSError):  # macOS may refuse; the caller's time limit still holds
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    sys.stdout.write(
        json.dumps(answer(CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), *arguments))
    )
