from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.models import Reason
from annotation.rule import VERDICTS
from annotation.tasks.listing.words import MAX_LISTERS, listing_words
from modelling.estimation.bridging import FEWEST_WORDS_TO_EQUATE
from norms.access import Request, requires
from norms.formats.limits import MAX_WORDS
from norms.formats.report import counted
from norms.formats.word_pairs import parse_ratings
from norms.forms import ActionForm, Id
from norms.measures.fitness.agreement import Procedure
from norms.measures.fitness.estimates import FEWEST_WORDS
from norms.measures.fitness.report import Fitness
from norms.measures.fitness.words import ALIKE_COSINE
from norms.models import Project, Role
from norms.pages import page_of
from publishing.fitness import actions, calibration
from publishing.fitness.calibration import MOST_DRAWN, calibration_status
from publishing.fitness.plots import paper_figure
from publishing.fitness.reports import latest_figures
from publishing.fitness.results import differences, groups_to_print, results, told_apart
from publishing.paper import as_markdown

NAMED_ON_THE_REPORT = 8


@requires(Role.RESEARCHER)
def report(request: Request, project: Project) -> HttpResponse:
    context = _figures(request, project) | _calibration(project)
    context |= {"ratings_form": RatingsForm(), "rating_files": project.similarity_ratings.only("name", "project")}
    context["has_block_verdicts"] = project.proposals.filter(state__in=VERDICTS, reason=Reason.BLOCK).exists()
    if fitness := context["fitness"]:
        context |= {
            "findings": [(summary, differences(fitness, summary)) for summary in fitness.compared_groups],
            "told_apart": told_apart(fitness.classification) if fitness.classification else "",
            "blocks": results(fitness),
            "text": as_markdown(results(fitness)),
            "fewest_words": FEWEST_WORDS,
            "widest_type": max((own.mean for one in fitness.types for own in one.groups), default=100),
            "thin_words": fitness.thin.words[:NAMED_ON_THE_REPORT] if fitness.thin else [],
            "alike_pairs": fitness.alike.pairs[:NAMED_ON_THE_REPORT],
            **_words(project, fitness),
        }
    return render(request, "fitness/report.html", context)


@requires(Role.RESEARCHER)
def figure(request: Request, project: Project) -> HttpResponse:
    fitness = latest_figures(project, renew=False).fitness
    if not (fitness and groups_to_print(fitness)):
        raise Http404
    return HttpResponse(paper_figure(fitness), "image/png")


@requires(Role.RESEARCHER)
def word_list(request: Request, project: Project, kind: str) -> HttpResponse:
    context = _figures(request, project)
    if not (fitness := context["fitness"]):
        return redirect("fitness", project.slug)
    page = page_of(request, fitness.alike.pairs if kind == "alike" else fitness.thin.words if fitness.thin else [])
    shown = {"page": page, "thin_words": page, "alike_pairs": page, "part": f"fitness/{kind}.html"}
    return render(request, "fitness/words.html", context | _words(project, fitness) | shown)


@require_POST
@requires(Role.ADMIN)
def more_lists(request: Request, project: Project) -> HttpResponse:
    words = actions.ask_for_more_lists(project=project, ids=WordsForm(request.POST).checked()["words"], by=request.user)
    messages.success(request, f"More people will be asked to list {counted(words, 'word')}.")
    return redirect("listing", project.slug)


@require_POST
@requires(Role.ADMIN)
def more_questions(request: Request, project: Project) -> HttpResponse:
    actions.ask_more_questions(project=project, ids=WordsForm(request.POST).checked()["words"], by=request.user)
    return redirect("rounds", project.slug)


@require_POST
@requires(Role.ADMIN)
def draw_sample(request: Request, project: Project) -> HttpResponse:
    drawn = calibration.draw_sample(project=project, by=request.user, **DrawForm(request.POST).checked())
    messages.success(request, f"Drew {counted(len(drawn), 'concept')}. From now on they are treated as new words.")
    return _back(project)


@require_POST
@requires(Role.ADMIN)
def end_calibration(request: Request, project: Project) -> HttpResponse:
    if ended := calibration.end_calibration(project=project, by=request.user):
        messages.success(request, f"The imported rows of {counted(ended, 'concept')} are back in training.")
    return _back(project)


@require_POST
@requires(Role.RESEARCHER)
def add_ratings(request: Request, project: Project) -> HttpResponse:
    file = RatingsForm(request.POST, request.FILES).checked()["file"]
    ratings = parse_ratings(file.read())
    actions.add_ratings(project=project, name=file.name, pairs=ratings.pairs, by=request.user)
    for warning in ratings.warnings:
        messages.warning(request, warning)
    return _back(project, "#ratings")


@require_POST
@requires(Role.RESEARCHER)
def remove_ratings(request: Request, project: Project, pk: int) -> HttpResponse:
    actions.remove_ratings(project=project, pk=pk, by=request.user)
    return _back(project, "#ratings")


def _back(project: Project, anchor: str = "") -> HttpResponse:
    return redirect(reverse("fitness", args=[project.slug]) + anchor)


def _figures(request: Request, project: Project) -> dict[str, Any]:
    # A page that is waiting for figures starts no more work, or it would never stop while people answer.
    figures = latest_figures(project, renew=not request.htmx)
    return {"figures": figures, "fitness": figures.fitness, "alike_cosine": ALIKE_COSINE}


def _words(project: Project, fitness: Fitness) -> dict[str, Any]:
    being_listed = listing_words(project).filter(wanted__gt=F("listers"))
    return {
        "can_equate": _can_equate(fitness),
        "alike_ids": " ".join(map(str, fitness.alike.word_ids)),
        "being_listed": set(being_listed.values_list("concept", flat=True)),
    }


def _can_equate(fitness: Fitness) -> bool:
    """Whether publishing again, as estimates and with equating, may move the threshold."""
    if fitness.estimation:
        return bool(fitness.estimation.bridge and fitness.estimation.bridge.shows_a_difference)
    listed = (one.concepts for one in fitness.calibration if one.procedure == Procedure.LISTED)
    return sum(listed) >= FEWEST_WORDS_TO_EQUATE


def _calibration(project: Project) -> dict[str, Any]:
    status = calibration_status(project)
    size = min(status.largest_size, max(calibration.USUAL_SIZE, status.calibrating + 10))
    form = DrawForm(initial={"size": size, "listers": calibration.usual_listers(project)})
    return {"sample": status, "draw_form": form if size > status.calibrating else None}


class WordsForm(ActionForm):
    """The ids come in one field, since there may be more of them than a request may have fields."""

    words = forms.CharField()

    def clean_words(self) -> list[int]:
        return [Id().clean(text) for text in self.cleaned_data["words"].split(maxsplit=MAX_WORDS)]


class DrawForm(ActionForm):
    size = forms.IntegerField(
        label="Concepts in the sample",
        min_value=1,
        max_value=MOST_DRAWN,
        help_text="With 30, a correlation of .80 has an interval from .62 to .90.",
    )
    listers = forms.IntegerField(
        label="People to list each",
        min_value=0,
        max_value=MAX_LISTERS,
        required=False,
        help_text="Give them what your new words get. With 0 they are only verified.",
    )


class RatingsForm(ActionForm):
    file = forms.FileField(
        label="A file of ratings",
        help_text="Two words and a rating in each row, as CSV, text or Excel. A higher rating means more alike.",
    )
