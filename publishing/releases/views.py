import zipfile
from typing import cast

from django import forms
from django.http import FileResponse, Http404, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.coding.samples.free_text import unread_answers
from norms import jobs
from norms.access import Request, requires
from norms.errors import UserError
from norms.formats.writers.delimited import write_delimited
from norms.models import Project, Role
from publishing.exports import Export
from publishing.exports.credits import left_out, marked
from publishing.exports.forms import OptionsForm
from publishing.exports.options import SHAREABLE
from publishing.exports.views import attachment
from publishing.models import MAX_NAME_LENGTH, MAX_NOTES_LENGTH, Release, whole_releases
from publishing.paper import FIGURE_FILE
from publishing.releases.actions import start_release, usual_blocks
from publishing.releases.differences import difference_table, overview
from publishing.releases.package import release_stem


class ReleaseForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as 1.0, or “as submitted”.")
    notes = forms.CharField(
        label="Notes (optional)",
        required=False,
        max_length=MAX_NOTES_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="They go into the release’s README.",
    )
    collected_only = OptionsForm.base_fields["collected_only"]
    blocks = forms.MultipleChoiceField(
        label="Blocks to hold",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Their filled cells go into files of their own. Close a block first, so that it has an accuracy.",
    )

    def __init__(self, project: Project, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"blocks": [block.name for block in usual_blocks(project)]})
        choices = [(block.name, f"{block} ({block.get_state_display()})") for block in project.blocks.started()]
        cast(forms.MultipleChoiceField, self.fields["blocks"]).choices = choices
        if not choices:
            del self.fields["blocks"]


_FIGURES = {
    "concepts": "Concepts with features",
    "features": "Features in use",
    "listed": "Listed pairs",
    "verified": "Verified pairs",
    "rejected": "Rejected pairs",
    "raters": "Raters",
    "excluded": "Excluded raters",
    "answers": "Answers",
}


@requires(Role.RESEARCHER)
def releases(request: Request, project: Project) -> HttpResponse:
    return _list(request, project, ReleaseForm(project))


@require_POST
@requires(Role.RESEARCHER)
def make_release(request: Request, project: Project) -> HttpResponse:
    form = ReleaseForm(project, request.POST)
    if form.is_valid():
        try:
            return redirect(start_release(project=project, by=request.user, **form.cleaned_data))
        except UserError as error:
            form.add_error(None, str(error))
    return _list(request, project, form)


def _list(request: Request, project: Project, form: ReleaseForm) -> HttpResponse:
    found = list(Release.objects.filter(project=project).select_related("project"))
    context = {"form": form, "releases": found, "whole": [release for release in found if release.file]}
    context["unread"] = unread_answers(project).count()
    return render(request, "releases/releases.html", context | {"left_out": left_out(project, SHAREABLE)})


@requires(Role.RESEARCHER)
def release(request: Request, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(Release.objects.select_related("created_by"), project=project, pk=pk)
    if request.htmx and not found.is_active:
        return HttpResponseClientRefresh()
    previous = whole_releases(project).filter(pk__lt=pk).first()
    return render(request, "releases/release.html", {"release": found, "previous": previous})


@require_POST
@requires(Role.RESEARCHER)
def cancel_release(request: Request, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(Release, project=project, pk=pk)
    jobs.cancel(found)
    return redirect(found)


@requires(Role.RESEARCHER)
def download_release(request: Request, project: Project, pk: int) -> FileResponse:
    return release_file(get_object_or_404(whole_releases(project), pk=pk))


@requires(Role.RESEARCHER)
def release_figure(request: Request, project: Project, pk: int) -> HttpResponse:
    with get_object_or_404(whole_releases(project), pk=pk).open() as file, zipfile.ZipFile(file) as archive:
        if FIGURE_FILE not in archive.namelist():
            raise Http404
        return HttpResponse(archive.read(FIGURE_FILE), "image/png")


def release_file(release: Release) -> FileResponse:
    return FileResponse(release.open(), as_attachment=True, filename=f"{release_stem(release)}.zip")


@requires(Role.RESEARCHER)
def compare_releases(request: Request, project: Project) -> HttpResponse:
    whole = list(whole_releases(project))
    context: dict = {"whole": whole}
    if len(whole) > 1:
        old, new = _chosen(request, whole)
        counts, shown = overview(old, new)
        figures = [(name, old.summary[key], new.summary[key]) for key, name in _FIGURES.items()]
        context |= {"old": old, "new": new, "figures": figures, "counts": counts, "shown": shown}
        context["total"] = sum(count for _, count in counts)
    return render(request, "releases/compare.html", context)


@requires(Role.RESEARCHER)
def download_differences(request: Request, project: Project) -> StreamingHttpResponse:
    old, new = _chosen(request, list(whole_releases(project)))
    chunks = write_delimited(marked(difference_table(old, new), project))
    return attachment(Export(f"{release_stem(new)}-differences.csv", "text/csv; charset=utf-8", chunks))


def _chosen(request: Request, whole: list[Release]) -> tuple[Release, Release]:
    """Return the two releases to compare, which by default are the latest."""
    by_id = {str(release.pk): release for release in whole}
    try:
        return by_id[request.GET.get("old") or str(whole[1].pk)], by_id[request.GET.get("new") or str(whole[0].pk)]
    except LookupError:
        raise Http404 from None
