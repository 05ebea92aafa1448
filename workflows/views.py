"""The pages and buttons of the workflows, apart from importing."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.models import DemoFilling, FeatureList, Participation, Rater
from annotation.studies import payment
from annotation.studies.participant_views import design_in_use, erased_page
from annotation.studies.records import participant_records
from annotation.work.access import for_rater, rater_url
from norms.access import Request, check_may_create, requires
from norms.errors import UserError
from norms.features import check_mergeable, find_feature
from norms.formats.report import counted
from norms.models import NormSet, Project, Role, Source
from norms.pages import previous_page
from norms.sets.summary import blended_concepts
from workflows import merging, participants, sets, suggestions
from workflows.demo import actions as demo
from workflows.forms import (
    DuplicatesForm,
    ExclusionForm,
    FileForm,
    LeftOutForm,
    MergeForm,
    PhrasesForm,
    ReturnedForm,
    SetChoiceForm,
    SourceForm,
    TermsForm,
)

CONFLICTS_SHOWN = 200


@requires(Role.ADMIN)
@require_POST
def choose_set(request: Request, project: Project, pk: int) -> HttpResponse:
    norm_set, sent = get_object_or_404(NormSet, project=project, pk=pk), SetChoiceForm(request.POST).checked()
    concepts = blended_concepts(project) if sent["blended"] else project.concepts.all()
    concepts = concepts.filter(pk=sent["concept"]) if sent["concept"] else concepts
    count = sets.choose_set(norm_set=norm_set, concepts=concepts, by=request.user)
    return _chosen(request, f"rows of {norm_set}", count)


@requires(Role.ADMIN)
@require_POST
def choose_source(request: Request, project: Project) -> HttpResponse:
    sent = SourceForm(request.POST).checked()
    concepts = project.concepts.filter(pk=sent["concept"]) if sent["concept"] else project.concepts.all()
    count = sets.choose_source(project=project, concepts=concepts, use_sample=sent["use_sample"], by=request.user)
    return _chosen(request, "lists collected here" if sent["use_sample"] else "imported rows", count)


def _chosen(request: Request, rows: str, count: int) -> HttpResponse:
    messages.success(request, f"The {rows} now stand for {counted(count, 'more concept')}. Nothing was deleted.")
    return redirect(previous_page(request) or reverse("norm-sets", args=[request.project.slug]))


@requires(Role.ADMIN)
@require_POST
def describe_file(request: Request, project: Project, pk: int) -> HttpResponse:
    files = NormSet.objects.filter(project=project, kind=Source.Kind.FILE)
    norm_set = get_object_or_404(files, pk=pk)
    listers = set(norm_set.listed_concepts.values_list("listers", flat=True))
    stored = {"listers": listers.pop() if len(listers) == 1 else None, "continues": norm_set.continues_id}
    sent = FileForm(request.POST, initial=stored).checked()
    if "continues" in request.POST:
        earlier = get_object_or_404(files, pk=sent["continues"]) if sent["continues"] else None
        sets.continue_set(norm_set=norm_set, earlier=earlier, by=request.user)
    if sent["listers"]:
        sets.state_listers(norm_set=norm_set, listers=sent["listers"], by=request.user)
    messages.success(request, "Saved.")
    return redirect("norm-sets", project.slug)


@requires(Role.ADMIN)
@require_POST
def describe_source(request: Request, project: Project, pk: int, suggests: bool = False) -> HttpResponse:
    sources: QuerySet = project.suggestion_sources.all() if suggests else project.sources.files()
    source = get_object_or_404(sources, pk=pk)
    stored = {"shareable": source.shareable, "model_written": source.model_written}
    sets.describe_source(source=source, by=request.user, **TermsForm(request.POST, initial=stored).checked())
    messages.success(request, f"New releases will {'hold' if source.shareable else 'leave out'} the rows of {source}.")
    return redirect(previous_page(request) or reverse("norm-sets", args=[project.slug]))


@requires(Role.RESEARCHER)
@require_POST
def merge_feature(request: Request, project: Project, pk: int) -> HttpResponse:
    duplicate = get_object_or_404(project.features, pk=pk)
    form = MergeForm(request.POST).checked()
    name = form["into"]
    if (kept := find_feature(project, name)) is None:
        raise UserError(f"There is no feature called “{name}”: give its wording or label as the Features page has it.")
    if duplicate.merged_into_id == kept.pk:  # a second click
        return redirect(kept)
    check_mergeable(duplicate, kept)
    conflicts = merging.merge_conflicts(duplicate, kept)
    if len(conflicts) > (form["conflicts_seen"] or 0):
        context = {"duplicate": duplicate, "kept": kept, "conflicts": conflicts, "shown": conflicts[:CONFLICTS_SHOWN]}
        return render(request, "coding/merge_conflicts.html", context)
    merging.merge_features(duplicate=duplicate, kept=kept, by=request.user)
    messages.success(request, f"“{duplicate}” is merged into “{kept}”.")
    return redirect(kept)


@requires(Role.RESEARCHER)
@require_POST
def undo_merge(request: Request, project: Project, pk: int) -> HttpResponse:
    duplicate = get_object_or_404(project.features, pk=pk)
    merging.undo_merge(duplicate=duplicate, by=request.user)
    messages.success(request, f"“{duplicate}” is a feature of its own again.")
    return redirect(duplicate)


@require_POST
@requires(Role.ADMIN)
def remove_source(request: Request, project: Project, pk: int) -> HttpResponse:
    source = get_object_or_404(project.suggestion_sources, pk=pk)
    suggestions.remove_source(source=source, by=request.user)
    messages.success(request, f"Removed the suggestions from {source}.")
    return redirect("suggestions", project.slug)


@require_POST
@requires(Role.RESEARCHER)
def delete_phrases(request: Request, project: Project, pk: int) -> HttpResponse:
    source = get_object_or_404(project.suggestion_sources, pk=pk)
    ids = PhrasesForm(request.POST).checked()["suggestions"]
    count = suggestions.delete_phrases(source=source, ids=ids, by=request.user)
    messages.success(request, f"Deleted {counted(count, 'phrase')}.")
    return redirect(previous_page(request) or source)


@requires(Role.RESEARCHER)
@require_POST
def exclude_rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    participants.set_excluded(rater=rater, by=request.user, **ExclusionForm(request.POST).checked())
    messages.success(request, "The verdicts have been worked out again.")
    return redirect(rater)


@requires(Role.RESEARCHER)
@require_POST
def leave_out_list(request: Request, project: Project, pk: int) -> HttpResponse:
    feature_list = get_object_or_404(FeatureList, concept__project=project, pk=pk)
    reason = LeftOutForm(request.POST).checked()["reason"]
    participants.set_left_out(feature_list=feature_list, reason=reason, by=request.user)
    outcome = "is left out. It is kept, and can be restored" if reason else "is restored"
    messages.success(request, f"The list for “{feature_list.concept}” {outcome}.")
    return redirect(previous_page(request) or reverse("listing-word", args=[project.slug, feature_list.concept_id]))


@requires(Role.ADMIN)
@require_POST
def erase_rater(request: Request, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.raters, pk=pk)
    participants.withdraw_data(rater=rater, by=request.user)
    messages.success(request, f"The data of {rater} is erased, and the verdicts have been worked out again.")
    return redirect("quality", project.slug)


@requires(Role.ADMIN)
@require_POST
def returned_submissions(request: Request, project: Project, pk: int) -> HttpResponse:
    """With no action, it shows whom the IDs match."""
    study = get_object_or_404(project.studies, pk=pk)
    sent = ReturnedForm(request.POST).checked()
    raters, unknown = payment.match_ids(study, sent["ids"])
    if sent["action"] == "exclude":
        count = participants.exclude_returned(raters=raters, reason=sent["reason"], by=request.user)
        messages.success(request, f"Excluded {counted(count, 'participant')}.")
    elif sent["action"] == "erase":
        count = participants.erase_returned(raters=raters, by=request.user)
        messages.success(request, f"Erased the data of {counted(count, 'participant')}.")
    else:
        rows = participant_records(project, project.raters.filter(pk__in=[rater.pk for rater in raters]))
        context = {"study": study, "rows": rows, "unknown": unknown, "reason": payment.RETURNED_REASON}
        return render(request, "studies/returned.html", context | {"ids": sent["ids"]})
    return redirect(study)


@for_rater
def withdraw(request: Request, rater: Rater) -> HttpResponse:
    design, participation = design_in_use(request, rater), rater.participation
    if request.method == "POST":
        # Read first, since the way back to the recruiter may need the ID that is about to go.
        participation = rater.participations.get(pk=participation.pk) if participation else None
        participants.withdraw_data(rater=rater, by=None, keep_id_for_pay="keep_id" in request.POST)
        return erased_page(request, design, participation)
    with_id = rater.participations.exclude(participant_id="")
    context = {"is_owed": with_id.filter(state=Participation.State.FINISHED).exists(), "has_id": with_id.exists()}
    return render(request, "studies/withdraw.html", context | {"back": rater_url(rater, design.task)})


@requires(Role.RESEARCHER)
@require_POST
def settle_duplicates(request: Request, project: Project) -> HttpResponse:
    choices = DuplicatesForm(request.POST).choices()
    merged = {pk: choice == "second" for pk, choice in choices.items() if choice != "distinct"}
    distinct = choices.keys() - merged.keys()
    count, notes = merging.settle_duplicates(project=project, merged=merged, distinct=distinct, by=request.user)
    done = f"Merged {counted(count, 'pair')}, and kept {len(distinct):,} apart."
    messages.success(request, f"{done} A feature’s page undoes its merge." if count else done)
    for note in notes:
        messages.warning(request, note)
    return redirect(previous_page(request) or reverse("duplicates", args=[project.slug]))


@require_POST
def start_demo(request: Request) -> HttpResponse:
    check_may_create(request)
    return redirect(demo.start_demo(by=request.user).project)


@requires(Role.RESEARCHER)
def fill_demo(request: Request, project: Project) -> HttpResponse:
    """Show how far the filling is, or try it again."""
    job = get_object_or_404(DemoFilling, project=project)
    if request.method == "POST":
        demo.fill_demo(project=project, by=request.user)
    elif request.htmx:
        return render(request, "overview/demo_job.html", {"job": job}) if job.is_active else HttpResponseClientRefresh()
    return redirect(project)
