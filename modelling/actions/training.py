from dataclasses import asdict

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db.models import Max

from modelling.embedded import embed_project
from modelling.models import Run, Setup
from modelling.predictors import ModelSettings, Predictor, create_predictor, load_predictor
from modelling.project_spaces import worker_space
from norms.errors import UserError
from norms.jobs import Attempt
from norms.models import Entry, Project


def create_run(*, project: Project, by: User | None, model: str | None = None) -> Run:
    """The caller holds the project's lock, and sees to it that the run is performed."""
    if not Entry.objects.filter(concept__project=project, is_true=True).exists():
        raise UserError("There is nothing to learn from yet: import norms first.")
    setup = Setup.of(project)
    predictor = create_predictor(model or setup.model, ModelSettings(**setup.settings))
    number = (Run.objects.filter(project=project).aggregate(last=Max("number"))["last"] or 0) + 1
    details = {"model": predictor.name, "settings": asdict(predictor.settings), "space": setup.space}
    return Run.objects.create(project=project, number=number, created_by=by, **details)


def train(attempt: Attempt[Run]) -> None:
    run = attempt.job
    norms, vectors, missing = embed_project(run.project, worker_space(run.space, attempt.progress))
    losses: list[float] = []

    def progress(stage: str, done: int, total: int, loss: float | None = None) -> None:
        if loss is not None:
            losses.append(loss)
        attempt.progress(stage, done, total, loss, losses=losses)

    predictor = create_predictor(run.model, ModelSettings(**run.settings)).fit(norms, vectors, progress)
    run.weights.save(f"{run.project_id}-{run.number}.npz", ContentFile(predictor.to_bytes()), save=False)
    metrics = {"concepts": len(norms.concepts), "features": len(predictor.features), "no_vector": missing}
    with attempt.finishing(weights=run.weights.name, snapshot_hash=norms.digest(), losses=losses, metrics=metrics):
        Setup.objects.filter(project=run.project).update(run=run)


def predictor_of(run: Run) -> Predictor:
    with run.weights.open("rb") as file:
        return load_predictor(file.read())
