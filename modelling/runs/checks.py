"""A run's held-out check: how well a copy of its model does on listed concepts that it has not seen."""

from dataclasses import asdict

from modelling.evaluation.comparison import prefixed
from modelling.evaluation.holdout import Check, check_model
from modelling.evaluation.splits import lasting_test_labels
from modelling.models import HeldOutCheck, Run
from modelling.models.runs import confidence_sample_from
from modelling.predictors import ModelSettings, create_predictor
from modelling.project_spaces.opening import worker_space
from modelling.runs.embedding import embed_project
from modelling.suggestions.sources import project_suggestions
from norms.errors import UserError
from norms.jobs import Attempt
from norms.matrix import NormMatrix


def held_out_labels(run: Run, norms: NormMatrix) -> list[str]:
    """Return the concepts to hold out, which are those of the run before, or none if the norms are too small."""
    earlier = run.previous.held_out.get("by_concept", {}) if run.previous else {}
    labels = lasting_test_labels(norms, earlier)
    return labels if len(labels) >= 2 else []


def add_check_to(run: Run, check: Check) -> None:
    """Add the check's results to the run, without saving.

    A round's own sample of confidences, which is of the project's words, is kept.
    """
    run.metrics["held_out"] = asdict(check.held_out)
    run.confidence_sample = run.confidence_sample or confidence_sample_from(check.calibration(check.top_scores))


def perform_check(attempt: Attempt[HeldOutCheck]) -> None:
    run = attempt.job.run
    space = worker_space(run.space, attempt.progress)
    norms, vectors, _ = embed_project(run.project, space)
    if not (labels := held_out_labels(run, norms)):
        raise UserError("The norms no longer have enough listed concepts to hold some out.")
    like = create_predictor(run.model, ModelSettings(**run.settings))
    progress = prefixed(attempt.progress, "Held-out check")
    check = check_model(like, norms, vectors, labels, space, progress, project_suggestions(run.project))
    with attempt.finishing():
        run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
        add_check_to(run, check)
        run.save(update_fields=["metrics", "confidence_sample"])
