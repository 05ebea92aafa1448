"""CSV and tab-separated text, in UTF-8."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from functools import lru_cache

from norms.formats.cells import guard
from norms.formats.writers.table import Row, Table

CHUNK_SIZE = 2**16


def write_delimited(table: Table, *, separator: str = ",", raw: bool = False) -> Iterator[bytes]:
    """Yield the table as text. Unless `raw`, formulas are guarded and a byte-order mark names the encoding."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    if not raw:
        text.write(codecs.BOM_UTF8.decode())
    names = [column.name if raw else guard(column.name) for column in table.columns]
    # Programs find the separator from the header, so no other may stand bare in it.
    has_others = set("".join(names)) & set(";|\t")
    (csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL) if has_others else writer).writerow(names)
    for row in table.rows if raw else _guarded(table):
        writer.writerow(row)
        if text.tell() > CHUNK_SIZE:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def _guarded(table: Table) -> Iterable[Row]:
    typed = [index for index, column in enumerate(table.columns) if column.type == "string"]
    guarded = lru_cache(2**14)(guard)
    for row in map(list, table.rows):
        for index in typed:
            if row[index]:
                row[index] = guarded(row[index])
        yield row
