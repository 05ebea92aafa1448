"""Buchanan's real English lists for the cues that McRae has, and how well a coding of them matches his rows."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from norms.formats import NormTable, ReadOptions, read_norms
from tests.reference import MCRAE, REFERENCE

BUCHANAN = REFERENCE / "listing" / "buchanan_raw_answers.csv"
LISTS_A_WORD = 30
THRESHOLD = 5
FEWEST_COUNTED = 2

Frequencies = Mapping[str, Mapping[str, float]]  # by word, then feature


class Task(NamedTuple):
    lists: dict[str, list[str]]  # by cue, in alphabetical order
    inventory: NormTable  # McRae's other concepts
    right: Frequencies  # his rows for the cues, of the features that the inventory has


class Agreement(NamedTuple):
    cosine: float
    recall: float
    precision: float

    def __str__(self) -> str:
        return f"cosine {self.cosine:.3f}; pairs that five gave find {self.recall:.1%} at {self.precision:.1%}"


def read_task() -> Task:
    norms = read_norms(MCRAE, ReadOptions())
    lists = defaultdict(list)
    with BUCHANAN.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            lists[row["cue"]].append(row["feature_response"])
    cues = sorted(set(lists) & set(norms.concepts))
    inventory = NormTable([pair for pair in norms.pairs if pair.concept not in cues])
    known = set(inventory.features)
    right: dict[str, dict[str, float]] = {cue: {} for cue in cues}
    for pair in norms.pairs:
        if pair.concept in right and pair.feature in known:
            right[pair.concept][pair.feature] = pair.frequency
    return Task({cue: lists[cue][:LISTS_A_WORD] for cue in cues}, inventory, right)


def without_punctuation(text: str) -> str:
    return " ".join(re.sub(r"[,.]", " ", text).split())


def write_lists(lists: Mapping[str, Iterable[str]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("cue", "response"), *((cue, text) for cue in lists for text in lists[cue])])


def count_listers(rows: Iterable[tuple[str, str, str, str]]) -> Frequencies:
    """Count the different people for each pair, from rows of concept, participant, answer and feature."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for concept, _, feature in {(concept, person, feature) for concept, person, _, feature in rows if feature}:
        counts[concept][feature] += 1
    return counts


def agreement(task: Task, coded: Frequencies, words: Collection[str]) -> Agreement:
    """Compare with McRae's rows, over the features that the inventory has."""
    known = set(task.inventory.features)
    cosines, found, given = [], 0, 0
    for word in words:
        right = task.right[word]
        own = {label: count for label, count in coded[word].items() if label in known and count >= FEWEST_COUNTED}
        lengths = np.linalg.norm(list(own.values())) * np.linalg.norm(list(right.values()))
        cosines.append(sum(count * right.get(label, 0) for label, count in own.items()) / (lengths or 1))
        common = {label for label, count in own.items() if count >= THRESHOLD}
        found += len(common & right.keys())
        given += len(common)
    return Agreement(mean(cosines), found / sum(len(task.right[word]) for word in words), found / max(given, 1))
