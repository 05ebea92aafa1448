"""Setting verifying up: its design and its check questions."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Design, Study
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
    """Return a page that asks, if the change would decide pairs at once or show an open link's people the scores."""
    rule = {name: values[name] for name in ("answers_needed", "answers_at_most")}
    count, agreed = recounts.pairs_decided_by(project, **rule), AgreedForm(request.POST).checked()["decides"]
    design, links = Design.of(project), []
    if values["show_scores"] and not design.show_scores:
        links = list(project.studies.filter(task=design.task).exclude(state=Study.State.CLOSED))
    if count <= (agreed or 0) and not (links and agreed is None):
        return None
    sent = {name: value for name, value in request.POST.items() if name not in ("csrfmiddlewaretoken", "decides")}
    return render(request, "studies/confirm_design.html", {"count": count, "links": links, "sent": sent, **rule})


@requires(Role.RESEARCHER)
def check_questions(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        _save_ticks(request, project)
        messages.success(request, "The ticked check questions are in use.")
        return redirect("checks", project.slug)
    pairs = project.proposals.filter(state__in=[State.DRAFT, State.CHECK]).select_related("concept", "feature")
    context = {"checks": pairs.order_by("-pk"), "approved": _approved(project), "design": Design.of(project)}
    return render(request, "studies/checks.html", context)


def _approved(project: Project) -> list[int]:
    return list(project.proposals.filter(state=State.CHECK).order_by("pk").values_list("pk", flat=True))


def _save_ticks(request: Request, project: Project) -> None:
    form = ChecksForm(request.POST, initial={"approved": _approved(project)})
    checks.approve_checks(project=project, by=request.user, **form.checked())


@requires(Role.RESEARCHER)
@require_POST
def draw_checks(request: Request, project: Project) -> HttpResponse:
    if "has_ticks" in request.POST:
        _save_ticks(request, project)
    checks.draw_checks(project=project, by=request.user)
    return redirect("checks", project.slug)
