"""The stored form of a model: an npz archive of arrays, one of which is a JSON header. Nothing is pickled."""

import io
import json
from typing import Any

import numpy as np

from norms.errors import UserError
from norms.formats.files import ZIP_ERRORS

FORMAT_VERSION = 2
DAMAGED = "The model file is damaged, or is not a Normsmith model: train again to make a new one."


def pack(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> bytes:
    text = json.dumps({"format": FORMAT_VERSION, **header}).encode()
    file = io.BytesIO()
    members: dict[str, Any] = {"header": np.frombuffer(text, dtype=np.uint8), **arrays}
    np.savez(file, **members)
    return file.getvalue()


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            if archive.zip is None or archive.zip.testzip():
                raise UserError(DAMAGED)
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        is_newer = header["format"] > FORMAT_VERSION
    except (*ZIP_ERRORS, KeyError, TypeError):
        raise UserError(DAMAGED) from None
    if is_newer:
        raise UserError("The model file was written by a newer Normsmith: upgrade, or train again.")
    return header, arrays
