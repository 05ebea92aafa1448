"""`import`, `import-judgements`, `import-answers` and `fetch`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from django.db import transaction

from annotation.words.matches import decide_in_bulk
from norms import mcrae
from norms.errors import UserError
from norms.formats import NormTable, ReadOptions
from norms.formats.answers import parse_answers
from norms.formats.files import read_bytes
from norms.formats.judgements import parse_feature_map, parse_judgements
from norms.formats.reading import parse_norms
from norms.formats.report import counted
from norms.jobs import perform_now
from norms.models import Project
from norms.projects.actions import create_project, find_project
from norms.sources import Provenance
from norms_site.commands.home import project_option, uses_home
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, progress_bar, warn
from workflows.demo import contents as demo_contents
from workflows.demo.actions import start_demo
from workflows.importing import starting
from workflows.importing.answers import import_answers
from workflows.importing.norm_sets import OLDER_STANDS, Overlap, import_to_named_project, vote_rule
from workflows.importing.uploads import CREDIT_FIELDS

file_argument = click.argument("file", type=click.Path(path_type=Path))
matches_option = click.option(
    "--matches",
    type=click.Choice(["ask", "same", "different"]),
    default="ask",
    show_default=True,
    help="The sense of words that are spelt like the project's concepts. With 'ask' they wait on the New words page.",
)


def credit_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command `credit`: what the user says of a file, as fields of `Provenance`."""

    @click.option("--citation", default="", metavar="TEXT", help="Whom to cite for this file.")
    @click.option("--terms", default="", metavar="TEXT", help="What may be done with it.")
    @click.option(
        "--shareable/--not-shareable",
        default=None,
        help="Whether releases may pass its rows on. By default they may, unless it has terms, as McRae’s has.",
    )
    @click.option("--model-written", is_flag=True, help="A language model wrote it. The methods text says so.")
    @wraps(command)
    def with_credit(*args: Any, **kwargs: Any) -> None:
        credit = {name: kwargs.pop(name) for name in CREDIT_FIELDS}
        command(*args, credit=credit, **kwargs)

    return with_credit


def overlap_options(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--stands", is_flag=True, help="Let this file stand for concepts that another set lists too.")
    @click.option("--continues", default="", metavar="SET", help="This file is a later part of that set’s study.")
    @wraps(command)
    def with_overlap(*args: Any, stands: bool, continues: str, **kwargs: Any) -> None:
        command(*args, overlap=Overlap(stands, continues), **kwargs)

    return with_overlap


@click.command("import")
@file_argument
@project_option
@read_options
@credit_options
@overlap_options
@json_option
@uses_home
def import_norms(file: Path, project_name: str, options: ReadOptions, **details: Any) -> None:
    """Import norms into a project, which is made if it is new."""
    import_file(file, project_name, options, **details)


def import_file(
    path: Path,
    project_name: str,
    options: ReadOptions,
    *,
    credit: dict[str, Any] | None = None,
    overlap: Overlap = OLDER_STANDS,
    as_json: bool = False,
) -> Project:
    data = read_bytes(path)
    provenance = mcrae.credited(Provenance.of(path.name, data, options=options, **credit or {}))
    return _store(project_name, parse_norms(data, options), provenance, overlap, as_json=as_json)


@click.command("import-judgements")
@file_argument
@project_option
@click.option(
    "--map", "map_file", type=click.Path(path_type=Path), help="A table: the file's features, then the project's."
)
@read_options
@credit_options
@json_option
@uses_home
def import_judgements(
    file: Path, project_name: str, map_file: Path | None, options: ReadOptions, credit: dict, as_json: bool
) -> None:
    """Import true/false judgements that were made elsewhere, as verified entries.

    With one vote a row, --participant names the raters, and the project's rule decides each pair. --frequency names the
    column of judgements.
    """
    data = read_bytes(file)
    feature_map = parse_feature_map(read_bytes(map_file)) if map_file else None
    table = parse_judgements(data, options, feature_map, vote_rule(find_project(project_name)))
    _store(project_name, table, Provenance.of(file.name, data, options=options, **credit), as_json=as_json)


@click.command("import-answers")
@file_argument
@project_option
@read_options
@credit_options
@matches_option
@json_option
@uses_home
def import_raw_answers(
    file: Path, project_name: str, options: ReadOptions, credit: dict, matches: str, as_json: bool
) -> None:
    """Import raw listing answers, to be coded, into a project, which is made if it is new.

    A list is one person's answers to one word. Where no column names the participants, each row is one list.
    """
    data = read_bytes(file)
    table, provenance = parse_answers(data, options), Provenance.of(file.name, data, options=options, **credit)
    with transaction.atomic():
        project = find_project(project_name) or create_project(name=project_name, by=None)
        report = import_answers(project=project, table=table, provenance=provenance, by=None)
        decide_in_bulk(project=project, answer=matches, by=None, labels=table.concepts)
    if as_json:
        print_json({"project": project.name, **report})
        return
    _print_summary(project, report, ("concept", "list", "answer"), added="list")


@click.command()
@click.argument("norms", type=click.Choice(["mcrae", "demo", "sample"], case_sensitive=False))
@click.option("--project", "project_name", metavar="NAME", help="By default, the norms' own name.")
@json_option
@uses_home
def fetch(norms: str, project_name: str | None, as_json: bool) -> None:
    """Start a project from McRae's norms, which are downloaded, or a model-written one to try things on.

    `demo` has lists, codes, estimates and a block from simulated people. `sample` has the demo's features alone.
    """
    if norms == "mcrae":
        click.echo(f"{mcrae.CITATION}\n\nTerms of use: {mcrae.TERMS}\n", err=True)
        _store(project_name or mcrae.PROJECT_NAME, *starting.mcrae_norms(), as_json=as_json)
        return
    click.echo(demo_contents.TERMS, err=True)
    if norms == "demo":
        _fill_demo(project_name or "", as_json=as_json)
        return
    name = project_name or "Model-written sample"
    with transaction.atomic():
        if not (find_project(name) or create_project(name=name, by=None, is_demo=True)).is_demo:
            raise UserError(f"The demo is never mixed with real norms: name another project than “{name}”.")
        _store(name, *demo_contents.true_features(), as_json=as_json)


def _fill_demo(name: str, *, as_json: bool) -> None:
    job = start_demo(by=None, name=name, queue=False)
    with progress_bar() as progress:
        perform_now(job, progress)
    if as_json:
        print_json({"project": job.project.name})
    else:
        click.echo(f"“{job.project}” is ready: open it on the site.")


def _store(
    project_name: str, table: NormTable, provenance: Provenance, overlap: Overlap = OLDER_STANDS, *, as_json: bool
) -> Project:
    with progress_bar() as progress:
        progress(f"Storing {len(table.pairs):,} pairs", 0, 0)
        project, report = import_to_named_project(
            name=project_name, table=table, provenance=provenance, by=None, overlap=overlap
        )
    if as_json:
        print_json({"project": project.name, **report})
    else:
        _print_summary(project, report, ("concept", "feature", "pair"), added="pair")
    return project


def _print_summary(project: Project, report: dict, nouns: tuple[str, ...], *, added: str) -> None:
    warn(report["warnings"])
    counts = ", ".join(counted(report[f"{noun}s"], noun) for noun in nouns)
    if (new := report[f"new_{added}s"]) or report.get("is_new"):
        click.echo(f"Read {counts}, and added {counted(new, added)} to “{project}”.")
    else:
        click.echo(f"Read {counts}. “{project}” already has them all, so nothing changed.")
    if "shareable" in report:
        click.echo(f"Releases will {'hold' if report['shareable'] else 'leave out'} its rows. Norm sets changes that.")
