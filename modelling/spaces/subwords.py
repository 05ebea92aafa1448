"""Vectors for unseen words, made from their pieces. These need numpy alone, because the web process uses them too."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import mmh3
import numpy as np


@dataclass(frozen=True)
class Subwords(ABC):
    scheme: ClassVar[str]
    buckets: np.ndarray
    shortest: int
    longest: int

    def vector(self, word: str) -> np.ndarray | None:
        rows = [value % len(self.buckets) for value in self._hashes(word)]
        return self.buckets[rows].mean(axis=0) if rows else None

    def _pieces(self, marked: str) -> list[str]:
        sizes = range(self.shortest, min(self.longest, len(marked)) + 1)
        return [marked[start : start + size] for size in sizes for start in range(len(marked) - size + 1)]

    @abstractmethod
    def _hashes(self, word: str) -> list[int]: ...


class FastTextSubwords(Subwords):
    scheme = "fasttext"

    def _hashes(self, word: str) -> list[int]:
        return [_fnv1a(piece) for piece in self._pieces(f"<{word}>") if piece not in ("<", ">")]


@dataclass(frozen=True)
class FloretSubwords(Subwords):
    """spaCy's Finnish, Swedish, Korean, Croatian and Ukrainian pipelines have no vectors but these."""

    scheme = "floret"
    seed: int
    hashes: int
    opening: str
    closing: str

    def _hashes(self, word: str) -> list[int]:
        marked = f"{self.opening}{word}{self.closing}"
        digests = b"".join(
            mmh3.hash_bytes(piece.encode(errors="replace"), self.seed)[: 4 * self.hashes]
            for piece in (marked, *self._pieces(marked))
        )
        return np.frombuffer(digests, dtype="<u4").tolist()


SCHEMES: dict[str, type[Subwords]] = {kind.scheme: kind for kind in (FastTextSubwords, FloretSubwords)}


def _fnv1a(piece: str) -> int:
    value = 2166136261
    for byte in piece.encode(errors="replace"):
        signed = byte - 256 if byte > 127 else byte  # fastText hashes C's signed chars
        value = (value ^ signed) * 16777619 & 0xFFFFFFFF
    return value
