"""What `normsmith doctor` looks at. Each check returns what it found, or raises `UserError` with the way to mend it."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from modelling.models import Setup
from modelling.models.spaces import ProjectSpace
from modelling.spaces import DEFAULT_SPACE, ready_space
from modelling.spaces.cache import cache_folder
from norms import jobs
from norms.errors import UserError
from norms.models import JobState, Worker
from norms_site.celery import app
from norms_site.logs import hide_secrets
from norms_site.preparing import explaining_database_errors, needs_migrating

LEAST_FREE_BYTES = 2**30
LONGEST_IDLE_WAIT = timedelta(minutes=1)


@dataclass(frozen=True)
class Finding:
    part: str
    #: None where the check needs a database, and there is none to use.
    ok: bool | None
    text: str


def diagnose() -> Iterator[Finding]:
    database = _finding("database", _database)
    yield database
    yield _finding("broker", _broker)
    for part, check in {"worker": _worker, "vectors": _vectors, "models": _models}.items():
        yield _finding(part, check) if database.ok else Finding(part, None, "Not checked: mend the database first.")
    yield _finding("disk", _disk)
    yield _finding("address", _address)


def _finding(part: str, check: Callable[[], str]) -> Finding:
    try:
        with explaining_database_errors():
            return Finding(part, True, check())
    except UserError as error:
        return Finding(part, False, str(error))


def _database() -> str:
    if needs_migrating():
        state = "is from an earlier release" if MigrationRecorder(connection).has_table() else "is still empty"
        raise UserError(f"The database {state}: `normsmith serve`, or any other command, brings it up to date.")
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            if cursor.fetchone() != ("ok",):
                raise UserError("The SQLite file is damaged: restore a backup into a new home.")
    return f"{connection.display_name} answers, and {connection.settings_dict['NAME']} is up to date."


def _broker() -> str:
    if not settings.REDIS_URL:
        _check_writable(settings.BROKER_FOLDER)
        return f"Messages go through {settings.BROKER_FOLDER}."
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except (BrokerError, RedisError, ValueError) as error:
        raise UserError(
            f"Redis does not answer ({hide_secrets(str(error)).rstrip('.')}): start it, or correct REDIS_URL. "
            "Until then people can verify, but training and imports wait."
        ) from None
    return "Redis answers."


def _worker() -> str:
    if not Worker.any_alive():
        raise UserError("No worker is running: start `normsmith serve`, or on a server `normsmith worker`.")
    tables = [model.objects for model in jobs.job_models()]
    running = sum(table.filter(state=JobState.RUNNING).count() for table in tables)
    long_ago = timezone.now() - LONGEST_IDLE_WAIT
    if not running and any(table.filter(state=JobState.QUEUED, created_at__lt=long_ago).exists() for table in tables):
        raise UserError("Work is waiting, but the worker takes none: check its log, and that its REDIS_URL is right.")
    return f"A worker is running, with {running or 'no'} job{'' if running == 1 else 's'} in hand."


def _vectors() -> str:
    names = sorted(set(Setup.objects.values_list("space", flat=True)) or {DEFAULT_SPACE})
    stored = set(ProjectSpace.objects.exclude(folder="").values_list("name", flat=True))
    if missing := [name for name in names if name not in stored and ready_space(name) is None]:
        raise UserError(f"{missing[0]} is not ready on this machine: run `normsmith spaces prepare {missing[0]}`.")
    return f"Ready: {', '.join(names)}."


def _models() -> str:
    setups = Setup.objects.exclude(run=None)
    for project, weights in setups.values_list("project__name", "run__weights"):
        if not default_storage.exists(weights):
            raise UserError(
                f"The model of “{project}” is not in {settings.MEDIA_ROOT}: "
                "give every machine the same folder as NORMSMITH_FILES, or train again."
            )
    return "Every model in use has its file." if setups else "None has been trained yet."


def _disk() -> str:
    free = {}
    for folder in (settings.HOME, settings.MEDIA_ROOT, cache_folder(), Path(tempfile.gettempdir())):
        existing = next(place for place in (folder, *folder.parents) if place.exists())
        free[folder] = shutil.disk_usage(existing).free
        if free[folder] < LEAST_FREE_BYTES:
            raise UserError(f"Only {free[folder] // 2**20:,} MB are free for {folder}: make room for at least 1 GB.")
        _check_writable(existing)
    return f"{min(free.values()) / 2**30:,.0f} GB are free."


def _check_writable(folder: Path) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"Nothing can be written in {folder} ({error.strerror}): give it to this user.") from None


def _address() -> str:
    if settings.DEBUG:
        raise UserError("Error pages show the site’s inner workings to anyone: unset NORMSMITH_DEBUG.")
    if not settings.PUBLIC_URL:
        return "NORMSMITH_URL is not set, so the site is for this machine or a trusted network."
    if not settings.SESSION_COOKIE_SECURE:
        raise UserError("Passwords travel unencrypted: put a proxy with HTTPS in front, and change NORMSMITH_URL.")
    return f"People reach the site at {settings.PUBLIC_URL}{settings.FORCE_SCRIPT_NAME or ''}/."
