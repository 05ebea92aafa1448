from typing import Any

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from modelling.project_spaces.storage import delete_folder
from modelling.spaces.catalogue import CATALOGUE
from modelling.spaces.corpus import METHODS
from norms.erasure import Kept
from norms.models import Job


class ProjectSpace(Job):
    """A vector space on a project's list, and the work of getting it ready."""

    job_handler = "modelling.project_spaces.preparing.prepare"

    class Kind(models.TextChoices):
        NAMED = "named"
        PATH = "path"
        FILE = "file"
        CORPUS = "corpus"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.NAMED)
    # What runs record. A project's own space has a name that no other project's has.
    name = models.CharField(max_length=1000, db_index=True)
    title = models.CharField(max_length=300)
    # The path on the server, or the name that the upload came with.
    source = models.CharField(max_length=1000, blank=True)
    upload = models.FileField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    settings = models.JSONField(default=dict)
    # Where in the file storage its table lies. A named space has one only if web and worker share no cache.
    folder = models.CharField(max_length=200, blank=True)
    asked_from_cache = models.CharField(max_length=50, blank=True)

    erasure = Kept("The lab supplies its vectors and texts.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="space_once")]

    def __str__(self) -> str:
        return self.title

    @property
    def description(self) -> str:
        if self.kind == self.Kind.CORPUS:
            return f"{METHODS[self.settings['method']].title}, built from {self.source}."
        if self.kind == self.Kind.FILE:
            return f"Uploaded as {self.source}."
        return CATALOGUE[self.name].description if self.name in CATALOGUE else "Added by a site admin."


@receiver(post_delete, sender=ProjectSpace)
def _delete_files(instance: ProjectSpace, **kwargs: Any) -> None:
    """Delete a space's files. This is a signal, so that deleting a whole project frees its gigabytes too."""

    def delete() -> None:
        if instance.folder:
            delete_folder(instance.folder)
        if (upload := instance.upload.name) and not ProjectSpace.objects.filter(upload=upload).exists():
            default_storage.delete(upload)

    transaction.on_commit(delete)


class Encoding(models.Model):
    """A contextual space's vector for one text: how it gets from the worker to the web process."""

    space = models.CharField(max_length=1000)
    # The encoder's revision. Vectors from before it was recorded have none.
    revision = models.CharField(max_length=64, blank=True)
    text_sha256 = models.CharField(max_length=64)
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "revision", "text_sha256"], name="text_encoded_once")]

    def __str__(self) -> str:
        return f"a text in {self.space}"


class SpaceComparison(Job):
    job_handler = "modelling.project_spaces.comparisons.compare"

    # Pairs of title and name, so that a comparison outlasts a space's removal.
    spaces = models.JSONField()
    english = models.BooleanField(default=True)
    own_tests = models.JSONField(default=dict)
    report = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return ", ".join(title for title, _ in self.spaces)

    def get_absolute_url(self) -> str:
        return reverse("space-comparison", args=[self.project.slug, self.pk])


class VectorDownload(Job):
    """The first start's download of the default word vectors. A site has one at most, which no project owns."""

    job_handler = "modelling.project_spaces.vector_download.fetch_vectors"

    project = None  # type: ignore[assignment]

    def __str__(self) -> str:
        return "the download of the word vectors"
