"""A project's records as the report's statistics want them. Call these inside `snapshot_read`."""

import hashlib

import numpy as np
from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotation.coding.samples.frequencies import published_codes
from annotation.models import SampleWord
from annotation.tasks.verifying.question_counts import judged_for_a_block
from norms.measures.fitness.inputs import CodedLists, Group, GroupedNorms, Recollection, Word
from norms.measures.fitness.report import Fitness, assess
from norms.measures.pairs import pair_array
from norms.models import Entry, Origin, Project, SetConcept
from norms.progress import Progress, silent
from norms.project_measures import true_pairs
from norms.sets.calibration import collected_again, collected_pairs
from norms.version import VERSION

# Raise it when a figure's definition or the shape of `Fitness` changes, so that no kept report is read.
FORMAT = 2
_PRIME = 1_000_003


def calculate(project: Project, progress: Progress = silent) -> Fitness:
    """Leave out what blocks asked: they choose the doubtful cells of some words, old and new alike."""
    progress("Reading the norms", 0, 0)
    words, waiting = _words(project)
    return assess(
        GroupedNorms(words, true_pairs(project, without=judged_for_a_block())),
        waiting=waiting,
        again=_recollection(project),
        lists=_coded_lists(project),
        ratings=dict(project.similarity_ratings.order_by("name").values_list("name", "pairs")),
        progress=progress,
    )


def fingerprint(project: Project) -> str:
    """It changes with anything that a figure depends on, and takes a small part of the time of `calculate`."""
    sampled = SampleWord.objects.filter(sample__project=project, is_current=True)
    state = [
        (FORMAT, VERSION, project.created_at.timestamp()),
        _checksums(Entry.objects.filter(concept__project=project)),
        _checksums(collected_again(project.concepts.in_calibration_sample())),
        _rows(project.concepts.all(), "label", "added", "withdrawn"),
        _rows(project.concepts.in_calibration_sample()),
        _rows(project.features.all(), "type", "merged_into"),
        _rows(SetConcept.objects.filter(norm_set__project=project), "listers", "stands"),
        _rows(sampled, "codes", "coverage", "awaits_recount"),
        _rows(project.similarity_ratings.all()),
    ]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _checksums(entries: QuerySet) -> list[float | None]:
    """A row's pair and frequency never change: it is deleted and made anew, with a higher id. Only a verdict turns."""
    scattered = F("pk") % _PRIME * (F("pk") % _PRIME) % _PRIME
    true = Sum(scattered, filter=Q(is_true=True), output_field=BigIntegerField())
    return list(entries.aggregate(count=Count("pk"), ids=Sum("pk"), true=true).values())


def _rows(rows: QuerySet, *fields: str) -> list[tuple]:
    return list(rows.order_by("pk").values_list("pk", *fields))


def _words(project: Project) -> tuple[list[Word], int]:
    """And the number of new words that nobody has listed or judged anything for."""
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
    drawn = project.concepts.in_calibration_sample()
    if not drawn.exists():
        return None
    pairs, types = collected_pairs(drawn), dict(project.features.values_list("pk", "type"))
    return Recollection(
        pairs=pair_array(
            (pair.concept, pair.feature, pair.standard_frequency, pair.origin == Origin.LISTED, types[pair.feature])
            for pair in pairs
            if pair.is_true
        ),
        listed=set(SampleWord.objects.current(project).filter(concept__in=drawn).values_list("concept", flat=True)),
        verified={pair.concept for pair in pairs if pair.origin == Origin.VERIFIED},
    )


def _coded_lists(project: Project) -> CodedLists | None:
    kept = Coalesce("feature__merged_into_id", "feature_id", -1, output_field=BigIntegerField())
    codes = published_codes(SampleWord.objects.current(project).values("concept"))
    rows = codes.values_list("concept", "answer__feature_list", kept).iterator(10_000)
    columns = np.fromiter(rows, np.dtype((np.int64, 3))).reshape(-1, 3).T
    return CodedLists(*columns) if columns.size else None
