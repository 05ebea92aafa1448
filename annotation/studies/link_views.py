"""The lab's pages for study links: making one, its budget, its participants, and paying them."""

import secrets
from copy import copy

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.languages.catalogue import language_name
from annotation.models import Design, Participation, Study
from annotation.studies import links, payment
from annotation.studies.link_forms import PastedIdsForm, StudyForm, StudyStateForm, budget_for
from annotation.studies.records import participant_records, private_table
from annotation.studies.recruiters import conventions_of, missing_setting
from annotation.tasks.listing.choosing import WordQueue
from annotation.tasks.listing.flags import lists_with_answers
from annotation.tasks.verifying.quality.raters import rater_rows
from annotation.work.background import screens_anyone
from norms.access import Request, requires
from norms.formats.report import counted
from norms.formats.writers.delimited import write_delimited
from norms.models import Project, Role
from norms.pages import full_url, page_of

LISTS_SHOWN = 200


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def study_list(request: Request, project: Project) -> HttpResponse:
    initial = {"task": request.GET.get("task") or links.task_with_work(project)}
    form = StudyForm(request.POST or None, initial=initial, instance=Study(project=project))
    if form.is_valid():
        before = form.instance.design
        study = links.create_study(project=project, by=request.user, **form.cleaned_data)
        _report_design_change(request, study, before)
        return redirect(study)
    admitted = [state for state in Participation.State if state != Participation.State.SCREENED_OUT]
    present = Q(participations__rater__withdrawn=False) & Q(participations__state__in=admitted)
    counts = {
        "started": Count("participations", filter=present),
        "finished": Count("participations__finished_at", filter=present),
    }
    studies = project.studies.annotate(**counts).order_by("-pk")
    return render(request, "studies/list.html", {"form": form, "budget": form.budget(), "studies": studies})


@requires(Role.ADMIN)
def budget(request: Request, project: Project) -> HttpResponse:
    return render(request, "studies/budget.html", {"budget": budget_for(project, request.GET)})


@requires(Role.ADMIN)
def study(request: Request, project: Project, pk: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=pk)
    # The form changes its instance even when it refuses, and the page shows the link as it is stored.
    form = StudyForm(request.POST or None, instance=copy(study))
    if form.is_valid():
        links.change_study(study=form.instance, by=request.user, **form.cleaned_data)
        return redirect(study)
    link = full_url(request, reverse("study-entry", args=[study.token]))
    design, parameters = study.design, conventions_of(study).parameters
    page = page_of(request, payment.listed_for_payment(study).values_list("rater", flat=True))
    context = {
        "study": study,
        "form": form,
        "budget": form.budget(),
        "design": design,
        "link": link,
        "recruiter_link": link + conventions_of(study).query,
        "trial_link": link + "".join(f"?{name}=trial-{secrets.token_hex(3)}" for name in parameters[:1]),
        "missing_setting": missing_setting(study),
        "screens_anyone": screens_anyone(design.background_questions),
        "lacks_work": not study.its_task.has_work(design, study, None),
        "target": WordQueue(design, study).progress() if study.target_precision else None,
        "notices": study.its_task.notices(design),
        "is_local": request.get_host().startswith(("127.", "localhost", "[::1]")) and request.get_host() in link,
        "page": page,
        "rows": participant_records(project, project.raters.filter(pk__in=list(page)), study),
        "places_taken": links.completed(study).count() + links.at_work(study).count(),
        "owed": payment.owed_by(study),
        "deletable": payment.with_deletable_ids(study).count(),
        "returned_form": PastedIdsForm(),
    }
    return render(request, "studies/study.html", context)


@requires(Role.ADMIN)
@require_POST
def set_study_state(request: Request, project: Project, pk: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=pk)
    before = study.design
    links.change_study(study=study, by=request.user, **StudyStateForm(request.POST).checked())
    _report_design_change(request, study, before)
    return redirect(study)


def _report_design_change(request: Request, study: Study, before: Design) -> None:
    design = study.design
    if design.language != before.language:
        messages.info(request, f"Participants will read {language_name(design.language)}, the language of the words.")
    if design.show_scores != before.show_scores:
        messages.info(
            request,
            f"The study is now blind: {design.answers_needed} people answer each undecided pair, and see no scores. "
            "Low-scoring pairs are mixed in from the next round. You can change this under Study design.",
        )


@never_cache
@requires(Role.ADMIN)
def private_file(request: Request, project: Project, pk: int) -> StreamingHttpResponse:
    table = private_table(project, get_object_or_404(project.studies, pk=pk))
    disposition = content_disposition_header(True, f"{project.slug}-link-{pk}-private.csv")
    headers = {"Content-Disposition": disposition}
    return StreamingHttpResponse(write_delimited(table), "text/csv; charset=utf-8", headers=headers)


@requires(Role.ADMIN)
@require_POST
def delete_ids(request: Request, project: Project, pk: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=pk)
    count = payment.delete_ids(study=study, by=request.user)
    messages.success(request, f"Deleted the IDs of {counted(count, 'participant')}. Earlier backups still hold them.")
    return redirect(study)


@requires(Role.RESEARCHER)
def rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    context = {
        "rater": rater,
        "participations": rater.participations.select_related("study").prefetch_related("attention_checks"),
        "row": next(iter(rater_rows(project, pk=pk)), None),
        "unknown_words": rater.assignments.filter(word_unknown=True).count(),
        "lists": lists_with_answers(rater.lists.all())[:LISTS_SHOWN],
        "page": page_of(request, rater.votes.in_force().select_related("proposal").order_by("-pk")),
    }
    return render(request, "studies/quality/rater.html", context)
