"""Whom to pay, what to do about returned submissions, and deleting the recruiters' IDs afterwards."""

from collections.abc import Collection
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotation.models import Participation, Rater, Study
from annotation.models.participations import NO_IDS
from annotation.studies.attention import FAILS_TO_REJECT
from annotation.studies.enrolment import BARRED, forget_ids
from annotation.studies.links import at_work
from norms.formats.report import counted
from norms.history import record

State = Participation.State
RETURNED_REASON = "Returned their submission"


class Owed(NamedTuple):
    """Recruiters' IDs. Exclusion and withdrawal take nobody out of `finished`."""

    finished: list[str]
    failed_checks: list[str]
    screened_out: list[str]
    without_id: int
    stopped: list[str]  # excluded before they had finished


class Matches(NamedTuple):
    raters: list[Rater]
    unknown: list[str]


def listed_for_payment(study: Study) -> QuerySet[Participation]:
    """Return everyone but those who withdrew before they finished."""
    return study.participations.filter(Q(rater__withdrawn=False) | Q(state=State.FINISHED)).order_by("pk")


def owed_by(study: Study) -> Owed:
    fails = Count("attention_checks", filter=Q(attention_checks__passed=False))
    rows = list(listed_for_payment(study).annotate(fails=fails).values_list("participant_id", "state", "fails"))
    finished = [(id, fails) for id, state, fails in rows if state == State.FINISHED]
    return Owed(
        finished=[id for id, _ in finished if id],
        failed_checks=[id for id, fails in finished if id and fails >= FAILS_TO_REJECT],
        screened_out=[id for id, state, _ in rows if id and state == State.SCREENED_OUT],
        without_id=sum(not id for id, _ in finished),
        stopped=[id for id, state, _ in rows if id and state == State.EXCLUDED],
    )


def match_ids(study: Study, ids: Collection[str]) -> Matches:
    """Find people by their own or their submission's ID. Letter case counts only where two IDs differ by it."""
    exact: dict[str, Rater] = {}
    for participation in study.participations.select_related("rater").defer("consent_text", "rater__consent_text"):
        exact |= dict.fromkeys(
            filter(None, (participation.participant_id, participation.submission_id)), participation.rater
        )
    folded = {id.casefold(): rater for id, rater in exact.items()}
    found = {id: exact.get(id) or folded.get(id.casefold()) for id in ids}
    return Matches(list(dict.fromkeys(filter(None, found.values()))), [id for id, rater in found.items() if not rater])


def with_deletable_ids(study: Study) -> QuerySet[Participation]:
    """Return those with an ID, apart from people at work, who need theirs to resume and to be sent back."""
    return study.participations.exclude(**NO_IDS).exclude(pk__in=at_work(study))


@transaction.atomic
def delete_ids(*, study: Study, by: User | None) -> int:
    """Delete the IDs. While the link still admits people, everyone leaves a digest, so that nobody starts again."""
    recognising = BARRED if study.state == Study.State.CLOSED else Q()
    if count := forget_ids(with_deletable_ids(study), recognising):
        record(study.project, by, f"deleted the recruiter’s IDs of {counted(count, 'participant')} of “{study}”")
    return count
