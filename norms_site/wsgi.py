"""The site as a web server sees it, with what a proxy in front has changed put right."""

import os
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "norms_site.settings")
_django = get_wsgi_application()
# Now, so that the first visitor does not wait for the views to load.
import_module(settings.ROOT_URLCONF)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if settings.PUBLIC_URL:
        environ["REMOTE_ADDR"] = _client_address(environ)
    if (prefix := settings.FORCE_SCRIPT_NAME) and f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
    return _django(environ, start_response)


def _client_address(environ: WSGIEnvironment) -> str:
    """Return the nearest address that is not one of our proxies.

    Those beyond it are whatever the client chose to say.
    """
    address = environ.get("REMOTE_ADDR", "")
    hops = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")
    with suppress(ValueError):
        while hops and any(ip_address(address) in network for network in settings.TRUSTED_PROXIES):
            address = str(ip_address(hops.pop().strip()))
    return address
