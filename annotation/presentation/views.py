import re

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotation.languages.catalogue import SHIPPED, base_language, language_name
from annotation.languages.defaults import left_in_english
from annotation.models import Design
from annotation.presentation import actions, preview
from annotation.presentation.forms import (
    DisplayForm,
    LanguageForm,
    PhrasesForm,
    StringsFileForm,
    StringsForm,
    language_choices,
)
from annotation.presentation.strings import overridable_strings, read_strings, string_table
from annotation.task_table import DEFAULT_TASK, all_tasks
from annotation.word_kinds import guess_missing_kinds
from annotation.wording import MAX_PHRASE_LENGTH
from annotation.words.adding import set_phrases
from annotation.words.kinds import set_kinds
from annotation.work.designs import set_language
from norms.access import Request, requires
from norms.errors import UserError
from norms.formats.report import Report, counted
from norms.formats.writers.delimited import write_delimited
from norms.labels import WordKind
from norms.models import Project, Role
from norms.pages import page_of

_HEADINGS_A_PAGE = 200


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def language(request: Request, project: Project) -> HttpResponse:
    designs = [Design.of(project, task.name) for task in all_tasks()]
    form = LanguageForm(request.POST or None, instance=Design.of(project))
    if form.is_valid():
        set_language(project=project, by=request.user, **form.cleaned_data)
        messages.success(request, f"The study’s language is {language_name(form.cleaned_data['language'])}.")
        if designs[0].texts and base_language(designs[0].language) != base_language(form.cleaned_data["language"]):
            messages.warning(request, "Your own strings were kept, and may be in the earlier language: look at them.")
        return redirect("language", project.slug)
    code, all_strings = base_language(designs[0].language), overridable_strings()
    context = {
        "form": form,
        "name": language_name(designs[0].language),
        "choices": language_choices(),
        "is_english": code == "en",
        "is_shipped": code in SHIPPED,
        "strings": len(all_strings),
        "own_strings": len(designs[0].texts.keys() & all_strings),
        "in_english": {each.task: [name.replace("_", " ") for name in left_in_english(each)] for each in designs},
        "file_form": StringsFileForm(),
    }
    return render(request, "presentation/language.html", context)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def strings(request: Request, project: Project) -> HttpResponse:
    design = Design.of(project)
    form = StringsForm(design, request.POST or None)
    if form.is_valid():
        actions.set_strings(project=project, strings=form.cleaned_data, by=request.user)
        messages.success(request, "Your strings are saved.")
        return redirect("strings", project.slug)
    return render(request, "presentation/strings.html", {"form": form, "design": design})


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def string_file(request: Request, project: Project) -> HttpResponse:
    if request.method != "POST":
        table = b"".join(write_delimited(string_table(Design.of(project))))
        disposition = content_disposition_header(True, f"{project.slug}-strings.csv") or ""
        return HttpResponse(table, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
    form = StringsFileForm(request.POST, request.FILES)
    if not form.is_valid():
        raise UserError("Choose the table that holds your strings.")
    found, unknown = read_strings(form.cleaned_data["file"].read())
    own = {english: text for english, text in found.items() if text}
    actions.set_strings(project=project, strings=own, by=request.user)
    messages.success(request, f"Saved {counted(len(own), 'string')} of your own.")
    report = Report()
    report.note_any("Left out, as no string has that English", unknown)
    for warning in report.warnings:
        messages.warning(request, warning)
    return redirect("language", project.slug)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def headings(request: Request, project: Project) -> HttpResponse:
    task = request.GET["task"] if request.GET.get("task") in settings.TASKS else DEFAULT_TASK
    form = DisplayForm(request.POST or None, instance=Design.of(project, task))
    if form.is_valid():
        actions.set_display(project=project, task=task, by=request.user, **form.cleaned_data)
        messages.success(request, "Saved. The headings below follow it.")
        return redirect(request.get_full_path())
    design, query = Design.of(project, task), request.GET.get("q", "").strip()
    guess_missing_kinds(project)
    waiting = design.its_task.open_words(design)
    count = waiting.count()
    shows_all = not count or request.GET.get("show") == "all"
    words = (project.concepts.active() if shows_all else waiting).filter(word__icontains=query)
    if (kind := request.GET.get("kind")) in list(WordKind):
        words = words.filter(kind=kind)
    page = page_of(request, words.order_by("-added", "key"), _HEADINGS_A_PAGE)
    context = {
        "form": form,
        "design": design,
        "tasks": all_tasks(),
        "query": query,
        "kinds": list(WordKind),
        "waiting": count,
        "shows_all": shows_all,
        "page": page,
        "rows": preview.previews(design, list(page)),
        "phrases_form": PhrasesForm(page, None),
        "without_picture": preview.without_picture(design),
        "max_phrase_length": MAX_PHRASE_LENGTH,
    }
    return render(request, "presentation/headings.html", context)


@requires(Role.RESEARCHER)
@require_POST
def save_phrases(request: Request, project: Project) -> HttpResponse:
    sent = [match[1] for name in request.POST if (match := re.fullmatch(r"phrase-([0-9]{1,18})", name))]
    form = PhrasesForm(project.concepts.filter(pk__in=sent[:_HEADINGS_A_PAGE]), request.POST)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise UserError(f"Nothing was saved. The {name.partition('-')[0]} of “{form.concept_of[name]}”: {errors[0]}")
    phrases = set_phrases(project=project, phrases=form.changed("phrase"), by=request.user)
    kinds = set_kinds(project=project, kinds=form.changed("kind"), by=request.user)
    messages.success(request, f"Changed {counted(phrases, 'phrase')} and {counted(kinds, 'kind')}.")
    return redirect(f"{reverse('headings', args=[project.slug])}?{request.GET.urlencode()}")
