"""`complete`: a matrix's unknown cells are filled and put in the order in which to ask them, from file to file."""

from pathlib import Path
from typing import Any

import click

from modelling.completion import embed_block
from modelling.completion.matrix_file import parse_block
from modelling.completion.standalone import COLUMNS, complete_matrix
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER, ModelSettings
from modelling.spaces import DEFAULT_SPACE, open_space
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.files import read_bytes
from norms.formats.report import counted
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.files import whole_file
from norms.formats.writers.table import Column, Table, truth
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, progress_bar, warn

_COLUMNS = [Column(name, "string" if name in ("concept", "feature") else "any") for name in COLUMNS]


@click.command()
@click.argument("matrix", type=click.Path(path_type=Path))
@click.option("--output", metavar="CSV", required=True, type=click.Path(dir_okay=False, path_type=Path))
@read_options
@click.option("--space", "space_name", metavar="S", default=DEFAULT_SPACE, help="A vector space's name or file.")
@click.option("--text-encoder", default=DEFAULT_TEXT_ENCODER, help="The model that reads the wordings, or 'off'.")
@click.option("--seed", default=0, help="The seed of the random questions. Keep it the same from call to call.")
@json_option
def complete(
    matrix: Path, output: Path, options: ReadOptions, space_name: str, text_encoder: str, seed: int, as_json: bool
) -> None:
    """Fill a matrix of 1, 0 and empty cells, and say which cells to ask next, without a project."""
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent} to save {output.name} in.")
    if output.resolve() == matrix.resolve():
        raise UserError(f"Saving would replace {output.name}, which is being read: give --output another name.")
    settings = ModelSettings(seed=seed, text_encoder="" if text_encoder.lower() in ("off", "none") else text_encoder)
    block, warnings = parse_block(read_bytes(matrix), options)
    with progress_bar() as progress:
        vectors = embed_block(block, open_space(space_name, progress), settings.text_encoder, progress)
        completed = complete_matrix(block, vectors, settings.seed, progress)
    rows = ((concept, feature, truth(verdict), *rest) for concept, feature, verdict, *rest in completed.rows())
    with whole_file(output) as saved:
        saved.writelines(write_delimited(Table(_COLUMNS, rows)))

    warnings += completed.notes
    warn(warnings)
    if as_json:
        print_json(completed.summary() | {"warnings": warnings})
    else:
        click.echo(f"{_report(completed.summary())} Saved {output}.")


def _report(summary: dict[str, Any]) -> str:
    size = f"{counted(summary['concepts'], 'word')} by {counted(summary['features'], 'feature')}"
    if not summary["filled"]:
        return f"Every cell of {size} is known."
    done = f"Filled {counted(summary['filled'], 'cell')} of {size}, {summary['filled_true']:,} of them as true."
    changes = f"about {summary['expected_changes']:.0%} should change a verdict"
    if summary["more_answers_pay"]:
        return f"{done} Next, ask the cells with an ask_order up to {summary['next_round']:,}: {changes}."
    return f"{done} More answers pay little: of the next {counted(summary['next_round'], 'question')}, only {changes}."
