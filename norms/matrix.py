"""The labelled concept x feature matrix: norms as the science code sees them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from norms.labels import named_sense, spaced, split_label, wording_of


@dataclass(frozen=True, slots=True)
class ConceptInfo:
    label: str
    word: str
    sense: str = ""
    definition: str = ""
    stand_in: str = ""

    @classmethod
    def from_label(cls, label: str) -> Self:
        return cls(label, *split_label(label))

    @property
    def lookup_text(self) -> str:
        """The words whose vectors stand for this concept."""
        return spaced(self.stand_in or f"{self.word} {named_sense(self.sense)}")


@dataclass(frozen=True, slots=True)
class FeatureInfo:
    label: str
    wording: str
    type: str = ""

    @classmethod
    def from_label(cls, label: str, type: str = "") -> Self:
        return cls(label, wording_of(label), type)


@dataclass(frozen=True, eq=False)
class NormMatrix:
    """`listed` holds production frequencies (1 where the source gave none); `verified` holds +1 and -1 verdicts.

    A cell that is empty in both is unknown, not false.
    """

    concepts: tuple[ConceptInfo, ...]
    features: tuple[FeatureInfo, ...]
    listed: sparse.csr_array
    verified: sparse.csr_array

    @classmethod
    def build(
        cls,
        concepts: Sequence[ConceptInfo],
        features: Sequence[FeatureInfo],
        listed: Iterable[tuple[int, int, float]],
        verified: Iterable[tuple[int, int, float]] = (),
    ) -> Self:
        """From (row, column, value) cells, each pair at most once in either list."""
        shape = (len(concepts), len(features))
        return cls(tuple(concepts), tuple(features), _from_cells(listed, shape), _from_cells(verified, shape))

    @cached_property
    def true(self) -> sparse.csr_array:
        """Pairs known to be true. A listed pair stands even where a verdict contradicts it."""
        return (self.listed > 0) + (self.verified > 0)

    @cached_property
    def false(self) -> sparse.csr_array:
        return (self.verified < 0) > (self.listed > 0)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {concept.label: row for row, concept in enumerate(self.concepts)}

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {feature.label: column for column, feature in enumerate(self.features)}

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        """These concepts, with every feature."""
        index = np.asarray(rows, dtype=np.intp)
        concepts = tuple(self.concepts[row] for row in index)
        return type(self)(concepts, self.features, self.listed[index], self.verified[index])

    def without_unused_features(self) -> Self:
        """Only the features that are true of at least one of these concepts."""
        used = np.unique(self.true.indices)
        features = tuple(self.features[column] for column in used)
        return type(self)(self.concepts, features, self.listed[:, used], self.verified[:, used])

    def digest(self) -> str:
        """A SHA-256 of everything that a model could learn from."""
        digest = hashlib.sha256(repr([*map(astuple, self.concepts), *map(astuple, self.features)]).encode())
        for cells in (self.listed.sorted_indices(), self.verified.sorted_indices()):
            for part in (cells.indptr, cells.indices, cells.data):
                digest.update(part.astype("<f8").tobytes())
        return digest.hexdigest()


def _from_cells(cells: Iterable[tuple[int, int, float]], shape: tuple[int, int]) -> sparse.csr_array:
    rows, columns, values = np.fromiter(cells, dtype=np.dtype((np.float64, 3))).reshape(-1, 3).T
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)
