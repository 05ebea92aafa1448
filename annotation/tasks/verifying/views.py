"""A rater's pages that only verifying has: its practice, and adding a feature."""

from django.db.models import Q
from django.db.models.functions import Length
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotation.languages.translation import use_language
from annotation.likeness import similar_features
from annotation.models import Design, Rater
from annotation.tasks.verifying import write_ins
from annotation.tasks.verifying.forms import PracticeForm, WriteInForm
from annotation.work.access import for_rater, record_practice
from annotation.work.views import design_shown
from norms.access import Request
from norms.features import find_feature
from norms.labels import MAX_LABEL_LENGTH, label_key
from norms.models import Role

SUGGESTIONS = 12
SIMILAR = 3


@for_rater
@require_POST
def write_in(request: Request, rater: Rater) -> HttpResponse:
    sent = WriteInForm(request.POST).checked()
    assignment = get_object_or_404(rater.assignments, pk=sent["assignment"])
    latest = Design.of(rater.project_id)
    use_language(request, latest)
    written = {
        "assignment": assignment,
        "text": sent["text"],
        "design_id": design_shown(request, rater, latest.task)[0].pk,
    }
    if sent["undo"]:
        write_ins.take_back(token=sent["token"], **written)
        return JsonResponse({"saved": True})
    if request.role < Role.RESEARCHER or latest.answers_needed > 1:
        return JsonResponse({"suggested": write_ins.write_in(**written).text})
    question = write_ins.add_feature(by=request.user, token=sent["token"], **written)
    feature = question.proposal.feature
    return JsonResponse({"question": {"id": question.pk, "text": feature.wording, "label": feature.label}})


@for_rater
def feature_wordings(request: Request, rater: Rater) -> HttpResponse:
    """The features that contain what is typed, or with `similar`, those nearest to it in meaning."""
    typed = request.GET.get("q", "").strip()[:MAX_LABEL_LENGTH]
    if not label_key(typed):
        return JsonResponse({"wordings": []})
    if "similar" in request.GET:
        is_known = find_feature(rater.project, typed) is not None
        similar = [] if is_known else similar_features(rater.project, [typed], SIMILAR)[0]
        return JsonResponse({"wordings": [feature.wording for feature in similar]})
    features = (
        rater.project.features.askable()
        .in_norms()
        .filter(Q(wording__icontains=typed) | Q(key__contains=label_key(typed)))
    )
    wordings = features.order_by(Length("wording"), "wording").values_list("wording", flat=True).distinct()
    return JsonResponse({"wordings": list(wordings[:SUGGESTIONS])})


@for_rater
def practice(request: Request, rater: Rater) -> HttpResponse:
    design = Design.of(rater.project)
    use_language(request, design)
    form = PracticeForm(design, request.POST or None)
    if form.is_valid():
        record_practice(rater=rater, task=design.task)
    return render(request, "studies/practice.html", {"design": design, "form": form, "rater": rater})
