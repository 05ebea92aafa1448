"""Starts the web server and the worker together, and stops them together."""

import os
import shlex
import signal
import socket
import sys
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress

from honcho.manager import SYSTEM_PRINTER_NAME, Manager
from honcho.printer import Message, Printer

from norms.errors import UserError

EVERY_ADDRESS = ("0.0.0.0", "::")


class _QuietPrinter(Printer):
    """Passes on what the web server and the worker say, without honcho's own news of process ids."""

    def write(self, message: Message) -> None:
        if message.name != SYSTEM_PRINTER_NAME:
            with suppress(OSError):  # the terminal has gone, and the children must still be stopped
                super().write(message)


def web_command(host: str, port: int, processes: int) -> list[str]:
    # Threads, so that a long download holds up nobody else and is not taken for a hung process.
    options = [f"--workers={processes}", "--threads=8", "--graceful-timeout=3", "--log-level=warning"]
    options.append("--no-control-socket")
    return [sys.executable, "-m", "gunicorn", f"--bind={_address(host, port)}", *options, "norms_site.wsgi"]


def local_url(host: str, port: int) -> str:
    return f"http://{_address('127.0.0.1' if host in EVERY_ADDRESS else host, port)}"


def check_port_is_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UserError(f"Cannot listen on {_address(host, port)} ({cause}): try another --port or --host.") from None


def allow_host(host: str) -> None:
    """Lets the web server answer to the names under which `host` can be reached."""
    names = ["*" if host in EVERY_ADDRESS else host, os.environ.get("NORMSMITH_HOSTS", "")]
    os.environ["NORMSMITH_HOSTS"] = ",".join(filter(None, names))


def launch(host: str, port: int, processes: int, when_ready: Callable[[], None]) -> int:
    """Runs until Ctrl-C, or until either part ends. Returns the exit status."""
    manager = Manager(_QuietPrinter(sys.stderr))
    worker = [sys.executable, "-m", "norms_site", "worker"]
    for name, command in {"web": web_command(host, port, processes), "worker": worker}.items():
        manager.add_process(name, f"exec {shlex.join(command)}", env=dict(os.environ))
    # honcho knows Ctrl-C and `kill`, but closing the terminal would leave its children behind.
    signal.signal(signal.SIGHUP, lambda *_: os.kill(os.getpid(), signal.SIGTERM))
    threading.Thread(target=_wait_until_healthy, args=(local_url(host, port), when_ready), daemon=True).start()
    manager.loop()
    return 0 if manager.returncode in (128 + signal.SIGINT, 128 + signal.SIGTERM) else manager.returncode or 1


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _wait_until_healthy(url: str, then: Callable[[], None]) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while True:
        with suppress(OSError), direct.open(f"{url}/healthz", timeout=5):
            break
        time.sleep(0.25)
    then()
