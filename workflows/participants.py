"""Excluding a person, and erasing their data, in every task and in the published sample."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation.coding.codebook import delete_unused_features
from annotation.coding.samples.recounts import recount_published
from annotation.models import Participation, Rater
from annotation.models.participations import NO_IDS
from annotation.studies.payment import RETURNED_REASON
from annotation.task_table import all_tasks
from annotation.work.leases import release
from annotation.work.tasks import Task
from norms.erasure import erase_records
from norms.errors import UserError
from norms.history import record
from norms.models import Observation, SetConcept

ERASED_REASON = "The reason was erased with their data"


@transaction.atomic
def set_excluded(*, rater: Rater, excluded: bool, reason: str, by: User | None) -> None:
    """Let a person's answers stop or start counting. They are kept either way."""
    reason = reason.strip() if excluded else ""
    if excluded and not reason:
        raise UserError("Give the reason for the exclusion: it goes into the history and the methods paragraph.")
    if not Rater.objects.filter(pk=rater.pk, withdrawn=False).update(excluded=excluded, exclusion_reason=reason):
        raise UserError(f"The data of {rater} have been erased, so there is nothing to exclude or restore.")
    with _recounting(rater, lambda task: task.recounting(rater)):
        record(rater.project, by, _exclusion_line(rater, reason) if excluded else f"restored {rater}")


@transaction.atomic
def withdraw_data(*, rater: Rater, by: User | None, keep_id_for_pay: bool = False) -> None:
    """Erase all that a person gave, for good, with the features that only they had written in or listed.

    That they finished a link is kept, since they are still owed for it. So is their ID there, if they wish.
    """
    Rater.objects.filter(pk=rater.pk).update(withdrawn=True)
    with _recounting(rater, lambda task: task.erasing(rater)) as listed:
        erase_records(rater)
        # An earlier version's frequencies cannot be counted again without the person, so they go.
        earlier = SetConcept.objects.filter(concept=OuterRef("concept"), norm_set=OuterRef("norm_set"), superseded=True)
        Observation.objects.filter(Exists(earlier), concept__in=listed).delete()
    owed = Q(state=Participation.State.FINISHED)
    (rater.participations.exclude(owed) if keep_id_for_pay else rater.participations).update(**NO_IDS)
    _erase_exclusion_reasons(rater)
    delete_unused_features(rater.project)
    record(rater.project, by, f"erased the data of {rater}" if by else f"erased the data of {rater}, at their wish")


@contextmanager
def _recounting(rater: Rater, around: Callable[[Task], AbstractContextManager]) -> Iterator[list[int]]:
    """Give back the person's work, yield the words that they listed, and then count everything again.

    The caller has just updated the rater's row, and so holds the lock for which their answers wait.
    """
    leased = rater.assignments.filter(expires_at__isnull=False)
    list(leased.select_for_update(no_key=True).values_list("pk"))
    listed = list(rater.lists.values_list("concept", flat=True))
    with ExitStack() as tasks:
        for task in all_tasks():
            tasks.enter_context(around(task))
        release(leased)
        yield listed
    recount_published(rater.project, listed)


def exclude_returned(*, raters: Collection[Rater], reason: str, by: User) -> int:
    """Each in a transaction of its own, so that those who are answering need not wait. Returns how many changed."""
    counting = [rater for rater in raters if not (rater.excluded or rater.withdrawn)]
    for rater in counting:
        set_excluded(rater=rater, excluded=True, reason=reason or RETURNED_REASON, by=by)
    return len(counting)


def erase_returned(*, raters: Collection[Rater], by: User) -> int:
    for rater in raters:
        withdraw_data(rater=rater, by=by)
    return len(raters)


def _erase_exclusion_reasons(rater: Rater) -> None:
    """A researcher's words about a person may say who they are. The exclusion itself stands."""
    Rater.objects.filter(pk=rater.pk, excluded=True).update(exclusion_reason=ERASED_REASON)
    opening = _exclusion_line(rater, "")
    rater.project.events.filter(text__startswith=opening).update(text=_exclusion_line(rater, ERASED_REASON))


def _exclusion_line(rater: Rater, reason: str) -> str:
    return f"excluded {rater}: {reason}"
