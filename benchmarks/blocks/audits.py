"""Whether the audit's intervals cover, and where the rounds stop: `python -m benchmarks.blocks.audits [RATER]...`.

A rater answers a project's rounds. Beside each round, many more audits are drawn and checked against all their answers.
"""

import sys
from collections import defaultdict

import numpy as np

from benchmarks.blocks.replaying import f1, leuven, reveal, similarity_correlation
from modelling.completion import Completion, complete_block, measure_accuracy, more_answers_pay, plan_round, round_size
from modelling.completion.audit import draw_audit

AUDITS_A_ROUND = 40


def real_accuracy(completion: Completion, answers: np.ndarray) -> dict[str, float]:
    filled, verdict, true = completion.block.unknown, completion.verdict, answers
    right = verdict & true
    return {
        "precision": right[filled].sum() / max(verdict[filled].sum(), 1),
        "recall": right[filled].sum() / true[filled].sum(),
        "errors": (verdict != true).sum(),
        "matrix_precision": right.sum() / max(verdict.sum(), 1),
        "matrix_recall": right.sum() / true.sum(),
    }


def check_audits(completion: Completion, answers: np.ndarray, size: int, outcomes: dict[str, list]) -> None:
    """Add to `outcomes`, for each measure of each audit, whether its interval held the real value, and its width."""
    block, real = completion.block, real_accuracy(completion, answers)
    everything = reveal(block, np.flatnonzero(block.unknown), answers)
    random = np.random.default_rng(block.answered.sum())
    for _ in range(AUDITS_A_ROUND):
        accuracy = measure_accuracy(draw_audit(completion, size, random, block.unknown), everything)
        for name, value in real.items():
            if estimate := getattr(accuracy, name):
                outcomes[name].append((estimate.low <= value <= estimate.high, estimate.high - estimate.low))


def main(numbers: list[int]) -> None:
    empty, vectors, raters = leuven(numbers)
    outcomes: dict[int, dict[str, list]] = {size: defaultdict(list) for size in (50, 250, 1000)}
    for rater in raters:
        block, audit = empty, None
        print(f"rater {rater.number}: asked, F1 and r as shares of the rater's, changes expected and found, screens")
        for seed in range(100):
            completion = complete_block(block, vectors)
            planned = plan_round(completion, round_size(block), seed)
            cells = [np.ravel_multi_index(cell, block.cells.shape) for one in planned.screens for cell in one.cells]
            audited = [np.ravel_multi_index(one[:2], block.cells.shape) for one in planned.audit.cells]
            chosen = np.setdiff1d(cells, audited)
            print(
                f"{block.answered.mean():8.1%}",
                *(
                    f"{score(completion.verdict, rater.truth) / score(rater.answers, rater.truth):.3f}"
                    for score in (f1, similarity_correlation)
                ),
                f"  {planned.expected_changes:.2f} {np.mean((completion.verdict != rater.answers).take(chosen)):.2f}",
                f"  {len(planned.screens)} of {len(cells) / len(planned.screens):.1f} questions",
                flush=True,
            )
            for size, found in outcomes.items():
                check_audits(completion, rater.answers, size, found)
            if not more_answers_pay(planned.expected_changes, block, audit):
                break
            block, audit = reveal(block, np.array(cells), rater.answers), planned.audit
    for size, found in outcomes.items():
        for name, results in found.items():
            covered, width = np.mean(results, axis=0)
            print(f"{size:5} cells, {name:17}{covered:7.1%} of {len(results):,} intervals cover; width {width:.2f}")


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]] or [1, 2, 3, 4])
