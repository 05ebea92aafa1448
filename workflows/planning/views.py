from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotation.words.planned import chosen_route, room_in, waiting_words
from modelling.models import Simulation
from modelling.planning.routes import Method, Plan, Route, route_name
from modelling.simulations.actions import start_simulation
from modelling.simulations.forms import SimulationForm
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Project, Role
from norms.templatetags.plots import Line
from workflows.planning.actions import Choice, choose_route
from workflows.planning.forms import ChoiceForm, PlanForm
from workflows.planning.plans import plan_for, words_planned

EXAMPLE_WORDS = 500
SIMULATIONS_SHOWN = 20
# Grey is kept for the budget.
_COLOURS, _GREY = {Method.VERIFY: 2, Method.ESTIMATE: 0, Method.COUNT: 3}, 1


@requires(Role.RESEARCHER)
def plan(request: Request, project: Project) -> HttpResponse:
    return _page(request, project, SimulationForm(project))


@requires(Role.RESEARCHER)
def simulate(request: Request, project: Project) -> HttpResponse:
    form = SimulationForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            models = form.cleaned_data["models"]
            return redirect(start_simulation(project=project, by=request.user, model_names=models, plan=form.plan()))
        except UserError as error:
            form.add_error(None, str(error))
    if not form.is_bound:
        return redirect(reverse("plan", args=[project.slug]) + "?simulate#simulate")
    return _page(request, project, form)


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def choose(request: Request, project: Project) -> HttpResponse:
    form = ChoiceForm(request.POST if request.method == "POST" else request.GET)
    if not form.is_valid():
        return redirect("plan", project.slug)
    planned = plan_for(project, form.wishes(), renew=False)
    method, size = form.cleaned_data["method"], form.cleaned_data["size"]
    if request.method == "POST":
        link = choose_route(project=project, planned=planned, method=method, size=size, by=request.user)
        messages.success(request, "The route is set up. Check the consent text under Study design before you recruit.")
        return redirect(link)
    choice = Choice(project, planned, method, size)
    context = {"form": form, "choice": choice, "query": _query(form), "words": words_planned(choice.plan)}
    return render(request, "planning/choose.html", context)


def _page(request: Request, project: Project, simulation_form: SimulationForm) -> HttpResponse:
    chosen = chosen_route(project)
    room = room_in(chosen) if chosen else 0
    usual: dict[str, Any] = {"words": len(waiting_words(project)) + room or EXAMPLE_WORDS}
    form = PlanForm(usual | request.GET.dict())
    context: dict[str, Any] = {
        "form": form,
        "chosen": chosen,
        "chosen_name": chosen and route_name(chosen.method, chosen.size),
        "room": room,
        "simulation_form": simulation_form,
        "simulations": Simulation.objects.filter(project=project)[:SIMULATIONS_SHOWN],
        "is_simulating": simulation_form.is_bound or "simulate" in request.GET,
    }
    if form.is_valid():
        # A page that is waiting for a forecast starts no more work, or it would never stop while people list.
        planned = plan_for(project, form.wishes(), renew=not request.htmx)
        if request.htmx and not (planned.job and planned.job.is_active):
            return HttpResponseClientRefresh()
        for field, figure in (("rate", "hourly_rate"), ("words_each", "words_each")):
            form.fields[field].widget.attrs["placeholder"] = f"{planned.plan.figure(figure):g}"
        context |= {"planned": planned, "plan": planned.plan, "words": words_planned(planned.plan)}
        context |= {"query": _query(form), **_curve(planned.plan, planned.wishes.budget)}
    return render(request, "planning/plan.html", context)


def _query(form: PlanForm) -> str:
    given = {name: form.data.get(name) for name in PlanForm.base_fields}
    return urlencode({name: value for name, value in given.items() if value})


def _curve(plan: Plan, budget: float | None) -> dict[str, Any]:
    """Plot quality against cost or, where people are not paid, against their time."""
    is_paid = plan.figure("hourly_rate") > 0

    def point(route: Route) -> tuple[float, float]:
        return route.cost if is_paid else route.people * route.minutes_each / 60, 100 * route.features_found

    lines = []
    for method, colour in _COLOURS.items():
        if points := [point(route) for route in plan.curve if route.method == method]:
            lines.append(Line(method.capitalize(), points, dots=True, colour=colour))
    if is_paid and budget and budget <= max(route.cost for route in plan.curve):
        lines.append(Line("Your budget", [(budget, 0), (budget, 100)], dashed=True, colour=_GREY))
    return {"lines": lines, "across": "Cost" if is_paid else "Participants’ hours"}
