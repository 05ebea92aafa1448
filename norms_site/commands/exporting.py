from pathlib import Path

import click

from annotation.exporting import FORMATS, ExportOptions, export_project
from norms.actions.projects import get_project
from norms.formats.writers.files import whole_file
from norms_site.commands.home import project_option, uses_home


@click.command()
@project_option
@click.option("--format", type=click.Choice(list(FORMATS), case_sensitive=False), default="long")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--include-false", is_flag=True, help="Add the rejected pairs, and a verdict column.")
@click.option("--raw", is_flag=True, help="For R and pandas: no apostrophe before formulas, no byte-order mark.")
@uses_home
def export(project_name: str, format: str, output: Path, **options: bool) -> None:
    """Write a project's norms to a file."""
    with whole_file(output) as file:
        file.writelines(export_project(get_project(project_name), format, ExportOptions(**options)).chunks)
