"""One queue of groups across all words, ordered by how much a decision is expected to change the norms."""

import math
from bisect import bisect_left
from collections.abc import Collection
from datetime import timedelta
from itertools import accumulate, pairwise
from statistics import mean
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum
from django.db.models.functions import Mod
from django.utils import timezone

from annotation.models import CodeGroup, CodingStep, ListingWord
from modelling.coder.review import STEPS_A_GROUP, USUAL_SECONDS_A_STEP
from norms.models import Project

FEWEST_STEPS_TO_TIME = 20
_STEPS_TIMED = 500
_PAUSE = timedelta(minutes=2)


class WorkLeft(NamedTuple):
    groups: int
    minutes: int
    minutes_for_half: int  # in which the first groups make half of the expected change
    is_measured: bool  # whether the times come from this project's coders


def queued_groups(project: Project) -> QuerySet[CodeGroup]:
    queued = CodeGroup.objects.filter(expected_change__isnull=False, concept__project=project, concept__withdrawn=False)
    return queued.filter(concept__coding__awaits_recount=False).order_by("-expected_change", "pk")


def next_group(project: Project, coder: User, skipped: Collection[int] = ()) -> CodeGroup | None:
    """Return the first group that is not skipped. People who code at the same time get different words."""
    waiting = queued_groups(project).exclude(pk__in=skipped).select_related("concept")
    recent = _steps(project).filter(at__gt=timezone.now() - _PAUSE, user__isnull=False)
    coders = sorted({coder.pk, *recent.values_list("user", flat=True)})
    own_share = waiting.alias(turn=Mod("concept_id", len(coders))).filter(turn=coders.index(coder.pk))
    return own_share.first() or waiting.first()


def work_left(project: Project) -> WorkLeft:
    queued = queued_groups(project).values_list("expected_change", flat=True)
    changes = list(accumulate(change or 0.0 for change in queued))
    half = bisect_left(changes, changes[-1] / 2) + 1 if changes else 0
    measured = seconds_a_step(project)
    minutes = STEPS_A_GROUP * (measured or USUAL_SECONDS_A_STEP) / 60
    return WorkLeft(len(changes), math.ceil(len(changes) * minutes), math.ceil(half * minutes), measured is not None)


def seconds_a_step(project: Project) -> float | None:
    """Return the mean time between a coder's latest steps, without their breaks, once there are enough."""
    steps = sorted(_steps(project).filter(user__isnull=False).order_by("-pk").values_list("user", "at")[:_STEPS_TIMED])
    gaps = [later - at for (user, at), (same, later) in pairwise(steps) if user == same and later - at < _PAUSE]
    return mean(gap.total_seconds() for gap in gaps) if len(gaps) >= FEWEST_STEPS_TO_TIME else None


def groups_a_list(words: QuerySet[ListingWord]) -> float:
    """Return how many groups these coded words have needed a decision on, or still do, for each of their lists."""
    totals = words.aggregate(lists=Sum("listers"), left=Sum("concept__coding__groups_to_check"))
    steps = CodingStep.objects.filter(concept__in=words.values("concept")).count()
    return (totals["left"] + steps / STEPS_A_GROUP) / totals["lists"]


def own_last_step(project: Project, coder: User) -> CodingStep | None:
    return _steps(project).filter(user=coder, concept__withdrawn=False).order_by("pk").last()


def _steps(project: Project) -> QuerySet[CodingStep]:
    return CodingStep.objects.filter(concept__project=project)
