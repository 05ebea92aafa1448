from django.db import models
from django.db.models import Q

from annotation.models.assignments import Assignment
from annotation.models.raters import Rater
from norms.erasure import Deleted
from norms.models import Concept, Project, Source


class ListingWord(models.Model):
    """A word that people list features for. Its counts follow from its lists, and change only under its row's lock."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="listing_words")
    concept = models.OneToOneField(Concept, models.CASCADE, related_name="listing")
    # How many people are to list it. 0 for a word that is not asked, such as one whose lists were imported.
    wanted = models.PositiveIntegerField(default=0)
    listers = models.PositiveIntegerField(default=0)
    held = models.PositiveIntegerField(default=0)
    # The estimated chance that the next person's answer is a feature that someone has already given. Set by coding.
    coverage = models.FloatField(null=True)
    # About how many more people would bring it to `norms.measures.coverage.TARGET_COVERAGE`.
    listers_needed = models.PositiveIntegerField(null=True)
    # Its `modelling.estimation.directing.Tally`, which says how much its listers agree. Set by coding.
    coded_lists = models.PositiveIntegerField(default=0)
    listings = models.PositiveIntegerField(default=0)
    repeats = models.PositiveIntegerField(default=0)

    TALLY = ("coded_lists", "listings", "repeats")

    def __str__(self) -> str:
        return str(self.concept)


def list_counts(path: str = "") -> Q:
    """Return a filter for the lists that count. `path` leads to the list from another record, and ends in "__"."""
    is_kept = Q(**{f"{path}state": FeatureList.State.LISTED, f"{path}left_out": ""})
    return is_kept & (Q(**{f"{path}rater": None}) | Q(**{f"{path}rater__excluded": False}))


class FeatureListQuerySet(models.QuerySet["FeatureList"]):
    def counted(self) -> "FeatureListQuerySet":
        """Keep those that count towards a word's listers and frequencies."""
        return self.filter(list_counts())


class FeatureList(models.Model):
    """One person's answers to one word."""

    class State(models.TextChoices):
        LISTED = "listed"
        EMPTY = "empty"

    class Reason(models.TextChoices):
        """A list is left out for one of these. They are not free text, which could name the person."""

        FAST = "too fast", "too fast"
        UNTYPED = "not typed", "not typed"
        LOOKED_UP = "looked up", "looked up"
        OFF_TOPIC = "another word", "about another word or sense"
        NONSENSE = "nonsense", "nonsense"
        REPEATED = "repeated", "repeated"
        OTHER = "other", "another reason"

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="lists", db_index=False)
    # Empty for a list from a file that names no participants.
    rater = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="lists")
    state = models.CharField(max_length=15, choices=State, default=State.LISTED)
    # What they were shown. Empty for a list from a file.
    assignment = models.OneToOneField(Assignment, models.CASCADE, null=True, related_name="feature_list")
    given_at = models.DateTimeField(null=True)
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="lists")
    line = models.PositiveIntegerField(null=True)
    # The same for lists with the same answers, in any order or case.
    fingerprint = models.CharField(max_length=16, blank=True)
    characters = models.PositiveIntegerField(default=0)
    # The fields of `norms.formats.answers.TypingCounts`, each empty where it was not counted.
    milliseconds = models.PositiveIntegerField(null=True)
    untyped_answers = models.PositiveSmallIntegerField(null=True)
    tab_leaves = models.PositiveSmallIntegerField(null=True)
    # Set by the worker: whether it fits its word and, if not, the label of any word that it does fit.
    fits_word = models.BooleanField(default=True)
    better_word = models.TextField(blank=True)
    # Why a researcher has stopped this one list from counting. Empty while it counts.
    left_out = models.CharField(max_length=15, choices=Reason, blank=True)

    erasure = Deleted("rater")

    objects = FeatureListQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["concept", "rater"], name="word_listed_once"),
            models.CheckConstraint(condition=~Q(rater=None, source=None), name="list_has_a_rater_or_a_file"),
        ]

    def __str__(self) -> str:
        return f"a list for {self.concept}"


class RawAnswer(models.Model):
    """One line of a list, as it was typed. Append-only."""

    feature_list = models.ForeignKey(FeatureList, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveIntegerField()
    text = models.TextField()
    milliseconds = models.PositiveIntegerField(null=True)
    pasted = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feature_list", "position"], name="answer_position_once")]

    def __str__(self) -> str:
        return self.text


class RepeatedList(models.Model):
    """A list that a later file holds too. It passes to that file when its own is taken back."""

    feature_list = models.ForeignKey(FeatureList, models.CASCADE, related_name="repeats")
    source = models.ForeignKey(Source, models.CASCADE, related_name="repeated_lists")
    line = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.feature_list} in {self.source}"
