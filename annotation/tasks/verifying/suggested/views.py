from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.tasks.verifying.suggested import questions
from norms.access import Request, requires
from norms.forms import ActionForm
from norms.labels import MAX_LABEL_LENGTH
from norms.models import Project, Role


class FeatureForm(ActionForm):
    feature = forms.CharField(max_length=MAX_LABEL_LENGTH)


@require_POST
@requires(Role.RESEARCHER)
def ask_all(request: Request, project: Project, pk: int) -> HttpResponse:
    source = get_object_or_404(project.suggestion_sources, pk=pk)
    messages.success(request, str(questions.ask_all(source=source, by=request.user)))
    return redirect(source)


@require_POST
@requires(Role.RESEARCHER)
def add_feature(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    phrase = FeatureForm(request.POST).checked()["feature"]
    question = questions.add_feature(concept=concept, phrase=phrase, by=request.user)
    messages.success(request, f"“{question.feature}” now waits to be verified for {concept}.")
    return redirect(concept)
