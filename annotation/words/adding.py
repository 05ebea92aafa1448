"""The steps of adding a list of words: comparing it with the project, storing what is new, and keeping its columns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation.models import SpellingFlag
from annotation.wording import phrase_of
from annotation.words.lookalikes import ConceptIndex, flags_for
from norms import bulk
from norms.formats import Word, WordList
from norms.formats.report import Report, counted, quoted
from norms.formats.variables import VariableTable, WordCells, typed_cells
from norms.formats.word_rows import PHRASE_COLUMN
from norms.history import record
from norms.labels import label_key
from norms.models import Concept, Project, Source, WordMatch
from norms.projects.actions import lock_project
from norms.sources import Provenance
from norms.variables.attaching import attach_variables

_COLUMNS = ("label", "word", "sense", "definition", "extra")


@dataclass
class AddedWords:
    added: list[Concept] = field(default_factory=list)
    already_there: list[Concept] = field(default_factory=list)
    # The same, each with the word that it was given as.
    given_again: list[tuple[Concept, Word]] = field(default_factory=list)
    # Spelt like a concept of the project, perhaps in another sense: see `matches`.
    to_confirm: list[WordMatch] = field(default_factory=list)
    # Waiting from an earlier list, which did not have these columns.
    still_waiting: list[str] = field(default_factory=list)
    # Of the added words.
    spelling_flags: list[SpellingFlag] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The list's phrases for words that were already there, by the concept's id.
    phrases: dict[int, str] = field(default_factory=dict)


def concepts_version(project: Project) -> tuple[object, ...]:
    """Return a value that changes with the project's concepts, since its history records every change to them."""
    return project.events.values_list("pk").first(), project.word_matches.count()


def compare(project: Project, words: WordList) -> AddedWords:
    result, index = AddedWords(), ConceptIndex.of(project)
    asked = {_identity(match): match for match in project.word_matches.select_related("concept")}
    for word in words.words:
        match = asked.get(_identity(word))
        if concept := index.certain(word) or (match and match.concept):
            result.already_there.append(concept)
            result.given_again.append((concept, word))
            if phrase := word.extra.get(PHRASE_COLUMN):
                result.phrases[concept.pk] = phrase
        elif match:
            result.still_waiting += [word.label] * bool(word.extra.items() - match.extra.items())
        elif index.candidates(word):
            result.to_confirm.append(WordMatch(project=project, **vars(word)))
        else:
            result.added.append(Concept(project=project, key=label_key(word.label), added=True, **vars(word)))
    result.spelling_flags = flags_for(result.added, list(index.by_key.values()))
    result.warnings = words.warnings + _notes(result)
    return result


def _identity(word: Word | WordMatch) -> tuple[str, str]:
    return label_key(word.label), label_key(word.definition)


def _notes(result: AddedWords) -> list[str]:
    report = Report()
    for concept in result.already_there:
        withdrawn = "Withdrawn earlier, and can be restored on the New words page"
        report.note(withdrawn if concept.withdrawn else "Already in the project", quoted(concept.label))
    heading = "These words wait for their sense to be confirmed: do that, and add the list again to keep its columns"
    report.note_any(heading, map(quoted, result.still_waiting))
    return report.warnings


def store(project: Project, result: AddedWords, source: Source | None) -> None:
    rows = ((*_cells(concept), concept.key) for concept in result.added)
    bulk.insert_like(Concept(project=project, added=True, source=source), (*_COLUMNS, "key"), rows)
    bulk.insert_like(WordMatch(project=project, source=source), _COLUMNS, map(_cells, result.to_confirm))
    _read_ids(result.added, project.concepts.all(), source)
    _read_ids(result.to_confirm, project.word_matches.all(), source)
    flags = ((flag.concept.pk, flag.kind, flag.suggestion) for flag in result.spelling_flags)
    bulk.insert_rows(SpellingFlag, ("concept_id", "kind", "suggestion"), flags)


def _cells(word: Concept | WordMatch) -> tuple[str, ...]:
    return word.label, word.word, word.sense, word.definition, json.dumps(word.extra) if word.extra else "{}"


def _read_ids(inserted: Sequence[Concept | WordMatch], rows: QuerySet, source: Source | None) -> None:
    """Under the project's lock, its newest rows are those that were just inserted."""
    ids = rows.order_by("-pk").values_list("pk", flat=True)[: len(inserted)]
    for row, pk in zip(reversed(inserted), ids, strict=True):
        row.pk, row.source_id, row._state.adding = pk, source.pk if source else None, False


def attach_columns(
    *, project: Project, known: list[tuple[Concept, Word]], provenance: Provenance | None, by: User | None
) -> list[str]:
    """Make word variables of a list's columns for words that the project has, and return what to tell the user."""
    known = [(concept, word) for concept, word in known if word.extra.items() - concept.extra.items()]
    if all(concept.withdrawn for concept, _ in known):
        return ["The other columns were not kept for withdrawn words: restore them first."] * bool(known)
    names = tuple(dict.fromkeys(name for _, word in known for name in word.extra))
    columns = [typed_cells([word.extra.get(name, "") for _, word in known]) for name in names]
    labelled = zip((concept.label for concept, _ in known), zip(*columns, strict=True), strict=True)
    table = VariableTable(names, [WordCells(label, 0, cells) for label, cells in labelled])
    provenance = provenance or Provenance.of("typed words", repr(table.rows).encode())
    attached = attach_variables(project=project, table=table, provenance=provenance, by=by)
    report = Report()
    if attached["new_values"]:
        heading = f"For {counted(len(known), 'word')} that the project had, these columns became word variables"
        report.note(heading, *map(quoted, attached["variables"]))
    return report.warnings


@transaction.atomic
def set_phrases(*, project: Project, phrases: Mapping[int, str], by: User | None) -> int:
    """Set the phrases, by the concept's id, and return how many changed. An empty one is taken away."""
    lock_project(project)
    changed = []
    for pk, concept in project.concepts.in_bulk(list(phrases)).items():
        if (phrase := " ".join(phrases[pk].split())) != phrase_of(concept):
            concept.extra.pop(PHRASE_COLUMN, None)
            concept.extra |= {PHRASE_COLUMN: phrase} if phrase else {}
            changed.append(concept)
    Concept.objects.bulk_update(changed, ["extra"], batch_size=500)
    if changed:
        words = f"“{changed[0]}”" if len(changed) == 1 else counted(len(changed), "word")
        record(project, by, f"changed the own phrase of {words}")
    return len(changed)
