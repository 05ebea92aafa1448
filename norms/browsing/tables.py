"""The searchable tables of concepts and features."""

from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import Q, QuerySet

from norms.counts import with_concept_counts, with_feature_counts
from norms.labels import label_key, type_name
from norms.models import Project


def concept_rows(project: Project) -> QuerySet:
    return with_concept_counts(project.concepts.active())


def feature_rows(project: Project) -> QuerySet:
    return with_feature_counts(project.features.in_norms())


def number_column(title: str) -> tables.Column:
    return tables.Column(title, attrs={"cell": {"class": "number"}}, initial_sort_descending=True)


def wide_column(**options: Any) -> tables.Column:
    return tables.Column(attrs={"cell": {"class": "wide-only muted"}}, default="", **options)


def search_box(placeholder: str) -> filters.CharFilter:
    return filters.CharFilter(
        method="search", label=placeholder, widget=forms.SearchInput({"placeholder": placeholder})
    )


class ConceptTable(tables.Table):
    key = tables.Column("Concept", linkify=True)
    definition = wide_column(orderable=False)
    listed = number_column("Listed features")
    verified = number_column("Verified true")

    class Meta:
        order_by = "key"
        empty_text = "No concept matches. Try other letters, or add it as a new word."

    def render_key(self, record: object) -> str:
        return str(record)


class FeatureTable(tables.Table):
    wording = tables.Column("Feature", linkify=True)
    label = wide_column()
    type = wide_column()
    listed = number_column("Listed for")
    verified = number_column("Verified for")

    class Meta:
        order_by = "wording"
        empty_text = "No feature matches. Try other letters."

    def render_type(self, value: str) -> str:
        return type_name(value)

    def render_wording(self, record: Any) -> str:
        return f"{record}{' (merged)' if record.merged_into_id else ' (retired)' if record.retired else ''}"


class ConceptFilter(filters.FilterSet):
    q = search_box("Search concepts")
    added = filters.ChoiceFilter(
        label="Kind", empty_label="All", choices=[(False, "From the imported norms"), (True, "New words")]
    )

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(key__contains=label_key(text))


class FeatureFilter(filters.FilterSet):
    q = search_box("Search features")
    type = filters.ChoiceFilter(label="Type", empty_label="All types")

    def __init__(self, data: Any, queryset: QuerySet) -> None:
        super().__init__(data, queryset)
        types = queryset.exclude(type="").order_by("type").values_list("type", flat=True).distinct()
        self.filters["type"].extra["choices"] = [(name, type_name(name)) for name in types]

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(Q(key__contains=label_key(text)) | Q(wording__icontains=text))
