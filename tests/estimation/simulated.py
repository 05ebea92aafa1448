"""Simulated listers, whose words fall into kinds that share features."""

from functools import cache

import numpy as np

from modelling.estimation import CodedLists
from norms.formats import NormTable, Pair

KINDS = 6


@cache
def rates(words=60, first=0, scale=1.0):
    """By word and feature: the chance that a person lists the pair."""
    of_kind = np.random.default_rng(0).beta(0.5, 2.5, (KINDS, 20))
    found = {}
    for word in range(first, first + words):
        random, kind = np.random.default_rng(word + 1), word % KINDS
        shared = np.minimum(of_kind[kind] * random.gamma(8, 1 / 8, 20), 0.95)
        own = random.beta(0.25, 6, 40)
        labels = [f"shared_{kind}_{at}" for at in range(20)] + [f"own_{word}_{at}" for at in range(40)]
        found[f"word{word}"] = dict(zip(labels, scale * np.concatenate([shared, own]), strict=True))
    return found


@cache
def rows(listers, words=60, first=0, scale=1.0, seed=0):
    """A smaller number of listers gives the first of a larger number's lists."""
    found = []
    for person in range(listers):
        random = np.random.default_rng([seed, person])
        for word, own in rates(words, first, scale).items():
            given = np.array(list(own))[random.random(len(own)) < list(own.values())]
            found += [(word, f"p{person}", feature) for feature in given.tolist() or [""]]
    return tuple(found)


def lists(listers, **shape):
    return CodedLists.from_rows(rows(listers, **shape))


def counts(listers, **shape):
    found = {}
    for word, _, feature in rows(listers, **shape):
        if feature:
            found[word, feature] = found.get((word, feature), 0) + 1
    return found


def norms(least=5, **shape):
    """What thirty other people give."""
    pairs = [Pair(*pair, count) for pair, count in counts(30, seed=1, **shape).items() if count >= least]
    return NormTable(pairs).to_matrix()
