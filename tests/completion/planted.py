"""Blocks whose truth is known: words in groups, and features that belong to some of the groups."""

import numpy as np

from modelling.completion import Block
from modelling.completion.signals import WORDING_IN_SPACE, BlockVectors, View
from modelling.predictors.arrays import unit
from norms.matrix import ConceptInfo, FeatureInfo


def empty_block(words, features):
    concepts = [ConceptInfo.from_label(f"word {row}") for row in range(words)]
    return Block.empty(concepts, [FeatureInfo.from_label(f"has part {column}") for column in range(features)])


def vectors_of(words, wordings):
    return BlockVectors([View("word vectors", unit(words), unit(wordings), WORDING_IN_SPACE)], [])


def no_vectors(block):
    return vectors_of(np.zeros((len(block.concepts), 8)), np.zeros((len(block.features), 8)))


def planted(words=40, features=60, groups=4, noise=0.02, seed=0):
    """Return an empty block, vectors that hint at the words' groups, and the truth."""
    random = np.random.default_rng(seed)
    group = np.arange(words) % groups
    truth = (random.random((groups, features)) < 0.2)[group] ^ (random.random((words, features)) < noise)
    hints = random.normal(size=(groups, 30))[group] + random.normal(size=(words, 30))
    return empty_block(words, features), vectors_of(hints, random.normal(size=(features, 30))), truth


def answered(block, truth, cells):
    """Answer the cells of a mask."""
    return block.with_answers(*np.nonzero(cells), truth[cells])


def some(truth, share, seed=1):
    return np.random.default_rng(seed).random(truth.shape) < share


def f1(verdict, truth):
    return 2 * np.sum(verdict & truth) / (verdict.sum() + truth.sum())
