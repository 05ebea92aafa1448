"""The one interface that every kind of vector space has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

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
        """The concepts' float32 vectors, and a mask of those that have one.

        The row of a concept without a vector is NaN, so that it cannot pass for a vector.
        """

    def can_embed(self, concepts: Sequence[ConceptInfo]) -> bool:
        """Whether `embed` can answer in this process. If not, it raises NeedsWorker."""
        return True

    def near_spellings(self, word: str, limit: int = 5) -> list[str]:
        """Words of the vocabulary that `word` may be a misspelling of, likeliest first."""
        return []

    def nearest_words(
        self, vector: np.ndarray, limit: int = 10, exclude: Iterable[str] = ()
    ) -> list[tuple[str, float]]:
        """The vocabulary's words with the highest cosine to `vector`, without case variants, plurals and junk."""
        return []
