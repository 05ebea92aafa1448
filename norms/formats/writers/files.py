"""Files that appear only when they are whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from norms.errors import UserError


@contextmanager
def whole_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is whole and on disk. A failure leaves `path` as it was."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
            with path.open("wb") as file:
                yield file
        else:
            with _replacing(path.resolve(), private) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise UserError(f"{path} was not written ({cause}): check that its folder exists and has room.") from None


@contextmanager
def _replacing(path: Path, private: bool) -> Iterator[BinaryIO]:
    draft = path.with_name(f".normsmith-{secrets.token_hex(6)}.part")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            if path.exists() and not private:
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
