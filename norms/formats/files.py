"""The tables in a text file, a workbook or a zip, and which of them to read."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Generic, TypeVar

from norms.formats import delimited, limits, workbooks
from norms.formats.limits import TooLargeError, collector_paused
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.report import Message, NoTableError, ReadError, Report, advice, listing, quoted, without_flags
from norms.formats.sheet import Sheet, apply_row_options

# All that opening or reading a zip raises when it is damaged, cut short, encrypted or packed in an unknown way.
ZIP_ERRORS = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError, OverflowError,
)  # fmt: skip

_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"\x1f\x8b": "gzip-compressed",
    b"$FL2": "an SPSS file",
    b"{\\rtf": "rich text",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
    b"PK\x05\x06": "an empty zip",
}

T = TypeVar("T")
TextReader = Callable[[str, Report], Sheet]

# How sure a reading is that its table is the wanted kind: named columns beat a mere shape.
_CERTAINTY = {"": 0, "typed": 1, "matrix": 1, "transposed": 1}
_NAMED_COLUMNS = 2


@dataclass(frozen=True)
class Part:
    """A table that has not been read yet."""

    name: str
    load: Callable[[Report], Sheet]
    hidden: bool = False


def read_bytes(path: Path | str) -> bytes:
    try:
        limits.check_size(Path(path).stat().st_size, limits.MAX_BYTES)
        with Path(path).open("rb") as file:
            data = file.read(limits.MAX_BYTES + 1)  # a pipe has no size to check first
    except OSError as error:
        raise ReadError(f"Cannot read {path}: {str(error.strerror).lower()}.") from None
    limits.check_size(len(data), limits.MAX_BYTES)
    return data


def is_packed(start: bytes) -> bool:
    """Tell whether a file that starts so is a workbook or a zip, whose size says little about its cells."""
    return start.startswith((_ZIP, _OLD_WORKBOOK))


def is_workbook(data: bytes) -> bool:
    if not data.startswith(_ZIP):
        return data.startswith(_OLD_WORKBOOK)
    with opened_zip(data) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def parts_of(data: bytes, encoding: str | None, read_text: TextReader) -> list[Part]:
    if not data:
        raise ReadError("The file is empty.")
    return list(_Unpacker(encoding, read_text).parts("", data))


@dataclass
class _Unpacker:
    encoding: str | None
    read_text: TextReader
    unpacked: int = 0

    def parts(self, name: str, data: bytes) -> Iterator[Part]:
        """Yield a file's tables. Its kind is told from its first bytes, since labs' `.xls` files are often text."""
        if data.startswith(_ZIP):
            with opened_zip(data) as archive:
                if _WORKBOOK_PARTS.intersection(archive.namelist()):
                    yield from _sheets(name, workbooks.Workbook(data, self._allow(archive.infolist())))
                elif not name:
                    yield from self._members(archive)
        elif data.startswith(_OLD_WORKBOOK):
            yield from _sheets(name, workbooks.Workbook(data, len(data)))
        else:
            yield Part(name, partial(self._text, data))

    def _allow(self, members: list[zipfile.ZipInfo]) -> int:
        size = sum(member.file_size for member in members)
        self.unpacked += size
        limits.check_size(self.unpacked, limits.MAX_UNPACKED_BYTES, "unpacks to")
        return size

    def _members(self, archive: zipfile.ZipFile) -> Iterator[Part]:
        members = [member for member in archive.infolist() if _may_be_table(PurePosixPath(member.filename))]
        if not members:
            raise ReadError("The file is a zip or a document that holds no CSV, TSV, txt, dat, xlsx, xls or ods file.")
        limits.check_count(len(members), limits.MAX_FILES, "files in it")
        self._allow(members)
        for member in members:
            with archive.open(member) as file:
                data = file.read(member.file_size)  # never more than it declared
            yield from self.parts(member.filename, data)

    def _text(self, data: bytes, report: Report) -> Sheet:
        for start, kind in _OTHER_KINDS.items():
            if data[: len(start)].lower() == start.lower():
                raise ReadError(f"The file is {kind}, not a table; save the table as CSV or xlsx.")
        text = delimited.decode(data, self.encoding, report)
        limits.check_text(text)
        return self.read_text(text, report)


def _may_be_table(path: PurePosixPath) -> bool:
    return path.suffix.lower() in _TABLE_SUFFIXES and not path.name.startswith((".", "~$"))


def _sheets(name: str, workbook: workbooks.Workbook) -> Iterator[Part]:
    sheets = workbooks.sheet_names(workbook)
    limits.check_count(len(sheets), limits.MAX_FILES, "sheets")
    for index, sheet, hidden in sheets:
        yield Part(f"{name}/{sheet}" if name else sheet, partial(_load_sheet, workbook, index), hidden)


def _load_sheet(workbook: workbooks.Workbook, index: int, report: Report) -> Sheet:
    return workbooks.read_sheet(workbook, index)


@contextmanager
def opened_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except ZIP_ERRORS:
        raise ReadError("The zip or workbook is damaged, cut short or has a password; save it again.") from None


@dataclass
class _Attempt(Generic[T]):
    name: str
    report: Report
    outcome: T | ReadError

    @property
    def rank(self) -> tuple[int, bool]:
        if isinstance(self.outcome, NoTableError):
            return 0, False
        certainty = _CERTAINTY.get(self.report.outline.layout, _NAMED_COLUMNS)
        # A table of the right kind with a bad row is still a candidate: passing over it would be a guess.
        return certainty, certainty == _NAMED_COLUMNS or not isinstance(self.outcome, ReadError)


@collector_paused()
def read_table(
    data: bytes,
    options: ReadOptions,
    read: Callable[[Sheet, Report], T],
    what: str,
    read_text: TextReader | None = None,
) -> tuple[T, Report]:
    """Read the table that the user named, or else the only one that holds `what`. Every reader starts here."""
    if options.delimiter or not read_text:
        # A file about one word may have one column, and the spaces in it part nothing.
        read_text = partial(delimited.parse, delimiter=options.delimiter, spaces_separate=not options.word)
    parts = parts_of(data, options.encoding, read_text)
    names = [part.name for part in parts if part.name]
    try:
        candidates = _candidates(parts, options.sheet, what)
        attempt = _best([_try(part, read, options) for part in candidates], what)
    except ReadError as error:
        error.outline.sheets = names
        raise
    outline = attempt.report.outline
    outline.sheet, outline.sheets = attempt.name, names
    if isinstance(attempt.outcome, ReadError):
        place = f"In {quoted(attempt.name)}: " if len(names) > 1 else ""
        refusal = ReadError(Message(place, attempt.outcome.summary), attempt.outcome.problems)
        refusal.outline = outline
        raise refusal
    if len(names) > 1 and not options.sheet:
        others = (quoted(PurePosixPath(name).name) for name in names if name != attempt.name)
        attempt.report.note(f"Only {quoted(PurePosixPath(attempt.name).name)} was read. Left out", *others)
    return attempt.outcome, attempt.report


def read_plain_table(
    data: bytes, read: Callable[[Sheet, Report], T], what: str, read_text: TextReader | None = None
) -> tuple[T, list[str]]:
    """Read a table for which the user can give no options, so that no refusal or warning names one."""
    try:
        found, report = read_table(data, NO_OPTIONS, read, what, read_text)
    except ReadError as error:
        raise type(error)(without_flags(error.summary), error.problems) from None
    return found, [without_flags(warning) for warning in report.warnings]


def _candidates(parts: list[Part], wanted: str | None, what: str) -> list[Part]:
    if not parts:
        raise ReadError("The file has no sheet with cells in it.")
    if not wanted:
        shown = [part for part in parts if not part.hidden] or parts
        named = _named(shown, what)
        return named if len(named) == 1 else shown
    if not parts[0].name:
        raise ReadError(advice("The file is plain text and has no sheets, so name none", "--sheet"))
    if named := [part for part in parts if part.name == wanted] or _named(parts, wanted):
        return named
    if wanted.isdecimal() and len(wanted) < 4 and 0 < int(wanted) <= len(parts):
        return [parts[int(wanted) - 1]]
    raise ReadError(f"The file has no sheet {quoted(wanted)}; it has {listing(part.name for part in parts)}.")


def _named(parts: list[Part], wanted: str) -> list[Part]:
    def spellings(name: str) -> set[str]:
        path = PurePosixPath(name)
        return {text.strip().casefold() for text in (name, path.name, path.stem, path.parent.name)}

    return [part for part in parts if wanted.strip().casefold() in spellings(part.name)]


def _try(part: Part, read: Callable[[Sheet, Report], T], options: ReadOptions) -> _Attempt[T]:
    report = Report()
    try:
        sheet = part.load(report)
        if not sheet.rows:
            raise NoTableError("The file is empty.")
        apply_row_options(sheet, options, report)
        return _Attempt(part.name, report, read(sheet, report))
    except TooLargeError:
        raise
    except ReadError as error:
        return _Attempt(part.name, report, error.with_traceback(None))


def _best(attempts: list[_Attempt[T]], what: str) -> _Attempt[T]:
    tables = [each for each in attempts if each.report.outline.first_rows or not isinstance(each.outcome, ReadError)]
    attempts = tables or attempts[:1]
    top = max(attempt.rank for attempt in attempts)
    best = [attempt for attempt in attempts if attempt.rank == top]
    if len(best) > 1:
        names = listing(attempt.name for attempt in best)
        cause = f"{names} could each hold the {what}" if top[0] else f"None of {names} is clearly a table of {what}"
        raise ReadError(advice(f"{cause}; choose one, or save it as a file of its own", "--sheet"))
    return best[0]
