"""The tables for designing an experiment: the numeric matrix, pairs of concepts, and dissimilarities."""

from collections.abc import Callable, Iterator

import numpy as np
from django.db.models import F, Max

from norms.consistency import by_code_point
from norms.errors import UserError
from norms.formats.report import Report, quoted
from norms.formats.writers.table import Table
from norms.models import Entry, Origin, Project
from norms.project_measures import OWN_TYPE, remembered_measures, true_pairs
from norms.sets.listers import Listers, files_without_listers
from norms.stimuli import numeric_matrix
from norms.stimuli.concept_pairs import ConceptPairs, CosineRange, check_cosine_values
from norms.stimuli.concepts import ConceptLookup
from norms.stimuli.numeric_matrix import NO_FREQUENCIES, Cell, check_listers, check_values, has_column, values_for
from norms.stimuli.rdm import Basis, Rdm, binary_basis, block_basis, default_values, frequency_basis
from publishing.exports.blocks import COMPLETED, block_notes, completed_block, true_cells
from publishing.exports.options import NO_OPTIONS, ExportOptions, selected_pairs
from publishing.exports.pairs import BATCH, Pair, Pairs


def has_frequencies(project: Project, options: ExportOptions = NO_OPTIONS) -> bool:
    return selected_pairs(project, options).filter(frequency__isnull=False).exists()


def values_of(project: Project, options: ExportOptions) -> str:
    return values_for(options.values, has_frequencies=has_frequencies(project, options))


def matrix_values(project: Project, options: ExportOptions) -> str:
    """Choose the cells. Estimates come first: counts of eight people look weak beside counts of thirty."""
    has_estimates = selected_pairs(project, options).filter(estimate__isnull=False).exists()
    return values_for(options.values, has_frequencies=has_frequencies(project, options), has_estimates=has_estimates)


def _fallback_note(project: Project, options: ExportOptions) -> list[str]:
    return [NO_FREQUENCIES] if not options.values and not has_frequencies(project, options) else []


def matrix_table(project: Project, options: ExportOptions) -> Table:
    pairs, values, include_false = Pairs(project, options), matrix_values(project, options), options.include_false
    listers = pairs.listers

    def cell(concept_id: int, pair: Pair) -> Cell:
        if pair.origin != Origin.LISTED:
            return Cell(pair.feature.label, False, bool(pair.verdict))
        place, estimate = (concept_id, pair.source_id), pair.estimate[0]
        if values == "estimate":
            return Cell(pair.feature.label, True, True, listers.comparable(pair.frequency, estimate, *place))
        if values == "share" and estimate:
            return Cell(pair.feature.label, True, True, estimate, listers.reference(*place))
        return Cell(pair.feature.label, True, True, pair.frequency, listers.of(*place) or options.listers)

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


def check_matrix(project: Project, options: ExportOptions) -> None:
    check_values(values_of(project, options), options.include_false)
    if options.values != "share":
        if options.listers is not None:
            raise UserError("The number of listers is for shares: ask for those values, or leave it out.")
        return
    highest = dict(selected_pairs(project, options).values_list("norm_set").annotate(Max("frequency")))
    for source in files_without_listers(project):
        if source.pk in highest:
            check_listers(options.listers, highest[source.pk] or 0, source.name)


def matrix_notes(project: Project, options: ExportOptions) -> list[str]:
    report, pairs, values = Report(), selected_pairs(project, options), matrix_values(project, options)
    if values != "binary":
        counted = pairs.filter(frequency__isnull=False).values("concept")
        empty = pairs.filter(is_true=True).exclude(concept__in=counted).values_list("concept__label", flat=True)
        report.note_any(numeric_matrix.EMPTY_ROWS, map(quoted, sorted(set(empty))))
    return [
        *_fallback_note(project, options),
        f"The cells are {values} values. {numeric_matrix.meaning(values, options.include_false)}",
        *report.warnings,
    ]


def concept_lookup(project: Project) -> ConceptLookup:
    concepts = list(project.concepts.defer("extra").order_by(by_code_point("key")))
    active = {concept.pk: concept.info for concept in concepts if not concept.withdrawn}
    return ConceptLookup(active, (concept.label for concept in concepts if concept.withdrawn))


def concept_pairs(project: Project, options: ExportOptions) -> ConceptPairs:
    is_binary, measures = values_of(project, options) == "binary", remembered_measures(project)
    return ConceptPairs(
        measures.binary if is_binary else measures.listed,
        concept_lookup(project),
        dict(project.features.values_list("pk", "label")),
        is_binary=is_binary,
    )


def cosine_range(options: ExportOptions) -> CosineRange:
    return CosineRange(options.min_cosine, options.max_cosine)


def pair_table(project: Project, options: ExportOptions) -> Table:
    return concept_pairs(project, options).table(cosine_range(options), options.pairs)


def check_pairs(project: Project, options: ExportOptions) -> None:
    check_cosine_values(values_of(project, options))
    cosine_range(options)


def pair_notes(project: Project, options: ExportOptions) -> list[str]:
    return _fallback_note(project, options) + concept_pairs(project, options).warnings(options.pairs)


def _frequency_basis(project: Project, pairs: np.ndarray) -> Basis:
    listers = Listers(project)
    counted = Entry.objects.current(project).filter(frequency__isnull=False)
    rows = counted.values_list("concept", "feature", "frequency", "norm_set", OWN_TYPE)
    tallies = (
        (concept, feature, frequency, listers.of(concept, norm_set) or 0, type)
        for concept, feature, frequency, norm_set, type in rows.iterator(BATCH)
        # Halves of a few people's counts do not show how far their estimates can be trusted.
        if (listers.of(concept, norm_set) or 0) >= (listers.reference(concept, norm_set) or 0)
    )
    return frequency_basis(pairs, tallies, listers.has_estimates)


def _binary_basis(project: Project, pairs: np.ndarray) -> Basis:
    judged = Entry.objects.current(project).filter(judgement__yes__isnull=False, judgement__no__isnull=False)
    people = F("judgement__yes") + F("judgement__no")
    return binary_basis(pairs, judged.values_list("concept", "feature", "judgement__yes", people, OWN_TYPE))


# What an RDM of the norms can be worked out from, by the name of the option `values`. Each is given the true pairs.
RDM_BASES: dict[str, Callable[[Project, np.ndarray], Basis]] = {"frequency": _frequency_basis, "binary": _binary_basis}
RDM_VALUES = (*RDM_BASES, COMPLETED)


def is_of_a_block(options: ExportOptions) -> bool:
    return options.values == COMPLETED or bool(options.block)


def rdm_of(project: Project, options: ExportOptions) -> Rdm:
    """Read what the RDM needs. Call it inside `snapshot_read`."""
    if options.values and options.values not in RDM_VALUES:
        raise UserError(f"An RDM has no {quoted(options.values)} values: choose from {', '.join(RDM_VALUES)}.")
    if is_of_a_block(options):
        return _block_rdm(project, options)
    pairs, lookup = true_pairs(project), concept_lookup(project)
    values = values_of(project, options) if options.values else default_values(pairs, lookup, options.words)
    return Rdm(RDM_BASES[values](project, pairs), lookup, options.words, options.feature_type)


def _block_rdm(project: Project, options: ExportOptions) -> Rdm:
    if options.values not in (None, COMPLETED):
        raise UserError(f"A block has no {options.values} values: leave out either those or the block.")
    completed = completed_block(project, options)
    # With no list, its words come in the block's own order.
    own = ConceptLookup({concept.pk: concept.info for concept in completed.grid.concepts})
    lookup = concept_lookup(project) if options.words else own
    return Rdm(block_basis(true_cells(completed), completed.block.name), lookup, options.words, options.feature_type)


def rdm_table(project: Project, options: ExportOptions) -> Table:
    return rdm_of(project, options).table()


def rdm_notes(project: Project, options: ExportOptions) -> list[str]:
    rdm = rdm_of(project, options)
    return rdm.notes(rdm.noise_ceiling()) + (block_notes(project, options) if is_of_a_block(options) else [])
