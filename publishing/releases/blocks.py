"""What a release holds of a block."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from annotation.blocks.accuracy import AuditResult, audit_results, closing_audit
from annotation.blocks.fills import standing_of
from annotation.models import Block
from norms.formats.report import counted
from norms.formats.writers.table import Column, Row, Table, rounded, truth
from norms.models import Entry, Project
from norms.stimuli.concepts import CONCEPT
from publishing.exports.blocks import COSINE, cells_of, cosine_rows, require_fill
from publishing.exports.norms import FEATURE
from publishing.exports.options import ExportOptions, Withheld

_COSINE_COLUMNS = [
    CONCEPT,
    Column("other_concept", "string", "A later word of the block."),
    Column("cosine", "number", COSINE),
]
_AUDIT_COLUMNS = [
    CONCEPT,
    FEATURE,
    Column("chance", "number", "The chance that the cell had of being drawn."),
    Column("filled_as", "boolean", "The model’s verdict, made without any answer of this audit."),
    Column("judged_as", "boolean", "People’s verdict. Empty if they reached none."),
]


class ReleasedBlock:
    """Read it inside `snapshot_read`."""

    def __init__(self, block: Block, number: int, options: ExportOptions) -> None:
        self.name, self.stem = block.name, f"block{number}"
        self.completed = require_fill(standing_of(block), block)
        self.block, self.grid = block, self.completed.grid
        self.audits = audit_results(block, self.grid)
        self.audit: AuditResult | None = closing_audit(self.audits)
        withheld = Entry.objects.filter(Withheld(block.project, options).entries, concept__in=list(self.grid.row_of))
        #: Whether each word's row may go out. One with gaps would show just which cells the withheld source holds.
        self._is_shown = self.grid.mask(withheld).sum(axis=1) == 0

    @cached_property
    def withheld_words(self) -> int:
        return int((~self._is_shown).sum())

    @property
    def notices(self) -> list[str]:
        notices = []
        if self.withheld_words:
            words = counted(self.withheld_words, "word")
            notices.append(
                f"Of the block “{self.name}”, it holds only the cosines of {words} that those sources describe."
            )
        if self.completed.filled.any() and not (self.audit and self.audit.accuracy):
            notices.append(f"The block “{self.name}” has no answered closing audit, so its accuracy is not stated.")
        return notices

    def cell_table(self) -> Table:
        return cells_of(self.completed, np.flatnonzero(self._is_shown).tolist())

    def cosine_table(self) -> Table:
        labels = [concept.label for concept in self.grid.concepts]

        def rows() -> Iterator[Row]:
            for row, cosines in enumerate(cosine_rows(self.completed)):
                yield from ([labels[row], labels[other], cosines[other]] for other in range(row + 1, len(labels)))

        return Table(_COSINE_COLUMNS, rows())

    def audit_table(self) -> Table:
        assert self.audit, "only a closed block has one"
        grid, known, true = self.grid, self.grid.known, self.grid.matrix.true
        rows = (
            [
                grid.concepts[row].label,
                grid.features[column].label,
                rounded(chance, 9),
                truth(verdict),
                truth(bool(true[row, column])) if known[row, column] else None,
            ]
            for row, column, chance, verdict in sorted(self.audit.sample.cells)
            if self._is_shown[row]
        )
        return Table(_AUDIT_COLUMNS, rows)


def released_blocks(project: Project, ids: Collection[int], options: ExportOptions) -> list[ReleasedBlock]:
    blocks = project.blocks.filter(pk__in=ids)
    return [ReleasedBlock(block, number, options) for number, block in enumerate(blocks, start=1)]
