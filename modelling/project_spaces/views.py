"""The list of a project's vector spaces, and the ways to add one."""

from dataclasses import dataclass

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from modelling.models import Setup
from modelling.models.spaces import ProjectSpace
from modelling.project_spaces import actions
from modelling.project_spaces.coverage import ProjectConcepts, ProjectCoverage
from modelling.project_spaces.forms import CorpusForm, OfferForm, ServerNameForm, VectorFileForm
from modelling.project_spaces.opening import listed_space, prepare_again, web_space
from modelling.spaces import Space
from modelling.spaces.catalogue import CATALOGUE
from modelling.spaces.files import word2vec_file
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Project, Role
from norms.models.jobs import JobState


@dataclass
class Card:
    listed: ProjectSpace
    space: Space | None = None
    coverage: ProjectCoverage | None = None
    problem: str = ""


def _card(listed: ProjectSpace, concepts: ProjectConcepts) -> Card:
    if listed.state != JobState.DONE:
        return Card(listed)
    try:
        space = web_space(listed.name)
    except UserError as error:
        return Card(listed, problem=str(error))
    if space is None:
        listed.refresh_from_db()
    return Card(listed, space, concepts.coverage(space) if space else None)


def _listed(project: Project, pk: int) -> ProjectSpace:
    return get_object_or_404(ProjectSpace, project=project, pk=pk)


@requires(Role.RESEARCHER)
def spaces(request: Request, project: Project) -> HttpResponse:
    setup, concepts = Setup.of(project), ProjectConcepts.of(project)
    listed_space(project, setup.space)
    cards = [_card(listed, concepts) for listed in ProjectSpace.objects.filter(project=project)]
    cards.sort(key=lambda card: card.listed.name != setup.space)
    return render(request, "project_spaces/list.html", {"setup": setup, "cards": cards})


@requires(Role.RESEARCHER)
def space_card(request: Request, project: Project, pk: int) -> HttpResponse:
    card = _card(_listed(project, pk), ProjectConcepts.of(project))
    return render(request, "project_spaces/card.html", {"setup": Setup.of(project), "card": card})


@requires(Role.ADMIN)
def add_space(request: Request, project: Project) -> HttpResponse:
    way = request.POST.get("way")
    if way == "server" and not request.user.is_superuser:
        raise PermissionDenied("Only a site admin may name a path or a model on the server.")
    kinds = {"offer": OfferForm, "file": VectorFileForm, "server": ServerNameForm}
    forms = {name: kind(request.POST, request.FILES) if name == way else kind() for name, kind in kinds.items()}
    if way in forms and forms[way].is_valid():
        add = actions.add_vector_file if way == "file" else actions.add_named_space
        add(project=project, by=request.user, **forms[way].cleaned_data)
        return redirect("space", project.slug)
    listed = set(ProjectSpace.objects.filter(project=project).values_list("name", flat=True)) | {
        Setup.of(project).space
    }
    offers = [(name, offer, name in listed) for name, offer in CATALOGUE.items()]
    return render(request, "project_spaces/add.html", {"forms": forms, "offers": offers})


@requires(Role.ADMIN)
def build_space(request: Request, project: Project) -> HttpResponse:
    form = CorpusForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        corpus = form.cleaned_data["corpus"] or form.cleaned_data["earlier"]
        actions.build_spaces(project=project, by=request.user, corpus=corpus, methods=form.cleaned_data["settings"])
        return redirect("space", project.slug)
    return render(request, "project_spaces/build.html", {"form": form})


@require_POST
@requires(Role.ADMIN)
def choose_space(request: Request, project: Project, pk: int) -> HttpResponse:
    actions.choose_space(listed=(listed := _listed(project, pk)), by=request.user)
    messages.success(request, f"The next model will be trained in {listed}. Every verdict is kept.")
    return redirect("space", project.slug)


@require_POST
@requires(Role.ADMIN)
def retry_space(request: Request, project: Project, pk: int) -> HttpResponse:
    if (listed := _listed(project, pk)).state != JobState.DONE:
        prepare_again(listed)
    return redirect("space", project.slug)


@require_POST
@requires(Role.ADMIN)
def remove_space(request: Request, project: Project, pk: int) -> HttpResponse:
    actions.remove_space(listed=_listed(project, pk), by=request.user)
    return redirect("space", project.slug)


@requires(Role.RESEARCHER)
def export_space(request: Request, project: Project, pk: int) -> StreamingHttpResponse:
    listed, concepts = _listed(project, pk), ProjectConcepts.of(project)
    words = None if request.GET.get("words") == "all" else concepts.listed + concepts.added
    space = web_space(listed.name) if listed.state == JobState.DONE else None
    if space is None or not space.can_embed(words or []):
        if space:
            prepare_again(listed)
        raise UserError(f"The vectors of {listed} are not ready yet: go back, and download them once they are.")
    binary = request.GET.get("format") == "binary"
    name = f"{slugify(listed.title) or 'vectors'}.{'bin' if binary else 'txt'}"
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        "Content-Type": "application/octet-stream",
    }
    return StreamingHttpResponse(word2vec_file(space, words, binary=binary)[1], headers=headers)
