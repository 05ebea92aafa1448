from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from django.db import models
from django.db.models import Min, Q
from django.urls import reverse
from django.utils.text import capfirst

from modelling.evaluation.holdout import Change, change_between
from modelling.predictors import DEFAULT_MODEL
from modelling.predictors.ranking import NEW_SHARE
from modelling.spaces import DEFAULT_SPACE
from norms.erasure import Kept
from norms.models import Job, Project
from norms.models.jobs import ACTIVE_STATES

SAMPLE_WORDS, SAMPLE_DEPTH = 100, 50


def confidence_sample_from(confidences: Iterable[Sequence[float]]) -> list[list[int]]:
    return [[int(100 * one) for one in word[:SAMPLE_DEPTH]] for word in islice(confidences, SAMPLE_WORDS)]


class Run(Job):
    """One training of one model on one snapshot of the norms."""

    job_handler = "modelling.runs.actions.train"
    keeps_the_norms = True

    number = models.PositiveIntegerField()
    model = models.CharField(max_length=50)
    settings = models.JSONField(default=dict)
    space = models.CharField(max_length=1000)
    snapshot_hash = models.CharField(max_length=64, blank=True)
    losses = models.JSONField(default=list)
    metrics = models.JSONField(default=dict)
    weights = models.FileField(upload_to="models", blank=True)
    # The run that was in use when this one began, and that it is compared with.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # For a sample of words, the confidence in percent of their best proposals: enough to size a round in advance.
    confidence_sample = models.JSONField(default=list)

    erasure = Kept("A model holds what it learnt from the norms, and no one person’s answers.")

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

    @cached_property
    def title(self) -> str:
        """People know a run by the round that it was trained for."""
        number = self.rounds.aggregate(first=Min("number"))["first"]
        return f"round {number}’s model" if number else "an unused model"

    @property
    def held_out(self) -> dict[str, Any]:
        """Return the fields of `evaluation.holdout.HeldOut`, or nothing if the norms were too small to hold any out."""
        return self.metrics.get("held_out", {})

    @property
    def pending_check(self) -> "HeldOutCheck | None":
        """Return the held-out check, while it is still to come."""
        check = getattr(self, "held_out_check", None)
        return check if check and check.is_active else None

    @cached_property
    def change(self) -> Change | None:
        before = self.previous.held_out if self.previous else {}
        return change_between(before.get("by_concept", {}), self.held_out.get("by_concept", {}))

    def warnings(self) -> list[str]:
        found = []
        if self.previous and self.change and self.change.points < 0:
            weight = "more than chance explains" if self.change.beyond_chance else "which may be chance"
            found.append(
                f"{capfirst(self.title)} is worse than {self.previous.title} on the same held-out concepts: "
                f"{self.change.after:.1f}% against {self.change.before:.1f}%, {weight}."
            )
        if self.held_out and self.held_out["overlap"] < self.held_out["baseline"]:
            found.append(f"{capfirst(self.title)} is worse than offering every word the commonest features.")
        return found


class HeldOutCheck(Job):
    """Measures a run's accuracy after its model is ready, so that the first questions need not wait for it."""

    job_handler = "modelling.runs.checks.perform_check"

    run = models.OneToOneField(Run, models.CASCADE, related_name="held_out_check")

    def __str__(self) -> str:
        return f"the held-out check of {self.run}"


def default_model() -> str:
    return DEFAULT_MODEL


class Setup(models.Model):
    """How a project's next run is to be trained, and which run is in use."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    model = models.CharField(max_length=50, default=default_model)
    settings = models.JSONField(default=dict)
    space = models.CharField(max_length=1000, default=DEFAULT_SPACE)
    space_is_chosen = models.BooleanField(default=False)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # The share of each word's questions that may go to suggested features which the norms lack.
    new_percent = models.PositiveSmallIntegerField(default=round(100 * NEW_SHARE))

    def __str__(self) -> str:
        return f"{self.model} on {self.space}"

    @property
    def has_default_space(self) -> bool:
        """Whether the project has the English vectors only because nobody has chosen any."""
        return self.space == DEFAULT_SPACE and not self.space_is_chosen

    @classmethod
    def of(cls, project: Project) -> "Setup":
        return cls.objects.select_related("run").get_or_create(project=project)[0]


class Simulation(Job):
    """A study played through with simulated raters. It changes nothing in the project."""

    job_handler = "modelling.simulations.actions.simulate"

    model_names = models.JSONField(default=list)
    settings = models.JSONField(default=dict)
    space = models.CharField(max_length=1000)
    plan = models.JSONField(default=dict)
    outcomes = models.JSONField(default=list)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_simulation")
        ]

    def __str__(self) -> str:
        return f"simulation of {', '.join(self.model_names)}"

    def get_absolute_url(self) -> str:
        return reverse("simulation", args=[self.project.slug, self.pk])
