from django.contrib import messages
from django.core.files import File
from django.core.files.base import ContentFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.offline.result_files import zipped
from norms import mcrae
from norms.access import Request, check_may_create, check_role, requires
from norms.errors import UserError
from norms.formats import limits
from norms.formats.judgements import parse_feature_map
from norms.forms import valid
from norms.models import Goal, Project, Role, Source
from norms.models.imports import Upload
from norms.projects.actions import create_project
from workflows import taking_back
from workflows.importing import starting, uploads
from workflows.importing.forms import (
    CreditForm,
    JudgementsForm,
    NewProjectForm,
    OverlapForm,
    ProjectNameForm,
    UploadForm,
)
from workflows.importing.kinds import KINDS
from workflows.importing.norm_sets import OLDER_STANDS
from workflows.importing.reading_form import ReadingForm

_LAYOUTS = {
    "long": "a table with one row for each pair",
    "responses": "a table with one row for each participant’s answer",
    "votes": "several people’s votes on each pair, decided by this project’s rule",
    "matrix": "a matrix with the concepts down the side",
    "transposed": "a matrix with the concepts across the top",
}


@require_POST
def start_from_file(request: Request) -> HttpResponse:
    check_may_create(request)
    return redirect(
        uploads.start_project_from_upload(by=request.user, **valid(NewProjectForm(request.POST, request.FILES)))
    )


@require_POST
def start_from_words(request: Request) -> HttpResponse:
    check_may_create(request)
    project = create_project(by=request.user, goal=Goal.FROM_NOTHING, **valid(ProjectNameForm(request.POST)))
    return redirect("words", project.slug)


def start_from_mcrae(request: Request) -> HttpResponse:
    check_may_create(request)
    context = {"citation": mcrae.CITATION, "terms": mcrae.TERMS, "url": mcrae.URL}
    if request.method == "POST":
        try:
            return redirect(starting.start_from_mcrae(by=request.user))
        except UserError as error:
            context["error"] = str(error)
    return render(request, "importing/mcrae.html", context)


@requires(Role.RESEARCHER)
def imports(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        given = valid(UploadForm(request.POST, request.FILES))
        return redirect(uploads.start_upload(project=project, by=request.user, **given))
    sources = project.sources.files().select_related("created_by").order_by("-pk")
    context = {
        "kinds": {name: kind for name, kind in KINDS.items() if kind.heading},
        "judgements_form": JudgementsForm(),
        "waiting": project.uploads.exclude(file="").order_by("-pk").defer("report", "feature_map"),
        "sources": [(source, taking_back.contents_of(source)) for source in sources],
        "megabytes": limits.MAX_BYTES // 2**20,
        "rows": limits.MAX_ROWS,
    }
    return render(request, "importing/imports.html", context)


@require_POST
@requires(Role.RESEARCHER)
def upload_judgements(request: Request, project: Project) -> HttpResponse:
    given = valid(JudgementsForm(request.POST, request.FILES))
    details = {"kind": Upload.Kind.JUDGEMENTS, "file": given["file"]}
    if table := given["feature_map"]:
        limits.check_size(table.size, limits.MAX_BYTES)
        details["feature_map"] = parse_feature_map(table.read())
    return redirect(uploads.start_upload(project=project, by=request.user, **details))


@requires(Role.RESEARCHER)
def upload(request: Request, project: Project, pk: int) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=pk)
    if request.method == "POST":
        _reread(_submitted_form(request, upload))
        return redirect(upload)
    if request.htmx and not upload.is_active:
        return HttpResponseClientRefresh()
    context = {
        "upload": upload,
        "kind": KINDS[upload.kind],
        "report": upload.report,
        "is_read": uploads.is_read(upload),
        "layout": _LAYOUTS.get(upload.report.get("layout", "")),
        "reading_form": ReadingForm(upload),
        "credit_form": CreditForm(initial={name: getattr(upload, name) for name in uploads.CREDIT_FIELDS}),
    }
    return render(request, "importing/upload.html", context)


@require_POST
@requires(Role.RESEARCHER)
def confirm_upload(request: Request, project: Project, pk: int) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=pk)
    form = _submitted_form(request, upload)
    if form and form.has_changed():
        _reread(form)
        messages.warning(request, "You changed a setting, so the file was read again. Check it, and then import it.")
    else:
        overlap = OverlapForm(request.POST).overlap_chosen()
        if overlap != OLDER_STANDS:
            check_role(request.role, Role.ADMIN)
        uploads.confirm_upload(upload=upload, by=request.user, overlap=overlap._asdict())
    return redirect(upload)


def _submitted_form(request: Request, upload: Upload) -> ReadingForm | None:
    """Save the citation, and return any settings to act on. Refuse a page that is out of date."""
    if any(name in request.POST for name in uploads.CREDIT_FIELDS):
        uploads.save_credit(upload=upload, **valid(CreditForm(request.POST)))
    if "reading" not in request.POST:
        return None
    if request.POST["reading"] != upload.report.get("reading", ""):
        raise UserError("This file has been read again since that page was shown, so nothing was done. Check it here.")
    if upload.is_active or upload.is_stored:
        return None
    form = ReadingForm(upload, request.POST)
    valid(form)
    return form


def _reread(form: ReadingForm | None) -> None:
    if form:
        uploads.reread_upload(upload=form.upload, options=form.options(), kind=form.chosen_kind())


@requires(Role.ADMIN)
def take_back(request: Request, project: Project, pk: int) -> HttpResponse:
    if not Source.objects.filter(pk=pk).exists():  # a second click
        messages.info(request, "That import has already been taken back.")
        return redirect("import", project.slug)
    source = get_object_or_404(project.sources, pk=pk)
    if request.method == "POST":
        taking_back.take_back_import(source=source, by=request.user)
        messages.success(request, f"{source} was taken back.")
        return redirect("import", project.slug)
    context = {
        "source": source,
        "contents": taking_back.contents_of(source),
        **taking_back.consequences_of(source)._asdict(),
    }
    return render(request, "importing/take_back.html", context)


@require_POST
@requires(Role.RESEARCHER)
def discard_upload(request: Request, project: Project, pk: int) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=pk)
    project_stays = uploads.discard_upload(upload=upload)
    messages.success(request, f"{upload} was discarded, and nothing was imported.")
    return redirect("import", project.slug) if project_stays else redirect("home")


@requires(Role.ADMIN)
@require_POST
def upload_results(request: Request, project: Project) -> HttpResponse:
    files = request.FILES.getlist("files")
    if not files:
        raise UserError("Choose the files of results first.")
    file: File = files[0]
    if len(files) > 1:
        file = ContentFile(zipped((str(each.name), each.read()) for each in files), f"{len(files):,} files of results")
    return redirect(uploads.start_upload(project=project, file=file, by=request.user, kind="results"))
