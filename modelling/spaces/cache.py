"""Where downloaded and converted vectors live. Every home on a machine shares the folder."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from norms.progress import Progress, silent


def cache_folder() -> Path:
    return Path(os.environ.get("NORMSMITH_CACHE") or platformdirs.user_cache_dir("normsmith")).expanduser().absolute()


def cache_identity() -> str:
    """Equal in two processes only if they share the cache folder, whatever their machines call it."""
    marks = make_once(cache_folder() / "identity", lambda folder: (folder / secrets.token_hex(12)).touch(), silent)
    return min(mark.name for mark in marks.iterdir())


def cache_entry(section: str, name: str, version: object = "") -> Path:
    """Return a readable place that no other name or version shares."""
    digest = hashlib.sha256(repr((name, version)).encode()).hexdigest()[:16]
    readable = re.sub(r"[^A-Za-z0-9_-]+", "-", Path(name).name)[:60]
    return cache_folder() / section / f"{readable}-{digest}"


def make_once(folder: Path, fill: Callable[[Path], object], progress: Progress) -> Path:
    """Have one process fill the folder while others wait. The folder is whole or it is absent."""
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _locked(folder.with_name(f"{folder.name}.lock"), progress):
        if not folder.is_dir():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder


@contextmanager
def _locked(path: Path, progress: Progress) -> Iterator[None]:
    lock = FileLock(path, timeout=1)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            progress("Waiting for another process to prepare the word vectors", 0, 0)
    try:
        yield
    finally:
        lock.release()


def source_version(name: str) -> tuple[str, object]:
    """Return a name's one spelling, and for a path a value that changes whenever its contents do."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if not name or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return name, ""
    files = sorted([*path.glob("*"), *path.glob("vocab/*")]) if path.is_dir() else [path]
    return str(path.resolve()), [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
