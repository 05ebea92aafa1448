"""A form that is sent twice acts once: after a double click, a reload, or two requests at the same moment.

Django masks the CSRF token anew each time it renders a page. That token, with the address and the fields, therefore
serves as an idempotency key, and a new form needs nothing but `{% csrf_token %}`. Scripts, the outbox and the REST API
send no such field, and pass through untouched.

Like Django's cache middleware, this comes in two parts. `RecordSubmissionMiddleware` stands outside the session
middleware, to see the finished response. `ReplaySubmissionMiddleware` stands after the CSRF check.

Whether a form acted is read off its SQL, since its response does not tell: a new token and a form with a mistake both
answer 200, and a saved change and a refusal both redirect. A repeat waits for the first request, since the browser has
dropped that one's response, and with it a new session's cookie. A lock in the database would do the waiting only if the
whole request were one transaction, which on SQLite would stop every rater during an upload.
"""

import base64
import hashlib
import json
import time
import zlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from norms.jobs import DATABASE_LOST
from norms.pages import previous_page
from norms_site.models import FormSubmission
from norms_site.outages import outage_response

FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
#: A browser drops the response to a double click's first half, so a repeat this soon gets that response again.
REPLAY_FOR = timedelta(seconds=15)
REMEMBER_FOR = timedelta(days=14)
WAIT_SECONDS, POLL_SECONDS = 30, 0.1

ALREADY_SENT = "This form had already been sent, so nothing was done a second time."
STILL_WORKING = "This form had already been sent, and is still being dealt with. Reload this page in a moment."


class Submission:
    """One request's hold on its `FormSubmission` row.

    A response may carry a new API token or a session cookie. It is stored encrypted, with a key that only the same
    request can produce.
    """

    def __init__(self, request: HttpRequest) -> None:
        fingerprint = _fingerprint(request)
        self.key = salted_hmac("submission key", fingerprint, algorithm="sha256").hexdigest()
        secret = salted_hmac("submission response", fingerprint, algorithm="sha256").digest()
        self._cipher = Fernet(base64.urlsafe_b64encode(secret))
        self._has_written = False

    def claim(self) -> FormSubmission | None:
        """Return None if this request is to act, or else the earlier one's row once that has finished or time is up."""
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            row, is_first = FormSubmission.objects.get_or_create(key=self.key)
            if is_first:
                return None
            if row.response or time.monotonic() > deadline:
                return row
            time.sleep(POLL_SECONDS)

    def note_write(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        self._has_written |= sql.lstrip().upper().startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *args)

    def finish(self, response: HttpResponse) -> None:
        """Store the response. A form that failed or changed nothing is forgotten, so that it can be sent again."""
        row = FormSubmission.objects.filter(key=self.key)
        if self._has_written and response.status_code < 400 and not response.streaming:
            row.update(response=self._encrypt(response), at=timezone.now())
        else:
            row.delete()
        FormSubmission.objects.filter(at__lt=timezone.now() - REMEMBER_FOR).delete()

    def _encrypt(self, response: HttpResponse) -> str:
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        parts = [response.status_code, dict(response.headers), cookies, base64.b64encode(response.content).decode()]
        return self._cipher.encrypt(zlib.compress(json.dumps(parts).encode())).decode()

    def response_of(self, row: FormSubmission) -> HttpResponse:
        status, headers, cookies, content = json.loads(zlib.decompress(self._cipher.decrypt(row.response)))
        response = HttpResponse(base64.b64decode(content), status=status, headers=headers)
        for cookie in cookies:
            response.cookies.load(cookie)
        return response


class RecordSubmissionMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if submission := getattr(request, "submission", None):
            connection.execute_wrappers.remove(submission.note_write)
            try:
                submission.finish(response)
            except DATABASE_LOST as error:
                return outage_response(request, error)
        return response


class ReplaySubmissionMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if not _is_rendered_form(request):
            return None
        submission = Submission(request)
        try:
            earlier = submission.claim()
        except DATABASE_LOST as error:
            return outage_response(request, error)
        if earlier is None:
            request.submission = submission  # type: ignore[attr-defined]
            connection.execute_wrappers.append(submission.note_write)
            return None
        if not earlier.response:
            messages.info(request, STILL_WORKING)
            return redirect(previous_page(request) or "home")
        response = submission.response_of(earlier)
        if timezone.now() - earlier.at <= REPLAY_FOR:
            return response
        messages.info(request, ALREADY_SENT)
        return redirect(response.get("Location") or previous_page(request) or "home")


def _is_rendered_form(request: HttpRequest) -> bool:
    if request.method != "POST" or request.content_type not in FORM_TYPES:
        return False
    # A script that copies the token from its cookie sends the shorter, unmasked one.
    return len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH


def _fingerprint(request: HttpRequest) -> str:
    """Describe the request. That includes its session, so that nothing is replayed to someone who has signed out."""
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, digest.hexdigest()))
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    return json.dumps([session, request.get_full_path(), list(request.POST.lists()), files])
