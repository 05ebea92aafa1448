"""One person's visit to an exported study, as a results file tells it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.models import OfflineResult
from annotation.work.tasks import Replies
from norms.formats.report import Outline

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
    seconds: float | None = None
    # Background questions, attention checks and screens all count from 1.
    background: dict[int, str] = field(default_factory=dict)
    screened_by: int | None = None  # the number of a background question, where its reply was not kept
    attention: dict[int, str] = field(default_factory=dict)
    screens: dict[int, Replies] = field(default_factory=dict)


class Results(NamedTuple):
    sessions: list[Session]
    warnings: list[str]
    outline: Outline
