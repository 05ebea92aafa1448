"""Choosing a route: what that will do, and doing it."""

from collections.abc import Iterator
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.coding.words import change_settings
from annotation.models import ChosenRoute, CodingSettings, Design, Study
from annotation.models.coding import Rule
from annotation.models.raters import MAX_PARTICIPANTS
from annotation.studies import links
from annotation.task_table import DEFAULT_TASK
from annotation.tasks.listing.words import TASK as LISTING_TASK
from annotation.tasks.listing.words import ask_for_lists, listing_words
from annotation.tasks.verifying.rounds.actions import active_round
from annotation.words.planned import ask_about, chosen_route, room_in, start_planned_round, waiting_words
from modelling.planning.cost import USUAL_ATTENTION_CHECKS, Sitting
from modelling.planning.routes import Method
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Project
from norms.projects.actions import lock_project
from publishing.fitness.calibration import draw_sample
from workflows.planning.plans import ProjectPlan, bridge_words, design_for_a_link


class Choice:
    """A route beside the project as it stands. The page's list of steps and the action both read it."""

    def __init__(self, project: Project, planned: ProjectPlan, method: str, size: int) -> None:
        self.project, self.plan, self.bridge = project, planned.plan, planned.bridge
        self.route = planned.plan.route(method, size)
        self.is_listing = self.route.method != Method.VERIFY
        if not (self.is_listing or planned.has_norms):
            raise UserError("The model has nothing to learn from yet: import norms first, or choose a route of lists.")
        self.task = LISTING_TASK if self.is_listing else DEFAULT_TASK
        self.earlier = chosen_route(project)
        self._earlier_words = set(self.earlier.concept_ids if self.earlier else ())
        # The earlier route's words come first, so that their lists are not left half collected.
        self._waiting = sorted(waiting_words(project), key=lambda pk: pk not in self._earlier_words)
        self.words = self._waiting[: self.plan.words]
        # A link that is out with a recruiter keeps its address.
        self.link = self.earlier.study if self.earlier and self.earlier.study.task == self.task else None

    @cached_property
    def is_made(self) -> bool:
        """Whether the project already follows this route for these words."""
        if not (self.earlier and self.link) or self.bridge.to_draw or not self._earlier_words.issuperset(self.words):
            return False
        before = self.earlier.method, self.earlier.size, self.earlier.words, self.link.hourly_rate, self.link.words_each
        now = self.route.method, self.route.size, self.plan.words, self.plan.figure("hourly_rate")
        return before == (*now, self.route.words_each) and bool(self.words or room_in(self.earlier))

    @cached_property
    def dropped(self) -> list[int]:
        """The words of an earlier route of lists that still want some, and are to get no more."""
        if self.earlier is None or self.earlier.method == Method.VERIFY:
            return []
        kept = set(self._asked if self.is_listing else ())
        earlier = self._earlier_words.union(self.bridge.waiting) - kept
        return [pk for pk, (listers, wanted) in self._lists.items() if pk in earlier and wanted > listers]

    @cached_property
    def other_needs(self) -> list[int]:
        """The lists that words outside the plan still want. They come through the same link."""
        own = {*self._asked, *self.dropped}
        needs = (wanted - listers for pk, (listers, wanted) in self._lists.items() if pk not in own)
        return [need for need in needs if need > 0] if self.is_listing else []

    @cached_property
    def people(self) -> int:
        """Those who are still needed. Lists that the words already have are not paid for again."""
        if not self.is_listing:
            return self.route.people
        needs = [max(0, self.route.size - self._lists.get(pk, (0, 0))[0]) for pk in self._asked]
        needs += [self.route.size] * (self.plan.words - len(self.words) + self.bridge.to_draw)
        return Sitting(self.route.words_each).people_for(needs + self.other_needs)

    @cached_property
    def places(self) -> int:
        finished = links.completed(self.link).count() if self.link else 0
        return max(1, min(finished + self.people, MAX_PARTICIPANTS))

    @property
    def changes_rule(self) -> bool:
        return self.route.method == Method.ESTIMATE and CodingSettings.of(self.project).rule != Rule.ESTIMATE

    @property
    def paused_link(self) -> Study | None:
        is_left = self.earlier and not self.link and self.earlier.study.state == Study.State.OPEN
        return self.earlier.study if self.earlier and is_left else None

    def steps(self) -> list[str]:
        """Say what choosing the route will do, a sentence or two for each step."""
        if self.is_made:
            return []
        return [*self._ending(), *self._about_words(), *self._about_design(), *self._about_link()]

    @property
    def _asked(self) -> list[int]:
        return [*self.words, *self.bridge.waiting]

    @cached_property
    def _lists(self) -> dict[int, tuple[int, int]]:
        rows = listing_words(self.project).values_list("concept", "listers", "wanted")
        return {pk: (listers, wanted) for pk, listers, wanted in rows}

    def _ending(self) -> Iterator[str]:
        if self.dropped:
            lists = counted(sum(self._lists[pk][0] for pk in self.dropped), "list")
            words = counted(len(self.dropped), "word")
            yield f"Stop asking for lists for {words} of the earlier plan. What they have is kept: {lists}."
        if self.paused_link:
            yield f"Pause the earlier plan’s link, “{self.paused_link}”."

    def _about_words(self) -> Iterator[str]:
        size, to_come = self.route.size, self.plan.words - len(self.words)
        if self.is_listing:
            asking = f"Ask {size} people to list features for"
        else:
            asking = f"Have the model propose {size} features for"
        if left := len(self._waiting) - len(self.words):
            yield (
                f"{asking} each of the first {len(self.words):,} new words that have no features. "
                f"{counted(left, 'other')} will wait."
            )
        elif self.words:
            yield f"{asking} each new word that has no features: {counted(len(self.words), 'word')}."
        if to_come:
            yield f"{asking} each word that you add from now on, up to {to_come:,}."
        if self.bridge.to_draw:
            yield (
                f"Draw {counted(self.bridge.to_draw, 'imported concept')} at random as bridge words. They are "
                "collected again among the new words, to show how the two sets compare. Their imported rows stay in "
                "the norms, but the model does not see them until you end the collection in the fitness report."
            )
        if self.bridge.waiting:
            yield f"Do the same for the {counted(len(self.bridge.waiting), 'bridge word')} drawn earlier."

    def _about_design(self) -> Iterator[str]:
        if self.changes_rule:
            yield f"Publish the lists as estimates for {self.plan.reference} people, and no longer as plain counts."
        if not self.is_listing and Design.of(self.project).show_scores:
            answers = counted(design_for_a_link(self.project).answers_needed, "answer")
            yield f"Make verifying a blind study: each proposal gets {answers}, and nobody sees a score."

    def _about_link(self) -> Iterator[str]:
        route = self.route
        each = (
            f"Each person gets {counted(route.words_each, 'word')}, for about "
            f"{counted(route.minutes_each, 'minute')} and {route.pay_each:,.2f} in pay: "
            f"{self.people * route.pay_each:,.2f} in all, before the recruiter’s fee."
        )
        places = counted(self.places, "place")
        if self.link:
            yield f"Give the link “{self.link}” {places}, of which {self.people:,} are still to be filled. {each}"
        else:
            yield f"Make a study link with {places}. {each}"
        if self.other_needs:
            lists, words = counted(sum(self.other_needs), "list"), counted(len(self.other_needs), "other word")
            yield f"Those places include the {lists} already wanted for {words}."


@transaction.atomic
def choose_route(*, project: Project, planned: ProjectPlan, method: str, size: int, by: User) -> Study:
    """Set up the words, the bridge words, the design and the link, and return the link. A repeat changes nothing."""
    lock_project(project)
    # The plan was made without the lock, since its forecast may take seconds.
    choice = Choice(project, planned._replace(bridge=bridge_words(project, planned.wishes)), method, size)
    return choice.link if choice.link and choice.is_made else _set_up(choice, by)


def _set_up(choice: Choice, by: User) -> Study:
    project, route = choice.project, choice.route
    if not choice.is_listing and active_round(project):
        raise UserError("A round is being prepared: wait until it is ready, and try again.")
    # Read before anything changes.
    dropped, places, paused = choice.dropped, choice.places, choice.paused_link
    record(project, by, f"chose the plan “{route.name}” for {counted(choice.plan.words, 'word')}")
    if dropped:
        ask_for_lists(project=project, concepts=project.concepts.filter(pk__in=dropped), listers=0, by=by)
    if paused:
        links.change_study(study=paused, by=by, state=Study.State.PAUSED)
    if choice.bridge.to_draw:
        size = project.concepts.calibrating().count() + choice.bridge.to_draw
        draw_sample(project=project, size=size, listers=route.size if choice.is_listing else 0, by=by)
    if choice.changes_rule:
        change_settings(project=project, by=by, rule=Rule.ESTIMATE)
    # After the draw, since a link's check questions must not be about bridge words.
    link = _make_link(choice, places, by)

    chosen = ChosenRoute.objects.filter(project=project).first() or ChosenRoute(project=project)
    chosen.method, chosen.size, chosen.words = route.method, route.size, choice.plan.words
    chosen.concept_ids, chosen.study, chosen.chosen_at, chosen.awaits_round = choice.words, link, timezone.now(), False
    asked = [*choice.words, *choice.bridge.waiting]
    ask_about(chosen, asked, by)
    start_planned_round(project, by, anew=asked)
    return link


def _make_link(choice: Choice, places: int, by: User) -> Study:
    rate = choice.plan.figure("hourly_rate")
    details = {"max_participants": places, "words_each": choice.route.words_each, "hourly_rate": rate}
    if choice.link:
        links.change_study(study=choice.link, by=by, **details)
        return choice.link
    name = "Planned listing" if choice.is_listing else "Planned verifying"
    checks = USUAL_ATTENTION_CHECKS
    return links.create_study(
        project=choice.project, by=by, name=name, task=choice.task, attention_checks=checks, **details
    )
