from django.db import models
from django.db.models import Q
from django.utils import timezone

from modelling.models import Run
from norms.models import Feature, Job
from norms.models.entries import ConceptQuerySet
from norms.models.jobs import ACTIVE_STATES


class Round(Job):
    """One batch of proposals, made by one run. It gets its number at its commit point: see `rounds.storing`."""

    class Scope(models.TextChoices):
        ADDED = "added", "New words"
        LISTED = "listed", "Concepts already in the norms, to fill their gaps"
        ALL = "all", "Both"
        CHOSEN = "chosen", "Words that I choose"

    class Order(models.TextChoices):
        CONFIDENT = "confident", "Most confident first"
        INFORMATIVE = "informative", "Most informative first"
        DISTINGUISHING = "distinguishing", "Those that tell a word from its neighbours"

    job_handler = "annotation.tasks.verifying.rounds.proposing.propose"

    run = models.ForeignKey(Run, models.RESTRICT, related_name="rounds")
    number = models.PositiveIntegerField(null=True)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.ADDED)
    per_word = models.PositiveSmallIntegerField(default=12)
    min_confidence = models.FloatField(default=0)
    order = models.CharField(max_length=20, choices=Order, default=Order.CONFIDENT)
    # The concepts' ids, for the scope "chosen".
    words = models.JSONField(default=list)
    # If set, rounds follow one another until each word has so many true features.
    until_true = models.PositiveSmallIntegerField(default=0)
    # Whether another round is to follow, towards that goal, once this one's questions are answered.
    goes_on = models.BooleanField(default=False)
    # If set, a word is not asked about once so many of its proposals in a row have been rejected.
    give_up_after = models.PositiveSmallIntegerField(default=20)
    # Copied from the project's setup.
    new_percent = models.PositiveSmallIntegerField(default=0)
    # Set when the round asks about this one feature, for its `per_word` likeliest words.
    feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")
    # Set when the round goes back to its run: the run that was in use until then.
    abandoned_run = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="+")
    report = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="round_number_once"),
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_active_round"),
        ]

    def __str__(self) -> str:
        return f"round {self.number}" if self.number else "the next round"

    def waits_for(self) -> Run:
        return self.run

    def concepts(self) -> ConceptQuerySet:
        # A model that was trained before a concept was drawn for calibration has learnt its imported rows.
        unlearnt = Q(calibrating=True, drawn_at__lt=self.run.created_at if self.run_id else timezone.now())
        concepts = self.project.concepts.active().filter(Q(drawn_at=None) | unlearnt)
        if self.scope == self.Scope.CHOSEN:
            return concepts.filter(pk__in=self.words)
        if self.scope == self.Scope.LISTED:
            return concepts.filter(added=False, drawn_at=None)
        return concepts if self.scope == self.Scope.ALL else concepts.treated_as_new()


class RoundBatch(models.Model):
    """Some words' share of a round, chosen but not yet stored as proposals."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="batches")
    # For each word: its id, and whether the model chose for it, so that its unseen questions are replaced.
    concepts = models.JSONField(default=list)
    questions = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"a batch of {self.round}"
