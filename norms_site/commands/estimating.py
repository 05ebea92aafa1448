"""`estimate`: a few people's coded lists become norms, from one file to another."""

from pathlib import Path

import click

from modelling.spaces import DEFAULT_SPACE
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.report import counted
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.files import whole_file
from norms.formats.writers.table import Column, Table, plain_number, truth
from norms.measures.threshold import MCRAE_LISTERS
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, progress_bar, warn
from normsmith._estimating import NO_SPACE, Estimation, estimate_table

COLUMNS = [
    Column("concept", "string"),
    Column("feature", "string"),
    Column("listed_by", "integer"),
    Column("listers", "integer"),
    Column("estimated_frequency", "number"),
    Column("low", "integer"),
    Column("high", "integer"),
    Column("included", "boolean"),
]


@click.command()
@click.argument("coded", type=click.Path(path_type=Path))
@click.option("--inventory", metavar="NORMS", type=click.Path(path_type=Path), help="Other words' norms, as evidence.")
@click.option("--listers", metavar="N", default=MCRAE_LISTERS, show_default=True, help="The number to estimate for.")
@click.option("--threshold", metavar="X", type=float, help="The frequency that a pair needs.  [default: 5 in 30]")
@click.option("--space", default=DEFAULT_SPACE, show_default=True, help=f"Word vectors, as evidence; or '{NO_SPACE}'.")
@click.option("--output", metavar="CSV", required=True, type=click.Path(dir_okay=False, path_type=Path))
@read_options
@json_option
def estimate(
    coded: Path,
    inventory: Path | None,
    listers: int,
    threshold: float | None,
    space: str,
    output: Path,
    options: ReadOptions,
    as_json: bool,
) -> None:
    """Estimate from a few people's coded lists how many of 30 would list each feature.

    CODED has the columns concept, participant and feature.
    """
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent} to save {output.name} in.")
    if any(path and path.resolve() == output.resolve() for path in (coded, inventory)):
        raise UserError(f"Saving would replace {output.name}, which is being read. Give --output another name.")
    with progress_bar() as progress:
        found = estimate_table(coded, inventory, listers, threshold, space, options, progress)
    rows = (
        (*pair[:4], plain_number(pair.estimated_frequency), pair.low, pair.high, truth(pair.included))
        for pair in found.estimates.rows()
    )
    with whole_file(output) as saved:
        saved.writelines(write_delimited(Table(COLUMNS, rows)))
    warn(found.warnings)
    if as_json:
        print_json(found.summary | {"warnings": found.warnings})
    else:
        click.echo("\n".join([*_sentences(found), f"Saved {output}."]))


def _sentences(found: Estimation) -> list[str]:
    summary = found.summary
    lines = [
        f"Estimated {counted(summary['pairs'], 'pair')} of {counted(summary['concepts'], 'word')} "
        f"for {summary['reference_listers']} listers. At a threshold of {summary['threshold']:g}, "
        f"{summary['included'] / summary['concepts']:.1f} features a word are included."
    ]
    if accuracy := found.accuracy:
        lines.append(
            f"With {accuracy.hidden_listers:.2g} of a word's listers hidden, the estimates predicted them with a "
            f"cosine of {accuracy.cosine_of_estimates:.3f}, and the counts with {accuracy.cosine_of_counts:.3f}."
        )
    if found.bridge and (equated := found.bridge.equated):
        lines.append(
            f"With --threshold {equated.threshold:g}, the words that the inventory also has get "
            f"{equated.features:.1f} features, against its {found.bridge.known_features:.1f}."
        )
    return lines
