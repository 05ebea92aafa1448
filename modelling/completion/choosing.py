"""Which cells to ask first: those whose answers should remove the most doubt from the whole block."""

import numpy as np

from modelling.completion.factorisation import Factors
from modelling.completion.filling import Completion
from modelling.completion.gaussians import inverse_mills_ratio, packed, packed_outer, unpacked
from norms.progress import Progress, silent

#: Cells are chosen in steps, and each step allows for what the earlier ones will teach.
FIRST_STEP_SHARE = 0.004
STEP_GROWTH = 0.25
MOST_STEPS = 28
#: In one step, no word or feature gets more than this many times an even share.
MOST_TIMES_SHARE = 3

#: The margin at which a verdict is most in doubt. It is below 0, as a cell under even odds may be filled as true.
DOUBTFUL_MARGIN = -0.4
#: What a cell's lesson about its word counts, beside that about its feature. Similarities need the former.
WORD_WEIGHT = 3.0
#: What settling the asked cell itself counts.
OWN_WEIGHT = 3.0
#: How far cells near even odds are preferred, beyond what the variances say.
UNCERTAINTY_POWER = 0.3
#: Noise on the logarithm of a cell's value, which spreads the questions where the model sees little difference.
JITTER = 0.1


class _Lessons:
    """What answers would teach one side, the words or the features. Tables have a row for each of that side's rows."""

    def __init__(self, own: Factors, other: Factors, stakes: np.ndarray) -> None:
        self._size = own.means.shape[1]
        self._directions = packed_outer(other.means)
        self._stakes = unpacked(stakes @ self._directions, self._size)
        self._precisions = np.linalg.inv(own.covariances)
        self._covariances = own.covariances

    def variance(self) -> np.ndarray:
        return packed(self._covariances) @ self._directions.T

    def reach(self) -> np.ndarray:
        """Return each cell's squared covariances with the cells of its row, summed by their stakes."""
        return packed(self._covariances @ self._stakes @ self._covariances) @ self._directions.T

    def expect(self, precisions: np.ndarray) -> None:
        """Narrow the covariances as answers of these precisions will, whichever way they fall."""
        self._precisions += unpacked(precisions @ self._directions, self._size)
        self._covariances = np.linalg.inv(self._precisions)


class _Values:
    """What each cell is worth asking, given the cells that are already going to be asked."""

    def __init__(self, completion: Completion, random: np.random.Generator) -> None:
        posterior, probability = completion.posterior, completion.probability.astype(np.float32)
        margin, variance = posterior.margin, posterior.variance
        # One wrong cell turns a word's direction the more, the fewer features the word has.
        counts = probability.sum(axis=1, keepdims=True) + 1
        stakes = np.exp(-0.5 * (margin - DOUBTFUL_MARGIN) ** 2) / variance * (counts.mean() / counts)
        stakes *= completion.block.unknown
        self._words = _Lessons(posterior.words, posterior.features, stakes)
        self._features = _Lessons(posterior.features, posterior.words, stakes.T)
        self._information = (inverse_mills_ratio(margin) * inverse_mills_ratio(-margin)).astype(np.float32)
        self._own = OWN_WEIGHT * stakes * variance
        jitter = np.exp(JITTER * random.gumbel(size=margin.shape)).astype(np.float32)
        self._preference = (probability * (1 - probability)) ** UNCERTAINTY_POWER * jitter
        self._of_word, self._of_feature = self._words.variance(), self._features.variance().T
        self._noise = variance - self._of_word - self._of_feature

    def current(self) -> np.ndarray:
        reach = WORD_WEIGHT * self._words.reach() + self._features.reach().T
        variance = self._noise + self._of_word + self._of_feature
        return self._preference * self._information * (reach / variance + self._own)

    def expect(self, asked: np.ndarray) -> None:
        information = self._information * asked
        variance = self._noise + self._of_word + self._of_feature
        self._words.expect(information / (variance - information * self._of_word))
        self._features.expect((information / (variance - information * self._of_feature)).T)
        self._of_word, self._of_feature = self._words.variance(), self._features.variance().T


def most_useful_cells(
    completion: Completion,
    count: int,
    random: np.random.Generator,
    taken: np.ndarray | None = None,
    progress: Progress = silent,
) -> np.ndarray:
    """Return the flat indexes of up to `count` unknown cells, in an order of which every prefix is a good batch.

    `taken` marks cells that are being asked already.
    """
    free = completion.block.unknown
    values = _Values(completion, random)
    if taken is not None:
        values.expect(taken & free)
        free &= ~taken
    count = min(count, int(free.sum()))
    order = np.empty(0, dtype=np.intp)
    for _ in range(MOST_STEPS):
        if len(order) >= count:
            return order[:count]
        progress("Choosing the questions", len(order), count)
        size = int(max(1, FIRST_STEP_SHARE * free.size, STEP_GROWTH * len(order)))
        worth = np.where(free, values.current(), -np.inf)
        step = _best_first(_spread_out(worth, size))[:size]
        asked = np.zeros_like(free)
        asked.put(step, True)
        values.expect(asked)
        free &= ~asked
        order = np.concatenate([order, step])
    rest = _best_first(np.where(free, values.current(), -np.inf))
    return np.concatenate([order, rest])[:count]


def _spread_out(worth: np.ndarray, size: int) -> np.ndarray:
    """Strike out all but each word's best cells, and then all but each feature's best."""
    for axis in (1, 0):
        lines, length = worth.shape[1 - axis], worth.shape[axis]
        most = min(length, int(np.ceil(MOST_TIMES_SHARE * size / lines)))
        lowest_kept = np.partition(worth, -most, axis=axis).take([-most], axis=axis)
        worth = np.where(worth >= lowest_kept, worth, -np.inf)
    return worth


def _best_first(worth: np.ndarray) -> np.ndarray:
    cells = np.flatnonzero(worth > -np.inf)
    return cells[np.argsort(-worth.take(cells), kind="stable")]
