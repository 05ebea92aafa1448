"""The job that asks the site's language model for lists of features."""

from django.contrib.auth.models import User
from django.db import transaction

from modelling.language_model.batches import run_batch
from modelling.language_model.site_settings import language_model_in_use
from modelling.models import SuggestionJob, SuggestionSource
from modelling.suggestions.actions import open_source
from modelling.suggestions.model_lists import ModelLists
from norms import jobs
from norms.formats.report import counted
from norms.history import record
from norms.models import Project
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project


def active_job(project: Project) -> SuggestionJob | None:
    return SuggestionJob.objects.filter(project=project, state__in=ACTIVE_STATES).first()


@transaction.atomic
def ask_language_model(*, project: Project, samples: int, by: User | None, queue: bool = True) -> SuggestionJob:
    """Start a job for `samples` lists a word, stored ones included. While one is under way, return that one."""
    settings = language_model_in_use()
    lock_project(project)
    if under_way := active_job(project):
        return under_way
    ModelLists(project, settings.model, samples)  # refuses a project without norms
    source = open_source(project, SuggestionSource.Kind.LANGUAGE_MODEL, settings.model, by)
    job = SuggestionJob.objects.create(project=project, source=source, samples=samples, created_by=by)
    record(project, by, f"asked {source} for {counted(samples, 'list')} of suggestions a word")
    if queue:
        jobs.enqueue(job)
    return job


@transaction.atomic
def stop_asking(*, project: Project, by: User | None) -> None:
    if (job := active_job(project)) and jobs.cancel(job):
        record(project, by, f"stopped {job}")


def perform_job(attempt: jobs.Attempt[SuggestionJob]) -> None:
    job = attempt.job
    lists = ModelLists(job.project, job.source.name, job.samples)
    lists.restore_suggestions()
    run_batch(attempt, lists)
    with attempt.finishing():
        pass
