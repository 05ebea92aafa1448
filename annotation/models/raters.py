"""Study links, and the people who answer."""

import secrets
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.models.designs import Design, between
from annotation.task_table import DEFAULT_TASK, task_choices, task_named
from norms.erasure import Blanked
from norms.models import Project, Source
from norms.models.projects import new_token

if TYPE_CHECKING:
    from annotation.models.participations import Participation
    from annotation.work.tasks import Task

MAX_ATTENTION_CHECKS = 4
MAX_PARTICIPANTS = 100_000
LOWEST_TARGET_PRECISION = 0.5


def new_completion_code() -> str:
    return secrets.token_hex(4).upper()


def new_pseudonym() -> str:
    return f"rater-{secrets.token_hex(4)}"


class Recruiter(models.TextChoices):
    PROLIFIC = "prolific", "Prolific"
    SONA = "sona", "SONA"
    CONNECT = "connect", "CloudResearch Connect"
    OTHER = "other", "Another, or none"
    # It has closed, and no link can be opened for it. Those whom it sent are still described by its name.
    MTURK = "mturk", "Mechanical Turk"


class Study(models.Model):
    """A link that lets people answer without an account."""

    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=100)
    token = models.CharField(max_length=50, unique=True, default=new_token)
    task = models.CharField(max_length=10, choices=task_choices, default=DEFAULT_TASK)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    words_each = models.PositiveSmallIntegerField(default=10, validators=between(1, 1000))
    max_participants = models.PositiveIntegerField(default=100, validators=between(1, MAX_PARTICIPANTS))
    # A listing link goes on past the lists that were asked for, until each word has this precision.
    target_precision = models.FloatField(null=True, blank=True, validators=between(LOWEST_TARGET_PRECISION, 1))
    # A link of 0.2.0 may instead stop asking about a word whose coverage has reached this percentage.
    stop_at_coverage = models.PositiveSmallIntegerField(null=True, blank=True, validators=between(50, 99))
    completion_code = models.CharField(max_length=50, default=new_completion_code)
    recruiter = models.CharField(max_length=10, choices=Recruiter, default=Recruiter.PROLIFIC)
    # Only for `Recruiter.OTHER`: the names of the others' parameters are fixed.
    id_parameter = models.CharField(max_length=50, blank=True)
    # Where people go at each ending. "{id}" stands for their ID.
    return_url = models.CharField(max_length=1000, blank=True)
    screened_out_url = models.CharField(max_length=1000, blank=True)
    declined_url = models.CharField(max_length=1000, blank=True)
    attention_checks = models.PositiveSmallIntegerField(default=0, validators=between(0, MAX_ATTENTION_CHECKS))
    hourly_rate = models.FloatField(null=True, blank=True, validators=between(0, 1_000_000))
    # How many people pressed "I do not consent".
    declined = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.project.slug, self.pk])

    @property
    def design(self) -> Design:
        return Design.of(self.project_id, self.task)

    @property
    def its_task(self) -> "Task":
        return task_named(self.task)

    def words_before_check(self, position: int) -> int:
        """Count the words before an attention check. Checks are spread evenly, and none comes first."""
        return max(1, (position + 1) * self.words_each // (self.attention_checks + 1))


class Rater(models.Model):
    """Someone who answers in one project: a member, a study's participant, or someone named in an imported file."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="raters")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # The link that they first came by. Each link that they follow has a `Participation`.
    study = models.ForeignKey(Study, models.RESTRICT, null=True, related_name="+")
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="raters")
    imported_id = models.CharField(max_length=300, blank=True)
    pseudonym = models.CharField(max_length=20, default=new_pseudonym)
    consent_text = models.TextField(blank=True)
    background = models.JSONField(default=dict)
    # The names of the tasks whose practice they have done.
    practised = models.JSONField(default=list)
    # The keys of the words whose features they were shown as examples, and which they must not list.
    examples_seen = models.JSONField(default=list)
    excluded = models.BooleanField(default=False)
    exclusion_reason = models.CharField(max_length=500, blank=True)
    withdrawn = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    erasure = Blanked("pk", {"background": {}, "consent_text": "", "imported_id": "", "examples_seen": []})

    # In a request on a study link, their part in that link.
    participation: "Participation | None" = None

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="member_rates_once"),
            models.UniqueConstraint(fields=["project", "pseudonym"], name="pseudonym_once"),
            models.CheckConstraint(
                condition=(Q(user=None) ^ Q(study=None)) & Q(source=None)
                | Q(user=None, study=None, source__isnull=False),
                name="member_participant_or_imported",
            ),
            models.CheckConstraint(condition=Q(excluded=False) | ~Q(exclusion_reason=""), name="exclusion_has_reason"),
        ]

    def __str__(self) -> str:
        return self.user.username if self.user else self.pseudonym

    def get_absolute_url(self) -> str:
        return reverse("rater", args=[self.project.slug, self.pk])

    @property
    def link(self) -> Study | None:
        """Return the study link that this request came by."""
        return self.participation.study if self.participation else None

    @property
    def has_ended(self) -> bool:
        return bool(self.participation and self.participation.has_ended)
