"""Fetches a spaCy pipeline from conda-forge, checked against the channel's checksum. No conda is needed."""

import asyncio
import hashlib
import shutil
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from rattler import Client, Gateway, RepoDataRecord, package_streaming

from modelling.spaces.cache import cache_folder
from norms.errors import UserError
from norms.progress import Progress

CHANNEL = "conda-forge"
# Part of what a space's name means, since another version may hold other vectors.
VERSION = "3.8.0"

T = TypeVar("T")


def download_pipeline(name: str, scratch: Path, progress: Progress) -> Path:
    """Unpack the pipeline under `scratch`, and return its package's folder."""
    record = _run(_look_up(name), lambda: progress(f"Looking up {name}", 0, 0))
    archive, megabytes = scratch / record.file_name, (record.size or 0) // 10**6
    stage = f"Downloading {name} ({megabytes} MB, once)"
    archive.touch()
    _run(_download(name, record, archive), lambda: progress(stage, archive.stat().st_size // 10**6, megabytes))
    progress(f"Unpacking {name}", 0, 0)
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").digest() != record.sha256:
            raise UserError(f"The download of {name} does not match its checksum: try again.")
    package_streaming.extract(archive, scratch / "package")
    return scratch / "package" / "site-packages" / name


def _run(work: Coroutine[Any, Any, T], report: Callable[[], None]) -> T:
    """The event loop gets a thread of its own: a listener may use the database, which Django forbids inside one."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with closing(loop), ThreadPoolExecutor(1) as thread:
        result = thread.submit(loop.run_until_complete, task)
        try:
            report()
            while not wait([result], timeout=0.2).done:
                report()
        finally:
            loop.call_soon_threadsafe(task.cancel)
    return result.result()


async def _look_up(name: str) -> RepoDataRecord:
    gateway = Gateway(cache_dir=cache_folder() / "channel")
    try:
        found = await gateway.query([CHANNEL], ["noarch"], [f"spacy-model-{name} =={VERSION}"], recursive=False)
    except Exception as error:  # rattler's errors share no base class
        raise _unreachable(name) from error
    if not (records := [record for subdir in found for record in subdir]):
        raise UserError(
            f"The spaCy pipeline {name} is not installed, and {CHANNEL} does not have it: "
            f"check the name, or install it with `python -m spacy download {name}`."
        )
    return max(records, key=lambda record: record.build_number)


async def _download(name: str, record: RepoDataRecord, archive: Path) -> None:
    try:
        with archive.open("wb") as file:
            await package_streaming.download_to_writer(Client.default_client(), record.url, file)
    except Exception as error:
        if shutil.disk_usage(archive.parent).free < (record.size or 0):
            raise UserError(f"There is no room for {name} in {cache_folder()}: free 2 GB, and try again.") from error
        raise _unreachable(name) from error


def _unreachable(name: str) -> UserError:
    return UserError(
        f"The word vectors {name} could not be downloaded from {CHANNEL}: check the internet connection, "
        "or name an installed spaCy pipeline, a pipeline's folder or a vector file as the space."
    )
