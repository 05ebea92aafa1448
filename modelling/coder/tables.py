"""Coding a file's answers with no project, for the command line and for notebooks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from modelling.coder.coding import code_answers
from modelling.coder.parts import MOST_PARTS_A_LIST
from modelling.coder.records import AnswerList, Coding, ConfirmedCode, Expectations
from norms.errors import UserError
from norms.formats import NormTable
from norms.formats.answers import AnswerTable
from norms.formats.keyed_tables import parse_keyed_table
from norms.labels import label_key
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent

_ANSWER_COLUMN = {"answer": ("answer", "response", "text")}
_FEATURE_COLUMN = {"feature": ("feature", "code", "label")}
_CONCEPT_COLUMN = {"concept": ("concept", "word", "cue", "item")}


class CodedRow(NamedTuple):
    concept: str
    participant: str
    answer: str
    feature: str  # "" for an answer that names none


def answer_lists(table: AnswerTable) -> list[AnswerList]:
    return [
        AnswerList(ConceptInfo.from_label(one.concept), one.participant or f"list {number}", one.answers)
        for number, one in enumerate(table.lists, start=1)
    ]


def parse_examples(data: bytes) -> list[ConfirmedCode]:
    """Read a lab's earlier coding, with the columns concept, answer and feature. An empty feature is a discard."""
    rows = [row for _, row in parse_keyed_table(data, _ANSWER_COLUMN, _FEATURE_COLUMN | _CONCEPT_COLUMN, "examples")]
    rows = [row for row in rows if row["answer"]]
    if lacking := [name for name in ("concept", "feature") if not any(row[name] for row in rows)]:
        raise UserError(f"The examples need the columns concept, answer and feature, and have no {lacking[0]}s.")
    return examples_from((row["concept"], row["answer"], row["feature"]) for row in rows)


def examples_from(rows: Iterable[tuple[str, str, str]]) -> list[ConfirmedCode]:
    """Return one code for each concept and answer, from rows of concept, answer and feature."""
    given: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    typed = {}
    for concept, answer, feature in rows:
        given[concept, label_key(answer)][feature] += 1
        typed[concept, label_key(answer)] = answer
    return [ConfirmedCode(key[0], typed[key], _usual_features(key[1], counts)) for key, counts in given.items()]


def _usual_features(answer: str, counts: Counter[str]) -> list[str]:
    """Return an answer's features. Several that are as common are a split, unless one word cannot have been split."""
    most = max(counts.values())
    features = [feature for feature, count in counts.items() if count == most and feature]
    return features if " " in answer else features[:1]


def code_table(
    table: AnswerTable,
    inventory: NormTable,
    language: str = "",
    progress: Progress = silent,
    *,
    examples: Sequence[ConfirmedCode] = (),
    expectations: Expectations | None = None,
) -> tuple[Coding, list[CodedRow]]:
    """Return the coding, and a row for each answer and feature with the main feature first."""
    lists, word_features = answer_lists(table), defaultdict(set)
    for pair in inventory.true_pairs:
        word_features[pair.concept].add(pair.feature)
    coding = code_answers(
        lists,
        [inventory.feature_info(label) for label in inventory.features],
        language=language,
        examples=examples,
        word_features=word_features,
        expectations=expectations,
        progress=progress,
    )
    if coding.failed and not coding.groups:
        raise UserError(next(iter(coding.failed.values())))
    return coding, list(_rows(lists, coding))


def what_was_left(table: AnswerTable, coding: Coding) -> list[str]:
    """Return a sentence for each word that could not be coded, and one for the lists that were too long."""
    notes = [f"{reason} Its answers have no feature." for reason in coding.failed.values()]
    if coding.overlong:
        first = table.lists[coding.overlong[0]]
        notes.append(
            f"Lists of which only the first {MOST_PARTS_A_LIST} parts were coded: {len(coding.overlong):,}, "
            f"the first for “{first.concept}” on line {first.line:,}."
        )
    return notes


def _rows(lists: list[AnswerList], coding: Coding) -> Iterator[CodedRow]:
    for one, coded in zip(lists, coding.parts, strict=True):
        for answer, parts in zip(one.answers, coded, strict=True):
            for label in dict.fromkeys(part.group.feature.label for part in parts if part.group) or [""]:
                yield CodedRow(one.concept.label, str(one.lister), answer, label)
