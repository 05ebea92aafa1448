from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Protocol, Round
from annotation.rule import VERDICTS
from modelling.actions.training import create_run
from modelling.models import Setup
from norms import jobs
from norms.actions.history import record
from norms.errors import UserError
from norms.models import Project
from norms.models.jobs import ACTIVE_STATES

CARRIED_OVER = ("scope", "per_word", "min_confidence", "order")


def active_round(project: Project) -> Round | None:
    return Round.objects.filter(project=project, state__in=ACTIVE_STATES).select_related("run").first()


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

    `choices` are fields of `Round`; those not given stay as in the last round.
    """
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if under_way := active_round(project):
        return under_way
    run = create_run(project=project, by=by, model=model) if retrain else Setup.of(project).run
    if run is None:
        raise UserError("There is no model to propose with yet: train one first.")
    last = Round.objects.filter(project=project, feature=None).values(*CARRIED_OVER).first() or {}
    new = Round.objects.create(project=project, run=run, created_by=by, **{**last, **choices})
    record(project, by, f"started training {run}" if retrain else f"asked {run} for proposals")
    if queue:
        jobs.enqueue(new)
    return new


@transaction.atomic
def cancel_round(*, project: Project, by: User | None) -> None:
    if under_way := active_round(project):
        jobs.cancel(under_way.run)
        jobs.cancel(under_way)
        record(project, by, f"cancelled the round of {under_way.run}")


def retrain_when_due() -> None:
    """Start a round in each project that has had its set number of new verdicts since its last run began."""
    for protocol in Protocol.objects.filter(retrain_after__gt=0):
        last_run = protocol.project.runs.first()
        if last_run and not last_run.is_active:
            verdicts = protocol.project.proposals.filter(state__in=VERDICTS, decided_at__gt=last_run.created_at)
            if verdicts[: protocol.retrain_after].count() == protocol.retrain_after:
                start_round(project=protocol.project, by=None)
