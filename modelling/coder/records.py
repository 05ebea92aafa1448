"""What the coder takes and gives."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from norms.matrix import ConceptInfo, FeatureInfo

#: The least probability that a code is right at which it is called sure.
SURE = 0.9
#: The least probability at which a rival group counts towards `possible_listers`, and is offered for a merge.
MAY_MEAN_THE_SAME = 0.1

#: By a concept's label and then a feature's, the model's confidence that people would list the pair. A word's
#: mapping holds all the model's features: one that it lacks counts as unknown to the model, not as unlikely.
Expectations = Mapping[str, Mapping[str, float]]


class _Confidences(Mapping[str, float]):
    """One word's row of a model's confidences. The labels are shared among all words, to save memory."""

    def __init__(self, column_of: Mapping[str, int], row: np.ndarray) -> None:
        self._column_of, self._row = column_of, row

    def __getitem__(self, label: str) -> float:
        return float(self._row[self._column_of[label]])

    def __iter__(self) -> Iterator[str]:
        return iter(self._column_of)

    def __len__(self) -> int:
        return len(self._column_of)


def expectations_from(concepts: Sequence[str], features: Sequence[str], confidences: np.ndarray) -> Expectations:
    """Return a table of confidences, with a row for each concept's label and a column for each feature's."""
    column_of = {label: column for column, label in enumerate(features)}
    return {concept: _Confidences(column_of, row) for concept, row in zip(concepts, confidences, strict=True)}


class AnswerList(NamedTuple):
    """One person's answers to one word, or one of a language model's samples."""

    concept: ConceptInfo
    lister: Hashable
    answers: Sequence[str]


class ConfirmedCode(NamedTuple):
    """A person's decision on a text: a whole answer as typed, or a part's text. No features means "discard"."""

    concept: str  # its label
    text: str
    features: Sequence[str]  # labels, the main one first


class Rival(NamedTuple):
    """Another group of the same word, with which a coder may merge this one."""

    label: str
    probability: float
    listers: int  # of the rival
    merged_listers: int  # of both together


@dataclass(frozen=True, eq=False)
class Group:
    """The parts of one word's answers that have one feature. A word has at most one group for each feature."""

    concept: str
    feature: FeatureInfo
    is_new: bool  # the codebook lacks the feature
    texts: tuple[str, ...]  # commonest first
    listers: int
    possible_listers: int  # if the groups that may mean the same were merged into it
    probability: float  # that one of its codes, drawn at random, is right
    confirmed: bool  # a person has confirmed every text in it for this word
    alternatives: tuple[FeatureInfo, ...]  # likeliest first, from the word's other groups and the codebook
    rivals: tuple[Rival, ...] = ()  # likeliest first
    strays: float = 0.0  # how many of its listers are expected to have meant something else than the rest

    @property
    def sure(self) -> bool:
        return self.probability >= SURE


class Part(NamedTuple):
    text: str  # cleaned, with its spelling mended
    group: Group | None  # None if it is discarded
    confirmed: bool
    probability: float = 1.0  # that a careful coder would leave the text in this group


@dataclass(frozen=True)
class Coding:
    language: str
    cut: float  # the similarity down to which groups were merged
    parts: list[list[tuple[Part, ...]]]  # parts[list][answer], in the order given, with the main feature first
    groups: dict[str, list[Group]]  # by concept label, largest first
    encoder: str  # the sentence encoder's name
    failed: dict[str, str] = field(default_factory=dict)  # by concept label, why a word was left uncoded
    overlong: list[int] = field(default_factory=list)  # the places of the lists whose last parts were left uncoded

    @property
    def new_features(self) -> list[FeatureInfo]:
        return list(dict.fromkeys(group.feature for groups in self.groups.values() for group in groups if group.is_new))
