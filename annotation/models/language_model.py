from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from annotation.models.coding import Coder
from annotation.models.listing import RawAnswer
from modelling.models import Reply
from norms.erasure import Deleted
from norms.models import Concept, Job, Project
from norms.models.jobs import ACTIVE_STATES


class CodingPromptQuerySet(models.QuerySet["CodingPrompt"]):
    def with_reply(self, coder: Coder, has_one: bool = True) -> "CodingPromptQuerySet":
        """Return the coder's prompts that have a reply, or else those that have none."""
        is_answered = Exists(CodingPrompt.replies_to(coder).filter(subject=OuterRef("subject")))
        return self.filter(is_answered if has_one else ~is_answered, coder=coder)


class CodingPrompt(models.Model):
    """One text of a word as it is put to a language model. It never changes, so its reply holds for later lists."""

    REPLY_PURPOSE = "coding"

    coder = models.ForeignKey(Coder, models.CASCADE, related_name="prompts", db_index=False)
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="coding_prompts")
    # Whether it is for a trial, and so was made without people's decisions on the word.
    is_blind = models.BooleanField()
    # The fields of a `modelling.coder.prompts.TextPrompt`, and the built-in coder's band of confidence.
    fields = models.JSONField()
    band = models.CharField(max_length=10)
    subject = models.CharField(max_length=64)  # that of its `Reply`
    # Whether its word has been coded again since the reply came.
    is_applied = models.BooleanField(default=False)

    erasure = Deleted("quoted__answer__feature_list__rater")

    objects = CodingPromptQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["coder", "is_blind", "concept"], name="prompts_by_coder")]

    def __str__(self) -> str:
        return self.fields["text"]

    @classmethod
    def replies_to(cls, coder: Coder) -> models.QuerySet[Reply]:
        replies = Reply.objects.filter(project=coder.project_id, purpose=cls.REPLY_PURPOSE, asked_model=coder.name)
        return replies.exclude(outcome=Reply.Outcome.EMPTY)


@receiver(post_delete, sender=CodingPrompt)
def _delete_replies(instance: CodingPrompt, **_: Any) -> None:
    """A reply holds its whole prompt, and only the `CodingPrompt` says whose words those are."""
    coder = Coder.objects.filter(pk=instance.coder_id)
    own = {"project__in": coder.values("project"), "asked_model__in": coder.values("name")}
    Reply.objects.filter(purpose=CodingPrompt.REPLY_PURPOSE, subject=instance.subject, **own).delete()


class QuotedAnswer(models.Model):
    """An answer whose words a prompt holds: as its text, or in a candidate. One answer stands for each text."""

    prompt = models.ForeignKey(CodingPrompt, models.CASCADE, related_name="quoted")
    answer = models.ForeignKey(RawAnswer, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"answer {self.answer_id} in prompt {self.prompt_id}"


class CoderTrial(models.Model):
    """How a language model compared with the built-in coder. While in use, the model codes where it was better."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="coder_trials")
    coder = models.ForeignKey(Coder, models.CASCADE, related_name="trials")
    # For each kind of work, the fields of a `modelling.coder.trial.Comparison`.
    results = models.JSONField()
    at = models.DateTimeField(default=timezone.now)
    is_in_use = models.BooleanField(default=False)
    used_at = models.DateTimeField(null=True)  # when it was first put in use
    # The texts that it would have been asked about at the last count, had they not been held back.
    held_back = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(is_in_use=True), name="one_trial_in_use")
        ]

    def __str__(self) -> str:
        return f"trial of {self.coder}"


class LanguageModelCoding(Job):
    job_handler = "annotation.language_model.actions.perform_job"

    class Step(models.TextChoices):
        TRY = "try"  # asks about decided texts, and goes on to count
        COUNT = "count"  # stores the prompts that the trial calls for, and sends none
        CODE = "code"  # sends them
        RESTORE = "restore"  # brings the built-in coder's codes back

    step = models.CharField(max_length=10, choices=Step)
    coder = models.ForeignKey(Coder, models.CASCADE, null=True, related_name="+")
    # What the admin agreed to.
    address = models.CharField(max_length=500, blank=True)
    most_requests = models.PositiveIntegerField(default=0)
    # Whether a trial's prompts are stored, so that it need not make them again after giving way to other work.
    has_prompts = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(state__in=ACTIVE_STATES), name="one_language_model_coding"
            )
        ]

    def __str__(self) -> str:
        return f"coding of {self.project} by a language model"
