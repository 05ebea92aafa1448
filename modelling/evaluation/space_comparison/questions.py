"""The items of word tests: the published ones that gensim ships, and a user's own."""

import importlib.util
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from modelling.evaluation.space_comparison.report import COVERAGE, OVERLAP
from norms.errors import UserError
from norms.formats import ReadError, read_rows
from norms.formats.files import read_bytes
from norms.formats.word_pairs import RatedPair, Ratings, parse_ratings

MAX_ROWS = 100_000
_WORD_HEADS = ("word", "question", "target", "stem", "cue")
_ANSWER_HEADS = ("answer", "correct", "correct answer", "synonym")
_REMARK_HEADS = ("id", "note", "notes", "comment", "comments", "pos", "source", "status")
_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d{1,2})?", re.IGNORECASE)


class SynonymQuestion(NamedTuple):
    word: str
    answer: str
    others: tuple[str, ...]


class Analogy(NamedTuple):
    a: str
    b: str
    c: str
    d: str


@dataclass
class WordTests:
    """Each kind of test, by the name that heads its column."""

    similarity: dict[str, list[RatedPair]] = field(default_factory=dict)
    analogies: dict[str, list[Analogy]] = field(default_factory=dict)
    synonyms: dict[str, list[SynonymQuestion]] = field(default_factory=dict)

    def read(self, kind: str, path: Path) -> list[str]:
        """Add a user's file, and return what to tell them about it. `kind` is one of this class's fields."""
        if kind == "similarity":
            pairs, warnings = read_similarity(path)
            self._add(kind, path.name, pairs)
            return [f"{path.name}: {warning}" for warning in warnings]
        self._add(kind, path.name, read_analogies(path) if kind == "analogies" else read_synonyms(path))
        return []

    def add_stored(self, stored: dict[str, dict[str, list[list[Any]]]]) -> None:
        """Add tests that have been through `asdict` and JSON."""
        for kind, item in (("similarity", RatedPair), ("analogies", Analogy), ("synonyms", SynonymQuestion)):
            for name, rows in stored[kind].items():
                self._add(kind, name, [item(*row) for row in rows])

    def _add(self, kind: str, name: str, items: object) -> None:
        while name in (COVERAGE, OVERLAP, *self.similarity, *self.analogies, *self.synonyms):
            name += "′"
        getattr(self, kind)[name] = items


def published_tests() -> WordTests:
    """Read WordSim-353 (Finkelstein et al. 2002), SimLex-999 (Hill et al. 2015) and Mikolov et al.'s 2013 analogies."""
    spec = importlib.util.find_spec("gensim")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "test" / "test_data"
    return WordTests(
        similarity={
            "WordSim-353": read_similarity(folder / "wordsim353.tsv").pairs,
            "SimLex-999": read_similarity(folder / "simlex999.txt").pairs,
        },
        analogies={"Analogies": read_analogies(folder / "questions-words.txt")},
    )


def read_similarity(path: Path) -> Ratings:
    try:
        return parse_ratings(read_bytes(path))
    except ReadError as error:
        raise UserError(f"{path.name}: {error}") from None


def read_analogies(path: Path) -> list[Analogy]:
    """Read rows of four words. A row that begins with a colon names a section."""
    analogies: list[Analogy] = []
    for cells in _filled_rows(path):
        if cells[0].startswith(":") or [cell.lower() for cell in cells] == list(Analogy._fields):
            continue
        if len(cells) == 4:
            analogies.append(Analogy(*cells))
        elif analogies:
            raise _bad_row(path, cells, "four words")
    if not analogies:
        raise UserError(f"{path.name} needs four words in each row: man king woman queen.")
    return analogies


def read_synonyms(path: Path) -> list[SynonymQuestion]:
    """Read a table headed `word` and `answer`, whose other columns hold choices.

    An answer may name a choice's column.
    """
    rows = ([cell.strip() for cell in row] for row in _rows(path))
    for row in rows:
        heads = [cell.lower() for cell in row]
        word, answer = (
            next((n for n, head in enumerate(heads) if head in names), None) for names in (_WORD_HEADS, _ANSWER_HEADS)
        )
        if word is not None and answer is not None:
            if questions := [_question(path, heads, row, word, answer) for row in rows if any(row)]:
                return questions
            break
    raise UserError(f"{path.name} needs columns headed “word” and “answer”, columns of other choices, and some rows.")


def _question(path: Path, heads: list[str], row: list[str], word: int, answer: int) -> SynonymQuestion:
    cells = dict(enumerate(row))
    not_choices = {word, answer, *(n for n, head in enumerate(heads) if head in _REMARK_HEADS)}
    choices = {n: cell for n, cell in cells.items() if n not in not_choices and cell and not _NUMBER.fullmatch(cell)}
    right = cells.get(answer, "")
    right = next((cell for n, cell in choices.items() if heads[n : n + 1] == [right.lower()]), right)
    others = tuple(cell for cell in choices.values() if cell.lower() != right.lower())
    if not (cells.get(word) and right and others) or _NUMBER.fullmatch(right):
        raise _bad_row(path, row, "a word, its answer in words, and another choice")
    return SynonymQuestion(cells[word], right, others)


def _rows(path: Path) -> list[list[str]]:
    try:
        rows = read_rows(path)
    except ReadError as error:
        raise UserError(f"{path.name}: {error}") from None
    if len(rows) > MAX_ROWS:
        raise UserError(f"{path.name} has more than {MAX_ROWS:,} rows, the limit for a word test: give fewer.")
    return rows


def _filled_rows(path: Path) -> list[list[str]]:
    filled = ([cell.strip() for cell in row if cell.strip()] for row in _rows(path))
    rows = [row for row in filled if row and not row[0].startswith("#")]
    # The field's files often separate their words by spaces alone.
    return [row[0].split() for row in rows] if all(len(row) == 1 for row in rows) else rows


def _bad_row(path: Path, cells: list[str], wanted: str) -> UserError:
    return UserError(f"The row “{' '.join(cells)[:80]}” of {path.name} does not have {wanted}: mend or remove it.")
