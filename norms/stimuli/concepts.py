"""The concept table, with each concept's measures and word variables, and the concepts that a user's words mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from norms.formats import WordList
from norms.formats.report import Report, listing, quoted
from norms.formats.writers.table import Column, Row, Table, truth
from norms.labels import label_key, spaced, split_label
from norms.matrix import ConceptInfo
from norms.measures import Measures
from norms.stimuli.measure_columns import OF_CONCEPT, OF_FEATURE, BothKinds
from norms.stimuli.variables import Variable

CONCEPT = Column("concept", "string", "The concept’s label: a word, and in brackets its sense if it needs one.")
DEFINITION = Column("definition", "string", "The concept’s definition.")
_ABOUT = [
    CONCEPT,
    Column("word", "string", "The word, without its sense."),
    Column("sense", "string", "Which of the word’s senses is meant."),
    DEFINITION,
    Column("added", "boolean", "True for a new word, false for a concept that came with listed features."),
]
_UNTYPED = "none"


class TypeCount(NamedTuple):
    """So many of a concept's true pairs have this feature type, and are or are not listed."""

    concept: str
    type: str
    is_listed: bool
    pairs: int


def measured_concepts(measures: Sequence[Measures], concepts: Iterable[tuple[int, ConceptInfo, bool]]) -> Table:
    """Start the table from the listed and binary measures, and each concept's number, details and whether it is new."""
    both = BothKinds(OF_CONCEPT)

    def rows() -> Iterator[Row]:
        for number, info, added in concepts:
            cells = both.cells(*(kind.of_concept(number) for kind in measures))
            yield [info.label, info.word, info.sense, info.definition, truth(added), *cells]

    return Table([*_ABOUT, *both.columns], rows())


def with_type_counts(table: Table, counts: Iterable[TypeCount]) -> Table:
    """Add the counts by feature type, if the norms have types."""
    listed, true = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for count in counts:
        key = count.concept, "_".join(re.findall(r"[^\W_]+", count.type.lower())) or _UNTYPED
        true[key] += count.pairs
        if count.is_listed:
            listed[key] += count.pairs
    types = sorted({type for _, type in true}, key=lambda type: (type == _UNTYPED, type))
    if types == [_UNTYPED]:
        return table
    kinds = [("", "Listed pairs only.", listed), ("binary_", "All true pairs.", true)]
    columns = [
        Column(f"{prefix}type_{type}_count", "integer", f"{scope} The concept’s features {_of_type(type)}.")
        for prefix, scope, _ in kinds
        for type in types
    ]
    counted = [(found, {concept for concept, _ in found}) for _, _, found in kinds]

    def cells(label: str) -> list[int | None]:
        return [found[label, type] if label in known else None for found, known in counted for type in types]

    return Table([*table.columns, *columns], ([*row, *cells(row[0])] for row in table.rows))


def _of_type(type: str) -> str:
    return "that have no type" if type == _UNTYPED else f"of the type {type.replace('_', ' ')}"


def with_variables(table: Table, variables: Sequence[Variable]) -> Table:
    columns = with_free_names(table.columns, [variable.column for variable in variables])
    return Table(columns, ([*row, *(each.values.get(row[0]) for each in variables)] for row in table.rows))


def with_free_names(own: Sequence[Column], theirs: Iterable[Column]) -> list[Column]:
    """Join two lists of columns. A user's column that is named like an earlier one gets `imported_` before its name."""
    columns = {column.name: column for column in own}
    for column in theirs:
        while column.name in columns:
            column = column._replace(name=f"imported_{column.name}")
        columns[column.name] = column
    return list(columns.values())


def measure_title(name: str) -> str:
    """Put a column's name in plain words, as "Feature count (binary)". A user's own variable keeps its name."""
    plain = name.removeprefix("binary_")
    if by_type := re.fullmatch(r"type_(.+)_count", plain):
        title = f"Features of the type {spaced(by_type[1])}"
    elif any(plain == column.name for column in (*OF_CONCEPT.values(), *OF_FEATURE.values())):
        title = spaced(plain.replace("non_", "non-")).capitalize()
    else:
        return {"length": "Length", "zipf": "Zipf frequency", "added": "New word"}.get(name, name)
    return title if plain == name else f"{title} (binary)"


class Found(NamedTuple):
    number: int | None  # None if the word is not one concept
    label: str  # the concept's, or else the word
    problem: str = ""


class ConceptLookup:
    """Finds the concept that a word of a user's list means: the one with its label, or a bare word's only sense."""

    def __init__(self, concepts: Mapping[int, ConceptInfo], withdrawn: Iterable[str] = ()) -> None:
        self.concepts, self._withdrawn = concepts, set(map(label_key, withdrawn))
        self._by_key = {label_key(concept.label): number for number, concept in concepts.items()}
        self._senses = defaultdict(list)
        for number, concept in concepts.items():
            self._senses[label_key(concept.word)].append(number)

    def find(self, word: str) -> Found:
        key = label_key(word)
        if key in self._withdrawn:
            return Found(None, word, f"{quoted(word)} was withdrawn, and can be restored on the New words page")
        senses = [] if split_label(word)[1] else self._senses.get(key, [])
        numbers = [self._by_key[key]] if key in self._by_key else senses
        labels = [self.concepts[number].label for number in numbers]
        if len(numbers) == 1:
            return Found(numbers[0], labels[0])
        problem = f"could be {listing(labels, 'or')}" if labels else "is no concept"
        return Found(None, word, f"{quoted(word)} {problem}")

    def find_all(self, words: WordList | None) -> tuple[list[Found], list[str]]:
        """Look a list up in its order, or else take every concept. Also return what to tell the user."""
        if words is None:
            return [Found(number, concept.label) for number, concept in self.concepts.items()], []
        found, report = [self.find(word.label) for word in words.words], Report()
        for word, each in zip(words.words, found, strict=True):
            if label_key(word.label) != label_key(each.label):
                report.note(
                    "Read in the only sense that the norms have", f"{quoted(word.label)} as {quoted(each.label)}"
                )
        return found, words.warnings + report.warnings
