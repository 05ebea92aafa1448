"""Leuven's raters as blocks to replay, and the scores of a completed matrix."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from modelling.completion import Block, Completion, embed_block
from modelling.completion.signals import BlockVectors
from modelling.completion.standalone import complete_matrix
from modelling.predictors.arrays import unit
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import open_space
from norms.formats import read_norms
from tests.reference import REFERENCE


class Rater(NamedTuple):
    number: int
    answers: np.ndarray
    #: The majority of the other three.
    truth: np.ndarray


def leuven(numbers: Sequence[int]) -> tuple[Block, BlockVectors, list[Rater]]:
    """Return the animals as an empty block, its vectors, and the raters with these numbers."""
    names = ["sum", *(f"respondent_{number}" for number in (1, 2, 3, 4))]
    total, *tables = (read_norms(REFERENCE / "leuven" / f"animal_exemplar_features_{name}.csv") for name in names)
    words, features = sorted(total.concepts), sorted(total.features)
    block = Block.empty(list(map(total.concept_info, words)), list(map(total.feature_info, features)))
    pairs = [{pair[:2] for pair in table.pairs} for table in tables]
    answers = np.array([[[(word, feature) in own for feature in features] for word in words] for own in pairs])
    raters = [Rater(number, answers[number - 1], answers.sum(axis=0) - answers[number - 1] >= 2) for number in numbers]
    return block, embed_block(block, open_space(), DEFAULT_TEXT_ENCODER), raters


def reveal(block: Block, cells: np.ndarray, answers: np.ndarray) -> Block:
    return block.with_answers(*np.unravel_index(cells, answers.shape), answers.take(cells))


def replay(
    block: Block,
    vectors: BlockVectors,
    answers: np.ndarray,
    shares: Sequence[float],
    *,
    at_random: bool = False,
    answerable: np.ndarray | bool = True,
) -> Iterator[Completion]:
    """Do as a user of `complete` does: answer by `ask_order` up to each share of the cells, and call it again."""
    completed, asked = complete_matrix(block, vectors), 0
    shuffled = np.random.default_rng(1).permutation(answers.size).reshape(answers.shape)
    for share in shares:
        places = np.where(block.unknown & answerable, shuffled if at_random else completed.ask_order, np.inf)
        cells = np.argsort(places, axis=None)[: round(share * answers.size) - asked]
        block, asked = reveal(block, cells, answers), asked + len(cells)
        completed = complete_matrix(block, vectors)
        yield completed.completion


def f1(verdicts: np.ndarray, truth: np.ndarray) -> float:
    return 2 * np.sum(verdicts & truth) / (verdicts.sum() + truth.sum())


def similarity_correlation(matrix: np.ndarray, truth: np.ndarray) -> float:
    """Return Pearson's r between the cosines of all pairs of words in the one and in the other."""
    pairs = np.triu_indices(len(truth), 1)
    return np.corrcoef([(rows @ rows.T)[pairs] for rows in (unit(1.0 * matrix), unit(1.0 * truth))])[0, 1]


def calibration_error(probabilities: np.ndarray, outcomes: np.ndarray) -> float:
    """Return the mean gap between probability and outcome, over ten bins of equal width, weighted by their cells."""
    bins = np.minimum((10 * probabilities).astype(int), 9)
    return np.abs(np.bincount(bins, probabilities - outcomes)).sum() / len(outcomes)
