"""`normsmith inspect`: what a file reads as, with no database."""

import csv
import io
import sys
from pathlib import Path
from typing import cast

import click

from norms.formats import NormTable, ReadOptions
from norms.formats.cells import number_text
from norms.formats.files import read_bytes
from norms.formats.judgements import parse_norms_or_judgements
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, warn


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@read_options
@json_option
@click.option("--rows", is_flag=True, help="Print every pair as CSV: concept, feature, frequency.")
def inspect(file: Path, options: ReadOptions, as_json: bool, rows: bool) -> None:
    """Show what a file of norms, or with --true and --false one of judgements, reads as. Nothing is stored."""
    table = parse_norms_or_judgements(read_bytes(file), options)
    counts = {"concepts": len(table.concepts), "features": len(table.features), "pairs": len(table.true_pairs)}
    if rejected := sum(pair.verdict is False for pair in table.pairs):
        counts["rejected"] = rejected
    if as_json:
        reading = {"layout": table.outline.layout, "header_row": table.outline.header_line}
        print_json({**counts, **reading, "warnings": table.warnings})
        return
    if rows:
        _print_rows(table)
    else:
        click.echo(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    warn(table.warnings)


def _print_rows(table: NormTable) -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["concept", "feature", "frequency"])
    writer.writerows(sorted((pair.concept, pair.feature, number_text(pair.frequency)) for pair in table.true_pairs))
