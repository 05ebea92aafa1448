"""When a block's next round is due, and what it asks. Nothing here writes."""

import random
from dataclasses import dataclass
from typing import Self

import numpy as np
from django.db.models import Exists, OuterRef

from annotation.blocks.accuracy import AuditResult, audit_results, latest_measured, reaches_target
from annotation.blocks.defining import closing_audit_size
from annotation.blocks.fills import Population
from annotation.blocks.grid import Grid
from annotation.blocks.questions import Plan, questions_spent, unseen_questions
from annotation.models import Block, Design, Proposal, Stimulus, Vote
from annotation.models.proposals import FREE
from annotation.pictures.showing import current_pictures
from annotation.rule import VERDICTS
from modelling.completion import Completion, Screen, more_answers_pay, plan_round, round_size
from modelling.completion.rounds import AUDIT_SHARE, About, round_size_for
from norms.progress import Progress

#: A reserve is as large as its round, up to some five hours of answering.
LARGEST_RESERVE = 5000
#: A round with no reserve is renewed when this share of it is left, and a smaller rest of the budget makes no round.
LAST_SHARE = 0.25


def is_due(block: Block) -> bool:
    """Say whether the block needs new questions. The worker asks this every few seconds, so it reads little."""
    latest = block.rounds.last()
    if block.state == Block.State.CLOSED:
        return not (latest and latest.is_closing)
    if block.state != Block.State.ASKING:
        return False
    if latest is None:
        return True
    free = Proposal.objects.filter(FREE, screen__round=latest)
    if not free[max(latest.reserve, int(LAST_SHARE * latest.size)) :].exists():
        return True
    # An exported study's results may have brought a round's worth of answers, without which these were chosen.
    is_own = Exists(block.questions.filter(pk=OuterRef("proposal")))
    news = Vote.objects.filter(is_own, pk__gt=latest.last_vote)
    return news[latest.size * block.answers_each :].exists()


def questions_left(cells: int, budget: int, spent: int) -> int:
    """Return what rounds may still ask, with the closing audit kept back."""
    return budget - closing_audit_size(cells, budget) - spent


def has_budget(words: int, features: int, budget: int, spent: int) -> bool:
    least = LAST_SHARE * round_size_for(words, features) if spent else 0
    return questions_left(words * features, budget, spent) > least


@dataclass(frozen=True, eq=False)
class Planner:
    """All that the choice of a round needs of the database, read at one moment."""

    block: Block
    grid: Grid
    #: Unknown cells that are being asked already, that raters could not decide, or that cannot be asked.
    pending: np.ndarray
    spent: int
    audits: list[AuditResult]
    has_pictures: bool
    last_vote: int

    @classmethod
    def read(cls, block: Block, grid: Grid) -> Self:
        stimulus = Design.of(block.project_id).stimulus
        undecided = grid.proposals().exclude(state__in=VERDICTS)
        pending = (grid.mask(undecided) & ~grid.mask(unseen_questions(block))) | grid.unaskable
        if stimulus == Stimulus.PICTURE:
            pending[~np.isin(grid.concept_ids, list(current_pictures(grid.row_of)))] = True
        last_vote = Vote.objects.order_by("pk").values_list("pk", flat=True).last() or 0
        audits = audit_results(block, grid)
        return cls(block, grid, pending, questions_spent(block), audits, stimulus != Stimulus.WORD, last_vote)

    def plan(self, completion: Completion, progress: Progress) -> Plan:
        """Choose the next round or, if there is to be none, the closing audit."""
        block, usual = self.block, round_size(completion.block)
        left, ending = questions_left(self.pending.size, block.budget, self.spent), self._ending(completion)
        if not ending:
            plan = self._round(completion, min(usual, left), progress)
            measured = latest_measured(self.audits) or (self.audits[-1] if self.audits else None)
            pays = more_answers_pay(plan.expected_changes or 0, completion.block, measured and measured.sample)
            if pays or not block.stops_early:
                return self._with_reserve(plan, completion, min(usual, LARGEST_RESERVE, left - plan.size), progress)
            ending = Block.Ending.NO_GAIN
        audit = self._round(completion, closing_audit_size(self.pending.size, block.budget), progress, audit_share=1)
        population = Population(self.grid.concept_ids, self.grid.feature_ids, completion.block.unknown & ~self.pending)
        return audit._replace(expected_changes=None, ending=ending, population=population.pack())

    def _ending(self, completion: Completion) -> str:
        if self.block.state == Block.State.CLOSED:
            return self.block.ending
        if not (completion.block.unknown & ~self.pending).any():
            return Block.Ending.EXHAUSTED
        if reaches_target(latest_measured(self.audits), self.block.target):
            return Block.Ending.TARGET
        words, features = self.pending.shape
        return "" if has_budget(words, features, self.block.budget, self.spent) else Block.Ending.BUDGET

    def _round(
        self,
        completion: Completion,
        size: int,
        progress: Progress,
        taken: np.ndarray | None = None,
        audit_share: float = AUDIT_SHARE,
    ) -> Plan:
        seed = random.getrandbits(48)
        pending = self.pending if taken is None else self.pending | taken
        # An exported screen has room for one picture.
        about: About | None = "word" if self.has_pictures else None
        chosen = plan_round(
            completion, size, seed, pending=pending, about=about, audit_share=audit_share, progress=progress
        )
        # They come largest first. In random order, a round that is cut short still has a fair audit.
        screens: list[Screen] = random.Random(seed).sample(chosen.screens, len(chosen.screens))
        return Plan(screens, sum(len(one.cells) for one in screens), chosen.audit, seed, chosen.expected_changes)

    def _with_reserve(self, plan: Plan, completion: Completion, size: int, progress: Progress) -> Plan:
        if size < 1:
            return plan
        taken = np.zeros_like(self.pending)
        taken[tuple(np.transpose([cell for screen in plan.screens for cell in screen.cells]))] = True
        reserve = self._round(completion, size, progress, taken, audit_share=0)
        return plan._replace(screens=plan.screens + reserve.screens)
