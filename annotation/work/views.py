"""The page on which people do any task, and the calls that its script makes."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation.languages.translation import script_texts, use_language
from annotation.models import Assignment, Design, Rater
from annotation.rule import Answer
from annotation.work import leases, statements
from annotation.work.access import for_rater, next_step, rater_url
from annotation.work.forms import DesignShownForm, UnknownWordForm, WishForm
from annotation.work.leases import NoWork
from annotation.work.tasks import Replies, Submission, Task, Wish
from norms.access import Request
from norms.errors import UserError
from norms.models import Role


@for_rater
@ensure_csrf_cookie
def page(request: Request, rater: Rater, task: Task) -> HttpResponse:
    design = Design.of(rater.project_id, task.name)
    if (step := next_step(request, rater, design)) != task.name:
        return redirect(rater_url(rater, step))
    use_language(request, design)
    context = {
        "rater": rater,
        "design": design,
        "texts": script_texts(),
        "page_version": task.page_version(design),
        "wish": WishForm(request.GET).checked(),
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }
    return render(request, task.template, context | task.page_context(rater, design))


@for_rater
@require_POST
def next_screen(request: Request, rater: Rater, task: Task) -> HttpResponse:
    design = Design.of(rater.project_id, task.name)
    use_language(request, design)
    if next_step(request, rater, design) != task.name:
        return JsonResponse({"status": "reload"})
    sent = WishForm(request.POST).checked()
    wish = Wish(**sent) if request.role >= Role.RESEARCHER else Wish(sent["have"])
    assignment = leases.next_assignment(rater=rater, design=design, wish=wish)
    if leases.leaves_task(rater, assignment):
        return JsonResponse({"status": "reload"})
    reply: dict[str, Any] = {"status": assignment}
    if not isinstance(assignment, NoWork):
        reply = {"status": "ok", "screen": _screen(task, assignment, rater, design)}
    # A screen that the page fetched ahead may have been taken back since, as when a new round replaces its questions.
    if wish.have and (taken_back := rater.assignments.filter(pk__in=wish.have, expires_at=None, answered_at=None)):
        reply["taken_back"] = [each.pk for each in taken_back]
    return JsonResponse(reply)


@for_rater
@require_POST
def answer(request: Request, rater: Rater, task: Task) -> HttpResponse:
    assignment, replies = task.read_answer(rater, request.POST)
    shown, latest_id = design_shown(request, rater, task.name)
    choices = task.choices(shown)
    if choices and any(reply.text not in (*choices, Answer.UNDO) for reply in replies.rows.values()):
        raise UserError("That answer is not one of those that the page offered.")
    leases.submit(task, [Submission(assignment, replies, shown.pk)])
    # The page may have fetched its next screen under an earlier design.
    return JsonResponse({"saved": True, "design": latest_id})


@for_rater
@require_POST
def unknown_word(request: Request, rater: Rater, task: Task) -> HttpResponse:
    sent = UnknownWordForm(request.POST).checked()
    assignment = get_object_or_404(rater.assignments, task=task.name, pk=sent["assignment"])
    leases.submit(task, [Submission(assignment, Replies(word_unknown=sent["unknown"]), assignment.design_id)])
    return JsonResponse({"saved": True})


def design_shown(request: Request, rater: Rater, task: str) -> tuple[Design, int]:
    """Return the version of the design that the page says it showed, and the id of the latest."""
    pk = DesignShownForm(request.POST).checked()["design"]
    versions = statements.designs_since(pk, rater.project_id, task)
    if not versions or versions[0].pk != pk:
        raise UserError("This page is not one of this study’s: load it again.")
    return versions[0], versions[-1].pk


def _screen(task: Task, assignment: Assignment, rater: Rater, design: Design) -> dict[str, Any]:
    screen = {
        "assignment": assignment.pk,
        "design": design.pk,
        "page_version": task.page_version(design),
        "seconds": design.lease_minutes * 60,
        "heading": assignment.heading,
        "picture": assignment.picture_id,
    }
    if rater.link:
        place = sum(pk <= assignment.pk for pk in leases.taken_ids(task, rater))
        screen |= {"place": place, "of": rater.link.words_each}
    return screen | task.screen(assignment, design)
