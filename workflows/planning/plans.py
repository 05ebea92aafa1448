"""A project's plan. Each figure comes from the project's own records where it has enough of them."""

from dataclasses import asdict
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.coding.queue import groups_a_list, seconds_a_step
from annotation.coding.samples.preview import latest_preview, preview_publishing
from annotation.coding.samples.readiness import ready_words, usual_choices
from annotation.coding.samples.rules import findings_of, reference_and_threshold
from annotation.models import CodingSettings, Design, ListingWord, Sample, SamplePreview, Study
from annotation.models.coding import Rule
from annotation.task_table import DEFAULT_TASK
from annotation.tasks.listing.task import seconds_a_list
from annotation.tasks.verifying.rounds.workload import pace_of
from modelling.coder.review import STEPS_A_GROUP
from modelling.estimation.bridging import FEWEST_WORDS_TO_EQUATE
from modelling.planning.quality import FEWEST_LISTERS, FEWEST_WORDS, ListingForecast, assumed_forecast
from modelling.planning.routes import Figures, Plan, Route, plan_routes
from norms.errors import UserError
from norms.formats.report import counted
from norms.models import Concept, Entry, JobState, Origin, Project
from norms.progress import Progress
from publishing.fitness.calibration import MOST_DRAWN, USUAL_SIZE, most_to_draw

FEWEST_USUAL_BRIDGE_WORDS = 10
NEW_WORDS_A_BRIDGE_WORD = 10


class Wishes(NamedTuple):
    """What a plan is asked for. With None, the project's own figure or the usual one stands."""

    words: int
    budget: float | None = None
    target: float | None = None  # the share of features to find, from 0 to 1
    rate: float | None = None
    words_each: int | None = None
    bridge_words: int | None = None  # in all, with those that the project has


class BridgeWords(NamedTuple):
    waiting: list[int]  # the ids of the imported concepts that are drawn, and have no published lists
    to_draw: int


class ProjectPlan(NamedTuple):
    wishes: Wishes
    plan: Plan
    bridge: BridgeWords
    has_norms: bool  # for a model to learn from
    # The words whose lists the forecast rests on, and the work that renews it.
    pilot_words: int
    job: SamplePreview | None

    @property
    def advice(self) -> str:
        """Say in a sentence which route to take and why, or why none will do."""
        budget, target, advised = self.wishes.budget, self.wishes.target, self.plan.advised
        if advised is None:
            nearest = min((r for r in self.plan.curve if r.features_found >= (target or 0)), key=lambda r: r.cost)
            aim = f" that finds {target:.0%} of the features" if target else ""
            return (
                f"No route{aim} fits a budget of {budget:,.0f}. The cheapest is {_named(nearest)}, at "
                f"{nearest.cost:,.0f}: raise the budget, or plan for fewer words."
            )
        if target:
            return f"The cheapest route that finds {target:.0%} of the features is {_named(advised)}."
        if budget is not None:
            return f"The most that {budget:,.0f} buys is {_named(advised)}."
        return f"The usual route is {_named(advised)}. Give a budget or a target to fit it to yours."

    @property
    def notes(self) -> list[str]:
        notes = []
        if not self.pilot_words:
            notes.append(
                f"The quality of lists is assumed, and may be too hopeful. Once {FEWEST_WORDS} words have "
                f"{FEWEST_LISTERS} coded lists each, it is forecast from those: so plan for a few words first."
            )
        if not self.has_norms:
            notes.append("Verifying needs norms for the model to learn from, and this project has none yet.")
        return notes

    def as_json(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "words": plan.words,
            "bridge_words": plan.bridge_words,
            "budget": self.wishes.budget,
            "target": self.wishes.target,
            "reference_listers": plan.reference,
            "routes": list(map(_route_json, plan.routes)),
            "advised": _route_json(plan.advised) if plan.advised else None,
            "advice": self.advice,
            "curve": list(map(_route_json, plan.curve)),
            "basis": [figure._asdict() for figure in plan.basis],
            "warnings": self.notes,
        }


def plan_for(project: Project, wishes: Wishes, *, progress: Progress | None = None, renew: bool = True) -> ProjectPlan:
    """Plan for a project. With `progress`, unpublished lists are forecast from here, and not by the worker."""
    pilot = ready_words(project, FEWEST_LISTERS)
    has_pilot = pilot.count() >= FEWEST_WORDS
    forecast, job = _own_forecast(project, progress, renew) if has_pilot else (None, None)
    forecast = forecast or assumed_forecast(*reference_and_threshold(project, CodingSettings.of(project)))
    listed = Entry.objects.current(project).filter(origin=Origin.LISTED)
    known = listed.aggregate(pairs=Count("pk"), words=Count("concept", distinct=True))
    figures = _figures(project, wishes, pilot if has_pilot else None)
    figures = figures._replace(features_a_word=known["pairs"] / known["words"] if known["words"] else None)
    bridge = bridge_words(project, wishes)
    plan = plan_routes(
        wishes.words,
        budget=wishes.budget,
        target=wishes.target,
        figures=figures,
        forecast=forecast,
        bridge_words=len(bridge.waiting) + bridge.to_draw,
    )
    has_norms = bool(known["pairs"]) or Entry.objects.current(project).filter(is_true=True).exists()
    return ProjectPlan(wishes, plan, bridge, has_norms, forecast.words, job)


def _own_forecast(
    project: Project, progress: Progress | None, renew: bool
) -> tuple[ListingForecast | None, SamplePreview | None]:
    """Return the forecast of the latest sample or, where that has none of its own, of the coding as it stands."""
    sample = Sample.objects.filter(project=project, state=JobState.DONE).first()
    findings, job = findings_of(sample) if sample else None, None
    if not (findings and findings.forecast and findings.forecast.words):
        choices = usual_choices(project)._replace(rule=Rule.ESTIMATE)
        if ready_words(project, choices.min_listers).count() < FEWEST_WORDS:
            choices = choices._replace(min_listers=FEWEST_LISTERS)
        if progress:
            findings = preview_publishing(project, choices, progress).findings
        else:
            preview, job = latest_preview(project, choices, renew=renew)
            findings = preview.findings if preview else None
    return findings.forecast if findings else None, job


def _figures(project: Project, wishes: Wishes, pilot: QuerySet[ListingWord] | None) -> Figures:
    design = design_for_a_link(project)
    listing_seconds, is_listing_timed = seconds_a_list(project)
    pace, step = pace_of(project), seconds_a_step(project)
    return Figures(
        hourly_rate=_latest_rate(project) if wishes.rate is None else wishes.rate,
        words_each=wishes.words_each,
        seconds_a_list=listing_seconds if is_listing_timed else None,
        groups_a_list=None if pilot is None else groups_a_list(pilot),
        seconds_a_group=None if step is None else STEPS_A_GROUP * step,
        seconds_an_answer=pace.seconds if pace.is_measured else None,
        answers_a_question=design.answers_needed,
        check_every=design.check_every,
        unlikely_share=design.unlikely_percent / 100,
        overlap=_latest_overlap(project),
    )


def design_for_a_link(project: Project) -> Design:
    """Return the design of verifying as a study link would make it. It is not stored."""
    design = Design.of(project, DEFAULT_TASK)
    for name, value in design.its_task.changes_for_link(design).items():
        setattr(design, name, value)
    return design


def _latest_rate(project: Project) -> float | None:
    paid = Study.objects.filter(project=project, hourly_rate__isnull=False)
    return paid.order_by("-pk").values_list("hourly_rate", flat=True).first()


def _latest_overlap(project: Project) -> float | None:
    checked = project.runs.filter(state=JobState.DONE, metrics__held_out__has_key="overlap")
    percent = checked.values_list("metrics__held_out__overlap", flat=True).first()
    return None if percent is None else percent / 100


def bridge_words(project: Project, wishes: Wishes) -> BridgeWords:
    wanted = _usual_bridge_words(wishes.words) if wishes.bridge_words is None else wishes.bridge_words
    if not 0 <= wanted <= MOST_DRAWN:
        raise UserError(f"Give a number of bridge words from 0 to {MOST_DRAWN}.")
    imported = Concept.objects.filter(project=project, added=False)
    waiting = list(imported.calibrating().filter(sample_words=None).order_by("pk").values_list("pk", flat=True))
    is_listed = Exists(ListingWord.objects.filter(concept=OuterRef("pk"), listers__gt=0))
    finished = imported.filter(is_listed).exclude(pk__in=waiting).count()
    lacking = max(0, wanted - finished - len(waiting))
    return BridgeWords(waiting, min(lacking, most_to_draw(project)))


def _usual_bridge_words(words: int) -> int:
    """Never more than the new words, and none where so few could equate nothing."""
    usual = min(max(words // NEW_WORDS_A_BRIDGE_WORD, FEWEST_USUAL_BRIDGE_WORDS), USUAL_SIZE, words)
    return usual if usual >= FEWEST_WORDS_TO_EQUATE else 0


def _named(route: Route) -> str:
    return f"“{route.name}”"


def _route_json(route: Route) -> dict[str, Any]:
    figures = {name: round(value, 4) if isinstance(value, float) else value for name, value in asdict(route).items()}
    return {"name": route.name, **figures}


def words_planned(plan: Plan) -> str:
    bridge = f" and {counted(plan.bridge_words, 'bridge word')}" if plan.bridge_words else ""
    return counted(plan.words, "new word") + bridge
