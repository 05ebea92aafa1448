"""Notices about a project's word vectors."""

from typing import Any

from django import template
from django.template import Context

from modelling.models import Setup
from modelling.project_spaces.vector_download import unfinished_download
from modelling.project_spaces.word_language import coming_change_of_space
from modelling.spaces import DEFAULT_SPACE
from norms.access import may_create_projects
from norms.templatetags.pages import has_role

register = template.Library()


@register.inclusion_tag("project_spaces/vector_download.html", takes_context=True)
def vector_download_notice(context: Context) -> dict[str, Any]:
    """Show the download to those who wait for the vectors: on the list of projects, and in a project that uses them."""
    request = context.get("request")
    if request is None or not getattr(request, "resolver_match", None):  # as on an error page
        return {}
    if project := getattr(request, "project", None):
        download = unfinished_download() if has_role(request, "researcher") else None
        return {"download": download} if download and Setup.of(project).space == DEFAULT_SPACE else {}
    download = unfinished_download() if request.resolver_match.url_name == "home" else None
    return {"download": download} if download and may_create_projects(request.user) else {}


@register.inclusion_tag("project_spaces/language_mismatch.html", takes_context=True)
def language_mismatch_notice(context: Context) -> dict[str, Any]:
    project = context["request"].project
    return {"project": project, "change": coming_change_of_space(project)}
