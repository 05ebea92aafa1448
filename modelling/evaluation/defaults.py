"""The vector space and the text encoder that suit some words, where nobody has chosen any."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from modelling.coder.language_detection import detect_other_language
from modelling.predictors import ModelSettings
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import DEFAULT_SPACE
from modelling.spaces.catalogue import MULTILINGUAL, NOT_IN_MULTILINGUAL
from norms.errors import UserError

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
