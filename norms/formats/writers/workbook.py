"""Excel workbooks, where text is stored as text and so needs no guard."""

from collections.abc import Mapping
from datetime import UTC, datetime
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from norms.errors import UserError
from norms.formats.cells import guard, unguard
from norms.formats.writers.table import Table

MAX_ROWS = 1_048_575  # and the header
MAX_LETTERS = 32_767
# The same norms give the same bytes, whenever they are written.
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)


def write_workbook(sheets: Mapping[str, Table], file: IO[bytes]) -> None:
    with TemporaryDirectory() as scratch:
        workbook = Workbook(file, {"constant_memory": True, "tmpdir": scratch})
        workbook.set_properties({"created": _CREATED})
        for name, table in sheets.items():
            _write_sheet(workbook, name, table)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_sheet(workbook: Workbook, name: str, table: Table) -> None:
    sheet = workbook.add_worksheet(name)
    bold = workbook.add_format({"bold": True})
    # Formatted as text, a cell stays text when someone edits it.
    as_text = workbook.add_format({"num_format": "@"})
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(table.columns):
        is_text = column.type == "string"
        sheet.set_column(index, index, max(len(column.name) + 2, 24 * is_text, 8), as_text if is_text else None)
        sheet.write_string(0, index, column.name, bold)
    for line, row in enumerate(table.rows, 1):
        for index, value in enumerate(row):
            if value and isinstance(value, str):
                _write_text(sheet, line, index, value)
            elif value not in (None, ""):
                sheet.write_number(line, index, value)


def _write_text(sheet: Any, line: int, index: int, text: str) -> None:
    if len(text) >= MAX_LETTERS:
        raise UserError(
            f"Row {line + 1} has a text of more than the {MAX_LETTERS:,} letters that Excel holds: use CSV."
        )
    if text[0] == "'" and unguard(text) != text:  # its own apostrophe would be taken for a guard
        text = guard(text)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML
        sheet.write_rich_string(line, index, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, index, text)
