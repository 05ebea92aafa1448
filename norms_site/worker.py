"""Keeps a Celery worker alive, tells the site that it is, and does the housekeeping.

This is a process of its own, so that it goes on while Celery is busy or dead, and so that Celery's pool never forks
from a process that holds a database connection in another thread.
"""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from annotation.actions.rounds import retrain_when_due
from norms import jobs
from norms.models import Worker

logger = logging.getLogger(__name__)

BEAT_SECONDS = 2
# Raters' requests go before training when they share a machine.
NICENESS = 10


def run_worker(concurrency: int) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    name = f"{socket.gethostname()}:{os.getpid()}"
    celery = _start_celery(concurrency)
    while not stopping.wait(BEAT_SECONDS):
        if celery.poll() is None:
            _keep_house(name)
        else:
            logger.warning("The worker stopped with status %s, and is being started again.", celery.returncode)
            celery = _start_celery(concurrency)
    # Work in hand is safe to drop: it is queued again at the next start.
    celery.send_signal(signal.SIGQUIT)
    with suppress(DatabaseError):
        Worker.objects.filter(name=name).delete()
    with suppress(subprocess.TimeoutExpired):
        celery.wait(3)
    celery.kill()


def _start_celery(concurrency: int) -> subprocess.Popen:
    options = [f"--concurrency={concurrency}", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    command = [sys.executable, "-m", "celery", "--quiet", "--app=norms_site.celery", "worker", *options]
    # macOS kills a forked child that touches its system libraries, unless told not to.
    environment = {**os.environ, "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES"}
    return subprocess.Popen(["nice", "-n", str(NICENESS), *command], env=environment)


def _keep_house(name: str) -> None:
    try:
        if not Worker.objects.filter(name=name).update(heartbeat=timezone.now()):
            Worker.objects.create(name=name, heartbeat=timezone.now())
        jobs.recover()
        retrain_when_due()
    except DatabaseError as error:
        logger.warning("The worker cannot reach the database, and will try again: %s", error)
        connection.close()
