"""Phrases that sources offer for words, and asking the site's language model for them."""

from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema, Status

from annotation.tasks.verifying.suggested import questions
from annotation.tasks.verifying.suggested.acceptance import acceptance_by_source
from modelling import models
from modelling.language_model.site_settings import REASONING_TOKENS, language_model_in_use
from modelling.suggestions import actions, asking
from modelling.suggestions.importing import copy_from_project
from modelling.suggestions.model_lists import DEFAULT_SAMPLES, MOST_SAMPLES, estimate_lists
from modelling.suggestions.sources import with_counts
from norms.access import Request, project_for
from norms.formats import suggestions as formats
from norms.labels import label_key
from norms.models import Role
from norms_site.api.common import SHAREABLE, Body, Label, ShortText, SourceChange, Text, Work, paged, researched
from workflows.sets import describe_source
from workflows.suggestions import delete_phrases, remove_source

router = Router(tags=["Suggestions"])

MOST_AT_ONCE = 20_000

Samples = Annotated[int, Field(ge=1, le=MOST_SAMPLES)]


class Suggestion(Schema):
    id: int
    source: int
    concept: str = Field(alias="concept__label")
    feature: str = Field(alias="phrase")
    sample: int


class NewSuggestion(Body):
    concept: Label
    feature: Label
    sample: int = Field(1, ge=1, le=10**6, description="Which of the source's lists for the word.")


class NewSuggestions(Body):
    source: Label = Field(description="A name. Sending more under the same name adds to that source.")
    suggestions: list[NewSuggestion] = Field(min_length=1, max_length=MOST_AT_ONCE)
    citation: Text = ""
    terms: Text = ""
    shareable: bool | None = Field(None, description=SHAREABLE)
    model_written: bool = False


class OtherProject(Body):
    project: ShortText = Field(pattern=r"^[\w-]+$", description="Its slug. You must be a researcher or an admin in it.")


class AddedSuggestions(Schema):
    source: int = Field(alias="source_id")
    suggestions: int
    new_suggestions: int
    unknown_words: list[str] = Field(description="The project lacks these, so they were left out.")
    left_out: list[str] = Field(description="Phrases that are no features, or were deleted here, each with the reason.")


class SuggestionSource(Schema):
    id: int
    kind: models.SuggestionSource.Kind
    name: str
    words: int
    phrases: int
    citations: list[str]
    terms: list[str]
    shareable: bool
    model_written: bool


class Acceptance(Schema):
    name: str
    decided: int
    accepted: int
    new_decided: int = Field(description="Of the decided pairs, those whose feature came from a suggestion.")
    new_accepted: int


class NewQuestions(Schema):
    questions: int
    left_out: int = Field(description="Pairs that are known, already asked, or about a retired feature.")


class Estimate(Schema):
    requests: int
    new_words: int
    known_words: int
    tokens_sent: int = Field(description="About.")
    most_tokens_received: int = Field(description=f"A model that reasons gets {REASONING_TOKENS:,} more a request.")
    first_prompt: list[dict[str, str]]


class NewSuggestionJob(Body):
    samples: Samples = DEFAULT_SAMPLES


class SuggestionJob(Work):
    id: int
    source: int = Field(alias="source_id")
    samples: int


@router.get("/suggestions", response=list[Suggestion])
@paged
def list_suggestions(request: Request, slug: Path[str], concept: ShortText = "") -> QuerySet:
    rows = models.Suggestion.objects.filter(source__project=researched(request, slug), concept__withdrawn=False)
    rows = rows.filter(concept__key=label_key(concept)) if concept else rows
    return rows.order_by("pk").values("id", "source", "concept__label", "phrase", "sample")


@router.post("/suggestions", response=AddedSuggestions)
def add_suggestions(request: Request, slug: Path[str], body: NewSuggestions) -> dict:
    """Add suggestions. They enter the norms only if people verify them. Sending one again changes nothing."""
    return actions.add_suggestions(
        project=researched(request, slug),
        kind=models.SuggestionSource.Kind.FILE,
        name=body.source,
        rows=[formats.Suggestion(one.concept, formats.phrase_of(one.feature), one.sample) for one in body.suggestions],
        by=request.user,
        citations=[body.citation],
        terms=[body.terms],
        shareable=body.shareable,
        model_written=body.model_written,
    )


@router.delete("/suggestions/{int:id}", response={204: None})
def delete_suggestion(request: Request, slug: Path[str], id: int) -> Status:
    """Delete the phrase from all of its source's lists for the word, with the unseen questions that only it raised."""
    suggestion = get_object_or_404(models.Suggestion, source__project=researched(request, slug), pk=id)
    delete_phrases(source=suggestion.source, ids=[id], by=request.user)
    return Status(204, None)


@router.post("/suggestions/from-project", response=AddedSuggestions)
def suggest_from_project(request: Request, slug: Path[str], body: OtherProject) -> dict:
    """Copy another project's features for the words that both have. Its terms follow them into releases."""
    project = researched(request, slug)
    return copy_from_project(project=project, other=researched(request, body.project), by=request.user)


@router.get("/suggestions/acceptance", response=list[Acceptance])
def get_acceptance(request: Request, slug: Path[str]) -> list:
    """Count the accepted pairs by source. A pair counts for each source that suggested it."""
    return acceptance_by_source(researched(request, slug))


@router.get("/suggestion-sources", response=list[SuggestionSource])
@paged
def list_suggestion_sources(request: Request, slug: Path[str]) -> QuerySet:
    return with_counts(researched(request, slug).suggestion_sources.filter(removed=False)).order_by("pk")


@router.patch("/suggestion-sources/{int:id}", response={204: None})
def change_suggestion_source(request: Request, slug: Path[str], id: int, body: SourceChange) -> Status:
    """Say whether releases may hold the pairs that only it raised, and whether a model wrote it. For admins."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    describe_source(source=get_object_or_404(project.suggestion_sources, pk=id), by=request.user, **body.model_dump())
    return Status(204, None)


@router.delete("/suggestion-sources/{int:id}", response={204: None})
def remove_suggestion_source(request: Request, slug: Path[str], id: int) -> Status:
    """Remove a source.

    Admins only. Its suggestions go, with the unseen questions that only it raised. Verdicts stay.
    """
    project, _ = project_for(request.user, slug, Role.ADMIN)
    remove_source(source=get_object_or_404(project.suggestion_sources, pk=id), by=request.user)
    return Status(204, None)


@router.post("/suggestion-sources/{int:id}/ask-all", response=NewQuestions)
def ask_all_suggestions(request: Request, slug: Path[str], id: int) -> dict:
    """Send the source's pairs straight to verification."""
    source = get_object_or_404(researched(request, slug).suggestion_sources, pk=id)
    return questions.ask_all(source=source, by=request.user)._asdict()


@router.get("/suggestion-jobs/estimate", response=Estimate)
def estimate_suggestion_job(request: Request, slug: Path[str], samples: Samples = DEFAULT_SAMPLES) -> dict:
    """Return what asking the language model would send. Nothing is sent."""
    return estimate_lists(researched(request, slug), samples, language_model_in_use())._asdict()


@router.post("/suggestion-jobs", response={202: SuggestionJob})
def start_suggestion_job(request: Request, slug: Path[str], body: NewSuggestionJob) -> Status:
    """Ask the site's language model for the lists that are not stored yet. Admins only.

    While a job is under way, it is returned and no other starts.
    """
    project, _ = project_for(request.user, slug, Role.ADMIN)
    return Status(202, asking.ask_language_model(project=project, samples=body.samples, by=request.user))


@router.get("/suggestion-jobs/{int:id}", response=SuggestionJob)
def get_suggestion_job(request: Request, slug: Path[str], id: int) -> models.SuggestionJob:
    return get_object_or_404(models.SuggestionJob, project=researched(request, slug), pk=id)


@router.post("/suggestion-jobs/{int:id}/cancel", response=SuggestionJob)
def cancel_suggestion_job(request: Request, slug: Path[str], id: int) -> models.SuggestionJob:
    """Stop asking. Admins only. The replies so far are kept."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    if get_suggestion_job(request, slug, id).is_active:
        asking.stop_asking(project=project, by=request.user)
    return get_suggestion_job(request, slug, id)
