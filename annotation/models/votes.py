from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.assignments import Assignment
from annotation.models.designs import Design
from annotation.models.pictures import picture_index, shown_picture
from annotation.models.proposals import Proposal
from annotation.models.raters import Rater
from annotation.rule import Answer, VoteStatus
from norms.erasure import Deleted, Kept
from norms.labels import MAX_LABEL_LENGTH
from norms.models import Concept, Feature, Job
from norms.models.jobs import ACTIVE_STATES


class Question(models.Model):
    """A proposal as one rater was shown it."""

    class State(models.TextChoices):
        HELD = "held"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        LAPSED = "lapsed"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="questions")
    proposal = models.ForeignKey(Proposal, models.RESTRICT, related_name="questions", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="questions", db_index=False)
    wording = models.TextField()
    picture = shown_picture()
    state = models.CharField(max_length=10, choices=State, default=State.HELD)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["proposal", "rater"], condition=~Q(state="lapsed"), name="asked_once")
        ]
        indexes = [
            models.Index(fields=["proposal", "rater"], name="questions_by_pair"),
            models.Index(fields=["rater", "state"], name="questions_by_rater"),
            picture_index("questions_by_picture"),
        ]

    def __str__(self) -> str:
        return self.wording


class VoteQuerySet(models.QuerySet["Vote"]):
    def in_force(self) -> "VoteQuerySet":
        """Each person's latest answer to each pair, unless they took it back."""
        return self.filter(current=True).exclude(answer=Answer.UNDO)

    def of_active_words(self) -> "VoteQuerySet":
        """A withdrawn word's votes keep their status, so that restoring it brings its verdicts back as they were."""
        return self.filter(proposal__concept__withdrawn=False)

    def counted(self) -> "VoteQuerySet":
        """The votes behind the verdicts in the norms."""
        return self.of_active_words().filter(status=VoteStatus.COUNTED)


class Vote(models.Model):
    """Append-only: a change of mind or an undo is a new vote that supersedes the last."""

    proposal = models.ForeignKey(Proposal, models.RESTRICT, related_name="votes")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="votes")
    answer = models.CharField(max_length=10, choices=Answer)
    wording = models.TextField()
    picture = shown_picture()
    # The version that the rater answered under. Empty where that was not recorded, as in 0.1.0.
    design = models.ForeignKey(Design, models.RESTRICT, null=True, related_name="votes", db_index=False)
    milliseconds = models.PositiveIntegerField(null=True)
    # Made by the browser for each answer, so that one sent twice is stored once.
    token = models.UUIDField(unique=True)
    current = models.BooleanField(default=True)
    # From `rule.vote_statuses`. It changes only with the pair's tally, under the proposal's lock.
    status = models.CharField(max_length=12, choices=VoteStatus, default=VoteStatus.COUNTED)
    at = models.DateTimeField(default=timezone.now)

    erasure = Deleted("rater")

    objects = VoteQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["proposal", "rater"], condition=Q(current=True), name="one_current_vote")
        ]
        indexes = [picture_index("votes_by_picture")]

    def __str__(self) -> str:
        return f"{self.wording}: {self.answer}"


class WriteIn(models.Model):
    """A feature that a rater missed. It waits for a researcher."""

    class State(models.TextChoices):
        WAITING = "waiting"
        MAPPED = "mapped"
        DECLINED = "declined"

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="write_ins")
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="write_ins")
    text = models.CharField(max_length=MAX_LABEL_LENGTH)
    design = models.ForeignKey(Design, models.RESTRICT, null=True, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    erasure = Deleted("rater")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rater", "concept", "text"], name="write_in_once")]

    def __str__(self) -> str:
        return self.text


class Assessment(Job):
    """The quality figures of a project with too many votes to count while its page loads."""

    job_handler = "annotation.tasks.verifying.quality.summary.assess"

    report = models.JSONField(default=dict)

    erasure = Deleted(lambda rater: Q(project=rater.project_id))

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_assessment")
        ]

    def __str__(self) -> str:
        return f"assessment of {self.project}"


class Recount(Job):
    """Brings many pairs into line with a new rule or, where it names a rater, with their exclusion or return."""

    job_handler = "annotation.tasks.verifying.recounts.perform_recount"

    rater = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="+")

    erasure = Kept("It only names whose votes to count again.")

    def __str__(self) -> str:
        return f"recount of {self.project}"
