"""Matches sessions to a project's exports, and turns what the files say into the design's own terms."""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.languages.translation import in_language_of
from annotation.models import OfflineExport, OfflineScreen
from annotation.models.raters import MAX_ATTENTION_CHECKS
from annotation.offline.contents import interface_texts, screens_of
from annotation.offline.sessions import Results, Session, Tool
from annotation.studies.attention import item_at
from annotation.studies.recruiters import is_id, usual_spelling
from annotation.wording import answer_label
from annotation.work.background import BackgroundQuestion, background_questions, parse_number
from annotation.work.background import Reply as BackgroundReply
from annotation.work.forms import MAX_LINES, MAX_TYPED_LENGTH
from annotation.work.tasks import Replies, Reply
from norms.formats.report import Outline, ReadError, Report, quoted
from norms.labels import MAX_LABEL_LENGTH, label_key
from norms.models import Project

_MAX_BACKGROUND_LENGTH = 500
_UNNAMED_QUESTION = "a question that the results do not name"
_SEVERAL_LISTS = (
    "Were given more than one list, and all their answers are kept. Before anyone else starts, put the lists in a "
    "randomizer that presents 1 of them, in Qualtrics’s survey flow"
)


@dataclass
class Visit:
    """A session that belongs to an export. A verifying screen's replies hold values of `Answer`."""

    export: OfflineExport
    session: Session
    outcome: str
    participant_id: str = ""
    background: dict[str, BackgroundReply] = field(default_factory=dict)
    screened_by: str = ""
    # The option that was chosen, or None, by the check's position. Both count from 0.
    attention: dict[int, int | None] = field(default_factory=dict)
    screens: dict[OfflineScreen, Replies] = field(default_factory=dict)

    @property
    def is_screened_out(self) -> bool:
        return self.outcome == "screened"

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.export.code} {self.session.key}".encode()).hexdigest()


class Visits(NamedTuple):
    visits: list[Visit]
    warnings: list[str]
    outline: Outline


class _UnknownReplyError(Exception):
    pass


def match_results(project: Project, results: Results) -> Visits:
    report = Report()
    exports = {export.code: export for export in project.offline_exports.select_related("study", "design")}
    by_code = defaultdict(list)
    for session in results.sessions:
        by_code[session.export_code.lower()].append(session)
    if not by_code.keys() & exports.keys():
        raise ReadError(
            f"These are not results of an export of “{project}”: their column normsmith_export holds "
            f"{quoted(next(iter(by_code)))}. Read them in the project that the study was exported from."
        )
    visits = []
    for code, sessions in by_code.items():
        if code in exports:
            visits += _Matcher(exports[code], report).visits(sessions)
        else:
            report.note_any(
                "Left out results that are of none of this project's exports", (each.place for each in sessions)
            )
    return Visits(visits, results.warnings + report.warnings, results.outline)


class _Matcher:
    def __init__(self, export: OfflineExport, report: Report) -> None:
        self.export, self.report = export, report
        design = export.design
        self.screens = {screen.number: screen for screen in screens_of(export)}
        self.questions = background_questions(design.background_questions)
        self.choices = design.its_task.choices(design)
        self.answer_labels = [answer_label(design, answer) for answer in self.choices]
        with in_language_of(design):
            texts = interface_texts(export.study, design)
            self.consent_labels = [texts["agree"], texts["decline"]]
            self.attention_labels = [item_at(position).options for position in range(MAX_ATTENTION_CHECKS)]

    def visits(self, sessions: list[Session]) -> list[Visit]:
        visits = []
        for session in sessions:
            try:
                visits.append(self._visit(session))
            except _UnknownReplyError as error:
                # Anyone can send a host a file, so one that is odd must not hold up the rest.
                if session.tool == Tool.JSPSYCH:
                    self.report.note("Left out results that this export cannot have written", session.place)
                    continue
                raise ReadError(
                    f"On {session.place}, {error}. If you reworded a choice in Qualtrics, export the responses with "
                    "numeric values; if you added or moved questions or rows, undo that."
                ) from None
        return visits

    def _visit(self, session: Session) -> Visit:
        visit = Visit(self.export, session, session.outcome)
        if session.consent is None:
            self.report.note("The survey lacks the export's consent question, so consent was taken as given elsewhere")
        elif visit.outcome not in ("declined", "screened", "withdrawn"):
            if not session.consent:
                self.report.note("Left out people who did not answer the consent question", session.place)
                return Visit(self.export, session, "")
            if _position(session, session.consent, self.consent_labels):
                visit.outcome = "declined"
        if visit.outcome in ("declined", "withdrawn"):
            return visit
        if is_id(session.participant_id):
            visit.participant_id = usual_spelling(session.participant_id, self.export.study)
        elif session.participant_id:
            self.report.note("Read without the ID, which is damaged or a placeholder", session.place)
        self._add_background(visit)
        if visit.is_screened_out and not visit.screened_by:
            visit.screened_by = _UNNAMED_QUESTION
        if not visit.is_screened_out:
            self._add_answers(visit)
            self._add_attention_checks(visit)
        return visit

    def _add_background(self, visit: Visit) -> None:
        """Screen the person. Qualtrics may have let through someone whose reply fails a rule, or who gave none."""
        session = visit.session
        has_gone_on = bool(session.screens or session.outcome == "finished")
        for number, question in enumerate(self.questions, start=1):
            if session.tool == Tool.QUALTRICS and number not in session.background:
                if question.has_rule:
                    self.report.note("The survey lacks a screening question, so nobody was screened by it")
                continue
            reply = self._background_reply(session, question, session.background.get(number, "").strip())
            if number == session.screened_by or ((reply != "" or has_gone_on) and not question.admits(reply)):
                if session.screens:
                    self.report.note("Answered, but gave no reply that passes the screening", session.place)
                visit.outcome, visit.screened_by, visit.background = "screened", question.text, {}
                return
            if reply != "":
                visit.background[question.text] = reply

    def _background_reply(self, session: Session, question: BackgroundQuestion, text: str) -> BackgroundReply:
        if text and question.choices and session.tool == Tool.QUALTRICS:
            return question.choices[_position(session, text, question.choices)]
        # Qualtrics takes any text for a number, such as "25 years".
        numbers = re.findall(r"-?\d+(?:[.,]\d+)?", text) if question.is_number else []
        number = parse_number(numbers[0]) if len(numbers) == 1 else None
        return text[:_MAX_BACKGROUND_LENGTH] if number is None else number

    def _add_attention_checks(self, visit: Visit) -> None:
        """Read the replies. A check that is blank was passed over if the person went on beyond it."""
        session = visit.session
        for position, words_before in enumerate(self.export.attention_checks):
            text = session.attention.get(position + 1)
            if text:
                visit.attention[position] = _position(session, text, self.attention_labels[position])
            elif text == "" and (visit.outcome == "finished" or len(visit.screens) > words_before):
                visit.attention[position] = None

    def _add_answers(self, visit: Visit) -> None:
        session = visit.session
        for number, given in session.screens.items():
            if number not in self.screens:
                raise _UnknownReplyError(f"there are answers to a question w{number}, which the export lacks")
            rows = self._votes(session, given) if self.choices else self._typed_rows(session, given)
            visit.screens[self.screens[number]] = Replies(
                rows, given.word_unknown or None, given.write_in[:MAX_LABEL_LENGTH], given.typing
            )
        if len({screen.list_number for screen in visit.screens}) > 1:
            self.report.note(_SEVERAL_LISTS, session.place)

    def _typed_rows(self, session: Session, given: Replies) -> dict[int, Reply]:
        rows = sorted(given.rows.items())
        if len(rows) > MAX_LINES or any(len(reply.text) > MAX_TYPED_LENGTH for _, reply in rows):
            heading = f"Cut to {MAX_LINES} answers of {MAX_TYPED_LENGTH:,} letters, the most that a list holds"
            self.report.note(heading, session.place)
        return {row: reply._replace(text=reply.text[:MAX_TYPED_LENGTH]) for row, reply in rows[:MAX_LINES]}

    def _votes(self, session: Session, given: Replies) -> dict[int, Reply]:
        answers = self.choices
        if session.tool == Tool.JSPSYCH and any(reply.text not in answers for reply in given.rows.values()):
            raise _UnknownReplyError
        labels = answers if session.tool == Tool.JSPSYCH else self.answer_labels
        return {
            row: reply._replace(text=answers[_position(session, reply.text, labels)])
            for row, reply in given.rows.items()
        }


def _position(session: Session, text: str, labels: Sequence[str]) -> int:
    """Return which choice a cell names, from 0. The consent cell says whether the file holds labels or numbers."""
    key = label_key(html.unescape(text))
    by_label = {label_key(label): position for position, label in enumerate(labels)}
    by_number = {str(position + 1): position for position in range(len(labels))}
    choices = by_label | by_number if (session.consent or "").isdecimal() else by_number | by_label
    if key not in choices:
        raise _UnknownReplyError(f"{quoted(text)} is not one of the choices")
    return choices[key]
