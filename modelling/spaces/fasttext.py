"""fastText's .bin models, which gensim reads."""

import io
import mmap
import re
import struct
import tempfile
from shutil import copyfileobj
from typing import Any

from modelling.spaces.subwords import FastTextSubwords
from modelling.spaces.table import WordVectors
from norms.errors import UserError

_MAGIC = struct.pack("<i", 793712314)
_SETTINGS_AND_COUNTS = struct.Struct("<12id3iq")
_ENTRY = re.compile(rb"[^\0]*\0.{9}", re.DOTALL)


def is_fasttext(start: bytes) -> bool:
    # Before it had a magic number, the format began with its settings, of which these two name a loss and a model.
    return start.startswith(_MAGIC) or (len(start) >= 32 and {*struct.unpack_from("<2i", start, 24)} <= {1, 2, 3})


def read_fasttext(name: str, stream: io.BufferedReader) -> WordVectors:
    from gensim.models.fasttext import load_facebook_vectors

    # gensim takes only a path, and would choose how to unpack it by its name.
    with tempfile.NamedTemporaryFile(suffix=".bin") as copy:
        copyfileobj(stream, copy)
        copy.flush()
        try:
            with mmap.mmap(copy.fileno(), 0) as contents:
                _check_whole(contents)
            return from_fasttext(load_facebook_vectors(copy.name))
        except NotImplementedError:
            raise UserError(f"{name} is a fastText classifier: give a skipgram or cbow model, or its .vec.") from None
        except (AssertionError, ValueError, struct.error, MemoryError, IndexError):
            raise UserError(
                f"{name} is a fastText model that is cut short, damaged or quantised: copy the full .bin again."
            ) from None


def from_fasttext(vectors: Any) -> WordVectors:
    subwords = FastTextSubwords(vectors.vectors_ngrams, vectors.min_n, vectors.max_n) if vectors.bucket else None
    return WordVectors(vectors.index_to_key, vectors.vectors, subwords=subwords)


def _check_whole(contents: mmap.mmap) -> None:
    """Refuse a file that is cut short. gensim never returns from a file that ends inside its word list."""
    padding = 8 if contents[:4] == _MAGIC else 0
    fields = _SETTINGS_AND_COUNTS.unpack_from(contents, padding)
    dimensions, buckets, entries, words = fields[0], fields[8], fields[13], fields[14]
    position = _SETTINGS_AND_COUNTS.size + 2 * padding
    for _ in range(entries):
        if not (match := _ENTRY.match(contents, position)):
            raise ValueError("the word list is cut short")
        position = match.end()
    if min(words, dimensions) < 1 or position + 4 * dimensions * (words + buckets) > len(contents):
        raise ValueError("the matrix is cut short")
