"""Recounting pairs after a change of rule or an exclusion, in transactions too short to keep raters waiting.

A few pairs are recounted in the transaction that makes the change. Many are recounted just after it, in the same
process. A job is stored with the change, so that a worker finishes the work if that process dies.
"""

from functools import partial
from itertools import chain

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest

from annotation.models import Design, Proposal, Rater, Reason, Recount
from annotation.rule import VERDICTS, State, Tally, agreeing_for, decide, vote_statuses
from annotation.tasks.verifying.statements import stored_votes
from annotation.tasks.verifying.verdicts import BATCH, UNANSWERED, locked, recount
from norms import bulk, jobs
from norms.models import Project


def pairs_decided_by(project: Project, *, answers_needed: int, answers_at_most: int) -> int:
    """How many undecided pairs this rule would give a verdict, on the answers that they have now."""
    design = Design.of(project)
    if (answers_needed, answers_at_most) == (design.answers_needed, design.answers_at_most):
        return 0
    answered = undecided(project).filter(concept__withdrawn=False).exclude(yes=0, no=0, unsure=0)
    proposals = list(answered)
    decided = 0
    for start in range(0, len(proposals), BATCH):
        batch = proposals[start : start + BATCH]
        votes = stored_votes([proposal.pk for proposal in batch])
        for proposal in batch:
            most = max(answers_at_most, sum(proposal.tally))
            facts = [vote.facts for vote in votes[proposal.pk]]
            tally = Tally.of_counted(facts, vote_statuses(facts, most=most, is_check=False))
            decided += decide(tally, needed=answers_needed, most=most).state in VERDICTS
    return decided


# An answered pair takes several statements of its own; unanswered ones share one.
ANSWERED_A_BATCH, UNANSWERED_A_BATCH = 100, 2500
UNDECIDED = (State.OPEN, State.PAUSED, State.DISPUTED)


def undecided(project: Project) -> QuerySet[Proposal]:
    """Return the undecided pairs that follow the design's rule. A block's keep the block's."""
    return project.proposals.filter(state__in=UNDECIDED).exclude(reason=Reason.BLOCK)


def apply_rule(project: Project) -> None:
    """The latest design's rule, to every undecided pair. The caller has just stored that design."""
    pairs = undecided(project)
    if pairs[UNANSWERED_A_BATCH:].exists() or pairs.exclude(UNANSWERED)[ANSWERED_A_BATCH:].exists():
        _recount_after_commit(Recount(project=project))
    else:
        _apply_rule_to(pairs, project)


def recount_votes_of(rater: Rater) -> None:
    """The caller has just changed whether the rater's votes count."""
    if rater.votes.all()[ANSWERED_A_BATCH:].exists():
        _recount_after_commit(Recount(project=rater.project, rater=rater))
    else:
        recount(_voted_on(rater))


def perform_recount(attempt: jobs.Attempt[Recount]) -> None:
    project, rater = attempt.job.project, attempt.job.rater
    if rater:
        for ids in bulk.id_batches(_voted_on(rater), ANSWERED_A_BATCH):
            recount(Proposal.objects.filter(pk__in=ids))
    else:
        answered = bulk.id_batches(undecided(project).exclude(UNANSWERED), ANSWERED_A_BATCH)
        for ids in chain(answered, bulk.id_batches(undecided(project), UNANSWERED_A_BATCH)):
            _apply_rule_to(Proposal.objects.filter(pk__in=ids, state__in=UNDECIDED), project)
    with attempt.finishing():
        pass


def _recount_after_commit(job: Recount) -> None:
    job.save()
    transaction.on_commit(partial(jobs.perform, job))


def _voted_on(rater: Rater) -> QuerySet[Proposal]:
    return Proposal.objects.filter(pk__in=rater.votes.values("proposal"))


@transaction.atomic
def _apply_rule_to(pairs: QuerySet[Proposal], project: Project) -> None:
    list(locked(pairs).values_list("pk"))
    design = Design.of(project)
    # A lower maximum must not throw out answers that already count.
    most = Greatest(design.answers_at_most, F("yes") + F("no") + F("unsure"))
    needed = design.answers_needed
    rule = {"answers_needed": needed, "answers_at_most": most, "answers_agreeing": agreeing_for(needed)}
    outdated = pairs.exclude(**rule)
    answered = list(outdated.exclude(UNANSWERED).values_list("pk", flat=True))
    outdated.filter(UNANSWERED, state=State.OPEN).update(wanted=needed)
    outdated.update(**rule)
    recount(Proposal.objects.filter(pk__in=answered))
