"""Long reads that see one moment of the database, and hold nobody up."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import connection, connections, transaction
from django.db.models.functions import Collate

from norms.progress import Progress, silent

_PAGE_CACHE_KIB = 12_000


@contextmanager
def snapshot_read(progress: Progress = silent) -> Iterator[Progress]:
    """Every query inside sees the same data, whatever others write meanwhile. Nothing may be written inside.

    A job stores its progress in the database, so this yields a `progress` that reports from another connection.
    """
    if connection.in_atomic_block:
        yield progress
        return
    with ThreadPoolExecutor(1) as outside, _read_transaction():
        try:
            yield lambda *args, **kwargs: outside.submit(progress, *args, **kwargs).result()
        finally:
            outside.submit(connections.close_all)


@contextmanager
def _read_transaction() -> Iterator[None]:
    database: Any = connections["default"]
    database.ensure_connection()
    with ExitStack() as stack:
        if database.vendor == "sqlite":
            # The site's usual transactions take the write lock at once, which would stop everyone's answers.
            usual, database.transaction_mode = database.transaction_mode, "DEFERRED"
            stack.callback(setattr, database, "transaction_mode", usual)
            # Room for a large project's features, which are looked up in no order.
            stack.callback(_set_page_cache, database, database.connection.execute("PRAGMA cache_size").fetchone()[0])
            _set_page_cache(database, -_PAGE_CACHE_KIB)
        stack.enter_context(transaction.atomic())
        if database.vendor == "postgresql":
            with database.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                # These cursors are read to their end, and compiling a query takes longer than it saves.
                cursor.execute("SET LOCAL cursor_tuple_fraction = 1; SET LOCAL jit = off")
        yield


def _set_page_cache(database: Any, size: int) -> None:
    if database.connection:
        database.connection.execute(f"PRAGMA cache_size = {size}")


def by_code_point(field: str) -> Collate:
    """The same order on every database and in every locale, which is also Python's."""
    return Collate(field, "BINARY" if connection.vendor == "sqlite" else "C")
