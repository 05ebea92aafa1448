"""Results become a study link's participants, with their votes or lists."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.languages.translation import in_language_of
from annotation.models import Assessment, OfflineExport, OfflineResult, OfflineScreen, Participation, Proposal, Rater
from annotation.offline.exporting import concepts_on, end_holds
from annotation.offline.matching import Visit, Visits
from annotation.rule import VERDICTS
from annotation.studies.attention import store_reply
from annotation.studies.enrolment import Person, admit, count_declined
from annotation.studies.recruiters import RecruiterIds
from annotation.work import standing
from annotation.work.background import screens_anyone
from annotation.work.leases import submit
from annotation.work.standing import Event
from annotation.work.tasks import Replies, Submission
from norms.formats.report import Report, counted
from norms.history import record
from norms.models import JobState, Project
from norms.projects.actions import lock_project
from workflows.participants import set_excluded, withdraw_data

COUNTS = ("participants", "unfinished", "answers", "decided", "screened_out", "declined", "withdrawn", "already_read")
SECOND_TRY_REASON = "Screened out in another session"


@transaction.atomic
def import_results(*, project: Project, results: Visits, sha256: str, by: User | None) -> dict[str, Any]:
    """Store what has not been read before, all or none, and report `COUNTS` and warnings."""
    lock_project(project)
    counts, notes = Counter[str](), Report()
    by_export = defaultdict(list)
    # Someone who fails the screening once is screened out, whichever of their sessions came first.
    for visit in sorted(results.visits, key=lambda visit: not visit.is_screened_out):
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
        concepts = concepts_on({screen for visit, _ in people for screen in self._screens(visit)})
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
        """Record who came. Return nothing for someone who has no new answers to store."""
        study, place = self.export.study, visit.session.place
        result = self.earlier.get(visit.digest)
        if visit.outcome in ("declined", "withdrawn"):
            self._leave(visit, result)
            return None
        if result and not self._has_news(visit, result):
            self.counts["already_read"] += 1
            return None
        if not (visit.screens or visit.is_screened_out):
            self.notes.note("Left out people who answered no word", place)
            return None
        person = Person.of(study, visit.participant_id)
        known = (study.participations.filter(rater=result.rater_id).first() if result else None) or person.on_link
        if known.rater.withdrawn if known else person.is_excluded and not person.rater:
            self.notes.note("Left out people whose data had been erased", place)
            return None
        details: dict[str, Any] = {"background": visit.background, "screened_by": visit.screened_by}
        participation = known or admit(
            study=study, design=self.export.design, ids=RecruiterIds(visit.participant_id), **details
        )
        rater = Rater.objects.select_for_update(no_key=True).get(pk=participation.rater_id)
        result = result or self._new_result(visit, rater)
        if visit.is_screened_out or participation.state == Participation.State.SCREENED_OUT:
            self._screen_out(visit, participation, is_counted=known is None)
            return None
        if visit.session.withdraws_at_end:
            standing.finish_elsewhere(participation, visit.session.seconds)
            withdraw_data(rater=rater, by=None, keep_id_for_pay=True)
            self.notes.note("Withdrew on the last page, so delete their responses on the host too", place)
            self.counts["withdrawn"] += 1
            return None
        if known and visit.digest not in self.earlier:
            self.notes.note("Took part again with the same ID, and are one person", place)
        return result, participation

    def _screen_out(self, visit: Visit, participation: Participation, is_counted: bool) -> None:
        """Take back what the person gained by passing the screening in another exported session."""
        rater, place = participation.rater, visit.session.place
        if not visit.is_screened_out:
            self.notes.note("Left out people who were screened out in another session", place)
        exported = rater.participations.filter(study__in=rater.offline_results.values("export__study"))
        screening = [
            each.pk
            for each in exported.select_related("design")
            if each == participation or (each.design and screens_anyone(each.design.background_questions))
        ]
        tries = rater.participations.filter(pk__in=screening)
        if visit.is_screened_out and standing.apply(Event.FAILS_SCREENING, tries, screened_by=visit.screened_by):
            if not rater.excluded:
                set_excluded(rater=rater, excluded=True, reason=SECOND_TRY_REASON, by=None)
            self.notes.note("Screened out, so their answers from another session no longer count", place)
            is_counted = True
        self.counts["screened_out"] += is_counted

    def _has_news(self, visit: Visit, result: OfflineResult) -> bool:
        participation = self.export.study.participations.filter(rater=result.rater_id, rater__withdrawn=False).first()
        if participation is None or participation.state == Participation.State.SCREENED_OUT:
            return False
        is_longer = any(screen.number not in result.screens for screen in visit.screens)
        finishes = visit.outcome == "finished" and standing.allows(participation, Event.FINISHES)
        return is_longer or finishes

    def _leave(self, visit: Visit, result: OfflineResult | None) -> None:
        """Count someone who declined or withdrew, and erase any answers of theirs that were read before."""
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
        """Return the screens that were seen. Whoever finished saw their whole list, blank pages too."""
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
        if visit.outcome == "finished":
            standing.finish_elsewhere(participation, visit.session.seconds)
            participation.refresh_from_db()
            result.is_finished = participation.state == Participation.State.FINISHED
            if not result.is_finished:
                self.notes.note("Were excluded before their last answers came, so are not listed as finished", place)
        result.file_sha256 = self.sha256
        result.save()
        self.counts.update(participants=1, answers=stored, unfinished=not result.is_finished)
        return submissions
