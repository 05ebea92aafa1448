"""The known norms, lined up with a study's lists."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from modelling.estimation.lists import CodedLists
from norms.labels import label_key
from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD


class Inventory(NamedTuple):
    """The known concepts that the study does not list. The study's features come first, in its own order."""

    concepts: list[ConceptInfo]
    features: list[FeatureInfo]
    #: Concepts x features: about the share of people who listed the pair.
    shares: sparse.csr_array
    #: For each feature, the number of concepts that have it.
    holders: np.ndarray

    @classmethod
    def beside(cls, lists: CodedLists, norms: NormMatrix | None) -> Self:
        """Leave out the words that the study lists too. Their old rows would be blended into the new ones."""
        norms = norms or NormMatrix.build([], [], [])
        studied = set(map(label_key, lists.concepts))
        norms = norms.take([row for row, one in enumerate(norms.concepts) if label_key(one.label) not in studied])
        listed = in_study_columns(norms.listed, norms, lists)
        shares = (listed / _apparent_listers(listed)).minimum(1)
        holders = in_study_columns(pairs_in_norms(norms), norms, lists).sign().sum(axis=0)
        return cls(list(norms.concepts), _line_up(norms, lists)[0], shares, holders)


def in_study_columns(cells: sparse.csr_array, norms: NormMatrix, lists: CodedLists) -> sparse.csr_array:
    """Move cells from the norms' columns to the study's, followed by the norms' other features."""
    features, columns = _line_up(norms, lists)
    found = cells.tocoo()
    places = found.row, columns[found.col]
    return sparse.csr_array((found.data.astype(float), places), (cells.shape[0], len(features)))


def _line_up(norms: NormMatrix, lists: CodedLists) -> tuple[list[FeatureInfo], np.ndarray]:
    features = [FeatureInfo.from_label(label) for label in lists.features]
    column_of = {label_key(label): column for column, label in enumerate(lists.features)}
    columns = []
    for feature in norms.features:
        column = column_of.setdefault(label_key(feature.label), len(features))
        if column == len(features):
            features.append(feature)
        else:
            features[column] = feature  # the norms may word it better than its label does
        columns.append(column)
    return features, np.array(columns, dtype=int)


def pairs_in_norms(norms: NormMatrix) -> sparse.csr_array:
    """Return the listed pairs that reach McRae's threshold. Some files, such as CSLB's, hold rarer ones too."""
    # Whole counts that stop near 30 are taken for counts of 30 people. Other norms stand as they are.
    are_counts = not (norms.listed.data % 1).any()
    are_of_thirty = are_counts and 0.7 <= _apparent_listers(norms.listed) / MCRAE_LISTERS <= 1.3
    return norms.listed >= MCRAE_THRESHOLD if are_of_thirty else norms.listed > 0


def _apparent_listers(listed: sparse.csr_array) -> float:
    """A file seldom says how many listers it had, but nearly all of them gave its commonest pairs."""
    return float(np.percentile(listed.data, 99.8)) if listed.nnz else 1.0
