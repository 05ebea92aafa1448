"""Two sets of norms compared, and their thresholds equated, on the words that both have."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from modelling.estimation.accuracy import row_cosines
from modelling.estimation.estimates import Estimates
from modelling.estimation.inventory import in_study_columns, pairs_in_norms
from norms.labels import label_key
from norms.matrix import NormMatrix
from norms.measures.fitness.estimates import Estimate, jackknifed_share, mean_difference, pearson
from norms.measures.fitness.estimation import Bridge, Side
from norms.measures.threshold import LOWEST_THRESHOLD

FEWEST_WORDS_TO_EQUATE = 5
RESAMPLES = 1000


def bridge(estimates: Estimates, norms: NormMatrix) -> Bridge | None:
    """Compare the estimates with the known `norms`. Return None if the two have no listed word in common."""
    lists = estimates.lists
    standing = norms.listed.multiply(pairs_in_norms(norms)).tocsr()
    known_rows = {label_key(norms.concepts[row].label): row for row in np.flatnonzero(standing.sum(axis=1))}
    words = [word for word, label in enumerate(lists.concepts) if label_key(label) in known_rows]
    if not words:
        return None
    rows = [known_rows[label_key(lists.concepts[word])] for word in words]
    known = in_study_columns(standing[rows], norms, lists)
    known_sizes = known.sign().sum(axis=1)

    def of_words(values: np.ndarray) -> sparse.csr_array:
        cells = lists.as_matrix(values)[words]
        cells.resize(known.shape)
        return cells

    def side(threshold: float) -> Side:
        included = of_words(replace(estimates, threshold=threshold).included)
        sizes, shared = included.sum(axis=1), included.multiply(known.sign()).sum(axis=1)
        shares = jackknifed_share(shared, known_sizes), jackknifed_share(shared, sizes)
        return Side(threshold, float(sizes.mean()), mean_difference(sizes - known_sizes), *shares)

    frequencies = of_words(estimates.frequency)
    both = frequencies.multiply(known).nonzero()
    expected = _expected_features(estimates)[words]
    threshold = _equate(expected, known_sizes) if len(words) >= FEWEST_WORDS_TO_EQUATE else None
    return Bridge(
        words=[lists.concepts[word] for word in words],
        known_features=float(known_sizes.mean()),
        cosine=mean_difference(row_cosines(frequencies, known)),
        correlation=pearson(frequencies[both], known[both]) if len(both[0]) else None,
        as_it_stands=side(estimates.threshold),
        equated_threshold=threshold,
        equated=side(threshold.value) if threshold else None,
        can_be_equated=bool(threshold and expected[:, 0].sum() >= known_sizes.sum()),
    )


def _expected_features(estimates: Estimates) -> np.ndarray:
    """Return each word's expected number of features, with a column for each whole threshold from the lowest."""
    lists = estimates.lists
    by_frequency = np.column_stack([lists.by_word(pairs) for pairs in (estimates.posterior + estimates.unseen).T])
    at_least = np.cumsum(by_frequency[:, ::-1], axis=1)[:, ::-1]
    return at_least[:, LOWEST_THRESHOLD:]


def _equate(expected: np.ndarray, known_sizes: np.ndarray) -> Estimate:
    """Find the threshold, to a tenth, with an interval from resampling the words."""
    thresholds = LOWEST_THRESHOLD + np.arange(expected.shape[1])

    def threshold_of(words: np.ndarray) -> float:
        return float(np.interp(-known_sizes[words].sum(), -expected[words].sum(axis=0), thresholds))

    size = len(known_sizes)
    resampled = [threshold_of(words) for words in np.random.default_rng(0).integers(size, size=(RESAMPLES, size))]
    low, high = np.percentile(resampled, [2.5, 97.5]).round(1).tolist()
    return Estimate(round(threshold_of(np.arange(size)), 1), low, high, size)
