"""A project's verification in figures, for the quality page and a release's methods paragraph."""

from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import QUALITY_REASONS, Assessment, Proposal, Reason, Vote
from annotation.rule import VERDICTS, State
from annotation.tasks.verifying.quality.agreement import Agreement, agreement
from annotation.tasks.verifying.quality.raters import rater_rows
from annotation.tasks.verifying.question_counts import asked_pairs
from annotation.tasks.verifying.suggested.acceptance import acceptance_by_source
from norms import jobs
from norms.models import JobState, Project
from norms.models.jobs import ACTIVE_STATES

BINS = 10
MIN_IN_BIN = 5


def study_summary(project: Project) -> dict[str, Any]:
    """Who answered, who was excluded and why, and how far the rest agreed."""
    answered = project.raters.filter(Exists(Vote.objects.in_force().of_active_words().filter(rater=OuterRef("pk"))))
    overall, by_type = _agreements(project)
    return {
        "raters": project.raters.filter(Exists(Vote.objects.counted().filter(rater=OuterRef("pk")))).count(),
        "exclusions": list(answered.filter(excluded=True).order_by("pk").values_list("exclusion_reason", flat=True)),
        "withdrawn": project.raters.filter(withdrawn=True).count(),
        "agreement": overall,
        "by_type": by_type,
    }


def quality_report(project: Project) -> dict[str, Any]:
    decided = _asked(project).filter(state__in=VERDICTS)
    accepted = Count("pk", filter=Q(state=State.ACCEPTED))
    return {
        **study_summary(project),
        "rows": rater_rows(project),
        "acceptance": _acceptance_by_score(decided.exclude(reason=Reason.NEW)),  # theirs is on another scale
        "by_source": [asdict(row) for row in acceptance_by_source(project)],
        "unlikely": decided.filter(reason=Reason.UNLIKELY).aggregate(decided=Count("pk"), accepted=accepted),
    }


def _asked(project: Project) -> QuerySet[Proposal]:
    return asked_pairs(project).filter(reason__in=QUALITY_REASONS)


def _agreements(project: Project) -> tuple[Agreement, list[tuple[str, Agreement]]]:
    patterns: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    answered = _asked(project).exclude(yes=0, no=0)
    for type, yes, no, count in answered.values_list("feature__type", "yes", "no").annotate(Count("pk")):
        patterns[type][yes, no] += count
    by_type = [(type or "no type", agreement(patterns[type])) for type in sorted(patterns)]
    return agreement(sum(patterns.values(), Counter())), [row for row in by_type if row[1]["pairs"]]


def _acceptance_by_score(decided: QuerySet[Proposal]) -> dict[str, list[tuple[float, float]]]:
    """For each model, since their scores are on different scales: (mean score, percent accepted) in equal bins."""
    pairs = defaultdict(list)
    for model, score, state in decided.exclude(score=None).values_list("round__run__model", "score", "state"):
        pairs[model or "model"].append((score, 100.0 * (state == State.ACCEPTED)))
    curves = {}
    for model, scored in pairs.items():
        if (bins := min(BINS, len(scored) // MIN_IN_BIN)) >= 2:
            curves[model] = [
                tuple(part.mean(axis=0).tolist()) for part in np.array_split(np.array(sorted(scored)), bins)
            ]
    return curves


MAX_VOTES_COUNTED_LIVE = 10_000
FRESH_FOR = timedelta(minutes=1)


def current_assessment(project: Project) -> Assessment:
    """Counted now while that is quick. Else the worker's latest, which is renewed once it is a minute old."""
    if not Vote.objects.filter(rater__project=project).order_by()[MAX_VOTES_COUNTED_LIVE:].exists():
        return Assessment(project=project, state=JobState.DONE, report=quality_report(project))
    assessments = Assessment.objects.filter(project=project)
    latest = assessments.filter(state=JobState.DONE).last()
    if latest and latest.created_at > timezone.now() - FRESH_FOR:
        return latest
    with transaction.atomic():
        renewal, is_new = assessments.get_or_create(state__in=ACTIVE_STATES, defaults={"project": project})
        if is_new:
            jobs.enqueue(renewal)
    return latest or renewal


def assess(attempt: jobs.Attempt[Assessment]) -> None:
    attempt.progress("counting the votes", 0, 0)
    with attempt.finishing(report=quality_report(attempt.job.project)):
        Assessment.objects.filter(project=attempt.job.project, pk__lt=attempt.job.pk).delete()
