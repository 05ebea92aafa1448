"""Small tables whose columns are known by their names alone, such as pictures' credits."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from norms.formats import delimited
from norms.formats.cells import unguard
from norms.formats.files import read_plain_table
from norms.formats.headers import named
from norms.formats.report import NoTableError, Report
from norms.formats.sheet import Sheet, cut

# Each column, and the names that it may have, best first.
Names = Mapping[str, Sequence[str]]


def parse_keyed_table(data: bytes, keys: Names, values: Names, what: str) -> list[tuple[int, dict[str, str]]]:
    """Return each row's line and cells. The table needs one of the key columns and one of the others."""
    read = partial(_read_sheet, keys=keys, values=values)
    return read_plain_table(data, read, what, partial(delimited.parse, spaces_separate=False))[0]


def _read_sheet(sheet: Sheet, report: Report, keys: Names, values: Names) -> list[tuple[int, dict[str, str]]]:
    wanted = {**keys, **values}
    for at, row in enumerate(sheet.top):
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
    places = {column: [at for name in names for at in named(header, name)] for column, names in wanted.items()}
    return {column: found[0] for column, found in places.items() if found}


def _either(names: Collection[str]) -> str:
    return " or ".join(f"“{name}”" for name in names)
