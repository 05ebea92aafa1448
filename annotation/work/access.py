"""Who is answering: a member on the project's address, or a participant on a study's."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.models import Design, Participation, Rater, Study
from annotation.work import statements
from norms.access import Request, View, project_for
from norms.errors import UserError
from norms.models import Role


def remember(request: Request, participation: Participation) -> None:
    request.session.cycle_key()
    request.session[f"rater-{participation.study_id}"] = participation.rater_id


def _raters_by_study(request: Request) -> dict[int, int]:
    return {int(key.removeprefix("rater-")): pk for key, pk in request.session.items() if key.startswith("rater-")}


def in_this_browser(request: Request, **filters: Any) -> list[Participation]:
    """Return the participations that began in this browser, with their raters, who may since have withdrawn."""
    rater_of = _raters_by_study(request)
    theirs = Participation.objects.filter(rater__in=rater_of.values(), **filters).select_related("rater")
    return [each for each in theirs if rater_of.get(each.study_id) == each.rater_id]


def lock_rater(rater_id: int) -> Rater:
    """Lock and return the rater. Whatever stores something of theirs calls this first, before any other lock.

    So does an exclusion or an erasure, which therefore comes wholly before or wholly after the write.
    """
    rater = statements.locked_rater(rater_id)
    if rater is None or rater.withdrawn:
        raise UserError("This person’s data has been erased, so nothing more of theirs is stored.")
    return rater


def rater_url(rater: Rater, page: str) -> str:
    if rater.link:
        return reverse(f"study-{page}", args=[rater.link.token])
    return reverse(page, args=[rater.project.slug])


def for_rater(view: Callable[..., HttpResponseBase]) -> View:
    """Give the view its rater. A script whose sign-in has run out gets 401, so that it keeps its answers."""

    @login_not_required
    @never_cache
    @wraps(view)
    def checked(request: Request, slug: str = "", token: str = "", **kwargs: Any) -> HttpResponseBase:
        if rater := _participant(request, token) if token else _member(request, slug):
            cast(Any, request).can_withdraw = request.role == Role.PARTICIPANT
            return view(request, rater, **kwargs)
        if not request.accepts("text/html"):
            return JsonResponse({"error": "You are no longer signed in."}, status=401)
        return redirect("study-entry", token) if token else redirect_to_login(request.get_full_path())

    return checked


def _participant(request: Request, token: str) -> Rater | None:
    request.role = Role.PARTICIPANT
    participation = statements.participation_on(token, _raters_by_study(request))
    if participation and not participation.rater.withdrawn:
        participation.rater.participation = participation
        return participation.rater
    get_object_or_404(Study, token=token)  # a wrong link is not a sign-in that has run out
    return None


def _member(request: Request, slug: str) -> Rater | None:
    if not request.user.is_authenticated:
        return None
    request.project, request.role = project_for(request.user, slug, Role.PARTICIPANT)
    if rater := statements.rater_of_member(request.project.pk, request.user.pk):
        rater.project = request.project
    return rater or request.project.raters.get_or_create(user=request.user)[0]


def next_step(request: Request, rater: Rater, design: Design) -> str:
    """Return the name of the rater's next page: "consent", a practice, a task, "attention" or "done"."""
    if rater.has_ended:
        return "done"
    if rater.participation and rater.participation.is_at_check:
        return "attention"
    if rater.link and rater.link.task != design.task:  # a lister must never see proposals
        return rater.link.task
    if rater.withdrawn or (request.role == Role.PARTICIPANT and not rater.consent_text):
        return "consent"
    if request.role > Role.PARTICIPANT:
        return design.task
    needs_practice = design.task not in rater.practised and design.its_task.has_practice(design)
    return f"{design.task}-practice" if needs_practice else design.task


def record_practice(*, rater: Rater, task: str) -> None:
    Rater.objects.filter(pk=rater.pk).update(practised=sorted({*rater.practised, task}))
