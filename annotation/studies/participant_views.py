"""A participant's pages around the task: consent, attention checks, the endings, and errors."""

from contextlib import suppress
from typing import Any

from django import db
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotation.languages.translation import use_language
from annotation.models import Design, Participation, Rater, Study
from annotation.studies import enrolment, recruiters
from annotation.studies.attention import answer_check
from annotation.studies.enrolment import Person
from annotation.studies.links import why_closed
from annotation.studies.participant_forms import AttentionForm, ConsentForm
from annotation.work.access import for_rater, in_this_browser, next_step, rater_url, remember
from annotation.work.leases import NoWork, finish, next_assignment
from norms import pages
from norms.access import Request
from norms.errors import UserError


@login_not_required
@never_cache
def entry(request: Request, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    design = study.design
    use_language(request, design)
    try:
        ids = recruiters.ids_in(request.GET, study)
    except UserError as error:
        return render(request, "studies/closed.html", {"reason": error}, status=400)
    if "decline" in request.POST:
        return _declined(request, study, ids.participant_id)
    # An ID in the link wins over the cookie: two people may share a computer.
    person = Person.of(study, ids.participant_id) if ids.participant_id else _person_without_id(request, study)
    if person.on_link:
        return _go_on(request, person.on_link)
    if reason := person.why_refused(design):
        return _refused(request, reason)
    return _ask_consent(request, study, design, ids, person)


def _person_without_id(request: Request, study: Study) -> Person:
    """Go by the browser: on this link and, where nobody has an ID, on the project's other links too."""
    own = in_this_browser(request, study=study)
    if own or recruiters.conventions_of(study).parameters:
        return Person(study, own)
    return Person(study, in_this_browser(request, study__project=study.project_id, participant_id="", id_digest=""))


def _ask_consent(
    request: Request, study: Study, design: Design, ids: recruiters.RecruiterIds, person: Person
) -> HttpResponse:
    conventions = recruiters.conventions_of(study)
    lacks_id = bool(conventions.parameters) and not ids.participant_id
    if lacks_id and not conventions.typed_id:
        reason = _("This link did not bring your ID. Open the study again from the site that sent you.")
        return render(request, "studies/closed.html", {"reason": reason}, status=400)
    form = ConsentForm(design, request.POST or None, study if lacks_id else None)
    if form.is_valid():
        ids = ids._replace(participant_id=form.cleaned_data.get("participant_id", ids.participant_id))
        replies: dict[str, Any] = {"background": form.background, "screened_by": form.screened_by}
        try:
            return _go_on(request, enrolment.enrol(study=study, design=design, ids=ids, **replies))
        except UserError as error:
            return _refused(request, str(error))
    reason = why_closed(study, person.rater if ids.participant_id else None)
    # Until they have typed their ID, we cannot tell that they already have a place.
    may_have_place = lacks_id and study.participations.exists()
    if reason and not may_have_place:
        return _refused(request, reason)
    return render(request, "studies/consent.html", {"design": design, "form": form, "reason": reason})


def _refused(request: Request, reason: str) -> HttpResponse:
    return render(request, "studies/closed.html", {"reason": reason, "is_refused": True})


def _go_on(request: Request, participation: Participation) -> HttpResponse:
    if participation.rater.withdrawn:
        return erased_page(request, participation.study.design, participation)
    remember(request, participation)
    return redirect(f"study-{participation.study.task}", participation.study.token)


def _declined(request: Request, study: Study, participant_id: str) -> HttpResponse:
    if not request.session.get(key := f"declined-{study.pk}"):
        request.session[key] = True
        enrolment.count_declined(study=study)
    ending = recruiters.way_back(study, study.declined_url, participant_id)
    return render(request, "studies/declined.html", {"study": study, "ending": ending})


@for_rater
def consent(request: Request, rater: Rater) -> HttpResponse:
    """Ask for the consent of a member, who was invited and so is not screened."""
    design = design_in_use(request, rater)
    if "decline" in request.POST:
        return render(request, "studies/declined.html")
    form = ConsentForm(design, request.POST or None)
    if not form.is_valid():
        return render(request, "studies/consent.html", {"design": design, "form": form})
    enrolment.record_consent(rater=rater, consent_text=design.consent, background=form.background)
    return redirect(rater_url(rater, design.task))


@for_rater
def attention(request: Request, rater: Rater) -> HttpResponse:
    design, participation = design_in_use(request, rater), rater.participation
    if participation and participation.is_at_check:
        position = participation.checks_answered
        form = AttentionForm(position, request.POST or None)
        if not form.is_valid():
            return render(request, "studies/attention.html", {"form": form})
        answer_check(participation=participation, position=position, option=form.cleaned_data[form.name])
    return redirect(rater_url(rater, design.task))


@for_rater
def done(request: Request, rater: Rater) -> HttpResponse:
    design, participation = design_in_use(request, rater), rater.participation
    if not (participation and participation.has_ended):
        if request.method == "POST" and next_step(request, rater, design) == design.task:
            _finish_if_idle(rater, design)
        return redirect(rater_url(rater, design.task))
    study = participation.study
    if participation.state == Participation.State.SCREENED_OUT:
        ending = recruiters.way_back(study, study.screened_out_url, participation.participant_id)
        context = {"ending": ending, "advice": recruiters.screened_out_advice(study)}
        return render(request, "studies/screened_out.html", context)
    if participation.state != Participation.State.FINISHED:
        return render(request, "studies/stopped.html", {"design": design})
    if design.debriefing.strip() and "debriefed" not in request.GET:
        return render(request, "studies/debriefing.html", {"design": design})
    ending = recruiters.completion(participation)
    return render(request, "studies/done.html", {"rater": rater, "design": design, "ending": ending})


def _finish_if_idle(rater: Rater, design: Design) -> None:
    """Let a paid participant finish, who need not sit out a pause or other people's leases."""
    if next_assignment(rater=rater, design=design) in (NoWork.WAITING, NoWork.PAUSED, NoWork.FINISHED):
        finish(rater=rater)


def erased_page(request: Request, design: Design, participation: Participation | None) -> HttpResponse:
    """Say that the data is erased. Someone who had finished can still claim their pay or credit."""
    has_finished = participation and participation.state == Participation.State.FINISHED
    ending = recruiters.completion(participation) if participation and has_finished else None
    return render(request, "studies/erased.html", {"design": design, "ending": ending, "is_on_link": participation})


def design_in_use(request: Request, rater: Rater) -> Design:
    design = Design.of(rater.project_id, enrolment.first_task(rater))
    use_language(request, design)
    return design


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    _use_language_of_link(request)
    return pages.csrf_failure(request, reason)


def server_error(request: HttpRequest) -> HttpResponse:
    """Render the page without the user or the messages, which may be what failed."""
    with suppress(db.Error):
        _use_language_of_link(request)
    language = {"page_language": getattr(request, "page_language", None)}
    return HttpResponse(render_to_string("500.html", {"request": language}), status=500)


def _use_language_of_link(request: HttpRequest) -> None:
    token = request.resolver_match.kwargs.get("token") if request.resolver_match else None
    if token and (study := Study.objects.filter(token=token).first()):
        use_language(request, study.design)
