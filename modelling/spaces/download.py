"""Fetches a spaCy pipeline from conda-forge, checked against the channel's checksum. No conda is needed."""

import asyncio
import hashlib
from pathlib import Path
from typing import BinaryIO

from rattler import Client, Gateway, RepoDataRecord, package_streaming

from modelling.spaces.cache import cache_folder
from norms.errors import UserError
from norms.progress import Progress

CHANNEL = "conda-forge"
# The version is part of what a space's name means: 3.7's English vectors are not GloVe's.
VERSION = "3.8.0"


class _ReportingWriter:
    def __init__(self, file: BinaryIO, record: RepoDataRecord, name: str, progress: Progress) -> None:
        self.file, self.name, self.progress = file, name, progress
        self.megabytes, self.reported = (record.size or 0) // 10**6, -1
        # rattler wraps whatever `write` raises in an error of its own, which would hide a stop or a full disk.
        self.interruption: BaseException | None = None

    def write(self, chunk: bytes) -> None:
        try:
            self.file.write(chunk)
            if (done := self.file.tell() // 10**6) > self.reported:
                self.reported = done
                self.progress(f"Downloading {self.name} ({self.megabytes} MB, once)", done, self.megabytes)
        except BaseException as error:
            self.interruption = error
            raise


def download_pipeline(name: str, scratch: Path, progress: Progress) -> Path:
    """Unpack the pipeline under `scratch`, and return its package's folder."""
    progress(f"Looking up {name}", 0, 0)
    archive = asyncio.run(_download(name, scratch, progress))
    return archive / "site-packages" / name


async def _download(name: str, scratch: Path, progress: Progress) -> Path:
    record = await _look_up(name)
    archive = scratch / record.file_name
    with archive.open("wb") as file:
        writer = _ReportingWriter(file, record, name, progress)
        try:
            await package_streaming.download_to_writer(Client.default_client(), record.url, writer)
        except Exception as error:  # rattler's errors share no base class
            raise writer.interruption or _unreachable(name) from error
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").digest() != record.sha256:
            raise UserError(f"The download of {name} does not match its checksum: try again.")
    progress(f"Unpacking {name}", 0, 0)
    package_streaming.extract(archive, scratch / "package")
    return scratch / "package"


async def _look_up(name: str) -> RepoDataRecord:
    gateway = Gateway(cache_dir=cache_folder() / "channel")
    try:
        found = await gateway.query([CHANNEL], ["noarch"], [f"spacy-model-{name} =={VERSION}"], recursive=False)
    except Exception as error:
        raise _unreachable(name) from error
    if not (records := [record for subdir in found for record in subdir]):
        raise UserError(
            f"The spaCy pipeline {name} is not installed, and {CHANNEL} does not have it: "
            f"check the name, or install it with `python -m spacy download {name}`."
        )
    return max(records, key=lambda record: record.build_number)


def _unreachable(name: str) -> UserError:
    return UserError(
        f"The word vectors {name} could not be downloaded from {CHANNEL}: check the internet connection, "
        "or name an installed spaCy pipeline, a pipeline's folder or a vector file as the space."
    )
