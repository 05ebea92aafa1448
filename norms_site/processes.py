"""Child processes that start again when they die, and never outlive their parent."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from django.conf import settings

from modelling.spaces.cache import cache_folder

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2
# Standard input is a pipe from the parent. However the parent ends, the pipe closes and this kills the child's group.
_LIFELINE = 'exec 3<&0 </dev/null; (trap "" TERM; read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-'


def child_environment() -> dict[str, str]:
    """Return the environment for a process that runs in the home, as gunicorn and Celery import from where they run."""
    return {
        # torch's threads spin while they wait for each other. With a core taken by the web server or another job,
        # that makes training many times slower.
        "OMP_WAIT_POLICY": "PASSIVE",
        **os.environ,
        "NORMSMITH_HOME": str(settings.HOME),
        "NORMSMITH_FILES": str(settings.MEDIA_ROOT),
        "NORMSMITH_CACHE": str(cache_folder()),
        "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),  # noqa: PTH100
        "CELERY_SKIP_CHECKS": "1",
        # macOS kills a forked child that touches its system libraries, unless told not to.
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    }


class Child:
    def __init__(self, name: str, command: list[str], grace_seconds: float) -> None:
        self.name, self._command, self.grace_seconds = name, command, grace_seconds
        self._start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def revive(self) -> None:
        if not self.is_alive and time.monotonic() - self._started > RESTART_SECONDS:
            logger.warning("The %s stopped with status %s, and is starting again.", self.name, self._process.returncode)
            self.end(seconds=0)
            self._start()

    def ask_to_stop(self) -> None:
        self._signal_group(signal.SIGTERM)

    def end(self, seconds: float) -> None:
        """Wait this long, then kill what is left of the process and its own children."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        self._signal_group(signal.SIGKILL)
        self._process.communicate()

    def _signal_group(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for a group of dead processes
            os.killpg(self._process.pid, number)

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _LIFELINE, "normsmith", *self._command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # only banners: logs go to standard error
            cwd=settings.HOME,
            env=child_environment(),
            # Not a session of its own: Linux shares the processor equally between sessions, however nice they are.
            process_group=0,
        )


@contextmanager
def stopping_together(children: Sequence[Child]) -> Iterator[None]:
    try:
        yield
    finally:
        for child in children:
            child.ask_to_stop()
        asked = time.monotonic()
        for child in children:
            child.end(max(asked + child.grace_seconds - time.monotonic(), 0))


def stop_request() -> threading.Event:
    """Set by Ctrl-C, by `kill` and by closing the terminal, unless that is ignored, as under nohup."""
    requested = threading.Event()
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    for number in (signal.SIGINT, signal.SIGTERM, *hang_up):
        signal.signal(number, lambda *_: requested.set())
    return requested


def keep_alive(children: Sequence[Child], until: threading.Event) -> None:
    while not until.is_set():
        for child in children:
            child.revive()
        time.sleep(0.1)
