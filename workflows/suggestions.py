"""Removing a source of suggestions, with the questions that only it led to."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.tasks.verifying.suggested.questions import drop_questions_of
from modelling.models import SuggestionSource
from norms import jobs
from norms.formats.report import counted
from norms.history import record
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project


@transaction.atomic
def remove_source(*, source: SuggestionSource, by: User | None) -> None:
    """Delete its phrases. Verdicts stay, and still name it. A language model's replies stay: they were paid for."""
    lock_project(source.project)
    if not SuggestionSource.objects.filter(pk=source.pk, removed=False).update(removed=True):
        return
    for job in source.jobs.filter(state__in=ACTIVE_STATES):
        jobs.cancel(job)
    count, _ = source.suggestions.all().delete()
    drop_questions_of(source)
    record(source.project, by, f"removed {counted(count, 'suggestion')} from {source}")
