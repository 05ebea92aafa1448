"""The responses to a survey that `qualtrics.py` wrote. Qualtrics names a column by its question's ID and its row."""

import re
from collections.abc import Iterable, Iterator

from annotation.offline.sessions import Session, Tool
from annotation.work.tasks import Replies, Reply
from norms.formats.report import ReadError, Report
from norms.formats.surveys import EXPORT_COLUMN

ID_FIELD_COLUMN = "normsmith_id_field"
TYPED_ID_COLUMN = "typed_id"
_ROW = re.compile(r"w([0-9]{1,9})_([0-9]{1,4})(?:_text)?")
_UNKNOWN = re.compile(r"w([0-9]{1,9})unknown(?:_1)?")
_BACKGROUND = re.compile(r"background([0-9]{1,4})")
_ATTENTION = re.compile(r"list[0-9]{1,9}attention([0-9]{1,2})")
# Qualtrics can write this for a question that was seen and left unanswered.
_UNANSWERED = "-99"
# By label and by number: a preview, a test, spam, and a preview that is spam.
_NOT_REAL = {"survey preview", "survey test", "spam", "1", "2", "8", "9", "17"}


def read_responses(
    names: list[str], records: Iterable[tuple[str, dict[str, str]]], report: Report
) -> Iterator[Session]:
    if "responseid" not in names or not any(map(_ROW.fullmatch, names)):
        raise ReadError(
            "The table lacks the column ResponseId, or the answers in columns such as w1_1. In Qualtrics, export it "
            "again with all fields, and without “Use internal IDs in header”."
        )
    for place, record in records:
        cells = {name: cell for name, cell in record.items() if cell.strip() not in ("", _UNANSWERED)}
        key = cells.get("responseid", "").strip()
        if not key or key.startswith("{"):
            continue
        status, channel = (cells.get(name, "").strip().lower() for name in ("status", "distributionchannel"))
        if status in _NOT_REAL or channel in ("preview", "test"):
            report.note("Left out previews, tests and spam", place)
            continue
        session = Session(Tool.QUALTRICS, cells.get(EXPORT_COLUMN, "").strip(), key, place)
        from_link = cells.get(cells.get(ID_FIELD_COLUMN, "").strip().lower())
        session.participant_id = (from_link or cells.get(TYPED_ID_COLUMN, "")).strip()
        session.consent = cells.get("consent", "").strip() if "consent" in names else None
        session.outcome = "finished" if cells.get("finished", "").strip().lower() in ("1", "true") else ""
        duration = cells.get("duration (in seconds)", "").strip()
        session.seconds = int(duration) if re.fullmatch("[0-9]{1,8}", duration) else None
        for name, cell in cells.items():
            _add_cell(session, name, cell)
        yield session


def _add_cell(session: Session, name: str, cell: str) -> None:
    if row := _ROW.fullmatch(name):
        session.screens.setdefault(int(row[1]), Replies()).rows[int(row[2])] = Reply(cell)
    elif (unknown := _UNKNOWN.fullmatch(name)) and cell.strip() != "0":
        session.screens.setdefault(int(unknown[1]), Replies()).word_unknown = True
    elif check := _ATTENTION.fullmatch(name):
        session.attention[int(check[1])] = cell.strip()
    elif question := _BACKGROUND.fullmatch(name):
        session.background[int(question[1])] = cell.strip()
