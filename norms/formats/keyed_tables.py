"""Small tables whose columns are known by their names alone, such as pictures' credits."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from norms.formats import delimited
from norms.formats.cells import unguard
from norms.formats.files import parts_of, read_one
from norms.formats.headers import HEADER_SEARCH_ROWS, plain
from norms.formats.report import NoTableError, Report
from norms.formats.sheet import Sheet, cut

# Each column, and the names that it may have, best first.
Names = Mapping[str, Sequence[str]]


def parse_keyed_table(data: bytes, keys: Names, values: Names, what: str) -> list[tuple[int, dict[str, str]]]:
    """Each row's line and cells. It needs one of the key columns and one of the others. Raises `ReadError`."""
    parts = parts_of(data, None, partial(delimited.parse, spaces_separate=False))
    return read_one(parts, None, partial(_read_sheet, keys=keys, values=values), what)[0]


def _read_sheet(sheet: Sheet, report: Report, keys: Names, values: Names) -> list[tuple[int, dict[str, str]]]:
    wanted = {**keys, **values}
    for at, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
        if _columns(row, keys) and _columns(row, values):
            grid = cut(sheet, at, report)
            report.raise_for_bad_rows()
            found = _columns(grid.names, wanted)
            rows = (
                {name: unguard(row[found[name]]).strip() if name in found else "" for name in wanted}
                for row in grid.rows
            )
            return list(zip(grid.lines, rows, strict=True))
    raise NoTableError(f"The table needs a column headed {_either(keys)}, and one headed {_either(values)}.")


def _columns(header: list[str], wanted: Names) -> dict[str, int]:
    names = [plain(name) for name in header]
    places = {
        column: [names.index(name) for name in spellings if name in names] for column, spellings in wanted.items()
    }
    return {column: found[0] for column, found in places.items() if found}


def _either(names: Collection[str]) -> str:
    return " or ".join(f"“{name}”" for name in names)
