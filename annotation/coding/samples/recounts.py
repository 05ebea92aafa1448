"""Recounting published words after an exclusion, an erasure or a merge.

A few words are recounted in the transaction that makes the change. Many are recounted just after it, in the same
process. A job is stored with the change, so that a worker finishes the work if that process dies.
"""

from collections.abc import Collection
from functools import partial
from typing import cast

from django.db import transaction
from django.db.models import QuerySet

from annotation.coding.codebook import delete_unused_features
from annotation.coding.samples.entries import refresh_words, renew_entries
from annotation.coding.samples.frequencies import LISTS_A_BATCH, batches
from annotation.coding.words import recount_groups
from annotation.models import Code, Proposal, PublishedCode, SampleRecount, SampleWord
from annotation.tasks.listing.words import lock_words
from norms import bulk, jobs
from norms.models import Feature, Observation, Project
from norms.projects.actions import lock_project


def recount_published(project: Project, concepts: Collection[int]) -> None:
    """Count again those of these concepts that are published. Call it inside the transaction that made the change."""
    words = SampleWord.objects.filter(concept__in=concepts, is_current=True)
    listers = _listers(words)
    if sum(listers.values()) > LISTS_A_BATCH:
        words.update(awaits_recount=True)
        transaction.on_commit(partial(jobs.perform, SampleRecount.objects.create(project=project)))
    elif listers:
        lock_words(listers)
        refresh_words(project, list(listers))


def set_merge(duplicate: Feature, kept_id: int | None) -> None:
    """Merge a feature into another or, with None, undo that. The caller holds the project's lock.

    Groups and samples know who gave either feature, so each person counts once.
    """
    same = Feature.objects.filter(pk=duplicate.pk)
    features = {duplicate.pk, kept_id, *same.values_list("merged_into", flat=True)} - {None}
    same.update(merged_into=kept_id)
    coded, published, observed, proposed = (
        set(model.objects.filter(feature=duplicate).values_list("concept", flat=True).distinct())
        for model in (Code, PublishedCode, Observation, Proposal)
    )
    lock_words(coded | published | observed | proposed)
    recount_groups(coded)
    renew_entries(observed | proposed, cast(set[int], features))
    recount_published(duplicate.project, published)


def with_two_sources(project: Project) -> QuerySet[SampleWord]:
    """The published words that a file lists too. The calibration sample's lists never stand in the norms."""
    return SampleWord.objects.current(project).filter(concept__added=False, concept__drawn_at=None)


def perform_recount(attempt: jobs.Attempt[SampleRecount]) -> None:
    project = attempt.job.project
    waiting = SampleWord.objects.filter(sample__project=project, is_current=True, awaits_recount=True)
    for concepts in batches(_listers(waiting)):
        bulk.let_others_write()
        with transaction.atomic():
            lock_project(project)
            lock_words(concepts)
            refresh_words(project, concepts)
    with attempt.finishing():
        delete_unused_features(project)


def _listers(words: QuerySet[SampleWord]) -> dict[int, int]:
    return {concept: listers or 0 for concept, listers in words.values_list("concept", "in_set__listers")}
