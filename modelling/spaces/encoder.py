"""Text encoders from the Hugging Face hub or a folder. Each text is encoded once and kept on disk."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from modelling.spaces.cache import cache_entry, source_version
from modelling.spaces.devices import can_use, has_eight_bit_kernels
from modelling.spaces.encoder_files import hub_folder, not_loaded
from norms.progress import Progress, silent

#: The commits of the encoders that the site offers. Another commit may give other vectors.
PINNED_REVISIONS = {
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
TOKENS_A_BATCH = 256


def encoder_revision(model_name: str, progress: Progress = silent) -> str:
    """Return what tells this version of an encoder from others: a hub model's commit, or a digest of a folder's files.

    A hub model that is not pinned stays at the commit that was first downloaded, and is downloaded now if need be.
    """
    _, folder_version = source_version(model_name)
    if folder_version != "":
        return hashlib.sha256(repr(folder_version).encode()).hexdigest()[:40]
    return PINNED_REVISIONS.get(model_name) or hub_folder(model_name, "main", progress).name


def encode_texts(
    model_name: str,
    texts: Sequence[str],
    progress: Progress = silent,
    *,
    revision: str = "",
    device: str | None = None,
    eight_bit: bool = False,
) -> np.ndarray:
    """Return one float32 row a text, as the model gives it. The model is loaded only if some text is new.

    Without a `device`, the fastest one on the machine is used, and the processor stands in for one that it lacks.
    With `eight_bit`, a device that can computes in 8 bits. Those vectors differ a little, and are kept apart.
    """
    source, folder_version = source_version(model_name)
    is_folder = folder_version != ""
    if is_folder or not revision:  # a folder has only the version that is in it
        revision = encoder_revision(model_name, progress)
    eight_bit = eight_bit and has_eight_bit_kernels(device)
    version = f"{revision} in 8 bits" if eight_bit else revision
    kept = kept_vectors(model_name, version, texts)
    new = sorted({text for text in texts if text not in kept})
    if new or not texts:
        folder = source if is_folder else str(hub_folder(model_name, revision, progress))
        progress(f"Loading {Path(model_name).name}", 0, 0)
        try:
            model = load_model(folder, revision, device, eight_bit)
        except (OSError, ValueError) as error:
            raise not_loaded(model_name) from error
        if not texts:
            return np.empty((0, model.encode(["a"]).shape[1]), dtype=np.float32)
        done = 0
        for batch in _batches(model, new):
            progress("Encoding texts", done, len(new))
            vectors = model.encode(batch, batch_size=len(batch), show_progress_bar=False)
            keep_vectors(model_name, version, batch, vectors)
            done += len(batch)
        progress("Encoding texts", len(new), len(new))
        # Read back, so that two processes that raced both use the vector that was kept.
        kept |= kept_vectors(model_name, version, new)
    return np.stack([kept[text] for text in texts])


def _batches(model: Any, texts: Sequence[str]) -> Iterator[list[str]]:
    """Batch texts that have as many tokens, since padding costs as much to encode as words do."""
    by_length = defaultdict(list)
    for text in texts:
        by_length[len(model.tokenizer.encode(text))].append(text)
    for length, alike in sorted(by_length.items()):
        size = max(1, TOKENS_A_BATCH // max(length, 1))
        for start in range(0, len(alike), size):
            yield alike[start : start + size]


def kept_vectors(model_name: str, revision: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Return the vectors of those texts that have been encoded before. This never loads the model."""
    with _store(model_name, revision) as store:
        rows = ((text, store.execute("SELECT vector FROM texts WHERE text = ?", [text]).fetchone()) for text in texts)
        return {text: np.frombuffer(row[0], dtype="<f4") for text, row in rows if row}


def keep_vectors(model_name: str, revision: str, texts: Sequence[str], vectors: np.ndarray) -> None:
    rows = [(text, vector.astype("<f4").tobytes()) for text, vector in zip(texts, vectors, strict=True)]
    with _store(model_name, revision) as store:
        store.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)


@contextmanager
def _store(model_name: str, revision: str) -> Iterator[sqlite3.Connection]:
    path = cache_entry("encodings-1", source_version(model_name)[0], revision).with_suffix(".sqlite3")
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS texts (text TEXT PRIMARY KEY, vector BLOB NOT NULL)")
        yield store


@lru_cache(maxsize=2)
def load_model(folder: str, revision: str, device: str | None, eight_bit: bool) -> Any:
    """Load an encoder. `revision` keeps a folder whose files have changed from being served out of memory."""
    import transformers
    from sentence_transformers import SentenceTransformer

    from modelling.spaces.eight_bit import quantise

    if device and not can_use(device):  # a model that was trained on a graphics card may be opened anywhere
        device = "cpu"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Weights in any other format are pickles.
    model = SentenceTransformer(folder, device=device, local_files_only=True, model_kwargs={"use_safetensors": True})
    if eight_bit:
        quantise(model)
    return model
