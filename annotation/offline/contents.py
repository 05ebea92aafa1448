"""All that participants meet in an export, as plain data. Both forms are written from it."""

import math
from collections import defaultdict
from typing import Any

from django.db.models import Prefetch

from annotation.languages.translation import in_language_of, language_of
from annotation.models import OfflineExport, OfflineQuestion, OfflineScreen, Picture
from annotation.offline.texts import endings, interface_texts
from annotation.studies.attention import item_at
from annotation.studies.recruiters import conventions_of
from annotation.wording import answer_label
from annotation.work.background import BackgroundQuestion, background_questions
from annotation.work.forms import MAX_LINES, MAX_TYPED_LENGTH
from norms.labels import MAX_LABEL_LENGTH


def screens_of(export: OfflineExport) -> list[OfflineScreen]:
    questions = Prefetch("questions", OfflineQuestion.objects.order_by("row"))
    return list(export.screens.prefetch_related(questions).order_by("number"))


def picture_name(picture_id: int) -> str:
    """It says nothing of the word."""
    return f"picture-{picture_id}.jpg"


def pictures_of(export: OfflineExport) -> list[Picture]:
    return list(Picture.objects.filter(pk__in=export.screens.values("picture")).order_by("pk"))


def study_contents(export: OfflineExport, picture_folder: str) -> dict[str, Any]:
    """The design is the export's own version. The recruiter and the return addresses are the link's as they are now."""
    study, design, task = export.study, export.design, export.design.its_task
    conventions, language = conventions_of(study), language_of(design)
    lists = defaultdict(list)
    for screen in screens_of(export):
        lists[screen.list_number].append(_screen(screen, picture_folder))
    with in_language_of(design):
        return {
            "code": export.code,
            "language": language.code,
            "direction": language.direction,
            "shuffle": task.is_shuffled(design),
            "idParameter": next(iter(conventions.parameters), "participant"),
            "asksForId": conventions.asks_for_id,
            "consent": design.consent,
            "background": list(map(_background_question, background_questions(design.background_questions))),
            "instructions": design.instructions,
            **task.introduction(design),
            # With none, people type their answers.
            "answers": [{"value": answer, "label": answer_label(design, answer)} for answer in task.choices(design)],
            "lists": list(lists.values()),
            "attention": [_attention_check(position, after) for position, after in enumerate(export.attention_checks)],
            "lines": {"most": MAX_LINES, "length": MAX_TYPED_LENGTH},
            "writeInLength": MAX_LABEL_LENGTH,
            "texts": interface_texts(study, design),
            "endings": endings(study, design),
        }


def _screen(screen: OfflineScreen, picture_folder: str) -> dict[str, Any]:
    return {
        "number": screen.number,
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
