"""The coding screen, for one word or for the queue, and the calls that its script makes."""

from typing import Any

from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation.coding import decisions, queue
from annotation.coding.codebook import feature_types, holders_of, search_codebook
from annotation.coding.forms import DecisionForm, OptionsForm, QueueForm
from annotation.coding.groups import (
    DISCARDED,
    UNCODED,
    Group,
    Status,
    WordGroups,
    answers_with,
    waiting_write_ins,
    word_groups,
)
from annotation.coding.words import coding_words, coverage_of
from annotation.likeness import similar_features
from annotation.models import CodingJob
from modelling.coder.records import MAY_MEAN_THE_SAME
from norms.access import Request, requires
from norms.errors import UserError
from norms.labels import MAX_LABEL_LENGTH
from norms.models import Concept, Project, Role

OPTIONS = 6
RIVALS_SHOWN = 3
ALTERNATIVES_SHOWN = 3


@requires(Role.RESEARCHER)
@ensure_csrf_cookie
def screen(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts.active(), pk=pk)
    return _show(request, "coding/screen.html", _word_context(concept), next_word=_next_word(concept))


@requires(Role.RESEARCHER)
@ensure_csrf_cookie
def queue_screen(request: Request, project: Project) -> HttpResponse:
    return _show(request, "coding/queue.html", _queue_context(request, request.GET))


@requires(Role.RESEARCHER)
@require_POST
def decide(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts.active(), pk=pk)
    form = DecisionForm(request.POST)
    sent = form.checked()
    who: dict[str, Any] = {"concept": concept, "by": request.user}
    feature = get_object_or_404(project.features, pk=sent["feature"]) if sent["feature"] else None
    match sent["action"]:
        case "accept":
            notes = decisions.accept(items=form.items(), **who)
        case "discard":
            notes = decisions.move(items=form.items(), to=None, **who)
        case "move":
            notes = decisions.move(items=form.items(), to=feature or sent["wording"], **who)
        case "also":
            notes = decisions.also_code(items=form.items(), to=feature or sent["wording"], **who)
        case "rename":
            renamed = get_object_or_404(project.features, pk=sent["feature"])
            notes = decisions.rename(feature=renamed, wording=sent["wording"], type=sent["type"], **who)
        case "resplit":
            notes = decisions.split_again(answer_id=sent["answer"], parts=sent["parts"].splitlines(), **who)
        case _:
            notes = decisions.undo(step_id=sent["step"], **who)
    if "queue" not in request.POST:
        return _reply(request, _word_context(concept), notes)
    return _reply(request, _queue_context(request, request.POST, concept if sent["action"] == "undo" else None), notes)


@requires(Role.RESEARCHER)
def feature_options(request: Request, project: Project) -> HttpResponse:
    """Offer the features that hold what is typed, then those nearest in meaning, and say which words have each."""
    sent = OptionsForm(request.GET).checked()
    typed = sent["q"][:MAX_LABEL_LENGTH]
    found = search_codebook(project, typed, OPTIONS)
    if typed and len(found) < OPTIONS:
        found += similar_features(project, [typed], OPTIONS)[0]
    features = {each.pk: each.wording for each in list(dict.fromkeys(found))[:OPTIONS]}
    shown = project.features.filter(pk__in=sent["shown"]).values_list("pk", flat=True)
    holders = holders_of({*features, *shown}, but=project.concepts.filter(pk=sent["word"]).first())
    return JsonResponse({"features": list(features.items()), "holders": holders})


@requires(Role.RESEARCHER)
def answers_behind(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts.active(), pk=pk)
    return JsonResponse({"answers": answers_with(concept, request.GET.get("text", ""))})


def _show(request: Request, template: str, context: dict[str, Any], **more: Any) -> HttpResponse:
    if not request.accepts("text/html"):
        return _reply(request, context, [])
    page = {
        "types": feature_types(request.project),
        "job": CodingJob.objects.filter(project=request.project).first(),
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }
    return render(request, template, context | page | more)


def _reply(request: Request, context: dict[str, Any], notes: list[str]) -> JsonResponse:
    return JsonResponse({"html": render_to_string(context["part"], context, request), "notes": notes})


def _word_context(concept: Concept) -> dict[str, Any]:
    found = word_groups(concept)
    sections: dict[Status, list[dict[str, Any]]] = {status: [] for status in Status}
    for row in _rows(concept, found).values():
        sections[row["group"].status].append(row)
    return {
        "part": "coding/groups.html",
        "concept": concept,
        "found": found,
        "sections": sections,
        "uncoded_rows": [[text] for text in found.uncoded],
        "coverage": coverage_of(found),
        "last_step": decisions.last_step(concept),
        "ids": {"discarded": DISCARDED, "uncoded": UNCODED},
    }


def _queue_context(request: Request, sent: QueryDict, back_to: Concept | None = None) -> dict[str, Any]:
    """Stay with the group in view until it is decided. After an undo, go back to that word."""
    project, place = request.project, QueueForm(sent).checked()
    queued = queue.queued_groups(project)
    current = queued.filter(concept=back_to) if back_to else queued.filter(pk=place["focus"])
    item = current.first() or queue.next_group(project, request.user, place["skipped"])
    context = {
        "part": "coding/queue_item.html",
        "left": queue.work_left(project),
        "last_step": queue.own_last_step(project, request.user),
    }
    if item is None:
        return context
    found = word_groups(item.concept)
    rows = _rows(item.concept, found)
    if (row := rows.get(item.feature_id)) is None:
        raise UserError("Someone has just changed the next group: load the page again.")
    group: Group = row["group"]
    rivals = [rows[int(rival.label)] for rival in group.rivals[:RIVALS_SHOWN] if rival.probability >= MAY_MEAN_THE_SAME]
    in_view = {rival["feature"].pk for rival in rivals}
    alternatives = [option for option in row["alternatives"] if option[0] not in in_view][:ALTERNATIVES_SHOWN]
    holders = holders_of([item.feature_id, *(pk for pk, _ in alternatives)], but=item.concept)
    return context | {
        "item": item,
        "concept": item.concept,
        "found": found,
        "row": row,
        "rows": rows.values(),
        "rivals": rivals,
        "holders": holders[item.feature_id],
        "alternatives": [(pk, wording, holders[pk]) for pk, wording in alternatives],
    }


def _rows(concept: Concept, found: WordGroups) -> dict[int, dict[str, Any]]:
    """Return each group with its feature and the coder's next choices, by feature id."""
    ids = {pk for group in found.groups for pk in (group.feature_id, *group.hint.alternatives)}
    wanted = concept.project.features.unmerged().filter(pk__in=ids)
    features, in_norms = wanted.in_bulk(), set(wanted.in_norms().values_list("pk", flat=True))
    return {
        group.feature_id: {
            "group": group,
            "feature": features[group.feature_id],
            "is_new": group.feature_id not in in_norms,
            "alternatives": [
                (pk, features[pk].wording)
                for pk in group.hint.alternatives
                if pk in features and pk != group.feature_id
            ],
        }
        for group in found.groups
        if group.feature_id in features  # unless it was merged just now
    }


def _next_word(concept: Concept) -> Concept | None:
    """Return the next in alphabetical order that has groups to check, starting again after the last."""
    unfinished = coding_words(concept.project_id).filter(groups_to_check__gt=0).values("concept")
    written_in = waiting_write_ins().filter(concept__project=concept.project_id).values("concept")
    others = Concept.objects.filter(Q(pk__in=unfinished) | Q(pk__in=written_in)).exclude(pk=concept.pk).order_by("key")
    return others.filter(key__gt=concept.key).first() or others.first()
