"""Merging two features that mean the same, and undoing that."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotation.coding.samples.entries import renew_entries
from annotation.coding.samples.recounts import recount_feature
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Entry, Feature, Observation, Origin
from norms.projects.actions import lock_project


@dataclass(frozen=True)
class MergeConflict:
    """A concept of which the two features say opposite things, so that merging them overrides one verdict."""

    concept: Concept
    # What each feature says of the concept: its verdict, or else its listed row.
    of_duplicate: Observation
    of_kept: Observation
    standing: Entry


def check_mergeable(duplicate: Feature, kept: Feature) -> None:
    if duplicate == kept:
        raise UserError("A feature cannot be merged into itself: choose another.")
    if Feature.objects.merged().filter(pk__in=[duplicate.pk, kept.pk]).exists():
        raise UserError("One of these features has already been merged into another: undo that first.")
    if duplicate.duplicates.exists():
        raise UserError(f"Other features are merged into “{duplicate}”: undo that first, or merge the other way round.")


def merge_conflicts(duplicate: Feature, kept: Feature) -> list[MergeConflict]:
    of_duplicate, of_kept = _entries_by_concept(duplicate), _entries_by_concept(kept)
    conflicts = []
    for concept_id in of_duplicate.keys() & of_kept.keys():
        entries = of_duplicate[concept_id], of_kept[concept_id]
        first, second = (entry.judgement or entry.listing for entry in entries)
        if first.is_true != second.is_true:
            # As in `norms.sets.entries`: a listed row, then the kept feature's verdict, then the oldest feature's.
            by_age = sorted((first, second), key=lambda row: (row.feature_id != kept.pk, row.feature_id))
            listed = [entry for entry in entries if entry.origin == Origin.LISTED]
            standing = listed[0] if listed else entries[by_age[0] == second]
            conflicts.append(MergeConflict(standing.concept, first, second, standing))
    return sorted(conflicts, key=lambda conflict: conflict.concept.key)


@transaction.atomic
def merge_features(*, duplicate: Feature, kept: Feature, by: User | None) -> None:
    lock_project(kept.project)
    check_mergeable(duplicate, kept)
    conflicts = merge_conflicts(duplicate, kept)
    Feature.objects.filter(pk=duplicate.pk).update(merged_into=kept)
    _follow_merge(duplicate)
    despite = f", despite opposite verdicts for {counted(len(conflicts), 'concept')}" if conflicts else ""
    record(kept.project, by, f"merged “{duplicate}” into “{kept}”{despite}")


@transaction.atomic
def undo_merge(*, duplicate: Feature, by: User | None) -> None:
    lock_project(duplicate.project)
    if Feature.objects.filter(pk=duplicate.pk, merged_into__isnull=False).update(merged_into=None):
        _follow_merge(duplicate)
        record(duplicate.project, by, f"undid the merge of “{duplicate}” into “{duplicate.merged_into}”")


def _follow_merge(duplicate: Feature) -> None:
    uses = (duplicate.observations, duplicate.proposals)
    renew_entries({concept for rows in uses for concept in rows.values_list("concept", flat=True)})
    recount_feature(duplicate)


def _entries_by_concept(feature: Feature) -> dict[int, Entry]:
    entries = Entry.objects.current(feature.project).filter(feature=feature)
    return {entry.concept_id: entry for entry in entries.select_related("concept", "listing", "judgement")}
