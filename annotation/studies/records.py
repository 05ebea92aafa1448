"""What each person did, and that as a table: under pseudonyms for anyone, or with the recruiters' IDs for an admin."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.models import Assignment, FeatureList, Participation, Rater, Study, Vote
from annotation.studies.links import at_work
from annotation.studies.payment import listed_for_payment
from annotation.task_table import all_tasks
from annotation.work.tasks import Progress
from norms.formats.writers.table import Column, Table, truth
from norms.models import Project

State = Participation.State
# Fewer unknown words than this say nothing about the person.
FEWEST_UNKNOWN = 3


@dataclass
class ParticipantRecord:
    rater: Rater
    participations: list[Participation] = field(default_factory=list)
    is_at_work: bool = False
    words: int = 0
    unknown_words: int = 0
    answers: int = 0
    checks: int = 0
    checks_passed: int = 0
    attention_checks: int = 0
    attention_failed: int = 0
    flags: list[str] = field(default_factory=list)

    def add(self, progress: Progress) -> None:
        self.words += progress.words
        self.answers += progress.answers
        self.flags += progress.flags
        self.checks += progress.checks
        self.checks_passed += progress.checks_passed

    @property
    def has_finished(self) -> bool:
        return self.finished_at is not None

    @property
    def state(self) -> str:
        if self.rater.withdrawn:
            return "finished, then withdrew" if self.has_finished else "withdrew"
        if self.has_finished:
            return "finished"
        if not self.participations:
            return ""
        if all(each.state == State.SCREENED_OUT for each in self.participations):
            return "screened out"
        if any(each.state == State.EXCLUDED for each in self.participations):
            return "stopped"
        return "at work" if self.is_at_work else "idle"

    @property
    def started_at(self) -> datetime | None:
        return min((each.started_at for each in self.participations), default=None)

    @property
    def finished_at(self) -> datetime | None:
        return max(filter(None, (each.finished_at for each in self.participations)), default=None)

    @property
    def minutes(self) -> float | None:
        durations = [each.minutes for each in self.participations if each.minutes is not None]
        return round(sum(durations), 1) if durations else None

    @property
    def links(self) -> str:
        return _joined(each.study.name for each in self.participations)

    @property
    def tasks(self) -> str:
        return _joined(each.study.task for each in self.participations)

    @property
    def recruiter(self) -> str:
        return _joined(each.recruiter for each in self.participations)

    @property
    def participant_id(self) -> str:
        return _joined(each.participant_id for each in self.participations)

    @property
    def submission_id(self) -> str:
        return _joined(each.submission_id for each in self.participations)

    @property
    def recruiter_study_id(self) -> str:
        return _joined(each.recruiter_study_id for each in self.participations)


def participant_records(
    project: Project, raters: QuerySet[Rater], study: Study | None = None
) -> list[ParticipantRecord]:
    """Return what each did, or with `study`, did on that link. Check questions and flags are of the whole person."""
    records = {rater.pk: ParticipantRecord(rater) for rater in raters.defer("consent_text").order_by("pk")}
    _add_participations(records, raters, study)
    for task in [study.its_task] if study else all_tasks():
        for pk, progress in task.progress(project, raters, study).items():
            if pk in records:
                records[pk].add(progress)
    unknown = Assignment.objects.filter(rater__in=raters, word_unknown=True, **({"study": study} if study else {}))
    for pk, count in unknown.values_list("rater").annotate(Count("pk")):
        if pk in records:
            records[pk].unknown_words = count
    for record in records.values():
        if record.unknown_words >= FEWEST_UNKNOWN and record.unknown_words > record.words:
            record.flags.append("did not know most words")
        if record.has_finished and not record.answers and not record.rater.withdrawn:
            record.flags.append("no answers")
    return list(records.values())


def _add_participations(records: dict[int, ParticipantRecord], raters: QuerySet[Rater], study: Study | None) -> None:
    theirs = Participation.objects.filter(rater__in=raters, **({"study": study} if study else {}))
    fails = Count("attention_checks", filter=Q(attention_checks__passed=False))
    counted = theirs.annotate(checks=Count("attention_checks"), fails=fails).defer("consent_text")
    unfinished = defaultdict(list)
    for participation in counted.prefetch_related("study").order_by("pk"):
        if record := records.get(participation.rater_id):
            participation.rater = record.rater
            record.participations.append(participation)
            record.attention_checks += participation.checks
            record.attention_failed += participation.fails
            if not participation.has_ended:
                unfinished[participation.study].append(record)
    for link, under_way in unfinished.items():
        working = set(at_work(link).values_list("rater", flat=True))
        for record in under_way:
            record.is_at_work |= record.rater.pk in working


def _joined(values: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, values)))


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
    Column("state", "string", "finished (any link), at work, idle, stopped or screened out."): lambda r: r.state,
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
    """Return the table of one link or of all, with those who finished and then withdrew, who are still owed."""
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
