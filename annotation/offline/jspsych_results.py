"""The trials that `experiment/run.js` writes. They come from participants' browsers, so nothing in them is trusted."""

import json
import re
from typing import Any

from annotation.offline.sessions import Session, Tool
from annotation.work.tasks import Replies, Reply
from norms.formats.report import ReadError, Report
from norms.formats.surveys import EXPORT_COLUMN, typed_text

SESSION_COLUMN = "normsmith_session"
_WORD = re.compile(r"word ([0-9]{1,9})")
_CHECK = re.compile(r"attention ([0-9]{1,2})")
_WITHOUT_ANSWERS = ("practice", "withdrawal")
_OWN_TRIAL_TYPES = ("normsmith-screen", "normsmith-outcome")
_MOST_MILLISECONDS = 24 * 3600 * 1000


def add_trial(sessions: dict[tuple[Tool, str], Session], trial: dict[str, Any], place: str, report: Report) -> None:
    key, screen = _cell(trial, SESSION_COLUMN), _cell(trial, "screen").lower()
    from_the_host = not screen and _cell(trial, "trial_type").lower() not in _OWN_TRIAL_TYPES
    if from_the_host or screen in _WITHOUT_ANSWERS:
        return
    word, check = _WORD.fullmatch(screen), _CHECK.fullmatch(screen)
    if not key or not (word or check or screen in ("consent", "background", "end")):
        report.note(f"Left out rows whose “screen” or “{SESSION_COLUMN}” is not as the experiment wrote it", place)
        return
    new = Session(Tool.JSPSYCH, _cell(trial, EXPORT_COLUMN), key, place, _cell(trial, "participant"), consent="")
    session = sessions.setdefault((Tool.JSPSYCH, key), new)
    response = _response(trial.get("response"), place)
    if word:
        session.screens.setdefault(int(word[1]), _screen(response))
    elif check:
        session.attention.setdefault(int(check[1]), typed_text(response.get("choice")))
    elif screen == "consent":
        session.consent = "1" if response.get("agreed") is True else "2"
        session.participant_id = session.participant_id or typed_text(response.get("id")).strip()
    elif screen == "background":
        session.background = dict(enumerate(map(typed_text, _items(response, "background")), start=1))
    elif session.outcome != "withdrawn":
        session.outcome, session.seconds = typed_text(response.get("outcome")), _number(response.get("seconds"))
        session.screened_by = _number(response.get("screenedBy"))


def _cell(trial: dict[str, Any], name: str) -> str:
    """cognition.run writes a lone quote mark for an empty cell, and R writes NA."""
    value = trial.get(name)
    text = str(value) if type(value) is int else typed_text(value).strip()
    return "" if text in ('"', "NA", "null") else text


def _response(value: object, place: str) -> dict[str, Any]:
    try:
        response = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        response = None
    if not isinstance(response, dict):
        raise ReadError(f"The response on {place} is damaged or cut short; download the results again.")
    return response


def _screen(response: dict[str, Any]) -> Replies:
    rows = {
        reply["row"]: Reply(
            typed_text(reply.get("text")), _number(reply.get("milliseconds")), bool(reply.get("pasted"))
        )
        for reply in _items(response, "replies")
        if isinstance(reply, dict) and type(reply.get("row")) is int
    }
    answered = {row: reply for row, reply in rows.items() if reply.text.strip()}
    return Replies(answered, response.get("unknown") is True, typed_text(response.get("missing")).strip())


def _items(response: dict[str, Any], name: str) -> list[Any]:
    items = response.get(name)
    return items if isinstance(items, list) else []


def _number(value: Any) -> int | None:
    return round(value) if type(value) in (int, float) and 0 <= value <= _MOST_MILLISECONDS else None
