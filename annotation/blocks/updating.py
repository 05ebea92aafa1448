"""The job that fills a block afresh and asks its next round, and what sets that job off.

Raters never wait for it. A round comes with a reserve of further questions, and the next is chosen when raters reach
those. The new round then replaces whatever nobody has been handed.

A closed block is filled without its closing audit's answers. So that audit is as fair a test of every later fill as of
the first, and an exclusion or a merge needs no new one.
"""

from datetime import timedelta
from itertools import accumulate

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotation.blocks import questions
from annotation.blocks.fills import Fill, Method, Population, Standing, standing_of, store_fill
from annotation.blocks.fitting import Fitter
from annotation.blocks.grid import Grid
from annotation.blocks.planning import LARGEST_RESERVE, Planner, is_due, questions_left
from annotation.blocks.questions import SCREENS_A_BATCH, Plan
from annotation.models import AuditedCell, Block, BlockRound, BlockUpdate, Design, Proposal
from annotation.rule import VERDICTS
from modelling.completion import Completion
from modelling.models import Setup
from norms import bulk, jobs
from norms.consistency import snapshot_read
from norms.history import record
from norms.jobs import Attempt
from norms.models import JobState
from norms.models.jobs import ACTIVE_STATES
from norms.progress import Progress, silent
from norms.projects.actions import lock_project

#: So that a lasting cause, such as a full disk, is not met again every second.
RETRY_AFTER = timedelta(minutes=1)
#: While answers come, a look at the block renews its fill no more often than this.
FRESH_FOR = timedelta(minutes=10)


def continue_blocks() -> None:
    """Have the worker update each block whose next round is due."""
    has_closed = BlockRound.objects.filter(is_closing=True).values("block")
    going_on = Block.objects.filter(state__in=[Block.State.ASKING, Block.State.CLOSED]).exclude(pk__in=has_closed)
    for block in going_on.exclude(updates__state__in=ACTIVE_STATES):
        if is_due(block):
            request_update(block)


def request_update(block: Block, *, at_once: bool = False, queue: bool = True) -> BlockUpdate:
    """Return the update that is under way, or a new one. After a failure it waits a while, unless `at_once`."""
    latest = block.updates.order_by("pk").last()
    if latest and (latest.is_active or (_has_just_failed(latest) and not at_once)):
        return latest
    with transaction.atomic():
        update, is_new = block.updates.get_or_create(state__in=ACTIVE_STATES, defaults={"project": block.project})
        if is_new:
            block.updates.filter(pk__lt=update.pk).delete()
        if is_new and queue:
            jobs.enqueue(update)
    return update


def _has_just_failed(update: BlockUpdate) -> bool:
    return update.state == JobState.FAILED and (update.finished_at or update.created_at) > timezone.now() - RETRY_AFTER


def look_at(block: Block) -> Standing:
    """Return a started block as it stands, for a page that must not wait. The worker renews a fill that is outdated."""
    standing = standing_of(block)
    completed = standing.completed
    is_recent = completed and block.state == Block.State.ASKING and completed.made_at > timezone.now() - FRESH_FOR
    if standing.grid.cells.size and not (completed and (is_recent or completed.is_current)):
        request_update(block)
    return standing


def fill_now(block: Block, progress: Progress = silent) -> None:
    """Bring a started block's fill up to date in this process, or wait for the worker that is at it."""
    for update in block.updates.filter(state__in=ACTIVE_STATES):
        jobs.perform_now(update, progress)
    block.refresh_from_db()
    grid, completed = standing_of(block)
    if is_due(block) or (grid.cells.size and not (completed and completed.is_current)):
        jobs.perform_now(request_update(block, at_once=True, queue=False), progress)
        block.refresh_from_db()


def perform_update(attempt: Attempt[BlockUpdate]) -> None:
    attempt.progress("Reading the answers", 0, 0)
    _prepare(attempt.job.block)
    with snapshot_read():
        block = Block.objects.select_related("project", "run").get(pk=attempt.job.block_id)
        grid, closing = Grid.of_block(block).with_own_answers(block), block.closing_round
        if closing:
            sample = grid.mask(Proposal.objects.filter(audited_cells__audit=closing.audit_id))
            grid = grid.without_verdicts(sample)
        fitter = Fitter.read(block, grid) if grid.cells.size else None
        planner = Planner.read(block, grid) if fitter and is_due(block) else None
    if fitter:
        completion, method = fitter.fit(attempt.progress)
        update = _Update(attempt, block, closing, grid, completion, method)
        if closing:
            update.keep_audit(Population.unpack(closing.population).within(grid) & ~grid.known, sample)
        elif planner:
            update.ask(planner, planner.plan(completion, attempt.progress))
        else:
            update.store_fill_alone()
    with attempt.finishing():
        if not (fitter or closing):  # every word is withdrawn, so nothing can be asked until one is restored
            Block.objects.filter(pk=block.pk).update(state=Block.State.PAUSED, ending="")


def _prepare(block: Block) -> None:
    """Make the records that the reading expects. Until the first verdict, any model in use is safe to ask."""
    Design.of(block.project_id)
    run = Setup.of(block.project).run
    if run and run.pk != block.run_id and not block.questions.filter(state__in=VERDICTS).exists():
        Block.objects.filter(pk=block.pk).update(run=run)


class _Update:
    """Stores what one fit came to, unless the block was paused, closed or opened again meanwhile."""

    def __init__(
        self,
        attempt: Attempt[BlockUpdate],
        block: Block,
        closing: BlockRound | None,
        grid: Grid,
        completion: Completion,
        method: Method,
    ) -> None:
        self.attempt, self.block, self.closing = attempt, block, closing
        self.grid, self.completion, self.method = grid, completion, method

    def store_fill_alone(self) -> None:
        arrays = self._packed()
        with transaction.atomic():
            if self._lock():
                store_fill(self.block, arrays, self.method)

    def keep_audit(self, population: np.ndarray, sample: np.ndarray) -> None:
        """Store a closed block's new fill, and make the closing audit one of that fill."""
        assert self.closing
        grid, verdict, arrays = self.grid, self.completion.verdict, self._packed(sample)
        cells = list(AuditedCell.objects.filter(audit=self.closing.audit_id).select_related("proposal"))
        for cell in cells:
            place = grid.row_of.get(cell.proposal.concept_id), grid.column_of.get(cell.proposal.feature_id)
            cell.verdict = bool(verdict[place]) if None not in place and population[place] else None
        with transaction.atomic():
            if not self._lock():
                return
            store_fill(self.block, arrays, self.method)
            for value in (True, False, None):
                AuditedCell.objects.filter(pk__in=[one.pk for one in cells if one.verdict is value]).update(
                    verdict=value
                )
            BlockRound.objects.filter(pk=self.closing.pk).update(
                answers=int(grid.matrix.answered.sum()),
                known_true=int(grid.matrix.true.sum()),
                filled_true=int((population & verdict).sum()),
                filled_false=int((population & ~verdict).sum()),
                expected_errors=float(self.completion.chance_of_error[population].sum()),
            )

    def ask(self, planner: Planner, plan: Plan) -> None:
        """Replace the unseen questions with the new round's first ones at once, and then add the rest."""
        block = self.block
        arrays = self._packed(self._sample(plan) if plan.ending else None)
        self.attempt.progress("Storing the questions", 0, 0)
        questions.drop_unseen_questions(block, keep=LARGEST_RESERVE)
        with transaction.atomic():
            if not self._lock():
                return
            store_fill(block, arrays, self.method)
            questions.drop_unseen_questions(block)
            plan = plan if plan.ending else self._within_budget(plan)
            round = questions.create_round(block, plan, planner.last_vote)
            batches = list(bulk.batches(plan.screens, SCREENS_A_BATCH))
            # The closing audit is small, and nothing would finish one that was stored in part.
            at_once = len(batches) if plan.ending else 1
            for screens in batches[:at_once]:
                questions.store_screens(round, self.grid, screens, plan.audit)
            if plan.ending and block.state != Block.State.CLOSED:
                Block.objects.filter(pk=block.pk).update(state=Block.State.CLOSED, ending=plan.ending)
                record(block.project, None, f"closed the block “{block}”, as {Block.Ending(plan.ending).label}")
        for screens in batches[at_once:]:
            bulk.let_others_write()
            with transaction.atomic():
                if not (self._lock() and block.rounds.filter(pk=round.pk).exists()):
                    return
                questions.store_screens(round, self.grid, screens, plan.audit)

    def _sample(self, plan: Plan) -> np.ndarray:
        sample = np.zeros(self.grid.cells.shape, dtype=bool)
        for cell in plan.audit.cells:
            sample[cell.row, cell.column] = True
        return sample

    def _within_budget(self, plan: Plan) -> Plan:
        """Leave out the last screens for those of the old reserve that raters took while the model was choosing."""
        budget = Block.objects.get(pk=self.block.pk).budget
        left = questions_left(self.grid.cells.size, budget, self.block.questions.count())
        totals = accumulate(len(screen.cells) for screen in plan.screens)
        return plan._replace(
            screens=[screen for screen, total in zip(plan.screens, totals, strict=True) if total <= left]
        )

    def _packed(self, held_out: np.ndarray | None = None) -> bytes:
        held_out = np.zeros(self.grid.cells.shape, dtype=bool) if held_out is None else held_out
        return Fill.of(self.grid, self.completion, held_out).pack()

    def _lock(self) -> bool:
        """Lock the project, and say whether the block is still as it was read."""
        lock_project(self.block.project)
        self.attempt.save()
        now = Block.objects.get(pk=self.block.pk)
        return (now.state, now.closing_round) == (self.block.state, self.closing)
