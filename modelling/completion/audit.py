"""A random sample of the filled cells, and what people's answers to it say of the fill's accuracy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelling.completion.block import Block
from modelling.completion.filling import Completion

#: Few cells are filled as true, so an even draw would say little of their precision.
TRUE_SHARE_OF_AUDIT = 0.3
#: Among the cells filled as false, chances follow the square root of the probability, but of no less than this.
LOWEST_COUNTED_PROBABILITY = 0.01
LEVEL = 0.95
DRAWS = 2_000


class AuditCell(NamedTuple):
    row: int
    column: int
    #: The chance that the cell had of being drawn.
    chance: float
    #: How the model had filled it.
    verdict: bool


@dataclass(frozen=True)
class Audit:
    """A sample of one fill, with the counts that the block had when it was drawn."""

    cells: list[AuditCell]
    answers: int
    known_true: int
    filled_true: int
    filled_false: int
    #: How many of the filled cells the model itself expected to be wrong.
    expected_errors: float


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    """One point of a block's curve, with 95% intervals. A share of no cells is None."""

    #: The block's answers at the time of the fill.
    answers: int
    #: The audit's cells that people have answered.
    audited: int
    # Of the filled cells alone.
    precision: Estimate | None
    recall: Estimate | None
    errors: Estimate
    # Of the whole matrix, in which a known cell counts as right.
    matrix_precision: Estimate | None
    matrix_recall: Estimate | None


def draw_audit(completion: Completion, size: int, random: np.random.Generator, free: np.ndarray) -> Audit:
    """Draw about `size` of the `free` cells, each of which has a chance above 0."""
    block, verdict = completion.block, completion.verdict
    true, false = free & verdict, free & ~verdict
    filled_true, filled_false = int(true.sum()), int(false.sum())
    # Each kind gets a cell even in the smallest audit, and takes over the places that the other cannot fill.
    true_count = min(filled_true, max(1, round(TRUE_SHARE_OF_AUDIT * size), size - filled_false))
    weights = np.sqrt(np.maximum(completion.probability[false], LOWEST_COUNTED_PROBABILITY))
    chances = np.zeros(free.shape)
    chances[true] = _chances(np.ones(filled_true), true_count)
    chances[false] = _chances(weights, max(1, size - true_count))
    drawn = np.concatenate([_systematic_sample(np.flatnonzero(kind), chances, random) for kind in (true, false)])
    places = (divmod(cell, free.shape[1]) for cell in drawn.tolist())
    return Audit(
        cells=[AuditCell(row, column, chances.item(row, column), verdict.item(row, column)) for row, column in places],
        answers=int(block.answered.sum()),
        known_true=int(block.true.sum()),
        filled_true=filled_true,
        filled_false=filled_false,
        expected_errors=float(completion.chance_of_error[free].sum()),
    )


def _chances(weights: np.ndarray, count: int) -> np.ndarray:
    """Return chances that add up to `count`, in proportion to the weights as far as a ceiling of 1 allows."""
    chances = np.ones(len(weights))
    below = np.full(len(weights), count < len(weights))
    while below.any():
        chances[below] = weights[below] * (count - np.count_nonzero(~below)) / weights[below].sum()
        if chances.max() <= 1:
            break
        below &= chances < 1
        chances[~below] = 1
    return chances


def _systematic_sample(cells: np.ndarray, chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draw each cell with exactly its chance, and as many in all as the chances add up to."""
    cells = random.permutation(cells)
    marks = np.floor(random.random() + np.cumsum(chances.take(cells)))
    return cells[np.diff(marks, prepend=0) > 0]


def measure_accuracy(audit: Audit, block: Block) -> Accuracy | None:
    """Estimate the audited fill's accuracy from the answers that `block` now holds.

    Return None until there are answers both for cells filled as true and for cells filled as false, if it has both.
    """
    known, true = ~block.unknown, block.true
    answered = [cell for cell in audit.cells if known[cell.row, cell.column]]
    totals = {True: audit.filled_true, False: audit.filled_false}
    if not answered or {cell.verdict for cell in answered} != {verdict for verdict in totals if totals[verdict]}:
        return None
    weights = np.array([1 / cell.chance for cell in answered])
    verdicts = np.array([cell.verdict for cell in answered])
    answers = np.array([true[cell.row, cell.column] for cell in answered])
    random = np.random.default_rng(0)
    found = _true_count(audit.filled_true, weights[verdicts], answers[verdicts], random)
    missed = _true_count(audit.filled_false, weights[~verdicts], answers[~verdicts], random)
    right = audit.known_true + found
    return Accuracy(
        answers=audit.answers,
        audited=len(answered),
        precision=_share(found, audit.filled_true),
        recall=_share(found, found + missed),
        errors=_estimate(audit.filled_true - found + missed),
        matrix_precision=_share(right, audit.known_true + audit.filled_true),
        matrix_recall=_share(right, right + missed),
    )


def _true_count(total: int, weights: np.ndarray, answers: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return an estimate of how many of `total` cells are true, followed by draws from its posterior.

    The draws are those of Jeffreys's interval, at the effective sample size of Korn and Graubard (1998).
    """
    if len(answers) == total:
        return np.full(DRAWS + 1, float(answers.sum()))
    share = float(np.average(answers, weights=weights))
    size = weights.sum() ** 2 / (weights**2).sum()
    # True cells that were likely to be drawn say little of those that were not, so the size may shrink but not grow.
    if 0 < share < 1:
        variance = ((weights * (answers - share)) ** 2).sum() / weights.sum() ** 2
        size = min(size, share * (1 - share) / variance)
    shares = random.beta(share * size + 0.5, (1 - share) * size + 0.5, DRAWS)
    seen = np.count_nonzero(answers)
    return np.clip(total * np.append(share, shares), seen, total - (len(answers) - seen))


def _share(part: np.ndarray, whole: np.ndarray | int) -> Estimate | None:
    wholes = np.broadcast_to(whole, part.shape)
    return _estimate(part / np.maximum(wholes, 1e-9)) if wholes[0] else None


def _estimate(value_and_draws: np.ndarray) -> Estimate:
    value = float(value_and_draws[0])
    low, high = np.quantile(value_and_draws[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    return Estimate(value, min(low, value), max(high, value))
