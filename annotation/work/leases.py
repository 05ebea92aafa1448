"""The one lease loop: it hands out every task's work, takes its answers, and gives back what was left.

Locks are taken in one order: the rater, their assignments, listed words, proposals.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Assignment, Design, Participation, Rater, Study
from annotation.task_table import all_tasks
from annotation.work import standing, statements
from annotation.work.access import lock_rater
from annotation.work.standing import Event
from annotation.work.tasks import ANY_WORK, LostRaceError, Submission, Task, Wish
from norms import bulk

# The screen in view, the one fetched ahead, and one whose answers are still on their way.
MAX_UNFINISHED = 3
MAX_ATTEMPTS = 5
_BATCH = 200


class NoWork(StrEnum):
    BUSY = "busy"  # the rater has unfinished screens
    WAITING = "waiting"  # what is left for this rater is held by others
    OTHERS = "others"  # what is left needs other people
    DONE = "done"
    FINISHED = "finished"  # the participant has done their share
    PAUSED = "paused"
    ATTENTION_CHECK = "attention check"  # one is due before their next word


def next_assignment(*, rater: Rater, design: Design, wish: Wish = ANY_WORK) -> Assignment | NoWork:
    """Return the rater's oldest unfinished assignment that their page does not have, or else a new one."""
    task = design.its_task
    if wish.have:
        rater.assignments.filter(pk__in=wish.have, expires_at__isnull=False).update(expires_at=expiry(design))
    reclaim_expired()
    suitable = task.suitable(rater, design, wish) & ~Q(concept__withdrawn=True)
    release(_unfinished(task, rater).exclude(suitable))
    for _ in range(MAX_ATTEMPTS):
        with suppress(LostRaceError):
            return _lease(task, rater, design, wish)
    return NoWork.WAITING


def taken_ids(task: Task, rater: Rater) -> list[int]:
    """Return the assignments that count towards a person's share: answered or held, and of words that they know."""
    on_link = rater.participation.study_id if rater.participation else None
    own = rater.assignments.filter(task=task.name, study=on_link, word_unknown=False)
    return list(own.filter(task.unfinished(rater) | task.answered()).values_list("pk", flat=True))


def expiry(design: Design) -> datetime:
    return timezone.now() + timedelta(minutes=design.lease_minutes)


def reclaim_expired() -> None:
    now = timezone.now()
    for ids in bulk.batches(statements.expired_assignments(now), _BATCH):
        release(Assignment.objects.filter(pk__in=ids, expires_at__lt=now))


def release(assignments: QuerySet[Assignment]) -> None:
    """End these leases. An answer that still comes is stored all the same."""
    if not assignments.exists():
        return
    with transaction.atomic():
        # A locked one is being answered or released already.
        free = assignments.select_for_update(of=["self"], no_key=True, skip_locked=True)
        by_task = defaultdict(list)
        for pk, name in free.values_list("pk", "task"):
            by_task[name].append(pk)
        for task in all_tasks():
            if task.name in by_task:
                ended = Assignment.objects.filter(pk__in=by_task[task.name])
                ended.update(expires_at=None)
                task.release(ended)


@transaction.atomic
def submit(task: Task, submissions: Sequence[Submission]) -> None:
    """Store what people gave, on a page here or in an exported study."""
    for rater_id in sorted({each.assignment.rater_id for each in submissions}):
        lock_rater(rater_id)
    by_reply = defaultdict(list)
    for assignment, replies, _ in submissions:
        by_reply[replies.word_unknown].append(assignment.pk)
    for is_unknown, ids in by_reply.items():
        changes: dict[str, Any] = {} if is_unknown is None else {"word_unknown": is_unknown}
        if task.is_handed_in_whole:
            changes["expires_at"] = None
        for batch in bulk.batches(ids, _BATCH):
            statements.mark_answered(batch, timezone.now())
            if changes:
                Assignment.objects.filter(pk__in=batch).update(**changes)
    task.store(submissions)


def leaves_task(rater: Rater, result: object) -> bool:
    """Say whether this result of asking for a word takes a participant to another page, and record that."""
    if rater.participation is None or result not in (NoWork.FINISHED, NoWork.ATTENTION_CHECK):
        return False
    if result == NoWork.FINISHED:
        finish(rater=rater)
    else:
        # Another tab may have answered the check since this request began.
        same = Participation.objects.filter(
            pk=rater.participation.pk, checks_answered=rater.participation.checks_answered
        )
        standing.apply(Event.CHECK_FALLS_DUE, same)
    return True


@transaction.atomic
def finish(*, rater: Rater) -> None:
    """End a participant's words on their link. Someone who has had one first answers any attention checks left."""
    assert rater.link
    own = rater.participations.filter(study=rater.link)
    if rater.assignments.filter(study=rater.link, answered_at__isnull=False).exists():
        standing.apply(Event.RUNS_OUT_OF_WORDS, own.filter(checks_answered__lt=rater.link.attention_checks))
    standing.apply(Event.FINISHES, own.filter(state=Participation.State.STARTED))
    release(rater.assignments.filter(study=rater.link, expires_at__isnull=False))


def _unfinished(task: Task, rater: Rater) -> QuerySet[Assignment]:
    return rater.assignments.filter(task.unfinished(rater), task=task.name)


@transaction.atomic
def _lease(task: Task, rater: Rater, design: Design, wish: Wish) -> Assignment | NoWork:
    # Two tabs of one rater take turns here.
    stored = statements.locked_rater(rater.pk)
    if rater.has_ended or stored is None or stored.excluded or stored.withdrawn:
        return NoWork.FINISHED
    unfinished = list(_unfinished(task, rater).order_by("pk"))
    if resumable := [each for each in unfinished if each.pk not in wish.have]:
        return _resume(task, resumable[0], rater, design)
    if len(unfinished) >= MAX_UNFINISHED:
        return NoWork.BUSY
    taken = len(taken_ids(task, rater)) if rater.link or design.check_every else 0
    if end := _interruption(rater, taken):
        return NoWork.BUSY if unfinished else end
    assignment = Assignment(rater=rater, task=task.name, study=rater.link, design=design, expires_at=expiry(design))
    if task.claim(assignment, wish, taken):
        return assignment
    return NoWork.BUSY if unfinished else _why_none(task, rater, design, wish)


def _resume(task: Task, assignment: Assignment, rater: Rater, design: Design) -> Assignment:
    assignment.study, assignment.expires_at = rater.link, expiry(design)
    same = _unfinished(task, rater).filter(pk=assignment.pk)
    if not same.update(study=assignment.study, expires_at=assignment.expires_at):
        raise LostRaceError  # its lease has just been reclaimed
    if assignment.design_id != design.pk:
        assignment.design = design
        task.show(assignment)
    return assignment


def _interruption(rater: Rater, taken: int) -> NoWork | None:
    """Say why a participant who has taken this many words gets no next one now."""
    if rater.participation is None:
        return None
    study = rater.participation.study
    if study.state == Study.State.CLOSED:
        return NoWork.FINISHED
    if rater.participation.is_check_due(taken):
        return NoWork.ATTENTION_CHECK
    if taken >= study.words_each:
        return NoWork.FINISHED
    return NoWork.PAUSED if study.state == Study.State.PAUSED else None


def _why_none(task: Task, rater: Rater, design: Design, wish: Wish) -> NoWork:
    if task.has_work(design, rater.link, rater, wish):
        return NoWork.WAITING
    if rater.link:
        return NoWork.FINISHED
    return NoWork.OTHERS if task.has_work(design, None, None, wish) else NoWork.DONE
