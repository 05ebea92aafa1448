"""Reads vector files (word2vec, GloVe, fastText .vec and .bin, plain or gzipped), and writes word2vec's formats.

The format is told from the contents, never from the name. gensim's word2vec reader is not used, because it fails on
the words with spaces in GloVe's own files, names no line, and takes a line with one number for a whole vector.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from modelling.spaces.base import Space
from modelling.spaces.fasttext import is_fasttext, read_fasttext
from modelling.spaces.streams import BLOCK, ZIP_MAGIC, Meter, as_text, open_stream
from modelling.spaces.table import TableSpace, WordVectors
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent

MAX_WORDS = 5_000_000
MAX_DIMENSIONS = 20_000
MAX_WORD_BYTES = 2_000
_HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,12})\s*")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|-?inf", re.IGNORECASE)
# Not str.split, which would also cut a word at a no-break space.
_GAP = re.compile(r"[ \t]+")
_FORMATS = "a word2vec, GloVe or fastText file"

Rows = Iterator[tuple[str, bytes]]


def read_vector_file(path: Path, progress: Progress) -> WordVectors:
    with open_stream(path, Meter(path.name, path.stat().st_size, progress)) as stream:
        start = stream.peek(BLOCK)
        if start.startswith(ZIP_MAGIC):
            raise UserError(f"{path.name} is a zip archive or a workbook: unpack it, and give {_FORMATS}.")
        if re.match(rb"\x80[\x02-\x05]", start):
            raise UserError(
                f"{path.name} is a Python pickle, which could run code, so it is never opened: "
                "save the vectors with gensim's save_word2vec_format."
            )
        if is_fasttext(start):
            return read_fasttext(path.name, stream)
        if _is_binary(start):
            count, dimensions = map(int, stream.readline().split())
            _check_size(path.name, count, dimensions)
            return _collect(path.name, _binary_rows(path.name, stream, dimensions), count)
        return _read_text(path.name, stream)


def _is_binary(start: bytes) -> bool:
    """Whether a word2vec header is followed by a word and then by something other than digits."""
    header, _, rest = start.partition(b"\n")
    match = _HEADER.fullmatch(header.decode("latin-1"))
    if not match or b"\0" in header:
        return False
    first = rest.lstrip().partition(b" ")[2][: 4 * int(match[2])]
    return not re.match(rb"[-+.,0-9eE \t]{3,}(?:\r?\n|$)|[\t\r\n -~]*$", first)


def _check_size(name: str, words: int, dimensions: int) -> None:
    if words > MAX_WORDS or dimensions > MAX_DIMENSIONS:
        raise UserError(
            f"{name} is past the limit of {MAX_WORDS:,} words and {MAX_DIMENSIONS:,} dimensions: give a smaller file."
        )
    if dimensions < 2:
        raise UserError(f"{name} does not begin with a word and its numbers, separated by spaces: give {_FORMATS}.")


def _read_text(name: str, stream: io.BufferedReader) -> WordVectors:
    text = as_text(stream)
    if text is None:
        raise UserError(f"{name} is not a vector file: give {_FORMATS}, plain or gzipped.")
    lines = ((number, line) for number, line in enumerate(iter(lambda: text.readline(BLOCK), ""), 1) if line.strip())
    first = next(lines, None)
    if first is None:
        raise UserError(f"{name} is empty: give {_FORMATS}.")
    if header := _HEADER.fullmatch(first[1]):
        count, dimensions = int(header[1]), int(header[2])
    else:
        cells = _GAP.split(first[1].strip())[1:]
        count, dimensions = (
            None,
            next((n for n, cell in enumerate(cells[::-1]) if not _NUMBER.fullmatch(cell)), len(cells)),
        )
        lines = chain([first], lines)  # type: ignore[assignment]
    _check_size(name, count or 0, dimensions)
    return _collect(name, (_text_row(name, number, line, dimensions) for number, line in lines), count)


def _text_row(name: str, number: int, line: str, dimensions: int) -> tuple[str, bytes]:
    word, *cells = line.rstrip().rsplit(None, dimensions)
    *_, last = parts = _GAP.split(word.strip(" \t"))
    if len(cells) == dimensions - 1 and line[0] not in " \t" and line[0].isspace():
        return line[0], bytes(4 * dimensions)  # fastText lists the no-break space as a word; nothing looks it up
    # A word may hold spaces (GloVe has “. . .”), but a number at its end is one number too many.
    if len(cells) < dimensions or (len(parts) > 1 and _NUMBER.fullmatch(last)):
        found = len(cells) + len(parts) - 1
        raise UserError(
            f"Line {number:,} of {name} has {found:,} numbers where {dimensions:,} belong: "
            "the file is cut short or damaged, so copy it again."
        )
    try:
        values = np.array([cell.replace(",", ".") for cell in cells] if "," in line else cells, dtype=np.float64)
    except ValueError:
        raise UserError(f"Line {number:,} of {name} is not a word followed by numbers: give {_FORMATS}.") from None
    with np.errstate(over="ignore"):  # an overflow becomes infinity, which the table refuses by name
        return "_".join(parts), values.astype("<f4").tobytes()


def _binary_rows(name: str, stream: io.BufferedReader, dimensions: int) -> Rows:
    row = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (MAX_WORD_BYTES, 4 * dimensions), re.DOTALL)
    rest = b""
    while len(rest) < BLOCK and (block := stream.read(BLOCK)):
        rest, position = rest + block, 0
        while match := row.match(rest, position):
            yield match[1].decode(errors="replace"), match[2]
            position = match.end()
        rest = rest[position:]
    if rest.strip():
        raise UserError(f"{name} ends in the middle of a vector: the file is cut short or damaged, so copy it again.")


def _collect(name: str, rows: Rows, promised: int | None) -> WordVectors:
    words, values = [], bytearray()
    for word, vector in rows:
        words.append(word)
        values += vector
        _check_size(name, len(words), len(vector) // 4)
    if promised is not None and len(words) != promised:
        raise UserError(
            f"{name} has {len(words):,} words where its first line promises {promised:,}: "
            "if it is cut short, copy it again; if you edited it, mend that number."
        )
    if not words:
        raise UserError(f"{name} holds no words: give {_FORMATS}.")
    if all(map(_NUMBER.fullmatch, words)):
        raise UserError(f"{name} has numbers but no words: begin each line with the word that it is for.")
    return WordVectors(words, np.frombuffer(values, dtype="<f4").reshape(len(words), -1))


_ROWS_A_BLOCK = 200


def word2vec_file(
    space: Space, concepts: Sequence[ConceptInfo] | None = None, *, binary: bool = False, progress: Progress = silent
) -> tuple[int, Iterator[bytes]]:
    """Return the number of words and the file's bytes, for every word or for the `concepts` that have a vector."""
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
