"""Attaching a table of word variables to a project."""

import json
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from norms import bulk
from norms.formats import ReadError
from norms.formats.report import listing
from norms.formats.variables import VariableTable
from norms.history import record
from norms.labels import label_key
from norms.models import Project, VariableRow
from norms.projects.actions import lock_project
from norms.sources import Provenance
from norms.stimuli.lexical import checked_language
from norms.stimuli.variables import Attachment, Join
from norms.variables.stored import stored_variables

MOST_NAMED = 1000  # of the unmatched words, in a report


@transaction.atomic
def attach_variables(*, project: Project, table: VariableTable, provenance: Provenance, by: User | None) -> dict:
    """Store the whole table, and report. One that adds no value leaves no trace."""
    lock_project(project)
    check_overlap(project, table)
    attachment = attachment_of(project, table, provenance.name)
    report = report_of(table, attachment)
    if attachment.new_values:
        source = provenance.store(project, by, {**report, "unmatched_words": [], "missing_concepts": []})
        rows = ((source.pk, row.label, label_key(row.label), row.line, json.dumps(row.cells)) for row in table.rows)
        bulk.insert_rows(VariableRow, ("source_id", "label", "key", "line", "cells"), rows)
        record(project, by, f"attached word variables from {source.name}: {attachment.summary}")
    return report


@transaction.atomic
def set_frequency_language(*, project: Project, language: str, by: User | None) -> None:
    """Set the language of the Zipf frequencies. An empty one follows the study's design."""
    language = checked_language(language) if language else ""
    if Project.objects.filter(pk=project.pk).exclude(frequency_language=language).update(frequency_language=language):
        record(project, by, f"set the language of word frequencies to {language or 'that of the study'}")
    project.frequency_language = language


def check_overlap(project: Project, table: VariableTable) -> None:
    concepts = [concept.info for concept in project.concepts.active().defer("extra")]
    if len(Join(concepts, table.rows).missing) < len(concepts):
        return
    words = listing(row.label for row in table.rows[:3])
    way_out = "check which column holds the words" if concepts else "import norms or add words first"
    error = ReadError(f"No word of this table, such as {words}, is a concept of the project: {way_out}.")
    error.outline = table.outline
    raise error


def attachment_of(project: Project, table: VariableTable, name: str) -> Attachment:
    concepts = list(project.concepts.active().order_by("key"))
    return stored_variables(project, concepts).attach(name, table, [concept.info for concept in concepts])


def report_of(table: VariableTable, attachment: Attachment) -> dict[str, Any]:
    join = attachment.join
    return {
        "rows": len(table.rows),
        "variables": attachment.names,
        "matched": len(join.rows),
        "unmatched": len(join.unmatched),
        "missing": len(join.missing) + len(join.contradicted),
        "new_values": attachment.new_values,
        "unmatched_words": join.unmatched[:MOST_NAMED],
        "missing_concepts": (join.contradicted + join.missing)[:MOST_NAMED],
        "sheet": table.outline.sheet,
        "warnings": table.warnings + attachment.warnings,
    }
