from typing import Any

from django import template
from django.template import RequestContext
from django.utils.html import format_html

from annotation.models import Design, Rater
from annotation.pictures.showing import visible_to
from annotation.presentation import preview
from modelling.project_spaces.word_language import english_name, other_language
from norms.models import Project, Role

register = template.Library()
_HEADINGS_SHOWN = 3


@register.inclusion_tag("presentation/link_preview.html", takes_context=True)
def heading_preview(context: RequestContext, design: Design) -> dict[str, Any]:
    first = list(design.its_task.open_words(design).order_by("-added", "key")[:_HEADINGS_SHOWN])
    return {
        "request": context["request"],
        "design": design,
        "rows": preview.previews(design, first),
        "without_picture": preview.without_picture(design),
    }


@register.inclusion_tag("pictures/credits.html")
def picture_credits(rater: Rater) -> dict[str, Any]:
    """For the end of the study, since a credit beside its picture could give the word away."""
    return {"credits": sorted({picture.attribution for picture in visible_to(rater, Role.PARTICIPANT)} - {""})}


@register.inclusion_tag("presentation/english_pages.html")
def english_pages_notice(project: Project) -> dict[str, Any]:
    """Where the words are clearly in another language than the one that participants would read around them."""
    code = other_language(project)
    return {"project": project, "language": code and Design.of(project).language == "en" and english_name(code)}


@register.filter
def stimulus(word: str) -> str:
    """A word inside a sentence, which keeps its own direction and which the browser must not translate."""
    return format_html('<strong translate="no" dir="auto">{}</strong>', word)
