"""How far a started block has come. Its page and the API both ask here."""

from functools import cached_property

from annotation.blocks.accuracy import AuditResult, audit_results, closing_audit, latest_measured
from annotation.blocks.questions import questions_spent
from annotation.blocks.updating import look_at
from annotation.models import Block, BlockUpdate
from annotation.rule import State
from modelling.completion import Cell


class BlockProgress:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.grid, self.completed = look_at(block)
        self.words, self.features = self.grid.cells.shape
        self.cells = self.grid.cells.size
        self.listed = int((self.grid.cells == Cell.LISTED).sum())
        self.filled = int((~self.grid.known).sum())
        self.judged = self.cells - self.listed - self.filled
        self.spent = questions_spent(block)
        self.open_questions = block.questions.filter(state=State.OPEN).count()
        self.audits = audit_results(block, self.grid)

    @cached_property
    def update(self) -> BlockUpdate | None:
        return self.block.updates.order_by("pk").last()

    @property
    def closing_audit(self) -> AuditResult | None:
        return closing_audit(self.audits)

    @property
    def latest_audit(self) -> AuditResult | None:
        return latest_measured(self.audits)

    @property
    def expected_changes(self) -> float | None:
        """Return the share of the latest round's chosen questions that the model expects to change a verdict."""
        return self.audits[-1].round.expected_changes if self.audits else None

    @property
    def is_finished(self) -> bool:
        return bool(self.closing_audit and not self.closing_audit.waiting)

    @property
    def calibration_words(self) -> list[str]:
        return [str(concept) for concept in self.grid.concepts if concept.drawn_at]
