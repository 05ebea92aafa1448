"""The groups of concepts side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from norms.measures import Measures
from norms.measures.fitness.estimates import Estimate, hedges_g
from norms.measures.fitness.inputs import Group, GroupedNorms

FEATURES, DISTINGUISHING, DISTINCTIVENESS = "features", "distinguishing features", "distinctiveness"
# By name, the fields of `ConceptMeasures`.
MEASURES = {
    FEATURES: "features",
    DISTINGUISHING: "distinguishing",
    DISTINCTIVENESS: "mean_distinctiveness",
    "density": "density",
}
# Half a standard deviation, which is Cohen's medium effect.
MARGIN = 0.5
MOST_TYPES = 12
_BINS = 24


class Finding(StrEnum):
    COMPARABLE = "comparable"
    LOWER = "lower"
    HIGHER = "higher"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class Distribution:
    group: Group
    n: int
    mean: float
    sd: float | None
    quartiles: list[float]
    histogram: list[int]  # the last bin takes all that lies beyond it too
    effect: Estimate | None  # Hedges' g against the reference group
    finding: Finding | None


@dataclass(frozen=True)
class Comparison:
    measure: str
    bin_width: float  # bins start at 0
    groups: list[Distribution]


def values_of(measures: Measures, concepts: Sequence[int], measure: str) -> np.ndarray:
    """Return each concept's value. One with no pair has counts and a density of 0, and a distinctiveness of NaN."""
    without_pairs = np.nan if measure == DISTINCTIVENESS else 0.0
    found = map(measures.of_concept, concepts)
    return np.array([getattr(one, MEASURES[measure]) if one else without_pairs for one in found], dtype=float)


def compare_measures(norms: GroupedNorms, measures: Measures, groups: Sequence[Group]) -> list[Comparison]:
    compared = (
        _compare(name, {group: values_of(measures, norms.ids(group), name) for group in groups}, norms.reference)
        for name in MEASURES
    )
    return [comparison for comparison in compared if comparison.groups]


def compare_types(norms: GroupedNorms) -> list[Comparison]:
    """Compare the percentage of a concept's features that is of each type, commonest type first.

    A concept that has lists counts by its listed pairs alone.
    """
    pairs = norms.pairs[norms.pairs["listed"] | np.isin(norms.pairs["concept"], norms.ids(Group.VERIFIED))]
    counts = Counter(pairs["type"].tolist())
    names = sorted((name for name in counts if name), key=lambda name: (-counts[name], name))[:MOST_TYPES]
    if not names:
        return []
    kinds = {name: pairs["type"] == name for name in names}
    if (rest := ~np.any(list(kinds.values()), axis=0)).any():
        kinds["(another or no type)"] = rest
    concepts, rows, sizes = np.unique(pairs["concept"], return_inverse=True, return_counts=True)
    members = {group: np.isin(concepts, norms.ids(group)) for group in Group}
    shares = {name: 100 * np.bincount(rows, is_of_kind) / sizes for name, is_of_kind in kinds.items()}
    return [
        _compare(name, {group: values[own] for group, own in members.items()}, norms.reference)
        for name, values in shares.items()
    ]


def _compare(measure: str, by_group: dict[Group, np.ndarray], reference: Group | None) -> Comparison:
    known = {group: values[~np.isnan(values)] for group, values in by_group.items() if not np.isnan(values).all()}
    width, bins = _bins(list(known.values()), are_counts=measure in (FEATURES, DISTINGUISHING))
    groups = []
    for group, values in known.items():
        standard = known.get(reference) if reference and reference != group else None
        effect = None if standard is None else hedges_g(values, standard)
        groups.append(
            Distribution(
                group=group,
                n=len(values),
                mean=float(values.mean()),
                sd=float(values.std(ddof=1)) if len(values) > 1 else None,
                quartiles=np.percentile(values, [25, 50, 75]).tolist(),
                histogram=np.bincount(np.minimum(values / width + 1e-9, bins - 1).astype(int), minlength=bins).tolist(),
                effect=effect,
                finding=None if standard is None else _finding(effect, values, standard),
            )
        )
    return Comparison(measure, width, groups)


def _bins(groups: list[np.ndarray], *, are_counts: bool) -> tuple[float, int]:
    """Return a round width, and enough bins for all but the far tail of every group."""
    top = max((float(np.percentile(values, 99)) for values in groups), default=0) or 1
    magnitude = 10 ** np.floor(np.log10(top / _BINS))
    width = next(float(magnitude * factor) for factor in (1, 2, 5, 10) if top / (magnitude * factor) <= _BINS + 1e-9)
    width = max(width, 1.0) if are_counts else width
    return width, int(top / width + 1e-9) + 1


def _finding(effect: Estimate | None, values: np.ndarray, standard: np.ndarray) -> Finding:
    """Judge a difference. Likeness needs the whole interval within the margin, not just a lack of significance."""
    if effect is None or effect.low is None or effect.high is None:
        if min(len(values), len(standard)) < 2:
            return Finding.UNCLEAR
        # Neither group varies.
        if np.isclose(values[0], standard[0]):
            return Finding.COMPARABLE
        return Finding.LOWER if values[0] < standard[0] else Finding.HIGHER
    if effect.low > -MARGIN and effect.high < MARGIN:
        return Finding.COMPARABLE
    if abs(effect.value) >= MARGIN and effect.low * effect.high > 0:
        return Finding.LOWER if effect.value < 0 else Finding.HIGHER
    return Finding.UNCLEAR
