"""The long table as an Excel workbook, with what its columns mean and whom to cite."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from norms.consistency import snapshot_read
from norms.errors import UserError
from norms.formats.writers.delimited import CHUNK_SIZE
from norms.formats.writers.table import Column, Row, Table
from norms.formats.writers.workbook import MAX_ROWS, write_workbook
from norms.models import Observation, Project
from publishing.exports.credits import DEMO_WARNING, answer_credits, marked, source_credits, word_lists
from publishing.exports.norms import long_table
from publishing.exports.options import ExportOptions
from publishing.exports.pairs import Pairs


def workbook(project: Project, options: ExportOptions) -> Iterator[bytes]:
    """A workbook cannot be sent before it is complete, so it is put together in a temporary file."""
    file = TemporaryFile()  # noqa: SIM115  (`_read_once` closes it)
    try:
        with snapshot_read():
            _check_size(project, options)
            norms = marked(long_table(project, options), project)
            codebook = _notes("column", "meaning", [(column.name, column.description) for column in norms.columns])
            write_workbook(
                {"norms": norms, "codebook": codebook, "about": _notes("about", "text", _about(project, options))}, file
            )
    except OSError as error:
        raise UserError(f"The workbook could not be put together ({error.strerror}): free some disk space.") from None
    return _read_once(file)


def _check_size(project: Project, options: ExportOptions) -> None:
    may_overflow = Observation.objects.filter(concept__project=project).count() > MAX_ROWS
    if may_overflow and sum(len(pairs) for _, pairs in Pairs(project, options)) > MAX_ROWS:
        raise UserError(f"These norms have more than the {MAX_ROWS:,} rows that Excel holds: export the long table.")


def _notes(name: str, text: str, rows: list[Row]) -> Table:
    return Table([Column(name, "string"), Column(text, "string")], rows)


def _about(project: Project, options: ExportOptions) -> list[Row]:
    facts = [("Project", project.name), ("Warning", DEMO_WARNING * project.is_demo)]
    facts += [("Cite as", project.citation), ("Terms", project.terms)]
    credits = source_credits(project, options)
    for credit in [*credits, *answer_credits(project)]:
        facts += [("Source", credit.source.name), ("Its SHA-256", credit.source.sha256)]
        facts += [("Its citation", citation) for citation in credit.citations]
        facts += [("Its terms", credit.source.terms), ("Before you pass it on", credit.notice)]
    for source in word_lists(project, credits):
        facts += [("Word list", source.name), ("Its SHA-256", source.sha256), ("Its citation", source.citation)]
    return [fact for fact in facts if fact[1]]


def _read_once(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, CHUNK_SIZE), b"")
