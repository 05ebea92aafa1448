"""Reading the bridge words: imported concepts that are collected here too.

Those of the calibration sample were drawn at random, and have a set of their own. The others were chosen, and their
lists are in the published samples.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from norms.models import Concept, NormSet, Observation, Origin, Project, SetConcept, Source
from norms.sets.entries import Observed, observed, strongest
from norms.sets.listers import STANDARD_LISTERS


class CollectedPair(NamedTuple):
    concept: int
    feature: int  # the one that a merge kept
    origin: str
    is_true: bool
    frequency: float | None = None
    listers: int | None = None
    standard_frequency: float | None = None  # its estimate or else its count, as so many of 30 listers
    estimate: float | None = None
    reference_listers: int | None = None


def calibration_set(project_id: int) -> NormSet:
    """Return the project's one set of this kind, which is made when the first concepts are drawn."""
    details = {"name": "calibration sample"}
    return NormSet.objects.get_or_create(project_id=project_id, kind=Source.Kind.CALIBRATION, defaults=details)[0]


def collected_again(concepts: QuerySet[Concept]) -> QuerySet[Observation]:
    return Observation.objects.filter(concept__in=concepts, norm_set__kind=Source.Kind.CALIBRATION)


def collected_pairs(concepts: QuerySet[Concept]) -> list[CollectedPair]:
    """Return each pair once for each origin, with merges resolved as in the norms."""
    listed = SetConcept.objects.filter(concept__in=concepts, norm_set__kind=Source.Kind.CALIBRATION)
    return _pairs(observed(collected_again(concepts)), listed)


def chosen_places(project: Project) -> QuerySet[SetConcept]:
    """Return the imported concepts that were listed here without being drawn, each in its latest sample."""
    places = SetConcept.objects.filter(norm_set__project=project, norm_set__kind=Source.Kind.SAMPLE, superseded=False)
    return places.filter(concept__added=False, concept__drawn_at=None, listers__gt=0)


def bridge_rows(project: Project) -> QuerySet[Observation]:
    """Return what was collected here for the bridge words, drawn or chosen."""
    drawn = collected_again(project.concepts.in_calibration_sample())
    return drawn | _rows_in(chosen_places(project))


def bridge_pairs(project: Project) -> list[CollectedPair]:
    chosen = chosen_places(project)
    return collected_pairs(project.concepts.in_calibration_sample()) + _pairs(observed(_rows_in(chosen)), chosen)


def imported_pairs(concept_ids: Collection[int]) -> list[CollectedPair]:
    """Return these concepts' listed rows from files, whether or not those stand: one study's for each concept."""
    in_files = SetConcept.objects.filter(concept__in=concept_ids, norm_set__kind=Source.Kind.FILE)
    studies: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    places = in_files.order_by("-stands", "pk").values_list("concept", "norm_set", "norm_set__continues")
    for concept, norm_set, continued in places:
        studies[concept][continued or norm_set].append(norm_set)
    sets = {concept: next(iter(own.values())) for concept, own in studies.items()}
    rows = observed(_rows_in(in_files))
    return _pairs((row for row in rows if row.norm_set_id in sets[row.concept_id]), in_files)


def _rows_in(places: QuerySet[SetConcept]) -> QuerySet[Observation]:
    is_there = Exists(places.filter(concept=OuterRef("concept"), norm_set=OuterRef("norm_set")))
    return Observation.objects.filter(is_there, concept__in=places.values("concept"), origin=Origin.LISTED)


def _pairs(rows: Iterable[Observed], places: QuerySet[SetConcept]) -> list[CollectedPair]:
    sizes = {row[:2]: row[2:] for row in places.values_list("concept", "norm_set", "listers", "reference_listers")}
    pairs = []
    for (pair, origin), row in sorted(strongest(rows).items()):
        if not row.frequency:
            pairs.append(CollectedPair(*pair, origin, row.is_true))
            continue
        listers, reference = sizes[row.concept_id, row.norm_set_id or 0]
        standard = (row.estimate or row.frequency) * STANDARD_LISTERS / (reference or listers or STANDARD_LISTERS)
        pairs.append(CollectedPair(*pair, origin, True, row.frequency, listers, standard, row.estimate, reference))
    return pairs
