from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Proposal, SpellingFlag
from annotation.pictures.showing import current_pictures
from annotation.rule import State
from annotation.tasks.listing.words import DEFAULT_LISTERS, ask_for_lists
from annotation.word_kinds import words_of_other_kinds
from annotation.wording import phrase_of
from annotation.words import actions
from annotation.words.adding import AddedWords, set_phrases
from annotation.words.forms import AddWordsForm, WordForm
from annotation.words.kinds import set_kinds
from annotation.words.lookalikes import duplicated_concept, waiting_flags
from annotation.words.matches import answered_matches, waiting_matches
from annotation.words.poorly_served import latest_checks, words_to_list
from modelling.project_spaces.coverage import newest_without_vector, space_at_hand, without_vector
from norms.access import Request, requires
from norms.counts import concept_counts
from norms.errors import UserError
from norms.formats import ReadError, WordList, limits, parse_words
from norms.formats.report import counted, without_flags
from norms.formats.word_rows import PHRASE_COLUMN
from norms.formats.words import parse_word_file
from norms.labels import label_key, make_label
from norms.models import Concept, Project, Role
from norms.pages import next_page, page_of
from norms.sources import Provenance

_SPELLINGS_SHOWN = 6
_MISSING_SHOWN = 100
_FLAGS_SHOWN = 10
_TO_RESTORE = "words-to-restore"  # in the session: withdrawn words that were just added again


@requires(Role.RESEARCHER)
def words(request: Request, project: Project) -> HttpResponse:
    form = AddWordsForm(request.POST, request.FILES) if request.method == "POST" else AddWordsForm()
    problems = []
    if form.is_valid():
        try:
            _add(request, project, *_read(form))
            return redirect("words", project.slug)
        except ReadError as error:
            form.add_error(None, without_flags(error.summary))
            problems = error.problems
    return render(request, "words/words.html", {"form": form, "problems": problems, **_listing(request, project)})


@require_POST
@requires(Role.RESEARCHER)
def add_words(request: Request, project: Project) -> HttpResponse:
    """Add words from another page's button, and go back to `next`, unless a word needs the user's attention."""
    found = parse_words("\n".join(request.POST.getlist("words")))
    result = _add(request, project, found, None)
    back = next_page(request)
    needs_attention = result.to_confirm or result.spelling_flags or without_vector(result.added, space_at_hand(project))
    if needs_attention or _TO_RESTORE in request.session or not back:
        return redirect("words", project.slug)
    return HttpResponseRedirect(back)


def _read(form: AddWordsForm) -> tuple[WordList, Provenance | None]:
    if not (file := form.cleaned_data["file"]):
        return parse_words(form.cleaned_data["words"]), None
    limits.check_size(file.size, limits.MAX_BYTES)
    data = file.read()
    return parse_word_file(data), Provenance.of(file.name, data)


def _add(request: Request, project: Project, found: WordList, provenance: Provenance | None) -> AddedWords:
    result = actions.add_words(project=project, words=found, by=request.user, provenance=provenance)
    if result.added:
        few = ", ".join(map(str, result.added[:4]))
        messages.success(request, f"Added {few if len(result.added) < 4 else counted(len(result.added), 'word')}.")
    for warning in map(without_flags, result.warnings):
        messages.warning(request, warning)
    if withdrawn := [concept.pk for concept in result.already_there if concept.withdrawn]:
        request.session[_TO_RESTORE] = withdrawn[:_FLAGS_SHOWN]
    return result


def _listing(request: Request, project: Project) -> dict:
    space, query = space_at_hand(project), request.GET.get("q", "").strip()
    added = project.concepts.filter(added=True).defer("extra").order_by("withdrawn", "-pk")
    is_found = Q(key__contains=label_key(query)) | Q(sense__icontains=query) | Q(definition__icontains=query)
    shown = added.filter(is_found) if query else added
    page, flags = page_of(request, shown), waiting_flags(project)
    # A flagged word has its own notice, with a better suggestion.
    no_vector = project.concepts.filter(pk__in=newest_without_vector(project, space), spelling_flag=None)
    missing = list(no_vector.defer("extra").order_by("-added", "-pk")[:_MISSING_SHOWN])
    near = [(each, space.near_spellings(each.word, 3)) for each in missing[:_SPELLINGS_SHOWN]] if space else []
    return {
        **notice_context(project, renew=space is not None),
        "page": page,
        "query": query,
        "to_restore": added.filter(withdrawn=True, pk__in=request.session.pop(_TO_RESTORE, [])),
        "rows": _rows(project, list(page), without_vector(list(page), space)),
        "flags": [(flag, duplicated_concept(flag)) for flag in flags[:_FLAGS_SHOWN]],
        "flagged": flags.count(),
        "missing": missing,
        "missing_count": no_vector.count() if missing else 0,
        "spellings": near,
        "unchecked": space is None,
        "waiting": waiting_matches(project).count(),
        "has_answered_matches": answered_matches(project).exists(),
    }


def _rows(project: Project, concepts: list[Concept], missing: list[Concept]) -> list[dict]:
    proposals = Proposal.objects.filter(concept__in=concepts, state=State.OPEN)
    open_questions = dict(proposals.values_list("concept").annotate(Count("pk")))
    counts = concept_counts(concepts)
    flagged = set(SpellingFlag.objects.filter(concept__in=concepts).values_list("concept", flat=True))
    return [
        {
            "concept": each,
            "no_vector": each in missing,
            "flagged": each.pk in flagged,
            "open": open_questions.get(each.pk),
            "counts": counts[each.pk],
        }
        for each in concepts
    ]


@requires(Role.RESEARCHER)
def word(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    initial = {**asdict(concept.info), "phrase": phrase_of(concept), "kind": concept.kind}
    form = WordForm(request.POST if request.method == "POST" else None, initial=initial)
    if is_fixed := not concept.added or actions.has_answers(concept):
        form.fix_name()
    to_restore = None
    if form.is_valid():
        try:
            phrase, kind = form.cleaned_data.pop("phrase"), form.cleaned_data.pop("kind")
            actions.correct_word(concept=concept, by=request.user, **form.cleaned_data)
            if "kind" in form.changed_data:
                set_kinds(project=project, kinds={pk: kind}, by=request.user)
            if "phrase" in request.POST:  # the buttons that mend a spelling do not send it
                set_phrases(project=project, phrases={pk: phrase}, by=request.user)
            messages.success(request, f"Saved “{concept}”.")
            return redirect("words", project.slug) if concept.added else redirect(concept)
        except UserError as error:
            form.add_error(None, str(error))
            meant = label_key(make_label(form.cleaned_data["word"], form.cleaned_data["sense"]))
            to_restore = project.concepts.filter(withdrawn=True, key=meant).exclude(pk=pk)
    space = space_at_hand(project)
    no_vector = bool(without_vector([concept], space))
    spellings = space.near_spellings(concept.stand_in or concept.word) if space and no_vector else []
    context = {"concept": concept, "form": form, "is_fixed": is_fixed, "no_vector": no_vector, "spellings": spellings}
    context["flags"] = [(flag, duplicated_concept(flag)) for flag in waiting_flags(project).filter(concept=concept)]
    context["answered"] = answered_matches(project).filter(concept=concept)
    context["extra"] = [(name, cell) for name, cell in concept.extra.items() if name != PHRASE_COLUMN]
    context["to_restore"] = to_restore
    context["picture"] = current_pictures([pk]).get(pk)
    return render(request, "words/word.html", context)


@require_POST
@requires(Role.RESEARCHER)
def set_withdrawn(request: Request, project: Project, pk: int, withdrawn: bool) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    actions.set_withdrawn(concept=concept, withdrawn=withdrawn, by=request.user)
    messages.success(request, f"Withdrew “{concept}”. It can be restored." if withdrawn else f"Restored “{concept}”.")
    return redirect("words", project.slug)


@require_POST
@requires(Role.RESEARCHER)
def resolve_spelling(request: Request, project: Project, pk: int) -> HttpResponse:
    concept = get_object_or_404(project.concepts, pk=pk)
    answer, before = request.POST.get("spelling"), str(concept)
    if answer not in ("right", "correct"):
        raise UserError("Say whether the word is right, or is to be corrected.")
    actions.resolve_spelling(concept=concept, is_right=answer == "right", by=request.user)
    if concept.withdrawn:
        messages.success(request, f"Withdrew “{before}”. It can be restored.")
    else:
        messages.success(
            request, f"Kept “{before}”." if str(concept) == before else f"Changed “{before}” to “{concept}”."
        )
    return HttpResponseRedirect(back) if (back := next_page(request)) else redirect("words", project.slug)


WORDS_SHOWN = 60


def notice_context(project: Project, *, renew: bool) -> dict[str, Any]:
    checks = latest_checks(project, renew=renew)
    words = words_to_list(project, checks.done)
    ids = list(words.values_list("pk", flat=True))
    others = words.filter(pk__in=words_of_other_kinds(project)) if ids else words.none()
    poor, other_count = words.exclude(pk__in=others), others.count()
    return {
        "checks": checks,
        "to_list": list(poor[:WORDS_SHOWN]) if ids else [],
        "to_list_count": len(ids) - other_count,
        "other_kinds": list(others.order_by("kind", "key")[:WORDS_SHOWN]),
        "other_kinds_count": other_count,
        "to_list_ids": set(ids),
    }


@requires(Role.RESEARCHER)
def notice(request: Request, project: Project) -> HttpResponse:
    return render(request, "words/poorly_served.html", notice_context(project, renew=False))


@require_POST
@requires(Role.ADMIN)
def send_to_listing(request: Request, project: Project) -> HttpResponse:
    words = words_to_list(project, latest_checks(project, renew=False).done)
    others = words_of_other_kinds(project)
    words = words.filter(pk__in=others) if "other_kinds" in request.POST else words.exclude(pk__in=others)
    if not words.exists():
        raise UserError("No flagged word is left to send to a listing study.")
    count = ask_for_lists(project=project, concepts=words, listers=DEFAULT_LISTERS, by=request.user)
    messages.success(request, f"Each of {counted(count, 'word')} is to get {counted(DEFAULT_LISTERS, 'list')}.")
    return redirect("listing", project.slug)
