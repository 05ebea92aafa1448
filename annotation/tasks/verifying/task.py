"""People judge whether proposed features are true of a word."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.http import Http404, QueryDict
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation import wording
from annotation.languages.translation import texts_version
from annotation.models import (
    Assessment,
    Assignment,
    Block,
    Design,
    OfflineExport,
    OfflineScreen,
    Proposal,
    Question,
    Rater,
    Reason,
    Stimulus,
    Study,
    Vote,
)
from annotation.models.designs import PRESETS
from annotation.rule import NO_ANSWERS, YES_ANSWERS, Answer, State, VoteStatus
from annotation.tasks.verifying import checks, exported, questions, recounts, unseen, views, write_ins
from annotation.tasks.verifying.demand import waiting_work
from annotation.tasks.verifying.forms import AnswerForm
from annotation.tasks.verifying.quality.raters import rater_rows
from annotation.tasks.verifying.rounds.workload import pace_of
from annotation.tasks.verifying.screens import screen_of
from annotation.tasks.verifying.statements import assignment_asking
from annotation.tasks.verifying.verdicts import lock_all, recount
from annotation.tasks.verifying.votes import store_votes
from annotation.work.tasks import ANY_WORK, Demand, Progress, Replies, Reply, Submission, Task, WaitingWord, Wish
from norms.errors import UserError
from norms.models import Concept, Entry, JobState, Origin, Project

_ANY_FEATURE = "[feature]"


class Verifying(Task):
    label = "Verifying proposed features"
    noun = "answer"
    template = "verifying/verify.html"
    design_page, work_page, add_work = "design", "rounds", "Start a round"
    picture_instructions = gettext_noop(
        "You will see a picture and some statements about it. Say whether each is true of that kind of thing in "
        "general, not only of the one in the picture. Go by what you know, and do not look anything up."
    )
    is_handed_in_whole = False

    def routes(self, prefix: str) -> list[URLPattern]:
        return [
            path("verify/write-in/", views.write_in, name=f"{prefix}verify-write-in"),
            path("verify/features/", views.feature_wordings, name=f"{prefix}verify-features"),
            path("practice/", views.practice, name=f"{prefix}verify-practice"),
        ]

    def page_version(self, design: Design) -> int:
        """A screen brings its own instructions and answers, so only the page's strings need it loaded again."""
        return texts_version(design)

    def has_practice(self, design: Design) -> bool:
        return bool(design.practice.strip())

    def choices(self, design: Design) -> Sequence[Answer]:
        return design.answers

    def heading(self, design: Design, concept: Concept) -> str:
        return wording.heading(design, concept)

    def definition(self, design: Design, concept: Concept) -> str:
        return concept.definition if wording.shows_definitions(design) else ""

    def previews(self, design: Design, concepts: Sequence[Concept]) -> list[str]:
        first = Subquery(_open_pairs().order_by("pk").values("feature__wording")[:1])
        features = dict(Concept.objects.filter(pk__in=[each.pk for each in concepts]).values_list("pk", first))
        return [wording.statement(design, each, features[each.pk] or _ANY_FEATURE) for each in concepts]

    def screen(self, assignment: Assignment, design: Design) -> dict[str, Any]:
        return screen_of(assignment, design)

    def notices(self, design: Design) -> list[tuple[str, str, str]]:
        if design.show_scores or design.answers_needed == 1:
            fault = "one answer decides each pair" if design.answers_needed == 1 else "people see the model’s scores"
            return [(f"At present {fault}.", "design", "Use the blind study design")]
        if design.check_every and not design.project.proposals.filter(state=State.CHECK, expected=False).exists():
            fault = "No false check questions are approved yet, so someone who always says yes would pass."
            return [(fault, "checks", "Approve some")]
        return []

    def changes_for_link(self, design: Design) -> dict[str, Any]:
        """Make a design that shows the scores blind. What the lab has set to something of its own stays."""
        if not design.show_scores:
            return {}
        review, blind = PRESETS["Lab review"], PRESETS["Blind study"]
        changes = {name: blind[name] for name in review if getattr(design, name) == review[name]}
        if "answers_needed" in changes:
            changes["answers_at_most"] = max(design.answers_at_most, blind["answers_at_most"])
        return changes

    def prepare_link(self, design: Design, by: User) -> None:
        if design.check_every and not design.project.proposals.filter(reason=Reason.CHECK).exists():
            with suppress(UserError):  # the project has no listed concept to draw them from
                checks.draw_checks(project=design.project, by=by)

    def open_words(self, design: Design) -> QuerySet[Concept]:
        return Concept.objects.filter(Exists(_open_pairs()), project=design.project_id, withdrawn=False)

    def has_work(self, design: Design, study: Study | None, rater: Rater | None, wish: Wish = ANY_WORK) -> bool:
        if not wish.feature and Block.objects.filter(project=design.project_id).about_to_ask().exists():
            return True  # so that no participant is sent home between two rounds
        if rater:
            return bool(questions.unseen_by(rater, design, wish, unseen.OPEN, feature=wish.feature).first(1))
        still_open = exported.showable(Proposal.objects.filter(state=State.OPEN), design)
        return (still_open.filter(feature=wish.feature) if wish.feature else still_open).exists()

    def demand(self, study: Study) -> Demand:
        # A link that is still to be made is budgeted under the design that it will get.
        design, proposals = study.design, study.project.proposals
        changes = {} if study.pk else self.changes_for_link(design)
        people, answers = waiting_work(study.project, changes)
        pace = pace_of(study.project)
        has_checks = proposals.filter(state=State.CHECK).exists() or (not study.pk and _has_listed_concepts(design))
        check_every = changes.get("check_every", design.check_every) if has_checks else 0
        return Demand(people, answers, pace.seconds, pace.is_measured, check_every)

    def claim(self, assignment: Assignment, wish: Wish, taken: int) -> bool:
        assert assignment.design
        return questions.claim_questions(assignment, assignment.design, wish, taken)

    def show(self, assignment: Assignment) -> None:
        assert assignment.design
        questions.ask_again(assignment, assignment.design)

    def unfinished(self, rater: Rater) -> Q:
        return Q(pk__in=rater.questions.filter(state=Question.State.HELD).values("assignment"))

    def answered(self) -> Q:
        return Q(Exists(Question.objects.filter(assignment=OuterRef("pk"), state=Question.State.ANSWERED)))

    def suitable(self, rater: Rater, design: Design, wish: Wish) -> Q:
        if wish.by_feature:
            of_kind = Q(feature=wish.feature) if wish.feature else Q(feature__isnull=False)
        elif rater.link:  # a participant gets a screen about one feature only where a block planned it
            of_kind = Q()
        else:
            planned = rater.questions.filter(state=Question.State.HELD, proposal__screen__by_feature=True)
            of_kind = Q(feature=None) | Q(pk__in=planned.values("assignment"))
        # A screen from an earlier design may have words with no picture.
        return of_kind & Q(design=design) if design.stimulus == Stimulus.PICTURE else of_kind

    def release(self, assignments: QuerySet[Assignment]) -> None:
        questions.free_questions(Question.objects.filter(assignment__in=assignments), Question.State.LAPSED)

    def design_changed(self, design: Design, fields: Collection[str]) -> None:
        if {"answers_needed", "answers_at_most"}.intersection(fields):
            recounts.apply_rule(design.project)

    def read_answer(self, rater: Rater, sent: QueryDict) -> tuple[Assignment, Replies]:
        given = AnswerForm(sent).checked()
        if (assignment := assignment_asking(given["question"], rater.pk)) is None:
            raise Http404
        reply = Reply(given["answer"], given["milliseconds"], token=given["token"])
        return assignment, Replies({given["question"]: reply})

    def store(self, submissions: Sequence[Submission]) -> None:
        store_votes(submissions)

    def progress(self, project: Project, raters: QuerySet[Rater], study: Study | None) -> dict[int, Progress]:
        """Check questions, and the flags from them, are of the whole person."""
        votes = Vote.objects.in_force().filter(rater__in=raters).exclude(status=VoteStatus.WORD_UNKNOWN)
        if study:
            same = {"rater": OuterRef("rater"), "proposal": OuterRef("proposal"), "state": Question.State.ANSWERED}
            other_links = project.studies.exclude(pk=study.pk)
            votes = votes.exclude(Exists(Question.objects.filter(**same, assignment__study__in=other_links)))
        counts = votes.values_list("rater").annotate(Count("proposal__concept", distinct=True), Count("pk"))
        found = {pk: Progress(words, answers) for pk, words, answers in counts}
        for row in rater_rows(project, pk__in=raters):
            own = found.get(row["id"], Progress())
            found[row["id"]] = own._replace(flags=row["flags"], checks=row["checks"], checks_passed=row["passed"])
        return found

    @contextmanager
    def recounting(self, rater: Rater) -> Iterator[None]:
        _lock_pairs_of(rater)
        yield
        recounts.recount_votes_of(rater)
        Assessment.objects.filter(project=rater.project_id, state=JobState.DONE).delete()

    @contextmanager
    def erasing(self, rater: Rater) -> Iterator[None]:
        """A pair that only they had written in goes too, and so does its feature."""
        touched = _lock_pairs_of(rater)
        written_in = list(touched.filter(reason=Reason.WRITE_IN, votes__rater=rater).distinct())
        for text in rater.write_ins.values_list("text", flat=True):
            write_ins.remove_from_history(rater.project, text)
        yield
        recount(touched)
        for proposal in written_in:
            write_ins.discard(proposal, rater)

    def free_words(self, design: Design, study: Study) -> list[WaitingWord]:
        return exported.free_words(design)

    def check_words(self, design: Design) -> list[WaitingWord]:
        return exported.check_words(design)

    def is_shuffled(self, design: Design) -> bool:
        return design.shuffle

    def introduction(self, design: Design) -> dict[str, Any]:
        practice = [
            {
                "statement": item.statement,
                "accepted": YES_ANSWERS if item.is_true else NO_ANSWERS,
                "feedback": f"{_('This is true.') if item.is_true else _('This is false.')} {item.explanation}".strip(),
            }
            for item in wording.practice_items(design.practice)
        ]
        return {"examples": [], "practice": practice}

    def lock(self, concept_ids: Collection[int]) -> None:
        lock_all(Proposal.objects.filter(concept__in=concept_ids))

    def hold(self, export: OfflineExport, screens: Sequence[tuple[OfflineScreen, WaitingWord]]) -> None:
        exported.hold(export, screens)

    def end_holds(self, export: OfflineExport, people: Counter[int]) -> None:
        exported.end_holds(export, people)

    def still_held(self, export: OfflineExport) -> tuple[int, str]:
        return exported.holding(export).filter(proposal__state=State.OPEN).count(), "pair"

    def take_exported(
        self, export: OfflineExport, rater: Rater, screens: dict[OfflineScreen, Replies], note: Callable[[str], None]
    ) -> list[Submission]:
        return exported.take_screens(export, rater, screens)


def _has_listed_concepts(design: Design) -> bool:
    return Entry.objects.filter(concept__project=design.project_id, origin=Origin.LISTED).exists()


def _open_pairs() -> QuerySet[Proposal]:
    return Proposal.objects.filter(concept=OuterRef("pk"), state__in=[State.OPEN, State.CHECK])


def _lock_pairs_of(rater: Rater) -> QuerySet[Proposal]:
    theirs = rater.questions.values("proposal").union(rater.votes.values("proposal"))
    return Proposal.objects.filter(pk__in=lock_all(Proposal.objects.filter(pk__in=theirs)))
