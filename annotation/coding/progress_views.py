"""The coding as a whole: its words, its features across words, its settings and the worker's job."""

from collections import defaultdict

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.coding import decisions
from annotation.coding.codebook import feature_types
from annotation.coding.forms import RenameForm, SettingsForm
from annotation.coding.groups import feature_groups
from annotation.coding.proposing import start_coding
from annotation.coding.samples.readiness import unpublished_words
from annotation.coding.words import AWAITS_PROPOSAL, change_settings, coding_words
from annotation.likeness import similar_features
from annotation.models import Code, CodingJob, CodingSettings, WriteIn
from norms import jobs
from norms.access import Request, requires
from norms.errors import UserError
from norms.labels import label_key
from norms.models import Concept, Project, Role
from norms.pages import page_of, previous_page

WORDS_A_PAGE = 20
SIMILAR = 6


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def words(request: Request, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=CodingSettings.of(project))
    if form.is_valid():
        change_settings(project=project, by=request.user, **form.cleaned_data)
        messages.success(request, "The settings for coding are saved.")
        return redirect("coding", project.slug)
    listed, query = coding_words(project).filter(concept__listing__listers__gt=0), request.GET.get("q", "").strip()
    shown = listed.filter(concept__key__contains=label_key(query)) if query else listed
    shown = shown.annotate(awaits=AWAITS_PROPOSAL, is_done=Q(groups_to_check=0, groups_sure=0)).defer("hints")
    context = {
        "form": form,
        "job": CodingJob.objects.filter(project=project).first(),
        "totals": listed.aggregate(
            words=Count("pk"),
            awaiting=Count("pk", filter=AWAITS_PROPOSAL),
            done=Count("pk", filter=Q(groups_to_check=0, groups_sure=0) & ~AWAITS_PROPOSAL),
        ),
        "has_unpublished": unpublished_words(project).exists(),
        "query": query,
        "page": page_of(request, shown.select_related("concept__listing").order_by("is_done", "concept__key")),
    }
    return render(request, "coding/words.html", context)


@requires(Role.RESEARCHER)
@require_POST
def propose(request: Request, project: Project) -> HttpResponse:
    start_coding(project=project, by=request.user, every_word="every_word" in request.POST)
    return redirect(previous_page(request) or reverse("coding", args=[project.slug]))


@requires(Role.RESEARCHER)
@require_POST
def cancel(request: Request, project: Project, pk: int) -> HttpResponse:
    jobs.cancel(get_object_or_404(CodingJob, project=project, pk=pk))
    return redirect("coding", project.slug)


@requires(Role.RESEARCHER)
def progress(request: Request, project: Project) -> HttpResponse:
    job = CodingJob.objects.filter(project=project).first()
    if job and job.is_active:
        return render(request, "coding/job.html", {"job": job})
    return HttpResponseClientRefresh() if request.htmx else redirect("coding", project.slug)


@requires(Role.RESEARCHER)
def write_in_queue(request: Request, project: Project) -> HttpResponse:
    state = WriteIn.State.DECLINED if "declined" in request.GET else WriteIn.State.WAITING
    queue = WriteIn.objects.filter(
        concept__project=project, concept__withdrawn=False, state=state, rater__excluded=False
    )
    page = page_of(request, project.concepts.filter(pk__in=queue.values("concept")).order_by("key"))
    texts = defaultdict(list)
    for concept, text in queue.filter(concept__in=list(page)).order_by("text").values_list("concept", "text"):
        texts[concept].append(text)
    context = {
        "page": page,
        "rows": [(concept, texts[concept.pk]) for concept in page],
        "uncoded": state == WriteIn.State.WAITING and queue.filter(codes=None).exists(),
        "state": state,
        "job": CodingJob.objects.filter(project=project).first(),
    }
    return render(request, "coding/write_ins.html", context)


@requires(Role.RESEARCHER)
def features(request: Request, project: Project) -> HttpResponse:
    codes = Code.objects.of_counted_lists().filter(concept__project=project, concept__withdrawn=False)
    if query := request.GET.get("q", "").strip():
        codes = codes.filter(Q(feature__wording__icontains=query) | Q(feature__merged_into__wording__icontains=query))
    uses = codes.filter(feature__isnull=False).with_kept_feature().values("kept_feature_id")
    uses = uses.annotate(words=Count("concept", distinct=True), texts=Count("text", distinct=True))
    page = page_of(request, uses.order_by("-words", "-texts", "kept_feature_id"))
    found = project.features.filter(pk__in=[row["kept_feature_id"] for row in page])
    feature_of, in_norms = found.in_bulk(), set(found.in_norms())
    rows = [{**row, "feature": feature_of[row["kept_feature_id"]]} for row in page]
    return render(request, "coding/features.html", {"page": page, "rows": rows, "in_norms": in_norms, "query": query})


@requires(Role.RESEARCHER)
def feature(request: Request, project: Project, pk: int) -> HttpResponse:
    """One feature across all words, to keep the coding consistent."""
    feature = get_object_or_404(project.features, pk=pk)
    if feature.merged_into_id:
        return redirect("coded-feature", project.slug, feature.merged_into_id)
    codes = Code.objects.filter(Q(feature=feature) | Q(feature__in=feature.duplicates.all()))
    concepts = Concept.objects.active().filter(pk__in=codes.values("concept")).order_by("key")
    if request.method == "POST":
        if (first := concepts.first()) is None:
            raise UserError(f"No answer is coded as “{feature}” any more.")
        decisions.rename(
            concept=first,
            feature=feature,
            by=request.user,
            **RenameForm(request.POST, initial={"wording": feature.wording, "type": feature.type}).checked(),
        )
        messages.success(
            request, f"The feature is renamed for every word. Undo that on the coding screen of “{first}”."
        )
        return redirect("coded-features", project.slug)
    page = page_of(request, concepts, WORDS_A_PAGE)
    context = {
        "feature": feature,
        "is_new": not project.features.in_norms().filter(pk=pk).exists(),
        "page": page,
        "rows": feature_groups(feature, list(page)),
        "similar": [other for other in similar_features(project, [feature.wording], SIMILAR)[0] if other != feature],
        "types": feature_types(project),
    }
    return render(request, "coding/feature.html", context)
