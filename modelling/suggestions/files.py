"""Suggestions from a file."""

from typing import Any

from django.contrib.auth.models import User

from modelling.models import SuggestionSource
from modelling.suggestions.actions import add_suggestions
from norms.formats.suggestions import SuggestionTable
from norms.models import Project
from norms.sources import Provenance


def import_suggestions(
    *, project: Project, table: SuggestionTable, provenance: Provenance, by: User | None, name: str = ""
) -> dict[str, Any]:
    """Under the source's `name`, or else the file's. Words that the project lacks are reported and left out."""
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
