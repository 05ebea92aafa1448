"""A participant's state machine. Every write of a participation's state is here, live or exported."""

from datetime import timedelta
from enum import Enum, auto
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Participation, Rater, Study

State = Participation.State


class Event(Enum):
    CHECK_FALLS_DUE = auto()
    ANSWERS_CHECK = auto()
    RUNS_OUT_OF_WORDS = auto()
    FINISHES = auto()
    FAILS_SCREENING = auto()
    IS_EXCLUDED = auto()
    IS_RESTORED = auto()
    WITHDRAWS = auto()


_STOPS = {
    Event.FAILS_SCREENING: State.SCREENED_OUT,
    Event.IS_EXCLUDED: State.EXCLUDED,
    Event.WITHDRAWS: State.WITHDRAWN,
}
# An event that a state does not list changes nothing. So an exclusion or a withdrawal takes nobody off the list for
# payment, and a withdrawal undoes neither screening nor an exclusion.
TRANSITIONS: dict[str, dict[Event, State]] = {
    State.STARTED: {
        Event.CHECK_FALLS_DUE: State.AT_CHECK,
        Event.RUNS_OUT_OF_WORDS: State.AT_LAST_CHECKS,
        Event.FINISHES: State.FINISHED,
        **_STOPS,
    },
    State.AT_CHECK: {Event.ANSWERS_CHECK: State.STARTED, **_STOPS},
    State.AT_LAST_CHECKS: {Event.FINISHES: State.FINISHED, **_STOPS},
    # On another host someone can try the screening twice, and the try that failed may be read last.
    State.FINISHED: {Event.FAILS_SCREENING: State.SCREENED_OUT},
    State.EXCLUDED: {Event.IS_RESTORED: State.STARTED, Event.FAILS_SCREENING: State.SCREENED_OUT},
    State.SCREENED_OUT: {},
    State.WITHDRAWN: {},
}


def begin(*, study: Study, rater: Rater, is_screened_out: bool, **details: Any) -> Participation:
    """Record that someone has consented. The caller holds the rater's lock."""
    state = State.SCREENED_OUT if is_screened_out else State.EXCLUDED if rater.excluded else State.STARTED
    return study.participations.create(rater=rater, state=state, **details)


def allows(participation: Participation, event: Event) -> bool:
    return event in TRANSITIONS[participation.state]


def apply(event: Event, participations: QuerySet[Participation], **changes: Any) -> bool:
    """Move those whose state allows the event, and say whether any did.

    The stored state is tested in the same statement that changes it, so of two tabs only one succeeds.
    """
    moves = {state: events[event] for state, events in TRANSITIONS.items() if event in events}
    moved = 0
    for target in set(moves.values()):
        sources = [state for state in moves if moves[state] == target]
        finished_at = timezone.now() if target == State.FINISHED else None
        moved += participations.filter(state__in=sources).update(state=target, finished_at=finished_at, **changes)
    return moved > 0


def check_answered(participation: Participation, position: int) -> None:
    """Count the attention check at this position, and let the person go on or, after their last, finish."""
    own = Participation.objects.filter(pk=participation.pk)
    own.update(checks_answered=position + 1)
    apply(Event.ANSWERS_CHECK, own)
    if position + 1 >= participation.study.attention_checks:
        apply(Event.FINISHES, own.filter(state=State.AT_LAST_CHECKS))


def finish_elsewhere(participation: Participation, seconds: float | None) -> bool:
    """Record the end of an exported study. The host's clock is not ours, so only the duration is taken from it."""
    started_at = timezone.now() - timedelta(seconds=seconds or 0)
    return apply(Event.FINISHES, Participation.objects.filter(pk=participation.pk), started_at=started_at)
