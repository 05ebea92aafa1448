"""Gaps in the norms: groups of concept-like words that have no concept near them."""

from typing import NamedTuple

import numpy as np

from modelling.explorer.maths.lexicon import Lexicon, Match, WholeVocabulary
from modelling.predictors.arrays import row_blocks

POOL = 1200


class Gap(NamedTuple):
    words: list[str]
    #: The concept nearest to the family's central word.
    nearest: Match


def find_gaps(lexicon: WholeVocabulary, count: int, words_each: int) -> list[Gap]:
    """Find gaps by greedy facility location: each gap's first word brings the pool nearest to the norms."""
    likely = lexicon.likely_concepts(lexicon.domain, POOL, only_new=True)
    # Rare words are far from everything, and would make up every gap.
    pool = [match.label for match in likely if lexicon.is_common(match.label)]
    if not pool:
        return []
    vectors = lexicon.vectors_of(pool)
    between = vectors @ vectors.T
    covered = (vectors @ lexicon.vectors.T).max(axis=1)
    gaps = []
    for _ in range(count):
        gains = np.maximum(between - covered, 0)
        centre = int(gains.sum(axis=1).argmax())
        helped = np.flatnonzero(gains[centre] > 1e-4)
        if not len(helped):
            break
        family = helped[np.argsort(-between[centre, helped], kind="stable")[:words_each]]
        gaps.append(Gap([pool[place] for place in family], lexicon.nearest_concepts(vectors[centre], 1)[0]))
        covered = np.maximum(covered, between[family].max(axis=0))
    return gaps


def most_isolated_concepts(lexicon: Lexicon, count: int) -> list[Gap]:
    """Return, for a space with no words to suggest, the concepts that lie farthest from any other."""
    size = len(lexicon.concepts)
    if size < 2:
        return []
    # The highest cosine is each concept's with itself.
    blocks = (lexicon.vectors[block] @ lexicon.vectors.T for block in row_blocks(size, size))
    nearest_cosine = np.concatenate([np.partition(cosines, -2, axis=1)[:, -2] for cosines in blocks])
    rows = np.argsort(nearest_cosine, kind="stable")[:count]
    isolated = [(lexicon.concepts[row], lexicon.vectors[row]) for row in rows]
    return [Gap([each.label], lexicon.nearest_concepts(vector, 1, [each])[0]) for each, vector in isolated]
