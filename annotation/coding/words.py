"""Each word's progress in coding, kept in step with its lists and codes."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotation.coding.groups import Status, WordGroups, word_groups
from annotation.models import CodingSettings, CodingWord, ListingWord
from norms.history import record
from norms.measures.coverage import TARGET_COVERAGE, Coverage
from norms.models import Concept, Project

AWAITS_PROPOSAL = Q(list_changes__gt=F("list_changes_coded"))


def coding_words(project: Project | int) -> QuerySet[CodingWord]:
    return CodingWord.objects.filter(project=project, concept__withdrawn=False)


def lock_word(concept: Concept) -> CodingWord:
    """Its listing row first, in the order in which a new list takes the two."""
    list(ListingWord.objects.select_for_update(no_key=True).filter(concept=concept).values_list("pk"))
    words = CodingWord.objects.select_for_update(no_key=True)
    return words.get_or_create(concept=concept, defaults={"project_id": concept.project_id})[0]


def refresh_word(concept: Concept) -> None:
    """After its codes have changed. The caller holds the word's lock."""
    found = word_groups(concept)
    CodingWord.objects.filter(concept=concept).update(
        groups_to_check=len(found.with_status(Status.TO_CHECK)),
        groups_sure=len(found.with_status(Status.SURE)),
        groups_over_threshold=len(found.over_threshold),
    )
    coverage = coverage_of(found)
    ListingWord.objects.filter(concept=concept).update(
        coverage=coverage and coverage.value, listers_needed=coverage and coverage.listers_needed(TARGET_COVERAGE)
    )


def coverage_of(found: WordGroups) -> Coverage | None:
    """By the codes as they are, confirmed or not. None while some answers have no code, or for a single list."""
    if found.listers < 2 or any(text.lists for text in found.uncoded):
        return None
    return Coverage.from_counts((group.listers for group in found.groups), found.listers)


def change_settings(*, project: Project, by: User | None, **values: Any) -> None:
    settings = CodingSettings.of(project)
    if all(getattr(settings, name) == value for name, value in values.items()):
        return
    with transaction.atomic():
        settings, _ = CodingSettings.objects.update_or_create(project=project, defaults=values)
        coding_words(project).update(list_changes=F("list_changes") + 1)
        record(project, by, f"changed the settings for coding; the threshold is now {settings}")
