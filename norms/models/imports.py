from typing import Any
from uuid import uuid4

from django.db import models, transaction
from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from norms.erasure import Deleted
from norms.labels import MAX_LABEL_LENGTH
from norms.models.entries import Concept
from norms.models.jobs import Job, JobState
from norms.models.projects import Project
from norms.models.sources import Source


def upload_path(upload: "Upload", filename: str) -> str:
    return f"uploads/{uuid4().hex}"


def _waiting_with_answers(person: Any) -> Q:
    """Select the files that may hold the person's answers, and the reports on results, which may name their file.

    A file that is being stored is deleted at its end.
    """
    with_answers = Q(kind="results") | (Q(kind="answers") & ~Q(file=""))
    return with_answers & Q(project=person.project_id) & ~Q(state=JobState.RUNNING)


class Upload(Job):
    """A file on its way in. The job runs once for each preview, and once more to store what was confirmed."""

    class Kind(models.TextChoices):
        NORMS = "norms"
        JUDGEMENTS = "judgements"

    job_handler = "workflows.importing.uploads.perform_upload"

    kind = models.CharField(max_length=20, default=Kind.NORMS.value)  # a key of `workflows.importing.kinds.KINDS`
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=upload_path, blank=True)  # deleted once its rows are stored
    options = models.JSONField(default=dict)
    feature_map = models.JSONField(default=dict)
    citation = models.TextField(blank=True)
    terms = models.TextField(blank=True)
    shareable = models.BooleanField(null=True)  # empty until someone says
    model_written = models.BooleanField(default=False, db_default=False)
    # For norms about concepts that another set lists too: the fields of `workflows.importing.norm_sets.Overlap`.
    overlap = models.JSONField(default=dict)
    made_project = models.BooleanField(default=False)
    confirmed = models.BooleanField(default=False)
    report = models.JSONField(default=dict)

    erasure = Deleted(_waiting_with_answers)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.project.slug, self.pk])

    @property
    def is_stored(self) -> bool:
        return self.confirmed and self.state == JobState.DONE


class WordMatch(models.Model):
    """A new word that is spelt like a concept of the project, until someone says whether the sense is the same."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="word_matches")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    word = models.CharField(max_length=MAX_LABEL_LENGTH)
    sense = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    definition = models.TextField(blank=True)
    extra = models.JSONField(default=dict)
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    # The concept that it turned out to be, or became. The row stays, so that the same list asks nothing twice.
    concept = models.ForeignKey(Concept, models.CASCADE, null=True, related_name="+")
    # The new word that stands for it meanwhile, where it came with imported answers or by a correction.
    provisional = models.ForeignKey(Concept, models.CASCADE, null=True, related_name="own_matches")
    # What the answer changed, so that it can be taken back: it "added" the concept, "kept" the provisional word, or
    # gave the concept a "definition", "columns" and "lists". Empty if there is nothing to take back.
    effect = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"{self.word} ({self.sense})" if self.sense else self.word


class VariableRow(models.Model):
    """A row of an attached table of word variables. It points at no concept, so words added later find theirs too."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="variable_rows", db_index=False)
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    key = models.TextField()
    line = models.PositiveIntegerField()
    cells = models.JSONField()  # a number, a text or null for each name in the source's `report["variables"]`

    class Meta:
        indexes = [models.Index(fields=["source", "key"], name="variable_rows_by_word")]

    def __str__(self) -> str:
        return self.label


@receiver(post_delete, sender=Upload)
def _delete_file(instance: Upload, **kwargs: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False))
