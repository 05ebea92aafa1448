"""The page that says what would be sent to the site's language model, and what its judgements are worth."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.blocks import actions
from annotation.blocks.judging import FEATURES_A_PROMPT, estimate_judging
from annotation.blocks.updating import look_at
from modelling.language_model.site_settings import REASONING_TOKENS
from modelling.models import LanguageModel
from norms.access import Request, requires
from norms.models import Project, Role


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def language_model(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks.started(), pk=pk)
    if request.method == "POST":
        actions.ask_language_model(block=block, by=request.user)
        return redirect("block-language-model", project.slug, pk)
    job, settings = block.judgings.order_by("pk").last(), LanguageModel.of_site()
    is_asking = bool(job and job.is_active)
    if request.htmx:
        return render(request, "suggestions/job.html", {"job": job}) if is_asking else HttpResponseClientRefresh()
    completed = look_at(block).completed
    context: dict[str, Any] = {
        "the_block": block,
        "language_model": settings,
        "job": job,
        "update": block.updates.order_by("pk").last(),
        "method": completed and completed.method,
        "estimate": estimate_judging(block, settings) if settings.is_on and not is_asking else None,
        "features_a_prompt": FEATURES_A_PROMPT,
        "reasoning_tokens": REASONING_TOKENS,
    }
    return render(request, "blocks/language_model.html", context)


@require_POST
@requires(Role.ADMIN)
def stop_language_model(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks.started(), pk=pk)
    actions.stop_language_model(block=block, by=request.user, keep="leave_out" not in request.POST)
    return redirect("block-language-model", project.slug, pk)
