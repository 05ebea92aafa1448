"""A participant's way in and out: consent, practice, the completion code, and withdrawing."""

import re

from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotation.actions import raters
from annotation.actions.leasing import NoWork, Wish, next_lease
from annotation.forms.answering import ConsentForm, PracticeForm
from annotation.models import Protocol, Rater, Study
from annotation.rater_access import for_rater, rater_url, remember, remembered
from norms.access import Request
from norms.errors import UserError
from norms.models import Role


def next_step(request: Request, rater: Rater, protocol: Protocol) -> str:
    if rater.finished_at:
        return "done"
    if rater.withdrawn or (request.role == Role.PARTICIPANT and not rater.consent_text):
        return "consent"
    if request.role == Role.PARTICIPANT and protocol.practice.strip() and not rater.practised:
        return "practice"
    return "verify"


@login_not_required
@never_cache
def entry(request: Request, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    ids = _prolific_ids(request)
    # An ID in the link wins over the cookie: two people may share a computer.
    rater = raters.find_participant(study, ids) if ids.get("prolific_pid") else remembered(request, token)
    if rater is None:
        protocol = Protocol.of(study.project)
        form = ConsentForm(protocol, request.POST or None)
        if (closed := raters.why_closed(study)) or not form.is_valid():
            return render(request, "verify/consent.html", {"protocol": protocol, "form": form, "closed": closed})
        rater = raters.enrol(study=study, ids=ids, consent_text=protocol.consent, background=form.background)
    remember(request, rater)
    return redirect(rater_url(rater, "verify"))


@for_rater
def consent(request: Request, rater: Rater) -> HttpResponse:
    protocol = Protocol.of(rater.project)
    form = ConsentForm(protocol, request.POST or None)
    if not form.is_valid():
        return render(request, "verify/consent.html", {"protocol": protocol, "form": form})
    raters.record_consent(rater=rater, consent_text=protocol.consent, background=form.background)
    return redirect(rater_url(rater, "verify"))


@for_rater
def practice(request: Request, rater: Rater) -> HttpResponse:
    protocol = Protocol.of(rater.project)
    form = PracticeForm(protocol, request.POST or None)
    if form.is_valid():
        raters.record_practice(rater=rater)
    return render(request, "verify/practice.html", {"protocol": protocol, "form": form, "rater": rater})


@for_rater
def done(request: Request, rater: Rater) -> HttpResponse:
    if request.method == "POST" and rater.votes.standing().exists():
        # A paid participant need not sit out a pause, or other people's leases.
        if next_lease(rater=rater, protocol=Protocol.of(rater.project), wish=Wish()) in (NoWork.WAITING, NoWork.PAUSED):
            raters.finish(rater=rater)
        return redirect(rater_url(rater, "verify"))
    if not rater.finished_at:
        return redirect(rater_url(rater, "verify"))
    return render(request, "verify/done.html", {"rater": rater})


@for_rater
def withdraw(request: Request, rater: Rater) -> HttpResponse:
    if request.method == "POST":
        raters.withdraw_data(rater=rater, by=None)
    return render(request, "verify/withdraw.html", {"rater": rater, "is_erased": request.method == "POST"})


def _prolific_ids(request: Request) -> dict[str, str]:
    given = {name.upper(): value.strip() for name, value in request.GET.items() if isinstance(value, str)}
    # A link opened outside Prolific still has its {{%PLACEHOLDERS%}}.
    ids = {field: given.get(name, "") for name, field in raters.PROLIFIC_FIELDS.items()}
    ids = {field: value for field, value in ids.items() if value and not value.startswith("{{")}
    if not all(re.fullmatch(r"[\w.@+-]{1,100}", value) for value in ids.values()):
        raise UserError("The ID in this link is damaged. Open the study again from the site that sent you.")
    return ids
