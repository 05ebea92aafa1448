"""How a task is run, in versions that never change."""

from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_noop

from annotation.rule import Answer, rule_for
from annotation.task_table import DEFAULT_TASK, task_choices, task_named
from norms.models import Project

if TYPE_CHECKING:
    from annotation.work.tasks import Task

DEFAULT_WORDING = "{A} {word} … {feature}"
DEFAULT_INSTRUCTIONS = gettext_noop(
    "You will see a word and some statements about it. Say whether each is true of the thing in general, "
    "as most people would understand the word. Go by what you know, and do not look anything up."
)
DEFAULT_CONSENT = gettext_noop(
    "In this study you judge short statements about everyday words. We keep your answers, how long they took, your "
    "replies to any background questions, and the ID that your recruitment site gave you. Answers may be published "
    "under a pseudonym; your ID is not. Taking part is voluntary, and you can stop and withdraw your data."
)
DEFAULT_PRACTICE = gettext_noop(
    "A bicycle … has wheels | yes\n"
    "A banana … is made of metal | no\n"
    "A bird … flies | yes | A few birds do not, but it is true of most.\n"
    "A car … is red | no | Some are, but it is not true of cars in general."
)
DEFAULT_BACKGROUND = gettext_noop("What is your native language?")


PRESETS: dict[str, dict[str, Any]] = {
    "Lab review": {
        "answers_needed": 1,
        "answers_at_most": 1,
        "show_scores": True,
        "shuffle": False,
        "unlikely_percent": 0,
        "check_every": 0,
    },
    "Blind study": {
        "answers_needed": 3,
        "answers_at_most": 5,
        "show_scores": False,
        "shuffle": True,
        "unlikely_percent": 20,
        "check_every": 5,
    },
}


def between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Scale(models.TextChoices):
    YES_NO = "yes-no", "Yes / no / unsure"
    QUANTIFIERS = "quantifiers", "All / most / some / none"


ANSWERS_OF = {
    Scale.YES_NO: [Answer.YES, Answer.NO, Answer.UNSURE],
    Scale.QUANTIFIERS: [Answer.ALL, Answer.MOST, Answer.SOME, Answer.NONE, Answer.UNSURE],
}


class Stimulus(models.TextChoices):
    WORD = "word", "The word"
    PICTURE = "picture", "The picture alone"
    BOTH = "both", "The word and its picture"


class Direction(models.TextChoices):
    USUAL = "", "As is usual for the language"
    LEFT_TO_RIGHT = "ltr", "Left to right"
    RIGHT_TO_LEFT = "rtl", "Right to left"


class DesignQuerySet(models.QuerySet["Design"]):
    def latest_versions(self) -> "DesignQuerySet":
        same_design = {"project": OuterRef("project"), "task": OuterRef("task")}
        return self.exclude(Exists(Design.objects.filter(**same_design, version__gt=OuterRef("version"))))


class Design(models.Model):
    """One version of how a project runs a task. It never changes: a change makes the next version.

    The defaults are the lab review.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="designs", db_index=False)
    task = models.CharField(max_length=10, choices=task_choices, default=DEFAULT_TASK)
    version = models.PositiveIntegerField(default=1)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    answers_needed = models.PositiveSmallIntegerField(default=1, validators=between(1, 100))
    answers_at_most = models.PositiveSmallIntegerField(default=1, validators=between(1, 100))
    show_scores = models.BooleanField(default=True)
    shuffle = models.BooleanField(default=False)
    unlikely_percent = models.PositiveSmallIntegerField(default=0, validators=between(0, 50))
    check_every = models.PositiveSmallIntegerField(default=0, validators=between(0, 100))
    scale = models.CharField(max_length=20, choices=Scale, default=Scale.YES_NO)
    wording = models.CharField(max_length=200, default=DEFAULT_WORDING)
    instructions = models.TextField(blank=True, max_length=20_000, default=DEFAULT_INSTRUCTIONS)
    consent = models.TextField(max_length=50_000, default=DEFAULT_CONSENT)
    debriefing = models.TextField(blank=True, max_length=50_000)
    practice = models.TextField(blank=True, max_length=5000, default=DEFAULT_PRACTICE)
    examples = models.TextField(blank=True, max_length=5000)
    background_questions = models.TextField(blank=True, max_length=5000, default=DEFAULT_BACKGROUND)
    # A BCP 47 tag, such as "de" or "pt-BR".
    language = models.CharField(max_length=35, default="en")
    direction = models.CharField(max_length=3, choices=Direction, blank=True)
    # The lab's own wording of participant-facing strings, by their English.
    texts = models.JSONField(default=dict, blank=True)
    stimulus = models.CharField(max_length=10, choices=Stimulus, default=Stimulus.WORD)
    show_definitions = models.BooleanField(default=True)
    # For listing. A design that has them all off asks for no number of phrases, and counts only the time.
    fewest_phrases = models.PositiveSmallIntegerField(default=0, validators=between(0, 20))
    offers_starters = models.BooleanField(default=False)
    instructs_by_kind = models.BooleanField(default=False)
    counts_typing = models.BooleanField(default=False)
    lease_minutes = models.PositiveSmallIntegerField(default=15, validators=between(1, 1440))
    retrain_after = models.PositiveIntegerField(default=0, validators=between(0, 1_000_000))

    objects = DesignQuerySet.as_manager()

    class Meta:
        db_table = "annotation_protocol"
        constraints = [
            models.UniqueConstraint(fields=["project", "task", "version"], name="design_version_once"),
            models.CheckConstraint(
                condition=Q(answers_at_most__gte=F("answers_needed")),
                name="most_is_at_least_needed",
                violation_error_message="The most answers for a pair cannot be fewer than the answers that it needs.",
            ),
        ]

    def __str__(self) -> str:
        matches = (name for name, values in PRESETS.items() if all(getattr(self, k) == v for k, v in values.items()))
        return next(matches, "Custom")

    @classmethod
    def of(cls, project: Project | int, task: str = DEFAULT_TASK) -> "Design":
        """Return the latest version."""
        project_id = project if isinstance(project, int) else project.pk
        # Plain SQL, since every screen reads it: see `annotation.work.statements`.
        sql = f"SELECT * FROM {cls._meta.db_table} WHERE project_id = %s AND task = %s ORDER BY version DESC LIMIT 1"
        latest = next(iter(cls.objects.raw(sql, [project_id, task])), None)
        defaults = task_named(task).default_design
        return latest or cls.objects.get_or_create(project_id=project_id, task=task, version=1, defaults=defaults)[0]

    @property
    def its_task(self) -> "Task":
        return task_named(self.task)

    @property
    def rule(self) -> dict[str, int]:
        """Return the fields that a new proposal takes from the design."""
        return rule_for(self.answers_needed, self.answers_at_most)

    @property
    def answers(self) -> list[Answer]:
        return ANSWERS_OF[Scale(self.scale)]
