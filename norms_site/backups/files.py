"""The site's stored files: models, releases, vector spaces and uploads."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from norms.progress import Progress

FOLDER = "files/"


def stored_files(folder: str = "") -> Iterator[str]:
    """Yield all stored files, since not every stored file has a field that names it. Hidden ones are half written."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}{name}" for name in sorted(files) if not name.startswith("."))
        for name in sorted(folders):
            yield from stored_files(f"{folder}{name}/")


def pack_files(archive: ZipFile, progress: Progress) -> list[str]:
    names, packed = list(stored_files()), []
    for done, name in enumerate(names):
        progress("Copying files", done, len(names))
        try:
            source = default_storage.open(name)
        except FileNotFoundError:  # the running site has finished with it
            continue
        with source, archive.open(ZipInfo(FOLDER + name), "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member)
        packed.append(name)
    return packed


@contextmanager
def unpacking_files(archive: ZipFile, names: list[str], progress: Progress) -> Iterator[None]:
    """Store the backup's files. Unless the block ends well, they go, and those that they displaced come back."""
    written: list[str] = []
    displaced: dict[str, Path] = {}
    with TemporaryDirectory(dir=settings.HOME) as aside:
        try:
            for done, name in enumerate(names):
                progress("Restoring files", done, len(names))
                if default_storage.exists(name):
                    displaced[name] = _set_aside(name, Path(aside, str(done)))
                written.append(name)
                with archive.open(FOLDER + name) as member:
                    default_storage.save(name, File(member))
            yield
        except BaseException:
            for name in written:
                default_storage.delete(name)
            for name, path in displaced.items():
                with path.open("rb") as file:
                    default_storage.save(name, File(file))
            raise


def _set_aside(name: str, path: Path) -> Path:
    with default_storage.open(name) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    default_storage.delete(name)
    return path
