"""fastText's vectors for words that it never saw, with numpy alone, because the web process needs them too."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Subwords:
    buckets: np.ndarray
    shortest: int
    longest: int

    def vector(self, word: str) -> np.ndarray | None:
        marked = f"<{word}>"
        pieces = [
            marked[start : start + size]
            for size in range(self.shortest, self.longest + 1)
            for start in range(len(marked) - size + 1)
        ]
        rows = [_fnv1a(piece) % len(self.buckets) for piece in pieces if piece not in ("<", ">")]
        return self.buckets[rows].mean(axis=0) if rows else None


def _fnv1a(piece: str) -> int:
    value = 2166136261
    for byte in piece.encode(errors="replace"):
        signed = byte - 256 if byte > 127 else byte  # fastText hashes C's signed chars
        value = (value ^ signed) * 16777619 & 0xFFFFFFFF
    return value
