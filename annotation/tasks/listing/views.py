"""Serves listing's own pages: its words, their raw lists, the people who wrote them, its design and its practice."""

from django.contrib import messages
from django.db.models import Count, Sum
from django.db.models.functions import Least
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.languages.translation import use_language
from annotation.models import Assignment, Design, FeatureList, Rater
from annotation.tasks.listing.choosing import with_precision
from annotation.tasks.listing.flags import FLAGS, flagged, has_flag, lister_rows, lists_with_answers
from annotation.tasks.listing.forms import ChooseWordsForm, ListersForm, ListingDesignForm
from annotation.tasks.listing.instructions import examples_for, practice_word_for
from annotation.tasks.listing.words import TASK, ask_for_lists, listing_words, unfinished_words
from annotation.work.access import for_rater, next_step, rater_url, record_practice
from annotation.work.designs import change_design
from norms.access import Request, requires
from norms.formats.report import counted
from norms.labels import label_key
from norms.measures.coverage import TARGET_COVERAGE
from norms.models import Project, Role
from norms.pages import page_of

PRACTICE_LINES = 5


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def words(request: Request, project: Project) -> HttpResponse:
    form = ChooseWordsForm(project, request.POST or None)
    if form.is_valid():
        concepts, listers = form.cleaned_data["concepts"], form.cleaned_data["listers"]
        count = ask_for_lists(project=project, concepts=concepts, listers=listers, by=request.user)
        messages.success(request, f"Each of {counted(count, 'word')} is to get {counted(listers, 'list')}.")
        return redirect("listing", project.slug)
    chosen, query = listing_words(project).exclude(wanted=0, listers=0), request.GET.get("q", "").strip()
    totals = chosen.aggregate(
        words=Count("pk"),
        lists=Sum("listers", default=0),
        asked=Sum("wanted", default=0),
        answered=Sum(Least("wanted", "listers"), default=0),
    )
    shown = chosen.filter(concept__key__contains=label_key(query)) if query else chosen
    shown = with_precision(shown, project.pk)
    context = {
        "form": form,
        "totals": {**totals, "to_come": totals["asked"] - totals["answered"]},
        "unfinished": unfinished_words(project).count(),
        "has_link": project.studies.filter(task=TASK).exists(),
        "query": query,
        "target_coverage": TARGET_COVERAGE,
        "page": page_of(request, shown.select_related("concept").defer("concept__extra").order_by("concept__key")),
    }
    return render(request, "listing/words.html", context)


@requires(Role.RESEARCHER)
def word(request: Request, project: Project, pk: int) -> HttpResponse:
    word = get_object_or_404(project.listing_words.select_related("concept"), concept=pk)
    context = {
        "word": word,
        "page": page_of(request, lists_with_answers(word.concept.lists.all())),
        "unknown_to": Assignment.objects.filter(task=TASK, concept=pk, word_unknown=True).count(),
    }
    return render(request, "listing/word.html", context)


@requires(Role.ADMIN)
@require_POST
def set_listers(request: Request, project: Project, pk: int) -> HttpResponse:
    word = get_object_or_404(project.listing_words, concept=pk)
    form = ListersForm(request.POST, initial={"listers": word.wanted})
    concepts = project.concepts.filter(pk=pk)
    ask_for_lists(project=project, concepts=concepts, by=request.user, **form.checked())
    messages.success(request, "Saved.")
    return redirect("listing-word", project.slug, pk)


@requires(Role.RESEARCHER)
def listers(request: Request, project: Project) -> HttpResponse:
    return render(request, "listing/listers.html", {"page": page_of(request, lister_rows(project))})


@requires(Role.RESEARCHER)
def flagged_lists(request: Request, project: Project) -> HttpResponse:
    lists = FeatureList.objects.filter(concept__project=project, concept__withdrawn=False)
    counted_lists, left_out = lists.counted(), lists.exclude(left_out="")
    names = [name for name, flag in FLAGS.items() if flag.reason]
    # Read at once, since working the flags out is what takes time.
    rows = list(flagged(counted_lists).filter(has_flag(names)).order_by("pk").values_list("pk", *names, named=True))
    show = request.GET.get("show", "")
    if show == "left-out":
        ids = list(left_out.order_by("pk").values_list("pk", flat=True))
    else:
        ids = [row.pk for row in rows if show not in names or getattr(row, show)]
    page = page_of(request, ids)
    context = {
        "page": page,
        "lists": lists_with_answers(lists.filter(pk__in=list(page))),
        "show": show if show in (*names, "left-out") else "",
        "flags": [(name, FLAGS[name], sum(getattr(row, name) for row in rows)) for name in names],
        "flagged_count": len(rows),
        "left_out_count": left_out.count(),
    }
    return render(request, "listing/flagged.html", context)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def listing_design(request: Request, project: Project) -> HttpResponse:
    form = ListingDesignForm(request.POST or None, instance=Design.of(project, TASK))
    if form.is_valid():
        change_design(project=project, by=request.user, task=TASK, **form.cleaned_data)
        messages.success(request, "The listing task’s settings are saved.")
        return redirect("listing-design", project.slug)
    return render(request, "studies/listing_design.html", {"form": form})


@for_rater
def practice(request: Request, rater: Rater) -> HttpResponse:
    """Show what people type back to them, beside other people's answers. It is not kept."""
    design = Design.of(rater.project_id, TASK)
    if (step := next_step(request, rater, design)) not in ("list", "list-practice"):
        return redirect(rater_url(rater, step))
    use_language(request, design)
    word = practice_word_for(rater, design)
    typed = [text for text in request.POST.getlist("text") if text.strip()]
    if is_done := request.method == "POST" and bool(typed or not word):
        record_practice(rater=rater, task=TASK)
        if not word:
            return redirect(rater_url(rater, "list"))
    context = {"design": design, "examples": examples_for(rater, design), "word": word, "lines": range(PRACTICE_LINES)}
    return render(request, "listing/practice.html", {**context, "typed": typed, "is_done": is_done})
