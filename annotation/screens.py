"""What a rater's page is told about a lease. In a blind study nothing here may hint at the model's opinion."""

from typing import Any

from django.db.models import OuterRef, Subquery

from annotation.actions.leasing import screens_taken
from annotation.models import Lease, Protocol, Question, Rater, Reason, Vote
from norms.labels import spaced

Screen = dict[str, Any]


def screen_of(lease: Lease, rater: Rater, protocol: Protocol) -> Screen:
    own_answer = Vote.objects.standing().filter(proposal=OuterRef("proposal"), rater=rater).values("answer")
    questions = lease.questions.exclude(state=Question.State.LAPSED).annotate(answer=Subquery(own_answer))
    screen: Screen = {
        "lease": lease.pk,
        "seconds": protocol.lease_minutes * 60,
        "by_feature": lease.feature_id is not None,
        "heading": lease.heading,
        "definition": lease.concept.definition if lease.concept else "",
        "questions": [_row(question, lease, protocol) for question in questions.order_by("pk").values(*_COLUMNS)],
    }
    if rater.study:
        screen["place"] = screens_taken(rater).filter(pk__lte=lease.pk).count()
        screen["of"] = rater.study.words_each
    return screen


_COLUMNS = (
    "pk",
    "wording",
    "answer",
    "proposal__concept__definition",
    "proposal__feature__label",
    "proposal__reason",
    "proposal__score",
    "proposal__confidence",
    "proposal__because",
    "proposal__round__report__score_name",
    "proposal__round__report__confidence_name",
)


def _row(question: dict[str, Any], lease: Lease, protocol: Protocol) -> dict[str, Any]:
    wording = question["wording"]
    row = {"id": question["pk"], "answer": question["answer"]}
    if lease.feature_id:
        row |= {"text": wording.removesuffix(lease.heading).strip(), "note": question["proposal__concept__definition"]}
    else:
        row |= {"text": wording.removeprefix(lease.heading).strip(), "note": ""}
    if protocol.show_scores:
        row |= {"label": question["proposal__feature__label"], "why": _why(question)}
    return row


def _why(question: dict[str, Any]) -> str:
    if question["proposal__reason"] == Reason.WRITE_IN:
        return "written in"
    parts = []
    if (confidence := question["proposal__confidence"]) is not None:
        parts.append(f"{confidence:.0%} {question['proposal__round__report__confidence_name'] or 'confidence'}")
    elif (score := question["proposal__score"]) is not None:
        parts.append(f"{question['proposal__round__report__score_name'] or 'score'} {score:.2f}")
    if question["proposal__because"]:
        parts.append("as with " + ", ".join(map(spaced, question["proposal__because"])))
    return " · ".join(parts)
