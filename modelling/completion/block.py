"""A block: some words, some features, and what is known of each pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from norms.errors import UserError
from norms.matrix import ConceptInfo, FeatureInfo

MAX_CELLS = 2_000_000
MAX_WORDS = 5_000
MAX_FEATURES = 10_000


class Cell(IntEnum):
    """What is known of a pair, and how."""

    UNKNOWN = 0
    # Answers to the block's own questions. Only these teach base rates.
    YES = 1
    NO = 2
    # Known beforehand, and no random sample: people list only what is true, and verify what a model thought likely.
    LISTED = 3
    VERIFIED = 4
    REJECTED = 5


def check_block_size(words: int, features: int) -> None:
    """Refuse a block that is empty or too large. Call it before building the cells."""
    if words < 1 or features < 1:
        raise UserError("A block needs at least one word and one feature.")
    if words > MAX_WORDS or features > MAX_FEATURES or words * features > MAX_CELLS:
        raise UserError(
            f"A block of {words:,} words by {features:,} features is past the limit of {MAX_CELLS:,} cells, "
            f"{MAX_WORDS:,} words and {MAX_FEATURES:,} features: leave some out, or split it into smaller blocks."
        )


@dataclass(frozen=True, eq=False)
class Block:
    concepts: Sequence[ConceptInfo]
    features: Sequence[FeatureInfo]
    #: A `Cell` for each pair, with concepts down and features across.
    cells: np.ndarray

    def __post_init__(self) -> None:
        check_block_size(len(self.concepts), len(self.features))
        if self.cells.shape != (len(self.concepts), len(self.features)):
            raise ValueError("The cells need a row for each concept and a column for each feature.")

    @classmethod
    def empty(cls, concepts: Sequence[ConceptInfo], features: Sequence[FeatureInfo]) -> Self:
        check_block_size(len(concepts), len(features))
        return cls(concepts, features, np.zeros((len(concepts), len(features)), dtype=np.int8))

    def with_answers(self, rows: np.ndarray, columns: np.ndarray, answers: np.ndarray) -> Self:
        cells = self.cells.copy()
        cells[rows, columns] = np.where(answers, Cell.YES, Cell.NO)
        return replace(self, cells=cells)

    @property
    def unknown(self) -> np.ndarray:
        return self.cells == Cell.UNKNOWN

    @property
    def true(self) -> np.ndarray:
        """The cells that are known to be true, in whatever way."""
        return (self.cells == Cell.YES) | (self.cells == Cell.VERIFIED) | self.listed

    @property
    def answered(self) -> np.ndarray:
        return (self.cells == Cell.YES) | (self.cells == Cell.NO)

    @property
    def listed(self) -> np.ndarray:
        return self.cells == Cell.LISTED

    @property
    def judged_earlier(self) -> np.ndarray:
        return (self.cells == Cell.VERIFIED) | (self.cells == Cell.REJECTED)
