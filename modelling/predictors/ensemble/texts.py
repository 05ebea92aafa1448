"""What the ensemble reads in words: concepts' senses and definitions, and features' wordings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from modelling.predictors.arrays import row_blocks, top_columns, unit
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import Space
from modelling.spaces.devices import has_eight_bit_kernels
from modelling.spaces.encoder import encode_texts, encoder_revision
from norms.errors import UserError
from norms.labels import named_sense
from norms.matrix import ConceptInfo, FeatureInfo
from norms.progress import Progress, silent

DEFINITION_WEIGHT = 2.0
#: A word in this many wordings counts half, so that "has" and "is used for" fade without a stop list.
COMMON_WORD = 20
#: A word in this many wordings is no content word.
FUNCTION_WORD = 60
SIMILAR_WORDINGS = 20
STEM_LENGTH = 5
#: Whitening divides by √(variance + this many mean variances), so that it does not blow up the smallest.
WHITENING_FLOOR = 2
#: A wording's opening is its first word or, if at least so many wordings start with them, its first two.
COMMON_OPENING = 20


@dataclass(frozen=True)
class TextEncoder:
    name: str
    #: "" for the revision that `encoder_revision` gives.
    revision: str = ""
    device: str | None = None
    eight_bit: bool = False

    def __call__(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """A unit vector for each text."""
        with _advising():
            vectors = encode_texts(
                self.name, texts, progress, revision=self.revision, device=self.device, eight_bit=self.eight_bit
            )
        return unit(vectors)


def open_encoder(name: str, device: str, progress: Progress) -> TextEncoder:
    """Return the encoder to train with. Only the default one is known to propose as well in 8 bits."""
    eight_bit = name == DEFAULT_TEXT_ENCODER and has_eight_bit_kernels(device)
    with _advising():
        return TextEncoder(name, encoder_revision(name, progress), device, eight_bit)


@contextmanager
def _advising() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{error} The ensemble can also be trained with its text encoder off.") from error


def encode_concepts(encoder: TextEncoder, concepts: Sequence[ConceptInfo], progress: Progress = silent) -> np.ndarray:
    names = [_name(concept) for concept in concepts]
    defined = [row for row, concept in enumerate(concepts) if concept.definition]
    definitions = [f"{names[row]}: {concepts[row].definition}" for row in defined]
    encoded = encoder(names + definitions, progress)
    vectors = encoded[: len(names)]
    vectors[defined] += DEFINITION_WEIGHT * encoded[len(names) :]
    return unit(vectors)


def _name(concept: ConceptInfo) -> str:
    """With an article, which makes an encoder read `bear` or `saw` as the noun."""
    sense = named_sense(concept.sense)
    return f"a {concept.word} ({sense})" if sense else f"a {concept.word}"


def embed_words(space: Space, features: Sequence[FeatureInfo]) -> np.ndarray:
    """A unit vector for each word of the wordings, in alphabetical order. One that the space lacks has zeros."""
    words = sorted({word for feature in features for word in words_in(feature.wording)})
    vectors, found = space.embed([ConceptInfo(word, word) for word in words])
    return np.where(found[:, None], unit(vectors), 0)


def embed_wordings(features: Sequence[FeatureInfo], word_vectors: np.ndarray) -> np.ndarray:
    """From `embed_words`. A wording with no known word is equally far from every concept."""
    words = _own_incidence([words_in(feature.wording) for feature in features])
    rarity = 1 / (1 + words.sum(axis=0) / COMMON_WORD)
    return unit(words @ (word_vectors * rarity[:, None]))


def words_in(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w+", text.lower())))


@dataclass(frozen=True, eq=False)
class Wordings:
    """The features' wordings, with their unit vectors in each view that has them."""

    features: Sequence[FeatureInfo]
    views: dict[str, np.ndarray]
    #: From `embed_words`. None for a contextual space, and in a model file that does not hold them.
    word_vectors: np.ndarray | None

    @cached_property
    def centred(self) -> dict[str, np.ndarray]:
        return {name: unit(vectors - vectors.mean(axis=0)) for name, vectors in self.views.items()}

    def whitened_cosines(self, name: str, centred: np.ndarray) -> np.ndarray:
        """Words x features. Whitening plays down the few broad topics in which wordings differ most."""
        whitening, wordings = self._whitened[name]
        return unit(centred @ whitening) @ wordings.T

    @cached_property
    def _whitened(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        whitened = {}
        for name, vectors in self.views.items():
            centred = vectors - vectors.mean(axis=0)
            variances, axes = np.linalg.eigh(centred.T @ centred)
            whitening = axes / np.sqrt(np.abs(variances) + WHITENING_FLOOR * variances.mean() + 1e-9)
            whitened[name] = whitening, unit(centred @ whitening)
        return whitened

    @cached_property
    def words(self) -> sparse.csr_array:
        """Features x the words of their wordings."""
        return _own_incidence([words_in(feature.wording) for feature in self.features])

    def extremes_by_wording(self, by_word: np.ndarray) -> list[np.ndarray]:
        """From a table with a column for each of `words`: the highest and lowest of each wording's content words."""
        by_row = np.vstack([by_word.T, np.zeros(len(by_word), by_word.dtype)])
        highest = by_row[self._content_words[0][1]]
        lowest = highest.copy()
        for features, words in self._content_words[1:]:
            highest[features] = np.maximum(highest[features], by_row[words])
            lowest[features] = np.minimum(lowest[features], by_row[words])
        return [highest.T, lowest.T]

    @cached_property
    def _content_words(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each n, the features that have an n-th content word, and its column. One with none has a first of -1."""
        uses = self.words.sum(axis=0)
        own = np.split(self.words.indices, self.words.indptr[1:-1])
        content = [[column for column in columns if uses[column] < FUNCTION_WORD] or [-1] for columns in own]
        by_place = []
        for place in range(max(map(len, content))):
            features = [feature for feature, words in enumerate(content) if len(words) > place]
            by_place.append((np.array(features), np.array([content[feature][place] for feature in features])))
        return by_place

    @cached_property
    def openings(self) -> sparse.csr_array:
        """Features x openings, such as "has" and "is used", which stand in for the features' types."""
        starts = [tuple(words_in(feature.wording)[:2]) for feature in self.features]
        uses = Counter(starts)
        return _own_incidence([[" ".join(start if uses[start] >= COMMON_OPENING else start[:1])] for start in starts])

    @cached_property
    def similar(self) -> sparse.csr_array:
        """For each feature, a weight from 0 to 1 on the few others that are worded most like it."""
        size = len(self.features)
        if not self.views:
            return sparse.csr_array((size, size), dtype=np.float32)
        joined = unit(np.hstack(list(self.centred.values())))
        blocks = []
        for block in row_blocks(size, size):
            cosines = joined[block] @ joined.T
            np.fill_diagonal(cosines[:, block], -np.inf)
            best = top_columns(cosines, SIMILAR_WORDINGS)
            weights = np.exp(5 * (np.take_along_axis(cosines, best, axis=1) - 1))
            starts = np.arange(len(best) + 1) * best.shape[1]
            blocks.append(sparse.csr_array((weights.ravel(), best.ravel(), starts), shape=cosines.shape))
        return sparse.vstack(blocks, format="csr")

    def shared_stems(self, concepts: Sequence[ConceptInfo]) -> np.ndarray:
        """1 where a wording repeats a word of the concept, as `has a shell` does for `shellfish`."""
        columns, wordings = self._stems
        names = _incidence([_stems_in(f"{concept.word} {concept.sense}") for concept in concepts], columns)
        return np.minimum((names @ wordings.T).toarray(), 1)

    @cached_property
    def _stems(self) -> tuple[dict[str, int], sparse.csr_array]:
        stems = [_stems_in(feature.wording) for feature in self.features]
        columns = {stem: column for column, stem in enumerate(sorted(set().union(*stems)))}
        return columns, _incidence(stems, columns)


def _stems_in(text: str) -> list[str]:
    return [word[:STEM_LENGTH] for word in words_in(text)]


def _own_incidence(texts: Sequence[Sequence[str]]) -> sparse.csr_array:
    return _incidence(texts, {word: column for column, word in enumerate(sorted(set().union(*texts)))})


def _incidence(texts: Sequence[Sequence[str]], columns: dict[str, int]) -> sparse.csr_array:
    cells = [(row, columns[word]) for row, words in enumerate(texts) for word in words if word in columns]
    places = tuple(np.array(cells, dtype=np.int32).reshape(-1, 2).T)
    return sparse.csr_array((np.ones(len(cells), dtype=np.float32), places), shape=(len(texts), len(columns)))
