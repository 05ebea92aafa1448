"""Writes a space in word2vec's formats."""

from collections.abc import Iterator, Sequence

import numpy as np

from modelling.spaces.base import Space
from modelling.spaces.table import TableSpace
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent

_ROWS_A_BLOCK = 200


def word2vec_file(
    space: Space, concepts: Sequence[ConceptInfo] | None = None, *, binary: bool = False, progress: Progress = silent
) -> tuple[int, Iterator[bytes]]:
    """The number of words and the file's bytes, for the whole vocabulary or for the `concepts` that have a vector."""
    if concepts is not None:
        vectors, found = space.embed(concepts)
        rows = np.flatnonzero(found)
        words = [concepts[row].label for row in rows.tolist()]
    elif isinstance(space, TableSpace):
        vectors, rows, words = space.vectors, space.rows, space.vocabulary.first(len(space.vocabulary))
    else:
        raise UserError(
            f"{space.name} computes its vectors and has no vocabulary: export it for the concepts of some norms."
        )
    # Nine significant digits bring every float32 back exactly.
    numbers = b" ".join([b"%.9g"] * space.dimensions)

    def line(word: str, vector: np.ndarray) -> bytes:
        values = vector.astype("<f4").tobytes() if binary else numbers % tuple(vector.tolist())
        return b"%b %b\n" % (("_".join(word.split()) or "_").encode(), values)

    def blocks() -> Iterator[bytes]:
        yield b"%d %d\n" % (len(words), space.dimensions)
        for start in range(0, len(words), _ROWS_A_BLOCK):
            progress("Writing vectors", start, len(words))
            block = slice(start, start + _ROWS_A_BLOCK)
            yield b"".join(map(line, words[block], vectors[rows[block]]))

    return len(words), blocks()
