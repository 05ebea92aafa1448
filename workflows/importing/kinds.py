"""The kinds of file that can be uploaded. Each goes the same way: read, previewed, perhaps corrected, then stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db import transaction

from annotation.offline.matching import Visits, match_results
from annotation.offline.result_files import parse_results
from modelling.models import SuggestionSource
from modelling.suggestions.actions import NewSuggestions
from modelling.suggestions.importing import import_suggestions
from norms.formats import NormTable, ReadOptions
from norms.formats.answers import AnswerTable, parse_answers
from norms.formats.cells import number_text
from norms.formats.judgements import parse_judgements
from norms.formats.reading import parse_norms
from norms.formats.suggestions import SuggestionTable, parse_suggestions
from norms.formats.variables import VariableTable, parse_variables
from norms.formats.writers.table import plain_number
from norms.models.imports import Upload
from norms.sources import Provenance
from norms.variables import attaching
from workflows.importing.answers import import_answers
from workflows.importing.examples import import_examples, read_examples, report_of_examples
from workflows.importing.new_lists import NewLists
from workflows.importing.norm_sets import Overlap, additions_to, import_table, vote_rule
from workflows.importing.results import import_results

Row = TypeVar("Row")
Table = TypeVar("Table")  # what a reader returns: anything with `warnings` and an `outline`

_COLUMNS_SHOWN = 8


@dataclass(frozen=True)
class UploadKind(Generic[Table]):
    description: str  # completes "The file holds"
    roles: dict[str, str]  # the read options that a column can be given to, with their names on the page
    settings: tuple[str, ...]  # the optional fields of `ReadingForm` that apply
    read: Callable[[Upload, bytes, ReadOptions], Table]
    # Both return a report for the templates, with the table's `warnings` in it.
    preview: Callable[[Upload, Table], dict[str, Any]]
    store: Callable[[Upload, Table, Provenance], dict[str, Any]]
    # Whether a preview shows that there is nothing to confirm, so that the file need not be kept.
    is_spent: Callable[[dict[str, Any]], bool] = lambda report: False
    # With a heading, the kind gets a card on the Import page.
    heading: str = ""
    introduction: str = ""
    starts_a_project: bool = False
    has_terms: bool = True  # whether it may be other people's work, with a citation and terms of use
    preview_template: str = "importing/preview.html"
    button_template: str = "importing/import_button.html"
    stored_template: str = "importing/stored.html"


def _spread(rows: Sequence[Row], count: int) -> Sequence[Row]:
    return rows[:: max(1, len(rows) // count)][:count]


def _preview_pairs(upload: Upload, table: NormTable) -> dict[str, Any]:
    shown = _spread(table.pairs, 8)
    examples = [
        (
            pair.line,
            pair.concept,
            pair.feature,
            table.feature_info(pair.feature).wording,
            f"{pair.votes.yes} to {pair.votes.no}" if pair.votes else number_text(pair.frequency),
            pair.verdict,
        )
        for pair in shown
    ]
    return {
        **additions_to(upload.project, table, Overlap(**upload.overlap)).report(upload.project),
        "examples": examples,
    }


def _store_pairs(upload: Upload, table: NormTable, provenance: Provenance) -> dict[str, Any]:
    overlap = Overlap(**upload.overlap)
    return import_table(
        project=upload.project, table=table, provenance=provenance, by=upload.created_by, overlap=overlap
    )


def _read_judgements(upload: Upload, data: bytes, options: ReadOptions) -> NormTable:
    return parse_judgements(data, options, upload.feature_map, vote_rule(upload.project))


def _preview_answers(upload: Upload, table: AnswerTable) -> dict[str, Any]:
    shown = _spread(table.lists, 6)
    examples = [(each.line, each.concept, each.participant, each.answers[:12]) for each in shown]
    return {**NewLists(upload.project, table).report, "examples": examples}


def _store_answers(upload: Upload, table: AnswerTable, provenance: Provenance) -> dict[str, Any]:
    report = import_answers(project=upload.project, table=table, provenance=provenance, by=upload.created_by)
    return {**report, "warnings": []}


def _read_results(upload: Upload, data: bytes, options: ReadOptions) -> Visits:
    return match_results(upload.project, parse_results(data, options.encoding))


@transaction.atomic
def _preview_results(upload: Upload, results: Visits) -> dict[str, Any]:
    """Store the results and take that back, so that the preview cannot differ from what then happens."""
    report = import_results(project=upload.project, results=results, sha256="", by=None)
    transaction.set_rollback(True)
    return report


def _store_results(upload: Upload, results: Visits, provenance: Provenance) -> dict[str, Any]:
    report = import_results(project=upload.project, results=results, sha256=provenance.sha256, by=upload.created_by)
    # A host may name a file after its participant, and that name would outlive their erasure.
    Upload.objects.filter(pk=upload.pk).update(name="Results")
    return {**report, "warnings": []}


def _preview_suggestions(upload: Upload, table: SuggestionTable) -> dict[str, Any]:
    name = " ".join(upload.name.split())
    report = NewSuggestions(upload.project, SuggestionSource.Kind.FILE, name, table.rows).report
    examples = _spread(table.rows, 8)
    return {**report, "warnings": [*table.warnings, *report["warnings"]], "examples": examples}


def _store_suggestions(upload: Upload, table: SuggestionTable, provenance: Provenance) -> dict[str, Any]:
    return import_suggestions(project=upload.project, table=table, provenance=provenance, by=upload.created_by)


def _read_variables(upload: Upload, data: bytes, options: ReadOptions) -> VariableTable:
    table = parse_variables(data, options)
    attaching.check_overlap(upload.project, table)
    return table


def _preview_variables(upload: Upload, table: VariableTable) -> dict[str, Any]:
    attachment = attaching.attachment_of(upload.project, table, upload.name)
    rows = list(attachment.join.rows.items())
    examples = [
        (label, [cell if isinstance(cell, str) else plain_number(cell) for cell in row.cells[:_COLUMNS_SHOWN]])
        for label, row in _spread(rows, 6)
    ]
    return {**attaching.report_of(table, attachment), "examples": examples, "shown": attachment.names[:_COLUMNS_SHOWN]}


def _store_variables(upload: Upload, table: VariableTable, provenance: Provenance) -> dict[str, Any]:
    return attaching.attach_variables(project=upload.project, table=table, provenance=provenance, by=upload.created_by)


KINDS: dict[str, UploadKind] = {
    Upload.Kind.NORMS: UploadKind(
        description="Norms",
        heading="Norms",
        starts_a_project=True,
        introduction="Features that people listed: one row for each pair, one row for each answer, or a matrix. "
        "Normsmith’s own exports come back as they went out.",
        roles={"concept": "Concepts", "feature": "Features", "frequency": "Frequencies", "participant": "Participants"},
        settings=("frequencies", "split", "separator", "min_frequency"),
        read=lambda upload, data, options: parse_norms(data, options),
        preview=_preview_pairs,
        store=_store_pairs,
    ),
    Upload.Kind.JUDGEMENTS: UploadKind(
        description="True/false judgements",
        roles={"concept": "Concepts", "feature": "Features", "frequency": "Judgements", "participant": "Raters"},
        settings=("count_rows",),
        read=_read_judgements,
        preview=_preview_pairs,
        store=_store_pairs,
    ),
    "suggestions": UploadKind(
        description="Suggestions, to be verified",
        roles={"concept": "Words", "feature": "Phrases", "participant": "Lists"},
        settings=("split", "separator"),
        read=lambda upload, data, options: parse_suggestions(data, options),
        preview=_preview_suggestions,
        store=_store_suggestions,
        preview_template="suggestions/upload/preview.html",
        button_template="suggestions/upload/import_button.html",
        stored_template="suggestions/upload/stored.html",
    ),
    "answers": UploadKind(
        description="Raw answers, to be coded",
        heading="Answers collected elsewhere",
        starts_a_project=True,
        introduction="What people typed, still to be coded: one answer a row, several in a cell, numbered boxes, "
        "or an export of Qualtrics, jsPsych or Mechanical Turk.",
        roles={"concept": "Words", "feature": "Answers", "participant": "Participants"},
        settings=("split", "separator"),
        read=lambda upload, data, options: parse_answers(data, options),
        preview=_preview_answers,
        store=_store_answers,
        preview_template="importing/answers/preview.html",
        button_template="importing/answers/import_button.html",
        stored_template="importing/answers/stored.html",
    ),
    "examples": UploadKind(
        description="Earlier coding, to be followed",
        heading="Your lab’s way of coding",
        introduction="Answers that you have coded before, for any words, with the columns concept, answer and feature. "
        "Normsmith follows them when it codes new lists. They give no frequencies.",
        roles={},
        settings=(),
        read=lambda upload, data, options: read_examples(data),
        preview=lambda upload, table: report_of_examples(upload.project, table),
        store=lambda upload, table, provenance: import_examples(
            project=upload.project, table=table, provenance=provenance, by=upload.created_by
        ),
        preview_template="importing/examples/preview.html",
        button_template="importing/examples/import_button.html",
        stored_template="importing/examples/stored.html",
    ),
    "results": UploadKind(
        description="Results of a study that was exported from here",
        roles={},
        settings=(),
        has_terms=False,
        read=_read_results,
        preview=_preview_results,
        store=_store_results,
        is_spent=lambda report: not report["is_new"],
        preview_template="offline/results/preview.html",
        button_template="offline/results/import_button.html",
        stored_template="offline/results/stored.html",
    ),
    "variables": UploadKind(
        description="Word variables",
        heading="Word variables",
        introduction="Frequency, age of acquisition or anything else about words: a column of words, and a column for "
        "each variable.",
        roles={"concept": "Words"},
        settings=(),
        read=_read_variables,
        preview=_preview_variables,
        store=_store_variables,
        preview_template="importing/variables/preview.html",
        button_template="importing/variables/import_button.html",
        stored_template="importing/variables/stored.html",
    ),
}
