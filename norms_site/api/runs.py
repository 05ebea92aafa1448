"""Training, and asking the model in use."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema, Status

from annotation import models as annotation
from annotation.tasks.verifying.rounds.actions import cancel_round, start_round
from annotation.tasks.verifying.rounds.forms import MOST_FAILURES, MOST_QUESTIONS_A_WORD, MOST_TRUE_FEATURES
from modelling import models as modelling
from modelling.predictors import MODEL_NAMES
from norms import jobs
from norms.access import Request, project_for
from norms.errors import UserError
from norms.models import JobState, Project, Role
from norms.typed_concepts import concept_ids
from norms_site.api.actions import request_predictions
from norms_site.api.common import Body, Label, Work, paged, researched
from norms_site.models import PredictionRequest

router = Router(tags=["Runs"])

MOST_WORDS, MOST_FEATURES, MOST_CHOSEN = 2000, 100, 10_000


class CheckedWork(Work):
    """Work that counts as running until its run's held-out check has ended, so that `done` means every figure is in."""

    @staticmethod
    def resolve_state(job: modelling.Run | annotation.Round) -> str:
        return JobState.RUNNING if _awaited_check(job) else job.state

    @staticmethod
    def resolve_stage(job: modelling.Run | annotation.Round) -> str:
        return (_awaited_check(job) or job).stage

    @staticmethod
    def resolve_done(job: modelling.Run | annotation.Round) -> int:
        return (_awaited_check(job) or job).done

    @staticmethod
    def resolve_total(job: modelling.Run | annotation.Round) -> int:
        return (_awaited_check(job) or job).total

    @staticmethod
    def resolve_finished_at(job: modelling.Run | annotation.Round) -> datetime | None:
        return (_awaited_check(job) or job).finished_at


def _awaited_check(job: modelling.Run | annotation.Round) -> modelling.HeldOutCheck | None:
    run = job if isinstance(job, modelling.Run) else job.run
    return run.pending_check if job.state == JobState.DONE else None


class Round(CheckedWork):
    number: int | None = Field(description="It gets one when it is ready.")
    questions: int | None
    goes_on: bool = Field(description="Whether another round will follow by itself, towards `until_true`.")
    given_up: list[str] = Field(description="The words that got no questions, since too many were rejected.")
    other_kinds: list[str] = Field(description="The words that got none, since the norms lack their kind.")

    @staticmethod
    def resolve_other_kinds(round: annotation.Round) -> list[str]:
        return round.report.get("other_kinds", [])

    @staticmethod
    def resolve_given_up(round: annotation.Round) -> list[str]:
        return round.report.get("given_up", [])

    @staticmethod
    def resolve_questions(round: annotation.Round) -> int | None:
        return round.report.get("questions")


class Run(CheckedWork):
    number: int
    model: str
    space: str
    settings: dict[str, Any]
    snapshot_hash: str
    in_use: bool
    held_out_overlap: float | None = Field(description="In percent.")
    rounds: list[Round] = Field(description="Newest first. A round's questions are there once it has a number.")

    @staticmethod
    def resolve_held_out_overlap(run: modelling.Run) -> float | None:
        return run.held_out.get("overlap")


class NewRun(Body):
    model: Literal[MODEL_NAMES] | None = None  # type: ignore[valid-type]
    scope: annotation.Round.Scope | None = Field(
        None, description="Ask about added words, listed concepts, all, or `words`."
    )
    per_word: Annotated[int, Field(ge=1, le=MOST_QUESTIONS_A_WORD)] | None = None
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    order: annotation.Round.Order | None = None
    words: list[Label] | None = Field(None, min_length=1, max_length=MOST_CHOSEN, description="Ask about these alone.")
    until_true: int | None = Field(
        None, ge=0, le=MOST_TRUE_FEATURES, description="Rounds follow until each word has so many true features."
    )
    give_up_after: int | None = Field(
        None, ge=0, le=MOST_FAILURES, description="Stop asking about a word after so many rejections in a row."
    )
    new_percent: int | None = Field(
        None, ge=0, le=100, description="The share of questions for suggested new features. By default, the project's."
    )


class Prediction(Schema):
    feature: str
    score: float = Field(description="It orders features, and is not a probability.")
    confidence: float | None = Field(description="The calibrated chance of being listed.")
    known: bool | None = Field(description="What the norms already say of the pair.")


class Predictions(Work):
    id: int
    run: int = Field(alias="run.number")
    predictions: dict[str, list[Prediction]] | None = Field(alias="result", description="By word, best first.")
    no_vector: list[str]

    @staticmethod
    def resolve_no_vector(job: PredictionRequest) -> list[str]:
        return [] if job.result is None else [word for word in job.words if word not in job.result]


class WordsToPredict(Body):
    words: list[Label] = Field(min_length=1, max_length=MOST_WORDS)
    top: int = Field(10, ge=1, le=MOST_FEATURES)
    new: bool = Field(False, description="Only suggested features that the project lacks, each as its phrase.")


@router.get("/runs", response=list[Run])
@paged
def list_runs(request: Request, slug: Path[str]) -> QuerySet:
    """List the runs, newest first."""
    return _runs(researched(request, slug))


@router.post("/runs", response={202: Run})
def start_run(request: Request, slug: Path[str], body: NewRun) -> Status:
    """Train, then propose a round. Admins only. What you leave out stays as in the last round.

    While a round is under way, its run is returned and no other starts.
    """
    project, _ = project_for(request.user, slug, Role.ADMIN)
    choices = body.model_dump(exclude_none=True)
    if body.words:
        choices["words"] = concept_ids(project, body.words)
    round = start_round(project=project, by=request.user, **choices)
    return Status(202, _runs(project).get(pk=round.run_id))


@router.get("/runs/{int:number}", response=Run)
def get_run(request: Request, slug: Path[str], number: int) -> modelling.Run:
    return get_object_or_404(_runs(researched(request, slug)), number=number)


@router.post("/runs/{int:number}/cancel", response=Run)
def cancel_run(request: Request, slug: Path[str], number: int) -> modelling.Run:
    """Cancel a run. Admins only. A model that was in use stays in use."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    run = get_run(request, slug, number)
    is_proposing = any(round.is_active for round in run.rounds.all())
    if not is_proposing and not run.pending_check:
        raise UserError(f"Run {number} has already ended, so there is nothing to cancel.")
    if is_proposing:
        cancel_round(project=project, by=request.user)
    if run.pending_check:
        jobs.cancel(run.pending_check)
    return get_run(request, slug, number)


@router.post("/predictions", response={202: Predictions}, tags=["Predictions"])
def ask_for_predictions(request: Request, slug: Path[str], body: WordsToPredict) -> Status:
    """Have the worker predict the features of any words. Nothing enters the norms."""
    return Status(202, request_predictions(project=researched(request, slug), by=request.user, **body.model_dump()))


@router.get("/predictions/{int:id}", response=Predictions, tags=["Predictions"])
def get_predictions(request: Request, slug: Path[str], id: int) -> PredictionRequest:
    """Return a request for predictions.

    The predictions are there once the state is done, and are kept for at least a day.
    """
    return get_object_or_404(PredictionRequest, project=researched(request, slug), pk=id)


def _runs(project: Project) -> QuerySet:
    runs = project.runs.defer("losses", "confidence_sample").select_related("held_out_check").prefetch_related("rounds")
    return runs.annotate(in_use=Exists(modelling.Setup.objects.filter(run=OuterRef("pk"))))
