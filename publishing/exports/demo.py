"""What comes out of the sample project says that it is not data."""

from norms.formats.writers.table import Column, Table
from norms.models import Project

DEMO_WARNING = "This project started from a model-written demo. No people listed its features: do not use it as data."
_COLUMN = Column("sample_note", "string", DEMO_WARNING)


def marked(table: Table, project: Project) -> Table:
    return table.with_constant(_COLUMN, "model-written sample") if project.is_demo else table


def file_stem(project: Project) -> str:
    return f"{project.slug}-model-written" if project.is_demo and "model-written" not in project.slug else project.slug
