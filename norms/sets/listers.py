"""How many people are behind each listed row, so that frequencies from samples of different sizes can be compared."""

from django.db.models import Exists, OuterRef, QuerySet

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
        rows = stated.values_list("concept", "norm_set", "listers")
        self._listers = {(concept, norm_set): listers for concept, norm_set, listers in rows}
        sizes = set(self._listers.values()) | {STANDARD_LISTERS}
        if len(sizes) > 1:
            in_use = with_frequencies(project).values_list("listers", flat=True).distinct()
            sizes = {listers or STANDARD_LISTERS for listers in in_use}
        self.sizes_differ = len(sizes) > 1

    def of(self, concept_id: int, set_id: int | None) -> int | None:
        """Return the number behind a listed row, or None where a file does not say."""
        return self._listers.get((concept_id, set_id or 0))

    def comparable(self, frequency: float | None, concept_id: int, set_id: int | None) -> float | None:
        """Where sizes differ, return the share of listers as so many of 30. A file that does not say has 30."""
        if frequency is None or not self.sizes_differ:
            return frequency
        return frequency * (STANDARD_LISTERS / (self.of(concept_id, set_id) or STANDARD_LISTERS))
