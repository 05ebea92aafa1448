"""The work that the web process hands to a worker: whatever needs torch, or takes seconds."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from django.db import transaction

from modelling.explorer.maths.layout import MOST_CONCEPTS, choose_concepts, lay_out
from modelling.models import Run
from modelling.models.explorer import Calculation
from modelling.predictors import Predictor, model_file
from modelling.predictors.ranking import Ranking
from modelling.predictors.selection import in_columns
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from modelling.suggestions.sources import project_suggestions
from norms import jobs
from norms.errors import UserError
from norms.jobs import Attempt
from norms.matrix import ConceptInfo
from norms.models import JobState
from norms.models.jobs import ACTIVE_STATES
from norms.progress import Progress
from norms.snapshot import project_matrix

Arrays = dict[str, np.ndarray]


class Pending(Exception):
    """The page has to wait for the worker."""

    def __init__(self, calculation: Calculation) -> None:
        self.calculation = calculation


def calculated(run: Run, kind: Calculation.Kind, concepts: Sequence[ConceptInfo], **more: Any) -> Arrays:
    """Return the worker's result. Until there is one, this sees that the work is queued and raises `Pending`."""
    inputs = {"concepts": [astuple(concept) for concept in concepts], **more}
    key = hashlib.sha256(json.dumps([kind, inputs]).encode()).hexdigest()
    calculation = Calculation.objects.defer("inputs").filter(run=run, key=key).first()
    calculation = calculation or start_calculation(run=run, kind=kind, key=key, inputs=inputs)
    if calculation.is_active:
        raise Pending(calculation)
    if calculation.state != JobState.DONE:
        forget_calculation(calculation=calculation)
        raise UserError(f"{calculation.error or 'The work was cancelled.'} Reload the page to try again.")
    return model_file.unpack(bytes(calculation.result))[1]


def calculate(attempt: Attempt[Calculation]) -> None:
    job = attempt.job
    concepts = [ConceptInfo(*fields) for fields in job.inputs["concepts"]]
    vectors, found = worker_space(job.run.space, attempt.progress).embed(concepts)
    if job.kind == Calculation.Kind.SCORES:
        attempt.progress("Predicting", 0, 0)
        suggestions = project_suggestions(job.project, [concepts[0].label])
        scored = Ranking(cached_predictor(job.run), suggestions=suggestions).score(
            concepts, vectors, [dict(job.inputs["known"])]
        )
        arrays = {"scores": next(scored).scores}
    elif job.kind == Calculation.Kind.MAP:
        arrays = _map(job.run, concepts, vectors, found, attempt.progress)
    else:
        arrays = {"vectors": vectors, "found": found}
    with attempt.finishing(result=model_file.pack({}, arrays)):
        pass


def _map(run: Run, concepts: list[ConceptInfo], vectors: np.ndarray, found: np.ndarray, progress: Progress) -> Arrays:
    predictor, norms = cached_predictor(run), project_matrix(run.project)
    # A word that was withdrawn a moment ago has no row. Its map will not be asked for again.
    drawn = [row for row in np.flatnonzero(found) if concepts[row].label in norms.row_of]
    if not drawn:
        raise UserError(f"No concept has a vector in {run.space}, so there is nothing to draw.")
    norms = norms.take([norms.row_of[concepts[row].label] for row in drawn])
    true = in_columns(norms.true, norms, predictor.features)
    chosen = choose_concepts(true, MOST_CONCEPTS)
    rows = np.array(drawn)[chosen]
    layout = lay_out(vectors[rows], predictor.feature_vectors, true[chosen], progress)
    return {"rows": rows, "found": found, "holders": true.sum(axis=0), **layout._asdict()}


MOST_WAITING = 50
#: How many results of each kind a project keeps.
RESULTS_STORED = {Calculation.Kind.CONCEPT_VECTORS: 2, Calculation.Kind.MAP: 2}
DEFAULT_RESULTS_STORED = 200


@transaction.atomic
def start_calculation(*, run: Run, kind: Calculation.Kind, key: str, inputs: dict[str, Any]) -> Calculation:
    ours = Calculation.objects.filter(project=run.project_id)
    if ours.filter(state__in=ACTIVE_STATES).count() >= MOST_WAITING:
        raise UserError(f"The worker already has {MOST_WAITING} look-ups waiting: try again when it has caught up.")
    details = {"project_id": run.project_id, "kind": kind, "inputs": inputs}
    calculation, is_new = Calculation.objects.get_or_create(run=run, key=key, defaults=details)
    if is_new:
        jobs.enqueue(calculation)
        ended = ours.filter(kind=kind).exclude(state__in=ACTIVE_STATES).order_by("-pk")
        ours.filter(
            pk__in=list(ended.values_list("pk", flat=True)[RESULTS_STORED.get(kind, DEFAULT_RESULTS_STORED) :])
        ).delete()
    return calculation


def forget_calculation(*, calculation: Calculation) -> None:
    Calculation.objects.filter(pk=calculation.pk).delete()


def cached_predictor(run: Run) -> Predictor:
    """Return the run's model, shared by this process's threads: never change it."""
    return _predictor(run, run.created_at)


# A run's weights never change. The time tells it from a run of a restored database that has the same id.
@lru_cache(maxsize=4)
def _predictor(run: Run, created_at: datetime) -> Predictor:
    return predictor_of(run)
