"""`import-suggestions`, `language-model` and `suggest`."""

from pathlib import Path
from typing import Any

import click
from django.db.models import Count, Sum
from django.forms import model_to_dict

from annotation.tasks.verifying.suggested import questions
from modelling.language_model import site_settings
from modelling.language_model.forms import LanguageModelForm
from modelling.models import LanguageModel, Reply
from modelling.suggestions import asking, importing
from modelling.suggestions.model_lists import DEFAULT_SAMPLES, MOST_SAMPLES, Estimate, estimate_lists
from norms import mcrae
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.files import read_bytes
from norms.formats.report import counted
from norms.formats.suggestions import parse_suggestions
from norms.jobs import perform_now
from norms.models import Project
from norms.projects.actions import get_project
from norms.sources import Provenance
from norms_site.commands.home import project_option, uses_home
from norms_site.commands.importing import credit_options, file_argument
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, progress_bar, warn


@click.command("import-suggestions")
@file_argument
@project_option
@click.option("--source", metavar="NAME", default="", help="What to call the source. By default, the file's name.")
@click.option("--ask-all", is_flag=True, help="Send all of the source's pairs straight to verification.")
@read_options
@credit_options
@json_option
@uses_home
def import_suggestions(
    file: Path,
    project_name: str,
    source: str,
    ask_all: bool,
    options: ReadOptions,
    credit: dict,
    as_json: bool,
) -> None:
    """Import phrases that a source offers for the project's words: concept, feature and perhaps sample.

    They help to choose questions, and enter the norms only if people verify them.
    """
    project, data = get_project(project_name), read_bytes(file)
    provenance = mcrae.credited(Provenance.of(file.name, data, options=options, **credit))
    table = parse_suggestions(data, options)
    report = importing.import_suggestions(project=project, table=table, provenance=provenance, by=None, name=source)
    stored = project.suggestion_sources.get(pk=report["source_id"])
    asked = questions.ask_all(source=stored, by=None) if ask_all else None
    if as_json:
        print_json({"project": project.name, **report, "questions": asked.questions if asked else 0})
        return
    warn(report["warnings"])
    read = f"Read {counted(report['suggestions'], 'suggestion')} for {counted(report['concepts'], 'word')}"
    new = report["new_suggestions"]
    click.echo(f"{read}, and added {new:,} to “{project}”." if new else f"{read}. “{project}” already has them all.")
    if asked:
        click.echo(asked)


@click.command("language-model")
@click.option("--address", metavar="URL", help="Of an OpenAI-compatible server, such as http://localhost:11434/v1.")
@click.option("--model", metavar="NAME", help="As that server names it.")
@click.option("--max-tokens", metavar="N", type=int, help="The longest reply.")
@click.option("--timeout", metavar="SECONDS", type=int, help="How long to wait for a reply.")
@click.option("--at-once", metavar="N", type=int, help="Requests at once.")
@click.option("--off", is_flag=True, help="Forget the address, so that nothing can be sent.")
@uses_home
def language_model(off: bool, **options: Any) -> None:
    """Show or set the site's language model. A key is read from NORMSMITH_LLM_KEY."""
    given = {name: value for name, value in options.items() if value is not None} | ({"address": ""} if off else {})
    if given:
        form = LanguageModelForm(model_to_dict(LanguageModel.of_site()) | given)
        for name, errors in form.errors.items():
            raise UserError(f"--{name.replace('_', '-')}: {errors[0]}")
        site_settings.set_language_model(by=None, **form.cleaned_data)
    settings = LanguageModel.of_site()
    click.echo(
        f"The language model is {settings.model} at {settings.address}." if settings.is_on else "None is set up."
    )


@click.command()
@project_option
@click.option(
    "--samples",
    metavar="N",
    type=click.IntRange(1, MOST_SAMPLES),
    default=DEFAULT_SAMPLES,
    show_default=True,
    help="Lists per word. Stored lists count.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be sent.")
@json_option
@uses_home
def suggest(project_name: str, samples: int, dry_run: bool, as_json: bool) -> None:
    """Ask the site's language model for suggestions. If it is stopped, running it again goes on from there."""
    project, settings = get_project(project_name), site_settings.language_model_in_use()
    if not dry_run and (earlier := asking.active_job(project)):
        warn(["The language model is already being asked, and that is finished first."])
        with progress_bar() as progress:
            perform_now(earlier, progress)
    estimate = estimate_lists(project, samples, settings)
    click.echo(_announcement(estimate, settings), err=as_json or not dry_run)
    result = {} if dry_run else _ask(project, samples)
    if as_json:
        figures = {name: value for name, value in estimate._asdict().items() if name != "first_prompt"}
        print_json({"project": project.name, "model": settings.model, **figures, **result})
    elif result:
        if useless := result["empty"] + result["refused"]:
            warn([f"The model refused, or gave no feature, in {useless:,} of its replies."])
        click.echo(f"“{project}” has {counted(result['suggestions'], 'suggestion')} from {settings.model}.")


def _announcement(estimate: Estimate, settings: LanguageModel) -> str:
    if not estimate.requests:
        return "Every one of these lists is stored, so nothing is sent."
    return (
        f"This takes {counted(estimate.requests, 'request')} to {settings.address}: about {estimate.tokens_sent:,} "
        f"tokens sent, and up to {estimate.most_tokens_received:,} received ({site_settings.REASONING_TOKENS:,} more a "
        "request if the model reasons first). Each sends one word with its sense and "
        "definition, and three of the project’s concepts with their commonest features."
    )


def _ask(project: Project, samples: int) -> dict[str, int]:
    job = asking.ask_language_model(project=project, samples=samples, by=None, queue=False)
    with progress_bar() as progress:
        perform_now(job, progress)
    replies = job.source.replies.filter(at__gte=job.created_at)
    outcomes = dict(replies.values_list("outcome").annotate(Count("pk")))
    return {
        **replies.aggregate(replies=Count("pk"), tokens_used=Sum("tokens", default=0)),
        "empty": outcomes.get(Reply.Outcome.EMPTY, 0) + outcomes.get(Reply.Outcome.UNUSABLE, 0),
        "refused": outcomes.get(Reply.Outcome.REFUSED, 0),
        "suggestions": job.source.suggestions.count(),
    }
