"""Which concepts a model is tested on, and so never trained on."""

import hashlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from modelling.predictors.arrays import row_counts
from modelling.predictors.categories import category_folds, find_categories
from norms.errors import UserError
from norms.labels import label_key
from norms.matrix import NormMatrix

#: The paper holds out 141 of McRae's 541 concepts.
TEST_SHARE = 141 / 541
FEWEST_CONCEPTS = 5
HOLD_OUTS = ("random", "categories")
#: So many splits hold every category out once, and each holds out about the paper's share.
CATEGORY_FOLDS = 4
LASTING_SHARE, MOST_LASTING = 0.2, 1000


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def described_rows(norms: NormMatrix) -> np.ndarray:
    """Return the concepts that have a feature, which are the ones that a model can be scored on."""
    rows = np.flatnonzero(row_counts(norms.true))
    if len(rows) < FEWEST_CONCEPTS:
        raise UserError(
            f"Only {len(rows)} concepts have both features and a word vector, and at least {FEWEST_CONCEPTS} are "
            "needed: use larger norms, or a vector space in their language."
        )
    return rows


def random_split(norms: NormMatrix, seed: int) -> Split:
    rows = np.random.default_rng(seed).permutation(described_rows(norms))
    test, train = np.split(rows, [round(len(rows) * TEST_SHARE)])
    return Split(np.sort(train), np.sort(test))


def drawn_splits(norms: NormMatrix, hold_out: str, count: int | None, seed: int) -> list[Split]:
    """Draw splits: without a `count`, one random split, or as many as hold every category out once."""
    if hold_out not in HOLD_OUTS:
        raise UserError(f"There is no way of holding out called “{hold_out}”: choose {' or '.join(HOLD_OUTS)}.")
    if hold_out == "random":
        return [random_split(norms, seed + number) for number in range(count or 1)]
    splits = category_splits(norms, seed)
    while count and len(splits) < count:
        splits += category_splits(norms, seed + len(splits))
    return splits[:count]


def category_splits(norms: NormMatrix, seed: int) -> list[Split]:
    rows = described_rows(norms)
    folds = category_folds(find_categories(norms.true[rows], seed), CATEGORY_FOLDS)
    splits = [Split(np.delete(rows, fold), rows[fold]) for fold in folds if len(rows) - len(fold) >= 2]
    if not splits:
        raise UserError("These concepts are too much alike to fall into categories: hold out at random instead.")
    return splits


def named_split(norms: NormMatrix, test_labels: Sequence[str]) -> Split:
    rows = described_rows(norms)
    wanted = {label_key(label) for label in test_labels}
    held_out = np.array([label_key(norms.concepts[row].label) in wanted for row in rows])
    if not held_out.any():
        raise UserError("None of the test concepts is in the norms: list one concept a line, as the norms label it.")
    if np.count_nonzero(~held_out) < 2:
        raise UserError("The test concepts leave fewer than two concepts to train on: list fewer.")
    return Split(rows[~held_out], rows[held_out])


def lasting_test_labels(norms: NormMatrix, earlier: Collection[str] = ()) -> list[str]:
    """Return listed concepts to hold out in every round: the `earlier` ones, unless the listed norms have doubled."""
    labels = [norms.concepts[row].label for row in np.flatnonzero(row_counts(norms.listed))]
    wanted = lasting_test_size(len(labels))
    kept = [label for label in labels if label in earlier]
    if wanted / 2 < len(kept) <= len(labels) / 2:
        return sorted(kept)
    return sorted(lasting_order(labels)[:wanted])


def lasting_test_size(listed: int) -> int:
    return min(int(listed * LASTING_SHARE), MOST_LASTING)


def lasting_order(labels: Collection[str]) -> list[str]:
    """Return the order in which concepts are held out. It does not depend on which others there are."""
    return sorted(labels, key=lambda label: hashlib.sha256(label.encode()).digest())
