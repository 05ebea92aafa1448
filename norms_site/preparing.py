"""Makes a home ready for use, so that every command works on one that has never been served, or was just upgraded."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from norms.errors import UserError
from norms.people.accounts import ensure_site_admin
from norms_site.logs import hide_secrets

OWN_APPS = {"annotation", "modelling", "norms", "norms_site", "publishing"}
_ADVISORY_LOCK = int.from_bytes(b"norms")


def prepare_home() -> None:
    with FileLock(settings.HOME / "prepare.lock"), explaining_database_errors(), _locked_across_machines():
        if needs_migrating():
            if sys.stderr.isatty():
                print("Setting up the database, which takes a few seconds.", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        ensure_site_admin()


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    known = {*loader.disk_migrations, *(old for new in loader.disk_migrations.values() for old in new.replaces)}
    if any(app in OWN_APPS for app, _ in set(loader.applied_migrations) - known):
        raise UserError("This database was written by a newer Normsmith, and was left as it is: install that release.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


@contextmanager
def explaining_database_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        cause = hide_secrets(str(error).partition("\n")[0])
        if connection.vendor == "sqlite":
            way_out = f"check {connection.settings_dict['NAME']} and its disk, or restore a backup into a new home"
        else:
            way_out = "check that PostgreSQL runs, and that DATABASE_URL names a database that this user owns"
        raise UserError(f"The database cannot be used ({cause}): {way_out}.") from None


def back_up_before_migrating(plan: list | None = None, **_: Any) -> None:
    """Copy an SQLite database.

    This listens to `pre_migrate`, so that `manage.py migrate` is as safe as any other start.
    """
    if connection.vendor != "sqlite" or not plan or not MigrationRecorder(connection).applied_migrations():
        return
    copy = settings.HOME / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    copy.parent.mkdir(exist_ok=True)
    partial = copy.with_suffix(".partial")
    try:
        with closing(sqlite3.connect(partial)) as target:
            connection.connection.backup(target)
    except sqlite3.Error as error:
        partial.unlink(missing_ok=True)
        raise UserError(f"The database was not upgraded, as it could not be copied first ({error}).") from None
    partial.rename(copy)
    print(f"Upgrading the database. A copy of it as it was is in {copy}", file=sys.stderr)


@contextmanager
def _locked_across_machines() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
