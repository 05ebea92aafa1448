"""From a name or a path to a space."""

import json
import re
import shutil
from functools import lru_cache
from pathlib import Path

from modelling.spaces.base import Space
from modelling.spaces.cache import cache_entry, make_once, source_version
from modelling.spaces.contextual import ContextualSpace, write_encoder
from modelling.spaces.files import read_vector_file
from modelling.spaces.pipelines import convert_named_pipeline, convert_pipeline, is_pipeline_name, vocab_folder
from modelling.spaces.table import FORMAT, MANIFEST, TableSpace, write_table
from norms.errors import UserError
from norms.progress import Progress, silent

DEFAULT_SPACE = "en_core_web_lg"

_HUB_NAME = re.compile(r"(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
_FILE_NAME = re.compile(r".*\.(?:txt|vec|bin|gz|zip|csv|tsv|w2v|kv|model)", re.IGNORECASE)


def open_space(name: str = DEFAULT_SPACE, progress: Progress = silent) -> Space:
    """Return the space, downloaded and converted first if this is its first use.

    `name` is a spaCy pipeline's name or folder, a vector file, a built space's folder, or a text encoder's hub name
    or folder. A contextual space goes on reporting to `progress` whenever it has texts to encode.
    """
    folder = make_once(_folder(name), lambda partial: _prepare(name, partial, progress), progress)
    return load_folder(name, folder, progress)


def ready_space(name: str = DEFAULT_SPACE) -> Space | None:
    """Return the space if it has been prepared. This downloads nothing, converts nothing and loads no model."""
    folder = _folder(name)
    return load_folder(name, folder) if folder.is_dir() else None


def load_folder(name: str, folder: Path, progress: Progress | None = None) -> Space:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        if manifest["format"] > FORMAT:
            raise UserError(f"The space {name} was made by a newer Normsmith: upgrade, or build it again.")
        if manifest["kind"] == "encoder":
            return ContextualSpace(name, manifest["dimensions"], progress)
        return _table(name, folder, (folder / MANIFEST).stat().st_mtime_ns)
    except (FileNotFoundError, EOFError, ValueError, KeyError, TypeError):
        raise UserError(f"The space in {folder} is damaged: delete that folder, and make the space again.") from None


@lru_cache(maxsize=16)
def _table(name: str, folder: Path, version: int) -> TableSpace:
    return TableSpace(name, folder)


def _folder(name: str) -> Path:
    source, version = source_version(name)
    if version and (Path(source) / MANIFEST).is_file():
        return Path(source)
    return cache_entry(f"spaces-{FORMAT}", source, version)


def is_table_path(name: str) -> bool:
    """Whether the name is a file or folder here, other than a text encoder's."""
    source, version = source_version(name)
    return version != "" and not any((Path(source) / mark).exists() for mark in ("modules.json", "config.json"))


def convert_path(source: Path, folder: Path, progress: Progress) -> None:
    """Fill the empty `folder` with the table of a vector file, a spaCy pipeline or a built space."""
    if source.is_file():
        vectors = read_vector_file(source, progress)
        progress(f"Converting {source.name} (once)", 0, 0)
        write_table(folder, vectors)
    elif vocab_folder(source):
        convert_pipeline(source, folder, progress)
    elif (source / MANIFEST).is_file():
        load_folder(source.name, source)
        for file in [*source.glob("*.npy"), source / MANIFEST]:
            shutil.copyfile(file, folder / file.name)
    else:
        raise UserError(
            f"{source} holds no spaCy pipeline, text encoder or built space: if it holds a vector file, name that file."
        )


def _prepare(name: str, folder: Path, progress: Progress) -> None:
    source, version = source_version(name)
    if is_table_path(name):
        convert_path(Path(source), folder, progress)
    elif not version and is_pipeline_name(name):
        convert_named_pipeline(name, folder, progress)
    elif version or (_HUB_NAME.fullmatch(name) and not _FILE_NAME.fullmatch(name)):
        write_encoder(folder, source, progress)
    else:
        raise UserError(
            f"There is no file, folder or model called “{name}”: check the path, or name one such as {DEFAULT_SPACE}."
        )
