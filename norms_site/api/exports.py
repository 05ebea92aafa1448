"""Exports and releases."""

from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Query, Router, Schema, Status, UploadedFile
from ninja.errors import ValidationError

from annotation.blocks.updating import look_at
from norms.access import Request
from norms.consistency import snapshot_read
from norms.errors import UserError
from norms.formats import WordList
from norms.formats.word_pairs import parse_word_pairs
from norms.formats.words import given_words
from norms.models import JobState
from norms.stimuli.matching import DEFAULT_SETS, DEFAULT_SIZE
from norms_site.api.common import Body, Label, ShortText, Text, Work, contents, paged, refuse_unknown_fields, researched
from publishing.exports import FORMATS, ExportOptions, export_project, preview_export
from publishing.exports.formats import block_of
from publishing.exports.options import refuse_unknown
from publishing.exports.stimuli import RDM_VALUES, rdm_of
from publishing.exports.views import attachment
from publishing.models import MAX_NAME_LENGTH
from publishing.models import Release as ReleaseRecord
from publishing.releases.actions import start_release
from publishing.releases.views import release_file

router = Router(tags=["Releases"])

# Predictions need the worker, and have routes of their own.
STREAMED = {name: format for name, format in FORMATS.items() if not format.needs_worker}
MOST_RDM_WORDS = 1000  # in JSON. The export has no such limit
_FILE = {"responses": {200: {"description": "The file", "content": {"*/*": {"schema": {"format": "binary"}}}}}}


class Format(Schema):
    format: str
    title: str
    description: str
    options: list[str] = Field(description="Those that it takes, besides raw.")


class Rows(Schema):
    collected_only: bool = Field(False, description="Leave out every imported row, judgements too.")
    additions_only: bool = Field(False, description="Another name for collected_only.")

    def chosen(self) -> dict[str, Any]:
        given = self.model_dump(exclude={"additions_only"})
        return given | {"collected_only": self.collected_only or self.additions_only}


class Options(Rows):
    set: ShortText = Field("", description="One norm set’s own rows, by its name.")
    include_false: bool = Field(False, description="Add the rejected pairs.")
    imported_columns: bool = Field(False, description="Add the imported files' other columns.")
    raw: bool = Field(False, description="For R and pandas: put no apostrophe before text that looks like a formula.")
    values: Literal["frequency", "share", "binary", "completed"] | None = Field(
        None, description="What cells hold, and what cosines are over. By default, frequencies if there are any."
    )
    listers: int | None = Field(None, description="For shares: people for each concept, where a file does not say.")
    min_cosine: float | None = Field(None, description="For pairs. With neither end, every cosine above 0.")
    max_cosine: float | None = None
    words: list[Label] = Field([], description="For rdm, its words in order. For matched, those to choose from.")
    feature_type: list[ShortText] = Field([], description="For rdm: only such features. May be repeated.")
    block: ShortText = Field("", description="For the completed formats and rdm: a block’s name.")
    differ: ShortText = Field("", description="For matched: the column of the concept table that the sets differ on.")
    match: list[ShortText] = Field([], description="A column that they match on. May be repeated.")
    sets: int = DEFAULT_SETS
    size: int = Field(DEFAULT_SIZE, description="Words in each matched set.")
    seed: int = 0

    def for_export(self) -> ExportOptions:
        lists = {"words": _word_list(self.words), "feature_type": tuple(self.feature_type), "match": tuple(self.match)}
        given: dict[str, Any] = self.chosen() | lists
        return ExportOptions(**given)


class PostedOptions(Body, Options):
    pass


class NewRdm(Body):
    words: list[Label] = Field(min_length=1, max_length=MOST_RDM_WORDS)
    values: Literal[RDM_VALUES] | None = Field(  # type: ignore[valid-type]
        None, description="By default, frequencies if every word has them."
    )
    feature_type: list[ShortText] = []
    block: ShortText = Field("", description="The name of a completed block, to work it out from that.")


class NoiseCeiling(Schema):
    value: float = Field(alias="ceiling.value", description="The highest Pearson’s r that a model can expect.")
    low: float = Field(alias="ceiling.low", description="With `high`, the range of 95% of the random splits.")
    high: float = Field(alias="ceiling.high")
    reliability: float
    words: int = Field(description="Those that it is worked out over.")


class Rdm(Schema):
    words: list[str]
    dissimilarities: list[list[float | None]]
    missing: dict[str, str] = Field(description="The words whose cells are null, each with the reason.")
    noise_ceiling: NoiseCeiling | None
    notes: list[str]


class PairOptions(Schema):
    values: Literal["frequency", "binary"] | None = None
    min_cosine: float | None = None
    max_cosine: float | None = None
    raw: bool = False


class ExportPreview(Schema):
    columns: list[str]
    rows: list[list[Any]] = Field(description="The first few.")
    notes: list[str] = Field(description="Why the file is empty, which words it leaves out, and whose terms apply.")


class Release(Work):
    id: int
    name: str
    notes: str
    additions_only: bool
    collected_only: bool
    sha256: str
    size: int | None = Field(description="In bytes.")
    summary: dict[str, Any] = Field(description="Once it is done: its counts, methods text and references.")

    @staticmethod
    def resolve_additions_only(release: ReleaseRecord) -> bool:
        return release.additions_only or release.collected_only


class NewRelease(Body, Rows):
    name: Annotated[Label, Field(max_length=MAX_NAME_LENGTH)]
    notes: Text = ""
    blocks: list[Label] | None = Field(
        None, description="The names of the blocks to hold. By default, the closed ones."
    )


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
    """The norms as they stand: the same file as from the Export page."""
    return attachment(export_project(researched(request, slug), format, _options(request, options)))


@router.get("/exports/{format}/preview", response=ExportPreview, tags=["Exports"])
def preview_file(
    request: Request,
    slug: Path[str],
    format: Literal[tuple(STREAMED)],  # type: ignore[valid-type]
    options: Query[Options],
) -> dict[str, Any]:
    """The first rows of that file, and the notes that the command prints with it."""
    table, notes = preview_export(researched(request, slug), format, _options(request, options))
    columns, rows = table or ([], [])
    return {"columns": [column.name for column in columns], "rows": list(map(list, rows)), "notes": notes}


def _options(request: Request, options: Options) -> ExportOptions:
    try:
        refuse_unknown(request.GET, Options.model_fields)
    except UserError as error:
        raise ValidationError([{"loc": ("query",), "msg": str(error).removesuffix(".")}]) from None
    return options.for_export()


def _word_list(words: list[str]) -> WordList | None:
    return given_words(words) if words else None


@router.post("/exports/{format}", tags=["Exports"], openapi_extra=_FILE)
def download_for_words(
    request: Request,
    slug: Path[str],
    format: Literal[tuple(STREAMED)],  # type: ignore[valid-type]
    body: PostedOptions,
) -> StreamingHttpResponse:
    """The same file with the options in the body, for more words than an address can hold. Nothing is stored."""
    project = researched(request, slug)
    if request.GET:
        raise ValidationError([{"loc": ("query",), "msg": "These options go in the JSON body"}])
    return attachment(export_project(project, format, body.for_export()))


@router.post("/rdm", response=Rdm, tags=["Exports"])
def get_rdm(request: Request, slug: Path[str], body: NewRdm) -> dict[str, Any]:
    """1 − the cosine between these words, in their order, with the noise ceiling. Nothing is stored."""
    project = researched(request, slug)
    lists = {"words": _word_list(body.words), "feature_type": tuple(body.feature_type)}
    given: dict[str, Any] = body.model_dump() | lists
    options = ExportOptions(**given)
    if block := block_of(project, "rdm", options):
        look_at(block)
    with snapshot_read():
        rdm = rdm_of(project, options)
    ceiling = rdm.noise_ceiling()
    return {
        "words": rdm.labels,
        "dissimilarities": [row[1:] for row in rdm.table().rows],
        "missing": rdm.missing,
        "noise_ceiling": ceiling,
        "notes": rdm.notes(ceiling),
    }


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
    """Have the worker freeze the norms as a named zip. It leaves out the sources that may not be passed on."""
    project = researched(request, slug)
    if request.GET:
        raise ValidationError([{"loc": ("query",), "msg": "A release’s options go in the JSON body"}])
    return Status(202, start_release(project=project, by=request.user, **body.chosen()))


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
