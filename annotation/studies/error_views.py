"""The error pages that a participant can meet, in their study's language."""

from contextlib import suppress

from django import db
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from annotation.languages.translation import use_language
from annotation.models import Study
from norms import pages


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    _use_language_of_link(request)
    return pages.csrf_failure(request, reason)


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the user or the messages, which may be what failed."""
    with suppress(db.Error):
        _use_language_of_link(request)
    language = {"page_language": getattr(request, "page_language", None)}
    return HttpResponse(render_to_string("500.html", {"request": language}), status=500)


def _use_language_of_link(request: HttpRequest) -> None:
    token = request.resolver_match.kwargs.get("token") if request.resolver_match else None
    if token and (study := Study.objects.filter(token=token).first()):
        use_language(request, study.design)
