"""Writing rows by the hundred thousand, without a model instance for each, and without keeping raters waiting."""

import io
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.db import IntegrityError, connection, models

Item = TypeVar("Item")

_BATCH, _FEW_ROWS = 20_000, 1000
# A writer that waits for SQLite's lock tries again every 100 ms at the longest, and there is no queue.
_SQLITE_RETRY_SECONDS = 0.1
_SHORT_WRITE_SECONDS, _MOST_DELETED = 0.3, 10_000
_SQLITE_CACHE_KIB = 200_000
_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert the values as they are: JSON as text, and no field's default is applied."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors, ExitStack() as stack:
        for batch in batches(rows, _BATCH):
            if connection.vendor == "postgresql":
                cursor.copy_expert(f"COPY {target} FROM STDIN", io.StringIO("".join(map(_copy_line, batch))))
                continue
            if len(batch) > _FEW_ROWS:
                stack.enter_context(_roomy_cache())
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", batch)


def insert_like(template: models.Model, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """As `insert_rows`, with the template's values in the other columns."""
    others = [field for field in template._meta.concrete_fields if not (field.primary_key or field.column in columns)]
    values = [_as_stored(field, getattr(template, field.attname)) for field in others]
    names = [*columns, *(str(field.column) for field in others)]
    insert_rows(type(template), names, ((*row, *values) for row in rows))


def _as_stored(field: models.Field, value: Any) -> Any:
    """PostgreSQL's driver would write JSON as an SQL literal, which COPY does not read."""
    is_json = isinstance(field, models.JSONField) and value is not None
    return json.dumps(value) if is_json else field.get_db_prep_save(value, connection)


def delete_rows(model: type[models.Model], ids: Sequence[int]) -> None:
    """Delete without cascading: the database refuses if a row still points at one of these."""
    for batch in batches(ids, _BATCH):
        table, marks = connection.ops.quote_name(model._meta.db_table), ", ".join(["%s"] * len(batch))
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table} WHERE id IN ({marks})", batch)


def id_batches(rows: models.QuerySet, size: int) -> Iterator[list[int]]:
    """The rows' ids in order, for one short transaction each, with a pause for other writers between them."""
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), size):
        if start:
            let_others_write()
        yield ids[start : start + size]


def delete_in_batches(rows: models.QuerySet, size: int) -> None:
    for ids in id_batches(rows, size):
        delete_rows(rows.model, ids)


def delete_gradually(rows: models.QuerySet) -> bool:
    """With all that cascades from them, in batches sized by how long the last took. False if others still need one."""
    size = 1
    while ids := list(rows.order_by().values_list("pk", flat=True)[:size]):
        start = time.monotonic()
        try:
            rows.model._base_manager.filter(pk__in=ids).delete()
        except IntegrityError:
            return False
        seconds = time.monotonic() - start
        size = min(2 * size, _MOST_DELETED, max(1, int(size * _SHORT_WRITE_SECONDS / max(seconds, 0.001))))
        if seconds > _SHORT_WRITE_SECONDS / 10:
            let_others_write()
    return True


def let_others_write() -> None:
    """Between two transactions of long work. SQLite has one writer, and would give it the lock again at once."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_SQLITE_RETRY_SECONDS)


@contextmanager
def _roomy_cache() -> Iterator[None]:
    """SQLite's usual 2 MB cannot hold a large index, so each new row would cost a read and a write."""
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
