"""`code`: listing answers become features, from one file to another."""

from pathlib import Path

import click

from modelling.coder import get_language
from modelling.coder.tables import CodedRow
from norms.errors import UserError
from norms.formats import NormTable, ReadError, ReadOptions, read_norms
from norms.formats.answers import read_answers
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.files import whole_file
from norms.formats.writers.table import Column, Table
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, progress_bar, warn
from normsmith._coding import code_with_model, read_examples

COLUMNS = [Column(name, "string") for name in CodedRow._fields]


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@read_options
@click.option("--inventory", metavar="NORMS", type=click.Path(path_type=Path), help="Norms to reuse and learn from.")
@click.option(
    "--examples",
    metavar="CODED",
    type=click.Path(path_type=Path),
    help="Earlier coding to follow, with the columns concept, answer and feature.",
)
@click.option("--language", metavar="CODE", default="", help="Such as en or de.  [default: chosen from the answers]")
@click.option("--output", metavar="CSV", required=True, type=click.Path(dir_okay=False, path_type=Path))
@json_option
def code(
    file: Path,
    options: ReadOptions,
    inventory: Path | None,
    examples: Path | None,
    language: str,
    output: Path,
    as_json: bool,
) -> None:
    """Code raw listing answers as features, without a project."""
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent} to save {output.name} in.")
    if output.resolve() in {path.resolve() for path in (file, inventory, examples) if path}:
        raise UserError(f"Saving would replace {output.name}, which is being read. Give --output another name.")
    if language:
        get_language(language)  # a wrong code is refused before the work starts
    table = read_answers(file, options)
    norms = _read_inventory(inventory) if inventory else NormTable([])
    precedents = read_examples(examples) if examples else []
    warn(table.warnings)
    with progress_bar() as progress:
        coding, rows, notes = code_with_model(table, norms, precedents, language, progress)
    with whole_file(output) as saved:
        saved.writelines(write_delimited(Table(COLUMNS, rows)))

    if not language:
        notes.append(f"The answers were read as {get_language(coding.language).name}; --language chooses another.")
    if uncoded := sum(not row.feature for row in rows):
        notes.append(f"Answers with no feature, such as “don't know” or the word itself: {uncoded:,}.")
    warn(notes)
    used = {group.feature.label for groups in coding.groups.values() for group in groups}
    summary = table.counts | {"features": len(used), "new_features": len(coding.new_features)}
    if as_json:
        print_json(summary | {"language": coding.language, "cut": coding.cut, "warnings": table.warnings + notes})
    else:
        line = "Coded {answers:,} answers about {concepts:,} concepts as {features:,} features ({new_features:,} new)."
        click.echo(f"{line.format(**summary)} Saved {output}.")


def _read_inventory(path: Path) -> NormTable:
    try:
        return read_norms(path, ReadOptions())
    except ReadError as error:
        raise UserError(f"The inventory {path.name} must be readable with no options: {error}") from error
