"""The database's norms as the science code wants them."""

from collections.abc import Collection, Iterator
from operator import attrgetter

from norms.matrix import NormMatrix
from norms.models import Entry, Origin, Project
from norms.sets.calibration import collected_pairs, imported_pairs
from norms.sets.listers import Listers


def project_matrix(project: Project, *, for_training: bool = False) -> NormMatrix:
    """Every active concept and unmerged feature, in the order of their keys, so that equal norms give equal models.

    `for_training`: a concept that is being calibrated has only what was collected for it here, as a new word would.
    """
    concepts = sorted(project.concepts.active().defer("extra"), key=lambda concept: concept.key)
    features = sorted(project.features.unmerged().in_norms(), key=lambda feature: feature.key)
    row_of = {concept.pk: row for row, concept in enumerate(concepts)}
    column_of = {feature.pk: column for column, feature in enumerate(features)}
    hidden = {concept.pk for concept in concepts if concept.calibrating and for_training}
    listed, verified = [], []
    for concept, feature, origin, is_true, frequency in _pairs(project, hidden):
        if concept not in row_of or feature not in column_of:
            continue  # added since the labels were read; the next snapshot has it
        if origin == Origin.LISTED:
            listed.append((row_of[concept], column_of[feature], frequency or 1.0))
        else:
            verified.append((row_of[concept], column_of[feature], 1.0 if is_true else -1.0))
    return NormMatrix.build([c.info for c in concepts], [f.info for f in features], listed, verified)


def _pairs(project: Project, hidden: set[int]) -> Iterator[tuple[int, int, str, bool, float | None]]:
    listers = Listers(project)
    columns = ("concept", "feature", "norm_set", "origin", "frequency", "estimate", "judgement__is_true")
    entries = Entry.objects.current(project).values_list(*columns)
    for concept, feature, norm_set, origin, frequency, estimate, verdict in entries.iterator(10_000):
        if concept in hidden:
            continue
        if origin == Origin.LISTED:
            yield concept, feature, origin, True, listers.comparable(frequency, estimate, concept, norm_set)
        if verdict is not None:
            yield concept, feature, Origin.VERIFIED, verdict, None
    if hidden:
        for pair in collected_pairs(project.concepts.filter(pk__in=hidden)):
            yield pair.concept, pair.feature, pair.origin, pair.is_true, pair.standard_frequency


def imported_matrix(project: Project, concept_ids: Collection[int]) -> NormMatrix:
    """Return `imported_pairs` as a matrix, with each frequency as its own set gives it."""
    pairs = imported_pairs(concept_ids)
    concepts = project.concepts.filter(pk__in={pair.concept for pair in pairs}).defer("extra")
    features = project.features.in_bulk({pair.feature for pair in pairs}).values()
    rows, columns = sorted(concepts, key=attrgetter("key")), sorted(features, key=attrgetter("key"))
    row_of, column_of = ({each.pk: at for at, each in enumerate(side)} for side in (rows, columns))
    cells = [(row_of[pair.concept], column_of[pair.feature], pair.estimate or pair.frequency or 1.0) for pair in pairs]
    return NormMatrix.build([each.info for each in rows], [each.info for each in columns], cells)
