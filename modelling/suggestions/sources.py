"""Reading a project's suggestions and their sources."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from modelling.models import Suggestion, SuggestionSource
from modelling.predictors import suggestions as science
from norms.labels import label_key, wording_of
from norms.models import Entry, Project
from norms.models.entries import FROM_A_FILE

DEFINITION_NAME = "The word’s definition"
#: A source that has this share of a concept's imported features, word for word, is taken for a copy of them.
COPIED_SHARE = 0.8


def project_suggestions(project: Project, labels: Collection[str] | None = None) -> science.Suggestions:
    """Return the suggestions as the models take them: all, or those for the concepts with these labels."""
    values = _of(project, labels).order_by("pk").values_list("source", "concept__label", "sample", "phrase")
    rows = values.iterator(10_000)
    return science.Suggestions(
        science.Suggestion(str(source), word, sample, text) for source, word, sample, text in rows
    )


def suggestions_version(project: Project, labels: Collection[str] | None = None) -> list[int | None]:
    """Return a value that changes whenever `project_suggestions` does."""
    return list(_of(project, labels).aggregate(Count("pk"), Max("pk")).values())


def keys_in_use(project: Project) -> list[str]:
    offering = project.suggestion_sources.filter(Exists(_of(project).filter(source=OuterRef("pk"))))
    return [source.key for source in offering.order_by("pk")]


def sources_with_keys(project: Project, keys: Iterable[str]) -> QuerySet[SuggestionSource]:
    return project.suggestion_sources.filter(pk__in={key for key in keys if key.isdecimal()}).order_by("pk")


def source_names(project: Project) -> dict[str, str]:
    """Return the sources' names by the keys that proposals record, removed sources included."""
    names = {source.key: str(source) for source in project.suggestion_sources.order_by("pk")}
    return names | {science.DEFINITION: DEFINITION_NAME}


def with_counts(sources: QuerySet[SuggestionSource]) -> QuerySet:
    return sources.annotate(phrases=Count("suggestions"), words=Count("suggestions__concept", distinct=True))


def usable_suggestions(project: Project) -> QuerySet[Suggestion]:
    """Return the suggestions that may be used.

    A concept of the calibration sample gets none from a source that holds its imported rows.
    """
    rows = Suggestion.objects.filter(source__project=project, concept__withdrawn=False)
    for source, concepts in _copies_of_imported_rows(rows.filter(concept__calibrating=True)).items():
        rows = rows.exclude(source=source, concept__in=concepts)
    return rows


def _copies_of_imported_rows(suggestions: QuerySet[Suggestion]) -> dict[int, list[int]]:
    """Return the concepts' ids, by source.

    Wordings tell it and checksums would not: the same norms come in many files.
    """
    offered, imported, copies = defaultdict(set), defaultdict(list), defaultdict(list)
    for source, concept, phrase in suggestions.values_list("source", "concept", "phrase"):
        offered[source, concept].add(label_key(phrase))
    entries = Entry.objects.filter(FROM_A_FILE, concept__in={concept for _, concept in offered}, is_true=True)
    for concept, label, wording in entries.values_list("concept", "feature__label", "feature__wording"):
        imported[concept].append({label_key(text) for text in (label, wording_of(label), wording)})
    for (source, concept), phrases in offered.items():
        if sum(bool(spellings & phrases) for spellings in imported[concept]) >= COPIED_SHARE * len(imported[concept]):
            copies[source].append(concept)
    return copies


def _of(project: Project, labels: Collection[str] | None = None) -> QuerySet[Suggestion]:
    rows = usable_suggestions(project)
    if labels is None:
        return rows
    return rows.filter(concept__in=project.concepts.filter(key__in=[label_key(label) for label in labels]))
