"""How well cosines agree with people's ratings of similarity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from norms.labels import label_key, split_label
from norms.measures.fitness.estimates import Estimate, spearman
from norms.measures.fitness.inputs import Group, GroupedNorms, Word
from norms.measures.pairs import concept_vectors, unit_rows

Rating = tuple[str, str, float]
ALL_PAIRS = "all pairs"
# A pair goes with the later of its two words' groups.
_SUBSETS = {
    Group.IMPORTED: "of two imported concepts",
    Group.LISTED: "with a newly listed word",
    Group.VERIFIED: "with a verified-only word",
}
_UNMATCHED_NAMED = 30


@dataclass(frozen=True)
class RatedSubset:
    name: str
    pairs: int
    # Spearman's rho with the cosine of true features, and with that of frequencies where both words have them.
    binary: Estimate | None
    by_frequency: Estimate | None


@dataclass(frozen=True)
class RatingAgreement:
    name: str
    rows: int
    subsets: list[RatedSubset]  # all pairs first
    unmatched: int  # words
    unmatched_examples: list[str]


def compare_with_ratings(norms: GroupedNorms, name: str, ratings: Sequence[Rating]) -> RatingAgreement:
    """Correlate cosines with ratings. A pair that is rated more than once, in either order, gets its mean."""
    found = _look_up(norms.words, {text for rating in ratings for text in rating[:2]})
    given: dict[tuple[Word, Word], list[float]] = defaultdict(list)
    for first, second, rating in ratings:
        if (one := found.get(first)) and (other := found.get(second)) and one != other:
            given[min(one, other), max(one, other)].append(rating)
    rated = np.array([fmean(values) for values in given.values()])
    ids = np.array([(one.id, other.id) for one, other in given], dtype=int).reshape(-1, 2)
    binary = _cosines(norms.pairs, ids, weighted=False)
    has_vectors = np.isin(ids, norms.listed.concepts_with_vectors).all(axis=1)
    by_frequency = _cosines(norms.pairs[norms.pairs["listed"]], ids, weighted=True)
    order = list(_SUBSETS)
    kinds = np.array([max(order.index(word.group) for word in pair) for pair in given], dtype=int)
    parts = {_SUBSETS[order[kind]]: kinds == kind for kind in np.unique(kinds)}
    subsets = [
        RatedSubset(
            part,
            int(own.sum()),
            spearman(binary[own], rated[own]),
            spearman(by_frequency[own & has_vectors], rated[own & has_vectors]),
        )
        for part, own in {ALL_PAIRS: kinds >= 0, **(parts if kinds.any() else {})}.items()
    ]
    unmatched = sorted({text for rating in ratings for text in rating[:2]} - found.keys())
    return RatingAgreement(name, len(ratings), subsets, len(unmatched), unmatched[:_UNMATCHED_NAMED])


def _look_up(words: Sequence[Word], texts: Iterable[str]) -> dict[str, Word]:
    """Find each text's word by its label, or else as a word that has only one sense."""
    senses = defaultdict(list)
    for word in words:
        senses[label_key(split_label(word.label)[0])].append(word)
    by_key = {key: own[0] for key, own in senses.items() if len(own) == 1}
    by_key |= {label_key(word.label): word for word in words}
    return {text: by_key[label_key(text)] for text in texts if label_key(text) in by_key}


def _cosines(pairs: np.ndarray, ids: np.ndarray, *, weighted: bool) -> np.ndarray:
    concepts = np.unique(ids)
    vectors = unit_rows(concept_vectors(pairs, concepts.tolist(), weighted=weighted))
    first, second = (vectors[np.searchsorted(concepts, column)] for column in ids.T)
    return first.multiply(second).sum(axis=1)
