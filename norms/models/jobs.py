from datetime import timedelta
from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from norms.models.projects import Project

JOB_SILENCE = timedelta(seconds=settings.JOB_SILENCE_SECONDS)
WORKER_SILENCE = timedelta(seconds=6)


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE_STATES = [JobState.QUEUED, JobState.RUNNING]


class Job(models.Model):
    """Long work. This row, not the broker's message, is the record of it: see `norms.jobs`."""

    # The dotted path of the function that does the work. It is given a `norms.jobs.Attempt`.
    job_handler: ClassVar[str]
    # Whether its result holds the norms for good, so that no import before it can be taken back.
    keeps_the_norms: ClassVar[bool] = False

    project = models.ForeignKey(Project, models.CASCADE, related_name="%(class)ss")
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    stage = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # When it was last sent to the broker, while queued; its last sign of life, while running.
    heartbeat = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects: ClassVar[models.Manager[Any]] = models.Manager()

    class Meta:
        abstract = True

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def is_interrupted(self) -> bool:
        return self.state == JobState.RUNNING and self.heartbeat < timezone.now() - JOB_SILENCE

    def waits_for(self) -> "Job | None":
        """The job that must be done before this one starts."""
        return None


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    heartbeat = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def any_alive(cls) -> bool:
        return cls.objects.filter(heartbeat__gt=timezone.now() - WORKER_SILENCE).exists()
