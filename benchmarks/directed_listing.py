"""Directed listing beside equal shares, replayed on real lists in a random order.

The codes lag behind by one list a word, as when many people list at once.
"""

from collections import Counter, deque

import numpy as np

from benchmarks.coded_lists import Study, print_header, print_row, studies
from modelling.estimation.accuracy import row_cosines
from modelling.estimation.directing import Director, Tally
from modelling.spaces import open_space
from modelling.word_kinds.guessing import guess_kinds
from norms.labels import WordKind
from norms.matrix import ConceptInfo
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD

BUDGET = 10
EQUAL_SHARES = (8, 10, 12, 14)


def direct(study: Study, seed: int, target: float | None) -> np.ndarray:
    """Return each word's number of lists, once the scored words have spent their budget or reached the target."""
    lists, places = study.lists, study.lists.shuffled_places(seed)
    listers = np.zeros(len(lists.concepts), dtype=int)
    # The two halves have a budget each, so that the scored one spends exactly as much as with equal shares.
    for words in (np.flatnonzero(study.is_scored), np.flatnonzero(~study.is_scored)):
        tallies = dict.fromkeys(words.tolist(), Tally())
        awaited: deque[int] = deque()
        while target or listers[words].sum() < BUDGET * len(words):
            word = Director.for_study(tallies.values(), target or 1).next_word(tallies, Counter(awaited))
            if word is not None:
                listers[word] += 1
                awaited.append(word)
            elif not awaited:
                break
            if word is None or len(awaited) > len(words):
                coded = awaited.popleft()
                size = tallies[coded].listers + 1
                counts = lists.given[np.flatnonzero((lists.word == coded) & (places < size))].sum(axis=0)
                tallies[coded] = Tally.from_counts(counts[counts > 0].astype(int).tolist(), size)
    return listers


def outcome(study: Study, listers: int | np.ndarray, seed: int) -> list[float]:
    found, thirty = study.estimate(listers, seed), study.first(MCRAE_LISTERS, seed).counts
    lists, scored = found.lists, study.is_scored
    cosines = row_cosines(lists.as_matrix(found.frequency), thirty)[scored]
    own = scored[lists.pairs.word]
    frequencies = thirty[lists.pairs.word, lists.pairs.feature]
    low, high = found.interval
    return [
        lists.listers[scored].mean(),
        cosines.mean(),
        np.quantile(cosines, 0.1),
        row_cosines(lists.counts, thirty)[scored].mean(),
        found.frequency[own].sum() / frequencies[own].sum(),
        found.included[own].sum() / (thirty >= MCRAE_THRESHOLD).sum(axis=1)[scored].sum(),
        ((low <= frequencies) & (frequencies <= high))[own].mean(),
    ]


def lists_by_kind(study: Study, target: float) -> str:
    """Say how many lists each kind of word gets. A model of McRae's objects serves only the first two kinds."""
    kinds = np.array(guess_kinds([ConceptInfo.from_label(word) for word in study.lists.concepts], open_space()))
    listers = np.mean([direct(study, seed, target) for seed in range(study.seeds)], axis=0)
    return ", ".join(f"{kind}s {listers[kinds == kind].mean():.1f} ({(kinds == kind).sum()})" for kind in WordKind)


def main() -> None:
    print_header(
        "lists", "rule", "lists a word", "mean cosine", "lowest tenth", "cosine of counts",
        "frequencies / true", "features / true", "coverage", "saved at that mean", "at that lowest tenth",
    )  # fmt: skip
    for study, target in zip(studies(__doc__), (0.9, 0.85), strict=False):
        seeds = range(study.seeds)
        equal = np.array([np.mean([outcome(study, size, seed) for seed in seeds], axis=0) for size in EQUAL_SHARES])
        print_row(study.name, "equal shares", *(f"{value:.3f}" for value in equal[EQUAL_SHARES.index(BUDGET)]), "", "")
        for rule, goal in (("directed, same budget", None), (f"directed, to a precision of {target}", target)):
            means = np.mean([outcome(study, direct(study, seed, goal), seed) for seed in seeds], axis=0)
            needed = (np.interp(means[at], equal[:, at], EQUAL_SHARES) for at in (1, 2))
            savings = (f"{1 - means[0] / lists:.0%}" for lists in needed)
            print_row(study.name, rule, *(f"{value:.3f}" for value in means), *savings)
        if study.norms:
            print(f"\nLists a word, to that precision: {lists_by_kind(study, target)}")


if __name__ == "__main__":
    main()
