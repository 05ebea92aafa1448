"""`train` and `predict`."""

from typing import Any

import click

from annotation.models import Round
from annotation.tasks.verifying.rounds.actions import active_round, start_round
from annotation.tasks.verifying.rounds.forms import MOST_TRUE_FEATURES
from modelling.evaluation.embedding import some_of
from modelling.models import Run, Setup
from modelling.predictors import MODEL_NAMES
from modelling.predictors.selection import Prediction
from modelling.project_spaces.word_language import coming_change_of_space
from modelling.runs.predicting import predict_words
from norms.errors import UserError
from norms.formats.report import counted
from norms.jobs import perform_now
from norms.models import Project
from norms.projects.actions import get_project
from norms.typed_concepts import concept_ids
from norms_site.commands.home import project_option, uses_home
from norms_site.console import json_option, print_json, progress_bar, warn


@click.command()
@project_option
@click.option("--model", type=click.Choice(MODEL_NAMES, case_sensitive=False), help="By default, the project's own.")
@click.option("--word", "words", metavar="WORD", multiple=True, help="Ask about this word only. May be repeated.")
@click.option(
    "--until-true",
    metavar="N",
    type=click.IntRange(0, MOST_TRUE_FEATURES),
    help="Have the worker start further rounds until each word has N true features.",
)
@click.option("--order", type=click.Choice(Round.Order.values), help="By default, as in the last round.")
@uses_home
def train(project_name: str, model: str | None, words: tuple[str, ...], **choices: Any) -> None:
    """Train a model, and propose features for the project's new words."""
    project = get_project(project_name)
    given = {name: value for name, value in choices.items() if value is not None}
    if words:
        given["words"] = concept_ids(project, words)
    train_now(project, model, wait_for_check=True, **given)


def train_now(project: Project, model: str | None = None, *, wait_for_check: bool = False, **choices: Any) -> Round:
    """Train and propose in this process. Unless it is waited for, the held-out check is left to the worker."""
    if change := coming_change_of_space(project):
        warn([f"{change} Choose others with use-space."])
    with progress_bar() as progress:
        earlier = active_round(project)
        if earlier and (choices or not (earlier.run.is_active and model in (None, earlier.run.model))):
            warn(["Another round is under way, and is finished first."])
            perform_now(earlier, progress)
        round = start_round(project=project, by=None, model=model, queue=False, **choices)
        perform_now(round, progress)
    run = Run.objects.get(pk=round.run_id)
    if missing := run.metrics["no_vector"]:
        warn([f"Left out for having no vector: {some_of(missing)}."])
    if given_up := round.report.get("given_up"):
        warn([f"No new questions, since too many in a row were rejected: {some_of(given_up)}."])
    if other_kinds := round.report.get("other_kinds"):
        warn([f"No questions, since the norms have too few words of their kind: {some_of(other_kinds)}."])
    click.echo(f"Round {round.number} is ready, with {counted(round.report['questions'], 'question')}.")
    if wait_for_check:
        _report_check(run)
    return round


def _report_check(run: Run) -> None:
    if check := run.pending_check:
        try:
            with progress_bar() as progress:
                perform_now(check, progress)
        except UserError as error:
            warn([f"The accuracy of {run} was not measured. {error}"])
        run.refresh_from_db()
    if held_out := run.held_out:
        figures = f"{held_out['overlap']:.1f}%, against {held_out['baseline']:.1f}% for the commonest features"
        click.echo(f"Run {run.number} ({run.model}) has a held-out overlap of {figures}.")
    warn(run.warnings())


@click.command()
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@project_option
@click.option("--top", metavar="N", type=click.IntRange(min=1), default=10, show_default=True, help="Features a word.")
@click.option("--new", is_flag=True, help="Only suggested features that the project lacks.")
@json_option
@uses_home
def predict(words: tuple[str, ...], project_name: str, top: int, new: bool, as_json: bool) -> None:
    """Predict the features of any words, such as wolf or "bat (animal)". Nothing is stored."""
    project = get_project(project_name)
    run = Setup.of(project).run
    if run is None:
        raise UserError(f"{project} has no model yet: run `normsmith train` first.")
    with progress_bar() as progress:
        predictions = predict_words(run, words, top, progress, new=new)
    if missing := [f"“{word}”" for word in words if word not in predictions]:
        message = f"There is no vector for {some_of(missing)}: check the spelling, or try a word of like meaning."
        if not predictions:
            raise UserError(message)
        warn([message])
    if new and (bare := [f"“{word}”" for word, ranked in predictions.items() if not ranked]):
        warn([f"Nothing new is suggested for {some_of(bare)}: add the word to the project, with some suggestions."])
    if as_json:
        print_json({word: [one._asdict() for one in predictions.get(word, [])] for word in words})
    else:
        click.echo("\n\n".join(_listing(word, ranked, run) for word, ranked in predictions.items()))


def _listing(word: str, predictions: list[Prediction], run: Run) -> str:
    notes = {True: "  (known to be true)", False: "  (known to be false)", None: ""}
    lines = [f"  {one.score:6.3f}  {one.feature}{notes[one.known]}" for one in predictions]
    return "\n".join([f"{word}: predicted by {run} ({run.model})", *lines])
