"""A project's norm sets as people name and compare them."""

from collections import Counter
from pathlib import PurePath
from typing import NamedTuple

from django.db.models import BigIntegerField, Count, Max, Min, Q, QuerySet
from django.db.models.functions import Coalesce

from norms.errors import UserError
from norms.formats.report import quoted
from norms.models import Concept, Feature, NormSet, Observation, Origin, Project, SetConcept
from norms.sets.entries import candidates, observed, strongest


class SetSummary(NamedTuple):
    norm_set: NormSet
    name: str
    rows: int
    concepts: int  # that it lists features for
    standing: int  # those for which its rows stand in the norms
    aside: int  # those for which they could, but another set's do
    listers: int | None  # where that is the same for all


class SideBySide(NamedTuple):
    sets: list[SetConcept]
    # For each feature, its row in each of the sets, if it has one there.
    rows: list[tuple[Feature, list[Observation | None]]]


def named_sets(project: Project) -> dict[str, NormSet]:
    """Return the sets by name, oldest first. A file that is named like an earlier one gets a number."""
    sets, seen = {}, Counter[str]()
    for norm_set in NormSet.objects.filter(project=project).defer("report").order_by("pk"):
        seen[norm_set.name.lower()] += 1
        number = seen[norm_set.name.lower()]
        sets[norm_set.name if number == 1 else f"{norm_set.name} ({number})"] = norm_set
    return sets


def get_set(project: Project, name: str) -> NormSet:
    """Find a set by its name in any letter case, with or without the file's ending."""
    sets, wanted = named_sets(project), name.strip().lower()
    found = [each for own, each in sets.items() if own.lower() == wanted]
    found = found or [each for own, each in sets.items() if PurePath(own).stem.lower() == wanted]
    if len(found) == 1:
        return found[0]
    way_out = f"choose one of {', '.join(map(quoted, sets))}" if sets else "import norms first"
    raise UserError(f"There is no norm set called {quoted(name)}: {way_out}.")


def summarise_sets(project: Project) -> list[SetSummary]:
    rows = Observation.objects.filter(norm_set__project=project)
    sizes = dict(rows.values_list("norm_set").annotate(Count("pk")))
    listed = SetConcept.objects.filter(norm_set__project=project)
    aside = dict(candidates(listed).filter(stands=False).values_list("norm_set").annotate(Count("pk")))
    counters = {"standing": Count("pk", filter=Q(stands=True)), "fewest": Min("listers"), "most": Max("listers")}
    figures = {pk: rest for pk, *rest in listed.values_list("norm_set").annotate(Count("pk"), **counters)}
    summaries = []
    for name, each in named_sets(project).items():
        concepts, standing, fewest, most = figures.get(each.pk, (0, 0, None, None))
        listers = most if fewest == most else None
        summaries.append(
            SetSummary(each, name, sizes.get(each.pk, 0), concepts, standing, aside.get(each.pk, 0), listers)
        )
    return summaries


def blended_concepts(project: Project) -> QuerySet[Concept]:
    """Return the concepts whose listed rows come from several studies, as earlier versions let them."""
    standing = SetConcept.objects.filter(norm_set__project=project, stands=True, chosen=True)
    study = Coalesce("norm_set__continues", "norm_set", output_field=BigIntegerField())
    blends = standing.values("concept").annotate(studies=Count(study, distinct=True)).filter(studies__gt=1)
    return Concept.objects.filter(pk__in=blends.values("concept"))


def side_by_side(concept: Concept) -> SideBySide:
    """Compare what each set lists for the concept, with the features of the standing set first."""
    sets = list(concept.in_sets.filter(superseded=False).select_related("norm_set").order_by("-stands", "pk"))
    if len(sets) < 2:
        return SideBySide([], [])
    listed = concept.observations.filter(origin=Origin.LISTED)
    rows, row_of = observed(listed), listed.in_bulk()
    cells: dict[int, list[Observation | None]] = {}
    for place, each in enumerate(sets):
        own = strongest(row for row in rows if row.norm_set_id == each.norm_set_id).values()
        for row in sorted(own, key=lambda row: -(row.frequency or 0)):
            cells.setdefault(row.pair[1], [None] * len(sets))[place] = row_of[row.id]
    features = Feature.objects.in_bulk(cells)
    return SideBySide(sets, [(features[pk], own) for pk, own in cells.items()])
