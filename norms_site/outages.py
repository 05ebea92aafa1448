"""What the site answers when the database or the worker is away."""

import logging

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from norms.jobs import DATABASE_LOST
from norms.models import Worker
from norms_site.limits import refusal

logger = logging.getLogger(__name__)


class SignInOrOutageMiddleware(LoginRequiredMiddleware):
    """Requires a sign-in, which is a request's first use of the database, and says so plainly when that is away."""

    def process_view(self, request: HttpRequest, *args: object) -> HttpResponseBase | None:
        try:
            return super().process_view(request, *args)  # type: ignore[arg-type]
        except DATABASE_LOST as error:
            return self.process_exception(request, error)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return outage_response(request, exception) if isinstance(exception, DATABASE_LOST) else None


def outage_response(request: HttpRequest, exception: Exception) -> HttpResponse:
    # One line, since a crowd that keeps trying would bury the log in tracebacks.
    logger.error("%s could not use the database: %s", request.path, str(exception).partition("\n")[0])
    response = refusal(request, 503, "The database does not answer just now: try again in a moment.")
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        parts = {"database": True, "worker": Worker.any_alive()}
    except DatabaseError:
        parts = {"database": False, "worker": False}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)
