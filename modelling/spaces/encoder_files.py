"""Finds a text encoder's files on this machine, and downloads them from the Hugging Face hub if they are not here."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from huggingface_hub import constants, try_to_load_from_cache

from norms.downloads import download_timeout
from norms.errors import UserError
from norms.progress import Progress

# The weights come last, so that a folder that has all of them is whole. Weights in any other format are pickles.
_DOWNLOAD = """
import sys
from huggingface_hub import snapshot_download
print(flush=True)
for wanted in (["*.json", "*.txt", "*.model"], ["*.safetensors"]):
    snapshot_download(sys.argv[1], revision=sys.argv[2], allow_patterns=wanted)
"""


def hub_folder(name: str, revision: str, progress: Progress) -> Path:
    """Return the folder of a hub model, which is named after its commit. The network is used only if there is none."""
    # As in sentence-transformers, a name without an owner is first taken to be one of that library's own models.
    repositories = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    for repository in repositories:
        if folder := _cached_folder(repository, revision):
            return folder
    for repository in repositories:
        _download(repository, revision, progress)
        if folder := _cached_folder(repository, revision):
            return folder
    raise not_loaded(name)


def not_loaded(name: str) -> UserError:
    return UserError(
        f"The model {name} could not be loaded: check its name and the internet connection, "
        "or name a folder that holds the model with its weights as safetensors."
    )


def _cached_folder(repository: str, revision: str) -> Path | None:
    for file_name in ("modules.json", "config.json"):
        try:
            found = try_to_load_from_cache(repository, file_name, revision=revision)
        except ValueError:  # not a name that the hub allows
            raise not_loaded(repository) from None
        if isinstance(found, str) and _has_all_weights(Path(found).parent):
            return Path(found).parent
    return None


def _has_all_weights(folder: Path) -> bool:
    """Whether every shard is there, and every dense layer that follows. The hub's client names only finished files."""
    index, modules = folder / "model.safetensors.index.json", folder / "modules.json"
    has_model = any((folder / name).exists() for name in ("model.safetensors", "adapter_model.safetensors"))
    if index.exists() and not has_model:
        has_model = all((folder / shard).exists() for shard in json.loads(index.read_bytes())["weight_map"].values())
    layers = json.loads(modules.read_bytes()) if modules.exists() else []
    dense = [folder / layer["path"] for layer in layers if layer["type"].endswith(".Dense")]
    return has_model and all((path / "model.safetensors").exists() for path in dense)


def _download(repository: str, revision: str, progress: Progress) -> None:
    """Download in a process that can be stopped: the hub's client sets no timeout on some requests."""
    files = Path(constants.HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}" / "blobs"
    # Xet writes in large bursts, between which a slow download would look stalled.
    environment = os.environ | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    command = [sys.executable, "-c", _DOWNLOAD, repository, revision]
    timeout = download_timeout()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            process.stdout.readline()  # the time that Python takes to start is not the server's silence
            received, last_change = _bytes_in(files), time.monotonic()
            while process.poll() is None:
                progress(f"Downloading {Path(repository).name} (once): {received // 10**6} MB", 0, 0)
                time.sleep(0.5)
                if (size := _bytes_in(files)) != received:
                    received, last_change = size, time.monotonic()
                elif time.monotonic() - last_change > timeout:
                    raise UserError(
                        f"The download of {repository} received nothing for {timeout:g} seconds: "
                        "check the internet connection and try again, or name a folder that holds the model."
                    )
        finally:
            process.kill()


def _bytes_in(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except FileNotFoundError:  # the download has not begun, or has just renamed a finished file
        return 0
