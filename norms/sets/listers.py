"""How many people are behind each listed row, so that frequencies from samples of different sizes can be compared."""

from collections import Counter
from operator import itemgetter

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from norms.models import Entry, NormSet, Project, SetConcept, Source

STANDARD_LISTERS = 30  # as in McRae's and CSLB's norms


def with_frequencies(project: Project) -> QuerySet[SetConcept]:
    """Return the concepts, each in its set, whose frequencies stand in the norms."""
    counted = Entry.objects.filter(concept=OuterRef("concept"), norm_set=OuterRef("norm_set"), frequency__isnull=False)
    return SetConcept.objects.filter(Exists(counted), norm_set__project=project, stands=True, concept__withdrawn=False)


def files_without_listers(project: Project) -> QuerySet[NormSet]:
    """Return the files whose frequencies stand in the norms, and that do not say how many people gave them."""
    unstated = with_frequencies(project).filter(listers=None).values("norm_set")
    return NormSet.objects.filter(pk__in=unstated, kind=Source.Kind.FILE).defer("report").order_by("pk")


class Listers:
    """The sizes of the samples that stand in the norms, or else of one set's."""

    def __init__(self, project: Project, norm_set: NormSet | None = None) -> None:
        which = {"norm_set": norm_set} if norm_set else {"norm_set__project": project, "stands": True}
        stated = SetConcept.objects.filter(**which, listers__isnull=False)
        rows = list(stated.values_list("concept", "norm_set", "listers", "reference_listers"))
        self._listers = {row[:2]: row[2] for row in rows}
        self._references = {row[:2]: row[3] for row in rows if row[3]}
        sizes = set((self._listers | self._references).values()) | {STANDARD_LISTERS}
        if len(sizes) > 1:
            in_use = with_frequencies(project).values_list(Coalesce("reference_listers", "listers")).distinct()
            sizes = {listers or STANDARD_LISTERS for (listers,) in in_use}
        self.sizes_differ = len(sizes) > 1

    @property
    def has_estimates(self) -> bool:
        return bool(self._references)

    def of(self, concept_id: int, set_id: int | None) -> int | None:
        """Return the number behind a listed row, or None where a file does not say."""
        return self._listers.get((concept_id, set_id or 0))

    def reference(self, concept_id: int, set_id: int | None) -> int | None:
        """Return the number of people that a row's estimate is for."""
        return self._references.get((concept_id, set_id or 0))

    def comparable(
        self, frequency: float | None, estimate: float | None, concept_id: int, set_id: int | None
    ) -> float | None:
        """Return a row's estimate or else its count, on one scale across words.

        Where sizes differ, that is so many of 30. A file that does not say has 30.
        """
        value = frequency if estimate is None else estimate
        if value is None or not self.sizes_differ:
            return value
        size = self.reference(concept_id, set_id) or self.of(concept_id, set_id) or STANDARD_LISTERS
        return value * (STANDARD_LISTERS / size)


def reference_listers(project: Project) -> int:
    """Return the number of people to estimate for: that of most of the imported concepts, or else 30."""
    imported = with_frequencies(project).filter(norm_set__kind=Source.Kind.FILE)
    sizes = imported.values_list(Coalesce("reference_listers", "listers", STANDARD_LISTERS)).annotate(words=Count("pk"))
    words = Counter[int]()
    for size, count in sizes:
        words[size] += count
    commonest, count = max(sorted(words.items()), key=itemgetter(1), default=(STANDARD_LISTERS, 0))
    return commonest if 2 * count > words.total() else STANDARD_LISTERS
