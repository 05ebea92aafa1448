from django.db import models
from django.db.models import Q
from django.urls import reverse

from modelling.predictors import DEFAULT_MODEL
from modelling.spaces import DEFAULT_SPACE
from norms.models import Job, Project
from norms.models.jobs import ACTIVE_STATES


class Run(Job):
    """One training of one model on one snapshot of the norms."""

    performer = "modelling.actions.training.train"

    number = models.PositiveIntegerField()
    model = models.CharField(max_length=50)
    settings = models.JSONField(default=dict)
    space = models.CharField(max_length=1000)
    snapshot_hash = models.CharField(max_length=64, blank=True)
    losses = models.JSONField(default=list)
    metrics = models.JSONField(default=dict)
    weights = models.FileField(upload_to="models", blank=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="run_number_once"),
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_active_run"),
        ]

    def __str__(self) -> str:
        return f"run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.number])


def default_model() -> str:
    return DEFAULT_MODEL


class Setup(models.Model):
    """How a project's next run is to be trained, and which run is in use."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    model = models.CharField(max_length=50, default=default_model)
    settings = models.JSONField(default=dict)
    space = models.CharField(max_length=1000, default=DEFAULT_SPACE)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.model} on {self.space}"

    @classmethod
    def of(cls, project: Project) -> "Setup":
        return cls.objects.select_related("run").get_or_create(project=project)[0]
