"""Filters for showing a flagged list."""

from typing import Any

from django import template

from annotation.models import FeatureList
from annotation.tasks.listing.flags import flags_of
from norms.labels import spaced

register = template.Library()
register.filter("flags", flags_of)
register.filter("spaced", spaced)


@register.filter
def seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:.{1 if milliseconds < 10_000 else 0}f}"


@register.filter
def likely_reason(feature_list: Any) -> str:
    """Return the reason for leaving the list out that its flags suggest."""
    if feature_list.misfit and not feature_list.better_word:
        return FeatureList.Reason.NONSENSE
    return next((flag.reason for flag in flags_of(feature_list)), "")
