"""Exports and releases."""

from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Query, Router, Schema, Status, UploadedFile
from ninja.errors import ValidationError

from norms.access import Request
from norms.errors import UserError
from norms.formats.word_pairs import parse_word_pairs
from norms.models import JobState
from norms_site.api.common import Body, Label, ShortText, Text, Work, contents, paged, refuse_unknown_fields, researched
from publishing.exports import FORMATS, ExportOptions, export_project
from publishing.exports.options import refuse_unknown
from publishing.exports.views import attachment
from publishing.models import MAX_NAME_LENGTH
from publishing.models import Release as ReleaseRecord
from publishing.releases.actions import start_release
from publishing.releases.views import release_file

router = Router(tags=["Releases"])

# Predictions need the worker, and have routes of their own.
STREAMED = {name: format for name, format in FORMATS.items() if not format.needs_worker}
_FILE = {"responses": {200: {"description": "The file", "content": {"*/*": {"schema": {"format": "binary"}}}}}}


class Format(Schema):
    format: str
    title: str
    description: str
    options: list[str] = Field(description="Those that it takes, besides raw.")


class Options(Schema):
    set: ShortText = Field("", description="One norm set’s own rows, by its name.")
    include_false: bool = Field(False, description="Add the rejected pairs.")
    additions_only: bool = Field(False, description="Leave out the imported listed rows.")
    collected_only: bool = Field(False, description="Leave out every imported row, judgements too.")
    imported_columns: bool = Field(False, description="Add the imported files' other columns.")
    raw: bool = Field(False, description="For R and pandas: put no apostrophe before text that looks like a formula.")
    values: Literal["frequency", "share", "binary"] = Field(
        "frequency", description="What the cells of numeric-matrix hold, and what the cosines of pairs are over."
    )
    listers: int | None = Field(None, description="For shares: people for each concept, where a file does not say.")
    min_cosine: float | None = Field(None, description="For pairs. With neither end, every cosine above 0.")
    max_cosine: float | None = None


class PairOptions(Schema):
    values: Literal["frequency", "binary"] = "frequency"
    min_cosine: float | None = None
    max_cosine: float | None = None
    raw: bool = False


class Release(Work):
    id: int
    name: str
    notes: str
    additions_only: bool
    collected_only: bool
    sha256: str
    size: int | None = Field(description="In bytes.")
    summary: dict[str, Any] = Field(description="Once it is done: its counts, methods text and references.")


class NewRelease(Body):
    name: Annotated[Label, Field(max_length=MAX_NAME_LENGTH)]
    notes: Text = ""
    additions_only: bool = False
    collected_only: bool = False


@router.get("/exports", response=list[Format], tags=["Exports"])
@paged
def list_formats(request: Request, slug: Path[str]) -> list[dict[str, Any]]:
    researched(request, slug)
    return [{"format": name, **vars(format)} for name, format in STREAMED.items()]


@router.get("/exports/{format}", tags=["Exports"], openapi_extra=_FILE)
def download_export(
    request: Request,
    slug: Path[str],
    format: Literal[tuple(STREAMED)],  # type: ignore[valid-type]
    options: Query[Options],
) -> StreamingHttpResponse:
    """Download the norms as they stand: the same file as from the Export page."""
    project = researched(request, slug)
    try:
        refuse_unknown(request.GET, Options.model_fields)
    except UserError as error:
        raise ValidationError([{"loc": ("query",), "msg": str(error).removesuffix(".")}]) from None
    return attachment(export_project(project, format, ExportOptions(**options.model_dump())))


@router.post("/word-pairs", tags=["Exports"], openapi_extra=_FILE, url_name="api-word-pairs")
def download_word_pairs(
    request: Request, slug: Path[str], options: Form[PairOptions], file: File[UploadedFile]
) -> StreamingHttpResponse:
    """Download the export `pairs` for your own table of primes and targets, sent as multipart form data.

    Nothing is stored.
    """
    project = researched(request, slug)
    refuse_unknown_fields(request, [*PairOptions.model_fields, "file"])
    chosen = ExportOptions(**options.model_dump(), pairs=parse_word_pairs(contents(file)))
    return attachment(export_project(project, "pairs", chosen))


@router.get("/releases", response=list[Release])
@paged
def list_releases(request: Request, slug: Path[str]) -> QuerySet:
    """List the releases, newest first."""
    return researched(request, slug).releases.all()


@router.post("/releases", response={202: Release})
def make_release(request: Request, slug: Path[str], body: NewRelease) -> Status:
    """Have the worker freeze the norms as a named zip."""
    project = researched(request, slug)
    if request.GET:
        raise ValidationError([{"loc": ("query",), "msg": "A release’s options go in the JSON body"}])
    return Status(202, start_release(project=project, by=request.user, **body.model_dump()))


@router.get("/releases/{int:id}", response=Release)
def get_release(request: Request, slug: Path[str], id: int) -> ReleaseRecord:
    return get_object_or_404(researched(request, slug).releases, pk=id)


@router.get("/releases/{int:id}/file", openapi_extra=_FILE)
def download_release(request: Request, slug: Path[str], id: int) -> FileResponse:
    """Download the zip, once the release is done. Its bytes never change."""
    release = get_release(request, slug, id)
    if release.state != JobState.DONE:
        raise UserError(f"The release “{release}” is {release.state}, and has a file only once it is done.")
    return release_file(release)
