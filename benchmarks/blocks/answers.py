"""One answer on many cells against three on few: `python -m benchmarks.blocks.answers`.

Three of Leuven's raters answer, and the fourth is the truth, each in turn. With one answer a cell, it comes from any
of the three at random, as from a crowd. Both plans get as many answers as there are in a quarter of the cells.
"""

import numpy as np

from benchmarks.blocks.replaying import f1, leuven, replay, similarity_correlation

ROUNDS, ANSWERS = 10, 0.25


def main() -> None:
    block, vectors, raters = leuven([1, 2, 3, 4])
    figures: dict[str, list[tuple[float, float]]] = {}
    for judge in raters:
        panel = np.array([rater.answers for rater in raters if rater is not judge])
        anyone = np.random.default_rng(judge.number).integers(3, size=(1, *judge.answers.shape))
        single, majority = np.take_along_axis(panel, anyone, axis=0)[0], panel.sum(axis=0) >= 2
        matrices = {"one answer for every cell": single, "three answers for every cell": majority}
        for name, answers, share in (("one answer", single, ANSWERS), ("three answers", majority, ANSWERS / 3)):
            *_, last = replay(block, vectors, answers, np.linspace(0, share, ROUNDS + 1)[1:].tolist())
            matrices[f"{name} for {share:.1%} of the cells"] = last.verdict
        for name, matrix in matrices.items():
            scores = f1(matrix, judge.answers), similarity_correlation(matrix, judge.answers)
            figures.setdefault(name, []).append(scores)
    for name, scores in figures.items():
        mean_f1, correlation = np.mean(scores, axis=0)
        print(f"{name:40} F1 {mean_f1:.3f}, correlation {correlation:.3f}; each F1: {np.round(scores, 3)[:, 0]}")


if __name__ == "__main__":
    main()
