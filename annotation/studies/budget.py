"""How many people a study link needs for the work that waits, for how long, and at what cost."""

from dataclasses import dataclass

from annotation.models import Study
from annotation.models.raters import MAX_PARTICIPANTS
from annotation.work.tasks import Task
from modelling.planning.cost import Sitting, pay_each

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
    sitting = Sitting(study.words_each, demand.check_every, study.attention_checks)
    needs = [fewest for fewest, _ in demand.people]
    seconds_a_word = demand.seconds * demand.answers / max(sum(needs), 1)
    return Budget(
        task=study.its_task,
        waiting=demand.answers,
        seconds=demand.seconds,
        is_measured=demand.is_measured,
        people=sitting.people_for(needs),
        people_at_most=sitting.people_for([most for _, most in demand.people]),
        minutes_each=sitting.minutes(len(needs), seconds_a_word),
        hourly_rate=study.hourly_rate,
    )
