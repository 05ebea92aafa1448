"""The figures that the worker keeps, and whether they still describe the norms."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db import transaction
from pydantic import TypeAdapter

from annotation.models import PublishedCode, SampleWord
from annotation.tasks.listing.words import DEFAULT_LISTERS
from norms import jobs
from norms.consistency import snapshot_read
from norms.formats.report import counted
from norms.measures.fitness.report import Fitness
from norms.models import Entry, JobState, Project
from norms.models.jobs import ACTIVE_STATES
from publishing.fitness.reading import FORMAT, calculate, fingerprint
from publishing.fitness.results import differences
from publishing.models import FitnessReport

# Up to so many entries, and as many codes, the figures take a moment and need no worker.
MOST_ROWS_CALCULATED_LIVE = 3000


class Figures(NamedTuple):
    fitness: Fitness | None  # None until the worker has first calculated them
    is_current: bool
    calculated_at: datetime | None = None
    # While they are not current: the work that renews them, or that failed to.
    job: FitnessReport | None = None


def latest_figures(project: Project, *, renew: bool = True) -> Figures:
    """For a page, which must not wait. `renew`: have the worker calculate them again if they are out of date."""
    with snapshot_read():
        state = fingerprint(project)
        if _is_small(project):
            return Figures(_calculated(project, state), is_current=True)
        kept = _kept(project)
    fitness, at = (_json().validate_python(kept.figures), kept.finished_at) if kept else (None, None)
    if kept and kept.fingerprint == state:
        return Figures(fitness, True, at)
    unfinished = project.fitnessreports.exclude(state=JobState.DONE)
    return Figures(fitness, False, at, _renew(project) if renew else unfinished.last())


def current_fitness(project: Project) -> Fitness:
    """For a file, which is never out of date: the kept figures if they still hold, or else new ones."""
    with snapshot_read():
        state, kept = fingerprint(project), _kept(project)
        if kept and kept.fingerprint == state:
            return _json().validate_python(kept.figures)
        return _calculated(project, state)


def keep_figures(attempt: jobs.Attempt[FitnessReport]) -> None:
    report = attempt.job
    with snapshot_read(attempt.progress) as progress:
        state, fitness = fingerprint(report.project), calculate(report.project, progress)
    with attempt.finishing(format=FORMAT, fingerprint=state, figures=_json().dump_python(fitness, mode="json")):
        report.project.fitnessreports.filter(pk__lt=report.pk).delete()


@transaction.atomic
def _renew(project: Project) -> FitnessReport:
    project.fitnessreports.filter(state__in=[JobState.FAILED, JobState.CANCELLED]).delete()
    job, is_new = FitnessReport.objects.get_or_create(project=project, state__in=ACTIVE_STATES)
    if is_new:
        jobs.enqueue(job)
    return job


def _kept(project: Project) -> FitnessReport | None:
    return project.fitnessreports.filter(state=JobState.DONE, format=FORMAT).last()


def _is_small(project: Project) -> bool:
    rows = (model.objects.filter(concept__project=project).order_by() for model in (Entry, PublishedCode))
    return not any(each[MOST_ROWS_CALCULATED_LIVE:].exists() for each in rows)


@lru_cache(2)
def _calculated(project: Project, state: str) -> Fitness:
    return calculate(project)


@lru_cache(1)
def _json() -> TypeAdapter[Fitness]:
    return TypeAdapter(Fitness)


class FitnessStep(NamedTuple):
    heading: str  # after "Next: "
    text: str
    button: str
    anchor: str = ""  # on the report's page


def fitness_step(project: Project) -> FitnessStep | None:
    """None where the report, as the norms now stand, finds nothing to mend."""
    figures = latest_figures(project)
    if not (figures.is_current and (fitness := figures.fitness)):
        text = "The fitness report is being brought up to date. It says whether they are comparable with the others."
        return FitnessStep("check that the new words are fit to use", text, "Open the fitness report")
    # Some words have little to them, or are much like another, however many people list them.
    by_enough = SampleWord.objects.standing(project).filter(in_set__listers__gte=DEFAULT_LISTERS)
    fully_listed = set(by_enough.values_list("concept", flat=True))
    if thin := [word for word in (fitness.thin.words if fitness.thin else []) if word.id not in fully_listed]:
        text = f"Next to the {fitness.reference} concepts, too little is known about {_some([w.label for w in thin])}."
        return FitnessStep(f"fill out {counted(len(thin), 'thin word')}", text, "See the thin words", "#thin")
    if pairs := [pair for pair in fitness.alike.pairs if pair.id not in fully_listed]:
        text = f"“{pairs[0].label}” and “{pairs[0].other_label}” have the same features, or nearly."
        return FitnessStep("tell alike words apart", text, f"See {counted(len(pairs), 'pair')}", "#alike")
    if differing := [summary for summary in fitness.groups if summary.differs]:
        text = " ".join(differences(fitness, summary) for summary in differing)
        return FitnessStep("see where the new words differ", text, "Open the fitness report", "#groups")
    return None


def _some(labels: list[str]) -> str:
    named = ", ".join(f"“{label}”" for label in labels[:3])
    return f"{named} and {len(labels) - 3:,} more" if len(labels) > 3 else named
