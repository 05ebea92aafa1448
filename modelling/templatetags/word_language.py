from typing import Any

from django import template
from django.template import Context

from modelling.project_spaces.word_language import coming_change_of_space

register = template.Library()


@register.inclusion_tag("project_spaces/language_mismatch.html", takes_context=True)
def language_mismatch_notice(context: Context) -> dict[str, Any]:
    project = context["request"].project
    return {"project": project, "change": coming_change_of_space(project)}
