"""Excluding a person or one of their lists, and erasing their data, in every task and in the published sample."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation.coding.codebook import delete_unused_features
from annotation.coding.samples.recounts import recount_published
from annotation.coding.words import recount_groups
from annotation.models import Code, CodeChange, CodingStep, FeatureList, Participation, Rater, Reason, WriteIn
from annotation.studies.enrolment import forget_ids
from annotation.studies.payment import RETURNED_REASON
from annotation.task_table import all_tasks
from annotation.tasks.listing.words import lock_words, report_changed_lists
from annotation.tasks.verifying.verdicts import drop_unseen
from annotation.work import standing
from annotation.work.access import lock_rater
from annotation.work.leases import release
from annotation.work.standing import Event
from annotation.work.tasks import Task
from norms.erasure import erase_records
from norms.errors import UserError
from norms.features import unused_features
from norms.history import record
from norms.labels import spaced
from norms.models import Feature, FeatureOrigin, Observation, Project, SetConcept

ERASED_REASON = "The reason was erased with their data"
ERASED_FEATURE_LINE = "worked on a feature that was later erased with a participant’s data"


@transaction.atomic
def set_excluded(*, rater: Rater, excluded: bool, reason: str, by: User | None) -> None:
    """Let a person's answers stop or start counting. They are kept either way."""
    reason = reason.strip() if excluded else ""
    if excluded and not reason:
        raise UserError("Give the reason for the exclusion: it goes into the history and the methods paragraph.")
    lock_rater(rater.pk)
    Rater.objects.filter(pk=rater.pk).update(excluded=excluded, exclusion_reason=reason)
    standing.apply(Event.IS_EXCLUDED if excluded else Event.IS_RESTORED, rater.participations.all())
    with _recounting(rater, lambda task: task.recounting(rater)):
        record(rater.project, by, _exclusion_line(rater, reason) if excluded else f"restored {rater}")


@transaction.atomic
def set_left_out(*, feature_list: FeatureList, reason: str, by: User | None) -> None:
    """Let one list stop counting or, with no reason, count again. It is kept either way, and so are its writer's."""
    if reason and feature_list.state == FeatureList.State.EMPTY:
        raise UserError("This list is empty, so it does not count as it is.")
    concept = feature_list.concept
    if feature_list.rater_id:
        lock_rater(feature_list.rater_id)
    lock_words([concept.pk])
    if not FeatureList.objects.filter(pk=feature_list.pk).exclude(left_out=reason).update(left_out=reason):
        return
    report_changed_lists(concept.project_id, [concept.pk])
    recount_groups([concept.pk])
    recount_published(concept.project, [concept.pk])
    which = f"a list for “{concept}”"
    record(
        concept.project, by, f"left out {which}: {FeatureList.Reason(reason).label}" if reason else f"restored {which}"
    )


@transaction.atomic
def withdraw_data(*, rater: Rater, by: User | None, keep_id_for_pay: bool = False) -> None:
    """Erase all that a person gave, for good, with the features that only they had written in or listed.

    That they finished a link is kept, since they are still owed for it. So is their ID there, if they wish.
    Of any other ID a digest stays, so that withdrawing gives nobody a second try.
    """
    Rater.objects.filter(pk=rater.pk).update(withdrawn=True)
    standing.apply(Event.WITHDRAWS, rater.participations.all())
    features = _features_from(rater)
    with _recounting(rater, lambda task: task.erasing(rater)) as listed:
        erase_records(rater)
        # An earlier version's frequencies cannot be counted again without the person, so they go.
        earlier = SetConcept.objects.filter(concept=OuterRef("concept"), norm_set=OuterRef("norm_set"), superseded=True)
        Observation.objects.filter(Exists(earlier), concept__in=listed).delete()
    owed = Q(state=Participation.State.FINISHED)
    forget_ids(rater.participations.exclude(owed) if keep_id_for_pay else rater.participations.all(), recognising=Q())
    _erase_exclusion_reasons(rater)
    _erase_features(rater.project, features)
    record(rater.project, by, f"erased the data of {rater}" if by else f"erased the data of {rater}, at their wish")


@contextmanager
def _recounting(rater: Rater, around: Callable[[Task], AbstractContextManager]) -> Iterator[list[int]]:
    """Give back the person's work, yield the words that they listed, and then count everything again.

    The caller has just updated the rater's row, and so holds the lock for which their answers wait.
    """
    leased = rater.assignments.filter(expires_at__isnull=False)
    list(leased.select_for_update(no_key=True).values_list("pk"))
    listed = list(rater.lists.values_list("concept", flat=True))
    written_in = list(WriteIn.objects.filter(rater=rater, codes__isnull=False).values_list("concept", flat=True))
    lock_words({*listed, *written_in})
    with ExitStack() as tasks:
        for task in all_tasks():
            tasks.enter_context(around(task))
        release(leased)
        yield listed
    recount_groups({*listed, *written_in})
    recount_published(rater.project, listed)


def exclude_returned(*, raters: Collection[Rater], reason: str, by: User) -> int:
    """Exclude each in a transaction of its own, so that those who are answering need not wait, and count them."""
    counting = [rater for rater in raters if not (rater.excluded or rater.withdrawn)]
    for rater in counting:
        set_excluded(rater=rater, excluded=True, reason=reason or RETURNED_REASON, by=by)
    return len(counting)


def erase_returned(*, raters: Collection[Rater], by: User) -> int:
    for rater in raters:
        withdraw_data(rater=rater, by=by)
    return len(raters)


def _features_from(rater: Rater) -> list[Feature]:
    """Return the new features that the person's answers have ever been coded as, and so may be worded after."""
    codes = Code.objects.filter(Q(answer__feature_list__rater=rater) | Q(write_in__rater=rater))
    uses = (codes, CodeChange.objects.filter(code__in=codes), rater.write_ins)
    ids = {pk for rows in uses for pk in rows.values_list("feature", flat=True) if pk}
    new = rater.project.features.filter(origin__in=[FeatureOrigin.LISTED_HERE, FeatureOrigin.WRITTEN_IN])
    return [feature for feature in new if feature.pk in ids]


def _erase_features(project: Project, features: list[Feature]) -> None:
    """Delete those that nobody else's answer is coded as. An undo step, a merge or a line of history saves none."""
    for feature in sorted(features, key=lambda each: each.merged_into_id is None):
        if Code.objects.filter(feature=feature.pk).exists():
            continue
        own = Feature.objects.filter(pk=feature.pk)
        with transaction.atomic():
            CodingStep.objects.filter(Q(feature=feature.pk) | Q(changes__feature=feature.pk)).delete()
            drop_unseen(feature.proposals.filter(reason=Reason.BLOCK))
            own.update(merged_into=None)
            unused_features(own).delete()
            transaction.set_rollback(is_kept := own.exists())
        if not is_kept:
            _erase_from_history(project, {feature.wording, spaced(feature.label)})
    delete_unused_features(project)


def _erase_from_history(project: Project, wordings: set[str]) -> None:
    """Replace the lines that quote a feature, under any wording that it has had."""
    while wordings:
        wording = wordings.pop()
        lines = project.events.filter(Q(text__contains=f"“{wording}”") | Q(text__contains=f": {wording}”"))
        for text in lines.filter(text__startswith="changed “").values_list("text", flat=True):
            wordings.update(re.findall("“([^”]*)”", text))
        lines.update(text=ERASED_FEATURE_LINE)


def _erase_exclusion_reasons(rater: Rater) -> None:
    """Erase a researcher's words about the person, which may say who they are. The exclusion itself stands."""
    Rater.objects.filter(pk=rater.pk, excluded=True).update(exclusion_reason=ERASED_REASON)
    opening = _exclusion_line(rater, "")
    rater.project.events.filter(text__startswith=opening).update(text=_exclusion_line(rater, ERASED_REASON))


def _exclusion_line(rater: Rater, reason: str) -> str:
    return f"excluded {rater}: {reason}"
