"""A participant's pages around the task: consent, attention checks and the endings."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotation.languages.translation import use_language
from annotation.models import Design, Participation, Rater, Recruiter, Study
from annotation.studies import enrolment, recruiters
from annotation.studies.attention import answer_check
from annotation.studies.participant_forms import AttentionForm, ConsentForm
from annotation.studies.places import why_closed
from annotation.work.access import for_rater, next_step, rater_url, remember, remembered
from annotation.work.leases import NoWork, finish, next_assignment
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
    if not ids.participant_id and (rater := remembered(request, token)):
        return redirect(rater_url(rater, study.task))
    if participation := enrolment.find_participation(study, ids.participant_id):
        return _go_on(request, participation)
    return _ask_consent(request, study, design, ids)


def _ask_consent(request: Request, study: Study, design: Design, ids: recruiters.RecruiterIds) -> HttpResponse:
    lacks_id = not ids.participant_id
    asks_for_id = lacks_id and recruiters.conventions_of(study).asks_for_id
    form = ConsentForm(design, request.POST or None, study if asks_for_id else None)
    if form.is_valid():
        ids = ids._replace(participant_id=form.cleaned_data.get("participant_id", ids.participant_id))
        replies: dict[str, Any] = {"background": form.background, "screened_by": form.screened_by}
        try:
            return _go_on(request, enrolment.enrol(study=study, design=design, ids=ids, **replies))
        except UserError as error:
            return render(request, "studies/closed.html", {"reason": error, "is_refused": True})
    reason = why_closed(study, enrolment.find_person(study, ids.participant_id))
    # Until they have typed their ID, we cannot tell that they already have a place.
    if reason and not (asks_for_id and study.participations.exists()):
        return render(request, "studies/closed.html", {"reason": reason, "is_refused": True})
    lacks_credit = lacks_id and study.recruiter == Recruiter.SONA
    context = {"design": design, "form": form, "reason": reason, "lacks_credit": lacks_credit}
    return render(request, "studies/consent.html", context)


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
    """For a member, who was invited and so is not screened."""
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
    if participation and participation.state == Participation.State.AT_CHECK:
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
        return render(request, "studies/screened_out.html", {"ending": ending})
    if design.debriefing.strip() and "debriefed" not in request.GET:
        return render(request, "studies/debriefing.html", {"design": design})
    context = {"rater": rater, "design": design, "ending": recruiters.completion(participation)}
    return render(request, "studies/done.html", context)


def _finish_if_idle(rater: Rater, design: Design) -> None:
    """A paid participant need not sit out a pause, or other people's leases, even before their first word."""
    if next_assignment(rater=rater, design=design) in (NoWork.WAITING, NoWork.PAUSED, NoWork.FINISHED):
        finish(rater=rater)


def erased_page(request: Request, design: Design, participation: Participation | None) -> HttpResponse:
    """Someone who had finished can still claim their pay or credit."""
    has_finished = participation and participation.state == Participation.State.FINISHED
    ending = recruiters.completion(participation) if participation and has_finished else None
    return render(request, "studies/erased.html", {"design": design, "ending": ending, "is_on_link": participation})


def design_in_use(request: Request, rater: Rater) -> Design:
    design = Design.of(rater.project_id, enrolment.first_task(rater))
    use_language(request, design)
    return design
