"""A block's rounds as verifying's proposals. They are stored in short transactions, so that no rater waits."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.blocks.accuracy import COUNTS
from annotation.blocks.grid import Grid
from annotation.models import Audit, AuditedCell, Block, BlockRound, PlannedScreen, Proposal, Reason
from annotation.rule import State
from annotation.tasks.verifying.verdicts import lock_all, refresh_askable, was_handed_out
from modelling import completion
from norms import bulk
from norms.models import Concept, Feature

SCREENS_A_BATCH = 100
DROPPED_A_BATCH = 2500

Pair = tuple[int, int]  # the ids of a concept and a feature


class Plan(NamedTuple):
    """A round that is chosen, and not yet stored."""

    #: In the order in which they are to be handed out, the reserve's last.
    screens: list[completion.Screen]
    #: The questions before the reserve.
    size: int
    audit: completion.Audit
    seed: int
    #: None for the closing audit, which chooses nothing.
    expected_changes: float | None = None
    #: Set where it is the closing audit.
    ending: str = ""
    population: bytes = b""


def unseen_questions(block: Block) -> QuerySet[Proposal]:
    return _unseen(block.questions)


def _unseen(questions: QuerySet[Proposal]) -> QuerySet[Proposal]:
    return questions.filter(~was_handed_out(), state__in=[State.OPEN, State.PAUSED], rulings=None)


def questions_spent(block: Block) -> int:
    """Count the questions that no later round can replace."""
    return block.questions.count() - unseen_questions(block).count()


def drop_unseen_questions(block: Block, *, keep: int = 0) -> None:
    """Delete the questions that nobody has been handed, but for the first few, and the rounds that had no others."""
    ids = list(unseen_questions(block).order_by("pk").values_list("pk", flat=True)[keep:])
    for batch in bulk.batches(reversed(ids), DROPPED_A_BATCH):
        _drop(batch)
        bulk.let_others_write()
    without_screens = block.rounds.filter(screens=None, is_closing=False)
    Audit.objects.filter(block_round__in=without_screens).delete()


@transaction.atomic
def _drop(ids: list[int]) -> None:
    # Locked first and judged after, so that a question handed out meanwhile is not deleted.
    lock_all(questions := Proposal.objects.filter(pk__in=ids))
    screen_of = {pk: screen for pk, screen in _unseen(questions).values_list("pk", "screen") if screen}
    # If such a cell were asked about later, for being in doubt, its answer would bias the audit.
    AuditedCell.objects.filter(proposal__in=screen_of).delete()
    bulk.delete_rows(Proposal, list(screen_of))
    is_used = Exists(Proposal.objects.filter(screen=OuterRef("pk")))
    emptied = PlannedScreen.objects.filter(~is_used, pk__in=set(screen_of.values()))
    bulk.delete_rows(PlannedScreen, list(emptied.values_list("pk", flat=True)))


def create_round(block: Block, plan: Plan, last_vote: int) -> BlockRound:
    population = plan.audit.filled_true + plan.audit.filled_false
    audit = block.project.audits.create(kind=Audit.Kind.BLOCK, seed=plan.seed, population=population)
    questions = sum(len(screen.cells) for screen in plan.screens)
    return block.rounds.create(
        audit=audit,
        is_closing=bool(plan.ending),
        size=min(plan.size, questions),
        reserve=max(0, questions - plan.size),
        last_vote=last_vote,
        population=plan.population,
        expected_changes=plan.expected_changes,
        **{name: getattr(plan.audit, name) for name in COUNTS},
    )


def store_screens(round: BlockRound, grid: Grid, screens: Sequence[completion.Screen], audit: completion.Audit) -> None:
    """Ask these screens' cells, but for any that is being asked already. The caller holds the project's lock."""
    pairs = [[(grid.concepts[row].pk, grid.features[column].pk) for row, column in one.cells] for one in screens]
    same_pairs = Proposal.objects.filter(reduce(operator.or_, map(_same_pairs, pairs)))
    taken = set(same_pairs.values_list("concept", "feature"))
    can_be_new = _still_there([pair for own in pairs for pair in own]) - taken
    new = [(screen, [pair for pair in own if pair in can_be_new]) for screen, own in zip(screens, pairs, strict=True)]
    new = [(screen, own) for screen, own in new if own]
    stored = PlannedScreen.objects.bulk_create(
        PlannedScreen(round=round, by_feature=screen.about == "feature") for screen, _ in new
    )
    template = Proposal(project_id=round.block.project_id, reason=Reason.BLOCK, **round.block.rule)
    rows = ((*pair, screen.pk) for screen, (_, own) in zip(stored, new, strict=True) for pair in own)
    bulk.insert_like(template, ("concept_id", "feature_id", "screen_id"), rows)
    # A word may have been withdrawn, or a feature merged, while the model was choosing.
    refresh_askable(Proposal.objects.filter(screen__in=stored))
    _store_audited(round, grid, audit, same_pairs.filter(reason=Reason.BLOCK))


def _same_pairs(pairs: list[Pair]) -> Q:
    """Return a filter for one screen's pairs, which all have one word or else one feature."""
    return Q(concept__in={concept for concept, _ in pairs}, feature__in={feature for _, feature in pairs})


def _still_there(pairs: list[Pair]) -> set[Pair]:
    concepts = set(Concept.objects.filter(pk__in={pair[0] for pair in pairs}).values_list("pk", flat=True))
    features = set(Feature.objects.filter(pk__in={pair[1] for pair in pairs}).values_list("pk", flat=True))
    return {pair for pair in pairs if pair[0] in concepts and pair[1] in features}


def _store_audited(round: BlockRound, grid: Grid, audit: completion.Audit, asked: QuerySet[Proposal]) -> None:
    drawn = {(grid.concepts[cell.row].pk, grid.features[cell.column].pk): cell for cell in audit.cells}
    AuditedCell.objects.bulk_create(
        AuditedCell(audit_id=round.audit_id, proposal_id=pk, chance=cell.chance, verdict=cell.verdict)
        for pk, concept, feature in asked.values_list("pk", "concept", "feature")
        if (cell := drawn.get((concept, feature)))
    )
