"""Blocks: some words by some features, of which people answer a share and a model fills the rest."""

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from annotation.models.audits import Audit
from annotation.models.proposals import FREE, Proposal
from annotation.rule import rule_for
from modelling.models import Run
from norms.erasure import Kept
from norms.models import Concept, Feature, Job, Project, WordMatch
from norms.models.jobs import ACTIVE_STATES

MAX_NAME_LENGTH = 60


class BlockQuerySet(models.QuerySet["Block"]):
    def started(self) -> "BlockQuerySet":
        return self.exclude(state=Block.State.DRAFT)

    def asking(self) -> "BlockQuerySet":
        return self.filter(state=Block.State.ASKING)

    def about_to_ask(self) -> "BlockQuerySet":
        """Keep those whose next questions the worker is choosing, or is about to."""
        updating = Exists(BlockUpdate.objects.filter(block=OuterRef("pk"), state__in=ACTIVE_STATES))
        has_free = Exists(Proposal.objects.filter(FREE, screen__round__block=OuterRef("pk")))
        return self.asking().filter(updating | ~has_free)


class Block(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft", "not started"
        ASKING = "asking", "asking"
        PAUSED = "paused", "paused"
        # No more rounds follow, apart from the closing audit.
        CLOSED = "closed", "closed"

    class Ending(models.TextChoices):
        TARGET = "target", "the audit showed that the target was reached"
        BUDGET = "budget", "the budget was used up"
        NO_GAIN = "no gain", "more answers would have changed too few verdicts"
        EXHAUSTED = "exhausted", "no cell was left to ask about"
        BY_HAND = "by hand", "a researcher decided so"

    project = models.ForeignKey(Project, models.CASCADE, related_name="blocks")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    # The fields of `annotation.blocks.defining.FeatureChoice`, by which its features were chosen at the start.
    feature_choice = models.JSONField(default=dict)
    # The most cells that it asks about, the closing audit's included.
    budget = models.PositiveIntegerField(default=0)
    # In percent, for both the precision and the recall of the whole matrix.
    target = models.PositiveSmallIntegerField(null=True)
    # Whether it closes once more answers no longer pay.
    stops_early = models.BooleanField(default=True)
    answers_each = models.PositiveSmallIntegerField(default=1)
    # Its scores are a signal. It was trained before the block's first answer, since a later run would copy those.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # The name of the language model whose judgements are a signal.
    language_model = models.CharField(max_length=255, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = BlockQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("project", Lower("name"), name="block_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("block", args=[self.project.slug, self.pk])

    @property
    def rule(self) -> dict[str, int]:
        """Return the fields that a new question takes. They are not the design's, so the cost stays as it was told."""
        return rule_for(self.answers_each, self.answers_each)

    @property
    def questions(self) -> QuerySet[Proposal]:
        """Return those that its rounds chose. One that a researcher picked on the heat map is not among them."""
        return Proposal.objects.filter(screen__round__block=self)

    @property
    def closing_round(self) -> "BlockRound | None":
        return self.rounds.filter(is_closing=True).first()


class BlockWord(models.Model):
    """A word of the pasted list, in its order. Until the block starts, it may be one whose sense is still in doubt."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="words")
    concept = models.ForeignKey(Concept, models.CASCADE, null=True, related_name="block_words")
    match = models.ForeignKey(WordMatch, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(concept=None) ^ Q(match=None), name="concept_or_match")]

    def __str__(self) -> str:
        return str(self.concept or self.match)


class BlockFeature(models.Model):
    """A feature as it was chosen. After a merge, the kept feature stands for it."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="features")
    feature = models.ForeignKey(Feature, models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()

    keeps_features = False

    def __str__(self) -> str:
        return str(self.feature)


class BlockRound(models.Model):
    """One batch of a block's questions, with an audit of the fill that chose them."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="rounds")
    audit = models.OneToOneField(Audit, models.CASCADE, related_name="block_round")
    # Whether it is the closing audit, which has no other questions and is never learnt from.
    is_closing = models.BooleanField(default=False)
    size = models.PositiveIntegerField()
    # So many further questions keep raters at work while the next round is chosen. That replaces the unseen ones.
    reserve = models.PositiveIntegerField(default=0)
    # The id of the site's latest vote when the answers were read.
    last_vote = models.BigIntegerField(default=0)
    expected_changes = models.FloatField(null=True)
    # The audited fill's counts, as `modelling.completion.Audit` has them.
    answers = models.PositiveIntegerField()
    known_true = models.PositiveIntegerField()
    filled_true = models.PositiveIntegerField()
    filled_false = models.PositiveIntegerField()
    expected_errors = models.FloatField()
    # Of the closing audit: the cells that it could have drawn. See `annotation.blocks.fills.Population`.
    population = models.BinaryField(default=bytes)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["block"], condition=Q(is_closing=True), name="one_closing_round")
        ]

    def __str__(self) -> str:
        return f"a round of {self.block}"


class PlannedScreen(models.Model):
    """Proposals that are handed out together: one word with many features, or one feature with many words."""

    round = models.ForeignKey(BlockRound, models.CASCADE, related_name="screens")
    by_feature = models.BooleanField()

    def __str__(self) -> str:
        return f"a screen of {self.round}"


class BlockFill(models.Model):
    """What the model last made of a block's unknown cells: see `annotation.blocks.fills`."""

    block = models.OneToOneField(Block, models.CASCADE, related_name="+")
    arrays = models.BinaryField()
    # The fields of `annotation.blocks.fills.Method`.
    method = models.JSONField(default=dict)
    made_at = models.DateTimeField(default=timezone.now)

    erasure = Kept("It holds no answer. Once one that it learnt from is gone, it is made anew before anyone sees it.")

    def __str__(self) -> str:
        return f"the fill of {self.block}"


class BlockUpdate(Job):
    """Fills a block afresh, and asks its next round if that is due."""

    job_handler = "annotation.blocks.updating.perform_update"

    block = models.ForeignKey(Block, models.CASCADE, related_name="updates")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["block"], condition=Q(state__in=ACTIVE_STATES), name="one_block_update")
        ]

    def __str__(self) -> str:
        return f"the update of {self.block}"


class BlockJudging(Job):
    """Asks the site's language model about a block's cells."""

    job_handler = "annotation.blocks.judging.perform_judging"

    block = models.ForeignKey(Block, models.CASCADE, related_name="judgings")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["block"], condition=Q(state__in=ACTIVE_STATES), name="one_block_judging")
        ]

    def __str__(self) -> str:
        return f"the language model’s judging of {self.block}"
