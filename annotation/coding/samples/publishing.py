"""Publishes a new version of the sample. Each word changes at once and whole, in one of many short transactions."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Q

from annotation.coding.codebook import delete_unused_features
from annotation.coding.samples.entries import refresh_words
from annotation.coding.samples.free_text import flag_answers
from annotation.coding.samples.frequencies import batches, todays_codes
from annotation.coding.samples.readiness import Choices, ready_words, usual_choices
from annotation.coding.samples.recounts import follow_up
from annotation.coding.samples.rules import Estimator, WordEstimates, findings_of
from annotation.coding.words import catch_up, change_settings
from annotation.models import CodingJob, PublishedCode, Sample, SampleWord
from annotation.models.coding import Rule
from annotation.tasks.listing.words import lock_words
from norms import bulk, jobs
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, JobState, NormSet, Project, SetConcept, Source
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project
from norms.sets.calibration import calibration_set

_COPIED = (
    "concept_id",
    "answer_id",
    "text",
    "feature_id",
    "coder_id",
    "chosen_by_model",
    "confirmed_by_id",
    "is_confirmed",
)


@transaction.atomic
def publish_sample(*, project: Project, by: User | None, queue: bool = True, **given: Any) -> Sample:
    """Start a new version, or return the one that is being stored. `given` are fields of `Choices`."""
    lock_project(project)
    versions = Sample.objects.filter(project=project)
    if under_way := versions.filter(state__in=ACTIVE_STATES).first():
        return under_way
    choices = usual_choices(project)._replace(**given)
    min_listers = choices.fewest_listers
    if not ready_words(project, min_listers).exists():
        raise UserError(
            f"No word has {counted(min_listers, 'list')} with every answer coded, so there is nothing to publish: "
            "collect more lists, or code the answers."
        )
    version = (versions.aggregate(last=Max("version"))["last"] or 0) + 1
    coding = CodingJob.objects.filter(project=project, state=JobState.DONE).values_list("report", flat=True).first()
    sample = Sample.objects.create(
        project=project,
        created_by=by,
        version=version,
        norm_set=NormSet.objects.create(
            project=project, kind=Source.Kind.SAMPLE, name=f"sample version {version}", created_by=by
        ),
        coding=coding or {},
        **choices._replace(min_listers=min_listers)._asdict(),
    )
    kept = {name: getattr(choices, name) for name in ("listers_in_30", "least_listers", "rule", "equate")}
    change_settings(project=project, by=by, **kept)
    if queue:
        jobs.enqueue(sample)
    return sample


def store_sample(attempt: jobs.Attempt[Sample]) -> None:
    """Words that are not ready keep their earlier version. Another attempt goes on where this one stopped."""
    sample, project = attempt.job, attempt.job.project
    catch_up(project, however_many=True)
    waiting = ready_words(project, sample.min_listers).exclude(concept__in=sample.words.values("concept"))
    listers, done = dict(waiting.values_list("concept", "listers")), 0
    estimates = _estimate(attempt) if sample.rule == Rule.ESTIMATE else None
    for concepts in batches(listers):
        attempt.progress("Publishing the words", done, len(listers))
        _store_words(attempt, concepts, estimates)
        bulk.let_others_write()
        done += len(concepts)
    with attempt.finishing():
        follow_up(project)  # for words whose lists changed while they were being estimated
        delete_unused_features(project)
        record(project, sample.created_by, f"published {sample}, with {counted(sample.words.count(), 'word')}")


def _estimate(attempt: jobs.Attempt[Sample]) -> dict[int, WordEstimates]:
    sample = attempt.job
    concepts = list(ready_words(sample.project, sample.min_listers).values_list("concept", flat=True))
    estimator = Estimator(sample.project, todays_codes, concepts, attempt.progress)
    if findings := findings_of(sample):  # an earlier attempt has stored some words by them
        return estimator.as_before(findings)
    estimates, findings = estimator.for_choices(Choices(*(getattr(sample, name) for name in Choices._fields)))
    sample.findings = replace(findings, accuracy=estimator.accuracy(findings)).stored()
    attempt.save(findings=sample.findings)
    return estimates


@transaction.atomic
def _store_words(attempt: jobs.Attempt[Sample], batch: list[int], estimates: dict[int, WordEstimates] | None) -> None:
    sample, project = attempt.job, attempt.job.project
    lock_project(project)
    attempt.save()  # stops a worker that has been replaced
    lock_words(batch)
    # Judged again under the locks, since a list may have come in.
    concepts = list(
        ready_words(project, sample.min_listers).filter(concept__in=batch).values_list("concept", flat=True)
    )
    SampleWord.objects.filter(concept__in=concepts, is_current=True).update(is_current=False)
    SampleWord.objects.bulk_create(
        SampleWord(sample=sample, concept_id=place.concept_id, in_set=place) for place in _places(sample, concepts)
    )
    PublishedCode.objects.filter(concept__in=concepts).delete()
    bulk.insert_rows(PublishedCode, _COPIED, list(todays_codes(concepts).order_by("pk").values_list(*_COPIED)))
    flag_answers(project, concepts)
    refresh_words(project, concepts, estimates)


def _places(sample: Sample, concepts: list[int]) -> list[SetConcept]:
    """Put each word into this version's set, where it stands if its last version did, or into the calibration set."""
    drawn = set(Concept.objects.in_calibration_sample().filter(pk__in=concepts).values_list("pk", flat=True))
    earlier = SetConcept.objects.filter(concept__in=concepts, norm_set__kind=Source.Kind.SAMPLE, superseded=False)
    stood = set(earlier.filter(Q(stands=True) | Q(chosen=True)).values_list("concept", flat=True))
    earlier.update(superseded=True, chosen=False)
    places = SetConcept.objects.bulk_create(
        SetConcept(norm_set=sample.norm_set, concept_id=pk, chosen=pk in stood) for pk in concepts if pk not in drawn
    )
    for pk in drawn:
        places.append(calibration_set(sample.project_id).listed_concepts.get_or_create(concept_id=pk)[0])
    return places
