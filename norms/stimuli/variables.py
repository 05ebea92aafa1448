"""Word variables, and how a table's rows find their concepts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from norms.formats.headers import plain
from norms.formats.report import Report, counted, quoted
from norms.formats.variables import Value, VariableTable, WordCells, typed_cells
from norms.formats.vocabulary import WORD_MEASURES
from norms.formats.writers.table import Column, plain_number
from norms.labels import label_key, spaced
from norms.matrix import ConceptInfo

# The columns of a file of norms that describe the word and not the pair: McRae's, and CSLB's `domain`.
_IN_NORMS = {
    "phon 1 st": "The first phoneme.",
    "kf": "Frequency in Kučera and Francis (1967), singular and plural together.",
    "ln kf": "The natural logarithm of KF.",
    "bnc": "Frequency in the British National Corpus, singular and plural together.",
    "ln bnc": "The natural logarithm of BNC.",
    "familiarity": "Rated familiarity.",
    "length letters": "The number of letters.",
    "length phonemes": "The number of phonemes.",
    "length syllables": "The number of syllables.",
    "bigram": "Mean bigram frequency, by position.",
    "trigram": "Mean trigram frequency, by position.",
    "coltheart n": "Coltheart’s N: the words that differ from it in one letter.",
    "domain": "The concept’s category.",
}


@dataclass
class Variable:
    name: str
    values: dict[str, Value] = field(default_factory=dict)  # by the concept's label
    origins: list[str] = field(default_factory=list)  # the names of the files, or what worked it out
    meaning: str = ""

    @cached_property
    def is_numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values.values())

    @property
    def column(self) -> Column:
        origin = f"From {', '.join(self.origins)}." if self.origins else ""
        return Column(self.name, "number" if self.is_numeric else "string", f"{self.meaning} {origin}".strip())


class Variables:
    """Columns of one name are one variable, in which the first value for a word stands."""

    def __init__(self) -> None:
        self._by_name: dict[str, Variable] = {}

    def finished(self) -> list[Variable]:
        """Return the variables. One that is text for some words becomes text for all."""
        for variable in self._by_name.values():
            if not variable.is_numeric:
                variable.values = {label: str(value) for label, value in variable.values.items()}
        return list(self._by_name.values())

    def add(self, name: str, origin: str, values: Mapping[str, Value | None], meaning: str = "") -> int:
        """Add the values, and return how many of them are new."""
        variable = self._by_name.get(name) or Variable(name, meaning=meaning)
        new = {
            label: value if isinstance(value, str) else plain_number(value) or 0
            for label, value in values.items()
            if value is not None and label not in variable.values
        }
        if new:
            variable.values |= new
            variable.origins += [origin] * (origin not in variable.origins)
            self._by_name[name] = variable
        return len(new)

    def add_texts(self, origin: str, cells: Mapping[str, Mapping[str, str]]) -> None:
        """Add each concept's cells as a file had them, by the column's name."""
        for name in dict.fromkeys(name for row in cells.values() for name in row):
            texts = {label: row[name] for label, row in cells.items() if name in row}
            values = dict(zip(texts, typed_cells(list(texts.values())), strict=True))
            self.add(name, origin, values, _IN_NORMS.get(plain(name), ""))

    def add_rows(self, origin: str, names: Sequence[str], rows: Mapping[str, WordCells]) -> None:
        for place, name in enumerate(names):
            self.add(name, origin, {label: row.cells[place] for label, row in rows.items()})

    def attach(self, origin: str, table: VariableTable, concepts: Sequence[ConceptInfo]) -> "Attachment":
        """Add a table so that no value is lost: a column that contradicts its namesake gets a number."""
        attachment = Attachment(Join(concepts, table.rows))
        for place, name in enumerate(table.names):
            values = {label: row.cells[place] for label, row in attachment.join.rows.items()}
            numbered = (name if number == 1 else f"{name}_{number}" for number in count(1))
            free = next(each for each in numbered if each not in attachment.names and self._agrees(each, values))
            is_known, new = free in self._by_name, self.add(free, origin, values)
            attachment.names.append(free)
            attachment.new_values += new
            if free != name:
                heading = "There are other values under these names already, so the columns were renamed"
                attachment.notes.note(heading, f"{quoted(name)} as {quoted(free)}")
            elif is_known and new:
                heading = "These fill the gaps in a variable of the same name; rename one that is on another scale"
                attachment.notes.note(heading, quoted(name))
        return attachment

    def _agrees(self, name: str, values: Mapping[str, Value | None]) -> bool:
        known = self._by_name[name].values if name in self._by_name else {}
        return all(value is None or known.get(label, value) == value for label, value in values.items())


def keys_of(concept: ConceptInfo) -> tuple[str, str]:
    """Return what a row may call the concept, the better first: its label, or its word alone."""
    return label_key(concept.label), label_key(concept.word)


class Join:
    """Each concept's row. A row for a bare word serves every sense that has no row of its own."""

    def __init__(self, concepts: Sequence[ConceptInfo], rows: Sequence[WordCells]) -> None:
        by_key = defaultdict(list)
        for row in rows:
            by_key[label_key(row.label)].append(row)
        self.rows: dict[str, WordCells] = {}  # by the concept's label
        self.missing: list[str] = []
        self.contradicted: list[str] = []
        senses = defaultdict(list)
        for concept in concepts:
            key = next((key for key in keys_of(concept) if key in by_key), None)
            if key is None:
                self.missing.append(concept.label)
                continue
            senses[key].append(concept.label)
            if found := _only_row(concept, by_key[key]):
                self.rows[concept.label] = found
            else:
                self.contradicted.append(concept.label)
        self.sharing = [label for labels in senses.values() if len(labels) > 1 for label in labels]
        self.unmatched = [group[0].label for key, group in by_key.items() if key not in senses]


def _only_row(concept: ConceptInfo, rows: list[WordCells]) -> WordCells | None:
    """Letter case tells rows apart where nothing else does, as German `Essen` from `essen`."""
    exact = [row for row in rows if spaced(row.label) in (spaced(concept.label), concept.word)]
    return next((each[0] for each in (rows, exact) if len({tuple(row.cells) for row in each}) == 1), None)


@dataclass
class Attachment:
    """What a table adds."""

    join: Join
    names: list[str] = field(default_factory=list)  # of its columns, as variables
    new_values: int = 0
    notes: Report = field(default_factory=Report)

    @property
    def warnings(self) -> list[str]:
        report, join = Report(), self.join
        for heading, labels in [
            ("Words of the table that match no concept", join.unmatched),
            ("Concepts that the table lacks", join.missing),
            ("Left empty, as the table gives the word twice with different values", join.contradicted),
            ("Senses of one word, which share its row", join.sharing),
        ]:
            report.note_any(heading, map(quoted, labels))
        return report.warnings + self.notes.warnings

    @property
    def summary(self) -> str:
        return f"{counted(self.new_values, 'value')} for {counted(len(self.join.rows), 'concept')}"


def word_columns(names: Iterable[str]) -> list[str]:
    """Return those of a norms file's other columns that are word variables."""
    return [name for name in names if plain(name) in _IN_NORMS or plain(name) in WORD_MEASURES]


def cells_by_concept(names: Sequence[str], rows: Iterable[tuple[str, Mapping[str, str]]]) -> dict[str, dict[str, str]]:
    """Take each pair's concept and cells, and return the cells on which all of a concept's rows agree."""
    seen: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for label, cells in rows:
        seen[label].add(tuple(cells.get(name, "") for name in names))
    return {label: dict(_agreed(names, variants)) for label, variants in seen.items()}


def _agreed(names: Sequence[str], variants: set[tuple[str, ...]]) -> Iterator[tuple[str, str]]:
    for name, cells in zip(names, zip(*variants, strict=True), strict=True):
        given = set(cells) - {""}
        if len(given) <= 1:
            yield name, next(iter(given), "")
