"""Participants as a table: under pseudonyms for anyone, or with the recruiters' IDs for an admin."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation.models import FeatureList, Participation, Study, Vote
from annotation.studies.payment import listed_for_payment
from annotation.studies.records import ParticipantRecord, participant_records
from norms.formats.writers.table import Column, Table, truth
from norms.models import Project

Cells = dict[Column, Callable[[ParticipantRecord], Any]]


def _utc(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else None


def _kind(record: ParticipantRecord) -> str:
    return "member" if record.rater.user_id else "imported" if record.rater.source_id else "participant"


_PUBLIC: Cells = {
    Column("rater", "string", "A pseudonym, as in the votes and the answers."): lambda r: r.rater.pseudonym,
    Column("rater_kind", "string", "member, participant (through a study link) or imported."): _kind,
    Column("links", "string", "The study links that they followed."): lambda r: r.links,
    Column("tasks", "string", "Those links’ tasks: list or verify."): lambda r: r.tasks,
    Column("recruiter", "string", "prolific, sona, connect, mturk or other."): lambda r: r.recruiter,
    Column("state", "string", "finished (any link), at work, idle or screened out."): lambda r: r.state,
    Column("duration_minutes", "number", "From consent to the end, over the links they finished."): lambda r: r.minutes,
    Column("words", "integer", "Words that they answered or listed for."): lambda r: r.words,
    Column("unknown_words", "integer", "Words that they said they did not know."): lambda r: r.unknown_words,
    Column("answers", "integer", "Their votes and listed lines."): lambda r: r.answers,
    Column("checks", "integer", "Check questions that they answered."): lambda r: r.checks,
    Column("checks_passed", "integer", "Those that they got right."): lambda r: r.checks_passed,
    Column("attention_checks", "integer", "Instructed and nonsensical items answered."): lambda r: r.attention_checks,
    Column("attention_checks_failed", "integer", "Those that they failed."): lambda r: r.attention_failed,
    Column("flags", "string", "Signs of poor data. They exclude nobody."): lambda r: "; ".join(r.flags),
    Column("excluded", "boolean", "Whether a researcher has excluded them."): lambda r: truth(r.rater.excluded),
    Column("exclusion_reason", "string", "Why."): lambda r: r.rater.exclusion_reason,
}
_PRIVATE: Cells = {
    Column("participant_id", "string", "The recruiter’s ID for them."): lambda r: r.participant_id,
    Column("submission_id", "string", "Its ID for their submission or assignment."): lambda r: r.submission_id,
    Column("recruiter_study_id", "string", "Its ID for the study."): lambda r: r.recruiter_study_id,
    Column("own_code", "string", "Their completion code, on Mechanical Turk."): lambda r: r.own_code,
    Column("started_at", "datetime", "When they consented, in UTC."): lambda r: _utc(r.started_at),
    Column("finished_at", "datetime", "When they finished, in UTC."): lambda r: _utc(r.finished_at),
}


def participant_table(project: Project) -> Table:
    theirs = {"rater": OuterRef("pk")}
    has_taken_part = (
        Exists(Participation.objects.filter(**theirs))
        | Exists(Vote.objects.filter(**theirs))
        | Exists(FeatureList.objects.filter(**theirs))
    )
    return _table(participant_records(project, project.raters.filter(has_taken_part, withdrawn=False)), _PUBLIC)


def private_table(project: Project, study: Study | None = None) -> Table:
    """Of one link, or of all. It has those who finished and then withdrew, since they are still owed."""
    if study:
        listed = listed_for_payment(study)
    else:
        owed = Q(rater__withdrawn=False) | Q(state=Participation.State.FINISHED)
        listed = Participation.objects.filter(owed, study__project=project)
    raters = project.raters.filter(pk__in=listed.values("rater"))
    return _table(participant_records(project, raters, study), _PUBLIC | _PRIVATE)


def _table(records: list[ParticipantRecord], cells: Cells) -> Table:
    questions = list(dict.fromkeys(question for record in records for question in record.rater.background))
    # Under a prefix, since a question may be worded like another column's name, or like a formula.
    columns = [*cells, *(Column(f"background: {question}", "string", "Their reply.") for question in questions)]
    rows = ([*(cell(record) for cell in cells.values()), *_replies(record, questions)] for record in records)
    return Table(columns, rows)


def _replies(record: ParticipantRecord, questions: list[str]) -> list[str]:
    return [str(record.rater.background.get(question, "")) for question in questions]
