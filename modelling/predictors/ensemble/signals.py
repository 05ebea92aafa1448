"""The evidence for each of a word's candidate features."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import softmax

from modelling.predictors.arrays import top_columns
from modelling.predictors.ensemble.memory import Memory, Views, blend, standardised
from norms.matrix import ConceptInfo

#: What one standard deviation of nearness to a wording adds to the ridge score when candidates are picked.
WORDING_BONUS = 0.015


class Evidence:
    """Words compared with a memory. `own_rows` gives a word's row there, to be left out of its evidence, or -1."""

    def __init__(self, memory: Memory, concepts: Sequence[ConceptInfo], views: Views, own_rows: np.ndarray) -> None:
        self.memory, self.concepts, self.views, self.own_rows = memory, concepts, views, own_rows
        self.by_view = memory.cosines(views)
        self.cosines = blend(self.by_view, memory.text_share)
        self.weights = memory.ridge.weights(self.cosines, own_rows)
        self.ridge = self.weights @ memory.targets
        self.others = np.where(np.arange(memory.size) == own_rows[:, None], -1, self.cosines)
        self.affinities = {name: memory.affinity(name, views) for name in memory.affinities}
        self.unusual_affinities = {
            name: (table - memory.affinity_means[name]) / memory.affinity_spreads[name]
            for name, table in self.affinities.items()
        }

    @cached_property
    def first_guess(self) -> np.ndarray:
        """A cheap score for every feature, which picks the candidates and orders the rest."""
        guess = self.ridge + WORDING_BONUS * sum(self.unusual_affinities.values())
        return np.where(self.memory.counts > 0, guess, -1)

    def candidates(self, count: int) -> np.ndarray:
        return top_columns(self.first_guess, count)

    def signals(self, candidates: np.ndarray) -> np.ndarray:
        """Words x candidates x signals."""
        places = np.broadcast_to(np.log1p(np.arange(candidates.shape[1], dtype=np.float32)), candidates.shape)
        return np.dstack([gather(self._tables(), candidates, self.ridge.shape), places])

    def _tables(self) -> Iterator[np.ndarray]:
        yield from self._from_neighbours()
        yield from self._from_wordings()
        yield from self._from_other_features()
        yield from self.memory.feature_traits
        yield standardised(self.views["space"] @ self.memory.feature_vectors.T)

    def _from_neighbours(self) -> Iterator[np.ndarray]:
        memory = self.memory
        holders = np.maximum(memory.counts, 1)
        yield self.ridge
        yield np.sqrt(np.maximum(self.ridge, 0))
        yield self.ridge / np.sqrt(holders)
        yield self.weights @ memory.strengths
        yield memory.local_ridge.weights(self.cosines, self.own_rows) @ memory.targets
        for name, ridge in memory.other_ridges.items():
            yield ridge.weights(self.by_view[name], self.own_rows) @ memory.targets
        for sharpness in (8, 20):
            yield np.log(softmax(sharpness * self.others, axis=1) @ memory.targets + 0.003)
        # A soft maximum: the likeness of the nearest concept that has the feature.
        yield np.log(np.exp(20 * (self.others - 1)) @ memory.true + 1e-12)
        yield self.others @ memory.true / holders
        yield self.others.max(axis=1, keepdims=True)
        yield np.log(np.maximum(self.weights @ memory.targets.sum(axis=1), 1))[:, None]

    def _from_wordings(self) -> Iterator[np.ndarray]:
        for name, affinity in self.affinities.items():
            yield affinity
            yield self.unusual_affinities[name]
            # What the wording says of this word that its neighbours had not already said.
            yield affinity - self.weights @ self.memory.affinities[name]
        yield self.memory.wordings.shared_stems(self.concepts)

    def _from_other_features(self) -> Iterator[np.ndarray]:
        likely = sparse.csr_array(np.where(self.ridge > 0.03, self.ridge, 0))
        squared = likely.power(2)
        mass = squared.sum(axis=1)[:, None] + 0.001
        yield np.log(mass)
        yield np.sqrt((squared @ self.memory.implies).toarray() / mass)
        yield np.log((likely @ self.memory.wordings.similar.T).toarray() + 0.003)


def gather(tables: Iterator[np.ndarray], candidates: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The candidates' cells of tables that each hold a value a pair, a feature or a word."""
    rows = np.arange(len(candidates))[:, None]
    return np.dstack([np.broadcast_to(table, shape)[rows, candidates].astype(np.float32) for table in tables])
