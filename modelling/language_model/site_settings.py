"""The site's language model, which only the site's admin sets."""

import os
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from modelling.models import LanguageModel
from norms.errors import UserError

KEY_VARIABLE = "NORMSMITH_LLM_KEY"
#: A reply gets so many tokens more once the model has shown that it reasons before it answers.
REASONING_TOKENS = 4000


def has_key() -> bool:
    return bool(os.environ.get(KEY_VARIABLE, "").strip())


def check_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only the site’s admin can set up the language model.")


def set_language_model(*, by: User | None, **values: Any) -> None:
    """Store the settings. No user means the command line, which only whoever runs the site has."""
    if by:
        check_site_admin(by)
    LanguageModel.objects.update_or_create(pk=1, defaults=values)


def language_model_in_use() -> LanguageModel:
    settings = LanguageModel.of_site()
    if not settings.is_on:
        raise UserError(
            "No language model is set up: the site’s admin can name one under Proposals, Suggestions, "
            "or with `normsmith language-model`."
        )
    return settings
