"""Lists of new words."""

from dataclasses import dataclass, field
from pathlib import Path

from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.reading import read_rows
from norms.labels import make_label, split_label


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


def _word(text: str, definition: str = "") -> Word:
    return Word(make_label(*split_label(text)), *split_label(text), definition.strip())


def parse_words(text: str) -> WordList:
    words = []
    for line in text.splitlines():
        head, _, definition = line.partition(":")
        words += [_word(part, definition) for part in head.split(",") if part.strip()]
    return WordList(list({word.label: word for word in words}.values()))


def read_words(path: Path | str, options: ReadOptions = NO_OPTIONS) -> WordList:
    words = [_word(*row[:2]) for row in read_rows(path) if row and row[0].lower() not in ("", "word")]
    return WordList(list({word.label: word for word in words}.values()))
