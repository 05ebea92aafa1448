"""A Celery worker, and the maintenance that goes with it.

The maintenance runs in the worker's parent, so that it goes on while Celery is busy, and so that Celery's pool never
forks from a process that holds a database connection in another thread.
"""

import logging
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.utils import timezone

from annotation.blocks.updating import continue_blocks
from annotation.coding.proposing import code_when_due
from annotation.tasks.verifying.rounds.actions import continue_rounds, resume_rounds, retrain_when_due
from annotation.words.planned import start_planned_rounds
from norms import jobs
from norms.models import Worker
from norms.models.jobs import WORKER_SILENCE
from norms_site.processes import Child

logger = logging.getLogger(__name__)

BEAT_SECONDS = 2
TIDY_SECONDS = 3600
# Raters' requests go before training when they share a machine. At 19, a job could starve while it holds a lock.
NICENESS = 10


def start_celery(concurrency: int) -> Child:
    options = [f"--concurrency={concurrency}", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    command = [sys.executable, "-m", "celery", "--quiet", "--app=norms_site.celery", "worker", *options]
    # Long enough to hand the work back, not to finish it: it is queued again.
    return Child("worker", ["nice", "-n", str(NICENESS), *command], grace_seconds=2)


class Heartbeat:
    """Tells the site that this worker is alive."""

    def __init__(self, celery: Child) -> None:
        self._celery = celery
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._steady_since = self._last = timezone.now()

    def beat(self) -> None:
        if self._celery.is_alive and not Worker.objects.filter(name=self._name).update(heartbeat=timezone.now()):
            Worker.objects.create(name=self._name, heartbeat=timezone.now())
        if timezone.now() - self._last > WORKER_SILENCE:
            self._steady_since = timezone.now()
        self._last = timezone.now()

    def requeue_silent_jobs(self) -> None:
        # Just after the database was away or locked, or the laptop slept, living jobs look silent too.
        if self._last - self._steady_since > WORKER_SILENCE > timezone.now() - self._last:
            jobs.requeue_silent()

    def sign_off(self) -> None:
        with suppress(*jobs.DATABASE_LOST):
            Worker.objects.filter(name=self._name).delete()


@contextmanager
def maintenance(celery: Child) -> Iterator[None]:
    heartbeat, ended = Heartbeat(celery), threading.Event()

    def repeat(seconds: float, *chores: Callable[[], None]) -> None:
        while not ended.is_set():
            for chore in chores:
                _try(chore)
            ended.wait(seconds)

    def beat() -> None:
        repeat(BEAT_SECONDS, heartbeat.beat)
        heartbeat.sign_off()

    # Threads of their own, so that a broker that hangs stops no heartbeat, and a locked database no Ctrl-C.
    beating = threading.Thread(target=beat, daemon=True)
    beating.start()
    chores = (
        heartbeat.requeue_silent_jobs,
        jobs.resend_queued,
        resume_rounds,
        retrain_when_due,
        continue_rounds,
        start_planned_rounds,
        continue_blocks,
        code_when_due,
    )
    threading.Thread(target=repeat, args=(BEAT_SECONDS, *chores), daemon=True).start()
    threading.Thread(target=repeat, args=(TIDY_SECONDS, _tidy), daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        beating.join(1)


def _try(chore: Callable[[], None]) -> None:
    try:
        chore()
    except jobs.DATABASE_LOST as error:
        logger.warning("The worker cannot use the database, and will try again: %s", str(error).partition("\n")[0])
        connection.close()
    except Exception:
        logger.exception("Maintenance failed, and will be tried again.")


def _tidy() -> None:
    SessionStore.clear_expired()
    Worker.objects.filter(heartbeat__lt=timezone.now() - timedelta(days=1)).delete()
    connection.close()
