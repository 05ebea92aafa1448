"""Publishing the coded lists, and what has been published."""

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from annotation.coding.samples import recounts
from annotation.coding.samples.forms import ANSWERS_A_PAGE, PublishForm, ReviewForm
from annotation.coding.samples.free_text import published_answers, review_answers, unread_answers
from annotation.coding.samples.preview import latest_preview
from annotation.coding.samples.publishing import publish_sample
from annotation.coding.samples.readiness import Choices, summarise, unpublished_words, usual_choices
from annotation.coding.samples.rules import findings_of
from annotation.models import AnswerReview, Sample, SampleWord
from norms.access import Request, requires
from norms.labels import label_key
from norms.models import Project, Role
from norms.models.jobs import ACTIVE_STATES
from norms.pages import page_of


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def publish(request: Request, project: Project) -> HttpResponse:
    usual = usual_choices(project)
    if request.method == "POST":
        publish_sample(project=project, by=request.user, **PublishForm(request.POST, usual).checked())
        return redirect("sample", project.slug)
    if Sample.objects.filter(project=project, state__in=ACTIVE_STATES).exists():
        return redirect("sample", project.slug)
    form = PublishForm(request.GET, usual)
    context: dict = {"form": form, "has_lists": project.listing_words.filter(listers__gt=0).exists()}
    if form.is_valid():
        choices = Choices(**form.cleaned_data)
        # A page that waits for its figures starts no more work, or it would never stop while people answer.
        preview, job = latest_preview(project, choices, renew="waiting" not in request.GET)
        context |= {"preview": preview, "job": job}
        if preview:
            context |= {"questions": preview.questions(choices.verify_from), "page": page_of(request, preview.rows)}
    return render(request, "coding/samples/publish.html", context)


@requires(Role.RESEARCHER)
def sample(request: Request, project: Project) -> HttpResponse:
    versions = Sample.objects.filter(project=project).select_related("created_by")
    latest = versions.first()
    if latest and latest.is_active:
        return render(request, "coding/samples/progress.html", {"job": latest})
    if request.htmx:
        return HttpResponseClientRefresh()
    words, query = SampleWord.objects.current(project), request.GET.get("q", "").strip()
    shown = words.filter(concept__key__contains=label_key(query)) if query else words
    sizes = {"word_count": Count("words"), "lists": Sum("words__in_set__listers"), "pairs": Sum("words__pairs")}
    context = {
        "latest": latest,
        "findings": findings_of(latest) if latest else None,
        "summary": summarise(words),
        "listed": summarise(words.filter(in_set__stands=True)).pairs,
        "changed": unpublished_words(project).count(),
        "unread": unread_answers(project).count(),
        "two_sources": recounts.with_two_sources(project).count(),
        "query": query,
        "page": page_of(
            request, shown.select_related("concept", "sample").defer("sample__findings").order_by("concept__key")
        ),
        "versions": versions.annotate(**sizes).order_by("-version"),
    }
    return render(request, "coding/samples/sample.html", context)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def free_text(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        review_answers(project=project, by=request.user, **ReviewForm(request.POST).checked())
        messages.success(request, "Saved.")
        return redirect(request.get_full_path())
    unread, answers = unread_answers(project), published_answers(project)
    show, query = request.GET.get("show", ""), request.GET.get("q", "").strip()
    withheld = answers.filter(review__state=AnswerReview.State.WITHHELD)
    shown = answers.filter(text__icontains=query) if query or show == "all" else withheld if show else unread
    shown = shown.select_related("feature_list__concept", "review").order_by("feature_list__concept__key", "pk")
    context = {
        "page": page_of(request, shown, ANSWERS_A_PAGE),
        "is_published": SampleWord.objects.current(project).exists(),
        "unread": unread.count(),
        "withheld": withheld.count(),
        "shows_unread": not (show or query),
        "query": query,
    }
    return render(request, "coding/samples/free_text.html", context)
