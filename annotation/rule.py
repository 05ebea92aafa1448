"""How answers become a verdict. This is the only place that knows."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from django.db import models


class Answer(models.TextChoices):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"
    ALL = "all"
    MOST = "most"
    SOME = "some"
    NONE = "none"
    UNDO = "undo"


YES_ANSWERS = (Answer.YES, Answer.ALL, Answer.MOST)
NO_ANSWERS = (Answer.NO, Answer.SOME, Answer.NONE)


class State(models.TextChoices):
    OPEN = "open"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DISPUTED = "disputed"
    # Undecided, and not to be asked: its word was withdrawn, its feature retired or merged, or a file settled it.
    PAUSED = "paused"
    # A check question, before and after a researcher has approved it. Its answers never enter the norms.
    DRAFT = "draft"
    CHECK = "check"


VERDICTS = (State.ACCEPTED, State.REJECTED)


class Tally(NamedTuple):
    yes: int
    no: int
    unsure: int

    @classmethod
    def of(cls, answers: Iterable[str]) -> Self:
        given = list(answers)
        return cls(
            sum(a in YES_ANSWERS for a in given), sum(a in NO_ANSWERS for a in given), given.count(Answer.UNSURE)
        )


class Outcome(NamedTuple):
    state: State
    wanted: int = 0  # answers still to be asked for


def decide(tally: Tally, *, needed: int, most: int, ruling: bool | None = None) -> Outcome:
    """A strict majority of `needed` answers decides, and unsure abstains.

    While raters disagree, one more is asked at a time, up to `most`, as long as the rest could change the result.
    """
    if ruling is not None:
        return Outcome(State.ACCEPTED if ruling else State.REJECTED)
    answers = sum(tally)
    if answers < needed:
        return Outcome(State.OPEN, needed - answers)
    lead = tally.yes - tally.no
    is_unanimous = bool(tally.yes) != bool(tally.no)
    if not is_unanimous and answers < most and abs(lead) <= most - answers:
        return Outcome(State.OPEN, 1)
    if lead == 0:
        return Outcome(State.DISPUTED)
    return Outcome(State.ACCEPTED if lead > 0 else State.REJECTED)
