"""Large files read as streams, gzipped or not, with progress and a bound on what they unpack to."""

import gzip
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from norms.errors import UserError
from norms.formats.files import ZIP_ERRORS
from norms.progress import Progress

MAX_UNPACKED_BYTES = 20 * 10**9
# Real text and vectors shrink to no less than a tenth, and sparse count vectors to a few hundredths.
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 50 * 10**6
BLOCK = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of trust


class Meter:
    """Counts the bytes that a file or folder has given so far."""

    def __init__(self, name: str, size: int, progress: Progress) -> None:
        self.name, self.size, self.progress = name, size, progress
        self.limit = min(MAX_UNPACKED_BYTES, max(ALWAYS_ALLOWED_BYTES, size * MAX_EXPANSION))
        self.packed = self.unpacked = 0
        self.count(0, 0)

    def count(self, packed: int, unpacked: int) -> None:
        self.packed += packed
        self.unpacked += unpacked
        if max(self.size, self.unpacked) > self.limit:
            raise UserError(
                f"{self.name} holds more than {self.limit // 10**6:,} MB, the limit for a file of its size: "
                "give a smaller file, or unpack it first."
            )
        self.progress(f"Reading {self.name}", self.packed, self.size)


class _Metered(io.RawIOBase):
    def __init__(self, source: Any, file: IO[bytes], meter: Meter) -> None:
        self.source, self.file, self.meter = source, file, meter

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        before = self.file.tell()
        with reporting_damage(Path(self.file.name)):
            count = self.source.readinto(buffer)
        self.meter.count(max(0, self.file.tell() - before), count)
        return count


def metered(source: Any, file: IO[bytes], meter: Meter) -> io.BufferedReader:
    """Count what is read from `source`, which gives the unpacked contents of `file`."""
    return io.BufferedReader(_Metered(source, file, meter), BLOCK)


@contextmanager
def open_stream(path: Path, meter: Meter) -> Iterator[io.BufferedReader]:
    with path.open("rb") as file, reporting_wrong_encoding(path):
        yield metered(gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file, file, meter)


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Wrap only the reading of the file in this: a full disk raises OSError too."""
    try:
        yield
    except ZIP_ERRORS:
        raise UserError(f"{path.name} is cut short or damaged, and cannot be unpacked: copy it again.") from None


@contextmanager
def reporting_wrong_encoding(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise UserError(f"{path.name} is not text in that encoding: name another, or none.") from None


def as_text(stream: io.BufferedReader, encoding: str | None = None) -> io.TextIOWrapper | None:
    """Return the stream as text in the encoding of its first block, or None if that block is not text."""
    sample = stream.peek(BLOCK)
    while len(sample) == BLOCK or (len(sample) > BLOCK // 2 and sample[-1] > 127):
        sample = sample[:-2]  # a block may end in the middle of a character
    if encoding is None:
        guesses = charset_normalizer.from_bytes(
            sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        guess = min(guesses, key=lambda guess: _ENCODINGS.index(guess.encoding), default=None)
        if guess is None or "\0" in str(guess):
            return None
        encoding = "utf-8-sig" if guess.encoding == "utf_8" else guess.encoding
    try:
        return io.TextIOWrapper(stream, encoding, errors="replace")
    except LookupError:
        raise UserError(f"There is no encoding called “{encoding}”: try utf-8, utf-16 or windows-1252.") from None
