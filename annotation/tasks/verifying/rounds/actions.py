from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.models import Design, Proposal, Reason, Round, RoundBatch
from annotation.rule import VERDICTS, State
from annotation.tasks.verifying.rounds.goals import features_lacking
from annotation.tasks.verifying.rounds.storing import discard_batches
from modelling.models import Run, Setup
from modelling.runs.actions import create_run, use_run
from norms import jobs
from norms.errors import UserError
from norms.history import record
from norms.models import Feature, JobState, Project
from norms.models.jobs import ACTIVE_STATES

CARRIED_OVER = ("scope", "per_word", "min_confidence", "order", "words", "until_true", "give_up_after")
#: The next round towards a goal starts when no more than this share of the last one's questions is open.
LEFT_OPEN = 0.1
WORDS_A_FEATURE = 20
STOPPED_STATES = (JobState.FAILED, JobState.CANCELLED)
# So that a lasting cause, such as a full disk, is not met again every second.
RESUME_AFTER = timedelta(seconds=10)


def active_round(project: Project) -> Round | None:
    return Round.objects.filter(project=project, state__in=ACTIVE_STATES).select_related("run").first()


def last_choices(project: Project) -> dict[str, Any]:
    """What the next round does unless it is told otherwise: as the last did, but new words are not left waiting."""
    by_word = Round.objects.filter(project=project, feature=None)
    choices = dict(by_word.values(*CARRIED_OVER, "goes_on").first() or {})
    if not choices or choices.pop("goes_on"):
        return choices
    # A goal and a choice of words end with their rounds.
    choices |= {"until_true": 0, "words": []}
    if choices["scope"] == Round.Scope.CHOSEN:
        usual = by_word.exclude(scope=Round.Scope.CHOSEN).values_list("scope", flat=True).first()
        choices["scope"] = usual or Round.Scope.ADDED
    if choices["scope"] == Round.Scope.LISTED and has_unasked_words(project):
        choices["scope"] = Round.Scope.ADDED
    return choices


def has_unasked_words(project: Project) -> bool:
    """Whether a new word has no questions, and no round has tried it as it now stands and found nothing to ask."""
    about_new_words = Round.objects.filter(project=project, feature=None, state=JobState.DONE).exclude(
        scope__in=[Round.Scope.LISTED, Round.Scope.CHOSEN]
    )
    latest = about_new_words.values("report", "run__space").first()
    is_current = latest and latest["run__space"] == Setup.of(project).space
    passed_over = latest["report"].get("passed_over", {}) if latest and is_current else {}
    questions = Proposal.objects.filter(concept=OuterRef("pk"), abandoned=False)
    unasked = project.concepts.active().treated_as_new().filter(~Exists(questions)).defer("extra")
    return any(passed_over.get(word.label) != word.info.lookup_text for word in unasked.iterator(100))


@transaction.atomic
def start_round(
    *,
    project: Project,
    by: User | None,
    retrain: bool = True,
    model: str | None = None,
    queue: bool = True,
    **choices: Any,
) -> Round:
    """Train, then propose. While a round is under way, that one is returned and no other starts.

    `choices` are fields of `Round`; those not given stay as in the last round. To give `words`, the ids of
    concepts, is to ask about those alone.
    """
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    _resume_stopped(project)
    if under_way := active_round(project):
        return under_way
    choices = _completed(project, choices)
    run = create_run(project=project, by=by, model=model) if retrain else Setup.of(project).run
    if run is None:
        raise UserError("There is no model to propose with yet: train one first.")
    if not choices.get("feature"):
        Round.objects.filter(project=project, goes_on=True).update(goes_on=False)
    new = Round.objects.create(project=project, run=run, created_by=by, **choices)
    record(project, by, "started a round, with training" if retrain else f"started a round with {run.title}")
    if queue:
        jobs.enqueue(new)
    return new


def _completed(project: Project, given: dict[str, Any]) -> dict[str, Any]:
    implied = {"scope": Round.Scope.CHOSEN} if given.get("words") else {}
    choices = {**last_choices(project), "new_percent": Setup.of(project).new_percent, **implied, **given}
    if choices.get("scope") != Round.Scope.CHOSEN:
        choices["words"] = []
    elif not choices.get("words"):
        raise UserError("Name the words to ask about.")
    if choices.get("feature"):
        choices["until_true"] = 0
    return {**choices, "goes_on": bool(choices.get("until_true"))}


@transaction.atomic
def ask_about_feature(*, feature: Feature, by: User | None, words: int = WORDS_A_FEATURE) -> Round:
    """Ask about one feature for the words, new or listed, that the model in use thinks likeliest to have it."""
    _require_idle(feature.project)
    if feature.retired or feature.merged_into_id:
        raise UserError(f"“{feature}” is retired or merged, so it is not asked about: bring it back first.")
    choices: dict[str, Any] = {"feature": feature, "per_word": words, "scope": Round.Scope.ALL, "min_confidence": 0}
    return start_round(project=feature.project, by=by, retrain=False, **choices)


@transaction.atomic
def use_earlier_run(*, run: Run, by: User | None) -> Round:
    """Put another run's model in use. Its questions, chosen as in its last round, replace the unanswered ones."""
    _require_idle(run.project)
    abandoned = Setup.of(run.project).run
    use_run(run=run, by=by)
    choices = run.rounds.filter(feature=None).values(*CARRIED_OVER).first() or {}
    return start_round(
        project=run.project, by=by, retrain=False, abandoned_run=abandoned, **{**choices, "until_true": 0}
    )


@transaction.atomic
def cancel_round(*, project: Project, by: User | None) -> None:
    """The run that was in use before the round stays in use, and no question changes."""
    under_way = Round.objects.select_for_update().filter(project=project, state__in=ACTIVE_STATES).first()
    if under_way is None:
        return
    if under_way.number:
        raise UserError(f"Round {under_way.number} is already being stored, so it can no longer be cancelled.")
    jobs.cancel(under_way.run)
    jobs.cancel(under_way)
    # A run is in use from the moment that it is trained or gone back to, since programs ask it for predictions then.
    in_use = Setup.objects.filter(project=project, run=under_way.run)
    if under_way.abandoned_run:
        in_use.update(run=under_way.abandoned_run)
    elif under_way.run.rounds.count() == 1:  # it was trained for this round
        in_use.update(run=under_way.run.previous)
    record(project, by, "cancelled a round")


def resume_rounds() -> None:
    """Finish the rounds that stopped after their commit point, and tidy up after those that stopped before it."""
    stopped = Round.objects.filter(
        Q(number__isnull=False) | Q(pk__in=RoundBatch.objects.values("round")), state__in=STOPPED_STATES
    )
    for round in stopped.defer("report"):
        if round.number is None:
            discard_batches(round)
        elif round.finished_at and round.finished_at < timezone.now() - RESUME_AFTER:
            with transaction.atomic():
                Project.objects.select_for_update(no_key=True).get(pk=round.project_id)
                _resume_stopped(round.project)


def _resume_stopped(project: Project) -> None:
    """The caller holds the project's lock."""
    stopped = Round.objects.filter(project=project, number__isnull=False, state__in=STOPPED_STATES)
    if round := stopped.first():
        stopped.filter(pk=round.pk).update(state=JobState.QUEUED, attempts=0, error="", finished_at=None)
        jobs.enqueue(round)


def retrain_when_due() -> None:
    """Start a round in each project that has had its set number of new verdicts since its last run began."""
    for design in Design.objects.latest_versions().filter(retrain_after__gt=0):
        last_run = design.project.runs.first()
        if last_run and not last_run.is_active:
            verdicts = design.project.proposals.filter(state__in=VERDICTS, decided_at__gt=last_run.created_at)
            verdicts = verdicts.exclude(reason=Reason.BLOCK)  # they come by the thousand, and need no training
            if verdicts[: design.retrain_after].count() == design.retrain_after:
                start_round(project=design.project, by=None)


def continue_rounds() -> None:
    """Start the next round in each project that works towards a goal, once the last one is nearly answered."""
    for round in Round.objects.filter(goes_on=True, state=JobState.DONE).select_related("project"):
        most_open = int(LEFT_OPEN * round.report["questions"])
        if not round.proposals.filter(state=State.OPEN)[most_open:].exists():
            _continue(round)


@transaction.atomic
def stop_going_on(*, project: Project, by: User | None) -> None:
    """The questions that are open stay so."""
    if Round.objects.filter(project=project, goes_on=True).update(goes_on=False):
        record(project, by, "stopped the rounds that follow one another")


def _continue(round: Round) -> None:
    project = round.project
    asked = project.proposals.filter(concept__in=round.concepts()).exclude(reason=Reason.BLOCK)
    # Only a new verdict can change what the model would choose, and with nothing open none will come.
    has_news = asked.filter(state__in=VERDICTS, decided_at__gt=round.created_at).exists()
    if not has_news and asked.filter(state=State.OPEN).exists():
        return
    left_alone = {*round.report["given_up"], *round.report.get("other_kinds", ())}
    is_needed = has_news and bool(features_lacking(round).keys() - left_alone)
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        going_on = Round.objects.filter(pk=round.pk, goes_on=True)
        if is_needed and going_on.exists():
            start_round(project=project, by=None, retrain=False)
        else:
            going_on.update(goes_on=False)


def _require_idle(project: Project) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if active_round(project) or Round.objects.filter(project=project, state__in=STOPPED_STATES, number__gt=0).exists():
        raise UserError("A round is being prepared: wait until it is ready, and try again.")
