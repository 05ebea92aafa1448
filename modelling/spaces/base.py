"""The one interface that every kind of vector space has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from norms.errors import UserError
from norms.matrix import ConceptInfo


class NeedsWorker(Exception):
    """A text has not been encoded yet, and this process may not load the model that would do it."""


class Space(ABC):
    name: str
    dimensions: int
    # A contextual space computes its vectors with a model, so it has no vocabulary to search.
    contextual = False

    @abstractmethod
    def embed(self, concepts: Sequence[ConceptInfo]) -> tuple[np.ndarray, np.ndarray]:
        """Return the concepts' float32 vectors, and a mask of those that have one.

        The row of a concept without a vector is NaN, so that it cannot pass for a vector.
        """

    def can_embed(self, concepts: Sequence[ConceptInfo]) -> bool:
        """Whether `embed` can answer in this process. If not, it raises NeedsWorker."""
        return True

    def near_spellings(self, word: str, limit: int = 5) -> list[str]:
        """Return words of the vocabulary that `word` may be a misspelling of, likeliest first."""
        return []

    def nearest_words(
        self, vector: np.ndarray, limit: int = 10, exclude: Iterable[str] = ()
    ) -> list[tuple[str, float]]:
        """Return the words with the highest cosine to `vector`, without case variants, plurals and junk."""
        return []


# A space that misses more than half of the norms leaves too little to learn from.
MIN_SHARE = 0.5


@dataclass(frozen=True)
class Coverage:
    total: int
    missing: list[str]

    @classmethod
    def of(cls, concepts: Sequence[ConceptInfo], found: np.ndarray) -> Self:
        return cls(len(concepts), [concepts[row].label for row in np.flatnonzero(~found).tolist()])

    @property
    def covered(self) -> int:
        return self.total - len(self.missing)

    @property
    def enough(self) -> bool:
        return self.covered >= MIN_SHARE * self.total

    def shortfall(self, space_name: str) -> str:
        return (
            f"{space_name} has vectors for only {self.covered:,} of {self.total:,} concepts (missing: "
            f"{', '.join(self.missing[:3])}{', …' if len(self.missing) > 3 else ''}), and at least half are needed: "
            "choose a space in the norms' language, or give the missing concepts stand-in words."
        )

    def require_enough(self, space_name: str) -> None:
        if not self.enough:
            raise UserError(self.shortfall(space_name))
