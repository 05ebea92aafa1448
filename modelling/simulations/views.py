"""A simulated study’s own page. The plan’s page starts one."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from modelling.models import Simulation
from norms import jobs
from norms.access import Request, requires
from norms.models import Project, Role
from norms.templatetags.plots import Line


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
