"""Text encoders from the Hugging Face hub or a folder. Each text is encoded once and kept on disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from modelling.spaces.cache import cache_entry, source_version
from norms.errors import UserError
from norms.progress import Progress, silent

BATCH = 64


def encode_texts(model_name: str, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """One float32 row a text, as the model gives it. The model is loaded only if some text is new."""
    kept = kept_vectors(model_name, texts)
    # Texts of like length share a batch, so that little of it is padding.
    new = sorted({text for text in texts if text not in kept}, key=lambda text: (len(text), text))
    if new or not texts:
        progress(f"Loading {Path(model_name).name}", 0, 0)
        model = load_model(model_name)
        if not texts:
            return np.empty((0, model.encode(["a"]).shape[1]), dtype=np.float32)
        for start in range(0, len(new), BATCH):
            progress("Encoding texts", start, len(new))
            batch = new[start : start + BATCH]
            keep_vectors(model_name, batch, model.encode(batch, batch_size=BATCH, show_progress_bar=False))
        progress("Encoding texts", len(new), len(new))
        # Read back, so that two processes that raced both use the vector that was kept.
        kept |= kept_vectors(model_name, new)
    return np.stack([kept[text] for text in texts])


def kept_vectors(model_name: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """The vectors of those texts that have been encoded before. This never loads the model."""
    with _store(model_name) as store:
        rows = ((text, store.execute("SELECT vector FROM texts WHERE text = ?", [text]).fetchone()) for text in texts)
        return {text: np.frombuffer(row[0], dtype="<f4") for text, row in rows if row}


def keep_vectors(model_name: str, texts: Sequence[str], vectors: Sequence[np.ndarray] | np.ndarray) -> None:
    rows = [(text, vector.astype("<f4").tobytes()) for text, vector in zip(texts, vectors, strict=True)]
    with _store(model_name) as store:
        store.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)


@contextmanager
def _store(model_name: str) -> Iterator[sqlite3.Connection]:
    path = cache_entry("encodings-1", *source_version(model_name)).with_suffix(".sqlite3")
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS texts (text TEXT PRIMARY KEY, vector BLOB NOT NULL)")
        yield store


@lru_cache(maxsize=2)
def load_model(model_name: str) -> Any:
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # Weights in any other format are pickles.
        return SentenceTransformer(source_version(model_name)[0], model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        raise UserError(
            f"The model {model_name} could not be loaded: check its name and the internet connection, "
            "or name a folder that holds the model with its weights as safetensors."
        ) from error
