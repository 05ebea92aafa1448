"""Reading what was collected for the calibration sample: imported concepts that are collected again as new words."""

from typing import NamedTuple

from django.db.models import QuerySet

from norms.models import Concept, NormSet, Observation, SetConcept, Source
from norms.sets.entries import observed, strongest
from norms.sets.listers import STANDARD_LISTERS


class CollectedPair(NamedTuple):
    concept: int
    feature: int  # the one that a merge kept
    origin: str
    is_true: bool
    frequency: float | None = None
    listers: int | None = None
    standard_frequency: float | None = None  # its estimate or else its count, as so many of 30 listers


def calibration_set(project_id: int) -> NormSet:
    """Return the project's one set of this kind, which is made when the first concepts are drawn."""
    details = {"name": "calibration sample"}
    return NormSet.objects.get_or_create(project_id=project_id, kind=Source.Kind.CALIBRATION, defaults=details)[0]


def collected_again(concepts: QuerySet[Concept]) -> QuerySet[Observation]:
    return Observation.objects.filter(concept__in=concepts, norm_set__kind=Source.Kind.CALIBRATION)


def collected_pairs(concepts: QuerySet[Concept]) -> list[CollectedPair]:
    """Return each pair once for each origin, with merges resolved as in the norms."""
    listed = SetConcept.objects.filter(concept__in=concepts, norm_set__kind=Source.Kind.CALIBRATION)
    sizes = {concept: rest for concept, *rest in listed.values_list("concept", "listers", "reference_listers")}
    pairs = []
    for (pair, origin), row in sorted(strongest(observed(collected_again(concepts))).items()):
        if not row.frequency:
            pairs.append(CollectedPair(*pair, origin, row.is_true))
            continue
        listers, reference = sizes[row.concept_id]
        standard = (row.estimate or row.frequency) * STANDARD_LISTERS / (reference or listers or STANDARD_LISTERS)
        pairs.append(CollectedPair(*pair, origin, row.is_true, row.frequency, listers, standard))
    return pairs
