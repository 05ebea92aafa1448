from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.urls import reverse

from norms.labels import MAX_LABEL_LENGTH
from norms.matrix import ConceptInfo, FeatureInfo
from norms.models.projects import Project
from norms.models.sources import Source


class ConceptQuerySet(models.QuerySet["Concept"]):
    def active(self) -> "ConceptQuerySet":
        return self.filter(withdrawn=False)

    def in_calibration_sample(self) -> "ConceptQuerySet":
        """What people say about these goes into the calibration set, and never enters the norms."""
        return self.filter(drawn_at__isnull=False)

    def calibrating(self) -> "ConceptQuerySet":
        """Those of the calibration sample that are still collected. No model or prompt may see their imported rows."""
        return self.filter(calibrating=True)

    def listed_here(self) -> "ConceptQuerySet":
        """Keep the concepts whose listed entries come from a published sample."""
        return self.filter(in_sets__stands=True, in_sets__norm_set__kind=Source.Kind.SAMPLE)

    def treated_as_new(self) -> "ConceptQuerySet":
        """For choosing what to ask about. Counts of new words go by `added`."""
        return self.filter(Q(added=True) | Q(calibrating=True))


class Concept(models.Model):
    """A word in one sense. `key` is `label_key(label)`, so that two spellings cannot make two concepts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="concepts")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    key = models.TextField()
    word = models.CharField(max_length=MAX_LABEL_LENGTH)
    sense = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    definition = models.TextField(blank=True)
    stand_in = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    # True for a new word, also once it has been listed here. False for a concept that a file lists features for.
    added = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)
    # When an imported concept was drawn for the calibration sample, and whether it is still treated as a new word.
    drawn_at = models.DateTimeField(null=True, blank=True)
    calibrating = models.BooleanField(default=False, db_default=False)
    source = models.ForeignKey(Source, models.RESTRICT, null=True, blank=True, related_name="concepts")
    extra = models.JSONField(default=dict, blank=True)

    objects = ConceptQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="concept_once"),
            models.CheckConstraint(condition=Q(added=True) | Q(withdrawn=False), name="only_added_words_withdraw"),
        ]

    def __str__(self) -> str:
        return f"{self.word} ({self.sense})" if self.sense else self.word

    def get_absolute_url(self) -> str:
        return reverse("concept", args=[self.project.slug, self.pk])

    @property
    def info(self) -> ConceptInfo:
        return ConceptInfo(self.label, self.word, self.sense, self.definition, self.stand_in)


class FeatureOrigin(models.TextChoices):
    IMPORTED = "imported"
    LISTED_HERE = "listed here"
    WRITTEN_IN = "written in"
    SUGGESTED = "suggested"


PROVISIONAL_ORIGINS = [FeatureOrigin.LISTED_HERE, FeatureOrigin.SUGGESTED]


class FeatureQuerySet(models.QuerySet["Feature"]):
    def unmerged(self) -> "FeatureQuerySet":
        return self.filter(merged_into=None)

    def in_norms(self) -> "FeatureQuerySet":
        """Leave out the features that coding or a suggestion has only put forward, until a pair with them is true."""
        kept = Coalesce(OuterRef("merged_into"), OuterRef("pk"), output_field=models.BigIntegerField())
        has_pair = Exists(Entry.objects.filter(feature=kept, is_true=True, concept__withdrawn=False))
        return self.filter(~Q(origin__in=PROVISIONAL_ORIGINS) | has_pair)

    def merged(self) -> "FeatureQuerySet":
        return self.filter(merged_into__isnull=False)

    def askable(self) -> "FeatureQuerySet":
        return self.filter(merged_into=None, retired=False)


class Feature(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="features")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    key = models.TextField()
    wording = models.TextField(max_length=2 * MAX_LABEL_LENGTH)
    type = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    origin = models.CharField(max_length=15, choices=FeatureOrigin, default=FeatureOrigin.IMPORTED)
    retired = models.BooleanField(default=False)
    # A merge is only this pointer: no observation of a file changes, so undoing it loses nothing.
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="duplicates")

    objects = FeatureQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="feature_once"),
            models.CheckConstraint(condition=~Q(merged_into=models.F("id")), name="feature_not_merged_into_itself"),
        ]

    def __str__(self) -> str:
        return self.wording

    def get_absolute_url(self) -> str:
        return reverse("feature", args=[self.project.slug, self.pk])

    @property
    def info(self) -> FeatureInfo:
        return FeatureInfo(self.label, self.wording, self.type)


class Origin(models.TextChoices):
    LISTED = "listed"
    VERIFIED = "verified"


# Filters for entries and observations. Those that have no set are verdicts that were reached in the project.
FROM_A_FILE = Q(norm_set__kind=Source.Kind.FILE)
FROM_A_SAMPLE = Q(norm_set__kind=Source.Kind.SAMPLE)


class EntryQuerySet(models.QuerySet["Entry"]):
    def current(self, project: Project) -> "EntryQuerySet":
        """Return the norms as they stand. A withdrawn word's entries wait for its return."""
        return self.filter(concept__project=project, concept__withdrawn=False)


def _observation() -> "models.ForeignKey[Any, Any]":
    """Entries are derived again whenever an observation goes, so the database need not watch over the link."""
    return models.ForeignKey(
        "norms.Observation", models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )


class Entry(models.Model):
    """One pair of the standing norms, with merges resolved. Only `norms.sets.entries` writes these.

    A row never changes: it is deleted and made anew, with a higher id.
    """

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="entries", db_index=False)
    feature = models.ForeignKey(Feature, models.CASCADE, related_name="entries")
    listing = _observation()
    judgement = _observation()
    # The rest is copied from the listing or, for a pair that nobody listed, from the judgement.
    origin = models.CharField(max_length=8, choices=Origin)
    is_true = models.BooleanField(default=True)
    frequency = models.FloatField(null=True)
    estimate = models.FloatField(null=True)
    type = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, default="")
    norm_set = models.ForeignKey("norms.NormSet", models.CASCADE, null=True, related_name="entries", db_index=False)

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["concept", "feature"], name="entry_once")]

    def __str__(self) -> str:
        return f"{self.concept}: {self.feature}"
