from django.db import models
from django.db.models import Q

from norms.labels import MAX_LABEL_LENGTH
from norms.models import Concept, Job
from norms.models.jobs import ACTIVE_STATES


class SpellingFlag(models.Model):
    """A new word that may be misspelt, or the plural of a concept, until someone corrects it or says it is right."""

    class Kind(models.TextChoices):
        MISSPELLING = "misspelling"
        PLURAL = "plural"

    concept = models.OneToOneField(Concept, models.CASCADE, related_name="spelling_flag")
    kind = models.CharField(max_length=20, choices=Kind)
    suggestion = models.CharField(max_length=MAX_LABEL_LENGTH)

    def __str__(self) -> str:
        return f"{self.concept} (perhaps {self.suggestion})"


class WordCheck(Job):
    """Finds the new words that the model is likely to serve badly."""

    job_handler = "annotation.words.poorly_served.perform_check"

    # What it was asked for: see `poorly_served.latest_checks`. Emptied when a word is corrected.
    inputs = models.JSONField(default=list)
    # The ids of the flagged concepts.
    flagged = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_word_check")
        ]

    def __str__(self) -> str:
        return f"the check of the new words of {self.project}"
