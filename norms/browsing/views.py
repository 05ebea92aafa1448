from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from norms.access import Request, requires
from norms.counts import concept_counts, feature_counts, overridden_judgements
from norms.models import Entry, Origin, Project, Role
from norms.pages import page_of
from norms.sets.listers import STANDARD_LISTERS
from norms.sets.summary import blended_concepts, side_by_side, summarise_sets

MOST_LISTED_FIRST = Coalesce("estimate", "frequency").desc(nulls_last=True)


@requires(Role.RESEARCHER)
def concept(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    entries = list(_in_order(Entry.objects.current(project).filter(concept=concept)))
    listed = [entry for entry in entries if entry.origin == Origin.LISTED]
    unlisted = [entry for entry in entries if entry.origin == Origin.VERIFIED]
    standing = concept.in_sets.filter(stands=True).order_by("pk").last()
    context = {
        "concept": concept,
        "counts": concept_counts([concept])[concept.pk],
        "listed": listed,
        "listers": standing and standing.listers,
        "reference": standing.reference_listers
        if standing and standing.reference_listers != standing.listers
        else None,
        "lists": 0 if listed else concept.lists.count(),
        "verified": [entry.judgement for entry in unlisted if entry.is_true],
        "rejected": [entry.judgement for entry in unlisted if not entry.is_true],
        "on_listed": [entry.judgement for entry in listed if entry.judgement],
        "overridden": overridden_judgements(project).filter(concept=concept).select_related("feature__merged_into"),
        "sources": dict.fromkeys(entry.norm_set for entry in entries if entry.norm_set),
        "conflicts": {entry.feature_id for entry in listed if entry.judgement and not entry.judgement.is_true},
        "comparison": side_by_side(concept),
    }
    return render(request, "browsing/concept.html", context)


@requires(Role.RESEARCHER)
def feature(request: Request, project: Project, pk: int) -> HttpResponse:
    feature = get_object_or_404(project.features, pk=pk)
    entries = Entry.objects.current(project).filter(feature=feature).select_related("concept")
    context = {
        "feature": feature,
        "duplicates": list(feature.duplicates.all()),
        "page": page_of(request, _in_order(entries, "concept__key")),
        "counts": feature_counts(feature),
    }
    return render(request, "browsing/feature.html", context)


@requires(Role.RESEARCHER)
def norm_sets(request: Request, project: Project) -> HttpResponse:
    context = {
        "sets": summarise_sets(project),
        "blended": blended_concepts(project).count(),
        "standard_listers": STANDARD_LISTERS,
        "other_files": project.sources.with_data().filter(normset=None).defer("report").order_by("pk"),
        "suggesters": project.suggestion_sources.filter(kind__in=["file", "project"]).order_by("pk"),
    }
    return render(request, "browsing/sets.html", context)


@requires(Role.RESEARCHER)
def history(request: Request, project: Project) -> HttpResponse:
    return render(request, "browsing/history.html", {"page": page_of(request, project.events.select_related("user"))})


def _in_order(entries: QuerySet[Entry], last: str = "pk") -> QuerySet[Entry]:
    shown = entries.select_related(
        "feature", "norm_set", "listing", "judgement__feature__merged_into", "judgement__norm_set"
    )
    return shown.order_by("origin", "-is_true", MOST_LISTED_FIRST, last)
