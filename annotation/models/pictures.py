from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from norms.erasure import Kept
from norms.models import Concept, Job, Project

MAX_NAME_LENGTH, MAX_CREDIT_LENGTH, MAX_LICENCE_LENGTH = 300, 500, 200


class Picture(models.Model):
    """A concept's picture. One that is replaced or removed is kept, since answers record that it was shown."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pictures")
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="pictures")
    current = models.BooleanField(default=True)
    # A JPEG, under a name that says nothing of the word.
    file = models.FileField()
    sha256 = models.CharField(max_length=64)
    uploaded_name = models.CharField(max_length=MAX_NAME_LENGTH)
    credit = models.CharField(max_length=MAX_CREDIT_LENGTH, blank=True)
    licence = models.CharField(max_length=MAX_LICENCE_LENGTH, blank=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    uploaded_at = models.DateTimeField(default=timezone.now)

    erasure = Kept("The lab uploads these.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["concept"], condition=Q(current=True), name="one_current_picture")
        ]

    def __str__(self) -> str:
        return self.uploaded_name

    @property
    def attribution(self) -> str:
        return ", ".join(filter(None, [self.credit, self.licence]))


class PictureUpload(Job):
    """A zip of pictures that are named by word."""

    job_handler = "annotation.pictures.archives.add_pictures"

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # Only until the job ends.
    file = models.FileField(blank=True)
    credit = models.CharField(max_length=MAX_CREDIT_LENGTH, blank=True)
    licence = models.CharField(max_length=MAX_LICENCE_LENGTH, blank=True)
    replace = models.BooleanField(default=False)
    added = models.PositiveIntegerField(default=0)
    warnings = models.JSONField(default=list)

    erasure = Kept("The lab uploads these.")

    def __str__(self) -> str:
        return self.name


def shown_picture() -> "models.ForeignKey[Any, Picture | None]":
    """The field in which an answer records its picture. It goes with `picture_index`."""
    return models.ForeignKey(Picture, models.RESTRICT, null=True, related_name="+", db_index=False)


def picture_index(name: str) -> models.Index:
    """Partial, so that a study without pictures pays nothing for it."""
    return models.Index(fields=["picture"], condition=Q(picture__isnull=False), name=name)


@receiver(post_delete, sender=Picture)
def _delete_file(instance: Picture, **kwargs: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False))
