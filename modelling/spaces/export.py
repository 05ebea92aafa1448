"""Writes a space in word2vec's formats."""

from collections.abc import Sequence
from typing import IO

import numpy as np

from modelling.spaces.base import Space
from modelling.spaces.table import TableSpace
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent


def export_space(
    space: Space,
    file: IO[bytes],
    *,
    concepts: Sequence[ConceptInfo] | None = None,
    binary: bool = False,
    progress: Progress = silent,
) -> int:
    """Write the whole vocabulary, or the `concepts` that have a vector, and return how many words that was."""
    if concepts is not None:
        vectors, found = space.embed(concepts)
        rows = np.flatnonzero(found)
        words = [concepts[row].label for row in rows.tolist()]
    elif isinstance(space, TableSpace):
        vectors, rows, words = space.vectors, space.rows, space.vocabulary.first(len(space.vocabulary))
    else:
        raise UserError(f"{space.name} computes its vectors and has no vocabulary: name the norms to export it for.")
    file.write(f"{len(words)} {space.dimensions}\n".encode())
    # Nine significant digits bring every float32 back exactly.
    numbers = b" ".join([b"%.9g"] * space.dimensions)
    for done, (word, row) in enumerate(zip(words, rows, strict=True)):
        if done % 2000 == 0:
            progress("Writing vectors", done, len(words))
        values = vectors[row].astype("<f4").tobytes() if binary else numbers % tuple(vectors[row].tolist())
        file.write(b"%b %b\n" % (("_".join(word.split()) or "_").encode(), values))
    return len(words)
