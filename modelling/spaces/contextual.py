"""A space whose vectors a text encoder computes, from the word with its sense and definition."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from modelling.spaces.base import NeedsWorker, Space
from modelling.spaces.encoder import encode_texts, encoder_revision, kept_vectors
from modelling.spaces.table import FORMAT, MANIFEST
from norms.labels import spaced
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent

# Feature2Vec takes vectors as they come, and its settings suit GloVe's. It learns too little from the unit vectors that
# many sentence models give, so those are lengthened, which changes no cosine.
GLOVE_LENGTH = 6


def text_of(concept: ConceptInfo) -> str:
    """Return the text to encode, such as `bat (animal): a flying mammal`.

    Capitals go from a word that is all capitals, as in some norms' labels.
    """
    word = spaced(concept.stand_in or (f"{concept.word} ({concept.sense})" if concept.sense else concept.word))
    word = word.lower() if word.isupper() else word
    return f"{word}: {concept.definition.strip()}" if concept.definition.strip() else word


def write_encoder(folder: Path, model_name: str, progress: Progress) -> None:
    dimensions = encode_texts(model_name, ["word"], progress).shape[1]
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, "kind": "encoder", "dimensions": dimensions}))


class ContextualSpace(Space):
    contextual = True

    def __init__(self, name: str, dimensions: int, progress: Progress | None) -> None:
        """Open the space.

        Without a `progress`, the space is the web process's: it reads what a worker encoded, and no more.
        """
        self.name, self.dimensions, self._progress = name, dimensions, progress

    @cached_property
    def revision(self) -> str:
        return encoder_revision(self.name, self._progress or silent)

    def can_embed(self, concepts: Sequence[ConceptInfo]) -> bool:
        texts = {text_of(concept) for concept in concepts}
        return self._progress is not None or len(self._kept(list(texts))) == len(texts)

    def embed(self, concepts: Sequence[ConceptInfo]) -> tuple[np.ndarray, np.ndarray]:
        texts = [text_of(concept) for concept in concepts]
        vectors = np.full((len(texts), self.dimensions), np.nan, dtype=np.float32)
        found = np.array([bool(spaced(concept.stand_in or concept.word)) for concept in concepts], dtype=bool)
        if found.any():
            vectors[found] = self._encode([text for text, wanted in zip(texts, found, strict=True) if wanted])
        vectors[np.isclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)] *= GLOVE_LENGTH
        return vectors, found

    def _encode(self, texts: list[str]) -> np.ndarray:
        if self._progress is not None:
            return encode_texts(self.name, texts, self._progress, revision=self.revision)
        kept = self._kept(texts)
        if missing := [text for text in texts if text not in kept]:
            raise NeedsWorker(f"{self.name} has not yet encoded “{missing[0]}”")
        return np.stack([kept[text] for text in texts])

    def _kept(self, texts: list[str]) -> dict[str, np.ndarray]:
        return kept_vectors(self.name, self.revision, texts)
