from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from modelling.language_model.site_settings import REASONING_TOKENS
from modelling.models import LanguageModel, Setup, SuggestionJob
from modelling.suggestions import actions, asking
from modelling.suggestions.forms import NewShareForm, OtherProjectForm, SamplesForm
from modelling.suggestions.importing import copy_from_project, readable_projects
from modelling.suggestions.model_lists import DEFAULT_SAMPLES, estimate_lists
from modelling.suggestions.sources import with_counts
from norms.access import Request, requires
from norms.errors import UserError
from norms.formats.report import counted
from norms.models import Project, Role
from norms.pages import page_of

REPLIES_SHOWN = 5


@requires(Role.RESEARCHER)
def suggestions(request: Request, project: Project) -> HttpResponse:
    job, settings = SuggestionJob.objects.filter(project=project).first(), LanguageModel.of_site()
    is_asking = job is not None and job.is_active
    if request.htmx:
        return render(request, "suggestions/job.html", {"job": job}) if is_asking else HttpResponseClientRefresh()
    samples = job.samples if job else DEFAULT_SAMPLES
    context = {
        "sources": with_counts(project.suggestion_sources.filter(removed=False)).order_by("pk"),
        "defined": project.concepts.active().exclude(definition="").count(),
        "others": readable_projects(request.user, project),
        "share_form": NewShareForm(initial={"percent": Setup.of(project).new_percent}),
        "samples_form": SamplesForm(initial={"samples": samples}),
        "language_model": settings,
        "job": job,
        **(_estimate(project, settings, samples) if settings.is_on and not is_asking else {}),
    }
    return render(request, "suggestions/suggestions.html", context)


@requires(Role.RESEARCHER)
def estimate(request: Request, project: Project) -> HttpResponse:
    form, settings = SamplesForm(request.GET), LanguageModel.of_site()
    problem = {"problem": " ".join(map(str, form.errors.get("samples", [])))}
    context = _estimate(project, settings, form.cleaned_data["samples"]) if form.is_valid() else problem
    return render(request, "suggestions/estimate.html", {"language_model": settings, **context})


def _estimate(project: Project, settings: LanguageModel, samples: int) -> dict[str, object]:
    try:
        return {"estimate": estimate_lists(project, samples, settings), "reasoning_tokens": REASONING_TOKENS}
    except UserError as error:
        return {"problem": str(error)}


@require_POST
@requires(Role.ADMIN)
def ask_model(request: Request, project: Project) -> HttpResponse:
    asking.ask_language_model(project=project, by=request.user, **SamplesForm(request.POST).checked())
    return redirect("suggestions", project.slug)


@require_POST
@requires(Role.ADMIN)
def stop_asking(request: Request, project: Project) -> HttpResponse:
    asking.stop_asking(project=project, by=request.user)
    return redirect("suggestions", project.slug)


@require_POST
@requires(Role.RESEARCHER)
def from_project(request: Request, project: Project) -> HttpResponse:
    pk = OtherProjectForm(request.POST).checked()["project"]
    other = get_object_or_404(readable_projects(request.user, project), pk=pk)
    report = copy_from_project(project=project, other=other, by=request.user)
    messages.success(request, f"Added {counted(report['new_suggestions'], 'suggestion')} from {other}.")
    return redirect("suggestion-source", project.slug, report["source_id"])


@require_POST
@requires(Role.ADMIN)
def new_share(request: Request, project: Project) -> HttpResponse:
    form = NewShareForm(request.POST, initial={"percent": Setup.of(project).new_percent})
    actions.set_new_percent(project=project, by=request.user, **form.checked())
    messages.success(request, "Saved. It applies from the next round.")
    return redirect("suggestions", project.slug)


@requires(Role.RESEARCHER)
def source(request: Request, project: Project, pk: int) -> HttpResponse:
    source = get_object_or_404(with_counts(project.suggestion_sources.all()), pk=pk)
    words = project.concepts.filter(pk__in=source.suggestions.values("concept")).defer("extra")
    page = page_of(request, words.order_by("-added", "key"), 20)
    first_ids: dict[int, dict[str, int]] = {word.pk: {} for word in page}
    rows = source.suggestions.filter(concept__in=first_ids).order_by("pk")
    for concept, phrase, suggestion in rows.values_list("concept", "phrase", "pk"):
        first_ids[concept].setdefault(phrase, suggestion)
    context = {
        "source": source,
        "page": page,
        "rows": [(word, list(first_ids[word.pk].items())) for word in page],
        "pairs": source.suggestions.filter(concept__withdrawn=False).values("concept", "phrase").distinct().count(),
        "outcomes": source.replies.values("outcome")
        .annotate(count=Count("pk"), tokens=Sum("tokens"))
        .order_by("outcome"),
        "replies": source.replies.order_by("-pk")[:REPLIES_SHOWN],
    }
    return render(request, "suggestions/source.html", context)
