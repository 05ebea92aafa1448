"""True pairs as one array, and the concept vectors that they make."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from norms.measures.measures import Measures, is_taxonomic

# Concepts and features are any whole numbers. A frequency is NaN where the pair has none.
PAIR = np.dtype(
    [("concept", "i8"), ("feature", "i8"), ("frequency", "f8"), ("listed", "?"), ("type", "O"), ("taxonomic", "?")]
)


def pair_array(rows: Iterable[tuple[int, int, float | None, bool, str]]) -> np.ndarray:
    """Take rows of concept, feature, frequency, whether listed, and type. A pair that is also verified stays listed."""
    types: dict[str, tuple[str, bool]] = {}  # one string for each type, however many pairs have it

    def typed(name: str) -> tuple[str, bool]:
        return types.get(name) or types.setdefault(name, (name, is_taxonomic(name)))

    cells = ((row[0], row[1], row[2] or np.nan, row[3], *typed(row[4])) for row in rows)
    pairs = np.fromiter(cells, PAIR)
    order = np.lexsort((~pairs["listed"], pairs["feature"], pairs["concept"]))
    is_first = (np.diff(pairs["concept"][order], prepend=-1) != 0) | (np.diff(pairs["feature"][order], prepend=-1) != 0)
    return pairs[order[is_first]]


def listed_measures(pairs: np.ndarray) -> Measures:
    listed = pairs["listed"]
    return Measures(*(pairs[field][listed] for field in ("concept", "feature", "frequency", "taxonomic")))


def binary_measures(pairs: np.ndarray) -> Measures:
    return Measures(pairs["concept"], pairs["feature"], np.ones(len(pairs)), pairs["taxonomic"])


def concept_vectors(pairs: np.ndarray, concepts: Sequence[int], *, weighted: bool, width: int = 0) -> sparse.csr_array:
    """Build a row for each concept and a column for each feature's number, holding frequencies or else ones."""
    width = max(width, int(pairs["feature"].max(initial=0)) + 1)
    row_of = {concept: row for row, concept in enumerate(concepts)}
    own = pairs[np.isin(pairs["concept"], concepts)]
    rows = np.fromiter(map(row_of.__getitem__, own["concept"].tolist()), np.intp, len(own))
    values = own["frequency"] if weighted else np.ones(len(own))
    return sparse.csr_array((values, (rows, own["feature"])), shape=(len(concepts), width))


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to a length of 1. An empty row stays empty, so that its cosines are 0."""
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    scaled = vectors.data / np.repeat(lengths, np.diff(vectors.indptr))
    return sparse.csr_array((scaled, vectors.indices, vectors.indptr), shape=vectors.shape)
