"""The other columns of a word list, for the words that the project already has."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from annotation.wording import phrase_of
from norms.formats import Word
from norms.formats.report import Report, counted, quoted
from norms.formats.variables import VariableTable, WordCells, typed_cells
from norms.formats.word_rows import PHRASE_COLUMN
from norms.history import record
from norms.models import Concept, Project
from norms.projects.actions import lock_project
from norms.sources import Provenance
from norms.variables.attaching import attach_variables


def attach_columns(
    *, project: Project, known: list[tuple[Concept, Word]], provenance: Provenance | None, by: User | None
) -> list[str]:
    """They become word variables, as a new word's columns do. Returns what to tell the user."""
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
    """By the concept's id; an empty one is taken away. Returns how many changed."""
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
