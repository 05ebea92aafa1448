"""What a rater's page is told about an assignment. In a blind study nothing here may hint at the model's opinion."""

from string import ascii_lowercase
from typing import Any

from django.utils.translation import gettext as _

from annotation import wording
from annotation.models import Assignment, Design, Proposal, Reason
from annotation.tasks.verifying import statements

# Not Z and F, which the page uses for undoing and for adding a feature.
_FREE_LETTERS = set(ascii_lowercase) - {"z", "f"}


def screen_of(assignment: Assignment, design: Design) -> dict[str, Any]:
    """Return the questions, with all that the design decides about them."""
    by_feature = assignment.feature_id is not None
    questions = statements.shown_questions(assignment.pk)
    without_heading = str.removesuffix if by_feature else str.removeprefix
    is_continued, has_definitions = wording.rows_continue_heading(design), wording.shows_definitions(design)
    rows = [
        {
            "id": question.id,
            "answer": question.answer,
            "text": without_heading(question.wording, assignment.heading).strip() if is_continued else question.wording,
            "note": question.definition if by_feature and has_definitions else "",
            "picture": question.picture_id if by_feature else None,
        }
        for question in questions
    ]
    if design.show_scores:
        opinion_of = opinions([question.proposal_id for question in questions])
        rows = [row | opinion_of[question.proposal_id] for row, question in zip(rows, questions, strict=True)]
    definition = questions[0].definition if questions and has_definitions else ""
    return {
        "answers": _answers(design),
        "instructions": design.instructions,
        "by_feature": by_feature,
        "definition": wording.feature_prompt(design) if by_feature else definition,
        "picture": questions[0].picture_id if questions and not by_feature else None,
        "whole_statements": not is_continued,
        "questions": rows,
    }


def _answers(design: Design) -> list[dict[str, str]]:
    """Each is offered on its number, and on its label's first letter too where those tell the answers apart."""
    labels = [wording.answer_label(design, answer) for answer in design.answers]
    letters = [label[0].lower() for label in labels]
    if len(_FREE_LETTERS.intersection(letters)) < len(letters):
        letters = [str(number) for number in range(1, len(labels) + 1)]
    return [
        {"value": answer, "label": label, "letter": letter}
        for answer, label, letter in zip(design.answers, labels, letters, strict=True)
    ]


def opinions(proposal_ids: list[int]) -> dict[int, dict[str, str]]:
    names = ("round__report__score_name", "round__report__confidence_name")
    columns = ("pk", "feature__label", "reason", "score", "confidence", "because", *names)
    proposals = Proposal.objects.filter(pk__in=proposal_ids).values_list(*columns)
    return {pk: {"label": label, "why": _why(*rest)} for pk, label, *rest in proposals}


def _why(
    reason: str,
    score: float | None,
    confidence: float | None,
    because: list[str],
    score_name: str | None,
    confidence_name: str | None,
) -> str:
    if reason == Reason.WRITE_IN:
        return _("written in")
    if reason == Reason.RARE:
        return _("listed by a few people")
    names = {
        "chance of being listed": _("chance of being listed"),
        "chance of being accepted": _("chance of being accepted"),
    }
    parts = []
    if confidence is not None:
        parts.append(f"{confidence:.0%} {names.get(confidence_name or '') or _('confidence')}")
    elif score is not None:
        parts.append(f"{_('similarity') if score_name == 'similarity' else _('score')} {score:.2f}")
    if because:
        parts.append(wording.suggested_because(because))
    return " · ".join(parts)
