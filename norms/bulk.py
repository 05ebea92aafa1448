"""Inserting rows by the hundred thousand, where making a model instance for each would take most of the time."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, models

_BATCH = 20_000
_SQLITE_CACHE_KIB = 200_000
_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Values go to the database as they are: JSON as text, and no field's default is applied."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    remaining = iter(rows)
    with connection.cursor() as cursor, connection.wrap_database_errors, _roomy_cache():
        while batch := list(islice(remaining, _BATCH)):
            if connection.vendor == "postgresql":
                cursor.copy_expert(f"COPY {target} FROM STDIN", io.StringIO("".join(map(_copy_line, batch))))
            else:
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", batch)


@contextmanager
def _roomy_cache() -> Iterator[None]:
    """SQLite's usual 2 MB cannot hold a large index, so each new row would cost a read and a write."""
    if connection.vendor != "sqlite":
        yield
        return
    database = connection.connection
    (usual,) = database.execute("PRAGMA cache_size").fetchone()
    database.execute(f"PRAGMA cache_size = -{_SQLITE_CACHE_KIB}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA cache_size = {usual}")


def _copy_line(row: Sequence[Any]) -> str:
    cells = [r"\N" if v is None else v.translate(_COPY_ESCAPES) if isinstance(v, str) else str(v) for v in row]
    return "\t".join(cells) + "\n"


def refresh_statistics(*changed: type[models.Model]) -> None:
    """PostgreSQL plans for the tables as it last saw them, which after a large import is far too small."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(connection.ops.quote_name(model._meta.db_table) for model in changed)}")
