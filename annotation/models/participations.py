"""A person’s part in a study link, and their replies to its attention checks."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.designs import Design
from annotation.models.raters import Rater, Recruiter, Study
from norms.erasure import Blanked, Deleted


class Participation(models.Model):
    """One person's part in one study link: what they agreed to, how far they came, and the IDs that they are paid by.

    Their answers belong to their `Rater`, which is the same on every link of a project.
    """

    class State(models.TextChoices):
        """Only `annotation.work.standing` writes one."""

        STARTED = "started"
        AT_CHECK = "at check"  # an attention check comes before their next word
        AT_LAST_CHECKS = "at last checks"  # they get no more words, and have attention checks left
        FINISHED = "finished"
        SCREENED_OUT = "screened out"
        EXCLUDED = "excluded"  # before they had finished
        WITHDRAWN = "withdrawn"  # likewise

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="participations", db_index=False)
    study = models.ForeignKey(Study, models.RESTRICT, related_name="participations")
    state = models.CharField(max_length=15, choices=State, default=State.STARTED)
    # An ID means something only to the recruiter that gave it, and a link's recruiter can be changed.
    recruiter = models.CharField(max_length=10, choices=Recruiter, default=Recruiter.PROLIFIC)
    participant_id = models.CharField(max_length=100, blank=True, db_index=True)
    submission_id = models.CharField(max_length=100, blank=True)
    recruiter_study_id = models.CharField(max_length=100, blank=True)
    # A keyed hash of an ID that has been deleted, by which the person is known if they come again.
    id_digest = models.CharField(max_length=64, blank=True, db_index=True)
    # The version that they consented under. Empty where that was not recorded.
    design = models.ForeignKey(Design, models.RESTRICT, null=True, related_name="+", db_index=False)
    consent_text = models.TextField(blank=True)
    # The background question whose screening rule they did not meet.
    screened_by = models.TextField(blank=True)
    # The number of its `attention_checks`, kept here so that handing out a word need not count them.
    checks_answered = models.PositiveSmallIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    # Their IDs go too, unless they keep them to be paid: see `workflows.participants`.
    erasure = Blanked("rater", {"consent_text": "", "screened_by": ""})

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "study"], name="takes_part_once"),
            models.CheckConstraint(
                condition=Q(state="finished") | Q(finished_at=None), name="only_finished_has_an_end"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.rater} in {self.study}"

    @property
    def has_ended(self) -> bool:
        return self.state not in UNDER_WAY

    @property
    def is_at_check(self) -> bool:
        return self.state in (self.State.AT_CHECK, self.State.AT_LAST_CHECKS)

    @property
    def minutes(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() / 60 if self.finished_at else None

    def is_check_due(self, words_taken: int) -> bool:
        position = self.checks_answered
        return position < self.study.attention_checks and words_taken >= self.study.words_before_check(position)


UNDER_WAY = [Participation.State.STARTED, Participation.State.AT_CHECK, Participation.State.AT_LAST_CHECKS]
NO_IDS = {"participant_id": "", "submission_id": "", "recruiter_study_id": ""}


class AttentionCheck(models.Model):
    """One person's reply to an instructed or a nonsensical item."""

    class Kind(models.TextChoices):
        INSTRUCTED = "instructed"
        NONSENSICAL = "nonsensical"

    participation = models.ForeignKey(Participation, models.CASCADE, related_name="attention_checks", db_index=False)
    position = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=15, choices=Kind)
    wording = models.TextField()
    reply = models.TextField()
    passed = models.BooleanField()
    at = models.DateTimeField(default=timezone.now)

    erasure = Deleted("participation__rater")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participation", "position"], name="attention_check_once")]

    def __str__(self) -> str:
        return self.wording
