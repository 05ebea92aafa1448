"""Each rater's record, and the flags that it raises. Flags inform; a person decides."""

from typing import Any

from django.db.models import Avg, Count, F, Q, Sum

from annotation.models import QUALITY_REASONS, Vote
from annotation.rule import FAST_MILLISECONDS, NO_ANSWERS, YES_ANSWERS, State, VoteStatus
from norms.models import Project

MIN_CHECKS = 5
MIN_CHECKS_PASSED = 0.8
MIN_ANSWERS = 20
MAX_FAST = 0.5
MAX_SAME = 0.98

_YES, _NO = Q(answer__in=YES_ANSWERS), Q(answer__in=NO_ANSWERS)
_ASKED = Q(proposal__reason__in=QUALITY_REASONS)
_CHECK = Q(proposal__state=State.CHECK)


def rater_rows(project: Project, **only: Any) -> list[dict[str, Any]]:
    raters = project.raters.filter(withdrawn=False, **only).select_related("user").defer("consent_text")
    # A rater is judged on answers that count for no verdict too, but not on a word that they said they do not know.
    given = Vote.objects.in_force().of_active_words().exclude(status=VoteStatus.WORD_UNKNOWN)
    votes = given.filter(rater__in=raters).values("rater")
    counts = votes.annotate(
        answers=Count("pk", filter=_ASKED),
        yes=Count("pk", filter=_ASKED & _YES),
        no=Count("pk", filter=_ASKED & _NO),
        checks=Count("pk", filter=_CHECK),
        passed=Count("pk", filter=_CHECK & (_YES & Q(proposal__expected=True) | _NO & Q(proposal__expected=False))),
        timed=Count("milliseconds"),
        fast=Count("pk", filter=Q(milliseconds__lt=FAST_MILLISECONDS)),
        pace=Avg("milliseconds", filter=Q(milliseconds__lt=60_000)),  # longer than that is a break
        with_yes=Sum("proposal__yes", filter=_ASKED & _YES, default=0),
        with_no=Sum("proposal__no", filter=_ASKED & _NO, default=0),
        own=Count("pk", filter=_ASKED & (_YES | _NO) & Q(status=VoteStatus.COUNTED)),
        total=Sum(F("proposal__yes") + F("proposal__no"), filter=_ASKED & (_YES | _NO), default=0),
    )
    counts_of = {row["rater"]: row for row in counts}
    rows = [
        {
            "id": rater.pk,
            "name": str(rater),
            "excluded": rater.excluded,
            **_figures(counts_of[rater.pk]),
        }
        for rater in raters.order_by("pk")
        if rater.pk in counts_of
    ]
    return sorted(rows, key=lambda row: row["excluded"] or not row["flags"])


def _figures(counts: dict[str, Any]) -> dict[str, Any]:
    # The pairs' tallies include those of this rater's own answers that count.
    own = counts["own"]
    return {
        "answers": counts["answers"],
        "yes_share": _share(counts["yes"], counts["answers"]),
        "checks": counts["checks"],
        "passed": counts["passed"],
        "seconds": counts["pace"] and counts["pace"] / 1000,
        "agreement": _share(counts["with_yes"] + counts["with_no"] - own, counts["total"] - own),
        "flags": _flags(counts),
    }


def _flags(counts: dict[str, Any]) -> list[str]:
    answers, yes, no = counts["answers"], counts["yes"], counts["no"]
    raised = {
        "fails checks": counts["checks"] >= MIN_CHECKS and counts["passed"] < MIN_CHECKS_PASSED * counts["checks"],
        "too fast": counts["timed"] >= MIN_ANSWERS and counts["fast"] > MAX_FAST * counts["timed"],
        "always the same": answers >= MIN_ANSWERS and max(yes, no, answers - yes - no) >= MAX_SAME * answers,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
