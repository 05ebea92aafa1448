"""What a block's audits say. Their answers are read from the norms, so exclusions and withdrawals follow."""

from collections import Counter, defaultdict
from typing import NamedTuple

from annotation.blocks.grid import Grid
from annotation.models import AuditedCell, Block, BlockRound
from annotation.rule import State
from modelling import completion

#: An audit that is under way says too little until it has so many answers.
FEWEST_ANSWERED = 30
COUNTS = ("answers", "known_true", "filled_true", "filled_false", "expected_errors")


class AuditResult(NamedTuple):
    round: BlockRound
    sample: completion.Audit
    #: None while too few of its cells are answered.
    accuracy: completion.Accuracy | None
    #: Its questions that are still open.
    waiting: int


def audit_results(block: Block, grid: Grid) -> list[AuditResult]:
    """Return each round's audit, oldest first, without the cells that a withdrawal or a merge took out of the block."""
    cells, waiting = defaultdict(list), Counter[int]()
    drawn = AuditedCell.objects.filter(audit__block_round__block=block, verdict__isnull=False).order_by("pk")
    columns = ("audit", "proposal__concept", "proposal__feature", "proposal__state", "chance", "verdict")
    for audit, concept, feature, state, chance, verdict in drawn.values_list(*columns):
        if concept in grid.row_of and feature in grid.column_of:
            cells[audit].append(completion.AuditCell(grid.row_of[concept], grid.column_of[feature], chance, verdict))
            waiting[audit] += state == State.OPEN
    return [_result(round, cells[round.audit_id], waiting[round.audit_id], grid) for round in block.rounds.all()]


def _result(round: BlockRound, cells: list[completion.AuditCell], waiting: int, grid: Grid) -> AuditResult:
    sample = completion.Audit(cells, **{name: getattr(round, name) for name in COUNTS})
    accuracy = completion.measure_accuracy(sample, grid.matrix) if cells else None
    is_early = accuracy is not None and waiting and accuracy.audited < FEWEST_ANSWERED
    return AuditResult(round, sample, None if is_early else accuracy, waiting)


def latest_measured(results: list[AuditResult]) -> AuditResult | None:
    return next((result for result in reversed(results) if result.accuracy), None)


def closing_audit(results: list[AuditResult]) -> AuditResult | None:
    return next((result for result in results if result.round.is_closing), None)


def reaches_target(result: AuditResult | None, target: int | None) -> bool:
    """Say whether the intervals of the whole matrix's precision and recall both lie above the target, in percent."""
    if not (target and result and result.accuracy):
        return False
    estimates = (result.accuracy.matrix_precision, result.accuracy.matrix_recall)
    return all(estimate is not None and 100 * estimate.low >= target for estimate in estimates)
