"""Removing a source of suggestions or some of its phrases, with the questions that only they led to."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from annotation.tasks.verifying.suggested.questions import drop_questions_about, drop_questions_of
from modelling.models import SuggestionSource
from modelling.suggestions.actions import delete_suggestion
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


@transaction.atomic
def delete_phrases(*, source: SuggestionSource, ids: Collection[int], by: User | None) -> int:
    """Delete these suggestions from all of their words' lists, and return how many phrases that was.

    Neither the source's file nor its stored replies bring them back.
    """
    lock_project(source.project)
    deleted = []
    for suggestion in source.suggestions.filter(pk__in=ids).select_related("concept").order_by("pk"):
        concept, phrase = suggestion.concept, suggestion.phrase
        if delete_suggestion(source, concept, phrase):
            deleted.append((concept, phrase))
            record(source.project, by, f"deleted the suggestion “{phrase}” for “{concept}” from {source}")
    if deleted:
        drop_questions_about(source, deleted)
    return len(deleted)
