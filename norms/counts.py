"""How many concepts, features and pairs the norms hold. Pages, exports, the API and the methods text all ask here.

A pair that is both listed and judged counts as listed. Withdrawn words count nowhere.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db.models import BigIntegerField, Count, Exists, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from norms.models import Concept, Entry, Feature, Observation, Origin, Project, Source
from norms.models.entries import FROM_A_FILE, FROM_A_SAMPLE, EntryQuerySet

_ACTIVE = Entry.objects.filter(concept__withdrawn=False)
_KINDS = {
    "listed": Q(origin=Origin.LISTED),
    "verified": Q(origin=Origin.VERIFIED, is_true=True),
    "rejected": Q(origin=Origin.VERIFIED, is_true=False),
}


@dataclass(frozen=True)
class PairCounts:
    listed: int = 0
    verified: int = 0  # judged true, and not listed
    rejected: int = 0  # judged false, and not listed


def among(pairs: QuerySet[Entry] | QuerySet[Observation], path: str = "") -> Exists:
    """Whether an outer row's concept and feature are one of `pairs`, through any merge. `path` leads to them."""
    feature = (OuterRef(f"{path}feature__merged_into"), OuterRef(f"{path}feature"))
    kept = Coalesce(*feature, output_field=BigIntegerField())
    return Exists(pairs.filter(concept=OuterRef(f"{path}concept"), feature=kept))


def overridden_judgements(project: Project) -> QuerySet[Observation]:
    """Return the judgements of a duplicate feature for which a feature that it is merged with has one that stands."""
    others = Entry.objects.filter(judgement__isnull=False).exclude(judgement__feature=OuterRef("feature"))
    judged = Observation.objects.filter(origin=Origin.VERIFIED, feature__in=project.features.merged())
    return judged.filter(among(others)).exclude(norm_set__kind=Source.Kind.CALIBRATION)


def count_of(rows: QuerySet) -> Subquery:
    return Subquery(rows.annotate(count=Func(template="COUNT(*)", output_field=BigIntegerField())).values("count"))


def count_pairs(pairs: QuerySet[Entry]) -> PairCounts:
    return PairCounts(**pairs.aggregate(**_counters()))


def concept_counts(concepts: Collection[Concept]) -> dict[int, PairCounts]:
    """Count the pairs of a page of concepts, by id."""
    ids = [concept.pk for concept in concepts]
    rows = _ACTIVE.filter(concept__in=ids).values("concept").annotate(**_counters())
    found = {row.pop("concept"): PairCounts(**row) for row in rows}
    return {pk: found.get(pk, PairCounts()) for pk in ids}


def feature_counts(feature: Feature) -> PairCounts:
    return count_pairs(_ACTIVE.filter(feature=feature))


def with_concept_counts(concepts: QuerySet[Concept]) -> QuerySet:
    """Add the fields of `PairCounts` as columns, for a table that sorts by them."""
    return _with_counts(concepts, _ACTIVE.filter(concept=OuterRef("pk")))


def with_feature_counts(features: QuerySet[Feature]) -> QuerySet:
    """Add the fields of `PairCounts` as columns, for a table that sorts by them."""
    return _with_counts(features, _ACTIVE.filter(feature=OuterRef("pk")))


class ProjectCounts:
    """Each figure is counted when it is first read, so that a page pays only for those that it shows."""

    def __init__(self, project: Project, pairs: EntryQuerySet | None = None) -> None:
        """`pairs` narrows the figures about pairs to a part of the norms, such as a release's."""
        self._project = project
        self._pairs = Entry.objects.current(project) if pairs is None else pairs

    @cached_property
    def pairs(self) -> PairCounts:
        return count_pairs(self._pairs)

    @property
    def concepts(self) -> int:
        return self._concepts["all"]

    @property
    def new_words(self) -> int:
        return self._concepts["new"]

    @cached_property
    def features(self) -> int:
        return self._project.features.unmerged().in_norms().count()

    @cached_property
    def concepts_with_features(self) -> int:
        return self._true_pairs.values("concept").distinct().count()

    @cached_property
    def new_words_with_features(self) -> int:
        return self._true_pairs.filter(concept__added=True).values("concept").distinct().count()

    @cached_property
    def features_with_concepts(self) -> int:
        return self._true_pairs.values("feature").distinct().count()

    @cached_property
    def imported_verified(self) -> int:
        return count_pairs(self._pairs.filter(FROM_A_FILE)).verified

    @cached_property
    def listed_here(self) -> int:
        """The listed pairs that come from a sample."""
        return self._pairs.filter(FROM_A_SAMPLE).count()

    @cached_property
    def contested(self) -> int:
        """Listed pairs that were judged false. They count as listed."""
        return self._pairs.filter(_KINDS["listed"], judgement__is_true=False).count()

    @cached_property
    def _concepts(self) -> dict[str, int]:
        return self._project.concepts.active().aggregate(all=Count("*"), new=Count("pk", filter=Q(added=True)))

    @property
    def _true_pairs(self) -> EntryQuerySet:
        return self._pairs.filter(is_true=True)


def _counters() -> dict[str, Count]:
    return {kind: Count("pk", filter=condition) for kind, condition in _KINDS.items()}


def _with_counts(rows: QuerySet, pairs: QuerySet[Entry]) -> QuerySet:
    """Subqueries, so that a page counts for its own rows only."""
    return rows.annotate(**{kind: count_of(pairs.filter(condition)) for kind, condition in _KINDS.items()})
