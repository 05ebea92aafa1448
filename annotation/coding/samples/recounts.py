"""Recounting published words after an exclusion, an erasure or a merge. Other words stay as they were published.

A few words' counts change in the transaction that makes the change. The rest, and estimating a sample of any size, is a
job that is stored with the change. It is done just afterwards in the same process or, if it is long, by the worker.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import cast

from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from annotation.coding.codebook import delete_unused_features
from annotation.coding.samples.entries import refresh_words, renew_entries
from annotation.coding.samples.frequencies import LISTS_A_BATCH, batches, published_codes
from annotation.coding.samples.rules import Estimator, WordEstimates, findings_of
from annotation.coding.words import recount_groups
from annotation.models import Code, Proposal, PublishedCode, Sample, SampleRecount, SampleWord
from annotation.models.coding import Rule
from annotation.tasks.listing.words import lock_words
from norms import bulk, jobs
from norms.models import Feature, Observation, Project
from norms.progress import Progress, silent
from norms.projects.actions import lock_project

MOST_LISTS_WITHOUT_A_WORKER = 1000


def recount_published(project: Project, concepts: Collection[int]) -> None:
    """Count again those of these concepts that are published. Call it inside the transaction that made the change."""
    words = _published(project).filter(concept__in=concepts)
    listers = _listers(words)
    if sum(listers.values()) > LISTS_A_BATCH:
        words.update(awaits_recount=True)
    elif listers:
        lock_words(listers)
        is_small = _lists_to_read(project, words) <= LISTS_A_BATCH
        refresh_words(project, list(listers), _estimates_for(project, words) if is_small else None)
    if listers:
        follow_up(project)


def follow_up(project: Project) -> None:
    """See to it that the published words which await a recount get one, once this transaction has ended."""
    waiting = _published(project).filter(awaits_recount=True)
    if not waiting.exists():
        return
    job = SampleRecount.objects.create(project=project)
    if _lists_to_read(project, waiting) <= MOST_LISTS_WITHOUT_A_WORKER:
        transaction.on_commit(partial(jobs.perform, job))
    else:
        jobs.enqueue(job)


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
    """Return the published words that a file lists too. The calibration sample's lists never stand in the norms."""
    return SampleWord.objects.current(project).filter(concept__added=False, concept__drawn_at=None)


def perform_recount(attempt: jobs.Attempt[SampleRecount]) -> None:
    project = attempt.job.project
    waiting = _published(project).filter(awaits_recount=True)
    listers, estimates = _listers(waiting), _estimates_for(project, waiting, attempt.progress)
    for concepts in batches(listers):
        bulk.let_others_write()
        with transaction.atomic():
            lock_project(project)
            lock_words(concepts)
            refresh_words(project, concepts, estimates)
    with attempt.finishing():
        delete_unused_features(project)


def _listers(words: QuerySet[SampleWord]) -> dict[int, int]:
    return {concept: listers or 0 for concept, listers in words.values_list("concept", "in_set__listers")}


def _published(project: Project) -> QuerySet[SampleWord]:
    return SampleWord.objects.filter(sample__project=project, is_current=True)


def _lists_to_read(project: Project, words: QuerySet[SampleWord]) -> int:
    """An estimate is learnt from all the published words' lists."""
    read = _published(project) if words.filter(sample__rule=Rule.ESTIMATE).exists() else words
    return read.aggregate(lists=Sum("in_set__listers", default=0))["lists"]


def _estimates_for(
    project: Project, words: QuerySet[SampleWord], progress: Progress = silent
) -> dict[int, WordEstimates]:
    """Estimate these words again, for the number of listers and at the threshold that they were published with."""
    found: dict[int, WordEstimates] = defaultdict(WordEstimates)
    samples = Sample.objects.filter(pk__in=words.values("sample"))
    if wanted := [(sample, findings) for sample in samples if (findings := findings_of(sample))]:
        taught_by = _published(project).filter(Q(concept__withdrawn=False) | Q(pk__in=words))
        estimator = Estimator(project, published_codes, list(taught_by.values_list("concept", flat=True)), progress)
        for sample, findings in wanted:
            all_words = estimator.as_before(findings)
            found |= {pk: all_words[pk] for pk in words.filter(sample=sample).values_list("concept", flat=True)}
    return found
