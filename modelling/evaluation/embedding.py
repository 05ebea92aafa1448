"""Norms paired with their word vectors."""

from typing import NamedTuple

import numpy as np

from modelling.predictors.arrays import row_counts
from modelling.spaces import Space
from modelling.spaces.coverage import Coverage
from norms.matrix import NormMatrix

NAMED = 10


class Embedded(NamedTuple):
    norms: NormMatrix
    vectors: np.ndarray
    #: The labels of the concepts that were left out for want of a vector.
    missing: list[str]

    @property
    def warnings(self) -> list[str]:
        return [f"Left out for having no vector: {some_of(self.missing)}."] if self.missing else []


def embed_norms(norms: NormMatrix, space: Space) -> Embedded:
    """The concepts that the space has a vector for. It must cover enough of those that have features."""
    vectors, found = space.embed(norms.concepts)
    described = np.flatnonzero(row_counts(norms.true))
    Coverage.of([norms.concepts[row] for row in described], found[described]).require_enough(space.name)
    return Embedded(norms.take(np.flatnonzero(found)), vectors[found], Coverage.of(norms.concepts, found).missing)


def some_of(labels: list[str]) -> str:
    return ", ".join(labels[:NAMED]) + (f" and {len(labels) - NAMED:,} more" if len(labels) > NAMED else "")
