"""The fitness report, its calibration sample and its similarity ratings."""

from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema, Status

from annotation.tasks.listing.words import MAX_LISTERS
from modelling.evaluation.space_comparison.questions import MAX_ROWS
from norms.access import Request, project_for
from norms.measures.fitness.rows import fitness_rows
from norms.models import Role
from norms_site.api.common import Body, Label, Work, paged, researched
from publishing.fitness import actions, calibration
from publishing.fitness.calibration import CalibrationStatus, calibration_status
from publishing.fitness.reports import latest_figures
from publishing.fitness.results import results
from publishing.paper import as_markdown

router = Router(tags=["Fitness report"])


class Figure(Schema):
    """A row of the export `fitness`."""

    section: str
    subset: str
    measure: str
    statistic: str
    value: float
    low: float | None
    high: float | None
    n: int | None
    finding: str | None
    concept: str | None
    other_concept: str | None


class Report(Schema):
    is_current: bool = Field(description="False while the worker renews the figures: ask again in a moment.")
    work: Work | None = Field(description="That renewal.")
    results: str = Field(description="The results section, as Markdown. Empty unless the figures are current.")
    figures: list[Figure] = Field(description="Empty unless they are current.")


class Draw(Body):
    size: int = Field(ge=1, le=calibration.MOST_DRAWN, description="The sample is brought up to this many concepts.")
    listers: int | None = Field(None, ge=0, le=MAX_LISTERS, description="By default, as for most new words.")


class Rating(Body):
    first: Label
    second: Label
    rating: float = Field(ge=-1e15, le=1e15, description="Higher is more alike.")


class NewRatings(Body):
    name: Annotated[Label, Field(max_length=255)]
    pairs: list[Rating] = Field(min_length=3, max_length=MAX_ROWS)


class Ratings(Schema):
    id: int
    name: str
    created_at: datetime


@router.get("/fitness", response=Report)
def get_fitness(request: Request, slug: Path[str]) -> dict:
    """Whether the new words are comparable with the imported concepts."""
    figures = latest_figures(researched(request, slug))
    fitness = figures.fitness if figures.is_current else None
    return {
        "is_current": figures.is_current,
        "work": figures.job,
        "results": as_markdown(results(fitness)) if fitness else "",
        "figures": [row._asdict() for row in fitness_rows(fitness)] if fitness else [],
    }


@router.get("/fitness/calibration", response=CalibrationStatus)
def get_calibration(request: Request, slug: Path[str]) -> CalibrationStatus:
    """Return the calibration sample, and how far its collection has come."""
    return calibration_status(researched(request, slug))


@router.post("/fitness/calibration", response=CalibrationStatus)
def draw_calibration(request: Request, slug: Path[str], body: Draw) -> CalibrationStatus:
    """Draw imported concepts at random, to be collected again as new words. For admins."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    calibration.draw_sample(project=project, by=request.user, **body.model_dump())
    return calibration_status(project)


@router.post("/fitness/calibration/end", response=CalibrationStatus)
def end_calibration(request: Request, slug: Path[str]) -> CalibrationStatus:
    """Stop asking about the sample, and let training use its imported rows again. For admins."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    calibration.end_calibration(project=project, by=request.user)
    return calibration_status(project)


@router.get("/fitness/ratings", response=list[Ratings])
@paged
def list_ratings(request: Request, slug: Path[str]) -> QuerySet:
    return researched(request, slug).similarity_ratings.defer("pairs")


@router.post("/fitness/ratings", response={201: Ratings})
def add_ratings(request: Request, slug: Path[str], body: NewRatings) -> Status:
    """Add people's ratings of how alike pairs of words are, for the report to correlate with cosines."""
    pairs = [(pair.first, pair.second, pair.rating) for pair in body.pairs]
    return Status(
        201, actions.add_ratings(project=researched(request, slug), name=body.name, pairs=pairs, by=request.user)
    )


@router.delete("/fitness/ratings/{int:id}", response={204: None})
def remove_ratings(request: Request, slug: Path[str], id: int) -> Status:
    project = researched(request, slug)
    ratings = get_object_or_404(project.similarity_ratings.defer("pairs"), pk=id)
    actions.remove_ratings(project=project, pk=ratings.pk, by=request.user)
    return Status(204, None)
