"""Starts the web server and the worker, alone or together."""

import os
import socket
import sys
import threading
import time
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.client import HTTPException

from django.conf import settings

from norms.errors import UserError
from norms_site.processes import Child, child_environment, keep_alive, stop_request, stopping_together
from norms_site.worker import maintenance, start_celery

EVERY_ADDRESS = ("0.0.0.0", "::")
DEFAULT_JOBS = 2


def local_url(host: str, port: int) -> str:
    loopback = {"0.0.0.0": "127.0.0.1", "::": "::1"}
    return f"http://{_address(loopback.get(host, host), port)}"


def check_port_is_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UserError(f"Cannot listen on {_address(host, port)} ({cause}): try another --port or --host.") from None


def run_site(host: str, port: int, processes: int, when_ready: Callable[[], None]) -> None:
    """Web server and worker, until Ctrl-C."""
    stop = stop_request()
    _allow_host(host)
    celery = start_celery(DEFAULT_JOBS)
    children = [Child("web server", web_command(host, port, processes), grace_seconds=4), celery]
    with stopping_together(children), maintenance(celery):
        if _becomes_healthy(local_url(host, port), children, stop):
            # In a thread, since a text browser or a slow desktop holds on to its caller.
            threading.Thread(target=when_ready, daemon=True).start()
        keep_alive(children, stop)


def run_worker(jobs: int) -> None:
    stop = stop_request()
    celery = start_celery(jobs)
    with stopping_together([celery]), maintenance(celery):
        keep_alive([celery], stop)


def become_web_server(host: str, port: int, processes: int) -> None:
    _allow_host(host)
    environment = child_environment()
    os.chdir(settings.HOME)
    os.execve(sys.executable, web_command(host, port, processes), environment)


def web_command(host: str, port: int, processes: int, application: str = "norms_site.wsgi") -> list[str]:
    # Threads, so that a long download holds up nobody else and is not taken for a hung process.
    options = [f"--workers={processes}", "--threads=8", "--preload", "--graceful-timeout=3", "--log-level=warning"]
    # By default a connection is closed after two seconds, just as a rater's next answer is sent on it.
    options += ["--keep-alive=75", "--no-control-socket"]
    return [sys.executable, "-m", "gunicorn", f"--bind={_address(host, port)}", *options, application]


def _allow_host(host: str) -> None:
    """Let the web server answer to the names under which `host` can be reached."""
    name = f"[{host}]" if ":" in host else host
    if host in EVERY_ADDRESS:
        name = "" if settings.PUBLIC_URL else "*"
    os.environ["NORMSMITH_HOSTS"] = f"{name} {os.environ.get('NORMSMITH_HOSTS', '')}"


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _becomes_healthy(url: str, children: Sequence[Child], stop: threading.Event) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while not stop.is_set():
        for child in children:
            if not child.is_alive:
                raise UserError(f"The {child.name} did not start: see its message above, or run `normsmith doctor`.")
        with suppress(OSError, HTTPException), direct.open(f"{url}/healthz", timeout=2):
            return True
        time.sleep(0.2)
    return False
