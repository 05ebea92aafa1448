from django.db import models
from django.utils import timezone

from norms.models import Project


class LanguageModel(models.Model):
    """The site's one endpoint. Its key is never stored: see `modelling.language_model.endpoint`."""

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
    """What a language model answered, as it came. It outlives what was made of it, so that none is paid for twice.

    A batch whose prompts quote participants must have their replies deleted when a person is erased, as coding does.
    """

    class Outcome(models.TextChoices):
        COMPLETE = "complete"
        CUT_OFF = "cut off"
        # It ended before it said anything of use. This is the only kind that a later job asks for again.
        EMPTY = "empty"
        REFUSED = "refused"
        UNUSABLE = "unusable"

    project = models.ForeignKey(Project, models.CASCADE, related_name="replies", db_index=False)
    # These four identify a prompt: see `modelling.language_model.batches`.
    purpose = models.CharField(max_length=30)
    asked_model = models.CharField(max_length=255)
    subject = models.CharField(max_length=64)
    sample = models.PositiveIntegerField()
    title = models.TextField()
    # As the endpoint named it, which may be more exact than the name that it was asked for.
    model = models.CharField(max_length=255)
    prompt = models.JSONField()
    text = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome)
    tokens = models.PositiveBigIntegerField(default=0)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "replies"
        indexes = [models.Index(fields=["project", "purpose", "subject"], name="replies_by_purpose")]

    def __str__(self) -> str:
        return f"reply {self.sample} for {self.title}"

    @property
    def is_cut_off(self) -> bool:
        return self.outcome == self.Outcome.CUT_OFF
