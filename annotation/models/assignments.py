"""What each person has been handed, in any task."""

from django.db import models

from annotation.models.designs import Design
from annotation.models.pictures import picture_index, shown_picture
from annotation.models.raters import Rater, Study
from annotation.task_table import DEFAULT_TASK
from norms.erasure import Deleted
from norms.models import Concept, Feature


class Assignment(models.Model):
    """One word in one person's hands, as they were shown it. When verifying by feature, it is one feature."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments")
    task = models.CharField(max_length=10, default=DEFAULT_TASK)
    # The link whose share of words it counts towards.
    study = models.ForeignKey(Study, models.RESTRICT, null=True, related_name="+", db_index=False)
    concept = models.ForeignKey(Concept, models.CASCADE, null=True, related_name="+")
    feature = models.ForeignKey(Feature, models.CASCADE, null=True, related_name="+")
    heading = models.TextField(default="")
    picture = shown_picture()
    design = models.ForeignKey(Design, models.RESTRICT, null=True, related_name="+", db_index=False)
    # The end of its lease. Empty once that is over, and what was left unanswered has gone back.
    expires_at = models.DateTimeField(null=True, db_index=True)
    answered_at = models.DateTimeField(null=True)
    word_unknown = models.BooleanField(default=False)

    erasure = Deleted("rater")

    class Meta:
        indexes = [picture_index("assignments_by_picture")]

    def __str__(self) -> str:
        return f"{self.concept or self.feature} for {self.rater}"
