"""The people who answered: one row each, or summed up for a release."""

from collections.abc import Iterator

from django.db.models import QuerySet

from annotation.models import Participation
from annotation.studies import records
from annotation.studies.summary import FEWEST_TO_NAME, NumberSummary, participant_summary
from norms.formats.writers.table import Column, Row, Table, rounded
from norms.models import Project
from publishing.exports.options import ExportOptions

_SUMMARY_COLUMNS = [
    Column("topic", "string", "participants, recruiter, host, or a background question."),
    Column("statistic", "string", f"What is counted. A reply is named only if {FEWEST_TO_NAME} or more gave it."),
    Column("value", "number", "The figure."),
]
_COUNTS = "started finished excluded screened_out declined given_attention_checks failed_attention_checks"


def participant_table(project: Project, options: ExportOptions) -> Table:
    return records.participant_table(project)


def participations(project: Project, options: ExportOptions) -> QuerySet[Participation]:
    return Participation.objects.filter(study__project=project, rater__withdrawn=False)


def summary_table(project: Project, options: ExportOptions) -> Table:
    return Table(_SUMMARY_COLUMNS, _summary_rows(project))


def _summary_rows(project: Project) -> Iterator[Row]:
    people = participant_summary(project)
    yield from (["participants", name, getattr(people, name)] for name in _COUNTS.split())
    if people.median_minutes:
        yield ["participants", "median_minutes", rounded(people.median_minutes)]
    yield from (["recruiter", *each] for each in people.by_recruiter.items())
    yield from (["host", *each] for each in people.by_tool.items())
    for own in people.background:
        yield [own.question, "people", own.people]
        if isinstance(own, NumberSummary):
            yield from (
                [own.question, name, rounded(getattr(own, name))] for name in ("mean", "sd", "lowest", "highest")
            )
        else:
            yield from ([own.question, f"reply: {text}", count] for text, count in own.named)
