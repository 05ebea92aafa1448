"""Importing a lab's earlier coding, for the coder to follow."""

from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import CodingExample
from modelling.coder import ConfirmedCode
from modelling.coder.tables import parse_examples
from norms.formats.report import Outline, counted
from norms.history import record
from norms.models import Project
from norms.projects.actions import lock_project
from norms.sources import Provenance

_SHOWN = 8


@dataclass
class ExampleTable:
    codes: list[ConfirmedCode]
    outline: Outline = field(default_factory=Outline)


def read_examples(data: bytes) -> ExampleTable:
    return ExampleTable(parse_examples(data))


def report_of_examples(project: Project, table: ExampleTable) -> dict[str, Any]:
    stored = CodingExample.objects.filter(source__project=project).order_by("pk")
    known = {(concept, text): labels for concept, text, labels in stored.values_list("concept", "text", "features")}
    return {
        "concepts": len({code.concept for code in table.codes}),
        "answers": len(table.codes),
        "features": len({label for code in table.codes for label in code.features}),
        "new_examples": sum(known.get(code[:2]) != list(code.features) for code in table.codes),
        "examples": table.codes[:: max(1, len(table.codes) // _SHOWN)][:_SHOWN],
        "warnings": [],
    }


@transaction.atomic
def import_examples(*, project: Project, table: ExampleTable, provenance: Provenance, by: User | None) -> dict:
    """Store the whole table, and report. One that adds nothing leaves no trace."""
    lock_project(project)
    report: dict[str, Any] = report_of_examples(project, table) | {"examples": []}
    if report["new_examples"]:
        source = provenance.store(project, by, report)
        rows = (CodingExample(source=source, **code._asdict()) for code in table.codes)
        CodingExample.objects.bulk_create(rows, batch_size=1000)
        record(project, by, f"imported {counted(len(table.codes), 'coded answer')} from {source.name}, as examples")
    return report
