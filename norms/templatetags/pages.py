"""The tags and filters that every page may use."""

from typing import Any

from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html

from norms import labels
from norms.access import Request
from norms.formats.report import counted
from norms.forms import as_shown_input
from norms.menu import LABELS, MENU
from norms.models import Job, Role, Worker

register = template.Library()


@register.simple_tag(takes_context=True)
def here(context: RequestContext, name: str, *args: Any) -> str:
    """The address of a page in the current project."""
    return reverse(name, args=[context["request"].project.slug, *args])


@register.inclusion_tag("parts/menu.html", takes_context=True)
def menu(context: RequestContext, current: str) -> dict[str, Any]:
    slug = context["request"].project.slug
    return {"groups": MENU, "slug": slug, "current": current, "current_label": LABELS.get(current, "")}


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, name: str, label: str, *args: Any) -> str:
    is_current = context["request"].resolver_match.url_name == name
    link = '<a href="{}" aria-current="page">{}</a>' if is_current else '<a href="{}">{}</a>'
    return format_html(link, here(context, name, *args), label)


@register.simple_tag
def as_shown(**values: Any) -> str:
    """Send back the stored values that a form's own markup shows: see `norms.forms.EditForm`."""
    return as_shown_input(values)


@register.inclusion_tag("parts/job.html")
def job_progress(job: Job) -> dict[str, Any]:
    # A job that beats is being done by someone, if only by the command line.
    is_being_done = job.state == "running" and not job.is_interrupted
    return {"job": job, "no_worker": job.is_active and not is_being_done and not Worker.any_alive()}


@register.filter
def has_role(request: Request, role: str) -> bool:
    return getattr(request, "role", Role.PARTICIPANT) >= Role[role.upper()]


@register.filter
def first_few(names: list[str], shown: int = 6) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


@register.filter
def spaced(label: str) -> str:
    return labels.spaced(label)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


@register.filter
def duration(minutes: float) -> str:
    return counted(max(1, round(minutes)), "minute") if minutes < 100 else counted(round(minutes / 60), "hour")
