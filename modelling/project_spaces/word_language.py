"""The language of a project's words, and the vectors that suit it."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import get_language_info

from modelling.coder.language_detection import detect_other_language
from modelling.evaluation.embedding import WORDS_READ, defaults_for
from modelling.models import Setup
from modelling.predictors import ModelSettings
from modelling.project_spaces.opening import listed_space
from modelling.spaces import DEFAULT_SPACE
from modelling.spaces.catalogue import CATALOGUE, MULTILINGUAL, NOT_IN_MULTILINGUAL
from norms.errors import UserError
from norms.history import record
from norms.models import Concept, Project

_NOT_IN_DJANGO = {"fil": "Filipino", "sh": "Serbo-Croatian", "zh": "Chinese"}


def other_language(project: Project) -> str | None:
    """Return the code of the language that the first words are clearly in, unless that is English."""
    return detect_other_language(_first_words(project.concepts.active()))


def setup_for_training(project: Project, by: User | None) -> Setup:
    """Return the project's setup, after giving words in another language a space and an encoder that know them.

    What somebody chose stays. The caller holds the project's lock.
    """
    setup, concepts = Setup.of(project), project.concepts.active()
    if not setup.has_default_space:
        if "text_encoder" not in setup.settings and other_language(project) not in (None, *NOT_IN_MULTILINGUAL):
            setup.settings["text_encoder"] = MULTILINGUAL
            setup.save(update_fields=["settings"])
        return setup
    space, settings = defaults_for(_first_words(concepts), ModelSettings(**setup.settings))
    if space != DEFAULT_SPACE:
        setup.space, setup.settings = space, asdict(settings)
        setup.save(update_fields=["space", "settings"])
        record(project, by, f"chose the vector space {listed_space(project, space)}, as the words are not English")
    elif code := detect_other_language(_first_words(concepts.filter(added=True))):
        # They may be loanwords, and a space for them may serve the English norms worse: that is for a person to say.
        raise UserError(
            f"The new words seem to be {english_name(code)}, and the norms English. Under Proposals, Vector space, "
            f"choose {CATALOGUE[MULTILINGUAL].title}, which knows both, or else {CATALOGUE[DEFAULT_SPACE].title}. "
            f"The command is `normsmith use-space {MULTILINGUAL}`."
        )
    return setup


def coming_change_of_space(project: Project) -> str:
    """Return a sentence that announces what `setup_for_training` will choose, or "" if it changes nothing."""
    code = other_language(project)
    if code is None or code in NOT_IN_MULTILINGUAL or not Setup.of(project).has_default_space:
        return ""
    title = CATALOGUE[MULTILINGUAL].title
    return f"These words seem to be {english_name(code)}, so training will use {title}, a download of 480 MB."


def _first_words(concepts: QuerySet[Concept]) -> list[str]:
    return list(concepts.order_by("pk").values_list("word", flat=True)[:WORDS_READ])


def english_name(code: str) -> str:
    """Return the English name of one of wordfreq's languages."""
    return _NOT_IN_DJANGO.get(code) or get_language_info(code)["name"]
