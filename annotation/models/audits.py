from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotation.models.coding import Coder
from annotation.models.listing import RawAnswer
from annotation.models.proposals import Proposal
from norms.models import Feature, Project


class Audit(models.Model):
    """A seeded random sample of codes or of filled cells, which people judge without seeing what was made of them."""

    class Kind(models.TextChoices):
        MACHINE = "machine"  # of the codes that no person has checked
        SECOND_CODER = "second coder"  # of the texts that someone else has confirmed
        BLOCK = "block"  # of the cells that a model filled. Each has a chance of its own

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    kind = models.CharField(max_length=15, choices=Kind)
    # Each of the `population` had the same `chance` of being drawn. All three are empty where they were not recorded.
    seed = models.BigIntegerField(null=True)
    population = models.PositiveIntegerField(null=True)
    chance = models.FloatField(null=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} audit {self.pk}"


class AuditedCode(models.Model):
    """One code of an audit. They are judged in the order of their ids, which is random."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="codes")
    answer = models.ForeignKey(RawAnswer, models.CASCADE, related_name="+")
    text = models.TextField()
    # As they stood at the draw, so that settling a disagreement afterwards does not raise the agreement.
    feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")
    other_feature = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")  # of a text with two
    coder = models.ForeignKey(Coder, models.RESTRICT, null=True, related_name="+", db_index=False)
    was_sure = models.BooleanField(default=False)
    judgement = models.ForeignKey(Feature, models.RESTRICT, null=True, related_name="+")
    judged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    judged_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.text


class AuditedCell(models.Model):
    """One filled cell of a block's audit. People judge it as any other question, and it goes if that does."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="cells")
    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="audited_cells")
    chance = models.FloatField()
    # How the model had filled it. Empty once a merge or an import has taken it out of the audited fill.
    verdict = models.BooleanField(null=True)

    def __str__(self) -> str:
        return str(self.proposal)
