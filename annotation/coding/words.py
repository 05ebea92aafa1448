"""Keeps each word's counts and its place in the queue in step with its lists and codes."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from annotation.coding.groups import Status, WordGroups, word_groups
from annotation.coding.samples.frequencies import WordCount, count_words, todays_codes
from annotation.models import CodeGroup, CodingSettings, CodingWord, ListingWord
from annotation.tasks.listing.words import lock_words
from norms import bulk
from norms.history import record
from norms.measures.coverage import TARGET_COVERAGE, Coverage
from norms.models import Concept, Project

# What the worker has to do.
AWAITS_CODING = Q(awaits_coding=True, failure="")
AWAITS_WORKER = AWAITS_CODING | Q(awaits_recount=True)
# So many lists are counted again in a third of a second or so. More are left to the worker.
MOST_LISTS_RECOUNTED_AT_ONCE = 600
_COUNTS = ("listers", "codes", "confirmed", "expected_change")


def coding_words(project: Project | int) -> QuerySet[CodingWord]:
    return CodingWord.objects.filter(project=project, concept__withdrawn=False)


def lock_word(concept: Concept) -> CodingWord:
    """Lock its listing row and then its coding row, in the order in which a new list takes the two."""
    lock_words([concept.pk])
    words = CodingWord.objects.select_for_update(no_key=True)
    return words.get_or_create(concept=concept, defaults={"project_id": concept.project_id})[0]


def refresh_word(concept: Concept, **fields: Any) -> None:
    """Count a word again after its codes have changed, and set any other `fields`. The caller holds its lock."""
    found, count = word_groups(concept), count_words(todays_codes([concept.pk]))[concept.pk]
    _store_groups(concept, found, count)
    CodingWord.objects.filter(concept=concept).update(
        awaits_coding=any(text.lists for text in found.uncoded),
        awaits_recount=False,
        groups_to_check=len(found.with_status(Status.TO_CHECK)),
        groups_over_threshold=len(found.over_threshold),
        unchecked_codes=count.codes - count.confirmed,
        **fields,
    )
    coverage = coverage_of(found)
    ListingWord.objects.filter(concept=concept).update(
        coverage=coverage and coverage.value, listers_needed=coverage and coverage.listers_needed(TARGET_COVERAGE)
    )


def recount_groups(concept_ids: Collection[int]) -> None:
    """Count these words again now if they are few, or else have the worker do it. Call it inside a transaction."""
    words = CodingWord.objects.filter(concept__in=concept_ids)
    lock_words(concept_ids)
    if _are_few(words):
        for word in words.select_related("concept").order_by("concept"):
            refresh_word(word.concept)
    else:
        words.update(awaits_recount=True)


def catch_up(project: Project, *, however_many: bool = False) -> int:
    """Count the words that await it, each in a short transaction. Return how many are left to the worker."""
    waiting = project.coding_words.filter(awaits_recount=True)
    if not however_many and not _are_few(waiting):
        return waiting.count()
    for ids in bulk.id_batches(waiting, 10):
        with transaction.atomic():
            for word in CodingWord.objects.filter(pk__in=ids).select_related("concept").order_by("concept"):
                lock_word(word.concept)
                refresh_word(word.concept)
    return 0


def coverage_of(found: WordGroups) -> Coverage | None:
    """Return the coverage by the codes as they are. There is none while answers lack a code, or for a single list."""
    if found.listers < 2 or any(text.lists for text in found.uncoded):
        return None
    return Coverage.from_counts((group.listers for group in found.groups), found.listers)


def change_settings(*, project: Project, by: User | None, **values: Any) -> None:
    settings = CodingSettings.of(project)
    changed = {name for name, value in values.items() if getattr(settings, name) != value}
    if not changed:
        return
    with transaction.atomic():
        settings, _ = CodingSettings.objects.update_or_create(project=project, defaults=values)
        if changed & {"listers_in_30", "least_listers"}:
            recount_groups(list(project.coding_words.values_list("concept", flat=True)))
        record(project, by, f"changed the settings for coding; the threshold is now {settings}")


def _are_few(words: QuerySet[CodingWord]) -> bool:
    return words.aggregate(lists=Sum("concept__listing__listers", default=0))["lists"] <= MOST_LISTS_RECOUNTED_AT_ONCE


def _store_groups(concept: Concept, found: WordGroups, count: WordCount) -> None:
    wanted = {
        group.feature_id: (
            *count.features.get(group.feature_id, (0, 0, 0)),
            group.expected_change if group.status == Status.TO_CHECK else None,
        )
        for group in found.groups
    }
    stored = {feature: tuple(rest) for feature, *rest in concept.code_groups.values_list("feature", *_COUNTS)}
    concept.code_groups.filter(feature__in=stored.keys() - wanted.keys()).delete()
    changed = [
        CodeGroup(concept=concept, feature_id=feature, **dict(zip(_COUNTS, counts, strict=True)))
        for feature, counts in wanted.items()
        if stored.get(feature) != counts
    ]
    CodeGroup.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["concept", "feature"], update_fields=_COUNTS
    )
