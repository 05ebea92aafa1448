"""Norms paired with their word vectors, and the space that suits their language."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from modelling.coder.language_detection import detect_other_language
from modelling.predictors import ModelSettings
from modelling.predictors.arrays import row_counts
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import DEFAULT_SPACE, Space
from modelling.spaces.base import Coverage
from modelling.spaces.catalogue import MULTILINGUAL, NOT_IN_MULTILINGUAL
from norms.errors import UserError
from norms.matrix import NormMatrix

NAMED = 10


class Embedded(NamedTuple):
    norms: NormMatrix
    vectors: np.ndarray
    #: The labels of the concepts that were left out for want of a vector.
    missing: list[str]

    @property
    def warnings(self) -> list[str]:
        return [f"Left out for having no vector: {some_of(self.missing)}."] if self.missing else []


def embed_norms(norms: NormMatrix, space: Space) -> Embedded:
    """Return the concepts that the space has a vector for. It must cover enough of those that have features."""
    vectors, found = space.embed(norms.concepts)
    described = np.flatnonzero(row_counts(norms.true))
    Coverage.of([norms.concepts[row] for row in described], found[described]).require_enough(space.name)
    return Embedded(norms.take(np.flatnonzero(found)), vectors[found], Coverage.of(norms.concepts, found).missing)


def some_of(labels: list[str]) -> str:
    return ", ".join(labels[:NAMED]) + (f" and {len(labels) - NAMED:,} more" if len(labels) > NAMED else "")


WORDS_READ = 300


def defaults_for(words: Iterable[str], settings: ModelSettings) -> tuple[str, ModelSettings]:
    """Return the space and the settings for these words. The English vectors know many foreign words, but badly."""
    language = detect_other_language(islice(words, WORDS_READ))
    if language is None:
        return DEFAULT_SPACE, settings
    if language in NOT_IN_MULTILINGUAL:
        raise UserError(
            f"These words seem to be in a language (“{language}”) that no ready-made vector space knows: choose "
            "a file of vectors for it, such as fastText’s, as the space."
        )
    if settings.text_encoder == DEFAULT_TEXT_ENCODER:
        settings = replace(settings, text_encoder=MULTILINGUAL)
    return MULTILINGUAL, settings
