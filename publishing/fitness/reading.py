"""A project's records as the report's statistics want them. Call these inside `snapshot_read`."""

import hashlib

import numpy as np
from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotation.coding.samples.frequencies import published_codes
from annotation.coding.samples.rules import findings_of
from annotation.models import Sample, SampleWord
from annotation.tasks.verifying.question_counts import judged_for_a_block
from modelling.estimation.classifier import classify
from norms.measures.fitness.estimation import Estimation
from norms.measures.fitness.inputs import CodedLists, Group, GroupedNorms, Recollection, Word
from norms.measures.fitness.report import Fitness, assess
from norms.measures.pairs import pair_array
from norms.models import Entry, Origin, Project, SetConcept
from norms.progress import Progress, silent
from norms.project_measures import true_pairs
from norms.sets.calibration import CollectedPair, bridge_pairs, bridge_rows, imported_pairs
from norms.sets.listers import STANDARD_LISTERS, Listers, reference_listers
from norms.version import VERSION

# Raise it when a figure's definition or the shape of `Fitness` changes, so that no kept report is read.
FORMAT = 3
_PRIME = 1_000_003


def calculate(project: Project, progress: Progress = silent) -> Fitness:
    """Leave out what blocks asked: they choose the doubtful cells of some words, old and new alike."""
    progress("Reading the norms", 0, 0)
    words, waiting = _words(project)
    listers = STANDARD_LISTERS if Listers(project).sizes_differ else reference_listers(project)
    norms = GroupedNorms(words, true_pairs(project, without=judged_for_a_block()), listers)
    progress("Training a classifier to tell new words from old", 0, 0)
    return assess(
        norms,
        waiting=waiting,
        again=_recollection(project),
        lists=_coded_lists(project),
        ratings=dict(project.similarity_ratings.order_by("name").values_list("name", "pairs")),
        estimation=_estimation(project),
        classification=classify(norms),
        progress=progress,
    )


def fingerprint(project: Project) -> str:
    """Hash everything that a figure depends on, in a small part of the time of `calculate`."""
    sampled = SampleWord.objects.filter(sample__project=project, is_current=True)
    state = [
        (FORMAT, VERSION, project.created_at.timestamp()),
        _checksums(Entry.objects.filter(concept__project=project)),
        _checksums(bridge_rows(project)),
        _rows(project.concepts.all(), "label", "added", "withdrawn"),
        _rows(project.concepts.in_calibration_sample()),
        _rows(project.features.all(), "type", "merged_into"),
        _rows(SetConcept.objects.filter(norm_set__project=project), "listers", "stands"),
        _rows(sampled, "codes", "coverage", "awaits_recount"),
        _rows(project.similarity_ratings.all()),
    ]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _checksums(entries: QuerySet) -> list[float | None]:
    """Sum the rows' ids. A changed row is made anew with a higher id, except that a verdict may turn."""
    scattered = F("pk") % _PRIME * (F("pk") % _PRIME) % _PRIME
    true = Sum(scattered, filter=Q(is_true=True), output_field=BigIntegerField())
    return list(entries.aggregate(count=Count("pk"), ids=Sum("pk"), true=true).values())


def _rows(rows: QuerySet, *fields: str) -> list[tuple]:
    return list(rows.order_by("pk").values_list("pk", *fields))


def _words(project: Project) -> tuple[list[Word], int]:
    """Return the words, and the number of new ones that nobody has listed or judged anything for."""
    entries = Entry.objects.filter(~judged_for_a_block(), concept__project=project)
    judged = set(entries.values_list("concept", flat=True).distinct())
    rows = sorted(project.concepts.active().values_list("key", "pk", "label", "added"))
    listed_here = set(project.concepts.listed_here().values_list("pk", flat=True))
    words = [
        Word(pk, label, Group.LISTED if pk in listed_here else Group.VERIFIED if added else Group.IMPORTED)
        for _, pk, label, added in rows
        if pk in listed_here or pk in judged
    ]
    return words, len(rows) - len(words)


def _recollection(project: Project) -> Recollection | None:
    drawn = set(project.concepts.in_calibration_sample().values_list("pk", flat=True))
    listed = set(SampleWord.objects.current(project).filter(concept__added=False).values_list("concept", flat=True))
    if not (drawn or listed):
        return None
    collected, types = bridge_pairs(project), dict(project.features.values_list("pk", "type"))

    def as_array(pairs: list[CollectedPair]) -> np.ndarray:
        return pair_array(
            (pair.concept, pair.feature, pair.standard_frequency, pair.origin == Origin.LISTED, types[pair.feature])
            for pair in pairs
            if pair.is_true
        )

    verified = {pair.concept for pair in collected if pair.origin == Origin.VERIFIED}
    return Recollection(as_array(collected), listed, verified, drawn, as_array(imported_pairs(listed)))


def _estimation(project: Project) -> Estimation | None:
    """Return what was found for the latest version of the sample, unless that one was counted."""
    latest = Sample.objects.filter(pk__in=SampleWord.objects.current(project).values("sample")).first()
    findings = findings_of(latest) if latest else None
    return findings.without_forecast() if findings else None


def _coded_lists(project: Project) -> CodedLists | None:
    kept = Coalesce("feature__merged_into_id", "feature_id", -1, output_field=BigIntegerField())
    codes = published_codes(SampleWord.objects.current(project).values("concept"))
    rows = codes.values_list("concept", "answer__feature_list", kept).iterator(10_000)
    columns = np.fromiter(rows, np.dtype((np.int64, 3))).reshape(-1, 3).T
    return CodedLists(*columns) if columns.size else None
