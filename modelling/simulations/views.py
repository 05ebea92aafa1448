"""Simulated studies."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from modelling.evaluation.simulation import MOST_ROUNDS, Plan
from modelling.evaluation.splits import FEWEST_CONCEPTS
from modelling.models import Setup, Simulation
from modelling.runs.forms import MODELS
from modelling.simulations.actions import start_simulation
from norms import jobs
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Entry, Origin, Project, Role
from norms.templatetags.plots import Line

SHOWN = 20


@requires(Role.RESEARCHER)
def simulate(request: Request, project: Project) -> HttpResponse:
    concepts = project.concepts.filter(
        Exists(Entry.objects.filter(concept=OuterRef("pk"), origin=Origin.LISTED))
    ).count()
    if concepts <= FEWEST_CONCEPTS:
        return render(request, "simulations/simulate.html")
    initial = {**asdict(Plan(seeds=1).for_concepts(concepts)), "error_percent": 0, "models": [Setup.of(project).model]}
    form = SimulationForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            plan = form.plan().for_concepts(concepts)
            return redirect(
                start_simulation(project=project, by=request.user, model_names=form.cleaned_data["models"], plan=plan)
            )
        except UserError as error:
            form.add_error(None, str(error))
    earlier = Simulation.objects.filter(project=project)[:SHOWN]
    return render(request, "simulations/simulate.html", {"form": form, "concepts": concepts, "earlier": earlier})


@requires(Role.RESEARCHER)
def simulation(request: Request, project: Project, pk: int) -> HttpResponse:
    job = get_object_or_404(Simulation, project=project, pk=pk)
    if request.htmx and not job.is_active:
        return HttpResponseClientRefresh()
    context = {
        "job": job,
        "accepted": study_lines(job.outcomes, "accepted_per_100_by_round", first_round=1),
        "overlap": study_lines(job.outcomes, "overlap_by_round", first_round=0),
    }
    return render(request, "simulations/simulation.html", context)


@require_POST
@requires(Role.RESEARCHER)
def cancel_simulation(request: Request, project: Project, pk: int) -> HttpResponse:
    job = get_object_or_404(Simulation, project=project, pk=pk)
    jobs.cancel(job)
    return redirect(job)


GREY = 1


#: The series colours other than grey, which is kept for baselines.
MODEL_COLOURS = (0, 2, 3, 4, 5, GREY)


def study_lines(outcomes: Sequence[dict[str, Any]], measure: str, first_round: int) -> list[Line]:
    lines = []
    for colour, outcome in zip(MODEL_COLOURS, outcomes, strict=False):
        retrained, kept = (list(enumerate(one[measure], first_round)) for one in (outcome, outcome["never_retrained"]))
        lines.append(Line(outcome["model"], retrained, dots=True, colour=colour))
        lines.append(Line(f"{outcome['model']}, never retrained", kept, dashed=True, colour=colour))
    return lines


MOST_SEEDS_ON_A_PAGE = 10


class SimulationForm(forms.Form):
    models = forms.MultipleChoiceField(
        choices={name: name for name in MODELS},
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one model."},
    )
    seed_concepts = forms.IntegerField(label="Concepts known at the start", min_value=2)
    rounds = forms.IntegerField(min_value=1, max_value=MOST_ROUNDS)
    words_per_round = forms.IntegerField(label="New words a round", min_value=1)
    questions_per_word = forms.IntegerField(label="Features to ask per word", min_value=1, max_value=500)
    write_ins = forms.IntegerField(label="Write-ins a word", min_value=0, max_value=100)
    error_percent = forms.IntegerField(label="Wrong answers, in percent", min_value=0, max_value=50)
    seeds = forms.IntegerField(label="Repeats to average", min_value=1, max_value=MOST_SEEDS_ON_A_PAGE)

    def plan(self) -> Plan:
        values = {name: value for name, value in self.cleaned_data.items() if name != "models"}
        return Plan(rater_error=values.pop("error_percent") / 100, **values)
