from typing import Any

from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from modelling.models import Setup
from norms.access import Request, requires
from norms.consistency import snapshot_read
from norms.errors import UserError
from norms.formats.report import without_flags
from norms.labels import spaced
from norms.models import Entry, JobState, Project, Role
from publishing.exports import FORMATS, Export, ExportOptions, export_project, preview_export
from publishing.exports.credits import file_stem
from publishing.exports.formats import Preview, Purpose
from publishing.exports.forms import PredictionsForm, form_for, options_in
from publishing.exports.measures import matched_sets, means_for_a_paper
from publishing.exports.options import MAX_TOP
from publishing.exports.predictions import is_out_of_date, start_predictions
from publishing.exports.stimuli import rdm_of
from publishing.models import PredictionFile

_COLUMNS_SHOWN = 30
_MOST_WORDS_DRAWN = 60


@requires(Role.RESEARCHER)
def export(request: Request, project: Project, purpose: Purpose) -> HttpResponse:
    has_norms = Entry.objects.filter(concept__project=project).exists()
    has_lists = project.listing_words.filter(listers__gt=0).exists()
    names = [name for name, format in FORMATS.items() if format.purpose == purpose]
    if not Setup.objects.filter(project=project, run__isnull=False).exists():
        names = [name for name in names if not FORMATS[name].needs_model]
    if not project.blocks.started().exists():
        names = [name for name in names if not FORMATS[name].needs_block]
    if purpose == Purpose.RECORDS and not has_lists:
        names.sort(key=lambda name: name != "votes")  # so that the recommended file is one that has rows
    if not has_norms and purpose != Purpose.RECORDS:
        names = []
    context = {"files": [(name, FORMATS[name], form_for(project, name)) for name in names], "has_lists": has_lists}
    return render(request, "exports/export.html", context | (_predictions(project) if "predictions" in names else {}))


@requires(Role.RESEARCHER)
def download(request: Request, project: Project, format: str) -> StreamingHttpResponse:
    return download_of(project, format, _options(request, format))


@requires(Role.RESEARCHER)
def preview(request: Request, project: Project, format: str) -> HttpResponse:
    """Show the first rows of a file with the button that downloads it, or else what is wrong with its options."""
    try:
        options = _options(request, format)
        found = preview_export(project, format, options)
        with snapshot_read():
            shown = _VIEWS.get(format, _first_rows)(project, options, found)
        context = {"notes": found.notes, "can_download": not found.is_empty, **shown}
    except UserError as error:
        context = {"error": without_flags(error.args[0])}
    return render(request, "exports/preview.html", {"name": format, "format": FORMATS[format], **context})


def _options(request: Request, format: str) -> ExportOptions:
    """Read the options. The page posts them, since a list of words may be too long for an address."""
    if format not in FORMATS or FORMATS[format].needs_worker:
        raise Http404
    return options_in(request.POST if request.method == "POST" else request.GET)


def _first_rows(project: Project, options: ExportOptions, found: Preview) -> dict[str, Any]:
    if found.table is None or found.is_empty:
        return {}
    columns, rows = found.table
    return {
        "columns": columns[:_COLUMNS_SHOWN],
        "rows": [row[:_COLUMNS_SHOWN] for row in rows],
        "more_columns": len(columns[_COLUMNS_SHOWN:]),
    }


def _heat_map(project: Project, options: ExportOptions, found: Preview) -> dict[str, Any]:
    shown = _first_rows(project, options, found)
    if found.table is None or not 1 < len(found.table.columns) - 1 <= _MOST_WORDS_DRAWN:
        return shown
    rdm = rdm_of(project, options)
    cells = [(x, y, f"{1 - cell:.2f}") for y, row in enumerate(rdm.rows()) for x, cell in enumerate(row) if cell < 1]
    return shown | {"heat_map": {"labels": rdm.labels, "cells": cells}}


def _matched_sets(project: Project, options: ExportOptions, found: Preview) -> dict[str, Any]:
    chosen, _ = matched_sets(project, options)
    words = {name: [spaced(row[0]) for row in rows] for name, rows in chosen.sets.items()}
    return {"matched": words, "means": means_for_a_paper(chosen)}


# The formats whose preview shows more than their first rows.
_VIEWS = {"rdm": _heat_map, "matched": _matched_sets}


def download_of(project: Project, format: str, options: ExportOptions) -> StreamingHttpResponse:
    """Send the file, or say why it would be empty."""
    if (preview := preview_export(project, format, options)).is_empty:
        raise UserError(" ".join(preview.notes))
    return attachment(export_project(project, format, options))


def attachment(export: Export) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, export.filename)
    return StreamingHttpResponse(export.chunks, export.content_type, headers={"Content-Disposition": disposition})


@require_POST
@requires(Role.RESEARCHER)
def prepare_predictions(request: Request, project: Project) -> HttpResponse:
    form = PredictionsForm(request.POST)
    if not form.is_valid():
        raise UserError(f"Ask for 1 to {MAX_TOP:,} predictions for each word.")
    start_predictions(project=project, by=request.user, **form.cleaned_data)
    return redirect(f"{reverse('export', args=[project.slug])}#predictions")


@requires(Role.RESEARCHER)
def predictions(request: Request, project: Project) -> HttpResponse:
    return render(request, "exports/predictions.html", _predictions(project))


@requires(Role.RESEARCHER)
def download_predictions(request: Request, project: Project, pk: int) -> FileResponse:
    job = get_object_or_404(PredictionFile, project=project, pk=pk, state=JobState.DONE)
    return FileResponse(job.file.open("rb"), as_attachment=True, filename=f"{file_stem(project)}-predictions.csv")


def _predictions(project: Project) -> dict[str, Any]:
    job = PredictionFile.objects.filter(project=project).first()
    form = PredictionsForm(initial={"top": job.top} if job else {})
    is_stale = bool(job and job.file and is_out_of_date(job))
    return {"predictions_form": form, "job": job, "is_stale": is_stale}
