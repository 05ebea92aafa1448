"""One person's visit to an exported study, from the rows that jsPsych or Qualtrics wrote for it.

The rows come from participants' browsers, so nothing in them is trusted.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotation.models import OfflineResult
from annotation.studies.recruiters import is_id
from annotation.work.tasks import Replies, Reply
from norms.formats.answers import TypingCounts
from norms.formats.report import Outline, ReadError, Report, quoted
from norms.formats.surveys import EXPORT_COLUMN, typed_text
from norms.formats.vocabulary import NO, YES

SESSION_COLUMN = "normsmith_session"
RESPONSE_COLUMN = "responseid"
ID_FIELD_COLUMN = "normsmith_id_field"
TYPED_ID_COLUMN = "typed_id"
WITHDRAWAL_COLUMN = "withdrawal"
# With a word's place in its list after it. Qualtrics's newer layout puts `SCRIPT_PREFIX` before it.
TYPING_COLUMN, SCRIPT_PREFIX = "normsmith_typing_", "__js_"

Tool = OfflineResult.Tool


@dataclass
class Session:
    tool: Tool
    export_code: str
    key: str  # the tool's own name for the visit
    place: str  # where a message can point to
    participant_id: str = ""
    # The choice as the file has it: its label or its number. None where the survey has no such question.
    consent: str | None = None
    outcome: str = ""  # finished, declined, screened or withdrawn; empty for someone who left
    withdraws_at_end: bool = False  # they finished, and so are still owed
    seconds: float | None = None
    # Background questions, attention checks and screens all count from 1. A question that was left blank has an empty
    # reply, and one that the survey lacks has none.
    background: dict[int, str] = field(default_factory=dict)
    screened_by: int | None = None  # the number of a background question, where its reply was not kept
    attention: dict[int, str] = field(default_factory=dict)
    screens: dict[int, Replies] = field(default_factory=dict)

    @property
    def name(self) -> tuple[str, str]:
        return self.export_code.lower(), self.key


class Results(NamedTuple):
    sessions: list[Session]
    warnings: list[str]
    outline: Outline


# jsPsych: a row for each screen, as `experiment/run.js` writes it.

_WORD = re.compile(r"word ([0-9]{1,9})")
_CHECK = re.compile(r"attention ([0-9]{1,2})")
_WITHOUT_ANSWERS = ("practice", "withdrawal")
_OWN_TRIAL_TYPES = ("normsmith-screen", "normsmith-outcome")
_MOST_MILLISECONDS = 24 * 3600 * 1000


class Trial(NamedTuple):
    place: str
    row: dict[str, Any]

    @property
    def session_key(self) -> str:
        return self.cell(SESSION_COLUMN)

    def cell(self, name: str) -> str:
        """Return a cell's text. cognition.run writes a lone quote mark for an empty one, and R writes NA."""
        value = self.row.get(name)
        text = str(value) if type(value) is int else typed_text(value).strip()
        return "" if text in ('"', "NA", "null") else text


def read_trials(trials: list[Trial], report: Report) -> Session | None:
    """Read the trials of one session. Return None if all are the host's own, and raise ReadError if one is damaged."""
    session = None
    for trial in trials:
        screen = trial.cell("screen").lower()
        from_the_host = not screen and trial.cell("trial_type").lower() not in _OWN_TRIAL_TYPES
        if from_the_host or screen in _WITHOUT_ANSWERS:
            continue
        is_known = _WORD.fullmatch(screen) or _CHECK.fullmatch(screen) or screen in ("consent", "background", "end")
        if not (trial.session_key and is_known):
            heading = f"Left out rows whose “screen” or “{SESSION_COLUMN}” is not as the experiment wrote it"
            report.note(heading, trial.place)
            continue
        session = session or Session(
            Tool.JSPSYCH, trial.cell(EXPORT_COLUMN), trial.session_key, trial.place, consent=""
        )
        session.participant_id = session.participant_id or trial.cell("participant")
        _add_response(session, screen, _response(trial), trial.place)
    return session


def _add_response(session: Session, screen: str, response: dict[str, Any], place: str) -> None:
    if word := _WORD.fullmatch(screen):
        session.screens.setdefault(int(word[1]), _replies(response, place))
    elif check := _CHECK.fullmatch(screen):
        choice = response.get("choice")
        session.attention.setdefault(int(check[1]), str(_number(choice) or typed_text(choice)))
    elif screen == "consent":
        session.consent = "1" if response.get("agreed") is True else "2"
        session.participant_id = session.participant_id or typed_text(response.get("id")).strip()
    elif screen == "background":
        session.background |= enumerate(map(typed_text, _items(response, "background")), start=1)
    elif session.outcome != "withdrawn":
        session.outcome, session.seconds = typed_text(response.get("outcome")), _number(response.get("seconds"))
        session.screened_by = _number(response.get("screenedBy"))


def _damaged(place: str) -> ReadError:
    return ReadError(f"The response on {place} is damaged or cut short; download the results again.")


def _response(trial: Trial) -> dict[str, Any]:
    value = trial.row.get("response")
    try:
        response = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        response = None
    if not isinstance(response, dict):
        raise _damaged(trial.place)
    return response


def _replies(response: dict[str, Any], place: str) -> Replies:
    rows = {}
    for reply in _items(response, "replies"):
        # A program that has passed the file on may write the row 1 as 1.0, or as text.
        row = isinstance(reply, dict) and re.fullmatch(r"([1-9][0-9]{0,3})(\.0+)?", str(reply.get("row")))
        if not row:
            raise _damaged(place)
        text = reply.get("text")
        text = str(text) if type(text) in (int, float) else typed_text(text)
        if text.strip():
            rows[int(row[1])] = Reply(text, _number(reply.get("milliseconds")), bool(reply.get("pasted")))
    typing = TypingCounts.of(*(_number(response.get(name)) for name in ("milliseconds", "untypedAnswers", "tabLeaves")))
    return Replies(rows, response.get("unknown") is True, typed_text(response.get("missing")).strip(), typing)


def _items(response: dict[str, Any], name: str) -> list[Any]:
    items = response.get(name)
    return items if isinstance(items, list) else []


def _number(value: Any) -> int | None:
    return round(value) if type(value) in (int, float) and 0 <= value <= _MOST_MILLISECONDS else None


# Qualtrics: a row for each person. It names a column by its question's ID in `qualtrics.py`, and its row.

_ROW = re.compile(r"w([0-9]{1,9})_([0-9]{1,4})(?:_text)?")
_UNKNOWN = re.compile(r"w([0-9]{1,9})unknown(?:_1)?")
_BACKGROUND = re.compile(r"background([0-9]{1,4})")
_ATTENTION = re.compile(r"list[0-9]{1,9}attention([0-9]{1,2})")
# As `experiment/qualtrics.js` writes them: the word's question, and then the fields of `TypingCounts`.
_TYPING = re.compile(r"w([0-9]{1,9})((?: [0-9]{1,12}){1,3})")
# Qualtrics can write this for a question that was seen and left unanswered.
_UNANSWERED = "-99"
# By label and by number: a preview, a test, spam, and a preview that is spam.
_NOT_REAL = {"survey preview", "survey test", "spam", "1", "2", "8", "9", "17"}


def read_responses(
    names: list[str], records: Iterable[tuple[str, dict[str, str]]], report: Report
) -> Iterator[Session]:
    """Read the rows of a Qualtrics export. Only its first header is in the same language for every account."""
    if RESPONSE_COLUMN not in names or not any(map(_ROW.fullmatch, names)):
        raise ReadError(
            "The table lacks the column ResponseId, or the answers in columns such as w1_1. In Qualtrics, export it "
            "again with all fields, and without “Use internal IDs in header”."
        )
    questions = [int(found[1]) for found in map(_BACKGROUND.fullmatch, names) if found]
    checks = [int(found[1]) for found in map(_ATTENTION.fullmatch, names) if found]
    for place, record in records:
        cells = {name: cell for name, cell in record.items() if cell.strip() not in ("", _UNANSWERED)}
        key = cells.get(RESPONSE_COLUMN, "").strip()
        if not key or key.startswith("{"):
            continue
        status, channel = (cells.get(name, "").strip().lower() for name in ("status", "distributionchannel"))
        if status in _NOT_REAL or channel in ("preview", "test"):
            report.note("Left out previews, tests and spam", place)
            continue
        session = Session(Tool.QUALTRICS, cells.get(EXPORT_COLUMN, "").strip(), key, place)
        from_link = cells.get(cells.get(ID_FIELD_COLUMN, "").strip().lower(), "").strip()
        session.participant_id = from_link if is_id(from_link) else cells.get(TYPED_ID_COLUMN, from_link).strip()
        session.consent = cells.get("consent", "").strip() if "consent" in names else None
        session.outcome = "finished" if _has_finished(cells, place) else ""
        duration = re.fullmatch(r"([0-9]{1,8})([.,]0+)?", cells.get("duration (in seconds)", "").strip())
        session.seconds = int(duration[1]) if duration else None
        session.background, session.attention = dict.fromkeys(questions, ""), dict.fromkeys(checks, "")
        for name, cell in cells.items():
            _add_cell(session, name, cell)
        _add_typing(session, cells)
        yield session


def _has_finished(cells: dict[str, str], place: str) -> bool:
    """Read the column Finished, which is in the account's language, or else Progress, which is 100 for the same."""
    finished, progress = (cells.get(name, "").strip().lower() for name in ("finished", "progress"))
    if finished in YES | NO | {"1", "0"}:
        return finished in YES | {"1"}
    if not progress.isdecimal():
        raise ReadError(
            f"On {place}, the column Finished holds {quoted(finished)}, which does not say whether the person "
            "finished. In Qualtrics, export the responses again with all fields, and with numeric values."
        )
    return progress == "100"


def _add_typing(session: Session, cells: dict[str, str]) -> None:
    for name, cell in cells.items():
        found = name.removeprefix(SCRIPT_PREFIX).startswith(TYPING_COLUMN) and _TYPING.fullmatch(cell.strip())
        if found and (replies := session.screens.get(int(found[1]))):
            replies.typing = TypingCounts.of(*map(int, found[2].split()))


def _add_cell(session: Session, name: str, cell: str) -> None:
    is_ticked = cell.strip() != "0"
    if row := _ROW.fullmatch(name):
        session.screens.setdefault(int(row[1]), Replies()).rows[int(row[2])] = Reply(cell)
    elif (unknown := _UNKNOWN.fullmatch(name)) and is_ticked:
        session.screens.setdefault(int(unknown[1]), Replies()).word_unknown = True
    elif check := _ATTENTION.fullmatch(name):
        session.attention[int(check[1])] = session.attention[int(check[1])] or cell.strip()
    elif question := _BACKGROUND.fullmatch(name):
        session.background[int(question[1])] = cell.strip()
    elif name in (WITHDRAWAL_COLUMN, f"{WITHDRAWAL_COLUMN}_1"):
        session.withdraws_at_end = is_ticked
