"""A memory-mapped word list, commonest word first, that finds a word in whatever case it was typed."""

import unicodedata
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

# A capital counts only where the capitalised form is this many times higher in the list. So `Turkey` at the start
# of a spreadsheet's cell is still the bird, while German `Hund` is not the rare slip `hund`.
CAPITAL_ADVANTAGE = 10


def mapped(folder: Path, name: str) -> np.ndarray:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'")


def is_english(words: Sequence[str]) -> bool:
    return "the" in words[:20]


def _hash(word: str) -> int:
    return zlib.crc32(folded(word).encode(errors="replace"))


def write_vocabulary(folder: Path, words: Sequence[str]) -> None:
    encoded = [word.encode(errors="replace") for word in words]
    hashes = np.fromiter(map(_hash, words), dtype=np.uint32, count=len(words))
    order = np.argsort(hashes, kind="stable")
    np.save(folder / "text.npy", np.frombuffer(b"".join(encoded), dtype=np.uint8))
    np.save(folder / "offsets.npy", np.cumsum([0, *map(len, encoded)]))
    np.save(folder / "hashes.npy", hashes[order])
    np.save(folder / "hash_order.npy", order.astype(np.int32))


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._text = mapped(folder, "text").data
        self._offsets = mapped(folder, "offsets")
        self._hashes = mapped(folder, "hashes")
        self._hash_order = mapped(folder, "hash_order")
        self._is_english = is_english(self.first(20))

    def __len__(self) -> int:
        return len(self._hashes)

    def __getitem__(self, rank: int) -> str:
        return str(self._text[self._offsets[rank] : self._offsets[rank + 1]], "utf-8")

    def first(self, count: int) -> list[str]:
        text = self._text
        return [str(text[start:end], "utf-8") for start, end in pairwise(self._offsets[: count + 1].tolist())]

    def variants(self, word: str) -> list[int]:
        """Return the ranks of the word in each of its cases, commonest first."""
        key, wanted = np.uint32(_hash(word)), folded(word)
        candidates = self._hash_order[self._hashes.searchsorted(key) : self._hashes.searchsorted(key, "right")]
        return [rank for rank in candidates.tolist() if folded(self[rank]) == wanted]

    def find(self, word: str) -> int | None:
        """Return the rank of the form that best stands for the word."""
        ranks = self.variants(word)
        if not ranks:
            return None
        rank_of = {self[rank]: rank for rank in reversed(ranks)}
        typed, lower = rank_of.get(word), rank_of.get(folded(word))
        if lower is None:
            return ranks[0] if typed is None or word.isupper() else typed
        if not self._is_english:  # where `bush` is never `Bush`, a German list's `hund` is meant as `Hund`
            typed = rank_of.get(word.capitalize())
        return typed if typed is not None and (typed + 1) * CAPITAL_ADVANTAGE < lower else lower
