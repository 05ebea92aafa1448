"""Merging two features that mean the same, and undoing that."""

from collections.abc import Collection
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotation.coding import duplicates
from annotation.coding.samples.recounts import set_merge
from norms import bulk
from norms.features import check_mergeable
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Entry, Feature, Observation, Origin, Project
from norms.projects.actions import lock_project


@dataclass(frozen=True)
class MergeConflict:
    """A concept of which the two features say opposite things, so that merging them overrides one verdict."""

    concept: Concept
    # What each feature says of the concept: its verdict, or else its listed row.
    of_duplicate: Observation
    of_kept: Observation
    standing: Entry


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
    set_merge(duplicate, kept.pk)
    despite = f", despite opposite verdicts for {counted(len(conflicts), 'concept')}" if conflicts else ""
    record(kept.project, by, f"merged “{duplicate}” into “{kept}”{despite}")


@transaction.atomic
def undo_merge(*, duplicate: Feature, by: User | None) -> None:
    lock_project(duplicate.project)
    if Feature.objects.merged().filter(pk=duplicate.pk).exists():
        set_merge(duplicate, None)
        record(duplicate.project, by, f"undid the merge of “{duplicate}” into “{duplicate.merged_into}”")


def _entries_by_concept(feature: Feature) -> dict[int, Entry]:
    entries = Entry.objects.current(feature.project).filter(feature=feature)
    return {entry.concept_id: entry for entry in entries.select_related("concept", "listing", "judgement")}


def settle_duplicates(
    *, project: Project, merged: dict[int, bool], distinct: Collection[int], by: User | None
) -> tuple[int, list[str]]:
    """Decide pairs of the queue, each in a transaction of its own. `merged` says whether to keep the second wording.

    Return how many were merged, and why any were not.
    """
    duplicates.keep_apart(project=project, pair_ids=distinct)
    count, notes = 0, []
    for pk, is_turned in merged.items():
        # An earlier pair's merge may have settled this one, or changed which of its features can go.
        if (pair := duplicates.open_pairs(project).filter(pk=pk).first()) is None:
            continue
        kept, duplicate = (pair.duplicate, pair.kept) if is_turned else (pair.kept, pair.duplicate)
        if duplicate.duplicates.exists():
            notes.append(f"Other features are merged into “{duplicate}”, so it stays: merge “{kept}” into it instead.")
        elif merge_conflicts(duplicate, kept):
            notes.append(f"“{duplicate}” and “{kept}” have opposite verdicts: merge them on the first one’s own page.")
        else:
            merge_features(duplicate=duplicate, kept=kept, by=by)
            count += 1
            bulk.let_others_write()
    return count, notes
