from pathlib import Path
from typing import Any

import click

from norms.formats.report import counted
from norms_site.backups import restore_backup, write_backup
from norms_site.commands.home import uses_home
from norms_site.console import progress_bar
from norms_site.preparing import explaining_database_errors


@click.command()
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write.")
@uses_home
def backup(output: Path) -> None:
    """Write everything to one file. It is safe while the site runs."""
    with progress_bar() as progress, explaining_database_errors():
        manifest = write_backup(output, progress)
    click.echo(
        f"Backed up {_contents(manifest)} to {output}. It holds accounts and participants’ IDs: keep it private."
    )


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the data that this home has, after backing it up.")
@uses_home
def restore(file: Path, replace: bool) -> None:
    """Rebuild a site from a backup, on either database."""
    with progress_bar() as progress, explaining_database_errors():
        manifest, replaced = restore_backup(file, replace, progress)
    click.echo(f"Restored {_contents(manifest)}. Everyone signs in with the password that they had.")
    if replaced:
        click.echo(f"The data that was here before is in {replaced}")


def _contents(manifest: dict[str, Any]) -> str:
    projects, votes = (manifest["tables"][label]["rows"] for label in ("norms.project", "annotation.vote"))
    return (
        f"{counted(projects, 'project')}, {counted(votes, 'vote')} and {counted(len(manifest['files']), 'stored file')}"
    )
