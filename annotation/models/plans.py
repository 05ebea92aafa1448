from django.db import models
from django.utils import timezone

from annotation.models.raters import Study
from norms.models import Job, Project


class ChosenRoute(models.Model):
    """The route of the plan that a project follows, so that words which are added later take it too."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    # As in `modelling.planning.routes.Route`.
    method = models.CharField(max_length=30)
    size = models.PositiveSmallIntegerField()
    # How many new words it is for, and the ids of those that it has so far.
    words = models.PositiveIntegerField()
    concept_ids = models.JSONField(default=list)
    # It takes no more words once this link is closed.
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    # For verifying: whether some of its words wait for a round to start.
    awaits_round = models.BooleanField(default=False)
    chosen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"the plan of {self.project}"


class DemoFilling(Job):
    """Takes the demo project through listing, coding, publishing and a block, with simulated people."""

    job_handler = "workflows.demo.actions.perform_filling"

    def __str__(self) -> str:
        return f"the filling of {self.project}"
