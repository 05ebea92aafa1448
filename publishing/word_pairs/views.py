from itertools import islice
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render

from norms.access import Request, requires
from norms.consistency import one_moment
from norms.models import Entry, Project, Role
from publishing.exports import ExportOptions
from publishing.exports.measures import BINARY_WARNING
from publishing.exports.stimuli import concept_pairs, cosine_range, values_of
from publishing.exports.views import download_of
from publishing.word_pairs.forms import PairsForm

SHOWN = 50


@requires(Role.RESEARCHER)
def word_pairs(request: Request, project: Project) -> HttpResponseBase:
    if request.method != "POST":
        form = PairsForm(project, {"values": values_of(project, ExportOptions())})
    else:
        form = PairsForm(project, request.POST, request.FILES)
    if form.is_valid() and "download" in request.POST:
        return download_of(project, "pairs", form.options)
    context = {"form": form, "has_norms": Entry.objects.filter(concept__project=project).exists()}
    return render(
        request, "word_pairs/pairs.html", context | (_found(project, form.options) if form.is_valid() else {})
    )


def _found(project: Project, options: ExportOptions) -> dict[str, Any]:
    with one_moment():
        pairs = concept_pairs(project, options)
    if options.pairs:
        rows = (pair for pair, _ in pairs.of_list(options.pairs, cosine_range(options)))
        shown = list(islice(rows, SHOWN))
        total = len(shown) + sum(1 for _ in rows)
    else:
        total, shown = pairs.closest(cosine_range(options), SHOWN)
    return {
        "options": options,
        "total": total,
        "pairs": shown,
        "warnings": pairs.warnings(options.pairs),
        "binary_warning": BINARY_WARNING * (options.values == "binary"),
    }
