from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models.designs import between
from annotation.models.listing import FeatureList, RawAnswer
from annotation.models.votes import Vote, WriteIn
from norms.erasure import Blanked
from norms.measures.threshold import LOWEST_THRESHOLD, MCRAE_LISTERS, MCRAE_THRESHOLD, production_threshold
from norms.models import Concept, Feature, Job, Project, Source
from norms.models.jobs import ACTIVE_STATES


class Rule(models.TextChoices):
    """How a sample decides which listed pairs enter the norms."""

    ESTIMATE = "estimate", "Estimate what a full sample would list"
    COUNT = "count", "Count these listers only"


class CodingSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    # An ISO 639 code. Empty: chosen from the answers.
    language = models.CharField(max_length=10, blank=True)
    # A pair enters the norms if this many of every 30 listers gave it, and never with fewer than `least_listers`.
    listers_in_30 = models.PositiveSmallIntegerField(default=MCRAE_THRESHOLD, validators=between(0, MCRAE_LISTERS))
    least_listers = models.PositiveSmallIntegerField(
        default=LOWEST_THRESHOLD, validators=between(LOWEST_THRESHOLD, 1000)
    )

    rule = models.CharField(max_length=10, choices=Rule, default=Rule.ESTIMATE)
    # Whether estimates take their threshold from the words that an imported set has too.
    equate = models.BooleanField(default=True)

    class Meta:
        verbose_name_plural = "coding settings"

    def __str__(self) -> str:
        return f"{self.listers_in_30} of every {MCRAE_LISTERS} people, and at least {self.least_listers}"

    @classmethod
    def of(cls, project: Project | int) -> "CodingSettings":
        project_id = project if isinstance(project, int) else project.pk
        return cls.objects.filter(project=project_id).first() or cls(project_id=project_id)

    def threshold(self, listers: int) -> int:
        return production_threshold(listers, self.listers_in_30, self.least_listers)


class Coder(models.Model):
    """A machine that proposes codes. People's decisions name their user instead, and a machine is never a rater."""

    class Kind(models.TextChoices):
        BUILT_IN = "built-in"
        LANGUAGE_MODEL = "language model"

    project = models.ForeignKey(Project, models.CASCADE, related_name="coders")
    kind = models.CharField(max_length=20, choices=Kind)
    name = models.CharField(max_length=300)  # of its sentence encoder, or of the language model
    version = models.CharField(max_length=20)  # Normsmith's
    prompt = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.kind} ({self.name})"


class CodeQuerySet(models.QuerySet["Code"]):
    def of_counted_lists(self) -> "CodeQuerySet":
        """The codes that frequencies are counted from. A write-in's never are."""
        return self.filter(answer__feature_list__state=FeatureList.State.LISTED).exclude(
            answer__feature_list__rater__excluded=True
        )

    def with_kept_feature(self) -> models.QuerySet:
        return self.annotate(kept_feature_id=Coalesce("feature__merged_into_id", "feature_id"))

    def with_confirmation(self) -> models.QuerySet:
        """`is_confirmed`: a person has confirmed this code, or the same code for the same text of the same word."""
        same = Code.objects.filter(concept=OuterRef("concept"), text=OuterRef("text"), confirmed_at__isnull=False)
        coded = same.annotate(coded_as=Coalesce("feature_id", 0, output_field=models.BigIntegerField()))
        return self.annotate(is_confirmed=Exists(coded.filter(coded_as=Coalesce(OuterRef("feature_id"), 0))))


class Code(models.Model):
    """One part of a raw answer or a write-in, and its feature. With no feature, it is discarded or not yet coded."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="codes")
    answer = models.ForeignKey(RawAnswer, models.CASCADE, null=True, related_name="codes")
    write_in = models.ForeignKey(WriteIn, models.CASCADE, null=True, related_name="codes")
    text = models.TextField()
    feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="codes")
    # The machine that proposed it, if that is recorded, and whether its feature is still the machine's choice.
    coder = models.ForeignKey(Coder, models.RESTRICT, null=True, related_name="+", db_index=False)
    chosen_by_model = models.BooleanField(default=True)
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    confirmed_at = models.DateTimeField(null=True)
    # The yes that confirming a write-in's code added, and that undoing it takes back.
    vote = models.ForeignKey(Vote, models.SET_NULL, null=True, related_name="+")

    objects = CodeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(answer=None) ^ Q(write_in=None), name="code_of_an_answer_or_a_write_in")
        ]
        indexes = [
            models.Index(fields=["concept"], condition=Q(confirmed_at__isnull=False), name="confirmed_codes_by_word")
        ]

    def __str__(self) -> str:
        return self.text


def _renamed_from_their_answers(person: Any) -> Q:
    theirs = Q(answer__feature_list__rater=person) | Q(write_in__rater=person)
    return Q(feature__in=Code.objects.filter(theirs).values("feature"))


class CodingWord(models.Model):
    """How far a word's coding has come. Whatever changes the word's codes locks this row first."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="coding_words")
    concept = models.OneToOneField(Concept, models.CASCADE, related_name="coding")
    # Set when its lists change, and cleared once every answer has a code.
    awaits_coding = models.BooleanField(default=False)
    # Whether its `CodeGroup`s lag behind a merge, an exclusion or a change of threshold.
    awaits_recount = models.BooleanField(default=False)
    # Why the coder left it out. It is tried again when its lists change.
    failure = models.TextField(blank=True)
    # By feature id, the fields of `annotation.coding.groups.Hint`: what the coder thought of each group.
    hints = models.JSONField(default=dict)
    edited_at = models.DateTimeField(null=True)
    groups_to_check = models.PositiveIntegerField(default=0)
    groups_over_threshold = models.PositiveIntegerField(default=0)
    unchecked_codes = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.concept)


class CodeGroup(models.Model):
    """The counts of one word's codes of one feature, for pages about all words. Derived, with merges resolved."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="code_groups", db_index=False)
    feature = models.ForeignKey(Feature, models.CASCADE, related_name="code_groups")
    listers = models.PositiveIntegerField()
    codes = models.PositiveIntegerField()
    confirmed = models.PositiveIntegerField()
    # For a group in the queue: by how many listers a decision on it is expected to change the norms.
    expected_change = models.FloatField(null=True)

    keeps_features = False

    class Meta:
        constraints = [models.UniqueConstraint(fields=["concept", "feature"], name="code_group_once")]
        indexes = [
            models.Index(fields=["-expected_change"], condition=Q(expected_change__isnull=False), name="coding_queue")
        ]

    def __str__(self) -> str:
        return f"{self.concept}: {self.feature}"


class CodingStep(models.Model):
    """One action on the coding screen, kept so that it can be undone."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    # For a renaming: the feature, and the values that its changed fields had.
    feature = models.ForeignKey(Feature, models.CASCADE, null=True, related_name="renamings")
    feature_before = models.JSONField(default=dict)
    # The coder may word the feature in the old way again, and is then led to the renamed one.
    former_key = models.TextField(null=True, db_index=True)  # noqa: DJ001

    keeps_features = False
    # The old wording may have been taken from the person's answer.
    erasure = Blanked(_renamed_from_their_answers, {"feature_before": {}, "former_key": None})

    def __str__(self) -> str:
        return self.action


class CodeChange(models.Model):
    """A code as it was before a step."""

    step = models.ForeignKey(CodingStep, models.CASCADE, related_name="changes")
    code = models.ForeignKey(Code, models.CASCADE, null=True, related_name="changes")
    was_new = models.BooleanField(default=False)
    feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")
    chosen_by_model = models.BooleanField()
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    confirmed_at = models.DateTimeField(null=True)
    # In place of `code`, once splitting its answer again has removed it: the answer, and the code's other fields.
    answer = models.ForeignKey(RawAnswer, models.CASCADE, null=True, related_name="+")
    removed = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"{self.step} of {self.code}"


class CodingExample(models.Model):
    """How the lab coded an answer elsewhere. The coder follows it, and it counts towards no frequency."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="coding_examples")
    concept = models.TextField()
    text = models.TextField()
    features = models.JSONField()  # labels; none for an answer that was discarded

    def __str__(self) -> str:
        return f"{self.concept}: {self.text}"


class ExpectationFit(models.Model):
    """One fit of the model on the norms without the words that it was then asked about."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="expectation_fits")
    # The vector space and the imported sets that it rests on. It is dropped when those change.
    basis = models.TextField()
    features = models.JSONField()  # ids

    def __str__(self) -> str:
        return f"expectations of {self.project}"


class Expectation(models.Model):
    """How likely the model finds it that people list each of a fit's features for one word."""

    fit = models.ForeignKey(ExpectationFit, models.CASCADE, related_name="words")
    concept = models.OneToOneField(Concept, models.CASCADE, related_name="expectation")
    # A byte a feature: see `annotation.coding.expectations`. Empty for a word that has no vector.
    confidences = models.BinaryField()

    def __str__(self) -> str:
        return str(self.concept)


class DuplicatePair(models.Model):
    """Two features that probably say the same."""

    kept = models.ForeignKey(Feature, models.CASCADE, related_name="+")
    duplicate = models.ForeignKey(Feature, models.CASCADE, related_name="+")
    score = models.FloatField()
    is_distinct = models.BooleanField(default=False)  # as a person has decided

    keeps_features = False

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kept", "duplicate"], name="duplicate_pair_once")]

    def __str__(self) -> str:
        return f"{self.duplicate} and {self.kept}"


class DuplicateSearch(Job):
    job_handler = "annotation.coding.duplicates.search_duplicates"

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_duplicate_search"
            )
        ]

    def __str__(self) -> str:
        return f"search for duplicates in {self.project}"


class CodingJob(Job):
    """The worker proposes codes for the words that await them, or for every word that has groups to check."""

    job_handler = "annotation.coding.proposing.propose_codes"

    every_word = models.BooleanField(default=False)
    report = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_coding_job")
        ]

    def __str__(self) -> str:
        return f"coding of {self.project}"
