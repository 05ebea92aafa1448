"""A corpus on disk as a stream of words: a text file, a gzipped one, or a folder or zip archive of them."""

import io
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath

import regex

from modelling.spaces.corpus.settings import BuildSettings
from modelling.spaces.streams import BLOCK, ZIP_MAGIC, Meter, as_text, metered, open_stream, reporting_damage
from norms.errors import UserError
from norms.progress import Progress

BREAK = "\n"
_WORD = r"\p{L}[\p{L}\p{M}]{0,99}(?:['-]\p{L}[\p{L}\p{M}]{0,99}){0,5}"
_TOKEN = regex.compile(rf"{_WORD}|\n")
_UNFINISHED = regex.compile(r"(?r)\s{0,1000}\S{0,1000}\Z")
_BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
_TEXT_SUFFIXES = (".txt", ".text", ".cor", ".md", "")


class CorpusText:
    """Iterates over blocks of lower-case words, in which BREAK ends a document."""

    def __init__(self, path: Path, settings: BuildSettings, progress: Progress) -> None:
        self.path, self.settings, self.progress = path, settings, progress
        self.unreadable = 0
        self.skipped: list[str] = []

    def __iter__(self) -> Iterator[list[str]]:
        for name, stream in self._streams():
            text = None if stream.peek(4).startswith((b"%PDF", b"{\\rtf")) else as_text(stream, self.settings.encoding)
            if text is None:
                raise UserError(f"{name} is not plain text: save it as a .txt file.")
            rest = ""
            while block := text.read(BLOCK):
                block = rest + block
                cut = _UNFINISHED.search(block).start()
                yield self._words(block[:cut])
                rest = block[cut:]
            yield [*self._words(rest), BREAK]

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.unreadable:
            notes.append(f"{self.unreadable:,} characters could not be read: if that is many, name the encoding.")
        if self.skipped:
            notes.append(f"{len(self.skipped):,} files that are not .txt were left out, such as {self.skipped[0]}.")
        return notes

    def _words(self, text: str) -> list[str]:
        self.unreadable += text.count("\ufffd")
        text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("\xad", "")
        if self.settings.documents != "lines":
            parts = _BLANK_LINE.split(text) if self.settings.documents == "paragraphs" else [text]
            text = BREAK.join(part.replace("\n", " ") for part in parts)
        return _TOKEN.findall(text)

    def _streams(self) -> Iterator[tuple[str, io.BufferedReader]]:
        files = [self.path]
        if self.path.is_dir():
            found = sorted(file for file in self.path.rglob("*") if file.is_file())
            files = [file for file in found if self._is_text(str(file.relative_to(self.path)).removesuffix(".gz"))]
        meter = Meter(self.path.name, sum(file.stat().st_size for file in files), self.progress)
        for file in files:
            with open_stream(file, meter) as stream:
                if not stream.peek(4).startswith(ZIP_MAGIC):
                    yield file.name, stream
                    continue
            yield from self._members(file, meter)

    def _members(self, path: Path, meter: Meter) -> Iterator[tuple[str, io.BufferedReader]]:
        with path.open("rb") as file:
            with reporting_damage(path):
                archive = zipfile.ZipFile(file)
            if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
                raise UserError(f"{path.name} is an office document: save it as a .txt file.")
            for name in sorted(name for name in archive.namelist() if not name.endswith("/") and self._is_text(name)):
                with reporting_damage(path):
                    try:
                        member = archive.open(name)
                    except RuntimeError:
                        raise UserError(f"{path.name} has a password or a rare compression: zip it again.") from None
                yield name, metered(member, file, meter)

    def _is_text(self, name: str) -> bool:
        path = PurePath(name)
        if any(part.startswith((".", "__MACOSX")) for part in path.parts):
            return False
        if path.suffix.lower() not in _TEXT_SUFFIXES:
            self.skipped.append(name)
        return path.suffix.lower() in _TEXT_SUFFIXES
