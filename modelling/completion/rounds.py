"""A round of a block's questions: its audit, its screens, and whether it is worth asking."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from modelling.completion.audit import Audit, draw_audit, measure_accuracy
from modelling.completion.block import Block
from modelling.completion.choosing import most_useful_cells
from modelling.completion.filling import Completion
from norms.progress import Progress, silent

ROUND_SHARE = 0.025
#: A small block gets larger rounds, so that its screens hold about this many questions, up to a share of the block.
SMALL_SCREEN = 8
LARGEST_ROUND_SHARE = 0.1
AUDIT_SHARE = 0.1
SCREEN_SIZE = 20
#: Questions pay while at least this share of them is expected to change a verdict.
LEAST_CHANGES = 0.1

About = Literal["word", "feature"]


class Screen(NamedTuple):
    """One word with many features, or one feature with many words."""

    about: About
    #: Each cell's row and column, shuffled, so that a place gives away neither a probability nor the audit.
    cells: list[tuple[int, int]]


@dataclass(frozen=True)
class Round:
    screens: list[Screen]
    #: Its cells are among those of the screens.
    audit: Audit
    #: The share of the chosen questions whose answer is expected to differ from the cell's present verdict.
    expected_changes: float


def round_size(block: Block) -> int:
    """Return the usual number of questions in a round."""
    return round_size_for(*block.cells.shape)


def round_size_for(words: int, features: int) -> int:
    cells = words * features
    for_screens = min(SMALL_SCREEN * min(words, features), LARGEST_ROUND_SHARE * cells)
    return math.ceil(max(ROUND_SHARE * cells, for_screens))


def plan_round(
    completion: Completion,
    size: int,
    seed: int,
    *,
    pending: np.ndarray | None = None,
    audit_share: float = AUDIT_SHARE,
    screen_size: int = SCREEN_SIZE,
    about: About | None = None,
    progress: Progress = silent,
) -> Round:
    """Choose `size` questions, or as many as are left, and group them into screens.

    `pending` marks unknown cells that must not be asked again. `about` allows only one kind of screen.
    """
    random = np.random.default_rng(seed)
    shape = completion.block.cells.shape
    taken = np.zeros(shape, dtype=bool) if pending is None else pending.copy()
    # The audit is drawn first, so that its chances do not depend on what else is chosen.
    audit = draw_audit(completion, round(audit_share * size), random, completion.block.unknown & ~taken)
    if len(audit.cells) > size:  # the smallest audit has two cells
        audit = replace(audit, cells=[])
    asked = np.zeros(shape, dtype=bool)
    for cell in audit.cells:
        asked[cell.row, cell.column] = True
    chosen = most_useful_cells(completion, size - len(audit.cells), random, taken | asked, progress)
    asked.put(chosen, True)
    return Round(_screens(asked, screen_size, about, random), audit, expected_changes(completion, chosen))


def _screens(asked: np.ndarray, screen_size: int, about: About | None, random: np.random.Generator) -> list[Screen]:
    """Take the word or feature with the most questions left, again and again, so that the screens are few."""
    left = asked.copy()
    by_word, by_feature = left.sum(axis=1), left.sum(axis=0)
    screens = []
    while by_word.any():
        kind: About = about or ("word" if by_word.max() >= by_feature.max() else "feature")
        if kind == "word":
            columns = np.flatnonzero(left[by_word.argmax()])
            rows = np.full_like(columns, by_word.argmax())
        else:
            rows = np.flatnonzero(left[:, by_feature.argmax()])
            columns = np.full_like(rows, by_feature.argmax())
        left[rows, columns] = False
        np.subtract.at(by_word, rows, 1)
        np.subtract.at(by_feature, columns, 1)
        cells = random.permutation(np.column_stack([rows, columns]))
        for part in np.array_split(cells, math.ceil(len(cells) / screen_size)):
            screens.append(Screen(kind, [(row, column) for row, column in part.tolist()]))
    return screens


def expected_changes(completion: Completion, cells: np.ndarray) -> float:
    """Return the share of these cells, given by flat index, whose verdict an answer is expected to change."""
    return float(completion.chance_of_error.take(cells).mean()) if len(cells) else 0.0


def more_answers_pay(changes: float, block: Block, last_audit: Audit | None = None) -> bool:
    """Say whether to ask a round that has these `expected_changes`.

    That expectation is the model's own, so it stops nothing if the last audit found more errors than it foresaw.
    """
    if not block.unknown.any():
        return False
    if changes >= LEAST_CHANGES or not block.answered.any():
        return True
    if last_audit is None:
        return False
    accuracy = measure_accuracy(last_audit, block)
    return accuracy is None or accuracy.errors.low > last_audit.expected_errors
