"""Looking after the features: write-ins, wording and retiring."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.coding import codebook, write_ins
from annotation.coding.codebook import feature_types
from annotation.coding.forms import FeatureForm
from annotation.likeness import similar_features
from annotation.models import WriteIn
from norms.access import Request, requires
from norms.models import Project, Role


@requires(Role.RESEARCHER)
@require_POST
def decide_write_in(request: Request, project: Project, pk: int) -> HttpResponse:
    suggestion = get_object_or_404(WriteIn, concept__project=project, pk=pk)
    if "decline" in request.POST:
        write_ins.decline_write_in(suggestion=suggestion, by=request.user)
        messages.success(request, f"“{suggestion}” is declined.")
    else:
        mapping = write_ins.accept_write_in(
            suggestion=suggestion, by=request.user, **FeatureForm(request.POST).checked()
        )
        messages.success(request, mapping.message)
    return redirect("write-ins", project.slug)


@requires(Role.RESEARCHER)
def edit_feature(request: Request, project: Project, pk: int) -> HttpResponse:
    feature = get_object_or_404(project.features, pk=pk)
    if request.method == "POST":
        form = FeatureForm(request.POST, initial={"wording": feature.wording, "type": feature.type})
        codebook.reword_feature(feature=feature, by=request.user, **form.checked())
        return redirect(feature)
    context = {
        "feature": feature,
        "types": feature_types(project),
        "similar": [other for other in similar_features(project, [feature.wording], 7)[0] if other != feature],
    }
    return render(request, "coding/edit_feature.html", context)


@requires(Role.RESEARCHER)
@require_POST
def retire_feature(request: Request, project: Project, pk: int) -> HttpResponse:
    feature = get_object_or_404(project.features, pk=pk)
    codebook.set_retired(feature=feature, retired="retired" in request.POST, by=request.user)
    return redirect(feature)
