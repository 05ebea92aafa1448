"""Reads the vectors of a spaCy pipeline. Only its vocabulary is loaded, so none of its code runs."""

import importlib.util
import tempfile
from pathlib import Path

import numpy as np

from modelling.spaces.table import WordVectors, write_table
from norms.errors import UserError
from norms.progress import Progress


def vocab_folder(pipeline: Path) -> Path | None:
    """An installed package keeps its pipeline one level down, in a folder named after its version."""
    return next((file.parent for pattern in ("", "*/") for file in pipeline.glob(f"{pattern}vocab/strings.json")), None)


def convert_named_pipeline(name: str, folder: Path, progress: Progress) -> None:
    installed = importlib.util.find_spec(name)
    if installed and installed.origin:
        convert_pipeline(Path(installed.origin).parent, folder, progress)
        return
    from modelling.spaces.download import download_pipeline

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        convert_pipeline(download_pipeline(name, Path(scratch), progress), folder, progress)


def convert_pipeline(pipeline: Path, folder: Path, progress: Progress) -> None:
    from spacy.vocab import Vocab

    progress(f"Converting {pipeline.name} (once)", 0, 0)
    source = vocab_folder(pipeline)
    vocab = Vocab().from_disk(source, exclude=["lookups"]) if source else None
    if vocab is None or not vocab.vectors.size:
        raise UserError(f"{pipeline.name} has no word vectors: choose a spaCy pipeline whose name ends in md or lg.")
    # The string store knows the keys that are spaCy's symbols (`root`, `number`), which no hash would find.
    pairs = vocab.vectors.key2row.items()  # commonest word first; the rows themselves are in no order
    words = [vocab.strings[key] for key, _ in pairs]
    write_table(folder, WordVectors(words, vocab.vectors.data, np.array([row for _, row in pairs])))
