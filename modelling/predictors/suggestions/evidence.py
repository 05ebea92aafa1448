"""What suggestions say of the features that a model has: log-odds to add to its own, source by source."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from modelling.predictors.suggestions.phrases import PhraseReader, WordPhrases

#: A phrase is shared out among the features by a softmax of this sharpness, in which "none" has this cosine.
SHARPNESS, NO_FEATURE_COSINE = 15, 0.65
SMALLEST_SHARE = 0.005
#: A cosine counts as closeness from here up.
CLOSE_FROM = 0.4
#: The model's own log-odds enter as their distance from this, about the least that gets a feature asked.
TYPICAL_LOG_ODDS = -2.0
#: Pairs that neither the model nor any source gives a chance are left out of the fit.
HOPELESS_LOG_ODDS, HOPELESS_SUPPORT = -5.0, 0.14

# The weights of a source that no known concept has been seen with. Under them a suggestion can only raise a feature,
# since a colleague's list may be short, and what it leaves out says nothing.
LIST_PRIOR = {
    "support": 0.5,
    "closeness": 1.5,
    "same_stems": 0.0,
    "words_used": 0.5,
    "early": 0.8,
    "mean_cosine": 0.0,
    "best_cosine": 0.0,
}
DEFINITION_PRIOR = {"support": 1.0, "some_words": 0.7}
#: Every source also has these, which `_inputs` derives.
DERIVED_PRIOR = {
    "precision": 0.0,
    "miss_rate": 0.0,
    "usual_support": 0.0,
    "constant": 0.0,
    "support_by_log_odds": -0.4,
    "log_odds": 0.0,
}
#: The last two weights multiply log-odds, whose range is far wider than the other signals'.
PRIOR_DEVIATION, LOG_ODDS_PRIOR_DEVIATION = 1.0, 0.15

#: The key of the definition's weights, which no source's name can be.
DEFINITION_KEY = ""

#: By source, features x signals. The first signal is the source's support for the feature, from 0 to 1.
SourceSignals = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class SourceWeights:
    weights: np.ndarray
    #: Features x (hits, false alarms, misses, correct rejections), summed over known concepts and weighted by support.
    outcomes: np.ndarray

    @cached_property
    def record(self) -> np.ndarray:
        return _record(self.outcomes)


def list_signals(word: WordPhrases, reader: PhraseReader) -> SourceSignals:
    # The softmax's terms, over that of "no feature".
    odds = np.exp(SHARPNESS * (word.to_features - NO_FEATURE_COSINE))
    shared_out = np.maximum(odds / (1 + odds.sum(axis=1, keepdims=True)), word.same_stems)
    shared_out *= shared_out >= SMALLEST_SHARE
    signals = {}
    for source, places in word.places.items():
        has = (places > 0).T
        cosines = _best_by_list(word.to_features, has)
        stems_used = (reader.feature_stems @ _best_by_list(word.stems, has).T).T
        earliness = has / np.maximum(places.T, 1).astype(np.float32)
        by_signal = [
            np.sqrt(_mean_of_lists(_best_by_list(shared_out, has))),
            _mean_of_lists(np.square(np.maximum(cosines - CLOSE_FROM, 0) / (1 - CLOSE_FROM))),
            _mean_of_lists(_best_by_list(word.same_stems, has)),
            np.sqrt(_mean_of_lists(stems_used >= reader.stem_counts)),
            np.sqrt(np.minimum(_mean_of_lists(earliness) @ shared_out, 1)),
            _mean_of_lists(cosines),
            cosines.max(axis=0),
        ]
        signals[source] = _as_columns(by_signal)
    return signals


def _best_by_list(table: np.ndarray, has: np.ndarray) -> np.ndarray:
    """Turn a row for each phrase into a row for each list, which holds the highest of that list's phrases."""
    return np.array([table[rows].max(axis=0) for rows in has])


def _mean_of_lists(table: np.ndarray) -> np.ndarray:
    """Return the mean row. Most words have one list, their definition's, and `mean` is slow to find that out."""
    return table[0].astype(np.float32) if len(table) == 1 else table.mean(axis=0, dtype=np.float32)


def _as_columns(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Join columns as `column_stack` does, but keep each in one piece of memory, which is several times as quick."""
    return np.array(columns, dtype=np.float32).T


def definition_signals(stems: np.ndarray, reader: PhraseReader) -> np.ndarray:
    """Whether the definition has all of a feature's content words, and if not, how much of them by rarity."""
    shares = reader.feature_stems @ (stems * reader.stem_rarity) / reader.wording_rarity
    whole = shares > 0.999
    return _as_columns([whole, np.where(whole, 0, shares**2)])


def adjusted(log_odds: np.ndarray, signals: SourceSignals, weights: Mapping[str, SourceWeights]) -> np.ndarray:
    result = log_odds.copy()
    for source, own in signals.items():
        result += _inputs(own, log_odds, weights[source].record) @ weights[source].weights
    return result


def prior_weights(source: str, feature_count: int) -> SourceWeights:
    """Return the weights of a source that no known concept has been seen with."""
    return SourceWeights(_prior(source), np.zeros((feature_count, 4), dtype=np.float32))


class _KnownWord(NamedTuple):
    columns: np.ndarray
    signals: SourceSignals
    log_odds: np.ndarray
    true: np.ndarray


class WeightFitter:
    """All sources are fitted together, so that two that agree are not counted twice."""

    def __init__(self, feature_count: int) -> None:
        self._words: list[_KnownWord] = []
        self._outcomes: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((feature_count, 4), dtype=np.float32))

    def add(self, columns: np.ndarray, signals: SourceSignals, log_odds: np.ndarray, true: np.ndarray) -> None:
        """Add a known concept as a new word would be: `log_odds` are for `columns`, from a model that lacked it."""
        kept = log_odds > HOPELESS_LOG_ODDS
        for source, own in signals.items():
            self._outcomes[source][columns] += _outcomes(own[columns], true[columns])
            kept |= own[columns, 0] > HOPELESS_SUPPORT
        hopeful = columns[kept]
        own_signals = {source: own[hopeful] for source, own in signals.items()}
        self._words.append(_KnownWord(hopeful, own_signals, log_odds[kept], true[hopeful]))

    def fit(self) -> dict[str, SourceWeights]:
        sources = sorted(self._outcomes)
        if not sources:
            return {}
        priors = [_prior(source) for source in sources]
        fitted = fit_logistic(
            np.block([[self._inputs(word, source) for source in sources] for word in self._words]),
            np.concatenate([word.true for word in self._words]),
            np.concatenate([word.log_odds for word in self._words]),
            np.concatenate(priors),
            np.concatenate([_deviations(prior) for prior in priors]),
        )
        weights = np.split(fitted, np.cumsum([len(prior) for prior in priors])[:-1])
        return {one: SourceWeights(own, self._outcomes[one]) for one, own in zip(sources, weights, strict=True)}

    def _inputs(self, word: _KnownWord, source: str) -> np.ndarray:
        if source not in word.signals:
            return np.zeros((len(word.columns), len(_prior(source))), dtype=np.float32)
        signals = word.signals[source]
        of_other_words = np.maximum(self._outcomes[source][word.columns] - _outcomes(signals, word.true), 0)
        return _inputs(signals, word.log_odds, _record(of_other_words))


def _outcomes(signals: np.ndarray, true: np.ndarray) -> np.ndarray:
    support = signals[:, 0]
    return np.column_stack([support * true, support * ~true, (1 - support) * true, (1 - support) * ~true])


def _record(outcomes: np.ndarray) -> np.ndarray:
    """Return a source's precision, miss rate and usual support for each feature.

    It may say "is an animal" far more often than people do.
    """
    hits, false_alarms, misses, _ = outcomes.T
    precision = np.log((hits + 0.5) / (false_alarms + 1.5))
    miss_rate = np.log((misses + 0.5) / (hits + misses + 1))
    usual_support = np.sqrt((hits + false_alarms) / (outcomes.sum(axis=1) + 1))
    return np.array([precision, miss_rate, usual_support])


def _inputs(signals: np.ndarray, log_odds: np.ndarray, record: np.ndarray) -> np.ndarray:
    """Add the signals of `DERIVED_PRIOR` to a source's own."""
    support, (precision, miss_rate, usual_support) = signals[:, 0], record
    derived = [
        support * precision,
        (1 - support) * miss_rate,
        support * usual_support,
        np.ones_like(support),
        support * (np.minimum(log_odds, 0) - TYPICAL_LOG_ODDS),
        np.maximum(log_odds, HOPELESS_LOG_ODDS) - TYPICAL_LOG_ODDS,
    ]
    return _as_columns([*signals.T, *derived])


def _prior(source: str) -> np.ndarray:
    own = DEFINITION_PRIOR if source == DEFINITION_KEY else LIST_PRIOR
    return np.array([*own.values(), *DERIVED_PRIOR.values()], dtype=np.float32)


def _deviations(prior: np.ndarray) -> np.ndarray:
    deviations = np.full(len(prior), PRIOR_DEVIATION)
    deviations[-2:] = LOG_ODDS_PRIOR_DEVIATION
    return deviations


MOST_STEPS = 30


def fit_logistic(
    inputs: np.ndarray, true: np.ndarray, offsets: np.ndarray | float, prior: np.ndarray, deviations: np.ndarray
) -> np.ndarray:
    """Return the most probable w in P(true) = σ(offset + inputs · w), by Newton's method.

    Little data leaves it at `prior`.
    """
    precisions = 1 / deviations**2

    def loss(weights: np.ndarray) -> float:
        log_odds = offsets + inputs @ weights
        return np.sum(np.logaddexp(0, log_odds) - true * log_odds) + precisions @ (weights - prior) ** 2 / 2

    inputs, weights = inputs.astype(np.float64), prior.astype(np.float64)
    current = loss(weights)
    for _ in range(MOST_STEPS):
        chances = expit(offsets + inputs @ weights)
        gradient = inputs.T @ (chances - true) + precisions * (weights - prior)
        step = np.linalg.solve((inputs.T * (chances * (1 - chances))) @ inputs + np.diag(precisions), gradient)
        while (after := loss(weights - step)) > current:  # a full step can overshoot far from the optimum
            step /= 2
        weights, gain, current = weights - step, current - after, after
        if gain < 1e-2:
            break
    return weights.astype(np.float32)
