"""What each person did. The list for payment and the participants export both read it here."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Q, QuerySet

from annotation.models import Assignment, Participation, Rater, Recruiter, Study
from annotation.studies.places import at_work
from annotation.studies.recruiters import completion_code
from annotation.task_table import all_tasks
from annotation.work.tasks import Progress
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

    @property
    def own_code(self) -> str:
        """The completion code, where each person has a different one."""
        finished = [each for each in self.participations if each.finished_at and each.recruiter == Recruiter.MTURK]
        return _joined(map(completion_code, finished))


def participant_records(
    project: Project, raters: QuerySet[Rater], study: Study | None = None
) -> list[ParticipantRecord]:
    """With `study`, of what they did on that link. Check questions and the flags from them are of the whole person."""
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
