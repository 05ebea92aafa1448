"""How many people a study link needs for the work that waits, for how long, and at what cost."""

from dataclasses import dataclass

from annotation.models import Study
from annotation.models.raters import MAX_PARTICIPANTS
from annotation.work.tasks import Task
from modelling.planning.cost import minutes_each, pay_each, people_needed

SECONDS_AN_ATTENTION_CHECK = 10
CAP_WITHOUT_WORK = 100


@dataclass(frozen=True)
class Budget:
    task: Task
    waiting: int  # answers, or lists
    seconds: float  # for each of those
    is_measured: bool
    people: int
    people_at_most: int  # if raters disagree about every word
    minutes_each: int
    hourly_rate: float | None

    @property
    def cap(self) -> int:
        return min(self.people, MAX_PARTICIPANTS) or CAP_WITHOUT_WORK

    @property
    def pay_each(self) -> float | None:
        return None if self.hourly_rate is None else pay_each(self.minutes_each, self.hourly_rate)

    @property
    def cost(self) -> float | None:
        return None if self.pay_each is None else round(self.pay_each * self.people, 2)


def budget_of(study: Study) -> Budget:
    """Work out a link's budget. The link need not have been saved."""
    demand = study.its_task.demand(study)
    screens, check_every = len(demand.people), demand.check_every
    new_words = study.words_each - _check_words(study.words_each, check_every)
    # Nobody has a word twice, so with few words people finish early.
    words_each = study.words_each if screens >= new_words else screens + _check_words(screens, check_every)
    needs = [fewest for fewest, _ in demand.people]
    seconds_a_word = demand.seconds * demand.answers / max(sum(needs), 1)
    return Budget(
        task=study.its_task,
        waiting=demand.answers,
        seconds=demand.seconds,
        is_measured=demand.is_measured,
        people=people_needed(needs, new_words),
        people_at_most=people_needed([most for _, most in demand.people], new_words),
        minutes_each=minutes_each(words_each, seconds_a_word, SECONDS_AN_ATTENTION_CHECK * study.attention_checks),
        hourly_rate=study.hourly_rate,
    )


def _check_words(words: int, check_every: int) -> int:
    """Count the words of checks: the second, and every so many after it."""
    return len(range(1, words, check_every)) if check_every else 0
