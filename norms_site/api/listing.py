"""Listing, coding and publishing a sample."""

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Router, Schema, Status

from annotation.coding import groups
from annotation.coding.proposing import start_coding
from annotation.coding.samples import free_text
from annotation.coding.samples.preview import preview_publishing
from annotation.coding.samples.publishing import publish_sample
from annotation.coding.samples.readiness import usual_choices
from annotation.models import AnswerReview, CodingJob, SampleWord
from annotation.models import Sample as SampleRecord
from annotation.models.coding import Rule
from annotation.tasks.listing.words import DEFAULT_LISTERS, MAX_LISTERS, ask_for_lists, listing_words
from norms.access import Request, project_for
from norms.errors import UserError
from norms.measures.threshold import LOWEST_THRESHOLD, MCRAE_LISTERS
from norms.models import Project, Role
from norms_site.api.common import Body, Ids, Work, paged, researched
from workflows import sets

router = Router(tags=["Listing"])


class ListedWord(Schema):
    id: int = Field(alias="concept_id", description="The word’s id.")
    label: str = Field(alias="concept.label")
    wanted: int
    listers: int
    coverage: float | None = Field(description="The chance that a feature in the next list has been listed already.")
    listers_needed: int | None = Field(description="About how many more people would bring coverage to 80%.")


class ListsWanted(Body):
    words: Ids = Field(description="The ids of the project’s words.")
    listers: int = Field(DEFAULT_LISTERS, ge=0, le=MAX_LISTERS, description="For each word, in all. 0 stops asking.")


class Asked(Schema):
    words: int


class Group(Schema):
    feature: str
    listers: int
    over_threshold: bool
    status: groups.Status
    texts: list[str]


class Coding(Work):
    id: int


class Choices(Body):
    """Those that are left out stay as they were last time."""

    listers_in_30: int | None = Field(None, ge=0, le=MCRAE_LISTERS, description="The threshold, of every 30 listers.")
    least_listers: int | None = Field(None, ge=LOWEST_THRESHOLD, le=MAX_LISTERS, description="The lowest threshold.")
    rule: Rule | None = Field(None, description="Estimate what the reference number would list, or count.")
    equate: bool | None = Field(None, description="Take the estimates’ threshold from words that a file lists too.")
    min_listers: int | None = Field(None, ge=2, le=MAX_LISTERS, description="Words with fewer lists are left out.")
    verify_from: int | None = Field(
        None, ge=0, le=MAX_LISTERS, description="Verify the pairs under the threshold that this many gave. 0: none."
    )


class Preview(Schema):
    words: int
    lists: int
    pairs: int
    new_features: int
    share_confirmed: float | None = Field(description="Of the codes behind the pairs, by a person.")
    pairs_added: int
    pairs_changed: int
    pairs_removed: int
    to_verify: int
    too_few_listers: list[str]
    uncoded: list[str]
    imported_stands: list[str]


class Sample(Work):
    version: int
    listers_in_30: int
    least_listers: int
    min_listers: int
    verify_from: int
    rule: Rule
    equate: bool
    findings: dict | None = Field(description="For estimates: the threshold, the bridge words, and the accuracy.")


class PublishedWord(Schema):
    id: int = Field(alias="concept_id", description="The word’s id.")
    label: str = Field(alias="concept.label")
    version: int = Field(alias="sample.version")
    listers: int
    threshold: float = Field(description="Among its listers or, for estimates, among the reference number.")
    pairs: int
    coverage: float | None
    share_confirmed: float | None = Field(description="Of the codes behind the pairs, by a person.")
    stands: bool = Field(description="False where the concept’s imported rows stand in the norms instead.")


class SourceChoice(Body):
    words: Ids
    use_sample: bool


class FreeText(Schema):
    id: int
    concept: str
    text: str
    state: AnswerReview.State
    reason: str


class Review(Body):
    cleared: Ids = []
    withheld: Ids = []


def _administered(request: Request, slug: str) -> Project:
    return project_for(request.user, slug, Role.ADMIN)[0]


@router.get("/listing/words", response=list[ListedWord])
@paged
def list_listed_words(request: Request, slug: Path[str]) -> QuerySet:
    """List the words that people list, with their coverage. The answers themselves are the export `answers`."""
    return listing_words(researched(request, slug)).select_related("concept").order_by("concept")


@router.post("/listing/words", response=Asked)
def ask_for_word_lists(request: Request, slug: Path[str], body: ListsWanted) -> dict:
    project = _administered(request, slug)
    concepts = project.concepts.filter(pk__in=body.words)
    return {"words": ask_for_lists(project=project, concepts=concepts, listers=body.listers, by=request.user)}


@router.get("/listing/words/{int:id}/groups", response=list[Group])
@paged
def list_groups(request: Request, slug: Path[str], id: int) -> list[dict]:
    """Return a word's coding as it is now, largest group first."""
    project = researched(request, slug)
    found = groups.word_groups(get_object_or_404(project.concepts, pk=id))
    labels = dict(project.features.filter(pk__in=[each.feature_id for each in found.groups]).values_list("pk", "label"))
    return [
        {
            "feature": labels[group.feature_id],
            "listers": group.listers,
            "over_threshold": group.listers >= found.threshold,
            "status": group.status,
            "texts": [text.text for text in group.texts],
        }
        for group in found.groups
    ]


@router.post("/coding", response={202: Coding})
def propose_coding(request: Request, slug: Path[str]) -> Status:
    """Have the worker code the new lists now. Confirmed codes stay."""
    return Status(202, start_coding(project=researched(request, slug), by=request.user))


@router.get("/coding", response=Coding)
def get_coding(request: Request, slug: Path[str]) -> CodingJob:
    """Return the latest coding job."""
    if job := CodingJob.objects.filter(project=researched(request, slug)).first():
        return job
    raise UserError("No coding has been proposed yet: POST to this address to start one.")


@router.get("/samples/preview", response=Preview)
def preview_sample(request: Request, slug: Path[str], choices: Query[Choices]) -> dict:
    """Return what publishing would change."""
    project = researched(request, slug)
    chosen = usual_choices(project)._replace(**choices.model_dump(exclude_none=True))
    preview = preview_publishing(project, chosen)
    return {
        **vars(preview),
        "share_confirmed": preview.share_confirmed,
        "to_verify": preview.questions(chosen.verify_from),
    }


@router.get("/samples/words", response=list[PublishedWord])
@paged
def list_published_words(request: Request, slug: Path[str]) -> QuerySet:
    """Return each word as it was last published."""
    return SampleWord.objects.current(researched(request, slug)).select_related("concept", "sample").order_by("concept")


@router.put("/samples/source", response=Asked)
def choose_source(request: Request, slug: Path[str], body: SourceChoice) -> dict:
    """For concepts that a file lists too, choose which of the two stands in the norms.

    Return the number that changed.
    """
    project = _administered(request, slug)
    concepts = project.concepts.filter(pk__in=body.words)
    return {
        "words": sets.choose_source(project=project, concepts=concepts, use_sample=body.use_sample, by=request.user)
    }


@router.get("/samples", response=list[Sample])
@paged
def list_samples(request: Request, slug: Path[str]) -> QuerySet:
    """List the versions, newest first."""
    return SampleRecord.objects.filter(project=researched(request, slug))


@router.post("/samples", response={202: Sample})
def publish(request: Request, slug: Path[str], body: Choices) -> Status:
    """Have the worker put the coded lists into the norms, as a new version."""
    project = _administered(request, slug)
    return Status(202, publish_sample(project=project, by=request.user, **body.model_dump(exclude_none=True)))


@router.get("/samples/{int:number}", response=Sample)
def get_sample(request: Request, slug: Path[str], number: int) -> SampleRecord:
    return get_object_or_404(SampleRecord, project=researched(request, slug), version=number)


@router.get("/free-text", response=list[FreeText])
@paged
def list_free_text(
    request: Request, slug: Path[str], state: AnswerReview.State = AnswerReview.State.WAITING
) -> QuerySet:
    """List the published answers that may name a person. While any is waiting, a release holds no answers."""
    answers = free_text.published_answers(researched(request, slug)).filter(review__state=state).order_by("pk")
    details = {"concept": F("feature_list__concept__label"), "state": F("review__state"), "reason": F("review__reason")}
    return answers.values("id", "text", **details)


@router.put("/free-text", response={204: None})
def review_free_text(request: Request, slug: Path[str], body: Review) -> Status:
    project, read = _administered(request, slug), {*body.cleared, *body.withheld}
    free_text.review_answers(project=project, read=read, withheld=set(body.withheld), by=request.user)
    return Status(204, None)
