"""Nearest words against one bare matrix-vector product, and counting a corpus against counting a tenth of it."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from modelling.spaces import open_space
from modelling.spaces.corpus import BuildSettings
from modelling.spaces.corpus.counting import document_counts, window_counts
from modelling.spaces.corpus.indexing import index_corpus
from modelling.spaces.table import TableSpace
from norms.progress import silent

SMALL_CORPUS = 1_000_000
WORDS_A_LINE = 50


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def write_corpus(path: Path, vocabulary: list[str], tokens: int) -> Path:
    """Words drawn independently by Zipf's law. The hard case: it has more distinct pairs than real text."""
    random, words = np.random.default_rng(0), np.array(vocabulary, dtype=object)
    weights = 1 / np.arange(1, len(words) + 1)
    lines = random.choice(words, (tokens // WORDS_A_LINE, WORDS_A_LINE), p=weights / weights.sum())
    path.write_text("\n".join(map(" ".join, lines)), encoding="utf-8")
    return path


def count(path: Path) -> None:
    settings = BuildSettings()
    corpus = index_corpus(path, path.parent, settings, silent)
    window_counts(corpus, settings.window, silent)
    document_counts(corpus, silent)


def show(what: str, taken: float, baseline: str, base: float, target: float) -> None:
    times = f"{what:<28}{taken * 1000:>9.1f} ms   {baseline:<32}{base * 1000:>8.1f} ms"
    print(f"{times}   ratio {taken / base:5.2f} (at most {target})")


def main() -> None:
    space = open_space()
    assert isinstance(space, TableSpace)
    matrix = np.array(space.vectors)
    query = matrix[1000]
    space.nearest_words(query, 20)
    nearest, bare = seconds(lambda: space.nearest_words(query, 20), 41), seconds(lambda: matrix @ query, 41)
    show("20 nearest words in GloVe", nearest, f"{len(matrix):,} x {space.dimensions} matrix @ vector", bare, 2)

    vocabulary = [word for word in space.vocabulary.first(400_000) if word.isalpha() and word.islower()][:100_000]
    with tempfile.TemporaryDirectory() as scratch:
        small = write_corpus(Path(scratch) / "small.txt", vocabulary, SMALL_CORPUS)
        large = write_corpus(Path(scratch) / "large.txt", vocabulary, 10 * SMALL_CORPUS)
        base, taken = seconds(lambda: count(small), 5), seconds(lambda: count(large), 3)
    show(f"count {10 * SMALL_CORPUS:,} words", taken, f"count {SMALL_CORPUS:,} words", base, 12)


if __name__ == "__main__":
    main()
