"""Files on their way in: every kind that the Import page takes."""

from dataclasses import asdict, fields
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, Schema, Status, UploadedFile

from norms.access import Request, project_for
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.judgements import parse_feature_map
from norms.models import JobState, Role, Upload
from norms.models import NormSet as NormSetRecord
from norms.models import Source as SourceRecord
from norms.sets.summary import SetSummary, summarise_sets
from norms_site.api.common import (
    SHAREABLE,
    Body,
    Ids,
    ShortText,
    SourceChange,
    Text,
    Work,
    contents,
    paged,
    refuse_unknown_fields,
    researched,
)
from workflows import sets, taking_back
from workflows.importing import uploads
from workflows.importing.kinds import KINDS
from workflows.importing.norm_sets import OLDER_STANDS, Overlap

router = Router(tags=["Imports"])

_COLUMN = "A column’s name, or its number from 1."
_PROBLEMS_NAMED = 20
Line = Annotated[int, Field(ge=0)]
_FOR_PAGES = {"reading", "changed", "refusal", "problems"}


class NewImport(Schema):
    kind: Literal[tuple(map(str, KINDS))] = Field("norms", description="What the file holds.")  # type: ignore[valid-type]
    preview: bool = Field(False, description="Only read it and report. Confirm it afterwards, or discard it.")
    citation: Text = ""
    terms: Text = ""
    shareable: bool | None = Field(None, description=SHAREABLE)
    model_written: bool = Field(False, description="Whether a language model wrote it.")
    stands: bool = Field(False, description="For admins: let it stand for concepts that another set lists too.")
    continues: ShortText = Field("", description="For admins: the set whose study this file is a later part of.")
    concept: ShortText | None = Field(None, description=_COLUMN)
    feature: ShortText | None = Field(None, description=_COLUMN)
    frequency: ShortText | None = Field(None, description=_COLUMN)
    participant: ShortText | None = Field(None, description=_COLUMN)
    min_frequency: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    sheet: ShortText | None = None
    transpose: bool = False
    encoding: ShortText | None = None
    ignore: list[ShortText] = Field([], description="Columns to leave out. May be repeated.")
    where: list[ShortText] = Field([], description="COLUMN=VALUE: read only such rows. May be repeated.")
    count_rows: bool = False
    split: ShortText | None = Field(None, description="auto, none or a separator.")
    header_row: Line | None = Field(None, description="The line of the header, from 1; or 0 if there is none.")
    skip_row: list[Line] = Field([], description="Lines to leave out. May be repeated.")
    word: ShortText | None = Field(None, description="The one word that the whole table is about.")
    true: list[ShortText] = Field([], description="Judgements that mean true. May be repeated.")
    false: list[ShortText] = Field([], description="Those that mean false. Any other abstains.")
    delimiter: ShortText | None = Field(None, description="What parts the columns: a character, tab or space.")


class Import(Work):
    id: int
    name: str
    kind: str
    stored: bool = Field(description="False for a preview, and until the work is done.")
    report: dict[str, Any] = Field(description="Its counts and `warnings`, as the command’s --json gives them.")

    @staticmethod
    def resolve_state(upload: Upload) -> str:
        return JobState.FAILED if _refusal(upload) else upload.state

    @staticmethod
    def resolve_error(upload: Upload) -> str:
        return _refusal(upload) or upload.error

    @staticmethod
    def resolve_stored(upload: Upload) -> bool:
        return upload.is_stored

    @staticmethod
    def resolve_report(upload: Upload) -> dict[str, Any]:
        return {key: value for key, value in upload.report.items() if key not in _FOR_PAGES}


class Source(Schema):
    id: int
    name: str
    sha256: str
    citation: str
    terms: str
    shareable: bool = Field(description="Whether releases pass its rows on.")
    model_written: bool
    created_at: datetime


class NormSet(Schema):
    id: int = Field(alias="norm_set.pk")
    name: str
    kind: Literal["file", "sample", "calibration"] = Field(alias="norm_set.kind")
    continues: int | None = Field(alias="norm_set.continues_id", description="The first set of the same study.")
    shareable: bool = Field(alias="norm_set.shareable", description="Whether releases pass its rows on.")
    rows: int
    concepts: int = Field(description="Those that it lists features for.")
    standing: int = Field(description="Those for which its rows stand in the norms.")
    listers: int | None = Field(description="For each concept, where that is known and the same for all.")


class SetChoice(Body):
    words: Ids | None = Field(None, description="By default, every concept that the set lists.")


class Chosen(Schema):
    words: int = Field(description="The concepts for which it did not stand before.")


def _refusal(upload: Upload) -> str:
    if "refusal" not in upload.report:
        return ""
    problems = (f"Line {line}: {cause}." for line, cause in upload.report["problems"][:_PROBLEMS_NAMED])
    return " ".join([upload.report["refusal"], *problems])


@router.get("/imports", response=list[Import], url_name="api-import")
@paged
def list_imports(request: Request, slug: Path[str]) -> QuerySet:
    """List the imports, newest first."""
    return researched(request, slug).uploads.defer("feature_map").order_by("-pk")


@router.post("/imports", response={202: Import}, url_name="api-import")
def import_file(
    request: Request,
    slug: Path[str],
    details: Form[NewImport],
    file: File[UploadedFile],
    feature_map: File[UploadedFile | None] = None,
) -> Status:
    """Import a file, sent as multipart form data. Judgements may come with a `feature_map`: their features, then yours.

    A small text file is done when this answers. A file that cannot be read changes nothing.
    """
    project = researched(request, slug)
    refuse_unknown_fields(request, [*NewImport.model_fields, "file", "feature_map"])
    if feature_map and details.kind != Upload.Kind.JUDGEMENTS:
        raise UserError("A feature_map is for judgements: leave it out, or send kind=judgements.")
    overlap = Overlap(details.stands, details.continues)
    if overlap != OLDER_STANDS:
        project_for(request.user, slug, Role.ADMIN)
    options = ReadOptions(**{field.name: getattr(details, field.name) for field in fields(ReadOptions)})
    upload = uploads.start_upload(
        project=project,
        file=file,
        by=request.user,
        **details.model_dump(include={"kind", *uploads.CREDIT_FIELDS}),
        options=asdict(options),
        feature_map=parse_feature_map(contents(feature_map)) if feature_map else {},
        overlap=overlap._asdict(),
        confirmed=not details.preview,
    )
    if refusal := _refusal(upload) or upload.error:
        uploads.discard_upload(upload=upload)
        raise UserError(refusal)
    return Status(202, upload)


@router.get("/imports/{int:id}", response=Import)
def get_import(request: Request, slug: Path[str], id: int) -> Upload:
    return get_object_or_404(researched(request, slug).uploads, pk=id)


@router.post("/imports/{int:id}/confirm", response={202: Import})
def confirm_import(request: Request, slug: Path[str], id: int) -> Status:
    """Store a file that was previewed. Doing so again changes nothing."""
    upload = get_import(request, slug, id)
    if upload.is_active and not upload.confirmed:
        raise UserError("This file is still being read: confirm it once its state is done.")
    uploads.confirm_upload(upload=upload, by=request.user)
    return Status(202, upload)


@router.delete("/imports/{int:id}", response={204: None})
def discard_import(request: Request, slug: Path[str], id: int) -> Status:
    """Forget a file that has not been stored."""
    uploads.discard_upload(upload=get_import(request, slug, id))
    return Status(204, None)


@router.get("/sources", response=list[Source])
@paged
def list_sources(request: Request, slug: Path[str]) -> QuerySet:
    """List the files that the project's data came from, oldest first."""
    return researched(request, slug).sources.files().defer("report").order_by("pk")


@router.patch("/sources/{int:id}", response=Source)
def change_source(request: Request, slug: Path[str], id: int, body: SourceChange) -> SourceRecord:
    """Say whether releases may pass a file’s rows on, and whether a model wrote them. For admins."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    source = get_object_or_404(project.sources.files(), pk=id)
    sets.describe_source(source=source, by=request.user, **body.model_dump())
    return source


@router.delete("/sources/{int:id}", response={204: None})
def take_back_source(request: Request, slug: Path[str], id: int) -> Status:
    """Take an import back, as long as nothing has been built on it."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    taking_back.take_back_import(source=get_object_or_404(project.sources.files(), pk=id), by=request.user)
    return Status(204, None)


@router.get("/sets", response=list[NormSet])
@paged
def list_sets(request: Request, slug: Path[str]) -> list[SetSummary]:
    """List the norm sets, oldest first. An export takes a set’s name as `set`."""
    return summarise_sets(researched(request, slug))


@router.put("/sets/{int:id}/standing", response=Chosen)
def choose_set(request: Request, slug: Path[str], id: int, body: SetChoice) -> dict:
    """Let this set’s rows stand in the norms for concepts that other sets list too. Nothing is deleted."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    norm_set = get_object_or_404(NormSetRecord, project=project, pk=id)
    concepts = None if body.words is None else project.concepts.filter(pk__in=body.words)
    return {"words": sets.choose_set(norm_set=norm_set, concepts=concepts, by=request.user)}
