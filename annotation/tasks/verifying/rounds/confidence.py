"""Confidence as the chance of being accepted, once people have judged enough of a model's proposals."""

import numpy as np
from django.db.models import QuerySet

from annotation.models import Proposal, Reason
from annotation.rule import VERDICTS, State
from modelling.models import Run
from modelling.predictors import Predictor
from modelling.predictors.confidence import Calibration

ENOUGH_VERDICTS = 100
LATEST_VERDICTS = 20_000


def calibration_for(run: Run, predictor: Predictor) -> Calibration | None:
    """Fitted on verdicts if there are enough, and else the model's own chance of being listed.

    Only scores of the same model in the same space are on one scale. Write-ins and checks were not chosen by it.
    """
    ranked = run.project.proposals.filter(
        reason__in=[Reason.LIKELY, Reason.UNLIKELY], round__run__model=run.model, round__run__space=run.space
    )
    return _fitted(ranked, from_probability=predictor.scores_are_probabilities) or predictor.calibration


def new_feature_calibration(run: Run, predictor: Predictor, known: Calibration | None) -> Calibration | None:
    """A new feature's score is its chance of being listed. This puts it on the scale of the `known` features."""
    if known is None or known.meaning == "listed":
        return None
    if own := _fitted(run.project.proposals.filter(reason=Reason.NEW), from_probability=True):
        return own
    listed = predictor.calibration
    if not (listed and listed.slope):
        return None
    # Until they have enough verdicts, they are taken to be accepted as often as known features of the same chance.
    slope = known.slope / listed.slope
    return Calibration("accepted", slope, known.intercept - slope * listed.intercept, from_probability=True)


def _fitted(proposals: QuerySet[Proposal], *, from_probability: bool) -> Calibration | None:
    judged = proposals.filter(state__in=VERDICTS, score__isnull=False)
    verdicts = list(judged.order_by("-pk").values_list("score", "state")[:LATEST_VERDICTS])
    if len(verdicts) < ENOUGH_VERDICTS:
        return None
    scores, states = map(np.array, zip(*verdicts, strict=True))
    accepted = states == State.ACCEPTED.value
    return Calibration.fit("accepted", scores, accepted, from_probability=from_probability)
