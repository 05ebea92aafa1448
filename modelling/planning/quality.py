"""How near a route comes to the norms that the reference number of listers would give."""

from typing import NamedTuple

import numpy as np

from modelling.estimation import Estimates
from modelling.estimation.estimates import reaching
from modelling.estimation.prior import count_chances, default_prior
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD

FEWEST_LISTERS = 4
#: A project's own lists are used once so many words have `FEWEST_LISTERS`.
FEWEST_WORDS, MOST_WORDS = 10, 500
ASSUMED_FEATURES_A_LIST = 6.0
#: However many of a model's proposals are verified, they find about this multiple of its overlap.
CEILING_OVER_OVERLAP = 1.78


class ListingQuality(NamedTuple):
    listers: int
    #: The share of the reference norms' pairs that these norms include.
    features_found: float
    #: The mean cosine of a word's estimates, and of its counts, with the reference number's counts.
    cosine: float
    precision: float


class ListingForecast(NamedTuple):
    """Plain data, which can be stored until the project's lists change."""

    #: Up to the reference number, which comes last.
    by_listers: list[ListingQuality]
    features_a_word: float
    features_a_list: float
    #: The project's words behind it; 0 if it is assumed.
    words: int


def forecast_listing(estimates: Estimates) -> ListingForecast:
    """Forecast each number of listers from a project's own estimates, or from assumed lists if it has too few."""
    lists = estimates.lists
    words = np.flatnonzero((lists.listers >= FEWEST_LISTERS) & (lists.counts.sum(axis=1) > 0))
    if len(words) < FEWEST_WORDS:
        return assumed_forecast(estimates.reference, estimates.threshold)
    words = words[:: -(-len(words) // MOST_WORDS)]
    own = np.isin(lists.pairs.word, words)
    population = estimates.posterior[own] + estimates.unseen[own]
    word = np.searchsorted(words, lists.pairs.word[own])
    forecast = _forecast(population, estimates.prior.of(estimates.signals[own]), word, estimates.reaches)
    return forecast._replace(words=len(words))


def assumed_forecast(reference: int = MCRAE_LISTERS, threshold: float = MCRAE_THRESHOLD) -> ListingForecast:
    prior = default_prior(reference)[None]
    population = prior * ASSUMED_FEATURES_A_LIST * reference / (prior @ np.arange(reference + 1))
    return _forecast(population, prior, np.zeros(1, dtype=int), reaching(threshold, reference))


def _forecast(population: np.ndarray, prior: np.ndarray, word: np.ndarray, reaches: np.ndarray) -> ListingForecast:
    """Take expectations over every count that so many listers could give.

    A row of `population` says how many of its `word`'s pairs with that row's `prior` have each frequency.
    """
    frequencies = np.arange(population.shape[1])
    reference, words = len(frequencies) - 1, word.max() + 1
    features = (population @ reaches).sum()
    true_squares = np.bincount(word, population @ frequencies**2)

    def quality(listers: int) -> ListingQuality:
        # Rows are kinds of pair and columns are counts from 1.
        chances = count_chances(listers, reference)[1:].T
        pairs, evidence = population @ chances, prior @ chances
        summed_frequencies = (population * frequencies) @ chances

        def cosine(values: np.ndarray) -> float:
            products = np.bincount(word, (values * summed_frequencies).sum(axis=1))
            squares = np.bincount(word, (values**2 * pairs).sum(axis=1))
            return float((products / np.sqrt(squares * true_squares)).mean())

        likeliest = np.argsort(-((prior * reaches) @ chances / evidence), axis=None)
        included = np.cumsum(pairs.ravel()[likeliest])
        right = np.cumsum(((population * reaches) @ chances).ravel()[likeliest])
        found = float(np.interp(features, included, right) / features) if listers < reference else 1.0
        of_estimates = cosine((prior * frequencies) @ chances / evidence)
        return ListingQuality(listers, found, of_estimates, cosine(np.arange(1, listers + 1)))

    by_listers = [quality(listers) for listers in range(min(FEWEST_LISTERS, reference), reference + 1)]
    features_a_list = (population @ frequencies).sum() / reference / words
    return ListingForecast(by_listers, float(features / words), float(features_a_list), words=0)


def found_by_verifying(questions: float, overlap: float, features_a_word: float) -> float:
    """Return the share of a word's listed features among its best `questions` proposals.

    The curve passes through the model's held-out `overlap`, from 0 to 1, at one question for each feature.
    """
    if not (overlap and questions):
        return 0.0
    asked = questions / features_a_word
    ceiling = min(1.0, CEILING_OVER_OVERLAP * overlap)
    return min(asked, ceiling * asked / (asked + ceiling / overlap - 1))
