"""Lists of new words, typed or from a file."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path

from norms.formats import limits, vocabulary, word_rows
from norms.formats.cells import number, tidy, too_long
from norms.formats.files import read_bytes, read_table
from norms.formats.headers import plain
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import NoTableError, Report, listing, quoted
from norms.formats.sheet import Sheet
from norms.formats.word_rows import WordRow
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label, split_label, split_sense_number

_MAX_DEFINITION_LENGTH = 5000


@dataclass(frozen=True)
class Word:
    label: str
    word: str
    sense: str = ""
    definition: str = ""
    extra: dict[str, str] = field(default_factory=dict)


@dataclass
class WordList:
    words: list[Word]
    warnings: list[str] = field(default_factory=list)


def read_words(path: Path | str, options: ReadOptions = NO_OPTIONS) -> WordList:
    """Read a list or a table of words. Of the options, `concept` names the column of words."""
    return parse_word_file(read_bytes(path), options)


def parse_word_file(data: bytes, options: ReadOptions = NO_OPTIONS) -> WordList:
    options.refuse("a list of words", "word", "true", "false")
    read, read_text = partial(_read_sheet, options=options), partial(word_rows.read_text, options=options)
    words, report = read_table(data, options, read, "words", read_text)
    return WordList(words, report.warnings)


def parse_words(text: str) -> WordList:
    """Read typed words: one a line or a run with commas, as `bat`, `bat (animal)` or `bat: a definition`."""
    limits.check_text(text)
    report = Report()
    sheet = word_rows.read_text(text.replace("\0", "").replace("\ufeff", ""), report, typed=True)
    return WordList(_read_sheet(sheet, report, NO_OPTIONS) if sheet.rows else [], report.warnings)


def given_words(labels: Iterable[str]) -> WordList:
    """Take a program's words as they are, repeats too."""
    return WordList([Word(label, *split_label(label)) for label in map(tidy, labels)])


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> list[Word]:
    rows = word_rows.rows_of(sheet, options, report)
    limits.check_count(len(rows), limits.MAX_WORDS, "words")
    groups: dict[str, list[tuple[int, Word]]] = defaultdict(list)
    for row in rows:
        if word := _word(row, report):
            groups[label_key(word.label)].append((row.line, word))
    report.raise_for_bad_rows()
    if not groups:
        raise NoTableError("The list holds no words.")
    taken = set(groups)
    words = [each for group in groups.values() for each in _senses(group, taken, report)]
    numbered = (quoted(word.label) for _, word in words if word.sense.isdecimal() and label_key(word.label) in groups)
    report.note_any("A digit at the end was read as marking a sense", numbered)
    return [word for _, word in sorted(words, key=lambda each: each[0])]


def _word(row: WordRow, report: Report) -> Word | None:
    text, definition = tidy(row.text), " ".join(row.definition.split())
    if text.endswith(".") and text.count(".") == 1:
        report.note("Read without the full stop", quoted(text))
        text = text[:-1]
    if len(text) + len(row.sense) > MAX_LABEL_LENGTH - 10:  # room for a sense mark
        report.bad_row(row.line, too_long("word", text))
    elif len(definition) > _MAX_DEFINITION_LENGTH:
        report.bad_row(
            row.line, f"the definition is longer than {_MAX_DEFINITION_LENGTH:,} letters, which is the limit"
        )
    elif not any(letter.isalnum() or unicodedata.category(letter) == "So" for letter in text):
        report.note("Skipped, having no letters", f"line {row.line} {quoted(text)}")
    else:
        word, sense = split_label(text)
        if not (sense or row.sense) and (numbered := split_sense_number(word)):
            return Word(make_label(word), *numbered, definition, row.extra)
        sense = sense or row.sense
        return Word(make_label(word, sense), word, sense, definition, row.extra)
    return None


def _senses(group: list[tuple[int, Word]], taken: set[str], report: Report) -> list[tuple[int, Word]]:
    """Merge the rows of one label into one word or, if their meanings differ, give each homonym its own label."""
    meaning = _meaning_for([word for _, word in group])
    defined = next((meaning(word) for _, word in group if meaning(word)), "")
    senses: dict[str, tuple[int, Word]] = {}
    for line, word in group:
        key = meaning(word) or defined
        if key in senses:
            report.note("Kept once, though given again", f"{quoted(word.label)} on line {line}")
        if key not in senses or (word.definition and not senses[key][1].definition):
            senses[key] = line, word
    if len(senses) == 1:
        return list(senses.values())
    numbers = count(1)
    homonyms = [(line, _numbered(word, numbers, taken)) for line, word in senses.values()]
    report.note("Homonyms got labels of their own", listing(word.label for _, word in homonyms))
    return homonyms


def _meaning_for(words: list[Word]) -> Callable[[Word], str]:
    """Return what tells these rows' senses apart: their definitions or, if they have none, an ID or a category."""
    if len(words) == 1 or any(word.definition for word in words):
        return lambda word: label_key(word.definition)
    names = [
        name
        for name in words[0].extra
        if not vocabulary.BOOKKEEPING.intersection(plain(name).split())
        and all(name in word.extra and number(word.extra[name]) is None for word in words)
    ]
    return lambda word: "\n".join(label_key(word.extra[name]) for name in names)


def _numbered(word: Word, numbers: Iterator[int], taken: set[str]) -> Word:
    while True:
        sense = f"{word.sense} {next(numbers)}".strip()
        label = make_label(word.word, sense)
        if not taken & {label_key(label), label_key(f"{word.word}{sense}")}:
            taken.add(label_key(label))
            return replace(word, label=label, sense=sense)
