"""The lab's pages for pictures, and the route that serves one to a rater."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.models import Design, PictureUpload, Rater, Stimulus
from annotation.models.pictures import MAX_CREDIT_LENGTH, MAX_LICENCE_LENGTH
from annotation.pictures import actions, archives
from annotation.pictures.actions import Credit
from annotation.pictures.encoding import MAX_BYTES
from annotation.pictures.showing import current_pictures, has_picture, visible_to
from annotation.work.access import for_rater
from norms.access import Request, requires
from norms.errors import UserError
from norms.forms import EditForm
from norms.models import Project, Role
from norms.pages import page_of

_PER_PAGE = 48


@for_rater
def picture(request: Request, rater: Rater, pk: int) -> FileResponse:
    shown = get_object_or_404(visible_to(rater, request.role), pk=pk)
    try:
        return FileResponse(shown.file.open("rb"), content_type="image/jpeg", filename="picture.jpg")
    except FileNotFoundError:
        raise Http404 from None


@requires(Role.RESEARCHER)
def pictures(request: Request, project: Project) -> HttpResponse:
    upload = PictureUpload.objects.filter(project=project).order_by("pk").last()
    if request.htmx:
        is_active = upload and upload.is_active
        return render(request, "pictures/upload.html", {"upload": upload}) if is_active else HttpResponseClientRefresh()
    form = ZipForm(request.POST, request.FILES) if request.method == "POST" else ZipForm()
    if form.is_valid():
        sent = {name: form.cleaned_data[name] for name in ("file", "replace")}
        try:
            archives.start_upload(project=project, credit=form.given_credit, by=request.user, **sent)
            return redirect("pictures", project.slug)
        except UserError as error:
            form.add_error("file", str(error))
    words = project.concepts.active().defer("extra").annotate(pictured=has_picture())
    query, show = request.GET.get("q", "").strip(), request.GET.get("show", "")
    found = words.filter(word__icontains=query).order_by("-pictured", "-added", "key")
    page = page_of(request, found.filter(pictured=False) if show == "without" else found, _PER_PAGE)
    shown = current_pictures([concept.pk for concept in page])
    context = {
        "form": form,
        "upload": upload,
        "query": query,
        "show": show,
        "page": page,
        "rows": [(concept, shown.get(concept.pk)) for concept in page],
        "counts": words.aggregate(words=Count("pk"), with_picture=Count("pk", filter=Q(pictured=True))),
        "is_shown": Design.objects.latest_versions().filter(project=project).exclude(stimulus=Stimulus.WORD).exists(),
    }
    return render(request, "pictures/pictures.html", context)


@requires(Role.RESEARCHER)
@require_POST
def cancel_upload(request: Request, project: Project, pk: int) -> HttpResponse:
    archives.cancel_upload(upload=get_object_or_404(PictureUpload, project=project, pk=pk))
    return redirect("pictures", project.slug)


@requires(Role.RESEARCHER)
def word_picture(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    shown = current_pictures([pk]).get(pk)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    initial = {"credit": shown.credit, "licence": shown.licence} if shown else {}
    form = PictureForm(*sent, has_picture=bool(shown), initial=initial)
    if form.is_valid():
        change: dict[str, Any] = {"concept": concept, "credit": form.given_credit, "by": request.user}
        try:
            if file := form.cleaned_data["file"]:
                actions.set_picture(name=file.name, data=file.read(MAX_BYTES + 1), **change)
            else:
                actions.set_credit(**change)
            messages.success(request, f"Saved the picture of “{concept}”.")
            return redirect("word-picture", project.slug, pk)
        except UserError as error:
            form.add_error("file", str(error))
    return render(request, "pictures/word.html", {"concept": concept, "picture": shown, "form": form})


@requires(Role.RESEARCHER)
@require_POST
def remove_picture(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    actions.remove_picture(concept=concept, by=request.user)
    messages.success(request, f"“{concept}” has no picture now.")
    return redirect("word-picture", project.slug, pk)


class _CreditForm(forms.Form):
    credit = forms.CharField(
        max_length=MAX_CREDIT_LENGTH, required=False, help_text="Who made it, as they ask to be named."
    )
    licence = forms.CharField(max_length=MAX_LICENCE_LENGTH, required=False, help_text="Such as “CC BY 4.0”.")
    field_order = ["file"]

    @property
    def given_credit(self) -> Credit:
        return Credit(self.cleaned_data["credit"], self.cleaned_data["licence"])


class PictureForm(EditForm, _CreditForm):
    file = forms.FileField(
        label="Picture",
        required=False,
        widget=forms.FileInput({"accept": "image/jpeg,image/png,image/webp,image/gif,image/bmp,image/tiff"}),
        help_text=f"JPEG, PNG, WebP, GIF, BMP or TIFF, up to {MAX_BYTES // 2**20} MB.",
    )

    def __init__(self, *args: Any, has_picture: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"].required = not has_picture
        if has_picture:
            self.fields["file"].label = "Another picture"


class ZipForm(_CreditForm):
    file = forms.FileField(
        label="A zip of pictures",
        widget=forms.FileInput({"accept": ".zip"}),
        help_text="Name each after its word: wolf.jpg, boxer_shorts.png, bat (animal).jpg.",
    )
    replace = forms.BooleanField(label="Replace the pictures that words already have", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields[
            "credit"
        ].help_text = (
            "For all of them. Where they differ, add a credits.csv to the zip, with columns file, credit and licence."
        )
