from pathlib import Path

import click

from annotation.models import SpellingFlag
from annotation.words import actions
from annotation.words.lookalikes import waiting_flags
from annotation.words.matches import decide_in_bulk, waiting_matches
from modelling.models import Setup
from modelling.project_spaces.coverage import without_vector
from modelling.project_spaces.opening import worker_space
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.files import read_bytes
from norms.formats.report import Report, counted, listing, quoted
from norms.formats.words import parse_word_file
from norms.models import Concept, Project
from norms.projects.actions import create_project, find_project
from norms.sources import Provenance
from norms_site.commands.home import project_option, uses_home
from norms_site.commands.importing import matches_option
from norms_site.commands.read_options import word_list_options
from norms_site.console import json_option, print_json, progress_bar, warn

_SPELLINGS_SHOWN = 12


@click.command("add-words")
@click.argument("file", type=click.Path(path_type=Path))
@project_option
@word_list_options
@matches_option
@click.option(
    "--spelling",
    type=click.Choice(["ask", "correct", "right"]),
    default="ask",
    show_default=True,
    help="For words that may be misspelt, or a concept's plural. With 'ask' they are added and flagged.",
)
@json_option
@uses_home
def add_words(
    file: Path,
    project_name: str,
    options: ReadOptions,
    matches: str,
    spelling: str,
    as_json: bool,
) -> None:
    """Add new words to a project, which is made if it is new."""
    data = read_bytes(file)
    found = parse_word_file(data, options)
    project = find_project(project_name) or create_project(name=project_name, by=None)
    provenance = Provenance.of(file.name, data, options=options)
    result = actions.add_words(project=project, words=found, by=None, provenance=provenance)
    added = result.added + decide_in_bulk(project=project, answer=matches, by=None)
    flags = _flags_of(project, result.added + result.already_there)
    spelling_notes = _resolve(flags, spelling)
    added = [concept for concept in added if not concept.withdrawn]
    waiting = [match.label for match in waiting_matches(project)]
    warnings = result.warnings + spelling_notes + _vector_notes(project, added)
    if waiting:
        warnings.append(
            f"Spelt like a concept of the project, but perhaps in another sense, so not added yet: {listing(waiting)}. "
            "Confirm them on the New words page, or run this again with --matches same or --matches different."
        )
    if as_json:
        print_json(
            {
                "added": len(added),
                "already_there": len(result.already_there),
                "to_confirm": len(waiting),
                "check_spelling": [
                    {"word": flag.concept.word, "kind": flag.kind, "suggestion": flag.suggestion}
                    for flag in flags
                    if spelling == "ask"
                ],
                "warnings": warnings,
            }
        )
        return
    warn(warnings)
    click.echo(f"Added {counted(len(added), 'word')} to “{project}”.")


def _flags_of(project: Project, concepts: list[Concept]) -> list[SpellingFlag]:
    """Return the words' spelling flags. They point at these very objects, so that a correction shows in them."""
    by_id = {concept.pk: concept for concept in concepts}
    flags = [flag for flag in waiting_flags(project).reverse() if flag.concept_id in by_id]
    for flag in flags:
        flag.concept = by_id[flag.concept_id]
    return flags


def _resolve(flags: list[SpellingFlag], answer: str) -> list[str]:
    report = Report()
    for flag in flags:
        pair = f"{quoted(flag.concept.label)} ({flag.suggestion})"
        if answer == "ask":
            report.note("Added, but perhaps misspelt, or the plural or singular of a concept", pair)
            continue
        try:
            actions.resolve_spelling(concept=flag.concept, is_right=answer == "right", by=None)
        except UserError as error:
            report.note("Not corrected", str(error))
            continue
        if answer == "correct":
            report.note("Withdrawn, as the project has the concept" if flag.concept.withdrawn else "Corrected", pair)
    way_out = "Settle the spellings under New words, or run this again with --spelling correct or --spelling right."
    return report.warnings + ([way_out] if flags and answer == "ask" else [])


def _vector_notes(project: Project, added: list[Concept]) -> list[str]:
    if not added:
        return []
    try:
        with progress_bar() as progress:
            space = worker_space(Setup.of(project).space, progress)
    except UserError as error:
        return [f"The words were not checked for vectors. {error}"]
    report = Report()
    for place, concept in enumerate(without_vector(added, space)):
        near = space.near_spellings(concept.word, 3) if place < _SPELLINGS_SHOWN else []
        heading = "No vector, so nothing is proposed until it is corrected or given a stand-in on the New words page"
        report.note(heading, quoted(concept.label) + (f" (near spellings: {', '.join(near)})" if near else ""))
    return report.warnings
