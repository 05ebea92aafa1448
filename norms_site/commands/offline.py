"""`import-results`."""

import hashlib
from pathlib import Path

import click

from annotation.offline.matching import match_results
from annotation.offline.result_files import parse_results, zipped
from norms.formats import limits
from norms.formats.files import read_bytes
from norms.formats.report import counted
from norms.projects.actions import get_project
from norms_site.commands.home import project_option, uses_home
from norms_site.console import json_option, print_json, warn
from workflows.importing.results import import_results


@click.command("import-results")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@project_option
@click.option("--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252.")
@json_option
@uses_home
def import_result_files(files: tuple[Path, ...], project_name: str, encoding: str | None, as_json: bool) -> None:
    """Read the results of a study that was exported for Qualtrics or jsPsych, from files, zips or folders."""
    project = get_project(project_name)
    paths = [path for given in files for path in (sorted(given.rglob("*")) if given.is_dir() else [given])]
    paths = [path for path in paths if not path.is_dir()]
    limits.check_size(sum(path.stat().st_size for path in paths), limits.MAX_UNPACKED_BYTES)
    data = read_bytes(paths[0]) if len(paths) == 1 else zipped((path.name, read_bytes(path)) for path in paths)
    results = match_results(project, parse_results(data, encoding))
    report = import_results(project=project, results=results, sha256=hashlib.sha256(data).hexdigest(), by=None)
    if as_json:
        print_json({"project": project.name, **report})
        return
    warn(report["warnings"])
    if not report["is_new"]:
        click.echo(f"“{project}” already has all of these results, so nothing changed.")
        return
    decided = f", which decided {counted(report['decided'], 'pair')}" if report["decided"] else ""
    click.echo(
        f"Stored {counted(report['answers'], 'answer')} of {counted(report['participants'], 'participant')}{decided}."
    )
