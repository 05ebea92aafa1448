"""Studies that were exported for another host, and how much of their results has been read."""

import secrets

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.models.designs import Design
from annotation.models.pictures import picture_index, shown_picture
from annotation.models.proposals import Proposal
from annotation.models.raters import Rater, Study
from norms.erasure import Kept
from norms.models import Concept, Feature, Project


def new_export_code() -> str:
    """Make a code that starts with letters, so that no spreadsheet takes it for a number."""
    return f"ns{secrets.token_hex(6)}"


class OfflineExport(models.Model):
    """A study link's waiting work, dealt into lists to be answered on another host. Its lists never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="offline_exports")
    study = models.ForeignKey(Study, models.CASCADE, related_name="offline_exports")
    design = models.ForeignKey(Design, models.RESTRICT, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    # In every row of its results.
    code = models.CharField(max_length=20, default=new_export_code)
    lists = models.PositiveIntegerField()
    people_each = models.PositiveIntegerField()
    # For each attention check, how many words come before it.
    attention_checks = models.JSONField(default=list)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    freed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="offline_export_number_once")]

    def __str__(self) -> str:
        return f"offline export {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("offline-export", args=[self.project.slug, self.number])

    @property
    def people(self) -> int:
        return self.lists * self.people_each


class OfflineScreen(models.Model):
    """One word of one list, as it is shown. A block’s screen may be of one feature instead."""

    export = models.ForeignKey(OfflineExport, models.CASCADE, related_name="screens", db_index=False)
    # Results name a screen by this, and a question by its row. Neither says anything of ranks or checks.
    number = models.PositiveIntegerField()
    list_number = models.PositiveIntegerField()
    concept = models.ForeignKey(Concept, models.CASCADE, null=True, related_name="offline_screens")
    feature = models.ForeignKey(Feature, models.CASCADE, null=True, related_name="+")
    heading = models.TextField()
    definition = models.TextField(blank=True)
    kind = models.CharField(max_length=15, blank=True)  # the word's, when it was exported
    picture = shown_picture()
    # In a listing study: its share of `ListingWord.held`.
    held = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = "exported word"
        constraints = [
            models.UniqueConstraint(fields=["export", "number"], name="offline_screen_once"),
            models.CheckConstraint(condition=Q(concept=None) ^ Q(feature=None), name="word_or_feature"),
        ]
        indexes = [picture_index("offline_screens_by_picture")]

    def __str__(self) -> str:
        return self.heading


class OfflineQuestion(models.Model):
    """A proposal as an export words it. It goes with a written-in pair that is erased."""

    screen = models.ForeignKey(OfflineScreen, models.CASCADE, related_name="questions", db_index=False)
    row = models.PositiveSmallIntegerField()
    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="offline_questions")
    text = models.TextField()
    wording = models.TextField()
    # The model's opinion, where the design shows it. On a screen about one feature, the word's definition.
    note = models.TextField(blank=True)
    # Its share of `Proposal.held`. It changes only under the proposal's lock.
    held = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = "exported question"
        constraints = [models.UniqueConstraint(fields=["screen", "row"], name="offline_question_once")]

    def __str__(self) -> str:
        return self.wording


class OfflineResult(models.Model):
    """How much of one session has been read. It outlives an erasure, so that the same file brings nobody back."""

    class Tool(models.TextChoices):
        JSPSYCH = "jspsych", "jsPsych"
        QUALTRICS = "qualtrics", "Qualtrics"

    export = models.ForeignKey(OfflineExport, models.CASCADE, related_name="results", db_index=False)
    # Of the session's name in the files, which would lead back to the person.
    digest = models.CharField(max_length=64)
    tool = models.CharField(max_length=10, choices=Tool)
    # Empty where nothing of the session was stored, as for someone who did not consent.
    rater = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="offline_results")
    screens = models.JSONField(default=list)
    is_finished = models.BooleanField(default=False)
    file_sha256 = models.CharField(max_length=64)
    read_at = models.DateTimeField(default=timezone.now)

    erasure = Kept("It holds no ID or answer, and keeps the same file from bringing the person back.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["export", "digest"], name="offline_result_once"),
            models.CheckConstraint(condition=Q(is_finished=False) | ~Q(rater=None), name="only_raters_finish"),
        ]

    def __str__(self) -> str:
        return f"a result of {self.export}"
