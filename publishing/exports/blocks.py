"""A completed block: its cells, its matrix and its cosines. The model's cells leave only in these files."""

from collections.abc import Iterable, Iterator

import numpy as np

from annotation.blocks.accuracy import audit_results, closing_audit
from annotation.blocks.actions import get_block
from annotation.blocks.fills import CompletedBlock, Standing, standing_of
from annotation.models import Block
from modelling.completion import Cell, Estimate
from modelling.predictors.arrays import unit
from norms.errors import UserError
from norms.formats.report import counted
from norms.formats.writers.table import Column, Row, Table, plain_number, truth
from norms.measures.pairs import pair_array
from norms.models import Project
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE
from publishing.exports.options import ExportOptions

#: The option `values` of an RDM that is worked out from a block.
COMPLETED = "completed"
COSINE = "The cosine between two words’ true cells in the completed block, each as 1. Empty if either has none."
_CELL_COLUMNS = [
    CONCEPT,
    FEATURE,
    Column("verdict", "boolean", "Whether the feature is true of the concept."),
    Column("probability", "number", "The chance that raters would call it true: 1 or 0 where a person gave the cell."),
    Column("given_by", "string", "person or model."),
    Column("origin", "string", "listed or verified, as in the norms; or predicted, which is never in the norms."),
]
_SOURCES = {
    Cell.UNKNOWN.value: ("model", "predicted"),
    Cell.LISTED.value: ("person", "listed"),
    Cell.VERIFIED.value: ("person", "verified"),
    Cell.REJECTED.value: ("person", "verified"),
}


def require_fill(standing: Standing, block: Block) -> CompletedBlock:
    if standing.completed:
        return standing.completed
    if not standing.grid.cells.size:
        raise UserError(f"The block “{block}” has no words left: restore those that were withdrawn.")
    raise UserError(
        f"The block “{block}” is being filled afresh, as its words, features or answers have changed: "
        "try again in a moment. Its page shows the progress."
    )


def completed_block(project: Project, options: ExportOptions) -> CompletedBlock:
    block = get_block(project, options.block)
    return require_fill(standing_of(block), block)


def cell_table(project: Project, options: ExportOptions) -> Table:
    completed = completed_block(project, options)
    return cells_of(completed, range(len(completed.grid.concepts)))


def cells_of(completed: CompletedBlock, rows: Iterable[int]) -> Table:
    grid, labels = completed.grid, [feature.label for feature in completed.grid.features]

    def cells() -> Iterator[Row]:
        for row in rows:
            tables = (completed.verdict, completed.probability, grid.cells)
            for label, verdict, probability, cell in zip(labels, *(each[row].tolist() for each in tables), strict=True):
                yield [grid.concepts[row].label, label, truth(verdict), plain_number(probability), *_SOURCES[cell]]

    return Table(_CELL_COLUMNS, cells())


def matrix_table(project: Project, options: ExportOptions) -> Table:
    completed = completed_block(project, options)
    meaning = "1 if the feature is true of the concept, by people or by the model, and else 0."
    columns = [Column(feature.label, "integer", meaning) for feature in completed.grid.features]
    verdicts = zip(completed.grid.concepts, completed.verdict, strict=True)
    return Table([CONCEPT, *columns], ([concept.label, *row.astype(int).tolist()] for concept, row in verdicts))


def cosine_table(project: Project, options: ExportOptions) -> Table:
    completed = completed_block(project, options)
    labels = [concept.label for concept in completed.grid.concepts]
    rows = ([label, *row] for label, row in zip(labels, cosine_rows(completed), strict=True))
    return Table([CONCEPT, *(Column(label, "number", COSINE) for label in labels)], rows)


def cosine_rows(completed: CompletedBlock) -> Iterator[list[float | None]]:
    """Yield each word's cosines. They are of the verdicts, which agree better with people than the probabilities'."""
    vectors, has_any = unit(completed.verdict.astype(float)), completed.verdict.sum(axis=1) > 0
    for vector, has_own in zip(vectors, has_any, strict=True):
        yield np.where(has_any & has_own, (vectors @ vector).round(6), np.array(None)).tolist()


def true_cells(completed: CompletedBlock) -> np.ndarray:
    """Return them as `pair_array` does."""
    concepts, features = completed.grid.concepts, completed.grid.features
    places = np.argwhere(completed.verdict).tolist()
    return pair_array(
        (concepts[row].pk, features[column].pk, None, False, features[column].type) for row, column in places
    )


def block_notes(project: Project, options: ExportOptions) -> list[str]:
    completed = completed_block(project, options)
    block, filled = completed.block, int(completed.filled.sum())
    notes = [
        f"Of the {counted(completed.filled.size, 'cell')} of “{block}”, the model gave {filled:,}. "
        "Those are predictions, and no norms."
    ]
    audit = closing_audit(audit_results(block, completed.grid))
    if audit and audit.accuracy:
        found = precision_and_recall(audit.accuracy.matrix_precision, audit.accuracy.matrix_recall)
        notes.append(f"By the closing audit, the matrix has {found}.")
    elif filled:
        notes.append("It has no accuracy to quote until it is closed and its closing audit is answered.")
    return notes


def precision_and_recall(precision: Estimate | None, recall: Estimate | None) -> str:
    def told(name: str, estimate: Estimate | None) -> str:
        if estimate is None:
            return f"an undefined {name}"
        return f"a {name} of {estimate.value:.1%} (95% CI [{estimate.low:.1%}, {estimate.high:.1%}])"

    return f"{told('precision', precision)} and {told('recall', recall)}"
