from dataclasses import asdict
from pathlib import PurePath

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import Max

from modelling.evaluation.comparison import prefixed
from modelling.evaluation.holdout import check_model
from modelling.models import HeldOutCheck, Run, Setup
from modelling.predictors import ModelSettings, Predictor, create_predictor, load_predictor
from modelling.project_spaces.opening import worker_space
from modelling.project_spaces.word_language import setup_for_training
from modelling.runs.checks import add_check_to, held_out_labels
from modelling.runs.embedding import embed_project
from modelling.spaces import Space
from modelling.spaces.contextual import ContextualSpace
from modelling.suggestions.sources import project_suggestions
from norms.errors import UserError
from norms.history import record
from norms.jobs import Attempt, Stopped
from norms.models import Entry, JobState, Project


def create_run(*, project: Project, by: User | None, model: str | None = None) -> Run:
    """Create a run. The caller holds the project's lock, and sees to it that the run is performed."""
    if not Entry.objects.filter(concept__project=project, is_true=True).exists():
        raise UserError("There is nothing to learn from yet: import norms first, or publish coded lists.")
    setup = setup_for_training(project, by)
    predictor = create_predictor(model or setup.model, ModelSettings(**setup.settings))
    number = (Run.objects.filter(project=project).aggregate(last=Max("number"))["last"] or 0) + 1
    details = {"model": predictor.name, "settings": asdict(predictor.settings), "space": setup.space}
    return Run.objects.create(project=project, number=number, created_by=by, previous=setup.run, **details)


def train(attempt: Attempt[Run]) -> None:
    run = attempt.job
    space = worker_space(run.space, attempt.progress)
    norms, vectors, missing = embed_project(run.project, space)
    suggestions = project_suggestions(run.project)
    losses: list[float] = []

    def progress(stage: str, done: int, total: int, loss: float | None = None) -> None:
        if loss is not None:
            losses.append(loss)
        attempt.progress(stage, done, total, loss, losses=losses)

    predictor = create_predictor(run.model, ModelSettings(**run.settings))
    predictor.fit(norms, vectors, progress, space, suggestions)
    run.metrics = {
        "concepts": int((norms.true.sum(axis=1) + norms.false.sum(axis=1)).astype(bool).sum()),
        "features": len(predictor.features),
        "listed": norms.listed.nnz,
        "verdicts": norms.verified.nnz,
        "no_vector": missing,
    }
    if revisions := _encoder_revisions(predictor, space):
        run.metrics["encoder_revisions"] = revisions
    labels = held_out_labels(run, norms)
    # A model that does not calibrate itself has no confidence, and so cannot propose, until it has been checked.
    check_later = bool(labels) and predictor.calibration is not None
    if labels and not check_later:
        checking = prefixed(attempt.progress, "Held-out check")
        check = check_model(predictor, norms, vectors, labels, space, checking, suggestions)
        predictor.calibration = check.calibration
        add_check_to(run, check)
    results = {"losses": losses, "metrics": run.metrics, "confidence_sample": run.confidence_sample}
    _store(attempt, predictor, check_later=check_later, snapshot_hash=norms.digest(), **results)


def predictor_of(run: Run) -> Predictor:
    try:
        with run.weights.open("rb") as file:
            return load_predictor(file.read())
    except FileNotFoundError:
        raise UserError(f"The model file of {run} is missing: train again, or restore a backup.") from None


@transaction.atomic
def use_run(*, run: Run, by: User | None) -> None:
    if run.state != JobState.DONE:
        raise UserError("This training did not finish, so it has no model to use.")
    Setup.objects.filter(pk=Setup.of(run.project).pk).update(run=run)
    record(run.project, by, f"put {run.title} in use")


@transaction.atomic
def change_setup(*, project: Project, by: User | None, model: str, settings: ModelSettings) -> None:
    """Change the settings for the next run. The model in use stays as it is."""
    name = create_predictor(model, settings).name
    Setup.objects.filter(pk=Setup.of(project).pk).update(model=name, settings=asdict(settings))
    record(project, by, f"changed the settings for training: {name}")


def _encoder_revisions(predictor: Predictor, space: Space) -> dict[str, str]:
    revisions = {space.name: space.revision} if isinstance(space, ContextualSpace) else {}
    if predictor.encoder_revision:
        revisions[predictor.settings.text_encoder] = predictor.encoder_revision
    # A folder's path says more about the server than a release should.
    return {PurePath(name).name: revision for name, revision in revisions.items()}


def _store(attempt: Attempt[Run], predictor: Predictor, *, check_later: bool, **fields: object) -> None:
    run = attempt.job
    attempt.progress("Storing the model", 0, 0)
    run.weights.save(f"{run.project_id}-{run.number}.npz", ContentFile(predictor.to_bytes()), save=False)
    try:
        with attempt.finishing(weights=run.weights.name, **fields):
            Setup.objects.filter(project=run.project).update(run=run)
            if check_later:
                # Not sent now, which would put it ahead of the round: the worker finds it among the unsent jobs.
                HeldOutCheck.objects.create(project=run.project, run=run, created_by=run.created_by)
    except Stopped:
        run.weights.delete(save=False)
        raise
