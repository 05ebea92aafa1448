"""Reading a block from a matrix of 1, 0 and empty cells."""

from functools import partial

from modelling.completion.block import Block, Cell, check_block_size
from norms.errors import UserError
from norms.formats import NormTable, ReadError, ReadOptions
from norms.formats.files import read_table
from norms.formats.finding import find_grid, is_long
from norms.formats.matrix.cells import Meaning, read_cells
from norms.formats.matrix.shape import find_matrix
from norms.formats.report import Report, counted
from norms.formats.sheet import Sheet
from norms.formats.votes import meanings_of

# As `export --format matrix` writes them.
_OWN_WORDS = {"listed": Cell.LISTED, "verified": Cell.VERIFIED, "rejected": Cell.REJECTED}
_JUDGEMENTS = {None: Cell.UNKNOWN, True: Cell.YES, False: Cell.NO}
_NO_MATRIX = (
    "The table has a row for each pair, but a matrix is needed: "
    "put the words down the side and the features across the top, and leave the unknown cells empty."
)


def parse_block(data: bytes, options: ReadOptions) -> tuple[Block, list[str]]:
    """Return the block in a file, in the file's order and with its empty rows and columns, and the reader's notes."""
    options.refuse("a matrix of judgements", "participant", "min_frequency", "count_rows", "split", "word")
    try:
        block, report = read_table(data, options, partial(_read_sheet, options=options), "matrix")
    except ReadError as error:
        if not error.problems:
            raise
        (line, cause), others = error.problems[0], len(error.problems) - 1
        rest = f" (and {counted(others, 'more row')} cannot be read)" if others else ""
        raise UserError(f"On line {line}, {cause}{rest}.") from None
    return block, report.warnings


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> Block:
    grid = find_grid(sheet, options, report)
    # A matrix comes first, or an empty column that is called "property" would pass for a column of features.
    try:
        matrix = find_matrix(grid, options, report)
    except ReadError:
        if is_long(grid, options):
            raise ReadError(_NO_MATRIX) from None
        raise
    down, across = len(grid.rows), len(matrix.values)
    check_block_size(*((across, down) if matrix.transposed else (down, across)))
    texts = dict.fromkeys(row[index] for row in grid.rows for index in matrix.values)
    own = {text: _OWN_WORDS[word] for text in texts if (word := text.strip().lower()) in _OWN_WORDS}
    verdicts = meanings_of((text for text in texts if text not in own), options, report)

    def meaning_of(text: str) -> Meaning:
        """Give every cell a value, its `Cell`, since the reader leaves out cells that have none."""
        return own.get(text) or _JUDGEMENTS[verdicts.get(text)], None

    table = read_cells(matrix, report, meaning_of)
    report.raise_for_bad_rows()
    return _block_of(table, report)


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
