"""A static space: one vector a word, in a folder of arrays that open memory-mapped with numpy alone."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from modelling.spaces.base import Space
from modelling.spaces.headwords import headword_ranks
from modelling.spaces.subwords import SCHEMES, Subwords
from modelling.spaces.vocabulary import Vocabulary, folded, mapped, write_vocabulary
from norms.errors import UserError
from norms.labels import spaced
from norms.matrix import ConceptInfo

FORMAT = 1
MANIFEST = "space.json"
# Further down a web vocabulary, most words are themselves misspellings.
SPELLING_WORDS = 400_000


@dataclass(frozen=True)
class WordVectors:
    """Words, commonest first, and their vectors. `rows` is for tables in which several words share a row."""

    words: Sequence[str]
    vectors: np.ndarray
    rows: np.ndarray | None = None
    subwords: Subwords | None = None


def write_table(folder: Path, source: WordVectors, about: dict[str, object] | None = None) -> None:
    vectors = np.asarray(source.vectors, dtype=np.float32)
    rows = np.arange(len(vectors)) if source.rows is None else source.rows
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if not np.isfinite(lengths).all():
        word = source.words[int(np.argmin(np.isfinite(lengths[rows])))]
        raise UserError(f"The vector of “{word}” holds values that are not ordinary numbers: make the vectors again.")
    write_vocabulary(folder, source.words)
    headwords = headword_ranks(source.words, rows, vectors, lengths)
    # The headwords' rows come first, so that a search for neighbours reads nothing else.
    order = np.concatenate([rows[headwords], np.setdiff1d(np.arange(len(vectors)), rows[headwords])])
    stored = np.lib.format.open_memmap(folder / "vectors.npy", "w+", np.float32, vectors.shape)
    np.take(vectors, order, axis=0, out=stored, mode="clip")
    stored.flush()
    np.save(folder / "rows.npy", np.argsort(order)[rows].astype(np.int32))
    np.save(folder / "lengths.npy", lengths[order])
    np.save(folder / "headwords.npy", headwords)
    manifest: dict[str, object] = {"format": FORMAT, "kind": "table", "about": about or {}}
    if source.subwords:
        settings = vars(source.subwords).copy()
        np.save(folder / "subwords.npy", settings.pop("buckets"))
        manifest["subwords"] = {"scheme": source.subwords.scheme, **settings}
    (folder / MANIFEST).write_text(json.dumps(manifest))


class TableSpace(Space):
    def __init__(self, name: str, folder: Path) -> None:
        manifest = json.loads((folder / MANIFEST).read_text())
        self.name = name
        self.folder = folder
        self.about = manifest["about"]
        self.vocabulary = Vocabulary(folder)
        self.vectors = mapped(folder, "vectors")
        self.rows = mapped(folder, "rows")
        self.dimensions = self.vectors.shape[1]
        self._lengths = mapped(folder, "lengths")
        self._headwords = mapped(folder, "headwords")
        settings = manifest.get("subwords")
        self.subwords = SCHEMES[settings.pop("scheme")](mapped(folder, "subwords"), **settings) if settings else None

    def embed(self, concepts: Sequence[ConceptInfo]) -> tuple[np.ndarray, np.ndarray]:
        vectors = np.full((len(concepts), self.dimensions), np.nan, dtype=np.float32)
        for row, concept in enumerate(concepts):
            if parts := self._phrase(spaced(concept.stand_in or concept.word).split()):
                sense = [] if concept.stand_in else spaced(concept.sense).split()
                vectors[row] = np.mean(parts + [part for word in sense for part in self._word(word)], axis=0)
        return vectors, ~np.isnan(vectors[:, 0])

    def _phrase(self, words: list[str]) -> list[np.ndarray]:
        """Return a vector for every word, or one for the whole phrase. Half a phrase would be another concept."""
        parts = [self._word(word) for word in words if any(map(str.isalnum, word))]
        if all(parts):
            return [vector for part in parts for vector in part]
        return self._stored("_".join(words)) or self._stored("-".join(words)) or self._stored("".join(words))

    def _word(self, word: str) -> list[np.ndarray]:
        if found := self._stored(word):
            return found
        pieces = [piece for piece in re.split(r"['’]s\b|[-‐–/.,;:!?'’\"()&+]", word) if piece]
        if found := self._stored("".join(pieces)):
            return found
        parts = [self._stored(piece) for piece in pieces]
        if parts and all(parts):
            return [np.mean([part[0] for part in parts], axis=0)]
        guess = self.subwords.vector(word) if self.subwords and pieces else None
        return [] if guess is None else [guess]

    def _stored(self, word: str) -> list[np.ndarray]:
        rank = self.vocabulary.find(word)
        return [self.vectors[self.rows[rank]]] if rank is not None and self._lengths[self.rows[rank]] else []

    def near_spellings(self, word: str, limit: int = 5) -> list[str]:
        typed = folded(spaced(word))
        edits = 1 if len(typed) < 5 else 2
        matches = process.extract(typed, self._spellings, scorer=OSA.distance, score_cutoff=edits, limit=None)
        # One more edit weighs as much as being a hundred times rarer.
        likeliest = sorted(matches, key=lambda match: (match[2] + 100) * 100 ** match[1])
        return [spelling for spelling, distance, _ in likeliest if distance][:limit]

    @cached_property
    def _spellings(self) -> list[str]:
        return list(dict.fromkeys(word.lower() for word in self.vocabulary.first(SPELLING_WORDS) if word.isalpha()))

    def nearest_words(
        self, vector: np.ndarray, limit: int = 10, exclude: Iterable[str] = ()
    ) -> list[tuple[str, float]]:
        length = float(np.linalg.norm(vector))
        if not length > 0 or limit < 1 or not len(self._headwords):
            return []
        shown = slice(len(self._headwords))
        cosines = self.vectors[shown] @ np.asarray(vector / length, dtype=np.float32) / self._lengths[shown]
        unwanted = {folded(word) for word in exclude}
        count = min(limit + len(unwanted), len(cosines))
        best = np.argpartition(cosines, -count)[-count:]
        best = best[np.lexsort((best, -cosines[best]))]
        nearest = [(self.vocabulary[self._headwords[place]], float(cosines[place])) for place in best]
        return [(word, cosine) for word, cosine in nearest if folded(word) not in unwanted][:limit]
