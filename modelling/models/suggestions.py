from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from norms.labels import MAX_LABEL_LENGTH, public_name
from norms.models import Concept, Job, Project
from norms.models.jobs import ACTIVE_STATES


class SuggestionSource(models.Model):
    """Who or what offered phrases. A removed one keeps its row, since proposals name it."""

    class Kind(models.TextChoices):
        FILE = "file", "File"
        PROJECT = "project", "Another project"
        LANGUAGE_MODEL = "language model", "Language model"
        BY_HAND = "by hand", "Researchers"

    project = models.ForeignKey(Project, models.CASCADE, related_name="suggestion_sources")
    kind = models.CharField(max_length=20, choices=Kind)
    name = models.CharField(max_length=255)
    # The name and SHA-256 of each file that its phrases came from.
    files = models.JSONField(default=list)
    citations = models.JSONField(default=list)
    terms = models.JSONField(default=list)
    # Whether a release may hold the pairs that were asked only because it suggested them.
    shareable = models.BooleanField(default=True, db_default=True)
    model_written = models.BooleanField(default=False, db_default=False)
    removed = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind", "name"], name="suggestion_source_once")]

    def __str__(self) -> str:
        return public_name(self.name) if self.kind == self.Kind.LANGUAGE_MODEL else self.name

    def get_absolute_url(self) -> str:
        return reverse("suggestion-source", args=[self.project.slug, self.pk])

    @property
    def key(self) -> str:
        """What model files and proposals call it."""
        return str(self.pk)


class Suggestion(models.Model):
    """A phrase that a source offers for a word: evidence, and a candidate for a question, but never an entry."""

    source = models.ForeignKey(SuggestionSource, models.CASCADE, related_name="suggestions", db_index=False)
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="suggestions")
    # Which of the source's lists for the word, from 1. Within a list, ids keep the source's order.
    sample = models.PositiveIntegerField(default=1)
    phrase = models.CharField(max_length=MAX_LABEL_LENGTH)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "concept", "sample", "phrase"], name="suggestion_once")
        ]

    def __str__(self) -> str:
        return f"{self.concept}: {self.phrase}"


class LanguageModel(models.Model):
    """The site's one endpoint. Its key is never stored: see `modelling.suggestions.endpoint`."""

    address = models.CharField(max_length=500, blank=True)
    model = models.CharField(max_length=255, blank=True)
    max_tokens = models.PositiveIntegerField(default=200)
    timeout = models.PositiveSmallIntegerField(default=120)
    at_once = models.PositiveSmallIntegerField(default=1)

    def __str__(self) -> str:
        return self.model

    @classmethod
    def of_site(cls) -> "LanguageModel":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def is_on(self) -> bool:
        return bool(self.address and self.model)


class Reply(models.Model):
    """What a language model answered, as it came. It outlives its suggestions, so that none is paid for twice."""

    class Outcome(models.TextChoices):
        COMPLETE = "complete"
        CUT_OFF = "cut off"
        EMPTY = "empty"
        REFUSED = "refused"

    source = models.ForeignKey(SuggestionSource, models.CASCADE, related_name="replies", db_index=False)
    # A digest of the word, its sense and its definition. The prompt's examples may change without a new request.
    subject = models.CharField(max_length=64)
    word = models.TextField()
    sample = models.PositiveIntegerField()
    # As the endpoint named it, which may be more exact than the name that it was asked for.
    model = models.CharField(max_length=255)
    prompt = models.JSONField()
    text = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome)
    tokens = models.PositiveBigIntegerField(default=0)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "replies"
        indexes = [models.Index(fields=["source", "subject", "sample"], name="replies_by_subject")]

    def __str__(self) -> str:
        return f"reply {self.sample} for {self.word}"


class SuggestionJob(Job):
    """Asks the site's language model for the lists that the project lacks."""

    performer = "modelling.suggestions.asking.perform_job"

    source = models.ForeignKey(SuggestionSource, models.CASCADE, related_name="jobs")
    samples = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_active_suggestion_job"
            )
        ]

    def __str__(self) -> str:
        return f"asking {self.source} for suggestions"
