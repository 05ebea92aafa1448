from django.db import models

from modelling.models.runs import Run
from norms.models import Job


class Calculation(Job):
    """Something that the explorer needs and only a worker can work out.

    `key` is a hash of the kind and the inputs, so a stored result is never out of date, and deleting it loses nothing.
    """

    class Kind(models.TextChoices):
        WORD_VECTORS = "word vectors"
        CONCEPT_VECTORS = "concept vectors"
        SCORES = "scores"
        MAP = "map"

    job_handler = "modelling.explorer.calculations.calculate"

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=64)
    inputs = models.JSONField()
    result = models.BinaryField(default=bytes)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="calculation_once")]

    def __str__(self) -> str:
        return f"calculation {self.pk} ({self.kind})"
