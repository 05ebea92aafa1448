"""How answers become a verdict. This is the only place that knows."""

from collections.abc import Iterable, Sequence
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
# Nobody reads and judges a statement in less.
FAST_MILLISECONDS = 500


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


class VoteStatus(models.TextChoices):
    """Whether a vote counts towards its pair's verdict, and if not, why not."""

    COUNTED = "counted", "counted"
    SUPERSEDED = "superseded", "superseded"
    UNDO = "undo", "takes an answer back"
    EXCLUDED = "excluded", "rater excluded"
    WORD_UNKNOWN = "word-unknown", "rater does not know the word"
    CHECK = "check", "check question"
    PAST_MAXIMUM = "past-maximum", "past the pair’s maximum"


class VoteFacts(NamedTuple):
    """What a vote's status depends on."""

    rater: int
    answer: str
    current: bool
    excluded: bool
    word_unknown: bool


def vote_statuses(votes: Sequence[VoteFacts], *, most: int, is_check: bool) -> list[VoteStatus]:
    """Return the status of each of one pair's votes, which are given oldest first.

    The first `most` people to answer count. Someone who changes their answer keeps their place.
    """
    statuses = [_status(vote, is_check) for vote in votes]
    eligible = {vote.rater: index for index, vote in enumerate(votes) if statuses[index] == VoteStatus.COUNTED}
    in_order = [rater for rater in dict.fromkeys(vote.rater for vote in votes) if rater in eligible]
    for rater in in_order[most:]:
        statuses[eligible[rater]] = VoteStatus.PAST_MAXIMUM
    return statuses


def _status(vote: VoteFacts, is_check: bool) -> VoteStatus:
    if not vote.current:
        return VoteStatus.SUPERSEDED
    if vote.answer == Answer.UNDO:
        return VoteStatus.UNDO
    if vote.excluded:
        return VoteStatus.EXCLUDED
    if vote.word_unknown:
        return VoteStatus.WORD_UNKNOWN
    return VoteStatus.CHECK if is_check else VoteStatus.COUNTED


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

    @classmethod
    def of_counted(cls, votes: Sequence[VoteFacts], statuses: Sequence[VoteStatus]) -> Self:
        return cls.of(vote.answer for vote, status in zip(votes, statuses, strict=True) if status == VoteStatus.COUNTED)


class Outcome(NamedTuple):
    state: State
    wanted: int = 0  # answers still to be asked for


def agreeing_for(needed: int) -> int:
    """Return how many answers must agree where a pair needs this many: one person never decides among several."""
    return min(needed, 2)


def rule_for(needed: int, most: int) -> dict[str, int]:
    """Return the fields of a new proposal that needs so many answers."""
    return {
        "answers_needed": needed,
        "answers_at_most": most,
        "answers_agreeing": agreeing_for(needed),
        "wanted": needed,
    }


def decide(tally: Tally, *, needed: int, most: int, agreeing: int | None = None, ruling: bool | None = None) -> Outcome:
    """Decide by a strict majority of `needed` answers, of which at least `agreeing` agree. Unsure abstains.

    Until then one more person is asked at a time, up to `most`, as long as the rest could change the result.
    """
    if ruling is not None:
        return Outcome(State.ACCEPTED if ruling else State.REJECTED)
    answers = sum(tally)
    if answers < needed:
        return Outcome(State.OPEN, needed - answers)
    lead = tally.yes - tally.no
    is_undecided = lead == 0 or max(tally.yes, tally.no) < (agreeing or agreeing_for(needed))
    could_turn = tally.yes and tally.no and abs(lead) <= most - answers
    if answers < most and (is_undecided or could_turn):
        return Outcome(State.OPEN, 1)
    if is_undecided:
        return Outcome(State.DISPUTED)
    return Outcome(State.ACCEPTED if lead > 0 else State.REJECTED)
