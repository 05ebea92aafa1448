from typing import Any

from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from annotation.models import Vote
from modelling.models import Setup
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Entry, JobState, Project, Role
from norms.sets.listers import files_without_listers
from publishing.exports import FORMATS, Export, export_project
from publishing.exports.credits import notices_by_choice
from publishing.exports.demo import file_stem
from publishing.exports.forms import OptionsForm, PredictionsForm, options_in
from publishing.exports.measures import BINARY_WARNING
from publishing.exports.options import MAX_TOP
from publishing.exports.prediction_files import is_out_of_date, start_predictions
from publishing.models import PredictionFile

_GROUPS = {
    "norms": ["long", "xlsx", "matrix", "numeric-matrix", "mcrae", "cslb"],
    "measures": ["concepts", "features", "measures", "cosines", "binary-cosines", "pairs"],
    "answers": ["answers"],
    "votes": ["votes"],
    "study": ["participants", "fitness"],
    "vectors": ["vectors"],
}


@requires(Role.RESEARCHER)
def export(request: Request, project: Project) -> HttpResponse:
    context = {
        "form": OptionsForm(),
        "groups": {group: [(name, FORMATS[name]) for name in names] for group, names in _GROUPS.items()},
        "has_norms": Entry.objects.filter(concept__project=project).exists(),
        "has_lists": project.listing_words.filter(listers__gt=0).exists(),
        "has_votes": Vote.objects.filter(rater__project=project).exists(),
        "has_model": Setup.objects.filter(project=project, run__isnull=False).exists(),
        "binary_warning": BINARY_WARNING,
        "needs_listers": files_without_listers(project).exists(),
        "notices": notices_by_choice(project),
    }
    return render(request, "exports/export.html", context | _predictions(project))


@require_safe
@requires(Role.RESEARCHER)
def download(request: Request, project: Project, format: str) -> StreamingHttpResponse:
    if format not in FORMATS or FORMATS[format].needs_worker:
        raise Http404
    return attachment(export_project(project, format, options_in(request.GET.dict())))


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
    return redirect(f"{reverse('export', args=[project.slug])}#model")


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
    return {"predictions": FORMATS["predictions"], "predictions_form": form, "job": job, "is_stale": is_stale}
