"""Measures on pages: the lists that Browse filters by them, and the part that a concept's or feature's page loads."""

import math
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django_filters import FilterSet
from django_tables2 import RequestConfig
from django_tables2 import Table as PageTable

from norms.access import Request, requires
from norms.browsing import tables
from norms.consistency import snapshot_read
from norms.formats.writers.table import Table, rounded
from norms.forms import valid
from norms.models import Project, Role
from norms.pages import PER_PAGE
from norms.project_measures import remembered_measures
from publishing.exports.formats import TableMaker
from publishing.exports.forms import measure_choices
from publishing.exports.measures import BINARY_WARNING, concept_table, feature_table
from publishing.exports.options import NO_OPTIONS

NEAREST = 8

# A measure's field, its name, its decimal places, and whether it has a binary version.
_OF_CONCEPT = [
    ("features", "Features", 0, True),
    ("non_taxonomic", "Features that are not taxonomic", 0, True),
    ("distinguishing", "Distinguishing features", 0, True),
    ("mean_distinctiveness", "Mean distinctiveness", 3, True),
    ("mean_cue_validity", "Mean cue validity", 3, False),
    ("density", "Intercorrelational density", 1, True),
    ("correlated_pairs", "Correlated feature pairs", 0, True),
]
_OF_FEATURE = [
    ("concepts", "Concepts that have it", 0, True),
    ("distinctiveness", "Distinctiveness", 3, True),
    ("summed_frequency", "Summed production frequency", 0, False),
]
_OF_BINARY_PAIR = {"concepts": 0, "distinctiveness": 3, "strength": 1}
_OF_LISTED_PAIR = {"rank": 0, "cue_validity": 3, **_OF_BINARY_PAIR}


class MeasureForm(forms.Form):
    measure = forms.CharField(widget=forms.Select)
    least = forms.FloatField(label="From", required=False, widget=forms.NumberInput({"placeholder": "From"}))
    most = forms.FloatField(label="To", required=False, widget=forms.NumberInput({"placeholder": "To"}))


@requires(Role.RESEARCHER)
def concepts(request: Request, project: Project) -> HttpResponse:
    search = tables.ConceptFilter(request.GET, tables.concept_rows(project))
    return _list(request, "Concepts", search, tables.ConceptTable, concept_table)


@requires(Role.RESEARCHER)
def features(request: Request, project: Project) -> HttpResponse:
    search = tables.FeatureFilter(request.GET, tables.feature_rows(project))
    return _list(request, "Features", search, tables.FeatureTable, feature_table)


def _list(
    request: Request, title: str, search: FilterSet, layout: type[PageTable], measured: TableMaker
) -> HttpResponse:
    """Show a list. Its measures are worked out only once someone asks to filter by one."""
    table, form = layout(search.qs), None
    if "measure" in request.GET:
        with snapshot_read():
            columns, rows = measured(request.project, NO_OPTIONS)
            measures = Table(columns, list(rows))
        if choices := measure_choices(measures):
            asked = request.GET["measure"]
            name = asked if asked in choices else next(iter(choices))
            form = MeasureForm(request.GET.dict() | {"measure": name})
            form.fields["measure"].widget.choices = list(choices.items())
            column = tables.number_column(choices[name])
            records = _within(search.qs, measures, name, valid(form))
            table = layout(records, extra_columns=[("measured", column)], order_by="-measured")
            table.empty_text = "Nothing has a value in this range."
    RequestConfig(request, paginate={"per_page": PER_PAGE}).configure(table)
    context = {"title": title, "filter": search, "table": table, "measure_form": form}
    return render(request, "browsing/list.html", context)


def _within(records: QuerySet, measures: Table, name: str, limits: dict[str, Any]) -> list[Any]:
    """Keep the records whose measure is within the limits, and give each its value as `measured`."""
    place = [column.name for column in measures.columns].index(name)
    least, most = limits["least"], limits["most"]
    values = {
        row[0]: value
        for row in measures.rows
        if (value := row[place]) is not None and (least is None or value >= least) and (most is None or value <= most)
    }
    kept = [record for record in records if record.label in values]
    for record in kept:
        record.measured = rounded(values[record.label], 3)
    return kept


@requires(Role.RESEARCHER)
def concept_measures(request: Request, project: Project, pk: int) -> HttpResponse:
    get_object_or_404(project.concepts, pk=pk)
    listed, binary = measures = remembered_measures(project)
    nearest = [kind.nearest_concepts(pk, NEAREST) for kind in measures]
    of_pairs = listed.of_pairs(pk) or binary.of_pairs(pk)
    fields = _OF_LISTED_PAIR if listed.of_concept(pk) else _OF_BINARY_PAIR
    features = project.features.in_bulk(of_pairs)
    pairs = [(features[id], [_shown(found, *field) for field in fields.items()]) for id, found in of_pairs.items()]
    context = {
        **_summary(_OF_CONCEPT, listed.of_concept(pk), binary.of_concept(pk)),
        "neighbours": _named(project.concepts.all(), nearest),
        "pairs": sorted(pairs, key=lambda pair: (_rank(of_pairs[pair[0].pk].rank), pair[0].key)),
    }
    return render(request, "measures/concept.html", context)


@requires(Role.RESEARCHER)
def feature_measures(request: Request, project: Project, pk: int) -> HttpResponse:
    feature = get_object_or_404(project.features, pk=pk)
    listed, binary = measures = remembered_measures(project)
    kept = feature.merged_into_id or pk
    context = {
        **_summary(_OF_FEATURE, listed.of_feature(kept), binary.of_feature(kept)),
        "neighbours": _named(project.features.all(), [kind.correlated_with(kept, NEAREST) for kind in measures]),
    }
    return render(request, "measures/feature.html", context)


def _summary(fields: list[tuple[str, str, int, bool]], listed: object, binary: object) -> dict[str, Any]:
    rows = [
        (name, _shown(listed, field, places), _shown(binary if has_binary else None, field, places))
        for field, name, places, has_binary in fields
    ]
    return {"rows": rows, "is_listed": bool(listed), "is_measured": bool(binary), "binary_warning": BINARY_WARNING}


def _shown(measures: object, field: str, places: int) -> str:
    value = getattr(measures, field, math.nan)
    return "–" if math.isnan(value) else f"{value:,.{places}f}"


def _rank(rank: float) -> float:
    return math.inf if math.isnan(rank) else rank


def _named(rows: QuerySet, kinds: list[dict[int, float]]) -> list[tuple[str, list[tuple[Any, float]]]]:
    """Return the listed and the binary neighbours, as far as there are any."""
    found = rows.in_bulk({pk for kind in kinds for pk in kind})
    titles = ("By production frequencies", "Binary, with verified pairs")
    return [
        (title, [(found[pk], value) for pk, value in kind.items()])
        for title, kind in zip(titles, kinds, strict=True)
        if kind
    ]
