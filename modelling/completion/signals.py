"""What is known of a block besides its answers: the texts' vectors, and signals that bear on single cells."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from modelling.completion.block import Block
from modelling.predictors.arrays import row_blocks, unit
from modelling.predictors.ensemble.texts import TextEncoder, embed_wordings, embed_words, encode_concepts
from modelling.spaces import Space
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent


class Weight(NamedTuple):
    """What a signal is taken to be worth before any answer, and the standard deviation of that guess."""

    mean: float
    deviation: float


WORDING_IN_SPACE = Weight(0.15, 0.1)
WORDING_IN_ENCODER = Weight(0.3, 0.1)
LIKE_LISTED_WORDS = Weight(0.5, 0.2)
LISTED_UNDER_LIKE_FEATURES = Weight(0.25, 0.2)
MODEL_SCORES = Weight(0.6, 0.5)
LANGUAGE_MODEL = Weight(0.6, 0.5)
# So wide that it takes up whatever base rate the earlier verdicts have.
JUDGED_EARLIER = Weight(1.0, 5.0)


class Signal(NamedTuple):
    """A number for each cell. The model learns its weight from how it agrees with the answers."""

    name: str
    values: np.ndarray
    weight: Weight


class View(NamedTuple):
    """The block's words and wordings as centred unit vectors in one space. A text with no vector has zeros."""

    name: str
    words: np.ndarray
    wordings: np.ndarray
    weight: Weight


@dataclass(frozen=True, eq=False)
class BlockVectors:
    views: list[View]
    #: The labels of the words that the space lacks. They stay in the block.
    missing: list[str]

    @property
    def words(self) -> np.ndarray:
        return unit(np.hstack([view.words for view in self.views]))

    @property
    def wordings(self) -> np.ndarray:
        return unit(np.hstack([view.wordings for view in self.views]))


def embed_block(block: Block, space: Space, text_encoder: str = "", progress: Progress = silent) -> BlockVectors:
    """Read the block's words and wordings in the space, and with the text encoder if one is named."""
    words, found = space.embed(block.concepts)
    if space.contextual:
        wordings, _ = space.embed([ConceptInfo(feature.label, feature.wording) for feature in block.features])
    else:
        wordings = embed_wordings(block.features, embed_words(space, block.features))
    views = [View("word vectors", _centred(words), _centred(wordings), WORDING_IN_SPACE)]
    if text_encoder:
        views.append(_encoded(block, TextEncoder(text_encoder, device="cpu"), progress))
    return BlockVectors(views, [block.concepts[row].label for row in np.flatnonzero(~found).tolist()])


def _encoded(block: Block, encoder: TextEncoder, progress: Progress) -> View:
    try:
        words = encode_concepts(encoder, block.concepts, progress)
        wordings = encoder([feature.wording for feature in block.features], progress)
    except UserError as error:
        raise UserError(str(error.__cause__ or error)) from None  # without the advice on training the ensemble
    return View("text encoder", _centred(words), _centred(wordings), WORDING_IN_ENCODER)


def _centred(vectors: np.ndarray) -> np.ndarray:
    vectors = unit(np.nan_to_num(vectors))
    found = vectors.any(axis=1)
    if found.any():
        vectors[found] -= vectors[found].mean(axis=0)
    return unit(vectors)


def model_scores(scores: np.ndarray, *, are_probabilities: bool = False) -> Signal:
    """Make a signal of a predictor's scores for the block's cells, with NaN where it has none."""
    if are_probabilities:
        scores = logit(np.clip(scores, 1e-6, 1 - 1e-6))
    return Signal("model scores", _standardised(scores), MODEL_SCORES)


def language_model_judgements(judgements: np.ndarray) -> Signal:
    """Make a signal of a language model's judgements: 0 for false to 1 for true, and NaN where it was not asked."""
    return Signal("language model", np.nan_to_num(2 * judgements - 1), LANGUAGE_MODEL)


def own_signals(block: Block, vectors: BlockVectors) -> list[Signal]:
    """Return the signals that need nothing but the block and its vectors."""
    signals = [
        Signal(f"wording, by {view.name}", _standardised(view.words @ view.wordings.T), view.weight)
        for view in vectors.views
    ]
    if block.listed.any():
        signals += _listed_signals(block.listed.astype(np.float32), vectors)
    if block.judged_earlier.any():
        signals.append(Signal("judged earlier", block.judged_earlier, JUDGED_EARLIER))
    return signals


def _listed_signals(listed: np.ndarray, vectors: BlockVectors) -> list[Signal]:
    """Say which words resemble those that list a feature. Each column is standardised, which removes its base rate."""
    words, wordings = vectors.words, vectors.wordings
    like_listed = _standardised(words @ (words.T @ listed), axis=0)
    borrowed = np.empty_like(like_listed)
    for part in row_blocks(len(wordings), len(wordings)):
        likeness = np.maximum(wordings @ wordings[part].T, 0) ** 2
        np.fill_diagonal(likeness[part], 0)
        borrowed[:, part] = like_listed @ likeness
    return [
        Signal("like the listed words", like_listed, LIKE_LISTED_WORDS),
        Signal("listed under like features", _standardised(borrowed, axis=0), LISTED_UNDER_LIKE_FEATURES),
    ]


def _standardised(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Return z-scores, with 0 for a missing value."""
    given = np.ma.masked_invalid(values)
    scores = (given - given.mean(axis=axis)) / (given.std(axis=axis) + 1e-4)
    return np.ma.filled(scores, 0).astype(np.float32)
