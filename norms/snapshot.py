"""The database's norms as the science code wants them."""

from collections.abc import Iterator

from norms.matrix import NormMatrix
from norms.models import Entry, Origin, Project
from norms.sets.calibration import collected_pairs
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
    columns = ("concept", "feature", "norm_set", "origin", "frequency", "judgement__is_true")
    entries = Entry.objects.current(project).values_list(*columns)
    for concept, feature, norm_set, origin, frequency, verdict in entries.iterator(10_000):
        if concept in hidden:
            continue
        if origin == Origin.LISTED:
            yield concept, feature, origin, True, listers.comparable(frequency, concept, norm_set)
        if verdict is not None:
            yield concept, feature, Origin.VERIFIED, verdict, None
    if hidden:
        for pair in collected_pairs(project.concepts.filter(pk__in=hidden)):
            yield pair.concept, pair.feature, pair.origin, pair.is_true, pair.standard_frequency
