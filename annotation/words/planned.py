"""New words take the route that the project has chosen, whether they were added before the choice or after it."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import ChosenRoute, Proposal, Round, Study
from annotation.tasks.listing.words import ask_for_lists
from annotation.tasks.verifying.rounds.actions import active_round, start_round
from modelling.models import Setup
from modelling.planning.routes import Method, route_name
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Entry, Project
from norms.projects.actions import lock_project


def chosen_route(project: Project) -> ChosenRoute | None:
    """Return the route that the project follows. It ends when its link is closed."""
    routes = ChosenRoute.objects.filter(project=project).select_related("study__project")
    return routes.exclude(study__state=Study.State.CLOSED).first()


def waiting_words(project: Project) -> list[int]:
    """Return the ids of the new words that have no features yet, oldest first."""
    has_features = Exists(Entry.objects.filter(concept=OuterRef("pk"), is_true=True))
    return list(_new_words(project).filter(~has_features).order_by("pk").values_list("pk", flat=True))


def room_in(chosen: ChosenRoute) -> int:
    """Count the words that are still to be added. A withdrawn word leaves its place to another."""
    active = set(_new_words(chosen.project).values_list("pk", flat=True))
    return max(0, chosen.words - len(active.intersection(chosen.concept_ids)))


def take_added_words(project: Project, added: Collection[Concept], by: User | None) -> list[str]:
    """Set just-added words on the chosen route, and return what to tell the user. The caller holds the project's lock.

    Words beyond the planned number are left out, since the link's places would be spread too thinly over all.
    """
    if not added or (chosen := chosen_route(project)) is None:
        return []
    new = sorted({concept.pk for concept in added}.difference(chosen.concept_ids))
    taken, notes = new[: room_in(chosen)], []
    if taken:
        chosen.concept_ids += taken
        ask_about(chosen, taken, by)
        name = route_name(chosen.method, chosen.size).lower()
        notes.append(f"The plan takes {counted(len(taken), 'word')} on its route: {name}.")
    if left := len(new) - len(taken):
        notes.append(
            f"The plan is for {counted(chosen.words, 'word')}, so nothing is asked about {left:,} of these yet: "
            "choose a route for more words on the Plan page."
        )
    return notes


def ask_about(chosen: ChosenRoute, concept_ids: Collection[int], by: User | None) -> None:
    """Ask for these words' lists, or have a round start for them, and store the route."""
    if chosen.method == Method.VERIFY:
        chosen.awaits_round = bool(chosen.concept_ids)
    elif concept_ids:
        concepts = chosen.project.concepts.filter(pk__in=concept_ids)
        ask_for_lists(project=chosen.project, concepts=concepts, listers=chosen.size, by=by)
    chosen.save()


def start_planned_rounds() -> None:
    """Start the rounds that planned words wait for, each once no other is under way."""
    for chosen in ChosenRoute.objects.filter(awaits_round=True).select_related("project"):
        if active_round(chosen.project):
            continue
        try:
            start_planned_round(chosen.project, by=None)
        except UserError as error:
            ChosenRoute.objects.filter(pk=chosen.pk).update(awaits_round=False)
            record(chosen.project, None, f"could not start the plan’s round: {error}")


@transaction.atomic
def start_planned_round(project: Project, by: User | None, *, anew: Collection[int] = ()) -> None:
    """Propose for the route's words and bridge words that have had no questions, and `anew` for these."""
    lock_project(project)
    chosen = ChosenRoute.objects.filter(project=project, awaits_round=True).first()
    if chosen is None or active_round(project):
        return
    ChosenRoute.objects.filter(pk=chosen.pk).update(awaits_round=False)
    unasked = ~Exists(Proposal.objects.filter(concept=OuterRef("pk"), abandoned=False))
    words = project.concepts.active().filter(Q(pk__in=chosen.concept_ids) | Q(calibrating=True))
    words = words.filter(unasked | Q(pk__in=anew))
    if ids := list(words.order_by("pk").values_list("pk", flat=True)):
        # A model that has learnt a bridge word's imported rows may not propose for it.
        retrain = Setup.of(project).run is None or words.filter(calibrating=True).exists()
        choices: dict[str, Any] = {"words": ids, "per_word": chosen.size, "order": Round.Order.CONFIDENT}
        start_round(project=project, by=by, retrain=retrain, min_confidence=0, until_true=0, **choices)


def _new_words(project: Project) -> QuerySet[Concept]:
    return project.concepts.active().filter(added=True)
