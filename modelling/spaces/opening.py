"""From a name or a path to a space."""

from functools import lru_cache
from pathlib import Path

from modelling.spaces.base import Space
from modelling.spaces.cache import cache_entry, make_once, source_version
from modelling.spaces.pipelines import convert_named_pipeline
from modelling.spaces.table import FORMAT, TableSpace
from norms.progress import Progress, silent

DEFAULT_SPACE = "en_core_web_lg"


def open_space(name: str = DEFAULT_SPACE, progress: Progress = silent) -> Space:
    """The space, downloaded and converted first if this is its first use."""
    return _load(
        name, make_once(_folder(name), lambda folder: convert_named_pipeline(name, folder, progress), progress)
    )


def ready_space(name: str = DEFAULT_SPACE) -> Space | None:
    """The space if it has been prepared. This downloads nothing, converts nothing and loads no model."""
    folder = _folder(name)
    return _load(name, folder) if folder.is_dir() else None


def _folder(name: str) -> Path:
    return cache_entry(f"spaces-{FORMAT}", *source_version(name))


@lru_cache(maxsize=8)
def _load(name: str, folder: Path) -> Space:
    return TableSpace(name, folder)
