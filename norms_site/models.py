"""What the REST API keeps, and the forms that were sent."""

from django.db import models
from django.utils import timezone

from modelling.models import Run
from norms.models import Job


class PredictionRequest(Job):
    """Predicting may need a text encoder, which only a worker loads."""

    job_handler = "norms_site.api.actions.predict"

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    words = models.JSONField()
    top = models.PositiveSmallIntegerField()
    new = models.BooleanField(default=False)
    result = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"prediction request {self.pk}"


class FormSubmission(models.Model):
    """A form that was sent, so that sending it again does nothing. See `resubmissions.py`."""

    key = models.CharField(max_length=64, unique=True)
    #: Encrypted, and empty until the request has finished.
    response = models.TextField(default="")
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"form submission {self.pk}"
