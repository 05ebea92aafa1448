"""`import-variables` and `variables`."""

from pathlib import Path

import click

from norms.formats import ReadOptions
from norms.formats.files import read_bytes
from norms.formats.report import counted, listing
from norms.formats.variables import parse_variables
from norms.projects.actions import get_project
from norms.sources import Provenance
from norms.stimuli.lexical import WORDFREQ_CITATION
from norms.variables.attaching import attach_variables, set_frequency_language
from norms_site.commands.home import project_option, uses_home
from norms_site.commands.importing import credit_options, file_argument
from norms_site.commands.read_options import variable_options
from norms_site.console import json_option, print_json, warn
from publishing.exports.measures import describe_variables


@click.command("import-variables")
@file_argument
@project_option
@variable_options
@credit_options
@json_option
@uses_home
def import_variables(file: Path, project_name: str, credit: dict, as_json: bool, options: ReadOptions) -> None:
    """Attach a table of word variables, such as age of acquisition, to a project's concepts. It adds no words."""
    project, data = get_project(project_name), read_bytes(file)
    provenance = Provenance.of(file.name, data, options=options, **credit)
    report = attach_variables(project=project, table=parse_variables(data, options), provenance=provenance, by=None)
    if as_json:
        print_json({"project": project.name, **report})
        return
    warn(report["warnings"])
    if report["new_values"]:
        click.echo(f"Attached {listing(report['variables'])} to {counted(report['matched'], 'concept')}.")
    else:
        click.echo(f"The table has no value that “{project}” lacks, so nothing changed.")


@click.command()
@project_option
@click.option("--language", metavar="CODE", help="Take the Zipf frequencies from this language from now on, as de.")
@json_option
@uses_home
def variables(project_name: str, language: str | None, as_json: bool) -> None:
    """List a project's word variables. `export --format concepts` writes their values."""
    project = get_project(project_name)
    if language is not None:
        set_frequency_language(project=project, language=language, by=None)
    described = describe_variables(project)
    if as_json:
        print_json(described)
        return
    for each in described:
        click.echo(
            f"{each['name']:24} {counted(each['concepts'], 'concept'):>16}  {', '.join(each['origins'])}".rstrip()
        )
    click.echo(f"For zipf, cite: {WORDFREQ_CITATION}", err=True)
