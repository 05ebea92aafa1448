import re
from collections import defaultdict

from django.contrib import messages
from django.db.models import F, Q
from django.http import HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.words.lookalikes import ConceptIndex
from annotation.words.matches import (
    Decisions,
    answered_matches,
    decide_matches,
    plain_matches,
    take_back,
    waiting_matches,
)
from norms.access import Request, requires
from norms.formats.report import counted
from norms.models import Concept, Entry, Project, Role
from norms.pages import next_page, page_of

_PER_PAGE = 100
_FEATURES_SHOWN = 5


@requires(Role.RESEARCHER)
def word_matches(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        decisions = _decisions(project, request.POST)
        if not decisions:
            messages.warning(request, "Nothing was decided: choose an answer for at least one word.")
            return redirect("word-matches", project.slug)
        added = decide_matches(project=project, decisions=decisions, by=request.user)
        messages.success(request, f"Decided {counted(len(decisions), 'word')}: {len(added):,} added in a new sense.")
        if back := next_page(request):
            return HttpResponseRedirect(back)
        return redirect("word-matches" if waiting_matches(project).exists() else "words", project.slug)
    page = page_of(request, waiting_matches(project), _PER_PAGE)
    index = ConceptIndex.of(project)
    candidates = {match: index.candidates(match) for match in page}
    features = _commonest_features([concept for found in candidates.values() for concept in found])
    rows = [(match, [(concept, features[concept.pk]) for concept in found]) for match, found in candidates.items()]
    query = request.GET.get("q", "").strip()
    answered = answered_matches(project).filter(Q(word__icontains=query) | Q(sense__icontains=query))
    context = {"page": page, "rows": rows, "plain": len(plain_matches(project)) if rows else 0, "query": query}
    context["back"] = next_page(request)
    context |= {"answered": answered[:_PER_PAGE], "more_answered": answered.count() > _PER_PAGE}
    return render(request, "words/word_matches.html", context)


@require_POST
@requires(Role.RESEARCHER)
def take_back_match(request: Request, project: Project, pk: int) -> HttpResponse:
    match = get_object_or_404(project.word_matches, pk=pk)
    take_back(match=match, by=request.user)
    messages.success(request, f"Took back the answer about “{match}”. It waits for a new one.")
    return redirect("word-matches", project.slug)


def _decisions(project: Project, form: QueryDict) -> Decisions:
    if form.get("all") == "same":
        return plain_matches(project)
    waiting = waiting_matches(project).values_list("pk", flat=True)
    if form.get("all") == "different":
        return dict.fromkeys(waiting)
    answers = {pk: form.get(f"match-{pk}", "") for pk in waiting}
    return {
        pk: int(said) if said != "different" else None
        for pk, said in answers.items()
        if re.fullmatch(r"different|\d{1,18}", said)
    }


def _commonest_features(concepts: list[Concept]) -> dict[int, list[str]]:
    """Return each concept's main features, which show its sense if it has no definition."""
    entries = Entry.objects.filter(concept__in=concepts, is_true=True).order_by(
        F("frequency").desc(nulls_last=True), "pk"
    )
    features: dict[int, list[str]] = defaultdict(list)
    for concept, wording in entries.values_list("concept", "feature__wording"):
        if len(features[concept]) < _FEATURES_SHOWN and wording not in features[concept]:
            features[concept].append(wording)
    return features
