"""How many people must list a feature for it to enter the norms."""

import math

MCRAE_LISTERS = 30
MCRAE_THRESHOLD = 5
LOWEST_THRESHOLD = 2


def production_threshold(listers: int, in_30: int = MCRAE_THRESHOLD, least: int = LOWEST_THRESHOLD) -> int:
    """Return the lowest production frequency that is kept, for a word that this many people listed."""
    return max(least, math.ceil(listers * in_30 / MCRAE_LISTERS))
