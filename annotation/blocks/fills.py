"""What the model made of a block's unknown cells, and the complete matrix that it makes with today's norms.

A stored fill holds no answer: people's cells are always read from the norms. So a new verdict shows at once, and a fill
that learnt from a verdict which has since gone is never shown.
"""

import hashlib
import io
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from django.utils import timezone

from annotation.blocks.grid import Grid, positions
from annotation.models import Block, BlockFill
from modelling.completion import Completion, clustered_order
from norms.consistency import snapshot_read
from norms.models.jobs import ACTIVE_STATES

#: Probabilities are kept to four decimals.
STEPS = 10_000


@dataclass(frozen=True)
class Method:
    """What a fill was made with."""

    space: str
    text_encoder: str
    no_vector: list[str]
    #: The number of the run whose scores were a signal, and its kind of model.
    run: int | None = None
    model: str = ""
    language_model: str = ""
    #: The id of the last of its jobs that had ended, and how many cells it had judged.
    judging: int | None = None
    judged: int = 0
    #: Of those, how many people had judged too, and how many of them alike.
    compared: int = 0
    agreed: int = 0
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def language_model_weight(self) -> float | None:
        return self.weights.get("language model")


@dataclass(frozen=True, eq=False)
class _Arrays:
    """Arrays about some words and features, which are stored as one compressed archive."""

    concept_ids: np.ndarray
    feature_ids: np.ndarray

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> Self:
        with np.load(io.BytesIO(data)) as arrays:
            return cls(**arrays)

    def pack(self) -> bytes:
        file = io.BytesIO()
        arrays: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        np.savez_compressed(file, **arrays)
        return file.getvalue()


@dataclass(frozen=True, eq=False)
class Population(_Arrays):
    """The cells that a closing audit could have drawn. It says nothing of any other."""

    cells: np.ndarray

    def within(self, grid: Grid) -> np.ndarray:
        """Mark them in a grid that may have gained or lost words and features since."""
        rows, columns = positions(grid.concept_ids, self.concept_ids), positions(grid.feature_ids, self.feature_ids)
        return self.cells[np.ix_(rows, columns)] & (rows >= 0)[:, None] & (columns >= 0)


@dataclass(frozen=True, eq=False)
class Fill(_Arrays):
    #: The cells that were known to the model, and a digest of which of them were true.
    learnt: np.ndarray
    digest: np.ndarray
    #: Both are 0 where the cell was learnt.
    probability: np.ndarray
    verdict: np.ndarray
    #: The closing audit's cells, whose answers are kept from the model.
    held_out: np.ndarray
    row_order: np.ndarray
    column_order: np.ndarray

    @classmethod
    def of(cls, grid: Grid, completion: Completion, held_out: np.ndarray) -> Self:
        learnt = grid.known
        rows, columns = clustered_order(completion.probability)
        return cls(
            concept_ids=grid.concept_ids,
            feature_ids=grid.feature_ids,
            learnt=learnt,
            digest=_digest(grid, learnt),
            probability=np.where(learnt, 0, np.rint(STEPS * completion.probability)).astype(np.uint16),
            verdict=completion.verdict & ~learnt,
            held_out=held_out,
            row_order=np.array(rows),
            column_order=np.array(columns),
        )

    def stands_for(self, grid: Grid) -> bool:
        """Say whether it is of these words and features, and all that it learnt from still holds."""
        has_words = np.array_equal(self.concept_ids, grid.concept_ids)
        if not (has_words and np.array_equal(self.feature_ids, grid.feature_ids)):
            return False
        return bool(grid.known[self.learnt].all()) and np.array_equal(self.digest, _digest(grid, self.learnt))


def _digest(grid: Grid, cells: np.ndarray) -> np.ndarray:
    return np.frombuffer(hashlib.sha256(grid.matrix.true[cells].tobytes()).digest(), dtype=np.uint8)


def store_fill(block: Block, arrays: bytes, method: Method) -> None:
    values = {"arrays": arrays, "method": asdict(method), "made_at": timezone.now()}
    if not BlockFill.objects.filter(block=block).update(**values):
        BlockFill.objects.create(block=block, **values)


def last_judging(block: Block) -> int | None:
    ended = block.judgings.exclude(state__in=ACTIVE_STATES)
    return ended.order_by("pk").values_list("pk", flat=True).last()


@dataclass(frozen=True, eq=False)
class CompletedBlock:
    """People's cells as the norms now have them, and the model's for the rest."""

    block: Block
    grid: Grid
    fill: Fill
    method: Method
    made_at: datetime

    @cached_property
    def filled(self) -> np.ndarray:
        return ~self.grid.known

    @cached_property
    def verdict(self) -> np.ndarray:
        return np.where(self.filled, self.fill.verdict, self.grid.matrix.true)

    @cached_property
    def probability(self) -> np.ndarray:
        return np.where(self.filled, self.fill.probability / STEPS, self.grid.matrix.true)

    @property
    def unaudited(self) -> int:
        """Count the filled cells that the closing audit says nothing of, such as those left undecided."""
        closing = self.block.closing_round
        covered = Population.unpack(closing.population).within(self.grid) if closing else False
        return int((self.filled & np.logical_not(covered)).sum())

    @cached_property
    def is_current(self) -> bool:
        """Say whether the model has had all that there is to learn from."""
        news = self.grid.known & ~self.fill.learnt
        if self.block.state == Block.State.CLOSED:
            news &= ~self.fill.held_out
        judged_by = (self.block.language_model, last_judging(self.block))
        return not news.any() and judged_by == (self.method.language_model, self.method.judging)


class Standing(NamedTuple):
    grid: Grid
    #: None until there is a fill that stands for the grid.
    completed: CompletedBlock | None


def standing_of(block: Block) -> Standing:
    with snapshot_read():
        grid, stored = Grid.of_block(block), BlockFill.objects.filter(block=block).first()
    if stored and (fill := Fill.unpack(stored.arrays)).stands_for(grid):
        return Standing(grid, CompletedBlock(block, grid, fill, Method(**stored.method), stored.made_at))
    return Standing(grid, None)
