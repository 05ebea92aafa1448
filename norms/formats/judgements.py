"""True/false judgements that were made elsewhere, and tables that map their features to a project's."""

from collections.abc import Mapping
from functools import partial

from norms.formats import delimited, headers, long_columns, vocabulary
from norms.formats.choosing import read_one
from norms.formats.files import parts_of
from norms.formats.long_header import find_grid
from norms.formats.long_rows import read_pairs
from norms.formats.matrix_cells import Meaning, read_cells
from norms.formats.matrix_shape import find_matrix
from norms.formats.numbers import is_missing, number
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.reading import without_repeats
from norms.formats.report import NoTableError, ReadError, Report, counted, quoted
from norms.formats.sheet import Grid, Sheet, filled
from norms.formats.spellings import tidy, too_long
from norms.formats.table import NormTable
from norms.labels import MAX_LABEL_LENGTH, label_key

_VERDICT_NAMES = {"verdict", "judgement", "judgment", "answer", "label", "true", "is true", "truth", "value", "applies"}


def parse_judgements(
    data: bytes, options: ReadOptions = NO_OPTIONS, feature_map: Mapping[str, str] | None = None
) -> NormTable:
    """A matrix or a long table of true and false. In a long table, `options.frequency` names the verdicts."""
    if options.participant or options.min_frequency:
        raise ReadError("Judgements are one verdict a pair, so leave the participant and the minimum frequency out.")
    read = partial(_read_sheet, options=options, feature_map=feature_map or {})
    table, report = read_one(parts_of(data, options.encoding, delimited.parse), options.sheet, read, "judgements")
    table.warnings, table.outline = report.warnings, report.outline
    return table


def as_judgement(cell: str) -> Meaning:
    word, value = cell.strip().lower(), number(cell)
    if value == 1 or word in vocabulary.YES or word == "verified":
        return None, True
    if value == 0 or word in vocabulary.NO or word == "rejected":
        return None, False
    if is_missing(cell) or (value or 0) < 0 or word in vocabulary.UNDECIDED:
        return None
    raise ValueError("is neither true (1) nor false (0)")


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions, feature_map: Mapping[str, str]) -> NormTable:
    if grid := find_grid(sheet, options, report):
        table, skipped = _read_long(grid, options, report)
    else:
        matrix = find_matrix(sheet, options, report)
        table = read_cells(matrix, report, as_judgement)
        skipped = len(matrix.values) * len(matrix.grid.rows) - len(table.pairs)
    report.raise_for_bad_rows()
    if not table.pairs:
        raise NoTableError("The table holds no judgement: no cell is 1 or 0, or true or false.")
    if skipped:
        report.note(f"Left out {counted(skipped, 'pair')} with no judgement: an empty cell, or a number below zero")
    _rename_features(table, feature_map, report)
    table.pairs = without_repeats(table.pairs, report)
    return table


def _read_long(grid: Grid, options: ReadOptions, report: Report) -> tuple[NormTable, int]:
    report.outline.layout = "long"
    columns = long_columns.label_columns(grid, options, report)
    index = columns.frequency if columns.frequency is not None else columns.verdict
    if index is None:
        named = [i for i, name in enumerate(grid.names) if headers.plain(name) in _VERDICT_NAMES]
        index = named[0] if len(named) == 1 else None
    if index is None or columns.origin is not None:
        raise ReadError(
            "Cannot tell which column holds the judgements; head it 'verdict', or use import for an export."
        )
    report.outline.roles = columns.roles | {"frequency": index}
    cells = dict(zip(grid.lines, grid.column(index), strict=True))
    columns.frequency = columns.verdict = None
    table = read_pairs(grid, columns, report)
    judged = []
    for pair in table.pairs:
        try:
            if meaning := as_judgement(cells[pair.line]):
                judged.append(pair._replace(verdict=meaning[1]))
        except ValueError as error:
            report.bad_row(pair.line, f"{quoted(cells[pair.line])} {error}")
    skipped, table.pairs = len(table.pairs) - len(judged), judged
    return table, skipped


def _rename_features(table: NormTable, feature_map: Mapping[str, str], report: Report) -> None:
    if not feature_map:
        return
    ours = {label_key(theirs): label for theirs, label in feature_map.items()}
    renamed = {label: ours.get(label_key(label)) for label in dict.fromkeys(pair.feature for pair in table.pairs)}
    if not any(renamed.values()):
        raise ReadError("The feature table names none of this file's features; put them in its first column.")
    report.note_any(
        "Not in the feature table, so kept under their own names", (quoted(k) for k, v in renamed.items() if not v)
    )
    spelt: dict[str, str] = {}
    labels = {label: spelt.setdefault(label_key(new or label), new or label) for label, new in renamed.items()}
    table.pairs = [pair._replace(feature=labels[pair.feature]) for pair in table.pairs]


def parse_feature_map(data: bytes) -> dict[str, str]:
    """The first column holds the judgements' features, and the second the project's. Blank or n/a maps to nothing."""
    return read_one(parts_of(data, None, delimited.parse), None, _read_map, "features")[0]


def _read_map(sheet: Sheet, report: Report) -> dict[str, str]:
    found: dict[str, str] = {}
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        if len(filled(row[:2])) < 2 or row[1].strip().lower() in ("n/a", "na", "-"):
            continue
        theirs, ours = tidy(row[0]), tidy(row[1])
        if len(ours) > MAX_LABEL_LENGTH:
            report.bad_row(line, too_long("feature", ours))
        if found.setdefault(theirs, ours) != ours:
            report.bad_row(line, f"the feature table maps {quoted(theirs)} to {quoted(found[theirs])} as well")
    report.raise_for_bad_rows()
    if not found:
        raise NoTableError("The feature table needs two columns: the judgements' features, then the project's.")
    return found
