"""Why a word is thin. More lists mend only one of the causes."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from norms.measures.fitness.inputs import CodedLists, Group, GroupedNorms
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD

#: Fewer lists than this say too little about their length, or about how far they agree.
FEWEST_LISTERS_TO_JUDGE = 5
#: Norms hold only the features that reach the threshold. Those are about this share of what people list.
SHARE_OVER_THRESHOLD = 0.5
PLAUSIBLE_LENGTHS = (4.0, 12.0)
#: As multiples of the standard's length and of its variety.
SHORT, SCATTERED = 0.8, 1.5
MUCH_DISCARDED = 1 / 3


class Cause(StrEnum):
    NOT_LISTED = "not listed"
    FEW_PEOPLE = "too few people"
    SHORT_LISTS = "short lists"
    CODING = "coding"
    # Enough people gave long enough lists, and agreed.
    FEW_FEATURES = "little to say"


class WordLists(NamedTuple):
    listers: int
    length: float  # the parts of a list, on average
    discarded: float  # the share of them
    variety: float  # one over the chance that two people's answers name the same feature


class Standard(NamedTuple):
    """The lists that it takes to give a word as many features as the reference concepts have."""

    length: float
    variety: float


def describe_lists(coded: CodedLists) -> dict[int, WordLists]:
    """Sum up each concept's lists. A person who gave a feature twice counts once."""
    concepts, words = np.unique(coded.concepts, return_inverse=True)
    is_coded, width = coded.features >= 0, int(coded.features.max()) + 2

    def by_word(word: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(word, weights, len(concepts))

    listers = by_word(words[np.unique(coded.lists, return_index=True)[1]])
    once = np.unique(coded.lists[is_coded] * width + coded.features[is_coded], return_index=True)[1]
    pairs, counts = np.unique((words * width + coded.features)[is_coded][once], return_counts=True)
    given, discarded = by_word(pairs // width, counts), by_word(words[~is_coded])
    repeats = by_word(pairs // width, counts * (counts - 1))
    return {
        int(concept): WordLists(
            int(people),
            float((kept + lost) / people),
            float(lost / (kept + lost)),
            float(kept**2 * (people - 1) / people / max(repeated, 2)),  # as if two at least had agreed
        )
        for concept, people, kept, lost, repeated in zip(concepts, listers, given, discarded, repeats, strict=True)
    }


def standard_for(norms: GroupedNorms, lists: dict[int, WordLists], lowered_by: float = 1.0) -> Standard | None:
    """Infer the standard from the imported frequencies or, without those, take the median of the words here.

    A threshold that has been `lowered_by` a factor needs lists that are shorter by as much.
    """
    pairs = norms.pairs[np.isin(norms.pairs["concept"], norms.ids(Group.IMPORTED))]
    pairs = pairs[pairs["frequency"] >= norms.listers * MCRAE_THRESHOLD / MCRAE_LISTERS]
    if norms.reference == Group.IMPORTED and len(pairs):
        words, shares = np.unique(pairs["concept"], return_inverse=True)[1], pairs["frequency"] / norms.listers
        length = float(np.median(np.bincount(words, shares))) / SHARE_OVER_THRESHOLD
        variety = length**2 / float(np.median(np.bincount(words, shares**2)))
        return Standard(float(np.clip(length, *PLAUSIBLE_LENGTHS)) * lowered_by, variety)
    if not (judged := [own for own in lists.values() if own.listers >= FEWEST_LISTERS_TO_JUDGE]):
        return None
    lengths, varieties = [own.length for own in judged], [own.variety for own in judged]
    return Standard(float(np.median(lengths)), float(np.median(varieties)))


def cause_of(own: WordLists, standard: Standard | None, reference_listers: int) -> Cause:
    """Name what more people would not mend, if there is such a thing, before their number."""
    if standard is None or own.listers < FEWEST_LISTERS_TO_JUDGE:
        return Cause.FEW_PEOPLE
    if own.variety > SCATTERED * standard.variety or own.discarded > MUCH_DISCARDED:
        return Cause.CODING
    if own.length < SHORT * standard.length:
        return Cause.SHORT_LISTS
    return Cause.FEW_PEOPLE if own.listers < reference_listers else Cause.FEW_FEATURES
