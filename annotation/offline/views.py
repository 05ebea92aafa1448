"""Exporting a study link's work, and reading the results."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.offline import exporting, packaging
from annotation.offline.exporting import MAX_WORDS, list_progress
from annotation.offline.packaging import Host
from annotation.tasks.listing.words import MAX_LISTERS
from norms.access import Request, requires
from norms.models import Project, Role


@requires(Role.ADMIN)
def exports(request: Request, project: Project) -> HttpResponse:
    finished = Count("results", filter=Q(results__is_finished=True))
    made = project.offline_exports.select_related("study").annotate(finished=finished).order_by("-number")
    return render(request, "offline/exports.html", {"exports": made, "studies": project.studies.order_by("-pk")})


@requires(Role.ADMIN)
def new_export(request: Request, project: Project, pk: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=pk)
    form = ExportForm(request.POST or None)
    if form.is_valid():
        return redirect(exporting.make_export(study=study, by=request.user, **form.cleaned_data))
    design = study.design
    waiting, checks = design.its_task.free_words(design, study), design.its_task.check_words(design)
    form.initial = {"words": min(len(waiting), exporting.MAX_WORDS), "people_each": exporting.usual_places(waiting)}
    lists = exporting.lists_needed(study, design, form.initial["words"], len(checks))
    context = {
        "study": study,
        "design": design,
        "form": form,
        "words": len(waiting),
        "pairs": sum(len(word.questions) for word in waiting),
        "lists": lists,
        "people": lists * form.initial["people_each"],
        "notices": design.its_task.notices(design),
    }
    return render(request, "offline/new_export.html", context)


@requires(Role.ADMIN)
def export(request: Request, project: Project, number: int) -> HttpResponseBase:
    export = get_object_or_404(project.offline_exports.select_related("study", "design"), number=number)
    host = request.GET.get("host") if request.GET.get("host") in Host.values else ""
    has_pictures = export.screens.exclude(picture=None).exists()
    form = DownloadForm(request.GET if "download" in request.GET else None, host or "", has_pictures)
    if host and form.is_valid():
        package = packaging.write_package(export, host, **form.cleaned_data)
        return FileResponse(package, as_attachment=True, filename=packaging.package_name(export, host))
    lists = list_progress(export)
    context = {
        "export": export,
        "hosts": Host.choices,
        "host": host,
        "steps": host and packaging.host_steps(export, host),
        "form": form,
        "lists": lists,
        "has_questions": any(each.questions for each in lists),
        "finished": sum(each.finished for each in lists),
        "held": exporting.still_held(export),
        "is_outdated": export.design != export.study.design,
    }
    return render(request, "offline/export.html", context)


@requires(Role.ADMIN)
@require_POST
def free_export(request: Request, project: Project, number: int) -> HttpResponse:
    export = get_object_or_404(project.offline_exports, number=number)
    exporting.free_export(export=export, by=request.user)
    messages.success(request, "This export holds nothing now. Results that still come can be read as before.")
    return redirect(export)


class ExportForm(forms.Form):
    words = forms.IntegerField(
        label="Words to export", min_value=1, max_value=MAX_WORDS, help_text="The rest wait for a later export."
    )
    people_each = forms.IntegerField(
        label="People for each list",
        min_value=1,
        max_value=MAX_LISTERS,
        help_text="It starts at the number that most of these words still need.",
    )


class DownloadForm(forms.Form):
    """It has only the fields that its host needs."""

    datapipe_id = forms.RegexField(
        r"\A[A-Za-z0-9]{6,40}\Z",
        strip=True,
        label="DataPipe’s experiment ID",
        error_messages={
            "invalid": "This is a dozen letters and digits: copy it from the experiment’s page on DataPipe."
        },
    )
    picture_address = forms.URLField(
        label="Address of the pictures’ folder",
        max_length=500,
        assume_scheme="https",
        help_text="Qualtrics shows pictures from your web space, such as https://lab.example.edu/study/pictures/.",
    )

    def __init__(self, data: Any, host: str, has_pictures: bool) -> None:
        super().__init__(data)
        if host != Host.DATAPIPE:
            del self.fields["datapipe_id"]
        if host != Host.QUALTRICS or not has_pictures:
            del self.fields["picture_address"]
