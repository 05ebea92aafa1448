"""A table as lines of JSON, one array a row, in terms that do not depend on the database."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import connections, models
from django.db.models import Field, Model

_BATCH = 500
# JSON's own values suit these on every database, which saves converting most cells.
_PLAIN = (models.IntegerField, models.FloatField, models.BooleanField, models.CharField, models.TextField)


def dump_rows(model: type[Model], columns: list[str]) -> Iterator[bytes]:
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH)
    return (f"{encode(row)}\n".encode() for row in rows)


def _as_text(value: object) -> str:
    """Return the form that a field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def load_rows(model: type[Model], fields: list[Field], lines: Iterable[bytes]) -> Iterator[int]:
    """Insert the rows as they are, with no defaults and no signals. Yield the size of each batch."""
    database = connections["default"]
    names = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    insert = f"INSERT INTO {database.ops.quote_name(model._meta.db_table)} ({names}) VALUES "
    blanks = f"({', '.join(['%s'] * len(fields))})"
    converters = [(index, _converter(field)) for index, field in enumerate(fields) if not _is_plain(field)]
    rows = map(json.loads, lines)
    with database.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            for index, convert in converters:
                for row in batch:
                    row[index] = None if row[index] is None and fields[index].null else convert(row[index])
            cursor.execute(insert + ", ".join([blanks] * len(batch)), [cell for row in batch for cell in row])
            yield len(batch)


def _is_plain(field: Field) -> bool:
    return isinstance(getattr(field, "target_field", field), _PLAIN)


def _converter(field: Field) -> Callable[[Any], Any]:
    database = connections["default"]
    return lambda value: field.get_db_prep_value(field.to_python(value), database)
