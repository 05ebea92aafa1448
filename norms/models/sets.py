from typing import ClassVar

from django.db import models
from django.db.models import Q

from norms.labels import MAX_LABEL_LENGTH
from norms.models.entries import Concept, Feature, Origin
from norms.models.sources import Source


class NormSet(Source):
    """One study's rows, whole: a file, a version of the published sample, or the calibration sample."""

    # The first file of the same study, where this one is a later part or wave of it. Their rows stand together.
    continues = models.ForeignKey("self", models.SET_NULL, null=True, related_name="continuations")
    # Normsmith 0.2.0 and earlier stored only those rows of a file that the project lacked.
    is_partial = models.BooleanField(default=False)

    objects: ClassVar[models.Manager["NormSet"]] = models.Manager()  # type: ignore[assignment]

    @property
    def study_id(self) -> int:
        return self.continues_id or self.pk


class SetConcept(models.Model):
    """A concept that a set lists features for."""

    norm_set = models.ForeignKey(NormSet, models.CASCADE, related_name="listed_concepts", db_index=False)
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="in_sets")
    # How many people listed it. Empty where a file does not say.
    listers = models.PositiveIntegerField(null=True)
    # The number of people that its rows' estimates are for. Empty where it has none.
    reference_listers = models.PositiveIntegerField(null=True)
    # Whether it stands in place of the concept's oldest set.
    chosen = models.BooleanField(default=False)
    # Whether a later version of the sample has the word.
    superseded = models.BooleanField(default=False)
    # Whether its rows are the concept's listed entries. It is derived with them.
    stands = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["norm_set", "concept"], name="set_concept_once")]

    def __str__(self) -> str:
        return f"{self.concept} in {self.norm_set}"


class Observation(models.Model):
    """What one set says of one pair, under the feature that the set named. A file's never changes.

    One with no set is a verdict that was reached in the project, and follows its votes.
    """

    norm_set = models.ForeignKey(NormSet, models.CASCADE, null=True, related_name="observations")
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="observations", db_index=False)
    feature = models.ForeignKey(Feature, models.CASCADE, related_name="observations")
    origin = models.CharField(max_length=8, choices=Origin)
    is_true = models.BooleanField(default=True)
    frequency = models.FloatField(null=True)
    # How many of its concept's `reference_listers` would have listed it, with a 95% interval.
    estimate = models.FloatField(null=True)
    estimate_low = models.PositiveIntegerField(null=True)
    estimate_high = models.PositiveIntegerField(null=True)
    line = models.PositiveIntegerField(null=True)
    # The feature's type in this row, where it differs from the feature's own: six of McRae's have two.
    type = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, default="")
    extra = models.JSONField(null=True)
    yes = models.PositiveIntegerField(null=True)
    no = models.PositiveIntegerField(null=True)
    unsure = models.PositiveIntegerField(null=True)
    round = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["concept", "feature", "origin", "norm_set"], name="observation_once"),
            models.UniqueConstraint(fields=["concept", "feature"], condition=Q(norm_set=None), name="verdict_once"),
            models.CheckConstraint(
                condition=Q(origin="listed", is_true=True, norm_set__isnull=False)
                | Q(origin="verified", frequency=None),
                name="listed_is_true_and_verified_has_no_frequency",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.concept}: {self.feature}"
