"""The matrix for R and pandas, which holds nothing but numbers."""

from collections.abc import Iterator

from django.db.models import Max

from norms.errors import UserError
from norms.formats.report import Report, quoted
from norms.formats.writers.table import Table
from norms.models import Origin, Project
from norms.sets.listers import Listers, files_without_listers
from norms.stimuli import numeric_matrix
from norms.stimuli.numeric_matrix import Cell, check_listers, check_values, has_column
from publishing.exports.options import ExportOptions, selected_pairs
from publishing.exports.pairs import Pair, Pairs


def matrix_table(project: Project, options: ExportOptions) -> Table:
    pairs, values, include_false = Pairs(project, options), options.values, options.include_false
    listers = Listers(project)

    def cell(concept_id: int, pair: Pair) -> Cell:
        if pair.origin != Origin.LISTED:
            return Cell(pair.feature.label, False, bool(pair.verdict))
        people = listers.of(concept_id, pair.source_id) or options.listers
        return Cell(pair.feature.label, True, True, pair.frequency, people)

    def concepts() -> Iterator[tuple[str, list[Cell]]]:
        for concept, its_pairs in pairs:
            yield concept.label, [cell(concept.id, pair) for pair in its_pairs]

    shown = {
        pair.feature
        for concept, its_pairs in pairs
        for pair in its_pairs
        if has_column(cell(concept.id, pair), values, include_false)
    }
    return numeric_matrix.numeric_matrix(concepts(), [each.label for each in sorted(shown)], values, include_false)


def check(project: Project, options: ExportOptions) -> None:
    check_values(options.values, options.include_false)
    if options.values != "share":
        if options.listers is not None:
            raise UserError("The number of listers is for shares: ask for those values, or leave it out.")
        return
    highest = dict(selected_pairs(project, options).values_list("norm_set").annotate(Max("frequency")))
    for source in files_without_listers(project):
        if source.pk in highest:
            check_listers(options.listers, highest[source.pk] or 0, source.name)


def warnings(project: Project, options: ExportOptions) -> list[str]:
    report, pairs = Report(), selected_pairs(project, options)
    if options.values != "binary":
        counted = pairs.filter(frequency__isnull=False).values("concept")
        empty = pairs.filter(is_true=True).exclude(concept__in=counted).values_list("concept__label", flat=True)
        report.note_any(numeric_matrix.EMPTY_ROWS, map(quoted, sorted(set(empty))))
    return [
        f"The cells are {options.values} values. {numeric_matrix.meaning(options.values, options.include_false)}",
        *report.warnings,
    ]
