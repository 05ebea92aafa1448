import click

from annotation.actions.rounds import start_round
from annotation.models import Round
from modelling.predictors import MODEL_NAMES
from norms.actions.projects import get_project
from norms.jobs import perform_now
from norms.models import Project
from norms_site.commands.home import project_option, uses_home
from norms_site.console import progress_bar


@click.command()
@project_option
@click.option("--model", type=click.Choice(MODEL_NAMES), help="By default, the project's own.")
@uses_home
def train(project_name: str, model: str | None) -> None:
    """Train a model, and propose features for the project's new words."""
    train_now(get_project(project_name), model)


def train_now(project: Project, model: str | None = None) -> Round:
    round = start_round(project=project, by=None, model=model, queue=False)
    with progress_bar() as progress:
        perform_now(round, progress)
    click.echo(f"Round {round.number} is ready, with {round.report['questions']:,} questions.")
    return round
