"""The new words that need more work: thin ones, and those that cannot be told from another concept."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from norms.measures.fitness.causes import Cause, WordLists, cause_of, describe_lists, standard_for
from norms.measures.fitness.estimation import Estimation
from norms.measures.fitness.groups import DISTINGUISHING, FEATURES, values_of
from norms.measures.fitness.inputs import CodedLists, Group, GroupedNorms, Word
from norms.measures.pairs import concept_vectors, unit_rows
from norms.measures.threshold import MCRAE_LISTERS

# The lower end of the range that holds 95% of the reference concepts.
THIN_PERCENTILE = 2.5
# Where this share of the reference concepts has a distinguishing feature, a word is expected to have one.
USUALLY = 0.75
ALIKE_COSINE = 0.9
_BLOCK = 256


@dataclass(frozen=True)
class ThinWord:
    id: int
    label: str
    group: Group
    features: int
    distinguishing: int
    cause: Cause | None  # None for a listed word whose lists are not at hand
    lists: WordLists | None


@dataclass(frozen=True)
class Thinness:
    fewest_features: int
    # Of verified-only words. A model offers what other concepts have, so their lack of one is no evidence.
    needs_distinguishing: bool
    reference_below: int  # the reference concepts that have fewer features too
    words: list[ThinWord]  # thinnest first
    needed_length: float | None  # of a list, for as many features as the reference concepts have

    @property
    def by_cause(self) -> dict[Cause, list[ThinWord]]:
        """The commonest cause comes first."""
        causes = Counter(word.cause for word in self.words if word.cause)
        return {cause: [word for word in self.words if word.cause == cause] for cause, _ in causes.most_common()}


@dataclass(frozen=True)
class AlikePair:
    id: int  # a new word
    label: str
    other_id: int
    other_label: str
    other_is_new: bool
    cosine: float
    shared: int  # features
    differing: int


@dataclass(frozen=True)
class Alikeness:
    count: int  # the pairs with a new word that reach `ALIKE_COSINE`
    imported_count: int  # and those of two imported concepts
    # Each such word with its nearest concept, most alike first: all pairs could be millions.
    pairs: list[AlikePair]

    @property
    def word_ids(self) -> list[int]:
        ids = {pair.id for pair in self.pairs} | {pair.other_id for pair in self.pairs if pair.other_is_new}
        return sorted(ids)


def find_thin(norms: GroupedNorms, coded: CodedLists | None, estimation: Estimation | None) -> Thinness | None:
    if norms.reference is None:
        return None
    standard = values_of(norms.listed, norms.ids(norms.reference), FEATURES)
    fewest = max(1, int(np.percentile(standard, THIN_PERCENTILE, method="inverted_cdf")))
    is_usual = bool((values_of(norms.binary, norms.ids(norms.reference), DISTINGUISHING) > 0).mean() >= USUALLY)
    lists = describe_lists(coded) if coded else {}
    needed = standard_for(norms, lists, estimation.threshold / estimation.usual_threshold if estimation else 1)

    def cause(word: Word) -> Cause | None:
        if word.group == Group.VERIFIED:
            return Cause.NOT_LISTED
        people = estimation.reference if estimation else MCRAE_LISTERS
        return cause_of(lists[word.id], needed, people) if word.id in lists else None

    thin = []
    for group in (Group.LISTED, Group.VERIFIED):
        words = [word for word in norms.words if word.group == group]
        counts = (values_of(norms.measures_of(group), norms.ids(group), name) for name in (FEATURES, DISTINGUISHING))
        thin += [
            ThinWord(word.id, word.label, group, int(features), int(distinguishing), cause(word), lists.get(word.id))
            for word, features, distinguishing in zip(words, *counts, strict=True)
            if features < fewest or (is_usual and group == Group.VERIFIED and not distinguishing)
        ]
    thin.sort(key=lambda word: (word.features, word.distinguishing, word.label))
    return Thinness(fewest, is_usual, int((standard < fewest).sum()), thin, needed.length if needed and lists else None)


def find_alike(norms: GroupedNorms) -> Alikeness:
    """Find the new words that are nearly another concept, by the cosine of their true features."""
    words = norms.words
    is_new = np.array([word.group != Group.IMPORTED for word in words], dtype=bool)
    if not is_new.any():
        return Alikeness(0, 0, [])
    vectors = unit_rows(concept_vectors(norms.pairs, [word.id for word in words], weighted=False))
    transposed, sizes = sparse.csr_array(vectors.T), np.diff(vectors.indptr)
    count = imported_count = 0
    pairs: dict[frozenset[int], AlikePair] = {}
    for start in range(0, len(words), _BLOCK):
        block = (vectors[start : start + _BLOCK] @ transposed).tocoo()
        kept = (block.data >= ALIKE_COSINE - 1e-9) & (block.row + start != block.col)
        rows, columns, cosines = block.row[kept] + start, block.col[kept], block.data[kept].round(9)
        has_new = is_new[rows] | is_new[columns]
        count, imported_count = count + int(has_new.sum()), imported_count + int((~has_new).sum())
        order = np.lexsort((columns, -cosines, rows))
        nearest = order[(np.diff(rows[order], prepend=-1) != 0) & is_new[rows[order]]]
        for row, column, cosine in zip(*(each[nearest].tolist() for each in (rows, columns, cosines)), strict=True):
            shared = round(cosine * float(np.sqrt(sizes[row] * sizes[column])))
            figures = (bool(is_new[column]), cosine, shared, int(sizes[row] + sizes[column]) - 2 * shared)
            word, other = words[row], words[column]
            pairs.setdefault(frozenset((row, column)), AlikePair(word.id, word.label, other.id, other.label, *figures))
    ordered = sorted(pairs.values(), key=lambda pair: (-pair.cosine, pair.label))
    return Alikeness(count // 2, imported_count // 2, ordered)
