"""A researcher's pages about verdicts: disputes, one pair's votes, and the raters' quality."""

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Reason, Vote
from annotation.tasks.verifying.forms import RulingForm
from annotation.tasks.verifying.quality.summary import current_assessment
from annotation.tasks.verifying.question_counts import pairs_to_rule_on
from annotation.tasks.verifying.verdicts import rule_on
from norms.access import Request, requires
from norms.models import Project, Role
from norms.pages import page_of
from norms.templatetags.plots import Line


@requires(Role.RESEARCHER)
def disputes(request: Request, project: Project) -> HttpResponse:
    pairs = pairs_to_rule_on(project).select_related("concept", "feature").order_by("pk")
    votes = Prefetch("votes", Vote.objects.counted().select_related("rater__user").order_by("pk"))
    return render(request, "verifying/disputes.html", {"page": page_of(request, pairs.prefetch_related(votes), 20)})


@requires(Role.RESEARCHER)
def pair(request: Request, project: Project, concept: int, feature: int) -> HttpResponse:
    proposal = get_object_or_404(project.proposals, concept=concept, feature=feature)
    context = {
        "proposal": proposal,
        "is_check": proposal.reason == Reason.CHECK,
        "votes": proposal.votes.select_related("rater__user").order_by("pk"),
        "rulings": proposal.rulings.select_related("user").order_by("pk"),
    }
    return render(request, "verifying/pair.html", context)


@requires(Role.RESEARCHER)
@require_POST
def rule(request: Request, project: Project, pk: int) -> HttpResponse:
    proposal = get_object_or_404(project.proposals.exclude(reason=Reason.CHECK), pk=pk)
    rule_on(proposal=proposal, by=request.user, **RulingForm(request.POST).checked())
    messages.success(request, f"Your ruling on “{proposal}” is recorded.")
    if "from_queue" in request.POST:
        return redirect("disputes", project.slug)
    return redirect("pair", project.slug, proposal.concept_id, proposal.feature_id)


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
    return render(request, "studies/quality/quality.html", context)
