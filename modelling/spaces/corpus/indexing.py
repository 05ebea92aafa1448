"""Reads a corpus once into a file of word numbers, which every method then streams."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from modelling.spaces.corpus.settings import BuildSettings
from modelling.spaces.corpus.texts import BREAK, CorpusText
from modelling.spaces.streams import reporting_wrong_encoding
from norms.errors import UserError
from norms.progress import Progress

MAX_DISTINCT_WORDS = 20_000_000
RARE = -1


@dataclass(frozen=True)
class Corpus:
    words: list[str]  # commonest first
    counts: np.ndarray
    tokens: int
    documents: int
    notes: list[str]
    _file: Path
    _rank_of: np.ndarray

    def blocks(self, size: int, stage: str, progress: Progress) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Return each token's rank in `words` (or RARE), and the number of its document."""
        done = document = 0
        with self._file.open("rb") as file:
            while len(numbers := np.fromfile(file, dtype=np.int32, count=size)):
                progress(stage, done, self.tokens)
                is_word = numbers != 0
                documents = document + np.cumsum(~is_word)
                done, document = done + int(is_word.sum()), int(documents[-1])
                yield self._rank_of[numbers[is_word]], documents[is_word]


def index_corpus(path: Path, scratch: Path, settings: BuildSettings, progress: Progress) -> Corpus:
    text = CorpusText(path, settings, progress)
    with reporting_wrong_encoding(path):
        seen, counts = _write_numbers(text, scratch / "tokens")
    documents, tokens = int(counts[0]), int(counts[1:].sum())
    if not tokens:
        raise UserError(
            f"The corpus {path.name} has no words: give a plain text file, or a folder or zip of .txt files."
        )
    counts[0] = 0
    kept = np.argsort(-counts, kind="stable")[: settings.max_words]
    kept = kept[counts[kept] >= settings.min_count]
    if len(kept) < 3:
        raise UserError(
            f"The corpus {path.name} has only {len(kept)} words that occur {settings.min_count:,} times or more: "
            "give more text, or lower the minimum count."
        )
    rank_of = np.full(len(seen), RARE, dtype=np.int32)
    rank_of[kept] = np.arange(len(kept))
    words = [seen[number] for number in kept]
    return Corpus(words, counts[kept], tokens, documents, text.notes, scratch / "tokens", rank_of)


def _write_numbers(text: CorpusText, path: Path) -> tuple[list[str], np.ndarray]:
    """Number 0 ends a document, and is written only after a word, so that no document is empty."""
    number_of = defaultdict(count(1).__next__, {BREAK: 0})
    counts = np.zeros(1024, dtype=np.int64)
    previous = 0
    with path.open("wb") as file:
        for words in filter(None, text):
            numbers = np.fromiter(map(number_of.__getitem__, words), dtype=np.int32, count=len(words))
            if len(number_of) > MAX_DISTINCT_WORDS:
                raise UserError(
                    f"The corpus has over {MAX_DISTINCT_WORDS:,} different words: clean it, or give part of it."
                )
            before, previous = np.append(previous, numbers[:-1]), numbers[-1]
            numbers = numbers[(numbers != 0) | (before != 0)]
            if len(counts) < len(number_of):
                counts = np.pad(counts, (0, len(number_of)))
            np.add.at(counts, numbers, 1)
            file.write(numbers.tobytes())
    return list(number_of), counts[: len(number_of)]
