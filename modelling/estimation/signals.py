"""What speaks for a listed pair, apart from its own count.

No signal may depend on how many people listed the pair itself: the count would be weighed twice.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse

from modelling.estimation.inventory import Inventory
from modelling.estimation.lists import CodedLists
from modelling.predictors.arrays import row_blocks, unit
from modelling.predictors.ensemble.texts import embed_wordings, embed_words
from modelling.spaces import Space
from norms.matrix import ConceptInfo, FeatureInfo
from norms.progress import Progress

#: By a source's name and then by (concept, feature): a number from 0 to 1, such as a model's confidence.
Evidence: TypeAlias = Mapping[str, Mapping[tuple[str, str], float]]
Signals: TypeAlias = Iterator[tuple[str, np.ndarray]]

#: The kernels grow with the square of the words, so a large study is dealt into panels of at most
#: so many words, each beside at most as many known concepts.
PANEL_WORDS = 1500
RIDGE = 0.3
KERNEL_SHARPNESS = 1.3
NEIGHBOUR_SHARPNESS = 10
WORDING_SHARPNESS = 5
MOST_STANDARD_DEVIATIONS = 4


def signals_of(
    lists: CodedLists, inventory: Inventory, space: Space | None, evidence: Evidence, progress: Progress
) -> np.ndarray:
    """Return a row for each of the lists' pairs and a standardised column for each signal."""
    pairs = lists.pairs
    panels = -(-len(lists.concepts) // PANEL_WORDS)
    columns: dict[str, np.ndarray] = {}
    for number in range(panels):
        progress("Comparing words", number, panels)
        own = pairs.word % panels == number
        if own.any():
            for name, values in _panel(lists, own, inventory, space).signals():
                columns.setdefault(name, np.full(len(own), np.nan))[own] = values
    labels = [(lists.concepts[word], lists.features[feature]) for word, feature in zip(*pairs[:2], strict=True)]
    for source, given in evidence.items():
        values = np.array([given.get(pair, np.nan) for pair in labels], dtype=float).clip(0, 1)
        columns[f"root of {source}"] = np.sqrt(values)
        columns[f"log of {source}"] = np.log(values + 0.001)
    return np.column_stack([_standardised(values) for values in columns.values()])


def _standardised(values: np.ndarray) -> np.ndarray:
    """A missing value counts as average. Which pairs have a verdict may well depend on their counts."""
    known = values[~np.isnan(values)]
    if not len(known) or known.std() < 1e-6:
        return np.zeros(len(values))
    scores = np.nan_to_num((values - known.mean()) / known.std())
    return scores.clip(-MOST_STANDARD_DEVIATIONS, MOST_STANDARD_DEVIATIONS)


def _panel(lists: CodedLists, own: np.ndarray, inventory: Inventory, space: Space | None) -> "_Panel":
    words, rows = np.unique(lists.pairs.word[own], return_inverse=True)
    _, columns, counts, listers = (values[own] for values in lists.pairs)
    shares = sparse.csr_array((counts / listers, (rows, columns)), (len(words), len(inventory.features)))
    known = np.argsort(-(inventory.shares @ np.sqrt(shares.sum(axis=0))), kind="stable")[:PANEL_WORDS]
    shares = sparse.vstack([shares, inventory.shares[known]], format="csr")
    used = np.unique(shares.indices)
    concepts = [ConceptInfo.from_label(lists.concepts[word]) for word in words]
    concepts += [inventory.concepts[row] for row in known]
    features = [inventory.features[column] for column in used]
    return _Panel(concepts, features, shares[:, used], rows, np.searchsorted(used, columns), counts, listers, space)


@dataclass(frozen=True, eq=False)
class _Panel:
    """Some of a study's words, followed by known concepts. The arrays have an entry for each of the study's pairs."""

    concepts: list[ConceptInfo]
    features: list[FeatureInfo]
    shares: sparse.csr_array
    rows: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    listers: np.ndarray
    space: Space | None

    def signals(self) -> Signals:
        yield from self._of_the_feature()
        yield from self._of_the_word()
        yield from self._of_like_lists()
        if self._word_vectors is not None:
            yield from self._of_like_words(self._word_vectors)
            yield from self._of_the_meaning(self._word_vectors)

    def _of_the_feature(self) -> Signals:
        holders = self.shares.sign().sum(axis=0)[self.columns] - 1
        summed = self.shares.sum(axis=0)[self.columns] - self._own_shares
        yield "holders", np.log1p(holders)
        yield "holders' mean share", np.sqrt(summed.clip(0) / holders.clip(1))
        repeats, chances = (_others(self.columns, values) for values in self._repeats)
        yield "the feature's repeat rate", np.sqrt(self._repeat_rate(repeats, chances))
        yield "the wording's length", np.log([len(one.wording) + 1 for one in self.features])[self.columns]

    def _of_the_word(self) -> Signals:
        yield "the word's list length", np.log(_others(self.rows, self._own_shares) + 0.3)
        repeats, chances = (_others(self.rows, values) for values in self._repeats)
        yield "the word's repeat rate", np.log(self._repeat_rate(repeats, chances))

    def _of_like_lists(self) -> Signals:
        """Predict each pair from the word's other features, by kernel ridge regression over the other words."""
        for name, cells in (("root shares", self.shares.sqrt()), ("shares", self.shares)):
            kernel = (cells @ cells.T).toarray()
            kernel /= (scale := kernel.diagonal().mean())
            if self._word_vectors is not None:
                kernel += self._word_kernel(self._word_vectors)
            inverse = linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
            # With the feature taken out of the kernel (Sherman-Morrison), and the word out of the training set.
            weighted = _product_at_cells(inverse, cells)
            leverage = weighted.multiply(cells).sum(axis=0)[self.columns] / scale
            own = self._at_pairs(weighted)
            residual = own / ((1 - leverage) * inverse.diagonal()[self.rows] + own**2 / scale)
            yield f"{name} in like lists", _root(self._at_pairs(cells) - residual)

    def _of_like_words(self, vectors: np.ndarray) -> Signals:
        roots = self.shares.sqrt()
        inverse = linalg.inv(self._word_kernel(vectors) + RIDGE * np.eye(len(vectors)))
        residual = self._at_pairs(_product_at_cells(inverse, roots)) / inverse.diagonal()[self.rows]
        yield "root shares in like words", _root(self._at_pairs(roots) - residual)
        near = _neighbour_weights(vectors)
        share, held = (self._at_pairs(_product_at_cells(near, cells)) for cells in (self.shares, self.shares.sign()))
        yield "share in the nearest words", np.log(share + 0.003)
        yield "share in the nearest holders", np.sqrt((share + 0.002) / (held + 0.01))

    def _of_the_meaning(self, vectors: np.ndarray) -> Signals:
        assert self.space is not None
        wordings = _centred(embed_wordings(self.features, embed_words(self.space, self.features)))
        own = wordings[self.columns]
        is_known = vectors[self.rows].any(axis=1) & own.any(axis=1)

        def cosines(words: np.ndarray, features: np.ndarray = own) -> np.ndarray:
            return np.where(is_known, np.einsum("ij,ij->i", words[self.rows], features), np.nan)

        affinity = cosines(vectors)
        yield "affinity", affinity
        variances, axes = np.linalg.eigh(wordings.T @ wordings)
        whitening = axes / np.sqrt(np.abs(variances) + 2 * variances.mean() + 1e-9)
        yield "whitened affinity", cosines(unit(vectors @ whitening), unit(wordings @ whitening)[self.columns])

        roots, own_roots = self.shares.sqrt(), np.sqrt(self._own_shares)
        summed = ((roots.T @ vectors) * wordings).sum(axis=1)[self.columns] - own_roots * affinity
        weight = roots.sum(axis=0)[self.columns] - own_roots
        # The constants stand for one weak holder of usual affinity, so that a feature with no other has a value.
        yield "affinity over the holders'", affinity - (summed + 0.06) / (weight + 0.3)

        kin = []
        for of_word in np.split(own, np.flatnonzero(np.diff(self.rows)) + 1):
            likeness = np.exp(WORDING_SHARPNESS * (of_word @ of_word.T - 1))
            kin.append(likeness.sum(axis=1) - likeness.diagonal())
        yield "like wordings in the word's lists", np.log(np.concatenate(kin) + 0.01)

    @cached_property
    def _word_vectors(self) -> np.ndarray | None:
        if self.space is None:
            return None
        vectors, found = self.space.embed(self.concepts)
        return _centred(unit(np.where(found[:, None], vectors, 0)))

    @staticmethod
    def _word_kernel(vectors: np.ndarray) -> np.ndarray:
        kernel = np.exp(KERNEL_SHARPNESS * (vectors @ vectors.T - 1), dtype=float)
        np.fill_diagonal(kernel, 1)
        return kernel

    @cached_property
    def _own_shares(self) -> np.ndarray:
        return self.counts / self.listers

    @cached_property
    def _repeats(self) -> tuple[np.ndarray, np.ndarray]:
        """How often, a lister, a pair in one list was in another of the word's lists; and how often it could be."""
        return self._own_shares * (self.counts - 1), self._own_shares * (self.listers - 1)

    def _repeat_rate(self, repeats: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """Shrink a rate towards the whole study's. Its meaning does not change with the number of listers."""
        usual = (self._repeats[0].sum() + 0.1) / (self._repeats[1].sum() + 1)
        return (repeats.clip(0) + 3 * usual) / (chances.clip(0) + 3)

    def _at_pairs(self, cells: sparse.csr_array) -> np.ndarray:
        return cells[self.rows, self.columns]


def _others(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each entry, sum the values of the other entries in its group."""
    return (np.bincount(groups, values)[groups] - values).clip(0)


def _root(values: np.ndarray) -> np.ndarray:
    return np.sqrt(values.clip(0) + 0.002)


def _centred(vectors: np.ndarray) -> np.ndarray:
    """Centre and normalise. A row of zeros, which stands for no vector, stays one."""
    has_vector = vectors.any(axis=1, keepdims=True)
    return unit((vectors - vectors.sum(axis=0) / max(has_vector.sum(), 1)) * has_vector)


def _neighbour_weights(vectors: np.ndarray) -> np.ndarray:
    weights = np.exp(NEIGHBOUR_SHARPNESS * (vectors @ vectors.T - 1))
    np.fill_diagonal(weights, 0)
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-12)


def _product_at_cells(square: np.ndarray, cells: sparse.csr_array) -> sparse.csr_array:
    """Return `square @ cells` only where `cells` has entries. The whole product would not fit in memory."""
    by_feature = sparse.csr_array(cells.T)
    transposed = np.ascontiguousarray(square.T)
    parts = [
        by_feature[block].sign().multiply(by_feature[block] @ transposed) for block in row_blocks(*by_feature.shape)
    ]
    return sparse.csr_array(sparse.vstack(parts).T)
