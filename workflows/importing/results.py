"""Results become a study link's participants, with their votes or lists."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.languages.translation import in_language_of
from annotation.models import Assessment, OfflineExport, OfflineResult, OfflineScreen, Participation, Proposal, Rater
from annotation.offline.exporting import end_holds
from annotation.offline.matching import Visit, Visits
from annotation.rule import VERDICTS
from annotation.studies.attention import store_reply
from annotation.studies.enrolment import admit, count_declined, find_participation
from annotation.studies.recruiters import RecruiterIds
from annotation.work.leases import submit
from annotation.work.tasks import Replies, Submission
from norms.formats.report import Report, counted
from norms.history import record
from norms.models import JobState, Project
from norms.projects.actions import lock_project
from workflows.participants import withdraw_data

COUNTS = ("participants", "unfinished", "answers", "decided", "screened_out", "declined", "withdrawn", "already_read")


@transaction.atomic
def import_results(*, project: Project, results: Visits, sha256: str, by: User | None) -> dict[str, Any]:
    """Stores what has not been read before, all or none, and reports `COUNTS` and warnings."""
    lock_project(project)
    counts, notes = Counter[str](), Report()
    by_export = defaultdict(list)
    for visit in results.visits:
        by_export[visit.export].append(visit)
    for export, visits in by_export.items():
        own = _ExportResults(export, sha256, notes).store(visits)
        if own["participants"]:
            people = counted(own["participants"], "participant")
            record(project, by, f"read {counted(own['answers'], 'answer')} of {people} from the results of {export}")
        counts += own
    return {
        **{name: counts[name] for name in COUNTS},
        "is_new": counts.total() > counts["already_read"],
        "exports": [export.number for export in by_export],
        "warnings": results.warnings + notes.warnings,
    }


class _ExportResults:
    def __init__(self, export: OfflineExport, sha256: str, notes: Report) -> None:
        self.export, self.sha256, self.notes = export, sha256, notes
        self.counts, self.arrivals = Counter[str](), Counter[int]()
        self.earlier = {result.digest: result for result in export.results.all()}
        self.lists = defaultdict(list)
        for screen in export.screens.order_by("number"):
            self.lists[screen.list_number].append(screen)

    def store(self, visits: list[Visit]) -> Counter[str]:
        # Whatever stores someone's answers locks them first, and their words only afterwards.
        people = [(visit, admitted) for visit in visits if (admitted := self._admit(visit))]
        concepts = {screen.concept_id for visit, _ in people for screen in self._screens(visit)}
        task = self.export.design.its_task
        task.lock(concepts)
        decided = Proposal.objects.filter(concept__in=concepts, state__in=VERDICTS).values_list("pk", flat=True)
        decided_before = set(decided.all())
        submit(task, [each for visit, admitted in people for each in self._take_visit(visit, *admitted)])
        end_holds(self.export, self.arrivals)
        if people:
            Assessment.objects.filter(project=self.export.project_id, state=JobState.DONE).delete()
        self.counts["decided"] = len(set(decided.all()) - decided_before)
        return self.counts

    def _admit(self, visit: Visit) -> tuple[OfflineResult, Participation] | None:
        """Records who came. Gives nothing for someone who has no new answers to store."""
        study, place = self.export.study, visit.session.place
        result = self.earlier.get(visit.digest)
        if visit.outcome in ("declined", "withdrawn"):
            self._leave(visit, result)
            return None
        if result and not self._has_news(visit, result):
            self.counts["already_read"] += 1
            return None
        if not (visit.screens or visit.screened_by):
            self.notes.note("Left out people who answered no word", place)
            return None
        known = study.participations.filter(rater=result.rater_id).first() if result else None
        known = known or find_participation(study, visit.participant_id)
        if known and (known.rater.withdrawn or known.screened_by):
            self.notes.note("Left out people who had withdrawn or been screened out before", place)
            if result is None:  # so that they stay out once their ID has been deleted
                self._new_result(visit, None)
            return None
        if known and not result:
            self.notes.note("Took part again with the same ID, and are one person", place)
        details: dict[str, Any] = {"background": visit.background, "screened_by": visit.screened_by}
        participation = known or admit(
            study=study, design=self.export.design, ids=RecruiterIds(visit.participant_id), **details
        )
        rater = Rater.objects.select_for_update(no_key=True).get(pk=participation.rater_id)
        result = result or self._new_result(visit, rater)
        if visit.screened_by:
            self.counts["screened_out"] += 1
            return None
        return result, participation

    def _has_news(self, visit: Visit, result: OfflineResult) -> bool:
        if result.rater is None or result.rater.withdrawn or visit.screened_by:
            return False
        is_longer = any(screen.number not in result.screens for screen in visit.screens)
        return is_longer or (visit.outcome == "finished" and not result.is_finished)

    def _leave(self, visit: Visit, result: OfflineResult | None) -> None:
        """Someone may withdraw after a file with their first answers has been read."""
        if result is None:
            self._new_result(visit, None)
            if visit.outcome == "declined":
                count_declined(study=self.export.study)
        elif visit.outcome == "withdrawn" and result.rater and not result.rater.withdrawn:
            withdraw_data(rater=result.rater, by=None)
            self.notes.note("Withdrew, so their earlier answers are erased", visit.session.place)
        else:
            self.counts["already_read"] += 1
            return
        self.counts[visit.outcome] += 1

    def _new_result(self, visit: Visit, rater: Rater | None) -> OfflineResult:
        return self.export.results.create(
            digest=visit.digest, tool=visit.session.tool, rater=rater, file_sha256=self.sha256
        )

    def _screens(self, visit: Visit) -> dict[OfflineScreen, Replies]:
        """Qualtrics has no trace of a page that someone left blank, but whoever finished saw all of their list."""
        numbers = {screen.list_number for screen in visit.screens} if visit.outcome == "finished" else ()
        blank = (screen for number in numbers for screen in self.lists[number] if screen not in visit.screens)
        return visit.screens | {screen: Replies() for screen in blank}

    def _take_visit(self, visit: Visit, result: OfflineResult, participation: Participation) -> list[Submission]:
        export, rater, place = self.export, participation.rater, visit.session.place
        new = {screen: given for screen, given in self._screens(visit).items() if screen.number not in result.screens}
        submissions = export.design.its_task.take_exported(
            export, rater, new, lambda text: self.notes.note(text, place)
        )
        stored = sum(len(each.replies.rows) for each in submissions)
        if stored < sum(len(given.rows) for given in new.values()):
            self.notes.note("Had answered some of these before, and their earlier answers stand", place)
        answered = set(participation.attention_checks.values_list("position", flat=True))
        with in_language_of(export.design):
            for position in sorted(visit.attention.keys() - answered):
                store_reply(participation, position, visit.attention[position])
        self.arrivals.update(screen.number for screen in new)
        result.screens += [screen.number for screen in new]
        result.list_number, result.file_sha256 = next(iter(visit.screens)).list_number, self.sha256
        result.is_finished = visit.outcome == "finished"
        result.save()
        if result.is_finished:
            _finish(participation, visit.session.seconds)
        self.counts.update(participants=1, answers=stored, unfinished=not result.is_finished)
        return submissions


def _finish(participation: Participation, seconds: float | None) -> None:
    """The host's clock is not ours, so only the duration is taken from the file."""
    now = timezone.now()
    times = {"started_at": now - timedelta(seconds=seconds or 0), "finished_at": now}
    Participation.objects.filter(pk=participation.pk, finished_at=None).update(
        state=Participation.State.FINISHED, **times
    )
