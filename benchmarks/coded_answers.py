"""Listing answers with their right features, and the scores of a coding against them."""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import NamedTuple, Self

from modelling.coder import AnswerList, Coding, Part, plain_text
from norms.matrix import ConceptInfo

ENGLISH_ANSWERS = Path(__file__).parent / "data" / "english_answers.txt"
ENGLISH_LISTERS = 25


class CodedAnswer(NamedTuple):
    lister: Hashable
    text: str
    gold: list[str]  # the main feature first
    parts: tuple[Part, ...]

    @property
    def label(self) -> str:
        """The coder's main feature. An answer that it discarded stands alone."""
        group = self.parts[0].group if self.parts else None
        return group.feature.label if group else f"discarded: {self.text}"


class GoldLists(NamedTuple):
    lists: list[AnswerList]
    gold: list[list[list[str]]]  # gold[list][answer]

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[Hashable, str, str, str]]) -> Self:
        """Gather rows of (lister, concept, answer, feature). An answer with two features comes twice."""
        lists: defaultdict[tuple[str, Hashable], dict[str, list[str]]] = defaultdict(dict)
        for lister, concept, answer, feature in rows:
            lists[concept, lister].setdefault(answer, []).append(feature)
        return cls(
            [AnswerList(ConceptInfo.from_label(word), lister, list(one)) for (word, lister), one in lists.items()],
            [list(one.values()) for one in lists.values()],
        )

    def by_concept(self, coding: Coding) -> dict[str, list[CodedAnswer]]:
        result = defaultdict(list)
        for one, golds, parts in zip(self.lists, self.gold, coding.parts, strict=True):
            result[one.concept.label] += [
                CodedAnswer(one.lister, *row) for row in zip(one.answers, golds, parts, strict=True)
            ]
        return dict(sorted(result.items()))


def read_coded(path: Path) -> list[tuple[Hashable, str, str, str]]:
    """Return rows of lister, concept, answer and feature. Where a file names no listers, each row has its own."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            (row.get("participant", number), row["concept"], row["answer"], row.get("gold") or row["feature"])
            for number, row in enumerate(csv.DictReader(file))
            if plain_text(row["answer"]) or "participant" in row
        ]


def read_english() -> GoldLists:
    """Return the model-labelled answers, dealt at random to simulated listers, none of whom gives a feature twice."""
    chosen, rows, concept = random.Random(0), [], ""
    for line in ENGLISH_ANSWERS.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            concept = line.strip("[]")
        elif line and not line.startswith("#"):
            feature, variants = line.split(" = ")
            counted = (variant.partition("*") for variant in variants.split(" | "))
            answers = [answer for answer, _, count in counted for _ in range(int(count or 1))]
            listers = chosen.sample(range(ENGLISH_LISTERS), len(answers))
            rows += [(lister, concept, answer, feature) for lister, answer in zip(listers, answers, strict=True)]
    return GoldLists.from_rows(rows)


def b_cubed(concepts: Iterable[list[tuple[str, str]]]) -> tuple[float, float, float]:
    """Return mean precision, mean recall and their F, from each concept's (given, right) labels."""
    precisions, recalls = [], []
    for pairs in concepts:
        both, given, right = Counter(pairs), Counter(one for one, _ in pairs), Counter(one for _, one in pairs)
        precisions.append(mean(both[pair] / given[pair[0]] for pair in pairs))
        recalls.append(mean(both[pair] / right[pair[1]] for pair in pairs))
    precision, recall = mean(precisions), mean(recalls)
    return precision, recall, harmonic_mean([precision, recall])
