"""Derives the standing entries from the sets' observations and the project's verdicts.

A concept's listed rows all come from one study, since frequencies from different people cannot be blended.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from norms import bulk
from norms.models import Concept, Entry, NormSet, Observation, Origin, SetConcept, Source

Pair = tuple[int, int]  # the ids of a concept and of a feature that is not merged into another
_CONCEPTS_A_BATCH = 2000


class Observed(NamedTuple):
    id: int
    concept_id: int
    feature_id: int
    feature__merged_into: int | None
    norm_set_id: int | None
    origin: str
    is_true: bool
    frequency: float | None
    estimate: float | None
    type: str

    @property
    def pair(self) -> Pair:
        return self.concept_id, self.feature__merged_into or self.feature_id


class _EntryRow(NamedTuple):
    concept_id: int
    feature_id: int
    listing_id: int | None
    judgement_id: int | None
    origin: str
    is_true: bool
    frequency: float | None
    estimate: float | None
    type: str
    norm_set_id: int | None


def derive_entries(concept_ids: Collection[int], only: Collection[Pair] | None = None) -> None:
    """Bring these concepts' entries into step with their observations. A new verdict needs `only` its own pair.

    The caller holds the locks of the questions about these pairs, so that no verdict comes in between.
    """
    for batch in bulk.batches(sorted(concept_ids), _CONCEPTS_A_BATCH):
        observations = Observation.objects.filter(concept__in=batch)
        entries = Entry.objects.filter(concept__in=batch)
        if only is None:
            _choose_sets(batch)
        else:
            features = {feature for _, feature in only}
            observations = observations.filter(Q(feature__in=features) | Q(feature__merged_into__in=features))
            entries = entries.filter(feature__in=features)
        wanted = _entry_rows(_standing(observed(observations), batch))
        stored = {_EntryRow(*row): pk for pk, *row in entries.values_list("pk", *_EntryRow._fields)}
        if only is not None:
            wanted = {row for row in wanted if row[:2] in only}
            stored = {row: pk for row, pk in stored.items() if row[:2] in only}
        bulk.delete_rows(Entry, [pk for row, pk in stored.items() if row not in wanted])
        bulk.insert_rows(Entry, _EntryRow._fields, sorted(wanted - stored.keys(), key=_file_order))


def observed(observations: QuerySet[Observation]) -> list[Observed]:
    """Read the observations, oldest first."""
    return sorted(map(Observed._make, observations.values_list(*Observed._fields)))


def strongest(rows: Iterable[Observed], study_of: dict[int, int] | None = None) -> dict[tuple[Pair, str], Observed]:
    """Pick one of these rows, which come oldest first, for each pair and origin.

    Among merged features the kept one's row stands, or else the oldest duplicate's: frequencies are never added, since
    the same people may have listed both. Otherwise the oldest row stands, unless a later file continues its study.
    """
    best: dict[tuple[Pair, str], Observed] = {}
    for row in rows:
        key = row.pair, row.origin
        rival = best.get(key)
        if rival is None or _merge_rank(row) < _merge_rank(rival) or _updates(row, rival, study_of or {}):
            best[key] = row
    return best


def candidates(set_concepts: QuerySet[SetConcept]) -> QuerySet[SetConcept]:
    """Keep those whose rows could stand in the norms. A sample whose listers have all gone has none."""
    usable = set_concepts.filter(superseded=False).exclude(listers=0)
    return usable.exclude(norm_set__kind=Source.Kind.CALIBRATION)


def _choose_sets(concept_ids: list[int]) -> None:
    """Let each concept's chosen study stand, or else its oldest."""
    all_sets = SetConcept.objects.filter(concept__in=concept_ids)
    by_concept = defaultdict(list)
    rows = candidates(all_sets).order_by("pk")
    columns = ("pk", "concept", "chosen", "norm_set", "norm_set__continues")
    for pk, concept, is_chosen, norm_set, continued in rows.values_list(*columns):
        by_concept[concept].append((pk, is_chosen, continued or norm_set))
    standing = []
    for sets in by_concept.values():
        studies = {study for _, is_chosen, study in sets if is_chosen} or {sets[0][2]}
        standing += [pk for pk, _, study in sets if study in studies]
    all_sets.filter(stands=True).exclude(pk__in=standing).update(stands=False)
    all_sets.filter(stands=False, pk__in=standing).update(stands=True)

    in_a_file = Exists(SetConcept.objects.filter(concept=OuterRef("pk"), norm_set__kind=Source.Kind.FILE))
    concepts = Concept.objects.filter(pk__in=concept_ids)
    concepts.filter(in_a_file, added=True).update(added=False)
    concepts.filter(~in_a_file, added=False).update(added=True)


def _standing(rows: list[Observed], concept_ids: list[int]) -> dict[tuple[Pair, str], Observed]:
    set_ids = {row.norm_set_id for row in rows} - {None}
    if not set_ids:
        return strongest(rows)
    sets = NormSet.objects.filter(pk__in=set_ids).exclude(kind=Source.Kind.CALIBRATION)
    study_of = {pk: continued or pk for pk, continued in sets.values_list("pk", "continues")}
    listing = SetConcept.objects.filter(concept__in=concept_ids, stands=True)
    lists_concept = set(listing.values_list("norm_set", "concept"))

    def stands(row: Observed) -> bool:
        if row.origin == Origin.LISTED:
            return (row.norm_set_id, row.concept_id) in lists_concept
        return row.norm_set_id is None or row.norm_set_id in study_of

    return strongest(filter(stands, rows), study_of)


def _merge_rank(row: Observed) -> int:
    return row.feature_id if row.feature__merged_into else 0


def _updates(row: Observed, earlier: Observed, study_of: dict[int, int]) -> bool:
    study, earlier_study = (study_of.get(each.norm_set_id or 0) for each in (row, earlier))
    return row.feature_id == earlier.feature_id and study is not None and study == earlier_study


def _entry_rows(standing: dict[tuple[Pair, str], Observed]) -> set[_EntryRow]:
    """A pair that is both listed and judged is one entry, in which the listed row stands."""
    rows = set()
    listed, verified = Origin.LISTED.value, Origin.VERIFIED.value
    for (pair, _), row in standing.items():
        listing, judgement = standing.get((pair, listed)), standing.get((pair, verified))
        if row is (listing or judgement):
            ids = listing.id if listing else None, judgement.id if judgement else None
            copied = row.origin, row.is_true, row.frequency, row.estimate, row.type, row.norm_set_id
            rows.add(_EntryRow._make((*pair, *ids, *copied)))
    return rows


def _file_order(row: _EntryRow) -> int:
    return row.listing_id or row.judgement_id or 0
