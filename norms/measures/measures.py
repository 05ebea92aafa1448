from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from norms.measures.correlations import MIN_CONCEPTS, Partners, correlated_features, partners

MOST_CONCEPTS_TO_DISTINGUISH = 2


def is_taxonomic(feature_type: str) -> bool:
    return feature_type.lower().startswith("taxon")


class PairMeasures(NamedTuple):
    rank: float
    concepts: float
    distinctiveness: float
    is_distinguishing: bool
    summed_frequency: float
    cue_validity: float
    strength: float


class ConceptMeasures(NamedTuple):
    """All but `features` leave taxonomic features out."""

    features: float
    non_taxonomic: float
    distinguishing: float
    distinguishing_percent: float
    mean_distinctiveness: float
    mean_cue_validity: float
    density: float
    correlated_pairs: float
    correlated_percent: float


class FeatureMeasures(NamedTuple):
    concepts: float
    distinctiveness: float
    is_distinguishing: bool
    summed_frequency: float


class Measures:
    """The measures of a set of pairs, each given once. Concepts and features are any whole numbers.

    An unknown frequency is NaN, and so is every measure that would need it. Frequencies of 1 give binary measures.
    """

    def __init__(
        self, concepts: np.ndarray, features: np.ndarray, frequencies: np.ndarray, taxonomic: np.ndarray
    ) -> None:
        order = np.lexsort((features, concepts))
        self._concepts, self._rows = np.unique(concepts[order], return_inverse=True)
        self._features, self._columns = np.unique(features[order], return_inverse=True)
        self._frequencies, self._plain = frequencies[order], ~taxonomic[order]
        self._starts = np.searchsorted(self._rows, np.arange(len(self._concepts) + 1))
        self._row_of = {concept: row for row, concept in enumerate(self._concepts.tolist())}
        self._column_of = {feature: column for column, feature in enumerate(self._features.tolist())}
        self._concept_counts = np.bincount(self._columns)
        # Only a concept with all its frequencies has a vector.
        self._has_vector = self._by_concept(np.isnan(self._frequencies)) == 0

    def __len__(self) -> int:
        return len(self._rows)

    def of_pairs(self, concept: int) -> dict[int, PairMeasures]:
        """Return the measures of a concept's pairs, by feature."""
        if (row := self._row_of.get(concept)) is None:
            return {}
        span = slice(*self._starts[row : row + 2])
        values = map(PairMeasures, *(column[span].tolist() for column in self._pair_columns))
        return dict(zip(self._features[self._columns[span]].tolist(), values, strict=True))

    def of_concept(self, concept: int) -> ConceptMeasures | None:
        row = self._row_of.get(concept)
        return None if row is None else ConceptMeasures(*self._concept_table[row].tolist())

    def of_feature(self, feature: int) -> FeatureMeasures | None:
        if (column := self._column_of.get(feature)) is None:
            return None
        count = int(self._concept_counts[column])
        return FeatureMeasures(count, 1 / count, count <= MOST_CONCEPTS_TO_DISTINGUISH, float(self._sums[column]))

    @property
    def concepts_with_vectors(self) -> list[int]:
        return self._concepts[self._has_vector].tolist()

    def cosines(self, concept: int) -> np.ndarray:
        """Return the cosine with each of `concepts_with_vectors`, which this concept must be one of."""
        vectors, transposed = self._unit_vectors
        return (vectors[[self._row_of[concept]]] @ transposed).toarray()[0, self._has_vector]

    def cosine_rows(self, concepts: Sequence[int], others: Sequence[int]) -> np.ndarray:
        """Return a row for each of `concepts` and a column for each of `others`, all of them concepts with vectors."""
        vectors, transposed = self._unit_vectors
        rows, columns = ([self._row_of[concept] for concept in each] for each in (concepts, others))
        return (vectors[rows] @ transposed).toarray()[:, columns]

    def unit_vector(self, concept: int) -> dict[int, float]:
        """Return the vector of a concept that has one, by feature."""
        span = slice(*self._starts[self._row_of[concept] :][:2])
        values = self._frequencies[span] / np.sqrt((self._frequencies[span] ** 2).sum())
        return dict(zip(self._features[self._columns[span]].tolist(), values.tolist(), strict=True))

    def nearest_concepts(self, concept: int, limit: int) -> dict[int, float]:
        if concept not in self._row_of or not self._has_vector[self._row_of[concept]]:
            return {}
        others = self._concepts[self._has_vector]
        return _highest(others, np.where(others == concept, 0, self.cosines(concept)), limit)

    def correlated_with(self, feature: int, limit: int) -> dict[int, float]:
        """Return Pearson's r of the features that most go with this one."""
        if feature not in self._column_of:
            return {}
        return _highest(self._features, self._correlations[[self._column_of[feature]]].toarray()[0], limit)

    def _by_concept(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._rows, values, len(self._concepts))

    @cached_property
    def _plain_vectors(self) -> sparse.csr_array:
        """The frequencies of non-taxonomic features, with a row for each concept that has a vector."""
        kept = self._plain & self._has_vector[self._rows]
        cells = (self._frequencies[kept], (self._rows[kept], self._columns[kept]))
        return sparse.csr_array(cells, shape=(len(self._concepts), len(self._features)))[self._has_vector]

    @cached_property
    def _unit_vectors(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        scaled = self._frequencies / np.sqrt(self._by_concept(self._frequencies**2))[self._rows]
        vectors = sparse.csr_array((np.nan_to_num(scaled), (self._rows, self._columns)))
        return vectors, sparse.csr_array(vectors.T)

    @cached_property
    def _sums(self) -> np.ndarray:
        sums = np.bincount(self._columns, np.where(self._plain, self._frequencies, 0))
        return np.where(sums == 0, np.nan, sums)

    @cached_property
    def _cue_validities(self) -> np.ndarray:
        return np.where(self._plain, self._frequencies / self._sums[self._columns], np.nan)

    @cached_property
    def _correlations(self) -> sparse.csr_array:
        return correlated_features(self._plain_vectors)

    @cached_property
    def _partners(self) -> Partners:
        has_vector = self._has_vector[self._rows]
        found = np.tile(np.where(has_vector, 0.0, np.nan), (2, 1))
        found[:, self._plain & has_vector] = partners(self._plain_vectors, self._correlations)
        return Partners(*found)

    def _ranks(self) -> np.ndarray:
        """Rank each concept's features. Ties share the best rank."""
        order = np.lexsort((-self._frequencies, self._rows))
        is_new = (np.diff(self._frequencies[order], prepend=np.nan) != 0) | (np.diff(self._rows, prepend=-1) != 0)
        ranks = np.empty(len(self))
        ranks[order] = np.maximum.accumulate(np.arange(len(self)) * is_new) - self._starts[self._rows] + 1
        return np.where(np.isnan(self._frequencies), np.nan, ranks)

    @cached_property
    def _pair_columns(self) -> list[np.ndarray]:
        counts = self._concept_counts[self._columns]
        return [
            self._ranks(),
            counts,
            1 / counts,
            counts <= MOST_CONCEPTS_TO_DISTINGUISH,
            np.where(self._plain, self._sums[self._columns], np.nan),
            self._cue_validities,
            self._partners.strength,
        ]

    @cached_property
    def _concept_table(self) -> np.ndarray:
        def total(values: np.ndarray | int) -> np.ndarray:
            return self._by_concept(np.where(self._plain, values, 0))

        counts = self._concept_counts[self._columns]
        plain, distinguishing = total(1), total(counts <= MOST_CONCEPTS_TO_DISTINGUISH)
        strength, correlated = (self._by_concept(values) / 2 for values in self._partners)
        common = total(counts >= MIN_CONCEPTS)
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = [100 * distinguishing / plain, total(1 / counts) / plain, total(self._cue_validities) / plain]
        correlated_percent = 100 * correlated / np.maximum(common * (common - 1) / 2, 1)
        return np.column_stack(
            [np.diff(self._starts), plain, distinguishing, *shares, strength, correlated, correlated_percent]
        )


def _highest(names: np.ndarray, values: np.ndarray, limit: int) -> dict[int, float]:
    best = np.argsort(-values, kind="stable")[:limit]
    return {int(names[place]): float(values[place]) for place in best if values[place] > 0}
