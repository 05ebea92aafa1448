"""Setting a study up: its protocol, its check questions and its links."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.actions import checks, studies
from annotation.forms.study import ChecksForm, ProtocolForm, StudyForm, StudyStateForm
from annotation.models import Protocol, Reason
from annotation.models.protocol import PRESETS
from annotation.rule import State
from norms.access import Request, requires
from norms.errors import UserError
from norms.links import full_url
from norms.models import Project, Role
from norms.paging import page_of

PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def protocol(request: Request, project: Project) -> HttpResponse:
    form = ProtocolForm(request.POST or None, instance=Protocol.of(project))
    if form.is_valid():
        studies.change_protocol(project=project, by=request.user, **form.cleaned_data)
        messages.success(request, "The study’s settings are saved.")
        return redirect("protocol", project.slug)
    return render(request, "study/protocol.html", {"form": form, "preset": str(Protocol.of(project))})


@requires(Role.ADMIN)
@require_POST
def use_preset(request: Request, project: Project) -> HttpResponse:
    name = request.POST.get("preset", "")
    if name not in PRESETS:
        raise UserError(f"Choose one of: {', '.join(PRESETS)}.")
    studies.change_protocol(project=project, by=request.user, **PRESETS[name])
    messages.success(request, f"This project is now a {name.lower()}.")
    return redirect("protocol", project.slug)


@requires(Role.RESEARCHER)
def check_questions(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        checks.approve_checks(project=project, by=request.user, **ChecksForm(request.POST).checked())
        messages.success(request, "The ticked check questions are in use.")
        return redirect("checks", project.slug)
    pairs = project.proposals.filter(state__in=[State.DRAFT, State.CHECK]).select_related("concept", "feature")
    return render(request, "study/checks.html", {"checks": pairs.order_by("-pk"), "protocol": Protocol.of(project)})


@requires(Role.RESEARCHER)
@require_POST
def draw_checks(request: Request, project: Project) -> HttpResponse:
    checks.draw_checks(project=project, by=request.user)
    return redirect("checks", project.slug)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def study_list(request: Request, project: Project) -> HttpResponse:
    form = StudyForm(request.POST or None)
    if form.is_valid():
        return redirect(studies.create_study(project=project, by=request.user, **form.cleaned_data))
    started = Count("participants", filter=Q(participants__withdrawn=False))
    links = project.studies.annotate(started=started, finished=Count("participants__finished_at")).order_by("-pk")
    return render(request, "study/list.html", {"form": form, "studies": links})


@requires(Role.ADMIN)
def study(request: Request, project: Project, pk: int) -> HttpResponse:
    form = StudyForm(request.POST or None, instance=get_object_or_404(project.studies, pk=pk))
    if form.is_valid():
        studies.change_study(study=form.instance, by=request.user, **form.cleaned_data)
        return redirect(form.instance)
    study, protocol = project.studies.get(pk=pk), Protocol.of(project)
    link = full_url(request, reverse("study-entry", args=[study.token]))
    participants = study.participants.filter(withdrawn=False).order_by("pk")
    finished = participants.exclude(finished_at=None).exclude(prolific_pid="")
    context = {
        "study": study,
        "form": form,
        "protocol": protocol,
        "link": link,
        "prolific_link": link + PROLIFIC_QUERY,
        "is_local": request.get_host().startswith(("127.", "localhost", "[::1]")) and request.get_host() in link,
        "lacks_checks": not project.proposals.filter(state=State.CHECK, reason=Reason.CHECK, expected=False).exists(),
        "page": page_of(request, participants),
        "finished_ids": ",".join(finished.values_list("prolific_pid", flat=True)),
    }
    return render(request, "study/study.html", context)


@requires(Role.ADMIN)
@require_POST
def set_study_state(request: Request, project: Project, pk: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=pk)
    studies.change_study(study=study, by=request.user, **StudyStateForm(request.POST).checked())
    return redirect(study)
