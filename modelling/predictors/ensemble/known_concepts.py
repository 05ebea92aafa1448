"""The known concepts, prepared for comparing new words with."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import row_blocks, unit
from modelling.predictors.ensemble.ridge import Ridge, fill_unknown
from modelling.predictors.ensemble.texts import Wordings
from modelling.predictors.ensemble.transfer import Transfer

Views = dict[str, np.ndarray]

SHARPNESS = 1.3
LOCAL_SHARPNESS = 3.5
TEXT_SHARES = (0.1, 0.25, 0.4, 0.55, 0.7)


@dataclass(frozen=True, eq=False)
class Examples:
    """Concepts as unit vectors in each view ("space", and "text" with an encoder), and what is known of them."""

    views: Views
    #: +1 for true and -1 for false.
    known: sparse.csr_array
    #: Production frequencies over their mean. A true pair without one has 1.
    strengths: sparse.csr_array
    #: Whether people listed the concept's features. If not, it has only verdicts and its empty cells are unknown.
    listed: np.ndarray
    #: Each concept's category. A model file of format 1 has none, and its rankers take no `Transfer` signals.
    categories: np.ndarray | None

    def take(self, rows: np.ndarray) -> Self:
        views = {name: vectors[rows] for name, vectors in self.views.items()}
        categories = None if self.categories is None else self.categories[rows]
        return type(self)(views, self.known[rows], self.strengths[rows], self.listed[rows], categories)


class KnownConcepts:
    def __init__(self, examples: Examples, wordings: Wordings, feature_vectors: np.ndarray, text_share: float) -> None:
        self.wordings, self.feature_vectors, self.text_share = wordings, unit(feature_vectors), text_share
        self.size = len(examples.listed)
        self.true = (examples.known > 0).astype(np.float32)
        self.counts = self.true.sum(axis=0)
        self._centres = {name: vectors.mean(axis=0) for name, vectors in examples.views.items()}
        self._centred = self.centred(examples.views)

        by_view = self.cosines(examples.views)
        cosines = blend(by_view, text_share)
        self.ridge = Ridge(cosines, SHARPNESS)
        self.other_ridges = {name: Ridge(view, SHARPNESS) for name, view in by_view.items() if len(by_view) > 1}
        self.local_ridge = Ridge(cosines, LOCAL_SHARPNESS)
        self.targets = fill_unknown(self.ridge, examples.known, np.flatnonzero(~examples.listed))
        self.strengths = examples.strengths + (self.targets - self.true)

        together = self.true.T @ self.true
        together = (together - sparse.diags_array(together.diagonal())).tocsr()
        #: Row f holds each other feature's share of the concepts that have f, shrunk where f is rare.
        self.implies = (sparse.diags_array(1 / (self.counts + 2)) @ together).astype(np.float32)
        self.affinities = {name: self.affinity(name, examples.views) for name in wordings.views}
        self.affinity_means = {name: table.mean(axis=0) for name, table in self.affinities.items()}
        self.affinity_spreads = {name: table.std(axis=0) + 0.1 for name, table in self.affinities.items()}
        self.feature_statistics = self._feature_statistics(examples, cosines)
        self.transfer = None
        if examples.categories is not None:
            unusual = self.unusual(self.affinities)
            self.transfer = Transfer(self.true, self._centred, unusual, examples.categories, wordings)

    def centred(self, views: Views) -> Views:
        return {name: unit(views[name] - centre) for name, centre in self._centres.items()}

    def cosines(self, views: Views) -> Views:
        return {name: vectors @ self._centred[name].T for name, vectors in self.centred(views).items()}

    def unusual(self, affinities: Views) -> Views:
        """Affinities as z-scores among those of the known concepts for the same feature."""
        return {
            name: (table - self.affinity_means[name]) / self.affinity_spreads[name]
            for name, table in affinities.items()
        }

    def affinity(self, name: str, views: Views) -> np.ndarray:
        """How near each word is to each feature's wording, in standard deviations over the wordings."""
        return standardised(views[name] @ self.wordings.views[name].T)

    def _feature_statistics(self, examples: Examples, cosines: np.ndarray) -> list[np.ndarray]:
        """For each feature: its count and strength, and its concepts' mean leave-one-out score, cosine and affinity."""
        holders = np.maximum(self.counts, 1)
        predictability, cohesion = np.zeros((2, len(holders)))
        for block in row_blocks(self.size, max(self.size, len(holders))):
            weights = self.ridge.weights_without_self(np.arange(self.size)[block])
            predictability += self.true[block].multiply(weights @ self.targets).sum(axis=0)
            cohesion += self.true[block].multiply(cosines[block] @ self.true - 1).sum(axis=0)
        return [
            np.log(holders),
            np.log(examples.strengths.sum(axis=0) / holders + 0.01),
            predictability / holders,
            (cohesion + 0.2) / (holders * (holders - 1) + 1),
            *(self.true.multiply(table).sum(axis=0) / holders for table in self.affinities.values()),
        ]


def blend(cosines: Views, text_share: float) -> np.ndarray:
    if "text" not in cosines:
        return cosines["space"]
    return (1 - text_share) * cosines["space"] + text_share * cosines["text"]


def choose_text_share(examples: Examples) -> float:
    """The encoder's share of similarity that best predicts each concept from the rest: small in a foreign language."""
    if "text" not in examples.views:
        return 0.0
    centred = {name: unit(vectors - vectors.mean(axis=0)) for name, vectors in examples.views.items()}
    cosines = {name: vectors @ vectors.T for name, vectors in centred.items()}
    true = (examples.known > 0).astype(np.float32)

    def error(share: float) -> float:
        weights = Ridge(blend(cosines, share), SHARPNESS).weights_without_self(np.arange(true.shape[0]))
        return float(np.square(weights @ true - true).sum())

    return min(TEXT_SHARES, key=error)


def standardised(table: np.ndarray) -> np.ndarray:
    centred = table - table.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.vecdot(centred, centred) / table.shape[1])[:, None] + 1e-6
    return centred
