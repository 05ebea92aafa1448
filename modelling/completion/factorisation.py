"""Bayesian probit matrix factorisation, fitted by expectation propagation.

A cell is true if `word · feature + signals · weights + noise` is above 0. Each word and feature has a Gaussian
posterior over its factors, so the model knows how much of its doubt an answer could remove.

The probabilities are the posterior's own. A classifier fitted on top, to the answers' leave-one-out predictions,
comes out too low on the unasked cells, because the asked ones were chosen in the light of each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelling.completion.gaussians import inverse_mills_ratio, packed, packed_outer, unpacked
from modelling.completion.signals import BlockVectors, Signal
from norms.progress import Progress, silent

FACTORS = 24
SWEEPS = 24
FIRST_WEIGHT_STEPS = 4
#: The share of its full update that a step takes. Whole steps oscillate.
DAMPING = 0.8

# Before any answer, a word's factors lie near its vector's principal components, and a feature's near zero.
COMPONENT_SCALE = 0.85
WORD_DEVIATION = 0.35
WORD_BIAS_DEVIATION = 0.3
FEATURE_DEVIATION = 2.0
FEATURE_BIAS = -2.5
FEATURE_BIAS_DEVIATION = 1.2
# How many words, or features, the prior covariance counts as when it is estimated again.
WORD_PRIOR_COUNT = 50
FEATURE_PRIOR_COUNT = 8
# The ridge penalties with which a word's, or a feature's, factors are predicted from the texts of the others.
WORD_RIDGE = 1.0
FEATURE_RIDGE = 1.0
#: The variance of a factor that stands for the constant 1, against which the other side has its bias.
FIXED = 1e-4


class Factors(NamedTuple):
    """A Gaussian for each word, or for each feature."""

    means: np.ndarray
    covariances: np.ndarray


@dataclass(frozen=True, eq=False)
class Posterior:
    words: Factors
    features: Factors
    #: For each cell, the probit of the probability that it is true.
    margin: np.ndarray
    #: For each cell, the variance of the sum that decides it, with the noise's 1.
    variance: np.ndarray
    signal_weights: dict[str, float]


class _TextRegression:
    """Ridge regression on the texts' vectors, which predicts each row from all the others."""

    def __init__(self, vectors: np.ndarray, ridge: float) -> None:
        vectors = vectors - vectors.mean(axis=0, dtype=np.float64)
        if len(vectors) <= vectors.shape[1]:
            variances, basis = np.linalg.eigh(vectors @ vectors.T)
        else:
            variances, axes = np.linalg.eigh(vectors.T @ vectors)
            basis = vectors @ axes / np.sqrt(np.maximum(variances, 1e-6))
        largest_first = np.flatnonzero(variances > 1e-4)[::-1]
        variances, self.basis = variances[largest_first], basis[:, largest_first]
        self._shrinkage = (variances / (variances + ridge))[:, None]
        self._leverage = self.basis**2 @ self._shrinkage

    def leave_one_out(self, values: np.ndarray) -> np.ndarray:
        # One imagined row of zeros keeps a block of very few rows from predicting itself.
        mean = values.sum(axis=0) / (len(values) + 1)
        centred = values - mean
        fitted = self.basis @ (self._shrinkage * (self.basis.T @ centred))
        return mean + (fitted - self._leverage * centred) / (1 - self._leverage)


class _Side:
    """The words or the features while they are fitted: their prior, their posterior, and each answer's message."""

    def __init__(
        self, start: np.ndarray, variances: np.ndarray, prior_count: int, regression: _TextRegression, width: np.ndarray
    ) -> None:
        """`width` widens the prior covariance of single rows."""
        self._start, self._start_covariance = start, np.diag(variances)
        self._prior_count, self._regression, self._width = prior_count, regression, width[:, None]
        self._prior_means, self._prior_covariance = start, self._start_covariance
        self._believe(start, self._start_covariance * self._width[..., None])

    def _believe(self, means: np.ndarray, covariances: np.ndarray) -> None:
        self.factors = Factors(means, covariances)
        self.outer, self.spread = packed_outer(means), packed(covariances)

    def update(self, other: "_Side", precisions: np.ndarray, shifts: np.ndarray) -> None:
        """Combine the prior with the answers' messages, which have a row for each of this side's rows."""
        prior_precision = np.linalg.inv(self._prior_covariance)
        from_answers = unpacked(precisions @ (other.outer + other.spread), len(prior_precision))
        covariances = np.linalg.inv(from_answers + prior_precision / self._width[..., None])
        pull = self._prior_means @ prior_precision / self._width + shifts @ other.factors.means
        self._believe(np.einsum("nij,nj->ni", covariances, pull), covariances)
        self._learn_prior()

    def _learn_prior(self) -> None:
        means, covariances = self.factors
        residuals = (means - self._prior_means) / np.sqrt(self._width)
        scatter = residuals.T @ residuals + np.tensordot(1 / self._width[:, 0], covariances, 1)
        count = self._prior_count
        self._prior_covariance = (scatter + count * self._start_covariance) / (len(means) + count)
        self._prior_means = self._start + self._regression.leave_one_out(means - self._start)


def _word_side(vectors: np.ndarray) -> _Side:
    regression = _TextRegression(vectors, WORD_RIDGE)
    count, components = len(vectors), regression.basis[:, :FACTORS]
    has_vector = vectors.any(axis=1)
    # Factors that all start at zero would stay there.
    factors = np.random.default_rng(0).normal(0, WORD_DEVIATION, (count, FACTORS))
    factors[has_vector, : components.shape[1]] = COMPONENT_SCALE * np.sqrt(has_vector.sum()) * components[has_vector]
    start = np.column_stack([np.ones(count), np.zeros(count), factors])
    variances = np.array([FIXED, WORD_BIAS_DEVIATION**2, *[WORD_DEVIATION**2] * FACTORS])
    width = np.where(has_vector, 1, 1 + (COMPONENT_SCALE / WORD_DEVIATION) ** 2)
    return _Side(start, variances, WORD_PRIOR_COUNT, regression, width)


def _feature_side(vectors: np.ndarray) -> _Side:
    start = np.tile([FEATURE_BIAS, 1, *[0] * FACTORS], (len(vectors), 1))
    shares = 1 / np.arange(1, FACTORS + 1)  # about as the variances of word vectors' components fall
    variances = np.array([FEATURE_BIAS_DEVIATION**2, FIXED, *FEATURE_DEVIATION**2 * shares / shares.sum()])
    regression = _TextRegression(vectors, FEATURE_RIDGE)
    return _Side(start, variances, FEATURE_PRIOR_COUNT, regression, np.ones(len(vectors)))


class _Fit:
    """The state of expectation propagation. Arrays with two rows hold the words' part first, then the features'."""

    def __init__(self, judged: np.ndarray, true: np.ndarray, vectors: BlockVectors, signals: Sequence[Signal]) -> None:
        self.words, self.features = _word_side(vectors.words), _feature_side(vectors.wordings)
        self._shape, self._cells = judged.shape, np.flatnonzero(judged)
        self._signs = np.where(true[judged], 1.0, -1.0)
        self._signals = np.column_stack([signal.values[judged] for signal in signals]).astype(np.float64)
        self._prior_weights = np.array([signal.weight.mean for signal in signals])
        self._weight_precision = np.diag([signal.weight.deviation**-2 for signal in signals])
        self.weights = self._prior_weights
        self._precisions, self._shifts = np.zeros((2, 2, len(self._cells)))

    def moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return each cell's mean product, and its variance from the word, from the feature and from both at once."""
        words, features = self.words, self.features
        mean = words.factors.means.astype(np.float32) @ features.factors.means.T.astype(np.float32)
        return mean, words.spread @ features.outer.T, words.outer @ features.spread.T, words.spread @ features.spread.T

    def weigh_signals(self) -> None:
        """Fit the weights alone. Done first, it keeps the factors from taking up the earlier verdicts' base rate."""
        mean, *variances = (moment.take(self._cells) for moment in self.moments())
        for _ in range(FIRST_WEIGHT_STEPS):
            self._learn_weights(*self._likelihood(mean, 1 + np.sum(variances, axis=0)))

    def sweep(self) -> None:
        self._send_messages(1)
        self.features.update(self.words, self._table(self._precisions[1]).T, self._table(self._shifts[1]).T)
        slope, curvature = self._send_messages(0)
        self.words.update(self.features, self._table(self._precisions[0]), self._table(self._shifts[0]))
        self._learn_weights(slope, curvature)

    def _send_messages(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """Update what each answer tells one side, and return its `_likelihood`."""
        mean, of_word, of_feature, of_both = (moment.take(self._cells) for moment in self.moments())
        # The cavity: what the model would believe of the cell without its own answer.
        variances = np.stack([of_word, of_feature])
        variances = variances / np.maximum(1 - self._precisions * variances, 0.2)
        mean = mean - ((self._shifts - self._precisions * mean) * variances).sum(axis=0)
        slope, curvature = self._likelihood(mean, 1 + variances.sum(axis=0) + of_both)

        precision = curvature / (1 - curvature * variances[side])
        shift = slope + precision * (mean + slope * variances.sum(axis=0))
        self._precisions[side] += DAMPING * (precision - self._precisions[side])
        self._shifts[side] += DAMPING * (shift - self._shifts[side])
        return slope, curvature

    def _likelihood(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the slope and the curvature of each answer's log likelihood."""
        deviation = np.sqrt(variance)
        margin = self._signs * (mean + self._signals @ self.weights) / deviation
        ratio = inverse_mills_ratio(margin)
        return self._signs * ratio / deviation, ratio * (ratio + margin) / variance

    def _learn_weights(self, slope: np.ndarray, curvature: np.ndarray) -> None:
        """Take a Newton step."""
        gradient = self._signals.T @ slope - self._weight_precision @ (self.weights - self._prior_weights)
        hessian = (self._signals.T * curvature) @ self._signals + self._weight_precision
        self.weights = self.weights + DAMPING * np.linalg.solve(hessian, gradient)

    def _table(self, values: np.ndarray) -> np.ndarray:
        table = np.zeros(self._shape, dtype=np.float32)
        table.put(self._cells, values)
        return table


def fit_posterior(
    judged: np.ndarray, true: np.ndarray, vectors: BlockVectors, signals: Sequence[Signal], progress: Progress = silent
) -> Posterior:
    """Learn from the cells that are `judged`, of which some are `true`. With none, return the prior."""
    fit = _Fit(judged, true, vectors, signals)
    fit.weigh_signals()
    for sweep in range(SWEEPS if judged.any() else 0):
        progress("Learning from the answers", sweep, SWEEPS)
        fit.sweep()
    mean, of_word, of_feature, of_both = fit.moments()
    weighted = list(zip(signals, fit.weights.tolist(), strict=True))
    for signal, weight in weighted:
        mean += weight * signal.values
    variance = 1 + of_word + of_feature + of_both
    weights = {signal.name: weight for signal, weight in weighted}
    return Posterior(fit.words.factors, fit.features.factors, mean / np.sqrt(variance), variance, weights)
