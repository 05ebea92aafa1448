"""Runs long work exactly once, whatever happens to the broker or the worker.

A message only says "look at this row". A conditional UPDATE claims the row, so a message delivered twice does its work
once. Every later write names the attempt, so a worker that was given up for dead cannot overwrite its successor.
"""

import errno
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from celery import chain, signature
from django.apps import apps
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from norms.errors import UserError
from norms.models.jobs import ACTIVE_STATES, JOB_SILENCE, Job, JobState
from norms.progress import Progress, silent

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
HEARTBEAT_SECONDS = JOB_SILENCE.total_seconds() / 10
REPORT_SECONDS = 0.4
RESEND_AFTER = JOB_SILENCE / 4
DATABASE_LOST = (OperationalError, InterfaceError)

J = TypeVar("J", bound=Job)


class Stopped(BaseException):
    """The job was cancelled, or handed to another worker. No `except Exception` on the way may swallow it."""


class Attempt(Generic[J]):
    def __init__(self, job: J, listener: Progress = silent) -> None:
        self.job = job
        self._listener = listener
        self._last_report = ("", 0.0)

    def progress(self, stage: str, done: int, total: int, loss: float | None = None, **fields: Any) -> None:
        """A `Progress` that shows on the job's page, and stops the work once the job is cancelled."""
        self._listener(stage, done, total, loss)
        last_stage, last_time = self._last_report
        if stage != last_stage or time.monotonic() - last_time > REPORT_SECONDS:
            self._last_report = (stage, time.monotonic())
            with _despite_lost_database():
                self.save(stage=stage[:200], done=done, total=total, **fields)

    def save(self, **fields: Any) -> None:
        if not self.row().update(heartbeat=timezone.now(), **fields):
            raise Stopped

    @contextmanager
    def finishing(self, **fields: Any) -> Iterator[None]:
        """One transaction for the job's results and its end, so that both are stored or neither is."""
        with transaction.atomic():
            yield
            self.save(state=JobState.DONE, finished_at=timezone.now(), **fields)

    def row(self) -> QuerySet:
        return _row(self.job).filter(state=JobState.RUNNING, attempts=self.job.attempts)


def enqueue(job: Job) -> None:
    transaction.on_commit(lambda: _send(job))


def cancel(job: Job) -> bool:
    return _end(_row(job).filter(state__in=ACTIVE_STATES), JobState.CANCELLED)


def perform(job: Job, listener: Progress = silent) -> None:
    """Do the job in this process, unless it is already taken or must still wait."""
    if not _may_start(job) or not _claim(job):
        return
    attempt = Attempt(job, listener)
    try:
        with _beating(attempt):
            import_string(job.job_handler)(attempt)
    except Stopped:
        pass
    except SystemExit:
        _give_back(attempt)
        raise
    except DATABASE_LOST:
        # The job falls silent, and `requeue_silent` queues it again.
        logger.exception("%s lost its database", job)
        connection.close()
    except Exception as error:
        if not (cause := _plain_cause(error)):
            logger.exception("%s failed", job)
        _end(attempt.row(), JobState.FAILED, (cause or f"{type(error).__name__}: {error}").replace("\0", ""))


def perform_now(job: Job, listener: Progress = silent) -> None:
    """For the command line: do the job here, or wait for the worker that has it. Raises unless it ends well."""
    try:
        while job.is_active:
            if earlier := job.waits_for():
                perform_now(earlier, listener)
            perform(job, listener)
            job.refresh_from_db()
            if job.is_active:
                listener(job.stage, job.done, job.total)
                _requeue_silent(_row(job))
                time.sleep(1)
    except UserError as error:
        _end(_row(job).filter(state=JobState.QUEUED), JobState.FAILED, str(error))
        raise
    except KeyboardInterrupt:
        cancel(job)
        raise
    if job.state != JobState.DONE:
        raise UserError(job.error or "The work was cancelled.")


def resend_queued() -> None:
    """Send again the messages that may never have arrived."""
    for model in job_models():
        for job in model.objects.filter(state=JobState.QUEUED, heartbeat__lt=timezone.now() - RESEND_AFTER):
            if _row(job).filter(heartbeat=job.heartbeat).update(heartbeat=timezone.now()) and not _send(job):
                return


def requeue_silent() -> None:
    """Queue again the jobs whose worker died."""
    for model in job_models():
        _requeue_silent(model.objects.all())


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def _row(job: Job) -> QuerySet:
    return type(job).objects.filter(pk=job.pk)


def _end(rows: QuerySet, state: str, error: str = "") -> bool:
    return bool(rows.update(state=state, error=error, finished_at=timezone.now()))


def _plain_cause(error: Exception) -> str | None:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server’s disk is full, and nothing was changed: free some space, and try again."
    if isinstance(error, MemoryError):
        return "The worker ran out of memory, and nothing was changed: close other programs, or use a larger machine."
    return None


def _send(job: Job) -> bool:
    steps = [earlier, job] if (earlier := job.waits_for()) and earlier.is_active else [job]
    tasks = [signature("norms.tasks.perform_job", (step._meta.label, step.pk), immutable=True) for step in steps]
    try:
        chain(tasks).delay()
    except Exception as error:  # each transport has its own errors, and none of them may undo what is committed
        logger.warning("%s stays queued until the broker is back: %s", job, error)
        return False
    return True


def _may_start(job: Job) -> bool:
    """Whether what the job waits for is done. If that ended badly, the job ends the same way."""
    earlier = job.waits_for()
    if earlier is None:
        return True
    earlier.refresh_from_db()
    if earlier.state in (JobState.FAILED, JobState.CANCELLED):
        _end(_row(job).filter(state=JobState.QUEUED), earlier.state, earlier.error)
    return earlier.state == JobState.DONE


@transaction.atomic
def _claim(job: Job) -> bool:
    queued = _row(job).filter(state=JobState.QUEUED)
    claimed = queued.update(state=JobState.RUNNING, attempts=F("attempts") + 1, heartbeat=timezone.now())
    job.refresh_from_db()
    return bool(claimed)


def _give_back(attempt: Attempt) -> None:
    """The worker is being stopped on purpose, which does not count against the job."""
    with suppress(*DATABASE_LOST):
        connection.close()
        _requeue(attempt.row(), attempts=F("attempts") - 1)


def _requeue_silent(jobs: QuerySet) -> None:
    silent_jobs = jobs.filter(state=JobState.RUNNING, heartbeat__lt=timezone.now() - JOB_SILENCE)
    if not silent_jobs.exists():
        return
    error = f"The worker stopped during this work {MAX_ATTEMPTS} times. It may have run out of memory or disk space."
    with transaction.atomic():
        # A locked row belongs to a worker that is alive, and storing its results.
        dead = jobs.filter(pk__in=list(silent_jobs.select_for_update(skip_locked=True).values_list("pk", flat=True)))
        _end(dead.filter(attempts__gte=MAX_ATTEMPTS), JobState.FAILED, error)
        _requeue(dead.filter(attempts__lt=MAX_ATTEMPTS))


def _requeue(rows: QuerySet, **fields: Any) -> None:
    rows.update(state=JobState.QUEUED, stage="", done=0, total=0, heartbeat=timezone.now() - RESEND_AFTER, **fields)


@contextmanager
def _despite_lost_database() -> Iterator[None]:
    """A sign of life is not worth the work itself, which can outlast a restart of the database."""
    try:
        yield
    except DATABASE_LOST:
        if connection.in_atomic_block:
            raise
        connection.close()


@contextmanager
def _beating(attempt: Attempt) -> Iterator[None]:
    """Keeps the heartbeat going through steps that report no progress."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            with _despite_lost_database():
                attempt.row().update(heartbeat=timezone.now())
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
