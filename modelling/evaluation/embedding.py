"""Norms from a file, paired with their word vectors."""

from typing import NamedTuple

import numpy as np

from modelling.spaces import Space
from modelling.spaces.coverage import Coverage
from norms.matrix import NormMatrix

NAMED = 10


class Embedded(NamedTuple):
    norms: NormMatrix
    vectors: np.ndarray
    warnings: list[str]


def embed_norms(norms: NormMatrix, space: Space) -> Embedded:
    """The concepts that the space has a vector for. The others are left out, and named in a warning."""
    vectors, found = space.embed(norms.concepts)
    coverage = Coverage.of(norms.concepts, found)
    coverage.require_enough(space.name)
    warning = f"Left out for having no vector in {space.name}: {some_of(coverage.missing)}."
    return Embedded(norms.take(np.flatnonzero(found)), vectors[found], [warning] if coverage.missing else [])


def some_of(labels: list[str]) -> str:
    return ", ".join(labels[:NAMED]) + (f" and {len(labels) - NAMED:,} more" if len(labels) > NAMED else "")
