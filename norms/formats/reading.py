"""From a file to norms."""

import csv
import zipfile
from pathlib import Path

from python_calamine import CalamineWorkbook

from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.table import NormTable, Pair


def read_rows(path: Path | str) -> list[list[str]]:
    path = Path(path)
    if path.suffix == ".xlsx":
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
        return [[str(cell).lower() if isinstance(cell, bool) else str(cell) for cell in row] for row in rows]
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            data = archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    else:
        data = path.read_bytes()
    lines = data.decode("utf-8-sig").splitlines()
    return list(csv.reader(lines, delimiter="\t" if "\t" in lines[0] else ","))


def read_norms(path: Path | str, options: ReadOptions = NO_OPTIONS) -> NormTable:
    header, *rows = read_rows(path)
    names = [name.lower() for name in header]

    def find(*wanted: object) -> int | None:
        return next((names.index(str(name).lower()) for name in wanted if str(name).lower() in names), None)

    concept, feature = find(options.concept, "concept", "cue") or 0, find(options.feature, "feature", "property")
    frequency, kind = find(options.frequency, "prod_freq", "frequency", "pf"), find("br_label", "type")
    pairs: dict[tuple[str, str], Pair] = {}
    types: dict[str, str] = {}
    for row in rows:
        if feature is None:
            cells = zip(header[1:], map(float, row[1:]), strict=True)
            found = [Pair(row[0], name, value) for name, value in cells if value > 0]
        else:
            found = [Pair(row[concept], row[feature], None if frequency is None else float(row[frequency]))]
            types.setdefault(row[feature], "" if kind is None else row[kind])
        for pair in found:
            pairs.setdefault(pair[:2], pair)
    kept = [pair for pair in pairs.values() if (pair.frequency or 1) >= (options.min_frequency or 0)]
    return NormTable(kept, feature_types=types)
