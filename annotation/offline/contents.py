"""All that participants meet in an export, as plain data. Both forms are written from it."""

import math
from collections import defaultdict
from typing import Any

from django.db.models import Prefetch
from django.utils.translation import gettext as _

from annotation.languages.translation import in_language_of, language_of, script_texts
from annotation.models import Design, OfflineExport, OfflineQuestion, OfflineScreen, Picture, Recruiter, Stimulus, Study
from annotation.studies.attention import item_at
from annotation.studies.recruiters import ID_PLACEHOLDER, conventions_of, return_address, screened_out_advice, way_back
from annotation.wording import answer_label
from annotation.work.background import BackgroundQuestion, background_questions
from annotation.work.forms import typing_rules
from norms.labels import MAX_LABEL_LENGTH

FIRST_LINES = 5


def screens_of(export: OfflineExport) -> list[OfflineScreen]:
    questions = Prefetch("questions", OfflineQuestion.objects.order_by("row"))
    return list(export.screens.prefetch_related(questions).order_by("number"))


def picture_name(picture_id: int) -> str:
    """Return a file name that says nothing of the word."""
    return f"picture-{picture_id}.jpg"


def pictures_of(export: OfflineExport) -> list[Picture]:
    return list(Picture.objects.filter(pk__in=export.screens.values("picture")).order_by("pk"))


def study_contents(export: OfflineExport, picture_folder: str) -> dict[str, Any]:
    """Return the study under the export's own design, with the link's recruiter and addresses as they are now."""
    study, design, task = export.study, export.design, export.design.its_task
    conventions, language = conventions_of(study), language_of(design)
    lists = defaultdict(list)
    for screen in screens_of(export):
        lists[screen.list_number].append(_screen(screen, picture_folder) | task.guidance(design, screen.kind))
    with in_language_of(design):
        return {
            "code": export.code,
            "language": language.code,
            "direction": language.direction,
            "shuffle": task.is_shuffled(design),
            "idParameter": next(iter(conventions.parameters), "participant"),
            "needsId": bool(conventions.parameters),
            "typedId": conventions.typed_id,
            "consent": design.consent,
            "background": list(map(_background_question, background_questions(design.background_questions))),
            "instructions": design.instructions,
            **task.introduction(design),
            # With none, people type their answers.
            "answers": [{"value": answer, "label": answer_label(design, answer)} for answer in task.choices(design)],
            "lists": list(lists.values()),
            "attention": [_attention_check(position, after) for position, after in enumerate(export.attention_checks)],
            **typing_rules(design, FIRST_LINES),
            "writeInLength": MAX_LABEL_LENGTH,
            "texts": interface_texts(study, design),
            "endings": endings(study, design),
        }


def _screen(screen: OfflineScreen, picture_folder: str) -> dict[str, Any]:
    return {
        "number": screen.number,
        "byFeature": screen.feature_id is not None,
        "heading": screen.heading,
        "definition": screen.definition,
        "picture": picture_folder + picture_name(screen.picture_id) if screen.picture_id else "",
        "rows": [{"number": each.row, "text": each.text, "note": each.note} for each in screen.questions.all()],
    }


def _background_question(question: BackgroundQuestion) -> dict[str, Any]:
    bounds = {"lowest": question.lowest, "highest": question.highest}
    return {
        "text": question.text,
        "choices": question.choices,
        "isNumber": question.is_number,
        "isOptional": question.is_optional,
        "admitted": question.admitted,
        **{name: bound for name, bound in bounds.items() if math.isfinite(bound)},
    }


def _attention_check(position: int, after: int) -> dict[str, Any]:
    item = item_at(position)
    return {"number": position + 1, "after": after, "wording": item.wording, "options": item.options}


def interface_texts(study: Study, design: Design) -> dict[str, str]:
    """Return the strings in the active language. Whoever shows one fills its placeholders."""
    shared = script_texts()
    return {
        "consent": _("Before you start"),
        "agree": _("I have read this, and I agree to take part"),
        "decline": _("I do not consent"),
        "yourId": _("Your ID on %(site)s") % {"site": Recruiter(study.recruiter).label},
        "notAnId": _("This does not look like an ID. Copy it from the site that sent you."),
        "sorry": _("Sorry"),
        "lacksId": _("This link did not bring your ID. Open the study again from the site that sent you."),
        "notLoaded": _(
            "If nothing happens, part of the study could not be loaded. Check your connection, and try again."
        ),
        "unfinished": _("A session on this computer has not been finished"),
        "nextParticipant": _("Start for the next participant"),
        "howToWithdraw": _("To withdraw, tick the box on the last page."),
        "withdrawAtEnd": _(
            "If you tick this box, none of your answers will be used. You can still claim your payment or credit."
        ),
        "withdrawTick": _("Withdraw my data"),
        "optional": _("You may leave this out."),
        "writeNumber": _("Please write a number, in digits."),
        "continue": _("Continue"),
        "start": _("Start"),
        "whatToDo": _("What to do"),
        "instructions": _("Instructions"),
        "example": _("For %(word)s, someone might write:"),
        "practice": _("A little practice"),
        "checkAnswers": _("Check my answers"),
        "practiceResult": _("How you did"),
        "right": _("Right"),
        "wrong": _("Not quite"),
        "tryIt": _("Try it for %(word)s"),
        "listingResult": _("That is the idea"),
        "noWrongAnswers": _("There are no wrong answers. Write as many as come to mind, one on each line."),
        "youWrote": _("For %(word)s, you wrote:"),
        "othersWrite": _("Someone else might write:"),
        "oneALine": _("Write one feature on each line. Enter takes you to the next."),
        **{name: shared[name] for name in ("line", "pagePlace", "fewestPhrases", "starters", "tooFew", "bareWords")},
        "leaveWord": _("Leave this word, and drop what you have written for it?"),
        "missing": _("Is a feature missing?"),
        "keys": _("Keys:"),
        "attention": _("One question"),
        "picture": shared["picture"],
        "pictureMissing": _("The next picture has not loaded yet. We keep trying."),
        "wait": _("One moment…"),
        "withdraw": _("Stop and withdraw my data"),
        "withdrawQuestion": _("Stop now? None of your answers will be used."),
        "notSaved": _("Your answers could not be sent"),
        "sendFile": _(
            "Please try again. If that does not help, download your answers and send the file to the researcher."
        ),
        "tryAgain": _("Try again"),
        "download": _("Download my answers"),
        "fileSaved": _("You have finished. Please send the file with your answers to the researcher."),
        "code": _("Your completion code"),
        "title": _("Word study"),
        **(_picture_texts() if design.stimulus == Stimulus.PICTURE else _word_texts()),
    }


def _word_texts() -> dict[str, str]:
    return {
        "place": script_texts()["place"],
        "next": _("Next word"),
        "unknown": _("I don’t know this word"),
        "nothingWritten": _("You have written nothing for this word. Press “Next word” again to leave it empty."),
    }


def _picture_texts() -> dict[str, str]:
    return {
        "place": script_texts()["picturePlace"],
        "next": _("Next picture"),
        "unknown": _("I don’t know what this is"),
        "nothingWritten": _("You have written nothing for this picture. Press “Next picture” again to leave it empty."),
    }


def endings(study: Study, design: Design) -> dict[str, dict[str, str]]:
    """Return the last page for each outcome. An address may hold `ID_PLACEHOLDER`."""
    finished = _ending(
        study, _("Thank you"), _("You have finished, and all your answers are saved."), return_address(study)
    )
    is_credited = study.recruiter == Recruiter.SONA and finished["address"]
    finished |= {"label": _("Get my credit")} if is_credited else {"code": study.completion_code}
    screened = _(
        "This study needs people with a different background, so it ends here for you. Your replies were not kept."
    )
    if not study.screened_out_url:
        screened += f"\n\n{screened_out_advice(study)}"
    declined = _("Thank you for considering this study. Nothing that you entered on the last page was kept.")
    debriefing = {"debriefing": design.debriefing}
    return {
        "finished": finished | debriefing,
        "screened": _ending(study, _("Thank you"), screened, study.screened_out_url),
        "declined": _ending(study, _("You are not taking part"), declined, study.declined_url),
        "withdrawn": _ending(study, _("You are not taking part"), _("None of your answers will be used."), "")
        | debriefing,
    }


def _ending(study: Study, title: str, text: str, address: str) -> dict[str, str]:
    return {"title": title, "text": text, "address": address, "label": way_back(study, address, ID_PLACEHOLDER).label}
