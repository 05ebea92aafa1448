"""The coding as a whole: its words, its features across words, its settings and the worker's job."""

from collections import defaultdict

from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.coding import decisions, duplicates
from annotation.coding.codebook import feature_types, holders_of
from annotation.coding.forms import RenameForm, SettingsForm
from annotation.coding.groups import feature_groups
from annotation.coding.proposing import start_coding
from annotation.coding.queue import work_left
from annotation.coding.samples.readiness import unpublished_words
from annotation.coding.words import AWAITS_WORKER, catch_up, change_settings, coding_words
from annotation.likeness import similar_features
from annotation.models import Audit, Code, CodeGroup, CodingJob, CodingSettings, DuplicateSearch, WriteIn
from norms import jobs
from norms.access import Request, requires
from norms.errors import UserError
from norms.labels import label_key
from norms.models import Concept, Project, Role
from norms.pages import page_of, previous_page
from norms.sets.summary import named_sets

WORDS_A_PAGE = 20
SIMILAR = 6
FAILURES_SHOWN = 10
PAIRS_A_PAGE = 20


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def words(request: Request, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=CodingSettings.of(project))
    if form.is_valid():
        change_settings(project=project, by=request.user, **form.cleaned_data)
        messages.success(request, "The settings for coding are saved.")
        return redirect("coding", project.slug)
    catch_up(project)
    listed, query = coding_words(project).filter(concept__listing__listers__gt=0), request.GET.get("q", "").strip()
    shown = listed.filter(concept__key__contains=label_key(query)) if query else listed
    shown = shown.annotate(is_done=Q(groups_to_check=0, awaits_coding=False)).defer("hints")
    context = {
        "form": form,
        "job": CodingJob.objects.filter(project=project).first(),
        "totals": listed.aggregate(
            words=Count("pk"),
            awaiting=Count("pk", filter=AWAITS_WORKER),
            done=Count("pk", filter=Q(groups_to_check=0, awaits_coding=False, awaits_recount=False)),
        ),
        "left": work_left(project),
        "failures": listed.exclude(failure="").values_list("failure", flat=True)[:FAILURES_SHOWN],
        "has_unchecked": listed.filter(unchecked_codes__gt=0).exists(),
        "is_audited": project.audits.filter(kind=Audit.Kind.MACHINE).exists(),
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
    groups = CodeGroup.objects.filter(concept__in=coding_words(project).values("concept"), listers__gt=0)
    if query := request.GET.get("q", "").strip():
        groups = groups.filter(feature__in=project.features.filter(wording__icontains=query))
    uses = groups.values("feature").annotate(words=Count("pk"), people=Sum("listers"))
    page = page_of(request, uses.order_by("-words", "-people", "feature"))
    found = project.features.filter(pk__in=[row["feature"] for row in page])
    feature_of, in_norms = found.in_bulk(), set(found.in_norms())
    rows = [{**row, "feature": feature_of[row["feature"]]} for row in page]
    return render(request, "coding/features.html", {"page": page, "rows": rows, "in_norms": in_norms, "query": query})


@requires(Role.RESEARCHER)
def feature(request: Request, project: Project, pk: int) -> HttpResponse:
    """Show one feature across all words, to keep the coding consistent."""
    feature = get_object_or_404(project.features, pk=pk)
    if feature.merged_into_id:
        return redirect("coded-feature", project.slug, feature.merged_into_id)
    codes = Code.objects.filter(feature__in=[feature, *feature.duplicates.all()])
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


@requires(Role.RESEARCHER)
def likely_duplicates(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        duplicates.start_search(project=project, by=request.user)
        return redirect("duplicates", project.slug)
    job = DuplicateSearch.objects.filter(project=project).first()
    if request.htmx and not (job and job.is_active):
        return HttpResponseClientRefresh()
    sets = {name: each for name, each in named_sets(project).items() if each.is_file}
    page = page_of(request, duplicates.open_pairs(project, sets.get(request.GET.get("set", ""))), PAIRS_A_PAGE)
    holders = holders_of({pk for pair in page for pk in (pair.kept_id, pair.duplicate_id)})
    rows = [(pair, holders[pair.kept_id], holders[pair.duplicate_id]) for pair in page]
    return render(request, "coding/duplicates.html", {"job": job, "page": page, "rows": rows, "sets": list(sets)})
