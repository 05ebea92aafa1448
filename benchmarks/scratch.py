import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.db import connection


@contextmanager
def scratch_site() -> Iterator[None]:
    """Sets Django up on a home and a database that are thrown away: SQLite, or one beside DATABASE_URL's."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(NORMSMITH_HOME=home, DJANGO_SETTINGS_MODULE="norms_site.settings")
        django.setup()
        name = f"{home}/benchmark.sqlite3" if connection.vendor == "sqlite" else f"normsmith_benchmark_{os.getpid()}"
        real_name, connection.settings_dict["TEST"]["NAME"] = connection.settings_dict["NAME"], name
        connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
        try:
            yield
        finally:
            connection.creation.destroy_test_db(real_name, verbosity=0)
