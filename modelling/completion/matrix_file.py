"""Reading a block from a matrix of 1, 0 and empty cells."""

from functools import partial

from modelling.completion.block import Block, Cell, check_block_size
from norms.errors import UserError
from norms.formats import NormTable, ReadError, ReadOptions, delimited
from norms.formats.choosing import read_one
from norms.formats.files import parts_of
from norms.formats.judgements import as_judgement
from norms.formats.matrix_cells import Meaning, read_cells
from norms.formats.matrix_shape import find_matrix
from norms.formats.reading import find_long_grid
from norms.formats.report import Report, counted
from norms.formats.sheet import Sheet

# As `export --format matrix` writes them.
_OWN_WORDS = {"listed": Cell.LISTED, "verified": Cell.VERIFIED, "rejected": Cell.REJECTED}
_JUDGEMENTS = {None: Cell.UNKNOWN, True: Cell.YES, False: Cell.NO}
_NOT_FOR_A_MATRIX = ("frequency", "participant", "min_frequency", "count_rows", "split")
_NO_MATRIX = (
    "The table has a row for each pair, but a matrix is needed: "
    "put the words down the side and the features across the top, and leave the unknown cells empty."
)


def parse_block(data: bytes, options: ReadOptions) -> tuple[Block, list[str]]:
    """Return the block in a file, in the file's order and with its empty rows and columns, and the reader's notes."""
    for name in _NOT_FOR_A_MATRIX:
        if getattr(options, name):
            raise UserError(f"A matrix of judgements has no use for --{name.replace('_', '-')}: leave it out.")
    try:
        parts = parts_of(data, options.encoding, delimited.parse)
        block, report = read_one(parts, options.sheet, partial(_read_sheet, options=options), "matrix")
    except ReadError as error:
        if not error.problems:
            raise
        (line, cause), others = error.problems[0], len(error.problems) - 1
        rest = f" (and {counted(others, 'more row')} cannot be read)" if others else ""
        raise UserError(f"On line {line}, {cause}{rest}.") from None
    return block, report.warnings


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> Block:
    # A matrix comes first, or an empty column that is called "property" would pass for a column of features.
    try:
        matrix = find_matrix(sheet, options, report)
    except ReadError:
        if find_long_grid(sheet, options, Report()):
            raise ReadError(_NO_MATRIX) from None
        raise
    down, across = len(matrix.grid.rows), len(matrix.values)
    check_block_size(*((across, down) if matrix.transposed else (down, across)))
    table = read_cells(matrix, report, _meaning)
    report.raise_for_bad_rows()
    return _block_of(table, report)


def _meaning(text: str) -> Meaning:
    """Give every cell a value, its `Cell`, since the reader leaves out cells that have none."""
    if own := _OWN_WORDS.get(text.strip().lower()):
        return own, None
    try:
        _, verdict = as_judgement(text) or (None, None)
    except ValueError:
        raise ValueError(
            "is not 1, 0 or empty: correct it, or write 'listed' if it is a production frequency"
        ) from None
    return _JUDGEMENTS[verdict], None


def _block_of(table: NormTable, report: Report) -> Block:
    rows = {label: row for row, label in enumerate(table.concepts)}
    columns = {label: column for column, label in enumerate(table.features)}
    block = Block.empty(list(map(table.concept_info, rows)), list(map(table.feature_info, columns)))
    cells = block.cells
    for pair in table.pairs:
        if pair.frequency:
            place = rows[pair.concept], columns[pair.feature]
            if cells[place] and cells[place] != pair.frequency:
                report.bad_row(pair.line, f"{pair.text} comes a second time with another value: keep one of them")
            cells[place] = pair.frequency
    report.raise_for_bad_rows()
    return block
