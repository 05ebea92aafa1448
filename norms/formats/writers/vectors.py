"""Vectors in word2vec's text format."""

from collections.abc import Iterator, Sequence

import numpy as np


def write_vectors(labels: Sequence[str], vectors: np.ndarray) -> Iterator[bytes]:
    yield b"%d %d\n" % vectors.shape
    # Nine significant digits bring every float32 back exactly.
    numbers = b" ".join([b"%.9g"] * vectors.shape[1])
    for label, vector in zip(labels, vectors, strict=True):
        yield b"%b %b\n" % (("_".join(label.split()) or "_").encode(), numbers % tuple(vector.tolist()))
