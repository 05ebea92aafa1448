"""How many of the reference number would list a pair with given signals, learned from the study's own counts.

This is empirical Bayes with a log-linear prior (Efron's g-modelling). docs/estimates.md has the equations.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import optimize, special

#: More pairs than these add time and no accuracy, as the prior has under a hundred parameters.
MOST_TRAINING_PAIRS = 40_000
#: Where the counts say little, the prior falls as this power of the frequency.
DEFAULT_POWER = 1.5
FIRST_SPREAD = 0.3
SPREAD_UPDATES = 3
BUMPS = 6
DRAWS = 32
_TINY = 1e-100  # so that no count is impossible


def hypergeometric(drawn: np.ndarray, marked: np.ndarray, sample: int, population: int) -> np.ndarray:
    """Return the chance that a sample holds `drawn` of a population's `marked` members."""
    # As scipy.stats.hypergeom.pmf, whose import alone takes longer than estimating a small study.
    is_possible = (drawn <= marked) & (drawn <= sample) & (sample - drawn <= population - marked)
    drawn, marked = np.where(is_possible, drawn, 0), np.where(is_possible, marked, 0)
    ways = _log_choose(marked, drawn) + _log_choose(population - marked, sample - drawn)
    return np.exp(ways - _log_choose(population, sample)) * is_possible


def _log_choose(total: np.ndarray | int, chosen: np.ndarray | int) -> np.ndarray:
    return -np.log1p(total) - special.betaln(chosen + 1, total - chosen + 1)


@cache
def count_chances(listers: int, reference: int) -> np.ndarray:
    """Tabulate the chance of each count among `listers` (rows), given the count among `reference` (columns)."""
    return hypergeometric(np.arange(listers + 1)[:, None], np.arange(reference + 1), listers, reference)


def likelihoods(counts: np.ndarray, listers: np.ndarray, reference: int) -> np.ndarray:
    """For each pair, return the chance of its count given each frequency from 0. No word has over `reference`."""
    found = np.empty((len(counts), reference + 1))
    for size in np.unique(listers).tolist():
        found[listers == size] = count_chances(size, reference)[counts[listers == size]]
    return found


@dataclass(frozen=True, eq=False)
class Prior:
    reference: int
    #: A row for each draw: the weights of the curves that all pairs share, and then each signal's slopes.
    weights: np.ndarray

    def of(self, signals: np.ndarray) -> np.ndarray:
        """Return each pair's chances of a frequency from 0 to `reference`. That of 0 is 0: somebody listed it."""
        curves = _curves(self.reference)
        chances = np.zeros((len(signals), self.reference + 1))
        for weights in self.weights:
            shape, slopes = np.split(weights, [curves.shared.shape[1]])
            tilts = signals @ slopes.reshape(-1, curves.tilts.shape[1])
            logits = curves.default + curves.shared @ shape + tilts @ curves.tilts.T
            chances[:, 1:] += special.softmax(logits, axis=1) + _TINY
        return chances / len(self.weights)


@dataclass(frozen=True)
class _Curves:
    """Functions of the frequencies from 1 to `reference`, scaled so that a weight of 1 is plausible for each."""

    reference: int

    @cached_property
    def _shares(self) -> np.ndarray:
        return np.arange(1, self.reference + 1) / self.reference

    @cached_property
    def default(self) -> np.ndarray:
        return -DEFAULT_POWER * np.log(self._shares) - self._shares

    @cached_property
    def shared(self) -> np.ndarray:
        shares = self._shares
        bumps = np.exp(-0.5 * ((np.sqrt(shares)[:, None] - np.linspace(0.2, 1, BUMPS)) / 0.16) ** 2)
        # Coders treat an answer that only one person gave unlike the rest, and often drop it.
        is_lone = shares == shares[0]
        return np.column_stack([0.5 * np.log(shares), 1.5 * shares, 0.4 * bumps, 2.5 * is_lone])

    @cached_property
    def tilts(self) -> np.ndarray:
        rise = 1 - np.log(self._shares) / np.log(self._shares[0])
        curves = np.column_stack([rise, self._shares, np.sqrt(rise.clip(0))])
        return curves - curves.mean(axis=0)


_curves = cache(_Curves)


def default_prior(reference: int) -> np.ndarray:
    """Return the chances of a frequency from 0 to `reference` before any list is seen."""
    return np.pad(special.softmax(_curves(reference).default), (1, 0))


def fit_prior(signals: np.ndarray, counts: np.ndarray, listers: np.ndarray, reference: int) -> Prior:
    """Learn the prior from the counts, given that a pair which nobody listed is not seen."""
    # Of a word with more listers than the reference number, a random subsample teaches.
    sample = np.minimum(listers, reference)
    counts = np.random.default_rng(0).hypergeometric(counts, listers - counts, sample)
    usable = np.flatnonzero((counts > 0) & (sample > 1))
    usable = usable[:: max(1, -(-len(usable) // MOST_TRAINING_PAIRS))]
    fit = _Fit(signals[usable], counts[usable], sample[usable], reference)
    for _ in range(SPREAD_UPDATES):
        fit.maximise()
        fit.update_spread()
    fit.maximise()
    return Prior(reference, fit.draws())


class _Fit:
    """Every weight has a normal prior. The slopes' spread is learned, so that few words get few liberties."""

    def __init__(self, signals: np.ndarray, counts: np.ndarray, listers: np.ndarray, reference: int) -> None:
        self.signals, self.curves = signals, _curves(reference)
        self.of_count = likelihoods(counts, listers, reference)
        self.of_being_seen = 1 - likelihoods(np.zeros_like(counts), listers, reference)
        self.shared = self.curves.shared.shape[1]
        self.weights = np.zeros(self.shared + signals.shape[1] * self.curves.tilts.shape[1])
        self.spread = FIRST_SPREAD

    def draws(self) -> np.ndarray:
        """Draw from Laplace's approximation, in opposite pairs, so that few words get wider intervals."""
        steps = np.random.default_rng(0).normal(size=(DRAWS // 2, len(self.weights))) @ self._axes().T
        return self.weights + np.vstack([steps, -steps])

    def maximise(self) -> None:
        # The signals are strongly correlated, so the search is far shorter along these axes.
        axes = self._axes()

        def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            weights = self.weights + axes @ step
            value, residuals = self._misfit(weights)
            shape = residuals.sum(axis=0) @ self.curves.shared
            slopes = self.signals.T @ (residuals @ self.curves.tilts)
            penalty = self._precisions * weights
            gradient = np.concatenate([shape, slopes.ravel()]) + penalty
            return value + penalty @ weights / 2, gradient @ axes

        start = np.zeros(len(self.weights))
        best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-2, "maxiter": 200})
        self.weights = self.weights + axes @ best.x

    def update_spread(self) -> None:
        """Take one step of MacKay's evidence maximisation, as if one slope of the first spread had been seen too."""
        variances = (self._axes() ** 2).sum(axis=1)[self.shared :]
        determined = (1 - variances / self.spread**2).sum()
        squares = (self.weights[self.shared :] ** 2).sum()
        self.spread = float(np.sqrt((squares + FIRST_SPREAD**2) / (determined + 1)))

    @property
    def _precisions(self) -> np.ndarray:
        return np.where(np.arange(len(self.weights)) < self.shared, 1, self.spread**-2)

    def _misfit(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log-likelihood, and its derivative by each pair's log prior of each frequency."""
        prior = Prior(self.curves.reference, weights[None]).of(self.signals)
        counted, seen = prior * self.of_count, prior * self.of_being_seen
        of_count, of_being_seen = counted.sum(axis=1, keepdims=True), seen.sum(axis=1, keepdims=True)
        residuals = seen / of_being_seen - counted / of_count
        return float(np.log(of_being_seen / of_count).sum()), residuals[:, 1:]

    def _axes(self) -> np.ndarray:
        """Return a square root of the weights' covariance, from the outer products of the pairs' gradients."""
        _, residuals = self._misfit(self.weights)
        slopes = self.signals[:, :, None] * (residuals @ self.curves.tilts)[:, None, :]
        slopes = slopes.reshape(len(slopes), len(self.weights) - self.shared)
        gradients = np.hstack([residuals @ self.curves.shared, slopes])
        curvature = gradients.T @ gradients + np.diag(self._precisions)
        return np.linalg.inv(np.linalg.cholesky(curvature)).T
