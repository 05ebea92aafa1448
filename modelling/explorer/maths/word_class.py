"""Tells words of the concepts' own class (for most norms, nouns) from the verbs and adjectives that lie among them.

No tagger is needed, so it works in any language that marks a class by endings. Words whose ending the concepts avoid,
such as -ed and -ly, are sure examples of another class. A discriminant between those and the concepts then judges every
word by its vector, whatever its ending: `earring` passes and `soft` does not.

English has a dictionary too, since vectors alone fall short: to a project of a few dozen concepts, `she`, `john` and
`grabbed` look as much like concepts as `nurse` does. Word classes come from LemmInflect, and frequencies from wordfreq.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from modelling.coder.english_frequencies import zipf_frequencies
from modelling.coder.english_words import dictionary, is_listed, third_person
from modelling.predictors.arrays import unit

ENDING_LENGTH = 2
#: The concepts avoid an ending that is this many times commoner among the words around them.
AVOIDED = 5
#: The threshold is set where it would reject this share of the concepts themselves.
REJECTED_SHARE = 0.08
FEWEST_EXAMPLES = 20
SHRINKAGE = 0.1
FOLDS = 5


@dataclass(frozen=True, eq=False)
class WordClass:
    direction: np.ndarray
    threshold: float

    @classmethod
    def learn(cls, members: np.ndarray, others: np.ndarray) -> Self:
        """Learn the class from unit vectors. With too few examples, it admits every word."""
        if min(len(members), len(others)) < FEWEST_EXAMPLES:
            return cls(np.zeros(members.shape[1], dtype=np.float32), -np.inf)
        # Each concept is judged by a direction that has not seen it, as a new word would be.
        fold = np.arange(len(members)) % FOLDS
        directions = [discriminant(members[fold != n], others) for n in range(FOLDS)]
        unseen = np.concatenate([members[fold == n] @ direction for n, direction in enumerate(directions)])
        return cls(np.mean(directions, axis=0), float(np.quantile(unseen, REJECTED_SHARE)))

    def admits(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.direction >= self.threshold


def with_avoided_endings(words: Sequence[str], members: Sequence[str]) -> list[str]:
    around, among = (Counter(word[-ENDING_LENGTH:].lower() for word in group) for group in (words, members))
    # Half a count is added, so that an ending is not taken for avoided merely because the norms are small.
    avoided = {end for end in around if around[end] / len(words) > AVOIDED * (among[end] + 0.5) / len(members)}
    return [word for word in words if word[-ENDING_LENGTH:].lower() in avoided]


def discriminant(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Solve for Fisher's discriminant without forming the covariance: a space may have thousands of dimensions."""
    spread = np.vstack([(group - group.mean(axis=0)) / np.float32(len(group) ** 0.5) for group in (members, others)])
    size = spread.shape[1]
    shrink = max(SHRINKAGE * float((spread**2).sum()) / size, 1e-9)
    covariance = LinearOperator((size, size), lambda v: spread.T @ (spread @ v) + shrink * v, dtype=np.float32)
    return unit(cg(covariance, members.mean(axis=0) - others.mean(axis=0), rtol=1e-3, maxiter=100)[0])


#: Commoner words are function words, even if the dictionary has them as nouns (`can`, `will`, `one`).
MOST_FREQUENT = 7e-4
#: So are words this common whose plural is next to unused (`must`, `nobody`).
FREQUENT, UNUSED_PLURAL = 5e-5, 0.02
#: A noun that is also a verb counts if its past tense is this rare beside it: `doctor`, but not `pull`.
MOST_PAST_TENSE = 0.2
#: A noun that is also an adjective or adverb counts if its plural is this common beside it: `pilot`, but not `how`.
FEWEST_PLURALS = 0.1
#: So does a word that the dictionary lacks. A name's plural is rarer.
FEWEST_UNLISTED_PLURALS = 0.05
#: Missing from better-profanity's list.
ALSO_VULGAR = {"butt", "bum", "booty"}


@lru_cache(maxsize=50_000)
def is_concept_noun(word: str) -> bool:
    classes = dictionary().get(word) or _unlisted_noun(word)
    if "noun" not in classes or len(word) < 3 or word in _vulgar_words():
        return False
    singular, plural = _frequency([word]), _frequency([form for form in classes["noun"] if form != word])
    if not 0 < singular <= MOST_FREQUENT or (singular > FREQUENT and plural < UNUSED_PLURAL * singular):
        return False
    # A rare spelling of the past tense may be a common word of its own, as `crew` is beside `crowed`.
    if _frequency(classes.get("verb", [])[:1]) > MOST_PAST_TENSE * (singular + plural):
        return False
    return not classes.keys() & {"adj", "adv"} or plural >= FEWEST_PLURALS * singular


def _unlisted_noun(word: str) -> dict[str, list[str]]:
    """Return an entry for a word that the dictionary lacks, such as `clarinet`, if its plural is in use."""
    plural = third_person(word)
    is_noun = not is_listed(word) and _frequency([plural]) >= FEWEST_UNLISTED_PLURALS * _frequency([word])
    return {"noun": [plural]} if is_noun else {}


def _frequency(forms: list[str]) -> float:
    """Return their share of running text."""
    return sum(10 ** (zipf - 9) for zipf in zipf_frequencies([form.lower() for form in forms]).tolist() if zipf)


@cache
def _vulgar_words() -> frozenset[str]:
    path = distribution("better-profanity").locate_file("better_profanity/profanity_wordlist.txt")
    return frozenset(Path(str(path)).read_text(encoding="utf-8").splitlines()) | ALSO_VULGAR
