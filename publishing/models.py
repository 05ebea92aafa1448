import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import Q
from django.db.models.functions import Lower
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from annotation.models import Recount, Sample, SampleRecount
from norms.erasure import Kept
from norms.errors import UserError
from norms.models import Job, Project
from norms.models.jobs import ACTIVE_STATES, JobState

MAX_NAME_LENGTH = 60
MAX_NOTES_LENGTH = 5000
# A release that failed or was cancelled gives its name back.
KEEPS_ITS_NAME = Q(state__in=[*ACTIVE_STATES, JobState.DONE])
_CHANGE_IN_PARTS: list[type[Job]] = [Recount, Sample, SampleRecount]


class Release(Job):
    """A named, frozen zip of the norms. It has a file only once it is done, and that file never changes."""

    job_handler = "publishing.releases.actions.build_release"
    keeps_the_norms = True

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    notes = models.TextField(blank=True, max_length=MAX_NOTES_LENGTH)
    # Only stored releases have it. They hold imported judgements, and no row that a file lists.
    additions_only = models.BooleanField(default=False)
    collected_only = models.BooleanField(default=False)
    # The ids of the blocks that it holds.
    blocks = models.JSONField(default=list)
    file = models.FileField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.BigIntegerField(null=True)
    summary = models.JSONField(default=dict)

    erasure = Kept("A release never changes. It holds pseudonyms, and the page that erases says that it stays.")

    class Meta:
        db_table = "annotation_release"
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint("project", Lower("name"), condition=KEEPS_ITS_NAME, name="release_name_once"),
            models.CheckConstraint(
                condition=Q(state=JobState.DONE) ^ Q(file=""), name="only_whole_releases_have_files"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.project.slug, self.pk])

    def waits_for(self) -> Job | None:
        """Return any work that changes the norms a part at a time, and would be frozen half done."""
        active = (model.objects.filter(project=self.project_id, state__in=ACTIVE_STATES) for model in _CHANGE_IN_PARTS)
        return next(filter(None, (jobs.first() for jobs in active)), None)

    @property
    def extent(self) -> str:
        """The release's badge, which is empty if it holds all that may be passed on."""
        if self.collected_only:
            return "collected here only"
        return "additions only" if self.additions_only else ""

    def open(self) -> File:
        try:
            return self.file.storage.open(str(self.file.name))
        except FileNotFoundError:
            raise UserError(f"The file of the release “{self}” is gone from the server: restore a backup.") from None


def whole_releases(project: Project) -> models.QuerySet[Release]:
    return Release.objects.filter(project=project, state=JobState.DONE).select_related("project")


class PredictionFile(Job):
    """A project's latest export of predictions. The worker writes it, since a model may need the text encoder."""

    job_handler = "publishing.exports.predictions.write_predictions"

    top = models.PositiveSmallIntegerField()
    raw = models.BooleanField(default=False)
    inputs_digest = models.CharField(max_length=64, blank=True)
    file = models.FileField(blank=True)

    erasure = Kept("It holds a model’s predictions alone.")

    class Meta:
        db_table = "annotation_predictionfile"
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_prediction_file"
            )
        ]

    def __str__(self) -> str:
        return f"predictions for {self.project}"


class FitnessReport(Job):
    """The figures of the fitness report, as the worker last calculated them."""

    job_handler = "publishing.fitness.reports.keep_figures"

    # See `publishing.fitness.reading` for these two.
    format = models.PositiveSmallIntegerField(default=0)
    fingerprint = models.CharField(max_length=64, blank=True)
    figures = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_fitness_report")
        ]

    def __str__(self) -> str:
        return f"the fitness report of {self.project}"


class SimilarityRatings(models.Model):
    """A file of people's ratings of how alike pairs of words are. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="similarity_ratings")
    name = models.CharField(max_length=255)
    pairs = models.JSONField()  # two words and a rating each
    digest = models.CharField(max_length=64)  # of the pairs
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "similarity ratings"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="ratings_name_once")]

    def __str__(self) -> str:
        return self.name


@receiver(post_delete, sender=Release)
@receiver(post_delete, sender=PredictionFile)
def _delete_file(instance: Release | PredictionFile, **kwargs: Any) -> None:
    """Delete the file by a signal, so that a deleted project's releases go with it."""
    transaction.on_commit(lambda: instance.file.delete(save=False))


@contextmanager
def stored(file: IO[bytes], folder: str, extension: str) -> Iterator[str]:
    """Put a job's file in the storage, and yield its name. It is taken out again unless the block ends well."""
    name = f"{folder}/{secrets.token_hex(12)}.{extension}"
    try:
        yield default_storage.save(name, File(file))
    except BaseException:
        default_storage.delete(name)
        raise
