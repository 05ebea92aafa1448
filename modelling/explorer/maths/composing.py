"""From features to places among the words.

Nearly every pair that Feature2Vec trains on is a negative, so every feature vector points away from the mean concept.
That does no harm in ranking one word's features, but the words nearest to such a vector are oddities. So its component
along the mean (`typical`) concept is projected out, and what is left is added to the mean concept.
"""

from collections.abc import Sequence

import numpy as np

from modelling.predictors.arrays import unit

#: How much of the typical concept goes with one unit of features.
TYPICAL_WEIGHT = 0.35


class Composer:
    def __init__(self, feature_vectors: np.ndarray, typical: np.ndarray) -> None:
        self._features = feature_vectors
        self._typical = typical

    def directions(self, columns: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return what sets each feature's concepts apart from the others, as unit vectors."""
        return self._apart(self._features[np.asarray(columns, dtype=np.intp)])

    def having(self, column: int) -> np.ndarray:
        """Return where a concept would lie of which nothing is known but this feature."""
        return self.compose([], [column], [])

    def compose(
        self, start: Sequence[int], added: Sequence[int], removed: Sequence[int], strength: float = 1.0
    ) -> np.ndarray:
        """Return the mean of `start` without `removed`, moved towards `added` and away from `removed`.

        At a `strength` of 1 the changes together weigh as much as the start. In a plain mean, two new features
        among a horse's fifteen would leave it a horse.
        """
        kept = [column for column in start if column not in removed]
        # Lacking a feature says less about a thing than having one does.
        change = self.directions(added).sum(axis=0) - 0.5 * self.directions(removed).sum(axis=0)
        change /= max(1.0, float(np.linalg.norm(change)))
        return self._placed(unit(self.directions(kept).sum(axis=0)) + strength * change)

    def like(self, word: np.ndarray) -> np.ndarray:
        """Return where concepts of the kind that a word names would lie.

        The norms settle its sense: `tool` is no software.
        """
        return unit(self._placed(self._apart(word)) + TYPICAL_WEIGHT * self._typical)

    def among(self, members: np.ndarray) -> np.ndarray:
        """Return where further members of a category would lie, from the unit vectors of those that it has."""
        return self._placed(self._apart(members.mean(axis=0)))

    def _apart(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors - (vectors @ self._typical)[..., None] * self._typical)

    def _placed(self, direction: np.ndarray) -> np.ndarray:
        return unit(unit(direction) + TYPICAL_WEIGHT * self._typical)


def analogy(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Return where the word lies that is to `c` as `b` is to `a`."""
    return unit(b) - unit(a) + unit(c)
