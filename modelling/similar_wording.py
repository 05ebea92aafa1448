"""Which features mean about the same as a piece of text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from modelling.predictors.arrays import unit
from modelling.spaces import Space
from norms.labels import label_key
from norms.matrix import ConceptInfo

# Enough to catch a typing error, and to rank where there are no word vectors.
SPELLING_WEIGHT = 0.3


def most_similar(texts: Sequence[str], wordings: Sequence[str], space: Space | None, limit: int) -> list[list[int]]:
    """Return, for each text, the places of the nearest wordings, nearest first."""
    if not texts or not wordings:
        return [[] for _ in texts]
    keys = [label_key(text) for text in (*texts, *wordings)]
    scores = SPELLING_WEIGHT / 100 * process.cdist(keys[: len(texts)], keys[len(texts) :], scorer=fuzz.token_sort_ratio)
    if space and not space.contextual:
        meanings = _meanings([key.split() for key in keys], space)
        scores += meanings[: len(texts)] @ meanings[len(texts) :].T
    return np.argsort(-scores, axis=1, kind="stable")[:, :limit].tolist()


def _meanings(phrases: list[list[str]], space: Space) -> np.ndarray:
    """Return a vector for each text.

    Rare words weigh most, so that "is" and "used for" do not make every feature alike.
    """
    counts = Counter(word for phrase in phrases for word in set(phrase))
    column_of = {word: column for column, word in enumerate(counts)}
    vectors, found = space.embed([ConceptInfo(word, word) for word in counts])
    vectors[~found] = 0
    rarity = np.log((1 + len(phrases)) / np.array(list(counts.values())))
    columns = [column_of[word] for phrase in phrases for word in phrase]
    starts = np.cumsum([0, *map(len, phrases)])
    weights = sparse.csr_array((rarity[columns] ** 2, columns, starts), shape=(len(phrases), len(counts)))
    return unit(weights @ unit(vectors))
