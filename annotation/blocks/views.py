"""The pages on which a block is defined, started, followed and ended."""

from typing import Any

from django.contrib import messages
from django.db.models import OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.blocks import actions
from annotation.blocks.accuracy import AuditResult
from annotation.blocks.defining import DraftWords, cost_of, draft_words, usual_choice
from annotation.blocks.forms import LimitsForm, NewBlockForm, StartForm, WordsForm
from annotation.blocks.progress import BlockProgress
from annotation.blocks.updating import request_update
from annotation.models import Block, BlockFeature, BlockWord
from annotation.tasks.verifying.rounds.workload import pace_of
from annotation.words.adding import AddedWords
from annotation.words.lookalikes import duplicated_concept
from modelling.completion.rounds import LEAST_CHANGES
from modelling.project_spaces.coverage import space_at_hand, without_vector
from norms.access import Request, requires
from norms.counts import count_of
from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import counted, without_flags
from norms.forms import valid
from norms.models import Project, Role
from norms.models.jobs import ACTIVE_STATES
from norms.templatetags.plots import Line

_FLAGS_SHOWN = 10


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def blocks(request: Request, project: Project) -> HttpResponse:
    form = NewBlockForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            block, added = actions.define_block(project=project, by=request.user, **form.cleaned_data)
            _tell_of(request, form.cleaned_data["words"], added)
            return redirect(block)
        except UserError as error:
            form.add_error(None, str(error))
    words, features = (count_of(model.objects.filter(block=OuterRef("pk"))) for model in (BlockWord, BlockFeature))
    found = project.blocks.annotate(word_count=words, feature_count=features)
    return render(request, "blocks/blocks.html", {"form": form, "blocks": found})


def _tell_of(request: Request, words: WordList, added: AddedWords) -> None:
    if added.added:
        messages.success(request, f"Added {counted(len(added.added), 'new word')} to the project.")
    for warning in words.warnings:
        messages.warning(request, without_flags(warning))


@requires(Role.RESEARCHER)
def block(request: Request, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(project.blocks, pk=pk)
    return _draft_page(request, found) if found.state == Block.State.DRAFT else _progress_page(request, found)


def _draft_page(request: Request, block: Block, data: Any = None) -> HttpResponse:
    project, words = block.project, draft_words(block)
    form = StartForm(project, usual_choice(project, words.concepts), data)
    waiting = (f"{match}: {match.definition}" if match.definition else str(match) for match in words.unconfirmed)
    context = {
        "the_block": block,
        "words": words,
        "flags": [(flag, duplicated_concept(flag)) for flag in words.flags[:_FLAGS_SHOWN]],
        "no_vector": without_vector(words.concepts, space_at_hand(project)),
        "words_form": WordsForm(initial={"words": "\n".join([*map(str, words.concepts), *waiting])}),
    }
    return render(request, "blocks/draft.html", context | _cost(block, words, form))


def _cost(block: Block, words: DraftWords, form: StartForm) -> dict[str, Any]:
    try:
        if form.is_bound:
            valid(form)
        cost = cost_of(block.project, words.concepts, form.features(), form.value("budget"), form.value("answers_each"))
    except UserError as error:
        return {"form": form, "problem": str(error)}
    rate = form.value("hourly_rate")
    drawn = [concept for concept in words.concepts if concept.drawn_at]
    return {"form": form, "cost": cost, "pay": rate and rate * cost.hours, "calibration_words": drawn}


@require_POST
@requires(Role.RESEARCHER)
def cost(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    words = draft_words(block)
    form = StartForm(project, usual_choice(project, words.concepts), request.POST)
    return render(request, "blocks/cost.html", _cost(block, words, form))


@require_POST
@requires(Role.ADMIN)
def change_words(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    words = valid(WordsForm(request.POST))["words"]
    _tell_of(request, words, actions.change_words(block=block, words=words, by=request.user))
    return redirect(block)


@require_POST
@requires(Role.RESEARCHER)
def confirm_spellings(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    actions.confirm_spellings(block=block, by=request.user)
    return redirect(block)


@require_POST
@requires(Role.ADMIN)
def start(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    form = StartForm(project, usual_choice(project, []), request.POST)
    if block.state != Block.State.DRAFT:
        raise UserError(f"“{block}” has been started already.")
    if form.is_valid():
        limits = {name: form.value(name) for name in ("budget", "target", "stops_early", "answers_each")}
        try:
            actions.start_block(block=block, by=request.user, features=form.features(), **limits)
            return redirect(block)
        except UserError as error:
            messages.error(request, str(error))
    return _draft_page(request, get_object_or_404(project.blocks, pk=pk), request.POST)


def _progress_page(request: Request, block: Block, form: LimitsForm | None = None) -> HttpResponse:
    progress = BlockProgress(block)
    measured = [result for result in progress.audits if result.accuracy]
    pace = pace_of(block.project)._replace(answers_each=block.answers_each)
    context = {
        "the_block": block,
        "progress": progress,
        "form": form or _limits_form(block),
        "measured": measured,
        "matrix_curve": _curve(measured, "matrix_precision", "matrix_recall"),
        "filled_curve": _curve(measured, "precision", "recall"),
        "least_changes": LEAST_CHANGES,
        "time_left": pace.time_for(max(0, block.budget - progress.spent)),
    }
    return render(request, "blocks/block.html", context)


def _limits_form(block: Block, data: Any = None) -> LimitsForm:
    return LimitsForm(data, initial={name: getattr(block, name) for name in ("budget", "target", "stops_early")})


def _curve(measured: list[AuditResult], *names: str) -> list[Line]:
    lines = []
    for name, title, colour in zip(names, ("Precision", "Recall"), (0, 3), strict=True):
        found = [
            (result.round.answers, estimate) for result in measured if (estimate := getattr(result.accuracy, name))
        ]
        points = [(answers, 100 * estimate.value) for answers, estimate in found]
        intervals = [(100 * estimate.low, 100 * estimate.high) for _, estimate in found]
        lines.append(Line(title, points, dots=True, colour=colour, intervals=intervals))
    return lines


@requires(Role.RESEARCHER)
def update_progress(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    if update := block.updates.filter(state__in=ACTIVE_STATES).first():
        return render(request, "blocks/job.html", {"job": update})
    return HttpResponseClientRefresh() if request.htmx else redirect(block)


@require_POST
@requires(Role.RESEARCHER)
def try_again(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks.started(), pk=pk)
    request_update(block, at_once=True)
    return redirect(block)


@require_POST
@requires(Role.ADMIN)
def go_on(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks.started(), pk=pk)
    form = _limits_form(block, request.POST)
    if form.is_valid():
        try:
            actions.go_on(block=block, by=request.user, **form.cleaned_data)
            return redirect(block)
        except UserError as error:
            form.add_error(None, str(error))
    return _progress_page(request, block, form)


@require_POST
@requires(Role.ADMIN)
def pause(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    actions.pause_block(block=block, by=request.user)
    return redirect(block)


@require_POST
@requires(Role.ADMIN)
def close(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    actions.close_block(block=block, by=request.user)
    return redirect(block)


@require_POST
@requires(Role.ADMIN)
def delete(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks, pk=pk)
    actions.delete_block(block=block, by=request.user)
    messages.success(request, f"Deleted the block “{block}”. Its words and people’s answers stay.")
    return redirect("blocks", project.slug)
