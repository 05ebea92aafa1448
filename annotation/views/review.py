"""Judging the answers: quality, raters, disputes and single pairs."""

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.actions import raters
from annotation.actions.assessing import current_assessment
from annotation.actions.verdicts import rule_on
from annotation.forms.study import ExclusionForm, RulingForm
from annotation.models import Reason, Vote
from annotation.quality.raters import rater_rows
from annotation.rule import State
from norms.access import Request, requires
from norms.models import Project, Role
from norms.paging import page_of
from norms.templatetags.plots import Line


@requires(Role.RESEARCHER)
def quality(request: Request, project: Project) -> HttpResponse:
    assessment = current_assessment(project)
    report = assessment.report
    context = {
        "assessment": assessment,
        "report": report,
        "page": page_of(request, report.get("rows", [])),
        "curves": [Line(model, points, dots=True) for model, points in report.get("acceptance", {}).items()],
    }
    return render(request, "review/quality.html", context)


@requires(Role.RESEARCHER)
def rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    context = {
        "rater": rater,
        "row": next(iter(rater_rows(project, pk=pk)), None),
        "unknown_words": rater.leases.filter(word_unknown=True).count(),
        "page": page_of(request, rater.votes.standing().select_related("proposal").order_by("-pk")),
    }
    return render(request, "review/rater.html", context)


@requires(Role.RESEARCHER)
@require_POST
def exclude_rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    raters.set_excluded(rater=rater, by=request.user, **ExclusionForm(request.POST).checked())
    messages.success(request, "The verdicts have been worked out again.")
    return redirect(rater)


@requires(Role.ADMIN)
@require_POST
def erase_rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    raters.withdraw_data(rater=rater, by=request.user)
    messages.success(request, f"The data of {rater} is erased, and the verdicts have been worked out again.")
    return redirect("quality", project.slug)


@requires(Role.RESEARCHER)
def disputes(request: Request, project: Project) -> HttpResponse:
    pairs = project.proposals.filter(state=State.DISPUTED).select_related("concept", "feature").order_by("pk")
    votes = Prefetch("votes", Vote.objects.counted().select_related("rater__user").order_by("pk"))
    return render(request, "review/disputes.html", {"page": page_of(request, pairs.prefetch_related(votes), 20)})


@requires(Role.RESEARCHER)
def pair(request: Request, project: Project, concept: int, feature: int) -> HttpResponse:
    proposal = get_object_or_404(project.proposals, concept=concept, feature=feature)
    context = {
        "proposal": proposal,
        "is_check": proposal.reason == Reason.CHECK,
        "votes": proposal.votes.select_related("rater__user").order_by("pk"),
        "rulings": proposal.rulings.select_related("user").order_by("pk"),
    }
    return render(request, "review/pair.html", context)


@requires(Role.RESEARCHER)
@require_POST
def rule(request: Request, project: Project, pk: int) -> HttpResponse:
    proposal = get_object_or_404(project.proposals.exclude(reason=Reason.CHECK), pk=pk)
    rule_on(proposal=proposal, by=request.user, **RulingForm(request.POST).checked())
    messages.success(request, f"Your ruling on “{proposal}” is recorded.")
    if "from_queue" in request.POST:
        return redirect("disputes", project.slug)
    return redirect("pair", project.slug, proposal.concept_id, proposal.feature_id)
