"""What every page may use: addresses, paging, and showing a user's mistake."""

from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from norms.errors import UserError
from norms.formats.report import without_flags


def full_url(request: HttpRequest, path: str) -> str:
    """An address to hand to someone else: the public one, even if this page was opened on the server itself."""
    return urljoin(settings.PUBLIC_URL, path) if settings.PUBLIC_URL else request.build_absolute_uri(path)


PER_PAGE = 50


def page_of(request: HttpRequest, rows: Any, per_page: int = PER_PAGE) -> Page:
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


class UserErrorMiddleware(MiddlewareMixin):
    """Shows a `UserError` that a view did not catch: as JSON to a script, else on the page that the user came from."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL cannot compare text that holds a NUL, and no address of ours has one.
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return self.process_exception(request, UserError("This address holds a character that is not text."))
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, UserError):
            return None
        if not request.accepts("text/html"):
            return JsonResponse({"error": str(exception)}, status=400)
        text = without_flags(exception.args[0]) if exception.args else ""
        if request.method == "POST" and (previous := previous_page(request)):
            messages.error(request, text)
            return redirect(previous)
        return render(request, "400.html", {"message": text}, status=400)


def previous_page(request: HttpRequest) -> str:
    """The page that the request came from, or "" if that is not one of this site's."""
    address = request.headers.get("Referer", "")
    return address if url_has_allowed_host_and_scheme(address, {request.get_host()}) else ""


def next_page(request: HttpRequest) -> str:
    """Return the page that a form or a link names as `next`, or "" if that is not one of this site's."""
    address = request.POST.get("next") or request.GET.get("next", "")
    return address if url_has_allowed_host_and_scheme(address, {request.get_host()}) else ""


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("This form has gone stale, or cookies are off. Go back, reload the page and send it again.")
    return render(request, "403.html", {"exception": message}, status=403)
