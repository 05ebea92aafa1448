from django.contrib.auth.models import User
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotation.models.rounds import Round
from annotation.rule import State, Tally
from norms.models import Concept, Feature, Project

# More answers are wanted than there are people holding the question.
FREE = Q(wanted__gt=F("held"))


class Reason(models.TextChoices):
    LIKELY = "likely", "Proposed by the model"
    UNLIKELY = "unlikely", "A low-scoring pair"
    NEW = "new", "A suggested new feature"
    SUGGESTED = "suggested", "Sent straight to verification"
    WRITE_IN = "write-in", "Written in"
    RARE = "rare", "Listed by too few people"
    BLOCK = "block", "A cell of a block"
    CHECK = "check", "A check question"


#: Of the questions that a round chooses.
RANKED_REASONS = [Reason.LIKELY, Reason.UNLIKELY, Reason.NEW]
#: Of those that raters are judged on. Checks are too easy, and a write-in is chosen by one of its raters.
QUALITY_REASONS = [reason for reason in Reason if reason not in (Reason.CHECK, Reason.WRITE_IN)]


class Proposal(models.Model):
    """A pair to ask about. Its state and counts follow from its votes, and change only under its row's lock."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals", db_index=False)
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="proposals", db_index=False)
    feature = models.ForeignKey(Feature, models.CASCADE, related_name="proposals")
    round = models.ForeignKey(Round, models.RESTRICT, null=True, related_name="proposals")
    # Set where a block's round has said which questions go together. The others are handed out by word.
    screen = models.ForeignKey(
        "annotation.PlannedScreen", models.SET_NULL, null=True, related_name="proposals", db_index=False
    )
    reason = models.CharField(max_length=10, choices=Reason, default=Reason.LIKELY)
    rank = models.PositiveIntegerField(null=True)
    score = models.FloatField(null=True)
    confidence = models.FloatField(null=True)
    because = models.JSONField(default=list)
    # The keys of the sources that suggested the pair, with spaces between: see `modelling.suggestions.sources`.
    suggested_by = models.TextField(blank=True, default="", db_default="")
    expected = models.BooleanField(null=True)

    # Copied from the design or the block, so that a later change of the rule does not reopen what this one decided.
    answers_needed = models.PositiveSmallIntegerField(default=1)
    answers_at_most = models.PositiveSmallIntegerField(default=1)
    answers_agreeing = models.PositiveSmallIntegerField(default=1, db_default=1)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    paused = models.BooleanField(default=False)
    # Its run was abandoned after it had been handed out. The row stays, paused, so that a late answer has its place.
    abandoned = models.BooleanField(default=False, db_default=False)
    wanted = models.PositiveSmallIntegerField(default=1)
    held = models.PositiveIntegerField(default=0)
    yes = models.PositiveIntegerField(default=0)
    no = models.PositiveIntegerField(default=0)
    unsure = models.PositiveIntegerField(default=0)
    ruling = models.BooleanField(null=True)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["concept", "feature"], name="proposal_once"),
            models.CheckConstraint(condition=Q(state=State.OPEN) | Q(wanted=0), name="only_open_pairs_want_answers"),
        ]
        indexes = [
            models.Index(fields=["project", "id"], condition=FREE, name="free_proposals"),
            models.Index(fields=["project", "id"], condition=FREE & Q(reason="rare"), name="free_rare_proposals"),
            models.Index(fields=["project", "state", "reason", "round"], name="proposals_by_state"),
            models.Index(fields=["screen"], condition=Q(screen__isnull=False), name="proposals_by_screen"),
        ]

    def __str__(self) -> str:
        return f"{self.concept}: {self.feature}"

    @property
    def tally(self) -> Tally:
        return Tally(self.yes, self.no, self.unsure)


class Ruling(models.Model):
    """A researcher's decision, kept beside the votes. The latest stands; one with no verdict takes it back."""

    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="rulings")
    verdict = models.BooleanField(null=True)
    note = models.CharField(max_length=500, blank=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"ruling on {self.proposal}"
