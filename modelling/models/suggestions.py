from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from modelling.models.language_model import Reply
from norms.labels import MAX_LABEL_LENGTH, label_key, public_name
from norms.models import Concept, Job, Project
from norms.models.jobs import ACTIVE_STATES


class SuggestionSource(models.Model):
    """Who or what offered phrases. A removed one keeps its row, since proposals name it."""

    REPLY_PURPOSE = "suggestions"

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
    # The keys of the phrases that a researcher deleted, by the word's key, so that they do not come back.
    deleted_phrases = models.JSONField(default=dict)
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
        """Return what model files and proposals call it."""
        return str(self.pk)

    @property
    def replies(self) -> models.QuerySet[Reply]:
        replies = Reply.objects.filter(project=self.project_id, purpose=self.REPLY_PURPOSE, asked_model=self.name)
        return replies if self.kind == self.Kind.LANGUAGE_MODEL else replies.none()

    def has_deleted(self, word_key: str, phrase: str) -> bool:
        return word_key in self.deleted_phrases and label_key(phrase) in self.deleted_phrases[word_key]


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


class SuggestionJob(Job):
    """Asks the site's language model for the lists that the project lacks."""

    job_handler = "modelling.suggestions.asking.perform_job"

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
