"""The signals that the ranker weighs for each of a word's candidate features. docs/method.md has their formulas."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import softmax

from modelling.predictors.arrays import top_columns
from modelling.predictors.ensemble.known_concepts import KnownConcepts, Views, blend, standardised
from norms.matrix import ConceptInfo

#: What one standard deviation of nearness to a wording adds to the ridge score when candidates are picked.
WORDING_BONUS = 0.015
#: Added to a vote before its logarithm is taken.
LOG_FLOOR = 0.003
#: The inverse temperatures of the neighbours' softmax votes, and of the soft maximum over a feature's concepts.
VOTE_SHARPNESSES, MAXIMUM_SHARPNESS = (8, 20), 20
#: A feature with a higher ridge score counts as one that the word is likely to have.
LIKELY_SCORE = 0.03


class Signals:
    """Words compared with the known concepts. `own_rows` gives a word's row among those, to be left out, or -1."""

    def __init__(
        self, reference: KnownConcepts, concepts: Sequence[ConceptInfo], views: Views, own_rows: np.ndarray
    ) -> None:
        self.reference, self.concepts, self.views, self.own_rows = reference, concepts, views, own_rows
        self.by_view = reference.cosines(views)
        self.cosines = blend(self.by_view, reference.text_share)
        self.weights = reference.ridge.weights(self.cosines, own_rows)
        self.ridge = self.weights @ reference.targets
        self.others = np.where(np.arange(reference.size) == own_rows[:, None], -1, self.cosines)
        self.affinities = {name: reference.affinity(name, views) for name in reference.affinities}
        self.unusual_affinities = reference.unusual(self.affinities)

    @cached_property
    def candidate_scores(self) -> np.ndarray:
        """A cheap score for every feature, which picks the candidates and orders the rest."""
        scores = self.ridge + WORDING_BONUS * sum(self.unusual_affinities.values())
        return np.where(self.reference.counts > 0, scores, -1)

    def candidates(self, count: int) -> np.ndarray:
        return top_columns(self.candidate_scores, count)

    def of(self, candidates: np.ndarray) -> np.ndarray:
        """Words x candidates x signals."""
        return self.of_each([candidates])[0]

    def of_each(self, candidate_sets: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For several sets of candidates of one size, at the cost of one."""
        gathered = gather(self._tables(), np.hstack(candidate_sets), self.ridge.shape)
        shape = candidate_sets[0].shape
        places = np.broadcast_to(np.log1p(np.arange(shape[1], dtype=np.float32)), shape)
        return [np.dstack([part, places]) for part in np.split(gathered, len(candidate_sets), axis=1)]

    def _tables(self) -> Iterator[np.ndarray]:
        yield from self._from_neighbours()
        yield from self._from_wordings()
        yield from self._from_other_features()
        yield from self.reference.feature_statistics
        yield standardised(self.views["space"] @ self.reference.feature_vectors.T)
        if transfer := self.reference.transfer:
            centred = self.reference.centred(self.views)
            yield from transfer.tables(centred, self.unusual_affinities, self.weights, self.ridge, self.others)

    def _from_neighbours(self) -> Iterator[np.ndarray]:
        reference = self.reference
        holders = np.maximum(reference.counts, 1)
        yield self.ridge
        yield np.sqrt(np.maximum(self.ridge, 0))
        yield self.ridge / np.sqrt(holders)
        yield self.weights @ reference.strengths
        yield reference.local_ridge.weights(self.cosines, self.own_rows) @ reference.targets
        for name, ridge in reference.other_ridges.items():
            yield ridge.weights(self.by_view[name], self.own_rows) @ reference.targets
        for sharpness in VOTE_SHARPNESSES:
            yield np.log(softmax(sharpness * self.others, axis=1) @ reference.targets + LOG_FLOOR)
        # A soft maximum: the similarity of the nearest concept that has the feature.
        yield np.log(np.exp(MAXIMUM_SHARPNESS * (self.others - 1)) @ reference.true + 1e-12)
        yield self.others @ reference.true / holders
        yield self.others.max(axis=1, keepdims=True)
        yield np.log(np.maximum(self.weights @ reference.targets.sum(axis=1), 1))[:, None]

    def _from_wordings(self) -> Iterator[np.ndarray]:
        for name, affinity in self.affinities.items():
            yield affinity
            yield self.unusual_affinities[name]
            # What the wording says of this word that its neighbours had not already said.
            yield affinity - self.weights @ self.reference.affinities[name]
        yield self.reference.wordings.shared_stems(self.concepts)

    def _from_other_features(self) -> Iterator[np.ndarray]:
        likely = sparse.csr_array(np.where(self.ridge > LIKELY_SCORE, self.ridge, 0))
        squared = likely.power(2)
        mass = squared.sum(axis=1)[:, None] + 0.001
        yield np.log(mass)
        yield np.sqrt((squared @ self.reference.implies).toarray() / mass)
        yield np.log((likely @ self.reference.wordings.similar.T).toarray() + LOG_FLOOR)


def gather(tables: Iterator[np.ndarray], candidates: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The candidates' cells of tables that each hold a value a pair, a feature or a word."""
    cells = np.arange(len(candidates))[:, None] * shape[1] + candidates

    def cells_of(table: np.ndarray) -> np.ndarray:
        if table.shape != shape:
            return table.take(candidates) if table.ndim == 1 else np.broadcast_to(table, candidates.shape)
        # A product with a sparse matrix comes column by column, and `take` would first copy it into rows.
        return table.T.take(transposed_cells) if table.flags.f_contiguous else table.take(cells)

    transposed_cells = candidates * shape[0] + np.arange(len(candidates))[:, None]
    return np.moveaxis(np.array([cells_of(table) for table in tables], dtype=np.float32), 0, -1)
