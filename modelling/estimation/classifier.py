"""How well a classifier tells new words from old by their measures. An AUC of 0.5 means that it cannot."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from norms.measures.fitness.estimates import Estimate
from norms.measures.fitness.groups import MEASURES, MOST_TYPES, values_of
from norms.measures.pairs import binary_measures

FOLDS, REPEATS = 5, 5
FEWEST_WORDS = 10
#: Types are compared only if both groups have them for this share of their pairs.
LEAST_TYPED = 0.8
#: A cross-validated AUC varies about this much more than Hanley and McNeil's formula says, as its folds share words.
WIDENING = 1.3


def tell_new_from_old(pairs: np.ndarray, old: Sequence[int], new: Sequence[int]) -> Estimate | None:
    """Return the cross-validated AUC with its 95% interval, or None if a group has under ten words.

    `pairs` is a `norms.measures.pairs.PAIR` array of the whole norms, with its frequencies on one scale.
    """
    if min(len(old), len(new)) < FEWEST_WORDS:
        return None
    concepts = np.array([*old, *new])
    is_new = np.arange(len(concepts)) >= len(old)
    # The squares let it notice a group that has the right mean and too little spread.
    with_squares = FunctionTransformer(lambda scores: np.hstack([scores, scores.clip(-3, 3) ** 2 / 2]))
    classifier = make_pipeline(StandardScaler(), with_squares, LogisticRegression(C=0.3, max_iter=1000))
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
    described = _described(pairs, concepts, is_new)
    auc = float(cross_val_score(classifier, described, is_new, cv=folds, scoring="roc_auc").mean())
    margin = 1.96 * WIDENING * _standard_error(auc, len(old), len(new))
    return Estimate(auc, max(0.0, auc - margin), min(1.0, auc + margin), len(concepts))


def _described(pairs: np.ndarray, concepts: np.ndarray, is_new: np.ndarray) -> np.ndarray:
    """Describe each concept by the fitness report's measures, and not by which features it has: that is its meaning."""
    measures = binary_measures(pairs)
    columns = [np.log1p(np.nan_to_num(values_of(measures, concepts.tolist(), name))) for name in MEASURES]
    pairs = pairs[np.isin(pairs["concept"], concepts)]
    order = np.argsort(concepts)
    rows = order[np.searchsorted(concepts, pairs["concept"], sorter=order)]

    def mean(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        sums = np.bincount(rows[among], values[among], len(concepts))
        return sums / np.bincount(rows[among], minlength=len(concepts)).clip(1)

    has_frequency = ~np.isnan(pairs["frequency"])
    if len(np.unique(rows[has_frequency])) == len(np.unique(rows)):
        columns.append(mean(pairs["frequency"], has_frequency))
    is_typed = pairs["type"] != ""
    groups = is_new[rows], ~is_new[rows]
    if all(is_typed[group].sum() >= LEAST_TYPED * group.sum() for group in groups):
        names, sizes = np.unique(pairs["type"][is_typed], return_counts=True)
        columns += [mean(pairs["type"] == name, is_typed) for name in names[np.argsort(-sizes)][:MOST_TYPES]]
    return np.column_stack(columns)


def _standard_error(auc: float, old: int, new: int) -> float:
    """Use Hanley and McNeil's formula, which at an AUC of 1 would claim that there is no error."""
    auc = min(max(auc, 0.5), 1 - 0.5 / min(old, new))
    of_new = (new - 1) * (auc / (2 - auc) - auc**2)
    of_old = (old - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    return float(np.sqrt((auc * (1 - auc) + of_new + of_old) / (old * new)))
