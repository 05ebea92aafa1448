"""`plan`: the routes to new norms, with their people, money, coding and quality."""

from collections.abc import Callable
from typing import Any

import click

from modelling.planning.routes import Plan, Route
from norms.projects.actions import get_project
from norms_site.commands.home import project_option, uses_home
from norms_site.console import json_option, print_json, print_table, progress_bar, warn
from workflows.planning.plans import Wishes, plan_for, words_planned

_ROWS: dict[str, Callable[[Route], str]] = {
    "People": lambda route: f"{route.people:,}",
    "Minutes each": lambda route: f"{route.minutes_each:,}",
    "Cost, before the recruiter’s fee": lambda route: f"{route.cost:,.0f}",
    "Coding hours": lambda route: f"{route.coding_hours:,.1f}",
    "Features found": lambda route: f"{route.features_found:.0%}",
    "Cosine of the frequencies": lambda route: f"{route.cosine:.2f}" if route.cosine else "none",
}


@click.command()
@project_option
@click.option("--words", type=int, required=True, help="How many new words. They need not have been added.")
@click.option("--budget", type=float, help="The most to pay participants, in your currency.")
@click.option("--target", type=float, help="The share of features to find, such as 0.8.")
@click.option("--rate", type=float, help="Pay for an hour.  [default: the latest link’s, or 9]")
@click.option("--words-each", type=int, help="Words for each person.  [default: 10]")
@click.option("--bridge-words", type=int, help="Imported concepts to collect again.  [default: 10 to 30]")
@json_option
@uses_home
def plan(project_name: str, as_json: bool, **wishes: Any) -> None:
    """Compare the routes to norms for new words: verify only, few lists and estimates, or full lists."""
    with progress_bar() as progress:
        planned = plan_for(get_project(project_name), Wishes(**wishes), progress=progress)
    if as_json:
        print_json(planned.as_json())
        return
    warn(planned.notes)
    _print_plan(planned.plan)
    click.echo(f"Quality is measured against the norms that {planned.plan.reference} listers would give.")
    click.echo(planned.advice)


def _print_plan(plan: Plan) -> None:
    basis = (
        [figure.meaning.capitalize(), f"{round(figure.value, 2):,g}", "assumed" if figure.is_assumed else "your own"]
        for figure in plan.basis
    )
    print_table("What the plan rests on", ["Figure", "Value", "Source"], basis)
    rows = ([name, *map(write, plan.routes)] for name, write in _ROWS.items())
    print_table(f"Routes for {words_planned(plan)}", ["", *(route.name for route in plan.routes)], rows)
