"""Adding a zip of pictures that are named by word."""

import re
import secrets
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation.models import PictureUpload
from annotation.models.pictures import MAX_CREDIT_LENGTH, MAX_LICENCE_LENGTH
from annotation.pictures.actions import Credit, make_current, removing_unless_done, write_picture
from annotation.pictures.encoding import MAX_BYTES, PictureError, check_size
from norms import jobs
from norms.errors import UserError
from norms.formats.files import ZIP_ERRORS
from norms.formats.keyed_tables import parse_keyed_table
from norms.formats.report import Report, counted, quoted
from norms.history import record
from norms.labels import label_key
from norms.models import Concept, Project

MAX_ZIP_BYTES = 2000 * 2**20
MAX_FILES = 50_000
_MAX_UNPACKED_BYTES = 4 * MAX_ZIP_BYTES
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}


def start_upload(
    *, project: Project, file: UploadedFile, credit: Credit, replace: bool, by: User | None, queue: bool = True
) -> PictureUpload:
    with _opened(file) as archive:
        _members(archive)
    stored = default_storage.save(f"pictures/uploads/{secrets.token_hex(12)}.zip", file)
    with transaction.atomic():
        details = {"name": str(file.name), "file": stored, "replace": replace, **credit._asdict()}
        upload = PictureUpload.objects.create(project=project, created_by=by, **details)
        if queue:
            jobs.enqueue(upload)
    return upload


def cancel_upload(*, upload: PictureUpload) -> None:
    if jobs.cancel(upload):
        _discard_zip(upload)


def add_pictures(attempt: jobs.Attempt[PictureUpload]) -> None:
    """Add the zip's pictures, and report each file that cannot be used."""
    try:
        _add_pictures(attempt)
    except UserError:
        _discard_zip(attempt.job)
        raise
    _discard_zip(attempt.job)


def _add_pictures(attempt: jobs.Attempt[PictureUpload]) -> None:
    upload, report = attempt.job, Report()
    with upload.file.open("rb") as file, _opened(file) as archive, removing_unless_done() as written:
        members = _members(archive)
        tables = [path for path in members if PurePosixPath(path).name.lower() in CREDIT_FILES]
        credits: dict[str, Credit] = {}
        for path in tables:
            try:
                credits |= read_credits(_read(archive, members.pop(path)))
            except UserError as error:
                raise UserError(f"No picture was added, since {quoted(path)} could not be used: {error}") from None
        chosen = _choose(upload, list(members), report)
        for done, (concept, path) in enumerate(chosen.items()):
            attempt.progress("Reading pictures", done, len(chosen))
            own = credit_for(credits, path, concept)
            if tables and own is None:
                report.note("Not in the table of credits", quoted(path))
            credit = Credit((own and own.credit) or upload.credit, (own and own.licence) or upload.licence)
            try:
                written.append(write_picture(concept, path, _read(archive, members[path]), credit, upload.created_by))
            except PictureError as error:
                report.note(f"Left out, as it {error}", quoted(path))
        with attempt.finishing(added=len(written), warnings=report.warnings):
            make_current(upload.project, written)
            if written:
                added = counted(len(written), "picture")
                record(upload.project, upload.created_by, f"added {added} from {upload.name}")


def _choose(upload: PictureUpload, paths: list[str], report: Report) -> dict[Concept, str]:
    names = FileNames(upload.project.concepts.defer("extra"))
    pictured = set(upload.project.pictures.filter(current=True).values_list("concept", flat=True))
    matches = {path: names.match(path) for path in paths}
    chosen: dict[Concept, str] = {}
    for path in sorted(paths, key=lambda path: (matches[path].distance, path)):
        concepts = matches[path].concepts
        if not concepts:
            report.note("Left out, as the project has no word of that name", quoted(path))
        elif len(concepts) > 1:
            report.note("Left out, as its name needs the word’s sense, as in “bat (animal).jpg”", quoted(path))
        elif concepts[0].pk in pictured and not upload.replace:
            report.note("Left out, as its word has a picture already", quoted(path))
        elif concepts[0] in chosen:
            report.note("Left out, as another file is named after the same word", quoted(path))
        else:
            chosen[concepts[0]] = path
    return chosen


def _opened(file: IO[bytes] | UploadedFile) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except ZIP_ERRORS:
        raise UserError("This is not a zip file, or it is damaged. For one picture, go to its word’s page.") from None


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Return the zip's files by path, without the files that an operating system adds."""
    paths = {_path(member): member for member in archive.infolist() if not member.is_dir()}
    members = {path: member for path, member in paths.items() if not _is_system_file(path)}
    if not members:
        raise UserError("This zip holds no files.")
    if len(members) > MAX_FILES or sum(member.file_size for member in members.values()) > _MAX_UNPACKED_BYTES:
        limit = f"{MAX_FILES:,} files or {_MAX_UNPACKED_BYTES // 2**20:,} MB"
        raise UserError(f"This zip holds more than {limit}, which is the limit: send it in parts.")
    if any(member.flag_bits & _ENCRYPTED for member in members.values()):
        raise UserError("This zip has a password: pack the pictures again without one.")
    return members


def _path(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _is_system_file(path: str) -> bool:
    return any(part.startswith(".") or part.lower() in _SYSTEM_FILES for part in PurePosixPath(path).parts)


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    check_size(member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(MAX_BYTES)
    except ZIP_ERRORS:
        raise PictureError("could not be unpacked: pack it again") from None


def _discard_zip(upload: PictureUpload) -> None:
    if name := upload.file.name:
        PictureUpload.objects.filter(pk=upload.pk).update(file="")
        default_storage.delete(name)


CREDIT_FILES = {f"credits.{suffix}" for suffix in ("csv", "tsv", "xlsx", "xls", "ods")}
_KEYS = {"file": ("file", "file name", "filename", "picture", "image"), "word": ("word", "concept")}
_VALUES = {
    "credit": ("credit", "credits", "attribution", "author", "photographer", "source"),
    "licence": ("licence", "license"),
}


def read_credits(data: bytes) -> dict[str, Credit]:
    """Read the credits by file or, where a row names none, by the word."""
    credits: dict[str, Credit] = {}
    for line, row in parse_keyed_table(data, _KEYS, _VALUES, "credits"):
        key = label_key(row["file"].replace("\\", "/") or row["word"])
        credit = Credit(*(" ".join(row[name].replace("\0", "").split()) for name in _VALUES))
        if len(credit.credit) > MAX_CREDIT_LENGTH or len(credit.licence) > MAX_LICENCE_LENGTH:
            limits = f"a credit may have {MAX_CREDIT_LENGTH} characters, and a licence {MAX_LICENCE_LENGTH}"
            raise UserError(f"Line {line} is too long: {limits}.")
        if key and credits.setdefault(key, credit) != credit:
            raise UserError(f"Line {line} gives a picture a second credit: keep one.")
    return credits


def credit_for(credits: dict[str, Credit], path: str, concept: Concept) -> Credit | None:
    """Find a file's credit by its path from any folder above it, or by its name with or without the ending."""
    file = PurePosixPath(path)
    paths = ("/".join(file.parts[start:]) for start in range(len(file.parts)))
    keys = map(label_key, (*paths, file.stem, concept.label, concept.word))
    return next((credits[key] for key in keys if key in credits), None)


_SEPARATORS = re.compile(r"[\s_()-]+")
# As in "wolf_01b.jpg", "wolf (2).jpg" and "wolf3.jpg".
_NUMBERING = re.compile(r"\s?\d+[a-z]?$")


class Match(NamedTuple):
    concepts: list[Concept]
    # 0 where the file has just the word's name. Of several files for one word, the closest is taken.
    distance: int = 0


class FileNames:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        self._by_key: dict[str, list[Concept]] = {}
        self._by_label: dict[str, list[Concept]] = defaultdict(list)
        self._by_word: dict[str, list[Concept]] = defaultdict(list)
        for concept in concepts:
            self._by_key[concept.key] = [concept]
            self._by_label[_letters(concept.label)].append(concept)
            self._by_word[_letters(concept.word)].append(concept)

    def match(self, path: str) -> Match:
        """Find the concepts that a file is named after: several if its name does not tell homonyms apart."""
        found = enumerate(self._readings(PurePosixPath(path)))
        return next((Match(concepts, distance) for distance, concepts in found if concepts), Match([]))

    def _readings(self, path: PurePosixPath) -> Iterator[list[Concept] | None]:
        yield self._by_key.get(label_key(path.stem))
        for name in (path.stem, _NUMBERING.sub("", _words(path.stem)), path.parent.name):
            yield self._by_label.get(_letters(name))
            yield self._by_word.get(_letters(name))


def _words(name: str) -> str:
    return _SEPARATORS.sub(" ", label_key(name)).strip()


def _letters(name: str) -> str:
    """Return what "ice-cream", "Ice Cream" and "icecream" share, and "bat_(animal)" and "bat animal"."""
    return _words(name).replace(" ", "")
