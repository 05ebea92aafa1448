from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django_filters import FilterSet
from django_tables2 import RequestConfig, Table

from norms.access import Request, requires
from norms.browsing import tables
from norms.counts import concept_counts, feature_counts, overridden_judgements
from norms.models import Entry, Origin, Project, Role
from norms.pages import PER_PAGE, page_of
from norms.sets.listers import STANDARD_LISTERS
from norms.sets.summary import blended_concepts, side_by_side, summarise_sets

MOST_LISTED_FIRST = F("frequency").desc(nulls_last=True)


@requires(Role.RESEARCHER)
def concepts(request: Request, project: Project) -> HttpResponse:
    search = tables.ConceptFilter(request.GET, tables.concept_rows(project))
    return _list(request, "Concepts", search, tables.ConceptTable(search.qs))


@requires(Role.RESEARCHER)
def features(request: Request, project: Project) -> HttpResponse:
    search = tables.FeatureFilter(request.GET, tables.feature_rows(project))
    return _list(request, "Features", search, tables.FeatureTable(search.qs))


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
    }
    return render(request, "browsing/sets.html", context)


@requires(Role.RESEARCHER)
def history(request: Request, project: Project) -> HttpResponse:
    return render(request, "browsing/history.html", {"page": page_of(request, project.events.select_related("user"))})


def _in_order(entries: QuerySet[Entry], last: str = "pk") -> QuerySet[Entry]:
    shown = entries.select_related("feature", "norm_set", "judgement__feature__merged_into", "judgement__norm_set")
    return shown.order_by("origin", "-is_true", MOST_LISTED_FIRST, last)


def _list(request: Request, title: str, search: FilterSet, table: Table) -> HttpResponse:
    RequestConfig(request, paginate={"per_page": PER_PAGE}).configure(table)
    return render(request, "browsing/list.html", {"title": title, "filter": search, "table": table})
