"""Agreement between raters on yes-or-no answers, with any number of answers a pair."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

RESAMPLES = 2000


class Estimate(TypedDict):
    value: float
    low: float
    high: float


class Agreement(TypedDict):
    pairs: int
    raw: Estimate | None
    alpha: Estimate | None
    ac1: Estimate | None


def agreement(patterns: Mapping[tuple[int, int], int]) -> Agreement:
    """`patterns` says how many pairs got each (yes, no) count. Pairs with fewer than two answers say nothing.

    The 95% intervals resample pairs. Drawing the patterns' counts is the same thing, and costs nothing for more pairs.
    """
    rated = sorted((yes, no, count) for (yes, no), count in patterns.items() if yes + no >= 2 and count)
    if not rated:
        return {"pairs": 0, "raw": None, "alpha": None, "ac1": None}
    yes, no, counts = np.array(rated, dtype=float).T
    pairs = int(counts.sum())
    resampled = np.random.default_rng(0).multinomial(pairs, counts / pairs, RESAMPLES)
    raw, alpha, ac1 = _coefficients(yes, no, np.vstack([counts, resampled]))
    return {"pairs": pairs, "raw": _estimate(raw), "alpha": _estimate(alpha), "ac1": _estimate(ac1)}


def _coefficients(yes: np.ndarray, no: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    answers, pairs = yes + no, counts.sum(axis=1)
    disagreements = 2 * yes * no / (answers - 1)
    raw = 1 - counts @ (disagreements / answers) / pairs
    with np.errstate(invalid="ignore"):  # alpha is undefined when every answer is the same
        alpha = 1 - (counts @ answers - 1) * (counts @ disagreements) / (2 * (counts @ yes) * (counts @ no))
    prevalence = counts @ (yes / answers) / pairs
    chance = 2 * prevalence * (1 - prevalence)
    return raw, alpha, (raw - chance) / (1 - chance)


def _estimate(values: np.ndarray) -> Estimate | None:
    if np.isnan(values[0]):
        return None
    low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return {"value": float(values[0]), "low": float(low), "high": float(high)}
