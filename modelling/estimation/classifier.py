"""How well a classifier tells new words from old by their measures. An AUC of 0.5 means that it cannot."""

from collections.abc import Sequence

import numpy as np

from norms.labels import type_name
from norms.measures.fitness.estimates import Estimate, ranks
from norms.measures.fitness.groups import MEASURES, MOST_TYPES, values_of
from norms.measures.fitness.inputs import Group, GroupedNorms
from norms.measures.fitness.report import Classification
from norms.measures.pairs import binary_measures

MEAN_FREQUENCY = "mean frequency"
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
    return _auc(*_described(pairs, old, new))


def classify(norms: GroupedNorms) -> Classification | None:
    """Set all the new words against the imported concepts, and name the measure that parts them best."""
    old, new = norms.ids(Group.IMPORTED), norms.ids(Group.LISTED) + norms.ids(Group.VERIFIED)
    if min(len(old), len(new)) < FEWEST_WORDS:
        return None
    columns, is_new = _described(norms.pairs, old, new)
    clearest = max(columns, key=lambda name: abs(_rank_difference(columns[name], is_new)))
    means = (float(columns[clearest][group].mean()) for group in (~is_new, is_new))
    return Classification(_auc(columns, is_new), clearest, *means)


def _rank_difference(values: np.ndarray, is_new: np.ndarray) -> float:
    places = ranks(values)
    return float(places[is_new].mean() - places[~is_new].mean())


def _auc(columns: dict[str, np.ndarray], is_new: np.ndarray) -> Estimate:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler

    # The squares let it notice a group that has the right mean and too little spread.
    with_squares = FunctionTransformer(lambda scores: np.hstack([scores, scores.clip(-3, 3) ** 2 / 2]))
    classifier = make_pipeline(StandardScaler(), with_squares, LogisticRegression(C=0.3, max_iter=1000))
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
    described = np.column_stack([np.log1p(own) if name in MEASURES else own for name, own in columns.items()])
    auc = float(cross_val_score(classifier, described, is_new, cv=folds, scoring="roc_auc").mean())
    margin = 1.96 * WIDENING * _standard_error(auc, int((~is_new).sum()), int(is_new.sum()))
    return Estimate(auc, max(0.0, auc - margin), min(1.0, auc + margin), len(is_new))


def _described(pairs: np.ndarray, old: Sequence[int], new: Sequence[int]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Describe each concept by the fitness report's measures, and not by which features it has: that is its meaning."""
    concepts, measures = np.array([*old, *new]), binary_measures(pairs)
    is_new = np.arange(len(concepts)) >= len(old)
    columns = {name: np.nan_to_num(values_of(measures, concepts.tolist(), name)) for name in MEASURES}
    pairs = pairs[np.isin(pairs["concept"], concepts)]
    order = np.argsort(concepts)
    rows = order[np.searchsorted(concepts, pairs["concept"], sorter=order)]

    def mean(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        sums = np.bincount(rows[among], values[among], len(concepts))
        return sums / np.bincount(rows[among], minlength=len(concepts)).clip(1)

    has_frequency = ~np.isnan(pairs["frequency"])
    if len(np.unique(rows[has_frequency])) == len(np.unique(rows)):
        columns[MEAN_FREQUENCY] = mean(pairs["frequency"], has_frequency)
    is_typed = pairs["type"] != ""
    groups = is_new[rows], ~is_new[rows]
    if all(is_typed[group].sum() >= LEAST_TYPED * group.sum() for group in groups):
        names, sizes = np.unique(pairs["type"][is_typed], return_counts=True)
        for name in names[np.argsort(-sizes)][:MOST_TYPES]:
            columns[f"share of the type “{type_name(name)}”"] = mean(pairs["type"] == name, is_typed)
    return columns, is_new


def _standard_error(auc: float, old: int, new: int) -> float:
    """Use Hanley and McNeil's formula, which at an AUC of 1 would claim that there is no error."""
    auc = min(max(auc, 0.5), 1 - 0.5 / min(old, new))
    of_new = (new - 1) * (auc / (2 - auc) - auc**2)
    of_old = (old - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    return float(np.sqrt((auc * (1 - auc) + of_new + of_old) / (old * new)))
