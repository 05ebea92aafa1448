"""The plan, and choosing one of its routes."""

from django.urls import reverse
from ninja import Field, Path, Query, Router, Schema

from modelling.planning.routes import MOST_HOURLY_RATE, MOST_WORDS_EACH, Method
from norms.access import Request, project_for
from norms.formats.limits import MAX_WORDS
from norms.models import Role
from norms.pages import full_url
from norms_site.api.common import Body, Work, researched
from publishing.fitness.calibration import MOST_DRAWN
from workflows.planning import actions
from workflows.planning.plans import Wishes, plan_for

router = Router(tags=["Plan"])


class PlanWishes(Body):
    words: int = Field(ge=1, le=MAX_WORDS, description="How many new words. They need not have been added.")
    budget: float | None = Field(None, ge=0, le=10**12, description="The most to pay participants.")
    target: float | None = Field(None, ge=0.01, le=1, description="The share of features to find.")
    rate: float | None = Field(None, ge=0, le=MOST_HOURLY_RATE, description="Pay for an hour.")
    words_each: int | None = Field(None, ge=1, le=MOST_WORDS_EACH)
    bridge_words: int | None = Field(None, ge=0, le=MOST_DRAWN, description="Imported concepts to collect again.")

    def wishes(self) -> Wishes:
        return Wishes(**self.model_dump(include=set(Wishes._fields)))


class RouteChoice(PlanWishes):
    method: Method
    size: int = Field(ge=1, le=1000, description="That of one of the plan’s routes.")
    dry_run: bool = Field(False, description="Only say what would be done.")


class Route(Schema):
    name: str
    method: Method
    size: int = Field(description="The proposals, or the lists, for each word.")
    people: int
    words_each: int
    minutes_each: int
    pay_each: float
    cost: float = Field(description="Without the recruiter’s fee.")
    coding_hours: float
    features_found: float = Field(description="The share of the pairs that the reference number of listers would give.")
    cosine: float | None = Field(description="Of the estimated frequencies with those listers’ counts.")
    precision: float | None = Field(description="The same for the plain counts.")


class Basis(Schema):
    name: str
    value: float
    meaning: str
    is_assumed: bool


class Plan(Schema):
    words: int
    bridge_words: int = Field(description="Those that are still to be collected. They are in the cost.")
    budget: float | None
    target: float | None
    reference_listers: int
    routes: list[Route] = Field(description="For each method, the size that suits the budget and the target best.")
    advised: Route | None = Field(description="Null if no route fits both.")
    advice: str
    curve: list[Route] = Field(description="Every size of every method.")
    basis: list[Basis]
    warnings: list[str]
    work: Work | None = Field(description="Set while the worker renews the forecast from the project’s own lists.")


class SetUp(Schema):
    steps: list[str] = Field(description="Empty if the project already follows the route.")
    link: str | None = Field(description="The address for participants. Null in a dry run.")


@router.get("/plan", response=Plan)
def get_plan(request: Request, slug: Path[str], query: Query[PlanWishes]) -> dict:
    """Compare the routes to norms for new words, as the command `plan` does."""
    planned = plan_for(researched(request, slug), query.wishes())
    return {**planned.as_json(), "work": planned.job}


@router.post("/plan", response=SetUp)
def choose_route(request: Request, slug: Path[str], body: RouteChoice) -> dict:
    """Set up a route: its words, bridge words, design and study link. For admins."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    planned = plan_for(project, body.wishes(), renew=False)
    steps = actions.Choice(project, planned, body.method, body.size).steps()
    if body.dry_run:
        return {"steps": steps, "link": None}
    link = actions.choose_route(project=project, planned=planned, method=body.method, size=body.size, by=request.user)
    return {"steps": steps, "link": full_url(request, reverse("study-entry", args=[link.token]))}
