from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone

from norms.models.projects import Project


class SourceQuerySet(models.QuerySet["Source"]):
    def files(self) -> "SourceQuerySet":
        return self.filter(kind=Source.Kind.FILE)

    def with_data(self) -> "SourceQuerySet":
        """Keep the files of norms, judgements, answers and word variables: those that a release would pass on."""
        has_rows = Q(normset__isnull=False) | Q(report__has_any_keys=["new_lists", "new_values"])
        return self.files().filter(has_rows)


class Source(models.Model):
    """Where data came from, and whom to credit for it. A source of norms is a `NormSet`."""

    class Kind(models.TextChoices):
        FILE = "file"
        SAMPLE = "sample"  # a published version of the lists that were coded here
        CALIBRATION = "calibration"  # what was collected again for imported concepts

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.FILE, db_default=Kind.FILE.value)
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)  # of a file
    citation = models.TextField(blank=True)
    terms = models.TextField(blank=True)
    # Whether a release may pass its rows on.
    shareable = models.BooleanField(default=True, db_default=True)
    model_written = models.BooleanField(default=False, db_default=False)
    report = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = SourceQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def is_file(self) -> bool:
        return self.kind == self.Kind.FILE

    @property
    def columns(self) -> list[str]:
        """Return the names of the file's other columns. They are the keys of its observations' `extra`."""
        return self.report.get("columns", [])
