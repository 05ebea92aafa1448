"""Figures and plots of the fitness report, written as its results text writes them."""

from django import template
from django.utils.html import format_html

from norms.labels import type_name
from norms.measures.fitness.estimates import Estimate
from norms.measures.fitness.groups import Finding
from norms.measures.fitness.inputs import Group
from norms.measures.fitness.report import Fitness
from norms.measures.fitness.words import ThinWord
from publishing import paper
from publishing.fitness import plots, results

register = template.Library()
register.filter("correlation", paper.correlation)
register.filter("type_name", type_name)
register.filter("origin_of_words", results.origin_of_words)
register.filter("measured", results.measured)
register.filter("comparisons_for", Fitness.comparisons_for)
register.inclusion_tag("fitness/histograms.html", name="histograms")(plots.histograms)
register.inclusion_tag("fitness/scatter.html", name="scatter")(plots.scatter)


@register.filter
def estimate(found: Estimate | None, kind: str = "number") -> str:
    value, interval = results.estimate(found, kind)
    return format_html('{} <small class="interval">{}</small>', value, interval) if interval else value or "–"


@register.filter
def finding(found: Finding | None) -> str:
    style = {Finding.COMPARABLE: "good", Finding.UNCLEAR: ""}.get(found, "bad") if found else ""
    return format_html('<span class="badge {}">{}</span>', style, found.value) if found else ""


@register.filter
def ids(words: list[ThinWord]) -> str:
    return " ".join(str(word.id) for word in words)


@register.filter
def series(group: Group) -> str:
    return plots.SERIES[group]
