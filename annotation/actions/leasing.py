"""Hands out work. A proposal's `held` counts the people who have it on a screen, so it never goes to too many."""

import random
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.actions.verdicts import locked
from annotation.models import Lease, Proposal, Protocol, Question, Rater, Study
from annotation.models.proposals import FREE
from annotation.rule import State
from annotation.wording import opening

# The screen in hand, the one fetched ahead, and one whose answers are still on their way.
MAX_LEASES = 3
MAX_QUESTIONS_A_WORD = 50
MAX_WORDS_A_FEATURE = 20
# A shuffled study draws each word from among this many of the next pairs, so that words are still finished in turn.
SHUFFLE_WINDOW = 200
RACES = 5


class NoWork(StrEnum):
    BUSY = "busy"  # the rater has unfinished screens
    WAITING = "waiting"  # what is left for this rater is held by others
    OTHERS = "others"  # what is left needs other people
    DONE = "done"
    FINISHED = "finished"  # the participant has done their share
    PAUSED = "paused"


@dataclass(frozen=True)
class Wish:
    """What the rater's page asks for. It already has the leases in `have`."""

    have: Collection[int] = ()
    by_feature: bool = False
    feature: int | None = None


def next_lease(*, rater: Rater, protocol: Protocol, wish: Wish) -> Lease | NoWork:
    """The rater's oldest unfinished screen that their page does not have, or else a new one."""
    if wish.have:
        rater.leases.filter(pk__in=wish.have, expires_at__isnull=False).update(expires_at=expiry(protocol))
    reclaim_expired()
    for _ in range(RACES):
        if result := _try_lease(rater, protocol, wish):
            return result
    return NoWork.WAITING


def expiry(protocol: Protocol) -> datetime:
    return timezone.now() + timedelta(minutes=protocol.lease_minutes)


def reclaim_expired() -> None:
    expired = Lease.objects.filter(expires_at__lt=timezone.now())
    while ids := list(expired.values_list("pk", flat=True)[:200]):
        with transaction.atomic():
            release(Question.objects.filter(lease__in=expired.filter(pk__in=ids)), Question.State.LAPSED)
            expired.filter(pk__in=ids).update(expires_at=None)


def release(questions: QuerySet[Question], state: str) -> None:
    """Give the unanswered ones among these questions back."""
    held = questions.filter(state=Question.State.HELD)
    ids = list(locked(Proposal.objects.filter(pk__in=held.values("proposal"))).values_list("pk", flat=True))
    # Read again under the locks, since an answer may have come in.
    proposal_of = dict(held.filter(proposal__in=ids).values_list("pk", "proposal"))
    Question.objects.filter(pk__in=proposal_of).update(state=state)
    holds = Counter(proposal_of.values())
    for count in set(holds.values()):
        Proposal.objects.filter(pk__in=[pk for pk in holds if holds[pk] == count]).update(held=F("held") - count)


def screens_taken(rater: Rater) -> QuerySet[Lease]:
    """The screens that count towards a participant's share: answered or in hand, and of words that they know."""
    live = Question.objects.filter(lease=OuterRef("pk")).exclude(state=Question.State.LAPSED)
    return rater.leases.filter(Exists(live), word_unknown=False)


@transaction.atomic
def _try_lease(rater: Rater, protocol: Protocol, wish: Wish) -> Lease | NoWork | None:
    """None when someone else took the chosen pairs first."""
    # Two tabs of one rater take turns here.
    is_stopped = Rater.objects.select_for_update(no_key=True).values_list("excluded", "withdrawn").get(pk=rater.pk)
    if any(is_stopped) or rater.finished_at:
        return NoWork.FINISHED
    unfinished = set(rater.questions.filter(state=Question.State.HELD).values_list("lease", flat=True))
    if resumable := unfinished.difference(wish.have):
        Lease.objects.filter(pk=min(resumable)).update(expires_at=expiry(protocol))
        return Lease.objects.select_related("concept").get(pk=min(resumable))
    if len(unfinished) >= MAX_LEASES:
        return NoWork.BUSY
    taken = screens_taken(rater).count() if rater.study or protocol.check_every else 0
    if end := _end_of_study(rater, taken):
        return NoWork.BUSY if unfinished else end
    unseen = _unseen(rater, wish)
    grouping = "feature" if wish.by_feature else "concept"
    window = SHUFFLE_WINDOW if protocol.shuffle else 1
    subjects = list(unseen.filter(FREE).order_by("pk").values_list(grouping, flat=True)[:window])
    if not subjects:
        return NoWork.BUSY if unfinished else _why_none(rater, unseen)
    # The second screen is a check, so that even a short study has one.
    if protocol.check_every and (taken - 1) % protocol.check_every == 0 and (checks := _check_screen(rater, wish)):
        return _lease(rater, protocol, checks, by_feature=False)
    return _lease(rater, protocol, unseen.filter(FREE, **{grouping: random.choice(subjects)}), wish.by_feature)


def _end_of_study(rater: Rater, taken: int) -> NoWork | None:
    if rater.study is None:
        return None
    if taken >= rater.study.words_each or rater.study.state == Study.State.CLOSED:
        return NoWork.FINISHED
    return NoWork.PAUSED if rater.study.state == Study.State.PAUSED else None


def _unseen(rater: Rater, wish: Wish) -> QuerySet[Proposal]:
    asked = Question.objects.filter(~Q(state=Question.State.LAPSED) | Q(lease__in=wish.have), rater=rater)
    unknown = rater.leases.filter(word_unknown=True, concept=OuterRef("concept"))
    proposals = Proposal.objects.filter(
        ~Exists(asked.filter(proposal=OuterRef("pk"))), ~Exists(unknown), project=rater.project_id
    )
    return proposals.filter(feature=wish.feature) if wish.feature else proposals


def _why_none(rater: Rater, unseen: QuerySet[Proposal]) -> NoWork:
    if unseen.filter(state=State.OPEN).exists():
        return NoWork.WAITING
    if rater.study:
        return NoWork.FINISHED
    return NoWork.OTHERS if rater.project.proposals.filter(state=State.OPEN).exists() else NoWork.DONE


def _check_screen(rater: Rater, wish: Wish) -> QuerySet[Proposal] | None:
    checks = _unseen(rater, Wish(wish.have)).filter(state=State.CHECK, paused=False)
    concepts = list(checks.values_list("concept", flat=True).distinct())
    return checks.filter(concept=random.choice(concepts)) if concepts else None


def _lease(rater: Rater, protocol: Protocol, wanted: QuerySet[Proposal], by_feature: bool) -> Lease | None:
    limit = MAX_WORDS_A_FEATURE if by_feature else MAX_QUESTIONS_A_WORD
    proposals = list(locked(wanted).select_related("concept", "feature")[:limit])
    if not proposals:
        return None
    if protocol.shuffle:
        # Before the questions get their ids, which would give the ranking away.
        random.shuffle(proposals)
    concept, feature = proposals[0].concept, proposals[0].feature
    if by_feature:
        lease = rater.leases.create(feature=feature, heading=feature.wording, expires_at=expiry(protocol))
    else:
        heading = opening(protocol.wording, str(concept))
        lease = rater.leases.create(concept=concept, heading=heading, expires_at=expiry(protocol))
    Question.objects.bulk_create(
        Question(
            lease=lease, rater=rater, proposal=p, wording=f"{opening(protocol.wording, str(p.concept))} {p.feature}"
        )
        for p in proposals
    )
    Proposal.objects.filter(pk__in=[proposal.pk for proposal in proposals]).update(held=F("held") + 1)
    return lease
