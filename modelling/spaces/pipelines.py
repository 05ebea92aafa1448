"""Reads the vectors of a spaCy pipeline. Only its vocabulary is loaded, so none of its code runs."""

import importlib.util
import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from modelling.spaces.subwords import FloretSubwords
from modelling.spaces.table import WordVectors, write_table
from norms.errors import UserError
from norms.progress import Progress


def vocab_folder(pipeline: Path) -> Path | None:
    """Return the folder of a pipeline's vocabulary.

    An installed package keeps its pipeline one level down, in a folder named after its version.
    """
    return next((file.parent for pattern in ("", "*/") for file in pipeline.glob(f"{pattern}vocab/strings.json")), None)


def is_pipeline_name(name: str) -> bool:
    """Whether the name has spaCy's form (`nl_core_news_lg`), or is that of an installed pipeline."""
    return bool(re.fullmatch(r"[a-z]{2,3}_[a-z0-9_]{1,60}", name) or _installed(name))


def _installed(name: str) -> Path | None:
    spec = importlib.util.find_spec(name) if name.isidentifier() and not name.startswith("_") else None
    folder = Path(spec.origin).parent if spec and spec.origin else None
    return folder if folder and vocab_folder(folder) else None


def convert_named_pipeline(name: str, folder: Path, progress: Progress) -> None:
    if installed := _installed(name):
        convert_pipeline(installed, folder, progress)
        return
    from modelling.spaces.download import download_pipeline

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        convert_pipeline(download_pipeline(name, Path(scratch), progress), folder, progress)


def convert_pipeline(pipeline: Path, folder: Path, progress: Progress) -> None:
    from spacy.vocab import Vocab

    progress(f"Converting {pipeline.name} (once)", 0, 0)
    source = vocab_folder(pipeline)
    try:
        vocab = Vocab().from_disk(source, exclude=["lookups"]) if source else None
    except (ValueError, EOFError):
        raise UserError(f"The spaCy pipeline {pipeline.name} is damaged: download it again.") from None
    if vocab is None or not vocab.vectors.size:
        raise UserError(f"{pipeline.name} has no word vectors: choose a spaCy pipeline whose name ends in md or lg.")
    write_table(folder, _floret_vectors(vocab) if vocab.vectors.mode == "floret" else _listed_vectors(vocab))


def _floret_vectors(vocab: Any) -> WordVectors:
    table = vocab.vectors
    subwords = FloretSubwords(
        table.data, table.minn, table.maxn, table.hash_seed, table.hash_count, table.bow, table.eow
    )
    # Such a table lists no words, so the ones that the pipeline met in training stand in as its vocabulary.
    words = sorted((word for word in vocab.strings if word.isalpha()), key=lambda word: (len(word), word)) or ["a"]
    return WordVectors(words, np.array([subwords.vector(word) for word in words]), subwords=subwords)


def _listed_vectors(vocab: Any) -> WordVectors:
    # The string store knows the keys that are spaCy's symbols (`root`, `number`), which no hash would find.
    # The keys come commonest word first, while the rows are in no order.
    pairs = [(key, row) for key, row in vocab.vectors.key2row.items() if key in vocab.strings]
    words = [vocab.strings[key] for key, _ in pairs]
    return WordVectors(words, vocab.vectors.data, np.array([row for _, row in pairs]))
