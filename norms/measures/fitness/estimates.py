"""Effect sizes and correlations, each with its 95% confidence interval. None stands for what the data cannot give."""

from dataclasses import dataclass

import numpy as np
from scipy import special

# With fewer words than this, an interval is too wide for its statistic to be worth reporting.
FEWEST_WORDS = 10
_UPPER = 0.975
_Z = float(special.ndtri(_UPPER))
_ALMOST_ONE = 1 - 1e-12


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    n: int  # the observations behind it


def hedges_g(group: np.ndarray, reference: np.ndarray) -> Estimate | None:
    """Return the difference of the means in pooled standard deviations, corrected for small samples."""
    size, degrees = len(group) + len(reference), len(group) + len(reference) - 2
    if min(len(group), len(reference)) < 2:
        return None
    spread = np.sqrt((len(group) * group.var() + len(reference) * reference.var()) / degrees)
    if spread < 1e-12:
        return None
    g = float((1 - 3 / (4 * degrees - 1)) * (group.mean() - reference.mean()) / spread)
    margin = _Z * float(np.sqrt(size / (len(group) * len(reference)) + g**2 / (2 * size)))
    return Estimate(g, g - margin, g + margin, size)


def mean_difference(differences: np.ndarray) -> Estimate | None:
    """Return the mean, with Student's interval."""
    if (size := len(differences)) < 2:
        return None
    mean, margin = float(differences.mean()), float(_t(size) * differences.std(ddof=1) / np.sqrt(size))
    return Estimate(mean, mean - margin, mean + margin, size)


def moments(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return 1, x, y, x², y² and xy for each observation. Their sums give a correlation, with any part left out."""
    return np.stack([np.ones_like(x, dtype=float), x, y, x * x, y * y, x * y], axis=-1)


def correlation_of(sums: np.ndarray) -> np.ndarray:
    """Return Pearson's r from summed `moments`, or NaN where either variable does not vary."""
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    varies = (n > 2) & (spread_x > 1e-9 * np.maximum(n * xx, 1e-6)) & (spread_y > 1e-9 * np.maximum(n * yy, 1e-6))
    scale = np.sqrt(np.where(varies, spread_x * spread_y, np.nan))
    return np.clip((n * xy - x * y) / scale, -1, 1)


def pearson(x: np.ndarray, y: np.ndarray) -> Estimate | None:
    """Return r with Fisher's interval, for independent observations."""
    r = float(correlation_of(moments(x, y).sum(axis=0)))
    return _around(r, _Z / np.sqrt(len(x) - 3) if len(x) > 3 else np.nan, len(x))


def spearman(x: np.ndarray, y: np.ndarray) -> Estimate | None:
    """Return rho, with Bonett and Wright's standard error of Fisher's z."""
    rho = float(correlation_of(moments(ranks(x), ranks(y)).sum(axis=0)))
    return _around(rho, _Z * np.sqrt((1 + rho**2 / 2) / (len(x) - 3)) if len(x) > 3 else np.nan, len(x))


def jackknifed_correlation(total: np.ndarray, by_concept: np.ndarray) -> Estimate | None:
    """Correlate from summed `moments`. Each concept is left out in turn, since its observations are not independent."""
    return _around(float(correlation_of(total)), _margin(_fisher(correlation_of(total - by_concept))), round(total[0]))


def jackknifed_share(parts: np.ndarray, wholes: np.ndarray) -> Estimate | None:
    """Return Σ parts / Σ wholes, from each concept's counts."""
    if not (whole := int(wholes.sum())):
        return None
    share, rest = float(parts.sum() / whole), whole - wholes
    margin = _margin((parts.sum() - parts) / np.where(rest > 0, rest, np.nan))
    if np.isnan(margin):
        return Estimate(share, None, None, whole)
    return Estimate(share, max(0.0, share - margin), min(1.0, share + margin), whole)


def _t(size: int) -> float:
    return float(special.stdtrit(size - 1, _UPPER))


def _margin(leaving_one_out: np.ndarray) -> float:
    size = len(leaving_one_out)
    return float(_t(size) * np.sqrt((size - 1) * leaving_one_out.var())) if size > 2 else np.nan


def _fisher(r: np.ndarray | float) -> np.ndarray:
    return np.arctanh(np.clip(r, -_ALMOST_ONE, _ALMOST_ONE))


def _around(r: float, margin: float, size: int) -> Estimate | None:
    if np.isnan(r):
        return None
    if np.isnan(margin):
        return Estimate(r, None, None, size)
    return Estimate(r, float(np.tanh(_fisher(r) - margin)), float(np.tanh(_fisher(r) + margin)), size)


def ranks(values: np.ndarray) -> np.ndarray:
    """Give ties their mean rank. The values are rounded first, so that the order of a sum cannot break a tie."""
    _, places, counts = np.unique(values.round(10), return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[places]


def share_of(successes: int, size: int) -> Estimate | None:
    """Return a share with Clopper and Pearson's interval, which covers at least as often as it claims."""
    if not size:
        return None
    failures = size - successes
    low = float(special.betaincinv(successes, failures + 1, 1 - _UPPER)) if successes else 0.0
    high = float(special.betaincinv(successes + 1, failures, _UPPER)) if failures else 1.0
    return Estimate(successes / size, low, high, size)
