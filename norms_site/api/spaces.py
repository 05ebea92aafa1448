"""A project's own word vectors, from a file of them or from a corpus."""

from typing import Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, Schema, Status, UploadedFile

from modelling.models.spaces import ProjectSpace
from modelling.project_spaces import actions
from modelling.project_spaces.forms import CorpusForm, VectorFileForm
from modelling.spaces.corpus import METHODS, BuildSettings
from norms.access import Request, project_for
from norms.forms import valid
from norms.models import Role
from norms_site.api.common import ShortText, Work, paged, refuse_unknown_fields, researched

router = Router(tags=["Word vectors"])


class Space(Work):
    id: int
    title: str
    kind: str
    source: str = Field(description="The file or model that it came from.")


class Corpus(Schema):
    method: Literal[tuple(METHODS)] = BuildSettings.method  # type: ignore[valid-type]
    documents: Literal["lines", "paragraphs", "files"] = Field("lines", description="What one document is.")
    dimensions: int | None = None
    window: int | None = None
    min_count: int | None = None
    max_words: int | None = None
    epochs: int | None = None
    seed: int | None = None
    encoding: ShortText | None = None


@router.get("/spaces", response=list[Space])
@paged
def list_spaces(request: Request, slug: Path[str]) -> QuerySet:
    return ProjectSpace.objects.filter(project=researched(request, slug)).order_by("pk")


@router.post("/spaces/file", response={202: Space}, url_name="api-add-space")
def add_vector_file(request: Request, slug: Path[str], file: File[UploadedFile]) -> Status:
    """Add word vectors in the format of word2vec, GloVe or fastText, sent as multipart form data."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    refuse_unknown_fields(request, ["file"])
    return Status(
        202, actions.add_vector_file(project=project, by=request.user, **valid(VectorFileForm({}, request.FILES)))
    )


@router.post("/spaces/corpus", response={202: Space}, url_name="api-build-space")
def build_space(request: Request, slug: Path[str], settings: Form[Corpus], file: File[UploadedFile]) -> Status:
    """Have the worker build word vectors from plain text, sent as multipart form data."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    refuse_unknown_fields(request, [*Corpus.model_fields, "file"])
    fields = {**settings.model_dump(exclude_none=True), "methods": [settings.method]}
    methods = valid(CorpusForm(project, fields, {"corpus": file}))["settings"]
    return Status(202, actions.build_spaces(project=project, by=request.user, corpus=file, methods=methods)[0])


@router.get("/spaces/{int:id}", response=Space)
def get_space(request: Request, slug: Path[str], id: int) -> ProjectSpace:
    return get_object_or_404(ProjectSpace, project=researched(request, slug), pk=id)


@router.post("/spaces/{int:id}/choose", response=Space)
def choose_space(request: Request, slug: Path[str], id: int) -> ProjectSpace:
    """Train the next model in this space."""
    project_for(request.user, slug, Role.ADMIN)
    space = get_space(request, slug, id)
    actions.choose_space(listed=space, by=request.user)
    return space
