"""`evaluate`, and the options that it shares with `simulate`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from modelling.evaluation.comparison import Evaluation, evaluate_model
from modelling.evaluation.embedding import defaults_for, embed_norms, some_of
from modelling.evaluation.metrics import RETRIEVAL_DEPTHS
from modelling.evaluation.splits import HOLD_OUTS, Split, drawn_splits, named_split
from modelling.evaluation.suggestions import NEW_PROPOSALS, suggestions_for
from modelling.predictors import DEFAULT_MODEL, MODEL_NAMES, ModelSettings
from modelling.predictors.suggestions import Suggestions
from modelling.spaces import DEFAULT_SPACE, open_space
from norms.errors import UserError
from norms.formats import ReadOptions, read_norms
from norms.formats.reading import read_rows
from norms.formats.suggestions import read_suggestions
from norms.labels import label_key
from norms.matrix import NormMatrix
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, print_table, progress_bar, warn

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_DEFAULTS = ModelSettings()


def _check_plot(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a plot's path before the work starts, not after it."""
    if path and path.suffix.lower() not in PLOT_SUFFIXES:
        raise UserError(f"A plot cannot be saved as {path.name}: end its name with {', '.join(PLOT_SUFFIXES)}.")
    if path and not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent} to save the plot in.")
    return path


_OPTIONS = (
    click.option(
        "--model",
        "models",
        multiple=True,
        type=click.Choice(MODEL_NAMES, case_sensitive=False),
        default=[DEFAULT_MODEL],
        help=f"Repeat it to compare models.  [default: {DEFAULT_MODEL}]",
    ),
    click.option(
        "--space", "space_name", metavar="S", help="A vector space's name or file. By default, one for the language."
    ),
    click.option("--seed", default=_DEFAULTS.seed, help="The seed of training and of the first split."),
    click.option("--epochs", default=_DEFAULTS.epochs, show_default=True),
    click.option("--weight-by-frequency", is_flag=True, help="Let production frequency weight Feature2Vec's loss."),
    click.option("--verified-weight", default=_DEFAULTS.verified_weight, help="A verdict's weight beside a listing."),
    click.option("--device", default=_DEFAULTS.device, help="Where torch trains, such as cpu or cuda."),
    click.option("--text-encoder", default=_DEFAULTS.text_encoder, help="The ensemble's text encoder, or 'off'."),
    click.option(
        "--suggestions",
        "suggestion_files",
        metavar="FILE",
        multiple=True,
        type=click.Path(path_type=Path),
        help="Phrases suggested for the concepts: concept, feature and perhaps sample. Repeat it for more sources.",
    ),
    click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), callback=_check_plot, help="Save a plot."),
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that choose and set up models.

    The command gets `models`, `space_name`, `settings`, `suggestion_files` and `plot`.
    """

    @wraps(command)
    def with_settings(*args: Any, models: Sequence[str], **kwargs: Any) -> Any:
        if kwargs["text_encoder"].lower() in ("off", "none"):
            kwargs["text_encoder"] = ""
        settings = ModelSettings(**{field.name: kwargs.pop(field.name) for field in fields(ModelSettings)})
        return command(*args, models=list(dict.fromkeys(models)), settings=settings, **kwargs)

    for option in reversed(_OPTIONS):
        with_settings = option(with_settings)
    return with_settings


def space_and_settings(norms: NormMatrix, named: str | None, settings: ModelSettings) -> tuple[str, ModelSettings]:
    """Return the space that was named, or else the space and the text encoder that suit the norms' language."""
    if named:
        return named, settings
    space, settings = defaults_for((concept.word for concept in norms.concepts), settings)
    if space != DEFAULT_SPACE:
        warn([f"The words are not English, so the space is {space}. Name another with --space."])
    return space, settings


def read_suggestion_files(files: Sequence[Path], norms: NormMatrix) -> tuple[Suggestions, list[str]]:
    return suggestions_for(norms.row_of, {str(file): read_suggestions(file) for file in files})


def read_concept_list(file: Path, norms: NormMatrix) -> tuple[Split, list[str]]:
    """Return the concepts that a file names as the split's test side, and a warning of any that the norms lack."""
    rows = [cells for row in read_rows(file) if (cells := [cell for cell in row if cell.strip()])]
    known = {label_key(concept.label) for concept in norms.concepts}
    unknown = [cells[0] for cells in rows if known.isdisjoint(map(label_key, cells))]
    warnings = [f"Not tested, as the norms lack them or they have no vector: {some_of(unknown)}."] if unknown else []
    return named_split(norms, [cell for cells in rows for cell in cells]), warnings


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@read_options
@model_options
@click.option("--test-concepts", type=click.Path(path_type=Path), help="A file of concepts to hold out, one a line.")
@click.option("--splits", "split_count", metavar="N", type=click.IntRange(1, 100), help="Average N seeded splits.")
@click.option(
    "--hold-out",
    type=click.Choice(HOLD_OUTS, case_sensitive=False),
    default="random",
    help="With categories, whole clusters of concepts are held out, each once, as if they were a new domain.",
)
@json_option
def evaluate(
    file: Path,
    options: ReadOptions,
    models: list[str],
    space_name: str | None,
    settings: ModelSettings,
    suggestion_files: Sequence[Path],
    plot: Path | None,
    test_concepts: Path | None,
    split_count: int | None,
    hold_out: str,
    as_json: bool,
) -> None:
    """Score models on held-out concepts, as the paper's tables do."""
    if test_concepts and split_count:
        raise UserError("--test-concepts names the one split to use, so leave out either it or --splits.")
    if test_concepts and hold_out != "random":
        raise UserError("--test-concepts names the concepts to hold out, so leave out either it or --hold-out.")
    table = read_norms(file, options)
    matrix = table.to_matrix()
    space_name, settings = space_and_settings(matrix, space_name, settings)
    with progress_bar() as progress:
        space = open_space(space_name, progress)
        embedded = embed_norms(matrix, space)
        norms, vectors, _ = embedded
        suggestions, left_out = read_suggestion_files(suggestion_files, norms)
        warnings = table.warnings + embedded.warnings + left_out
        if test_concepts:
            split, unmatched = read_concept_list(test_concepts, norms)
            splits, warnings = [split], warnings + unmatched
        else:
            splits = drawn_splits(norms, hold_out, split_count, settings.seed)
        warn(warnings)
        results = {
            name: evaluate_model(name, norms, vectors, splits, settings, progress, space, suggestions)
            for name in models
        }
    sizes = {"splits": len(splits), "train_concepts": len(splits[0].train), "test_concepts": len(splits[0].test)}
    if as_json:
        print_json(
            {
                "models": {name: _as_json(result) for name, result in results.items()},
                **sizes,
                "hold_out": hold_out,
                "warnings": warnings,
            }
        )
    else:
        _print_tables(results, sizes)
        _print_suggestion_effects(results)
        if hold_out == "categories":
            _print_flags(results)
    if plot:
        from modelling.evaluation.figures import plot_evaluations

        plot_evaluations(results, plot)


def _as_json(result: Evaluation) -> dict[str, object]:
    return asdict(result) | {"reliability": [one._asdict() for one in result.reliability]}


def _print_tables(results: dict[str, Evaluation], sizes: dict[str, int]) -> None:
    def with_interval(value: float, interval: tuple[float, float]) -> str:
        return f"{value:.1f} ({interval[0]:.1f} to {interval[1]:.1f})"

    click.echo(
        "Trained on {train_concepts:,} concepts and tested on {test_concepts:,}; splits: {splits}. "
        "Figures are percentages, with 95% intervals.\n".format(**sizes)
    )
    overlap_rows = (
        [
            name,
            f"{result.train_overlap:.1f}",
            with_interval(result.test_overlap, result.test_overlap_interval),
            "" if result.calibration_error is None else f"{100 * result.calibration_error:.1f}",
            f"{result.fit_seconds:.1f} s",
        ]
        for name, result in results.items()
    )
    print_table("Overlap", ["Model", "Train", "Test", "Calibration error", "Fit"], overlap_rows)
    retrieval_rows = (
        [name, *map(with_interval, result.retrieval.values(), result.retrieval_intervals.values())]
        for name, result in results.items()
    )
    print_table("Retrieval", ["Model", *(f"Top {depth}" for depth in RETRIEVAL_DEPTHS)], retrieval_rows)


def _print_suggestion_effects(results: dict[str, Evaluation]) -> None:
    effects = {name: result.suggestions for name, result in results.items() if result.suggestions}
    if not effects:
        return
    rows = (
        [name, f"{one.overlap_without:.1f}", f"{one.overlap:.1f}", f"{one.new_features_found:.1f}"]
        for name, one in effects.items()
    )
    title = f"The {next(iter(effects.values())).concepts:,} test concepts that have suggestions"
    headings = ["Model", "Overlap without", "Overlap with", f"New features found by {NEW_PROPOSALS} proposals"]
    print_table(title, headings, rows)


def _print_flags(results: dict[str, Evaluation]) -> None:
    rows = (
        [name, *("" if figure is None else f"{figure:.1f}" for figure in astuple(result.poorly_served))]
        for name, result in results.items()
    )
    print_table(
        "Words flagged as likely to be served badly", ["Model", "Flagged", "Their overlap", "The others’"], rows
    )
