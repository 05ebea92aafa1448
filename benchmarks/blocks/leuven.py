"""Each of Leuven's raters in turn, scored against the other three: `python -m benchmarks.blocks.leuven`."""

from itertools import pairwise

import click
import numpy as np

from benchmarks.blocks.replaying import Rater, calibration_error, f1, leuven, replay, similarity_correlation
from modelling.completion import Completion

REPORTED = (0.05, 0.1, 0.15, 0.2, 0.25)
BINS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1)
HEADINGS = ("F1", "of rater's", "r", "of rater's", "r of prob.", "calibration")


def scores(completion: Completion, rater: Rater) -> list[float]:
    unasked = completion.block.unknown
    score, r = f1(completion.verdict, rater.truth), similarity_correlation(completion.verdict, rater.truth)
    return [
        score,
        score / f1(rater.answers, rater.truth),
        r,
        r / similarity_correlation(rater.answers, rater.truth),
        similarity_correlation(completion.probability, rater.truth),
        calibration_error(completion.probability[unasked], rater.answers[unasked]),
    ]


def print_row(name: str, figures: list[float] | np.ndarray) -> None:
    print(f"{name:28}" + "".join(f"{figure:12.3f}" for figure in figures), flush=True)


def print_reliability(completions: list[Completion], raters: list[Rater]) -> None:
    said = np.concatenate([one.probability[one.block.unknown] for one in completions])
    true = np.concatenate([rater.answers[one.block.unknown] for one, rater in zip(completions, raters, strict=True)])
    for low, high in pairwise(BINS):
        if (inside := (said > low) & (said <= high)).any():
            print(f"  {inside.sum():9,} cells: {said[inside].mean():.3f} said, {true[inside].mean():.3f} true")


@click.command()
@click.argument("numbers", metavar="[RATER]...", nargs=-1, type=click.IntRange(1, 4))
@click.option("--step", type=click.Choice(["1", "2.5", "5"]), default="2.5", help="Percent of the cells in a round.")
def main(numbers: tuple[int, ...], step: str) -> None:
    block, vectors, raters = leuven(numbers or (1, 2, 3, 4))
    shares = [round(float(step) * count / 100, 3) for count in range(1, int(25 / float(step)) + 1)]
    print(f"{'':28}" + "".join(f"{heading:>12}" for heading in HEADINGS))
    whole = [(f1(one.answers, one.truth), 1, similarity_correlation(one.answers, one.truth), 1) for one in raters]
    print_row("the rater answers all", np.mean(whole, axis=0))
    for name, steps in {"random": REPORTED, "chosen": shares}.items():
        runs = [list(replay(block, vectors, one.answers, steps, at_random=name == "random")) for one in raters]
        for share in REPORTED:
            completions = [run[steps.index(share)] for run in runs]
            figures = list(map(scores, completions, raters))
            print_row(f"{name}, {share:.0%} of the cells", np.mean(figures, axis=0))
            if name == "chosen" and share in (0.1, 0.25):
                for rater, own in zip(raters, figures, strict=True):
                    print_row(f"  rater {rater.number}", own)
                print_reliability(completions, raters)


if __name__ == "__main__":
    main()
