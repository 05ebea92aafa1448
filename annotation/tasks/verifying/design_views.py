"""Setting verifying up: its design and its check questions."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Design
from annotation.models.designs import PRESETS
from annotation.rule import State
from annotation.tasks.verifying import checks, recounts
from annotation.tasks.verifying.forms import AgreedForm, ChecksForm, VerifyingDesignForm
from annotation.work.designs import change_design
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Project, Role


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def design(request: Request, project: Project) -> HttpResponse:
    form = VerifyingDesignForm(request.POST or None, instance=Design.of(project))
    if form.is_valid():
        if question := _ask_first(request, project, form.cleaned_data):
            return question
        change_design(project=project, by=request.user, **form.cleaned_data)
        messages.success(request, "The study’s settings are saved.")
        return redirect("design", project.slug)
    return render(request, "studies/design.html", {"form": form, "preset": str(Design.of(project))})


@requires(Role.ADMIN)
@require_POST
def use_preset(request: Request, project: Project) -> HttpResponse:
    name = request.POST.get("preset", "")
    if name not in PRESETS:
        raise UserError(f"Choose one of: {', '.join(PRESETS)}.")
    if question := _ask_first(request, project, PRESETS[name]):
        return question
    change_design(project=project, by=request.user, **PRESETS[name])
    messages.success(request, f"This project is now a {name.lower()}.")
    return redirect("design", project.slug)


def _ask_first(request: Request, project: Project, values: dict[str, Any]) -> HttpResponse | None:
    """A page that asks, if the change would decide more pairs than the admin has agreed to."""
    rule = {name: values[name] for name in ("answers_needed", "answers_at_most")}
    count = recounts.pairs_decided_by(project, **rule)
    if count <= (AgreedForm(request.POST).checked()["decides"] or 0):
        return None
    sent = {name: value for name, value in request.POST.items() if name not in ("csrfmiddlewaretoken", "decides")}
    return render(request, "studies/confirm_design.html", {"count": count, "sent": sent, **rule})


@requires(Role.RESEARCHER)
def check_questions(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        checks.approve_checks(project=project, by=request.user, **ChecksForm(request.POST).checked())
        messages.success(request, "The ticked check questions are in use.")
        return redirect("checks", project.slug)
    pairs = project.proposals.filter(state__in=[State.DRAFT, State.CHECK]).select_related("concept", "feature")
    return render(request, "studies/checks.html", {"checks": pairs.order_by("-pk"), "design": Design.of(project)})


@requires(Role.RESEARCHER)
@require_POST
def draw_checks(request: Request, project: Project) -> HttpResponse:
    if "has_ticks" in request.POST:
        checks.approve_checks(project=project, by=request.user, **ChecksForm(request.POST).checked())
    checks.draw_checks(project=project, by=request.user)
    return redirect("checks", project.slug)
