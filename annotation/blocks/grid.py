"""A block's words and features as they now stand, with what the norms say of each pair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import BigIntegerField, Case, QuerySet, Value, When
from django.db.models.functions import Coalesce

from annotation.models import Block, Proposal
from annotation.rule import VERDICTS
from modelling import completion
from modelling.completion import Cell
from norms.models import Concept, Entry, Feature, Origin

_BATCH = 10_000
_CELL_OF_ENTRY = Case(
    When(origin=Origin.LISTED, then=Value(Cell.LISTED.value)),
    When(is_true=True, then=Value(Cell.VERIFIED.value)),
    default=Value(Cell.REJECTED.value),
)


@dataclass(frozen=True, eq=False)
class Grid:
    concepts: Sequence[Concept]
    features: Sequence[Feature]
    #: A `Cell` for each pair. Every verdict is VERIFIED or REJECTED, until `with_own_answers`.
    cells: np.ndarray

    @classmethod
    def of_block(cls, block: Block) -> Self:
        """Read the block without its withdrawn words, and with merged features as one."""
        return cls.read(active_words(block), kept_features(block))

    @classmethod
    def read(cls, concepts: Sequence[Concept], features: Sequence[Feature]) -> Self:
        grid = cls(concepts, features, np.zeros((len(concepts), len(features)), dtype=np.int8))
        entries = Entry.objects.filter(concept__in=grid.concept_ids.tolist())
        found = _table(entries.values_list("concept", "feature", _CELL_OF_ENTRY).iterator(_BATCH), 3)
        rows, columns, is_inside = grid._places(found)
        grid.cells[rows, columns] = found[is_inside, 2]
        return grid

    @cached_property
    def concept_ids(self) -> np.ndarray:
        return np.array([concept.pk for concept in self.concepts], dtype=np.int64)

    @cached_property
    def feature_ids(self) -> np.ndarray:
        return np.array([feature.pk for feature in self.features], dtype=np.int64)

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {concept.pk: row for row, concept in enumerate(self.concepts)}

    @cached_property
    def column_of(self) -> dict[int, int]:
        return {feature.pk: column for column, feature in enumerate(self.features)}

    @cached_property
    def matrix(self) -> completion.Block:
        """Return the block as the model wants it. It must have a word and a feature."""
        return completion.Block([one.info for one in self.concepts], [one.info for one in self.features], self.cells)

    @property
    def known(self) -> np.ndarray:
        return self.cells != Cell.UNKNOWN

    @property
    def unaskable(self) -> np.ndarray:
        """Mark the cells of retired features, and of the calibration sample, whose verdicts never enter the norms."""
        drawn = np.array([concept.drawn_at is not None for concept in self.concepts], dtype=bool)
        retired = np.array([feature.retired for feature in self.features], dtype=bool)
        return drawn[:, None] | retired

    def mask(self, pairs: QuerySet) -> np.ndarray:
        """Mark the cells of these records, each of which has a concept and a feature."""
        return self._mask(pairs.values_list("concept", "feature").iterator(_BATCH))

    def proposals(self) -> QuerySet[Proposal]:
        """Return the proposals about these words, whatever their features."""
        return Proposal.objects.filter(concept__in=self.concept_ids.tolist())

    def with_own_answers(self, block: Block) -> Self:
        """Tell the verdicts on the block's own questions from the others, since only they teach base rates."""
        kept = Coalesce("feature__merged_into_id", "feature_id", output_field=BigIntegerField())
        own = self._mask(block.questions.filter(state__in=VERDICTS).values_list("concept", kept).iterator(_BATCH))
        cells = self.cells.copy()
        cells[own & (cells == Cell.VERIFIED)] = Cell.YES
        cells[own & (cells == Cell.REJECTED)] = Cell.NO
        return replace(self, cells=cells)

    def without_verdicts(self, hidden: np.ndarray) -> Self:
        return replace(self, cells=np.where(hidden & (self.cells != Cell.LISTED), np.int8(Cell.UNKNOWN), self.cells))

    def _mask(self, pairs: Iterable[tuple[int, int]]) -> np.ndarray:
        rows, columns, _ = self._places(_table(pairs, 2))
        mask = np.zeros(self.cells.shape, dtype=bool)
        mask[rows, columns] = True
        return mask

    def _places(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, columns = positions(pairs[:, 0], self.concept_ids), positions(pairs[:, 1], self.feature_ids)
        is_inside = (rows >= 0) & (columns >= 0)
        return rows[is_inside], columns[is_inside], is_inside


def active_words(block: Block) -> list[Concept]:
    """Return a started block's words, in the order of its list."""
    concepts = Concept.objects.active().filter(block_words__block=block)
    return list(concepts.defer("extra").order_by("block_words"))


def kept_features(block: Block) -> list[Feature]:
    chosen = block.features.select_related("feature__merged_into").order_by("position")
    return list(dict.fromkeys(one.feature.merged_into or one.feature for one in chosen))


def positions(ids: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return the position of each id, or -1 for one that is not there."""
    if not len(among):
        return np.full(len(ids), -1)
    order = np.argsort(among)
    nearest = order[np.minimum(np.searchsorted(among, ids, sorter=order), len(among) - 1)]
    return np.where(among[nearest] == ids, nearest, -1)


def _table(rows: Iterable[tuple], width: int) -> np.ndarray:
    return np.fromiter(rows, np.dtype((np.int64, width))).reshape(-1, width)
