"""Storing and removing suggestions."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from modelling.models import Setup, Suggestion, SuggestionSource
from norms import bulk
from norms.errors import UserError
from norms.formats import suggestions as formats
from norms.formats.report import Report, counted, quoted
from norms.history import record
from norms.labels import MAX_LABEL_LENGTH, label_key
from norms.models import Concept, Project
from norms.projects.actions import lock_project
from norms.sources import is_shareable

MAX_NAME_LENGTH = 255
BY_HAND = "Added by researchers"


class NewSuggestions:
    """Those of `rows` that are for the project's words, and that the source of this kind and name lacks."""

    def __init__(self, project: Project, kind: str, name: str, rows: Sequence[formats.Suggestion]) -> None:
        id_of_key = dict(project.concepts.active().values_list("key", "pk"))
        id_of = {label: id_of_key.get(label_key(label)) for label in dict.fromkeys(row.concept for row in rows)}
        self.unknown_words = [label for label, pk in id_of.items() if pk is None]
        usable = (row for row in rows if id_of[row.concept] and len(row.phrase) <= MAX_LABEL_LENGTH)
        self.usable = list(dict.fromkeys((id_of[row.concept], row.sample, row.phrase) for row in usable))
        stored = Suggestion.objects.filter(source__project=project, source__kind=kind, source__name=name)
        taken = set(stored.values_list("concept", "sample", "phrase"))
        self.rows = [row for row in self.usable if row not in taken]

    @property
    def report(self) -> dict[str, Any]:
        notes = Report()
        notes.note_any("Left out words that the project lacks", map(quoted, self.unknown_words))
        return {
            "concepts": len({concept for concept, _, _ in self.usable}),
            "lists": len({row[:2] for row in self.usable}),
            "suggestions": len(self.usable),
            "new_suggestions": len(self.rows),
            "unknown_words": self.unknown_words,
            "warnings": notes.warnings,
        }


@transaction.atomic
def add_suggestions(
    *,
    project: Project,
    kind: str,
    name: str,
    rows: Sequence[formats.Suggestion],
    by: User | None,
    file: dict[str, str] | None = None,
    citations: Iterable[str] = (),
    terms: Iterable[str] = (),
    shareable: bool | None = None,
    model_written: bool = False,
) -> dict[str, Any]:
    """Add to the source of this kind and name, which is made if it is new, and report. Nothing is stored twice."""
    lock_project(project)
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME_LENGTH:
        raise UserError(f"Give the source a name of 1 to {MAX_NAME_LENGTH} characters.")
    new = NewSuggestions(project, kind, name, rows)
    if not new.usable:
        raise UserError(f"“{name}” has none of this project’s words, so nothing was added: add the words first.")
    source = open_source(project, kind, name, by)
    source.citations = _joined(source.citations, citations)
    new_terms = [text for text in terms if text not in source.terms]
    source.terms = _joined(source.terms, new_terms)
    source.shareable &= is_shareable(shareable, "".join(new_terms))
    source.model_written |= model_written
    if new.rows:
        source.files = _joined(source.files, [file])
        bulk.insert_like(Suggestion(source=source), ("concept_id", "sample", "phrase"), new.rows)
        record(project, by, f"added {counted(len(new.rows), 'suggestion')} from {name}")
    source.save()
    return {**new.report, "source": name, "source_id": source.pk}


@transaction.atomic
def suggest_by_hand(*, concept: Concept, phrase: str, by: User | None) -> Suggestion:
    phrase = " ".join(phrase.split())
    if not any(map(str.isalnum, phrase)) or len(phrase) > MAX_LABEL_LENGTH:
        raise UserError(f"Word the feature in 1 to {MAX_LABEL_LENGTH} characters.")
    if concept.withdrawn:
        raise UserError(f"“{concept}” is withdrawn: restore it first.")
    lock_project(concept.project)
    source = open_source(concept.project, SuggestionSource.Kind.BY_HAND, BY_HAND, by)
    suggestion, is_new = source.suggestions.get_or_create(concept=concept, sample=1, phrase=phrase)
    if is_new:
        record(concept.project, by, f"suggested “{phrase}” for “{concept}”")
    return suggestion


def open_source(project: Project, kind: str, name: str, by: User | None) -> SuggestionSource:
    """The source of this kind and name, made or brought back if need be. The caller holds the project's lock."""
    new = {"created_by": by}
    return project.suggestion_sources.update_or_create(
        kind=kind, name=name, defaults={"removed": False}, create_defaults=new
    )[0]


def forget_model_lists(concept: Concept) -> None:
    """They were written for the word or sense that it had before. The replies stay, should it be changed back."""
    concept.suggestions.filter(source__kind=SuggestionSource.Kind.LANGUAGE_MODEL).delete()


@transaction.atomic
def set_new_percent(*, project: Project, percent: int, by: User | None) -> None:
    if Setup.objects.filter(pk=Setup.of(project).pk).exclude(new_percent=percent).update(new_percent=percent):
        record(project, by, f"gave new features {percent}% of each word’s questions")


def _joined(old: list, more: Iterable) -> list:
    joined = list(old)
    for item in more:
        if item and item not in joined:
            joined.append(item)
    return joined
