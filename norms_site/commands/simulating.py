"""`simulate`: what a study would yield, with known norms standing in for the raters."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from modelling.evaluation.embedding import embed_norms
from modelling.evaluation.simulation import MOST_ROUNDS, MOST_SEEDS, Outcome, Plan, Yield, simulate_model
from modelling.predictors import ModelSettings
from modelling.predictors.ranking import QUESTION_ORDERS
from modelling.spaces import open_space
from norms.formats import ReadOptions, read_norms
from norms_site.commands.evaluating import (
    model_options,
    read_concept_list,
    read_suggestion_files,
    space_and_settings,
)
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, print_table, progress_bar, warn

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(path_type=Path))
@read_options
@model_options
@click.option("--seed-concepts", type=click.IntRange(min=2), help="Concepts known at the start.  [default: up to 100]")
@click.option("--rounds", type=click.IntRange(1, MOST_ROUNDS), default=Plan.rounds)
@click.option("--words-per-round", type=_POSITIVE, help="New words in each round.  [default: up to 100]")
@click.option("--questions-per-word", type=_POSITIVE, default=Plan.questions_per_word)
@click.option("--choose-every", metavar="N", type=_POSITIVE, help="Choose a word's questions anew after N answers.")
@click.option("--write-ins", type=click.IntRange(min=0), default=Plan.write_ins, help="Features added to each word.")
@click.option("--rater-error", type=click.FloatRange(0, 1), default=Plan.rater_error, help="Share of wrong answers.")
@click.option("--seeds", type=click.IntRange(1, MOST_SEEDS), default=Plan.seeds, help="Studies to average over.")
@click.option("--order", type=click.Choice(QUESTION_ORDERS), default=Plan.order, help="Which questions come first.")
@click.option(
    "--new-share", type=click.FloatRange(0, 1), default=Plan.new_share, help="Share of suggested new features."
)
@click.option("--new-words", type=click.Path(path_type=Path), help="A file of the concepts to ask about, one a line.")
@json_option
def simulate(
    file: Path,
    options: ReadOptions,
    models: list[str],
    space_name: str | None,
    settings: ModelSettings,
    suggestion_files: Sequence[Path],
    plot: Path | None,
    new_words: Path | None,
    as_json: bool,
    **shape: Any,
) -> None:
    """Replay known norms as simulated raters, to see what a study would yield."""
    table = read_norms(file, options)
    matrix = table.to_matrix()
    space_name, settings = space_and_settings(matrix, space_name, settings)
    with progress_bar() as progress:
        space = open_space(space_name, progress)
        embedded = embed_norms(matrix, space)
        norms, vectors, _ = embedded
        split, unmatched = read_concept_list(new_words, norms) if new_words else (None, [])
        plan = Plan(**shape).for_split(split) if split else Plan(**shape).fitted_to(norms)
        suggestions, left_out = read_suggestion_files(suggestion_files, norms)
        warnings = table.warnings + embedded.warnings + unmatched + left_out
        warn(warnings)
        results = {
            name: simulate_model(name, norms, vectors, plan, settings, progress, space, suggestions, split)
            for name in models
        }
    if as_json:
        outcomes = {name: asdict(outcome) for name, outcome in results.items()}
        print_json({"models": outcomes, "raters": "simulated", "plan": asdict(plan), "warnings": warnings})
    else:
        _print_outcomes(results, plan)
    if plot:
        from modelling.evaluation.figures import plot_simulations

        plot_simulations(results, plot)


def _print_outcomes(results: dict[str, Outcome], plan: Plan) -> None:
    click.echo(
        f"Simulated raters: {plan.seed_concepts} seed concepts, then {plan.rounds} x {plan.words_per_round} words at "
        f"{plan.questions_per_word} questions a word. Seeds: {plan.seeds}.\n"
    )
    rounds = [f"Round {number}" for number in range(1, plan.rounds + 1)]
    studies = list(_studies(results))
    accepted = ([name, *_figures([*one.accepted_per_100_by_round, one.accepted_per_100])] for name, one in studies)
    print_table("Accepted per 100 questions", ["Model", *rounds, "In all"], accepted)
    yields = ([name, *_yield_figures(one.shared), *_yield_figures(one.distinguishing)] for name, one in studies)
    title = "Features found" + (", for the words that have suggestions" if studies[0][1].without_suggestions else "")
    print_table(title, ["Model", "Shared, a question", "% of them", "Distinguishing, a question", "% of them"], yields)
    if studies[0][1].overlap_by_round:
        overlap = ([name, *_figures(one.overlap_by_round)] for name, one in studies)
        print_table("Held-out overlap, in percent", ["Model", "Before", *rounds], overlap)


def _studies(results: dict[str, Outcome]) -> Iterator[tuple[str, Outcome]]:
    for name, outcome in results.items():
        yield name, outcome
        if outcome.never_retrained:
            yield "  never retrained", outcome.never_retrained
        if outcome.without_suggestions:
            yield "  without suggestions", outcome.without_suggestions


def _yield_figures(found: Yield) -> list[str]:
    return [f"{found.per_question:.3f}", f"{found.found:.1f}"]


def _figures(values: list[float]) -> list[str]:
    return [f"{value:.1f}" for value in values]
