"""Finds the sessions in results files: tables, workbooks and JSON, alone, joined or in zips."""

import io
import json
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from annotation.offline.sessions import (
    RESPONSE_COLUMN,
    SESSION_COLUMN,
    Results,
    Session,
    Trial,
    read_responses,
    read_trials,
)
from norms.formats import delimited, limits
from norms.formats.files import is_packed, is_workbook, opened_zip, parts_of
from norms.formats.report import NoTableError, ReadError, Report, quoted
from norms.formats.sheet import Sheet
from norms.formats.surveys import EXPORT_COLUMN

MAX_FILES = 20_000
MAX_SESSIONS = 20_000
# A host's zip, in the zip of an upload of several files, in a zip that someone made of those.
MAX_ZIP_DEPTH = 3
_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods", ".zip", ".jrzip", ".php"}
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_NEXT_VALUE = re.compile(r"^[\[{]", re.MULTILINE)
# The first line of a file that `experiment/save.php` has stored.
_PHP_GUARD = re.compile(r"<\?php http_response_code\(404\); exit; __halt_compiler\(\); [0-9]+\r?\n")


def parse_results(data: bytes, encoding: str | None = None) -> Results:
    reader = _Reader(encoding)
    reader.read("", data, depth=0)
    if reader.first_fault and not reader.sessions:
        raise reader.first_fault
    if not reader.sessions:
        raise NoTableError(
            "This holds no results of a study that Normsmith exported. They have a column named "
            f"{EXPORT_COLUMN}, and at least one participant. Send the files as the host saved them."
        )
    return Results(list(reader.sessions.values()), reader.report.warnings, reader.report.outline)


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Pack several files as one upload. Hosts give many files one name, so each gets a folder."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, (name, data) in enumerate(files, start=1):
            archive.writestr(zipfile.ZipInfo(f"{number}/{name}"), data)
    return packed.getvalue()


class _Reader:
    def __init__(self, encoding: str | None) -> None:
        self.encoding, self.report = encoding, Report()
        self.sessions: dict[tuple[str, str], Session] = {}
        self.files = self.unpacked = self.faults = 0
        self.first_fault: ReadError | None = None

    def read(self, name: str, data: bytes, depth: int) -> None:
        """Read a file or a zip. One among several that cannot be read is named, and does not hold up the rest."""
        try:
            if is_packed(data) and not is_workbook(data):
                self._read_zip(data, depth)
            elif not self._read_file(name, data) and name:
                raise NoTableError("")
        except ReadError as error:
            if not name or isinstance(error, limits.TooLargeError):
                raise
            if isinstance(error, NoTableError):
                self.report.note("Passed over files that hold no results", quoted(name))
            else:
                self._leave_out(ReadError(f"{quoted(PurePosixPath(name).name)}: {error.summary}"))
        limits.check_count(len(self.sessions), MAX_SESSIONS, "participants")

    def _leave_out(self, fault: ReadError) -> None:
        self.first_fault, self.faults = self.first_fault or fault, self.faults + 1
        limits.check_count(self.faults, MAX_SESSIONS, "damaged results")
        self.report.note("Left out results that cannot be read", fault.summary.removesuffix("."))

    def _read_zip(self, data: bytes, depth: int) -> None:
        limits.check_count(depth + 1, MAX_ZIP_DEPTH, "zips inside each other")
        with opened_zip(data) as archive:
            members = [member for member in archive.infolist() if _may_hold_results(PurePosixPath(member.filename))]
            self.files += len(members)
            self.unpacked += sum(member.file_size for member in members)
            limits.check_count(self.files, MAX_FILES, "files in it")
            limits.check_size(self.unpacked, limits.MAX_UNPACKED_BYTES, "unpacks to")
            contents = [(member.filename, archive.open(member).read(member.file_size)) for member in members]
        for name, content in contents:
            self.read(name, content, depth + 1)

    def _read_file(self, name: str, data: bytes) -> bool:
        if not data and name:
            return False
        values: list[Any] = []
        faults_before = self.faults

        def read_text(text: str, report: Report) -> Sheet:
            if EXPORT_COLUMN not in text.lower():
                return Sheet()
            text = _PHP_GUARD.sub("", text)
            if not text.lstrip().startswith(("[", "{")):
                return delimited.parse(text, report)
            values.extend(self._json_values(name, text))
            return Sheet()

        sheets = [part.load(self.report) for part in parts_of(data, self.encoding, read_text)]
        tables = [table for sheet in sheets for table in _tables(sheet)]
        for names, rows in tables:
            self._read_table(name, names, rows)
        trials = [Trial(_place(name, f"trial {number}"), row) for number, row in enumerate(_trials(values), start=1)]
        self._read_trials(trials)
        return bool(tables or trials) or self.faults > faults_before

    def _json_values(self, name: str, text: str) -> Iterator[Any]:
        """Yield one value after another, as JATOS writes its participants. After a damaged one, go on at the next."""
        decoder, at, line, counted_to = json.JSONDecoder(), 0, 1, 0
        while (gap := _BETWEEN_VALUES.match(text, at)) and (start := gap.end()) < len(text):
            try:
                value, at = decoder.raw_decode(text, start)
                yield value
            except (ValueError, RecursionError):
                line, counted_to = line + text.count("\n", counted_to, start), start
                place = _place(name, f"line {line}")
                self._leave_out(
                    ReadError(f"The JSON from {place} is damaged or cut short; download the results again.")
                )
                following = _NEXT_VALUE.search(text, start + 1)
                at = following.start() if following else len(text)

    def _read_table(self, name: str, names: list[str], rows: list[tuple[int, list[str]]]) -> None:
        records = ((_place(name, f"line {line}"), dict(zip(names, row, strict=False))) for line, row in rows)
        if SESSION_COLUMN in names:
            self._read_trials(Trial(*record) for record in records)
            return
        for session in list(read_responses(names, records, self.report)):
            earlier = self.sessions.get(session.name)
            if earlier is None or _progress(session) > _progress(earlier):
                self.sessions[session.name] = session

    def _read_trials(self, trials: Iterable[Trial]) -> None:
        """Read each session whole or not at all, so that a sound copy of a damaged one can be read later."""
        by_session = defaultdict(list)
        for trial in trials:
            by_session[trial.session_key].append(trial)
        for own in by_session.values():
            try:
                session = read_trials(own, self.report)
            except ReadError as error:
                self._leave_out(error)
                continue
            if session:
                _join(self.sessions.setdefault(session.name, session), session)


def _join(session: Session, part: Session) -> None:
    """Add another file's part of a session. A host may keep a copy, or a part, for each time the page was loaded."""
    session.participant_id = session.participant_id or part.participant_id
    session.consent = session.consent or part.consent
    session.background = part.background | session.background
    session.attention = part.attention | session.attention
    session.screens = part.screens | session.screens
    if not session.outcome or part.outcome == "withdrawn":
        session.outcome, session.seconds, session.screened_by = part.outcome, part.seconds, part.screened_by


def _progress(session: Session) -> tuple[bool, int]:
    """Say how far a response came, which may be in one file as it stood halfway and in another as it ended."""
    return bool(session.outcome), len(session.screens)


def _place(name: str, where: str) -> str:
    return f"{where} of {quoted(PurePosixPath(name).name)}" if name else where


def _may_hold_results(path: PurePosixPath) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~$"))


def _tables(sheet: Sheet) -> list[tuple[list[str], list[tuple[int, list[str]]]]]:
    """Split a sheet at each header, since files that were joined bring one each.

    Qualtrics repeats a field's name in the row below its header, among labels in the account's language.
    """
    tables: list[tuple[list[str], list[tuple[int, list[str]]]]] = []
    follows_header = False
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        names = [unicodedata.normalize("NFKC", cell).strip().lower() for cell in row]
        if EXPORT_COLUMN not in names:
            if tables:
                tables[-1][1].append((line, row))
            follows_header = False
        elif follows_header and SESSION_COLUMN not in names:
            follows_header = False
        else:
            tables.append((names, []))
            follows_header = RESPONSE_COLUMN in names
    return tables


def _trials(values: list[Any]) -> Iterator[dict[str, Any]]:
    """Yield the trials, wherever a host has put them among its own records."""
    unread = values[::-1]
    while unread:
        value = unread.pop()
        if isinstance(value, dict) and SESSION_COLUMN in value:
            yield value
        elif isinstance(value, dict | list):
            unread.extend(reversed(value.values() if isinstance(value, dict) else value))
