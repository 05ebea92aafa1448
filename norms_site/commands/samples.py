"""`publish-sample` and `free-text`: a project's listed answers enter its norms, and its releases."""

import click

from annotation.coding.proposing import start_coding
from annotation.coding.samples import publishing
from annotation.coding.samples.free_text import review_answers, unread_answers
from annotation.coding.samples.readiness import summarise
from annotation.coding.samples.rules import findings_of
from annotation.coding.words import AWAITS_WORKER, coding_words
from annotation.models.coding import Rule
from annotation.tasks.listing.words import MAX_LISTERS, listing_words
from norms.errors import UserError
from norms.formats.report import counted
from norms.jobs import perform_now
from norms.measures.threshold import LOWEST_THRESHOLD, MCRAE_LISTERS
from norms.projects.actions import get_project
from norms_site.commands.home import project_option, uses_home
from norms_site.console import json_option, print_json, progress_bar, warn

_LISTERS = click.IntRange(LOWEST_THRESHOLD, MAX_LISTERS)


@click.command()
@project_option
@click.option("--rule", type=click.Choice(Rule.values), help="Estimate what a full sample would list, or count.")
@click.option("--equate/--no-equate", default=None, help="Take the threshold from words that a file lists too.")
@click.option("--listers-in-30", type=click.IntRange(0, MCRAE_LISTERS), help="The threshold, of every 30 listers.")
@click.option("--least-listers", type=_LISTERS, help="The lowest that the threshold may be.")
@click.option("--min-listers", type=_LISTERS, help="Leave out the words with fewer lists.")
@click.option(
    "--verify-from", type=click.IntRange(0, MAX_LISTERS), help="Verify pairs under the threshold that this many gave."
)
@json_option
@uses_home
def publish_sample(project_name: str, as_json: bool, **choices: object) -> None:
    """Code a project's new lists, and put the coding into its norms. Options stay as they were last time."""
    project = get_project(project_name)
    given = {name: value for name, value in choices.items() if value is not None}
    with progress_bar() as progress:
        if coding_words(project).filter(AWAITS_WORKER).exists():
            perform_now(start_coding(project=project, by=None, queue=False), progress)
        sample = publishing.publish_sample(project=project, by=None, queue=False, **given)
        perform_now(sample, progress)
    summary, notes = summarise(sample.words.all()), []
    if left_out := listing_words(project).filter(listers__gt=0).count() - summary.words:
        notes.append(
            f"Left out, with under {sample.min_listers} lists or uncoded answers: {counted(left_out, 'word')}."
        )
    if aside := sample.words.filter(in_set__stands=False).count():
        notes.append(f"The imported rows of {counted(aside, 'concept')} go on standing in the norms.")
    if (findings := findings_of(sample)) and findings.is_equated:
        notes.append(f"The threshold was equated on the words that a file lists too: it is {findings.threshold:g}.")
    if unread := unread_answers(project).count():
        notes.append(f"{counted(unread, 'answer')} may name a person: read them with `normsmith free-text`.")
    warn(notes)
    if as_json:
        print_json({"project": project.name, "version": sample.version, **summary._asdict(), "warnings": notes})
    else:
        click.echo(
            f"Published {sample}, with {counted(summary.pairs, 'pair')} for {counted(summary.words, 'word')}. "
            f"A person had confirmed {summary.share_confirmed_of_pairs or 0:.0%} of their codes."
        )


@click.command()
@project_option
@click.option("--withhold", type=int, multiple=True, metavar="ID", help="Keep this answer’s text out of releases.")
@click.option("--clear-the-rest", is_flag=True, help="I have read the others, and they can be released.")
@json_option
@uses_home
def free_text(project_name: str, withhold: tuple[int, ...], clear_the_rest: bool, as_json: bool) -> None:
    """Show the published answers that may name a person. A release holds no answers while any is unread."""
    project = get_project(project_name)
    unread = unread_answers(project).order_by("pk")
    waiting = set(unread.values_list("pk", flat=True))
    if unknown := set(withhold) - waiting:
        raise UserError(f"No unread answer has the ID {min(unknown)}: run this command with no options to see them.")
    review_answers(project=project, read=waiting if clear_the_rest else withhold, withheld=withhold, by=None)
    rows = list(unread.values_list("pk", "feature_list__concept__label", "text"))
    if as_json:
        print_json([{"id": pk, "concept": concept, "answer": text} for pk, concept, text in rows])
    else:
        # As Python would write it, so that a participant's control characters do nothing to the terminal.
        click.echo("\n".join(f"{pk}\t{concept}\t{text!r}" for pk, concept, text in rows) or "Nothing waits to be read.")
