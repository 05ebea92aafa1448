"""Completing a matrix without a project, where nothing is kept between one call and the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, softmax, xlog1py, xlogy

from modelling.completion.block import Block, Cell
from modelling.completion.choosing import most_useful_cells
from modelling.completion.filling import Completion, complete_block
from modelling.completion.rounds import expected_changes, more_answers_pay, round_size
from modelling.completion.signals import BlockVectors
from modelling.evaluation.embedding import some_of
from norms.progress import Progress, silent

COLUMNS = ("concept", "feature", "verdict", "probability", "ask_order")
#: The share of the questions that follow a fixed random order, by which a later call can recognise them.
RANDOM_SHARE = 0.05
#: Where listed pairs are written as 1, the next call has only the random questions to tell how many cells are true.
RANDOM_SHARE_BESIDE_LISTED = 0.25
#: People skip some questions, so the random order counts as asked for as long as this share of it is known.
LEAST_ANSWERED = 0.7
#: Answers are seldom so one-sided: beyond this share of 1s, the matrix is taken to hold listed norms.
MOST_TRUE_ANSWERS = 0.9
#: The prior chance that listed pairs hide among the 1s. It is low, so that an unlucky sample seldom lowers a good fill.
PRIOR_OF_HIDDEN_LISTED = 0.05


@dataclass(frozen=True, eq=False)
class CompletedMatrix:
    completion: Completion
    #: For each cell, its place among the questions from 1, or 0 if it is known.
    ask_order: np.ndarray
    notes: list[str]

    def rows(self) -> Iterator[tuple[str, str, bool, float, int | None]]:
        """Yield the `COLUMNS` of every cell, word by word."""
        completion = self.completion
        features = [feature.label for feature in completion.block.features]
        tables = completion.verdict, completion.probability.round(4), self.ask_order
        for row, concept in enumerate(completion.block.concepts):
            cells = zip(features, *(table[row].tolist() for table in tables), strict=True)
            for feature, verdict, probability, place in cells:
                yield concept.label, feature, verdict, probability, place or None

    def summary(self) -> dict[str, int | float | bool | None]:
        """Return the counts, and what the model expects of its fill and of the next round."""
        completion, block = self.completion, self.completion.block
        filled_true = block.unknown & completion.verdict
        found, true = completion.probability[filled_true].sum(), completion.probability[block.unknown].sum()
        next_round = np.flatnonzero(block.unknown & (self.ask_order <= round_size(block)))
        changes = expected_changes(completion, next_round)
        return {
            "concepts": len(block.concepts),
            "features": len(block.features),
            "known": int(np.sum(~block.unknown)),
            "filled": int(block.unknown.sum()),
            "filled_true": int(filled_true.sum()),
            "expected_precision": round(float(found / filled_true.sum()), 4) if found else None,
            "expected_recall": round(float(found / true), 4) if true else None,
            "next_round": len(next_round),
            "expected_changes": round(changes, 4),
            "more_answers_pay": more_answers_pay(changes, block),
        }


def complete_matrix(block: Block, vectors: BlockVectors, seed: int = 0, progress: Progress = silent) -> CompletedMatrix:
    """Fill a block that was read from a file, and put all its unknown cells in the order in which to ask them."""
    notes, random_share = [], RANDOM_SHARE
    if vectors.missing:
        notes.append(f"These words have no word vector, so they may need more answers: {some_of(vectors.missing)}.")
    random_order = _random_order(block, seed)
    ones = block.cells == Cell.YES
    if block.unknown.any() and ones.sum() > MOST_TRUE_ANSWERS * block.answered.sum():
        block, random_share = _as_known_beforehand(block), RANDOM_SHARE_BESIDE_LISTED
        notes.append(
            "All or nearly all of the answers are 1, so they were taken for listed pairs, which say nothing of how "
            "many cells are true. Write them as 'listed', to keep them apart from the answers that you add."
        )
    completion = complete_block(block, vectors, progress=progress)
    if block.unknown.any() and (share := _share_if_inflated(completion, _random_sample(completion, random_order))):
        completion, random_share = _lowered(completion, share), RANDOM_SHARE_BESIDE_LISTED
        notes.append(
            "The random questions found fewer true cells than the 1s suggest, so the probabilities were lowered. "
            "If some 1s are listed pairs, write those as 'listed' for a better fill."
        )
    useful = most_useful_cells(completion, block.cells.size, np.random.default_rng(seed), progress=progress)
    return CompletedMatrix(completion, _interleaved(block, useful, random_order, random_share), notes)


def _as_known_beforehand(block: Block) -> Block:
    cells = block.cells.copy()
    cells[block.cells == Cell.YES] = Cell.LISTED
    cells[block.cells == Cell.NO] = Cell.REJECTED
    return replace(block, cells=cells)


def _random_order(block: Block, seed: int) -> np.ndarray:
    """Return every cell's flat index, in a random order that stays the same when rows or columns are sorted."""
    rows = np.argsort([concept.label for concept in block.concepts])
    columns = np.argsort([feature.label for feature in block.features])
    # A stream of its own, so that cells which someone else drew with the same seed are not these.
    random = np.random.default_rng([seed, block.cells.size])
    return random.permutation((rows[:, None] * len(columns) + columns).ravel())


def _random_sample(completion: Completion, random_order: np.ndarray) -> np.ndarray:
    """Return the values along the random order, as far as it has been asked. A skipped cell has its probability."""
    lead = np.cumsum(~completion.block.unknown.take(random_order) - LEAST_ANSWERED)
    reached = np.argmax(np.append(0, lead))
    return completion.probability.take(random_order[:reached])


def _share_if_inflated(completion: Completion, sample: np.ndarray) -> float | None:
    """Return the block's true share by the sample, if the model's is probably too high.

    It is too high when a file has listed pairs and answers alike as 1, so that the model takes them all for answers.
    """
    claimed, least = completion.probability.mean(), completion.block.true.mean()
    shares = np.linspace(claimed, least, 200, endpoint=False)
    prior = np.full(len(shares), PRIOR_OF_HIDDEN_LISTED / (len(shares) - 1))
    prior[0] = 1 - PRIOR_OF_HIDDEN_LISTED
    posterior = softmax(np.log(prior) + xlogy(sample.sum(), shares) + xlog1py(np.sum(1 - sample), -shares))
    return float(posterior @ shares) if posterior[0] < 0.5 else None


def _lowered(completion: Completion, share: float) -> Completion:
    """Lower every margin alike, until this share of the block is expected to be true."""
    from scipy.optimize import brentq

    block, posterior = completion.block, completion.posterior
    margins = posterior.margin[block.unknown].astype(float)
    wanted = share * block.cells.size - block.true.sum()
    drop = brentq(lambda drop: ndtr(margins - drop).sum() - wanted, -50, 50, xtol=1e-3)
    return Completion(block, replace(posterior, margin=posterior.margin - drop))


def _interleaved(block: Block, useful: np.ndarray, random_order: np.ndarray, random_share: float) -> np.ndarray:
    """Number the unknown cells, so that every prefix has its share from each of the two orders."""
    unknown_at_random = random_order[block.unknown.take(random_order)]
    steps = np.arange(1, len(useful) + 1)
    turns = np.full(block.cells.size, np.inf)
    turns[useful] = steps / (1 - random_share)
    turns[unknown_at_random] = np.minimum(turns[unknown_at_random], steps / random_share)
    places = np.zeros(block.cells.size, dtype=np.int64)
    places[np.argsort(turns, kind="stable")[: len(steps)]] = steps
    return places.reshape(block.cells.shape)
