from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from modelling.evaluation.simulation import Plan, simulate_model
from modelling.models import Simulation
from modelling.predictors import ModelSettings
from modelling.predictors.arrays import row_counts
from modelling.project_spaces.opening import worker_space
from modelling.project_spaces.word_language import setup_for_training
from modelling.runs.embedding import embed_project
from norms import jobs
from norms.errors import UserError
from norms.history import record
from norms.models import Project
from norms.models.jobs import ACTIVE_STATES


@transaction.atomic
def start_simulation(*, project: Project, by: User | None, model_names: Sequence[str], plan: Plan) -> Simulation:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if Simulation.objects.filter(project=project, state__in=ACTIVE_STATES).exists():
        raise UserError("A simulation is already under way: wait for it, or cancel it.")
    setup = setup_for_training(project, by)
    details = {"model_names": list(model_names), "plan": asdict(plan), "settings": setup.settings, "space": setup.space}
    simulation = Simulation.objects.create(project=project, created_by=by, **details)
    record(project, by, f"started a {simulation}")
    jobs.enqueue(simulation)
    return simulation


def simulate(attempt: jobs.Attempt[Simulation]) -> None:
    simulation = attempt.job
    space = worker_space(simulation.space, attempt.progress)
    norms, vectors, _ = embed_project(simulation.project, space)
    # A word that has only verdicts cannot play a rater's part: most of its pairs were never asked.
    listed = np.flatnonzero(row_counts(norms.listed))
    truth, vectors = norms.take(listed), vectors[listed]
    plan, settings = Plan(**simulation.plan).fitted_to(truth), ModelSettings(**simulation.settings)
    outcomes = [
        {"model": name, **asdict(simulate_model(name, truth, vectors, plan, settings, attempt.progress, space))}
        for name in simulation.model_names
    ]
    with attempt.finishing(plan=asdict(plan), outcomes=outcomes):
        pass
