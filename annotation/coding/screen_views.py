"""The coding screen: one word's groups of answers, and the calls that its script makes."""

from typing import Any

from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation.coding import decisions
from annotation.coding.codebook import feature_types, search_codebook
from annotation.coding.forms import DecisionForm
from annotation.coding.groups import DISCARDED, UNCODED, Status, waiting_write_ins, word_groups
from annotation.coding.words import coding_words, coverage_of
from annotation.likeness import similar_features
from annotation.models import CodingJob
from norms.access import Request, requires
from norms.labels import MAX_LABEL_LENGTH
from norms.models import Concept, Project, Role

OPTIONS = 6


@requires(Role.RESEARCHER)
@ensure_csrf_cookie
def screen(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts.active(), pk=pk)
    if not request.accepts("text/html"):
        return _reply(request, concept, [])
    context = {
        **_groups(concept),
        "next_word": _next_word(concept),
        "types": feature_types(project),
        "job": CodingJob.objects.filter(project=project).first(),
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }
    return render(request, "coding/screen.html", context)


@requires(Role.RESEARCHER)
@require_POST
def decide(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts.active(), pk=pk)
    form = DecisionForm(request.POST)
    sent, by = form.checked(), request.user
    feature = get_object_or_404(project.features, pk=sent["feature"]) if sent["feature"] else None
    match sent["action"]:
        case "accept":
            notes = decisions.accept(concept=concept, items=form.items(), by=by)
        case "discard":
            notes = decisions.move(concept=concept, items=form.items(), to=None, by=by)
        case "move":
            notes = decisions.move(concept=concept, items=form.items(), to=feature or sent["wording"], by=by)
        case "also":
            notes = decisions.also_code(concept=concept, items=form.items(), to=feature or sent["wording"], by=by)
        case "rename":
            renamed = get_object_or_404(project.features, pk=sent["feature"])
            notes = decisions.rename(
                concept=concept, feature=renamed, wording=sent["wording"], type=sent["type"], by=by
            )
        case _:
            notes = decisions.undo(concept=concept, step_id=sent["step"], by=by)
    return _reply(request, concept, notes)


@requires(Role.RESEARCHER)
def feature_options(request: Request, project: Project) -> HttpResponse:
    """The features that hold what is typed, and then those nearest to it in meaning."""
    typed = request.GET.get("q", "").strip()[:MAX_LABEL_LENGTH]
    found = search_codebook(project, typed, OPTIONS)
    if typed and len(found) < OPTIONS:
        found += similar_features(project, [typed], OPTIONS)[0]
    return JsonResponse({"features": [[each.pk, each.wording] for each in list(dict.fromkeys(found))[:OPTIONS]]})


def _reply(request: Request, concept: Concept, notes: list[str]) -> JsonResponse:
    return JsonResponse({"html": render_to_string("coding/groups.html", _groups(concept), request), "notes": notes})


def _groups(concept: Concept) -> dict[str, Any]:
    found = word_groups(concept)
    ids = {pk for group in found.groups for pk in (group.feature_id, *group.hint.alternatives)}
    features = concept.project.features.in_bulk(ids)
    in_norms = set(concept.project.features.filter(pk__in=ids).in_norms().values_list("pk", flat=True))
    rows: dict[Status, list[dict[str, Any]]] = {status: [] for status in Status}
    for group in found.groups:
        alternatives = [[pk, features[pk].wording] for pk in group.hint.alternatives if pk in features]
        about = {"feature": features[group.feature_id], "is_new": group.feature_id not in in_norms}
        rows[group.status].append({"group": group, "alternatives": alternatives, **about})
    return {
        "concept": concept,
        "found": found,
        "sections": rows,
        "uncoded_rows": [[text] for text in found.uncoded],
        "coverage": coverage_of(found),
        "last_step": decisions.last_step(concept),
        "ids": {"discarded": DISCARDED, "uncoded": UNCODED},
    }


def _next_word(concept: Concept) -> Concept | None:
    """The next in alphabetical order that has groups to check or to accept, starting again after the last."""
    unfinished = coding_words(concept.project_id).exclude(groups_to_check=0, groups_sure=0).values("concept")
    written_in = waiting_write_ins().filter(concept__project=concept.project_id).values("concept")
    others = Concept.objects.filter(Q(pk__in=unfinished) | Q(pk__in=written_in)).exclude(pk=concept.pk).order_by("key")
    return others.filter(key__gt=concept.key).first() or others.first()
