"""Real coded lists for the benchmarks of estimates, and the half of their words that is scored.

The settings were chosen on every second word, from the first. The others are reported, or with `--tuning` those.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from modelling.estimation import CodedLists, Estimates, estimate_frequencies
from modelling.spaces import open_space
from norms.formats import ReadOptions, read_norms
from norms.formats.coded_lists import read_coded_lists
from norms.matrix import NormMatrix
from norms.measures.threshold import MCRAE_LISTERS
from tests.reference import MCRAE, REFERENCE


class Study(NamedTuple):
    name: str
    #: Only the words with at least 30 lists.
    lists: CodedLists
    norms: NormMatrix | None
    is_scored: np.ndarray
    seeds: int

    def first(self, listers: int | np.ndarray, seed: int) -> CodedLists:
        """Keep so many of each word's lists. For one seed, a smaller number gives some of a larger one's lists."""
        wanted = np.broadcast_to(listers, len(self.lists.concepts))[self.lists.word]
        return self.lists.take(self.lists.shuffled_places(seed) < wanted)

    def estimate(self, listers: int | np.ndarray, seed: int) -> Estimates:
        return estimate_frequencies(self.first(listers, seed), self.norms, space=open_space())


def studies(description: str | None) -> list[Study]:
    """Read the German answers' gold codes, and Buchanan's lists if the command line names a coding of them."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("buchanan", nargs="?", type=Path, help="what `code` wrote for buchanan_raw_answers.csv")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()

    def study(name: str, rows: list[tuple[str, str, str]], norms: NormMatrix | None, seeds: int) -> Study:
        every = CodedLists.from_rows(rows)
        full = {word for word, size in zip(every.concepts, every.listers, strict=True) if size >= MCRAE_LISTERS}
        lists = CodedLists.from_rows(row for row in rows if row[0] in full)
        is_scored = np.arange(len(full)) % 2 == (0 if arguments.tuning else 1)
        return Study(name, lists, norms, is_scored, seeds)

    german = read_coded_lists(REFERENCE / "listing" / "kremer_german_coded.csv", ReadOptions(feature="gold"))
    found = [study("German", german.rows, None, seeds=10)]
    if arguments.buchanan:
        rows = read_coded_lists(arguments.buchanan).rows
        found.append(study("Buchanan", rows, read_norms(MCRAE).to_matrix(), seeds=5))
    return found


def print_header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
