"""The formats that a project can be exported in."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple

from annotation.exporting import norms
from annotation.exporting.options import ExportOptions
from norms.consistency import one_moment
from norms.errors import UserError
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.table import Column, Table
from norms.models import Project


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    table: Callable[[Project, ExportOptions], Table]


FORMATS = {
    "long": Format("Long table (CSV)", "One row for each concept and feature.", norms.long_table),
    "matrix": Format("Matrix (CSV)", "Concepts down, features across.", norms.matrix_table),
}


class Export(NamedTuple):
    filename: str
    content_type: str
    chunks: Generator[bytes, None, None]


def export_project(project: Project, format: str = "long", options: ExportOptions | None = None) -> Export:
    if format not in FORMATS:
        raise UserError(f"There is no format called “{format}”: choose one of {', '.join(FORMATS)}.")
    chosen = options or ExportOptions()

    def chunks() -> Generator[bytes, None, None]:
        with one_moment():
            table = FORMATS[format].table(project, chosen)
            if project.is_sample:
                table = table.with_constant(Column("sample_note", "string"), "model-written sample")
            yield from write_delimited(table, raw=chosen.raw)

    return Export(f"{project.slug}-{format}.csv", "text/csv; charset=utf-8", chunks())
