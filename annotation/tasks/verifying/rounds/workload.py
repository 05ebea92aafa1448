"""How many questions a round would ask, and how long people would take over them."""

from math import ceil
from statistics import median
from typing import NamedTuple

from annotation.models import RANKED_REASONS, Design, Round, Vote
from annotation.rule import FAST_MILLISECONDS, State
from annotation.tasks.verifying.rounds.goals import QUESTIONS_A_FEATURE, features_lacking, words_to_list_first
from modelling.models import Run, Setup
from modelling.planning.cost import ASSUMED_SECONDS_AN_ANSWER
from modelling.project_spaces.coverage import without_vector
from modelling.project_spaces.opening import web_space
from norms.models import Concept, Project

FEWEST_TIMED, LATEST_TIMED = 30, 1000
MOST_CHECKED = 1000


class Pace(NamedTuple):
    seconds: float
    is_measured: bool
    answers_each: int

    def time_for(self, questions: float) -> str:
        minutes = questions * self.answers_each * self.seconds / 60
        if minutes >= 90:
            return f"{minutes / 60:,.1f} hours"
        return "1 minute" if minutes < 1.5 else f"{minutes:.0f} minutes"


class Workload(NamedTuple):
    words: int
    questions: int
    #: False when there is no model yet to say how many proposals reach the least confidence.
    is_estimate: bool
    time: str
    pace: Pace
    no_vector: int
    #: The most that the round would replace: those that somebody has seen stay.
    open_questions: int
    other_kinds: int


def pace_of(project: Project) -> Pace:
    """Pay is worked out from it, so answers that were clicked through do not count."""
    timed = Vote.objects.filter(rater__project=project, milliseconds__isnull=False).order_by("-pk")
    latest = timed.values_list("milliseconds", flat=True)[:LATEST_TIMED]
    times = [time for time in latest if time and time >= FAST_MILLISECONDS]
    is_measured = len(times) >= FEWEST_TIMED
    seconds = median(times) / 1000 if is_measured else ASSUMED_SECONDS_AN_ANSWER
    return Pace(seconds, is_measured, Design.of(project).answers_needed)


def workload_of(planned: Round, run: Run | None) -> Workload:
    """For a round that trains first, in the space that the project has now."""
    space = Setup.of(planned.project).space
    # What a run found in another space says nothing of this one.
    comparable = run if run and run.space == space else None
    in_scope = planned.concepts().count()
    no_vector = _without_vector(planned, in_scope, space, comparable)
    other_kinds = words_to_list_first(planned).count()
    words, each = max(in_scope - no_vector - other_kinds, 0), float(planned.per_word)
    sample = comparable.confidence_sample if comparable else []
    if sample:
        least = round(100 * planned.min_confidence)
        each = sum(percent >= least for word in sample for percent in word[: planned.per_word]) / len(sample)
    questions = words * each
    if planned.until_true and words:
        lacking = features_lacking(planned).values()
        questions = min(questions, sum(min(each, QUESTIONS_A_FEATURE * count) for count in lacking))
        words = min(words, len(lacking)) or words
    pace = pace_of(planned.project)
    time = pace.time_for(questions)
    return Workload(words, round(questions), bool(sample), time, pace, no_vector, _open_questions(planned), other_kinds)


def _without_vector(planned: Round, in_scope: int, space_name: str, run: Run | None) -> int:
    """Exact for up to `MOST_CHECKED` words, and else estimated from that many, evenly spread."""
    if not in_scope:
        return 0
    ids = list(planned.concepts().order_by("pk").values_list("pk", flat=True))[:: ceil(in_scope / MOST_CHECKED)]
    checked = list(Concept.objects.filter(pk__in=ids).defer("extra"))
    if space := web_space(space_name):
        missing = len(without_vector(checked, space))
    else:
        labels = set(run.metrics.get("no_vector", [])) if run else set()
        missing = sum(concept.label in labels and not concept.stand_in for concept in checked)
    return round(in_scope * missing / max(len(checked), 1))


def _open_questions(planned: Round) -> int:
    earlier = Round.objects.filter(project=planned.project, feature=None)
    questions = planned.project.proposals.filter(state=State.OPEN, reason__in=RANKED_REASONS)
    if planned.scope == Round.Scope.CHOSEN:
        questions = questions.filter(concept__in=planned.words)
    elif planned.scope != Round.Scope.ALL:
        earlier = earlier.filter(scope__in=[planned.scope, Round.Scope.ALL, Round.Scope.CHOSEN])
    return questions.filter(round__in=earlier).count()
