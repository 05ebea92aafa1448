"""Spaces' files in Django's storage, which web and workers share even when they share no disk."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from modelling.spaces.cache import cache_entry, make_once
from norms.progress import Progress, silent

OWN = "spaces"
# Copies of downloads. A backup can do without them.
COPIES = "space-copies"


def store_folder(folder: Path, section: str) -> str:
    stored = f"{section}/{secrets.token_hex(12)}"
    try:
        for path in folder.iterdir():
            with path.open("rb") as file:
                default_storage.save(f"{stored}/{path.name}", File(file))
    except BaseException:
        delete_folder(stored)
        raise
    return stored


def local_folder(stored: str, progress: Progress = silent) -> Path:
    """Return a folder on this machine, since only such a one can be memory-mapped."""
    with suppress(NotImplementedError):
        return Path(default_storage.path(stored))

    def fill(folder: Path) -> None:
        for name in default_storage.listdir(stored)[1]:
            copy_here(f"{stored}/{name}", folder / name)

    return make_once(cache_entry("stored", stored), fill, progress)


def copy_here(stored: str, path: Path) -> Path:
    try:
        path.symlink_to(default_storage.path(stored))
    except NotImplementedError:
        with default_storage.open(stored) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    return path


def delete_folder(stored: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(stored)[1]:
            default_storage.delete(f"{stored}/{name}")
        default_storage.delete(stored)
