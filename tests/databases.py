"""The tests' database. Migrating takes seconds, so an empty SQLite one is kept until a migration changes."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.conf import settings
from django.db import connection

from tests.reference import ROOT
from tests.servers import home_environment


@pytest.fixture(scope="session")
def _empty_database(pytestconfig, tmp_path_factory):
    """Where it is kept, or will be."""
    sources = [*sorted(ROOT.glob("*/migrations/*.py")), ROOT / "constraints.txt"]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in sources)).hexdigest()
    cache = getattr(pytestconfig, "cache", None)  # absent under `-p no:cacheprovider`
    return (cache.mkdir("databases") if cache else tmp_path_factory.mktemp("databases")) / f"{digest[:16]}.sqlite3"


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb, django_db_createdb, django_db_modify_db_settings, _empty_database):
    if connection.vendor != "sqlite" or django_db_createdb or not _empty_database.exists():
        return django_db_keepdb
    shutil.copy(_empty_database, settings.DATABASES["default"]["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, glove, _empty_database):
    """Pages check words only once the default space is ready, so every test with a database starts with it ready."""
    name = connection.settings_dict["NAME"]
    was_made = connection.vendor == "sqlite" and name == connection.settings_dict["TEST"]["NAME"]
    if was_made and not _empty_database.exists():
        partial = _empty_database.with_suffix(f".{os.getpid()}")
        with closing(sqlite3.connect(name)) as database:
            database.execute("VACUUM INTO ?", [str(partial)])
        partial.replace(_empty_database)
    if connection.vendor == "postgresql":
        # A test's rows are never committed, so autovacuum would tell the planner that full tables are empty.
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f'ALTER TABLE "{table}" SET (autovacuum_enabled = false)')


@pytest.fixture(scope="session")
def migrated_home(django_db_setup, _empty_database):
    """Like `home_environment`, but where there is an empty database to copy, the home starts with it."""

    def make(home, **more):
        if _empty_database.exists():
            home.mkdir(parents=True, exist_ok=True)
            shutil.copy(_empty_database, home / "normsmith.sqlite3")
        return home_environment(home, **more)

    return make
