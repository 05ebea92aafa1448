"""Storing and removing suggestions."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from modelling.models import Setup, Suggestion, SuggestionSource
from modelling.predictors.suggestions.checking import fault_of
from norms import bulk
from norms.errors import UserError
from norms.formats import suggestions as formats
from norms.formats.report import Report, counted, quoted
from norms.history import record
from norms.labels import label_key
from norms.models import Concept, Project
from norms.projects.actions import lock_project
from norms.sources import is_shareable

MAX_NAME_LENGTH = 255
BY_HAND = "Added by researchers"


class NewSuggestions:
    """Those of `rows` that are for the project's words, and that the source of this kind and name lacks."""

    def __init__(self, project: Project, kind: str, name: str, rows: Sequence[formats.Suggestion]) -> None:
        word_of = {key: (pk, word) for key, pk, word in project.concepts.active().values_list("key", "pk", "word")}
        key_of = {label: label_key(label) for label in dict.fromkeys(row.concept for row in rows)}
        self.unknown_words = [label for label, key in key_of.items() if key not in word_of]
        source = project.suggestion_sources.filter(kind=kind, name=name).first() or SuggestionSource()
        self.left_out: dict[str, None] = {}
        usable: dict[tuple[int, int, str], None] = {}
        for row in rows:
            if (key := key_of[row.concept]) not in word_of:
                continue
            concept, word = word_of[key]
            fault = "was deleted here" if source.has_deleted(key, row.phrase) else fault_of(row.phrase, word)
            if fault:
                self.left_out[f"{quoted(row.phrase)} for {word}, which {fault}"] = None
            else:
                usable[concept, row.sample, row.phrase] = None
        self.usable = list(usable)
        stored = Suggestion.objects.filter(source__project=project, source__kind=kind, source__name=name)
        taken = set(stored.values_list("concept", "sample", "phrase"))
        self.rows = [row for row in self.usable if row not in taken]

    @property
    def report(self) -> dict[str, Any]:
        notes = Report()
        notes.note_any("Left out words that the project lacks", map(quoted, self.unknown_words))
        notes.note_any("Left out phrases", self.left_out)
        return {
            "concepts": len({concept for concept, _, _ in self.usable}),
            "lists": len({row[:2] for row in self.usable}),
            "suggestions": len(self.usable),
            "new_suggestions": len(self.rows),
            "unknown_words": self.unknown_words,
            "left_out": list(self.left_out),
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
    if new.left_out and not new.usable:
        raise UserError(f"“{name}” has only phrases such as {next(iter(new.left_out))}, so nothing was added.")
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
    if fault := fault_of(phrase, concept.word):
        raise UserError(f"Word the feature in another way: it {fault}.")
    if concept.withdrawn:
        raise UserError(f"“{concept}” is withdrawn: restore it first.")
    lock_project(concept.project)
    source = open_source(concept.project, SuggestionSource.Kind.BY_HAND, BY_HAND, by)
    suggestion, is_new = source.suggestions.get_or_create(concept=concept, sample=1, phrase=phrase)
    if is_new:
        record(concept.project, by, f"suggested “{phrase}” for “{concept}”")
    return suggestion


def open_source(project: Project, kind: str, name: str, by: User | None) -> SuggestionSource:
    """Return the source of this kind and name, made or brought back if need be. The caller holds the project's lock."""
    new = {"created_by": by}
    return project.suggestion_sources.update_or_create(
        kind=kind, name=name, defaults={"removed": False}, create_defaults=new
    )[0]


def delete_suggestion(source: SuggestionSource, concept: Concept, phrase: str) -> bool:
    """Delete a phrase from all of a source's lists for a word, for good. The caller holds the project's lock."""
    source = SuggestionSource.objects.select_for_update(no_key=True).get(pk=source.pk)
    key, rows = label_key(phrase), source.suggestions.filter(concept=concept)
    ids = [pk for pk, text in rows.values_list("pk", "phrase") if label_key(text) == key]
    if ids and source.kind != SuggestionSource.Kind.BY_HAND:
        source.deleted_phrases.setdefault(concept.key, []).append(key)
        source.save(update_fields=["deleted_phrases"])
    return bool(rows.filter(pk__in=ids).delete()[0])


def forget_model_lists(concept: Concept) -> None:
    """Delete a language model's lists for a word.

    They were written for the word or sense that it had before. The replies stay, should it be changed back.
    """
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
