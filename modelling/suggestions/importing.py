"""Suggestions from a file, or from another project on the site."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from modelling.models import SuggestionSource
from modelling.suggestions.actions import add_suggestions
from norms.access import projects_of
from norms.errors import UserError
from norms.formats.suggestions import Suggestion, SuggestionTable
from norms.models import Entry, Project, Role
from norms.sources import Provenance


def import_suggestions(
    *, project: Project, table: SuggestionTable, provenance: Provenance, by: User | None, name: str = ""
) -> dict[str, Any]:
    """Store a file's suggestions under the source's `name`, or else the file's.

    Words that the project lacks are reported and left out.
    """
    report = add_suggestions(
        project=project,
        kind=SuggestionSource.Kind.FILE,
        name=name or provenance.name,
        rows=table.rows,
        by=by,
        file={"name": provenance.name, "sha256": provenance.sha256},
        citations=[provenance.citation],
        terms=[provenance.terms],
        shareable=provenance.shareable,
        model_written=provenance.model_written,
    )
    return {**report, "warnings": [*table.warnings, *report["warnings"]]}


def readable_projects(user: User, besides: Project) -> QuerySet[Project]:
    return projects_of(user).filter(role__gte=Role.RESEARCHER).exclude(pk=besides.pk)


def copy_from_project(*, project: Project, other: Project, by: User) -> dict[str, Any]:
    """Copy the other project's true pairs, with its citations and terms and those of its own sources."""
    if not readable_projects(by, project).filter(pk=other.pk).exists():
        raise UserError("Choose another project in which you are a researcher or an admin.")
    pairs = (
        Entry.objects.current(other)
        .filter(is_true=True)
        .order_by("concept", F("frequency").desc(nulls_last=True), "pk")
    )
    wordings = pairs.values_list("concept__label", "feature__wording")
    rows = [Suggestion(concept, wording, 1) for concept, wording in wordings.iterator(10_000)]
    citations, terms = [other.citation], [other.terms]
    sources = list(other.sources.filter(pk__in=pairs.values("norm_set")).defer("report").order_by("pk"))
    for source in sources:
        citations.append(source.citation)
        terms.append(source.terms)
    suggesters = list(other.suggestion_sources.order_by("pk"))
    for suggester in suggesters:
        terms += suggester.terms
    report = add_suggestions(
        project=project,
        kind=SuggestionSource.Kind.PROJECT,
        name=other.name,
        rows=rows,
        by=by,
        citations=citations,
        terms=terms,
        shareable=all(each.shareable for each in sources) and all(each.shareable for each in suggesters),
        model_written=any(source.model_written for source in sources),
    )
    # That the other project has more words is nothing to warn of.
    return {**report, "warnings": []}
