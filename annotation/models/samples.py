from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.coding import Coder, CodingSettings, Rule
from annotation.models.listing import RawAnswer
from norms.models import Concept, Feature, Job, NormSet, Project, SetConcept
from norms.models.jobs import ACTIVE_STATES


class Sample(Job):
    """One version of the coded lists, as published into the norms. The worker stores it a few words at a time."""

    job_handler = "annotation.coding.samples.publishing.store_sample"

    version = models.PositiveIntegerField()
    norm_set = models.OneToOneField(NormSet, models.CASCADE, related_name="sample")
    # The threshold, copied from `CodingSettings`.
    listers_in_30 = models.PositiveSmallIntegerField()
    least_listers = models.PositiveSmallIntegerField()
    rule = models.CharField(max_length=10, choices=Rule, default=Rule.COUNT)
    equate = models.BooleanField(default=False)
    # For estimates, the fields of `annotation.coding.samples.rules.Findings`.
    findings = models.JSONField(null=True)
    # Words that fewer people have listed are left out.
    min_listers = models.PositiveIntegerField()
    # A pair under the threshold goes to verification if this many people listed it. 0: none does.
    verify_from = models.PositiveSmallIntegerField(default=0)
    # How the codes were last proposed: the report of the `CodingJob`.
    coding = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "version"], name="sample_version_once"),
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_active_sample"),
        ]

    def __str__(self) -> str:
        return f"sample version {self.version}"

    @property
    def settings(self) -> CodingSettings:
        return CodingSettings(listers_in_30=self.listers_in_30, least_listers=self.least_listers)


class SamplePreview(Job):
    """What publishing would do, as the worker found it for a project that is too large to wait for."""

    performer = "annotation.coding.samples.preview.keep_preview"

    choices = models.JSONField()
    fingerprint = models.CharField(max_length=64, blank=True)
    figures = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"preview of the sample of {self.project}"


class SampleWordQuerySet(models.QuerySet["SampleWord"]):
    def current(self, project: Project) -> "SampleWordQuerySet":
        """Each word's latest version, without withdrawn words and those whose listers have all gone."""
        latest = self.filter(sample__project=project, is_current=True, concept__withdrawn=False)
        return latest.filter(in_set__listers__gt=0).select_related("in_set")

    def standing(self, project: Project) -> "SampleWordQuerySet":
        """Those that give their concept's listed entries."""
        return self.current(project).filter(in_set__stands=True)


class SampleWord(models.Model):
    """A word in one version. While it is current, its figures follow from its published codes that still count."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="words")
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="sample_words")
    is_current = models.BooleanField(default=True)
    # Its place in the version's set or, for a concept of the calibration sample, in that set.
    in_set = models.ForeignKey(SetConcept, models.CASCADE, related_name="+")
    awaits_recount = models.BooleanField(default=False)
    published_at = models.DateTimeField(default=timezone.now)
    # Among its listers or, for estimates, among the reference number.
    threshold = models.FloatField(default=0)
    pairs = models.PositiveIntegerField(default=0)
    coverage = models.FloatField(null=True)
    # All its codes, and those behind the pairs that reach the threshold; of each, those that a person had confirmed.
    codes = models.PositiveIntegerField(default=0)
    confirmed = models.PositiveIntegerField(default=0)
    codes_of_pairs = models.PositiveIntegerField(default=0)
    confirmed_of_pairs = models.PositiveIntegerField(default=0)

    objects = SampleWordQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sample", "concept"], name="sample_word_once"),
            models.UniqueConstraint(fields=["concept"], condition=Q(is_current=True), name="one_current_sample_word"),
        ]

    def __str__(self) -> str:
        return str(self.concept)

    @property
    def listers(self) -> int:
        return self.in_set.listers or 0

    @property
    def stands(self) -> bool:
        return self.in_set.stands

    @property
    def share_confirmed(self) -> float | None:
        """Of the codes behind its pairs."""
        return self.confirmed_of_pairs / self.codes_of_pairs if self.codes_of_pairs else None


class PublishedCode(models.Model):
    """A code as it stood when its word was last published, so that later coding changes nothing in the norms."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="published_codes")
    answer = models.ForeignKey(RawAnswer, models.CASCADE, related_name="published_codes")
    text = models.TextField()
    feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")  # none: discarded
    coder = models.ForeignKey(Coder, models.RESTRICT, null=True, related_name="+", db_index=False)
    chosen_by_model = models.BooleanField()
    is_confirmed = models.BooleanField()
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    def __str__(self) -> str:
        return self.text


class AnswerReview(models.Model):
    """Whether an answer that may name a person can leave the lab."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CLEARED = "cleared"
        WITHHELD = "withheld"

    HELD_BACK = (State.WAITING, State.WITHHELD)

    answer = models.OneToOneField(RawAnswer, models.CASCADE, related_name="review")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    # Why it was picked out. Empty for one that an admin found.
    reason = models.CharField(max_length=30, blank=True)
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    def __str__(self) -> str:
        return f"review of answer {self.answer_id}"


class SampleRecount(Job):
    """Brings the rows of the published words that await it into line with their codes."""

    job_handler = "annotation.coding.samples.recounts.perform_recount"

    def __str__(self) -> str:
        return f"recount of the sample of {self.project}"
