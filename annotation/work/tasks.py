"""What a task must say and do. The rest is shared: leases, the page, study links, exports, exclusion and erasure.

A new task is a folder with a subclass of `Task`, and a line in the setting TASKS.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.utils import timezone

from annotation import wording
from annotation.models import Assignment, Design, OfflineExport, OfflineScreen, Rater, Stimulus, Study
from annotation.pictures.showing import has_picture, pictures_for
from annotation.rule import Answer
from annotation.work.forms import LinesForm
from norms.formats.answers import TypingCounts
from norms.labels import named_sense
from norms.models import Concept, Project


class Reply(NamedTuple):
    text: str
    milliseconds: int | None = None
    pasted: bool = False
    # Made by the browser for each answer, so that one sent twice is stored once.
    token: UUID | None = None


@dataclass
class Replies:
    """What someone gave for one word."""

    rows: dict[int, Reply] = field(default_factory=dict)  # by question, or by line
    word_unknown: bool | None = None  # None where they did not say
    write_in: str = ""
    typing: TypingCounts = field(default_factory=TypingCounts)


class Submission(NamedTuple):
    assignment: Assignment
    replies: Replies
    design_id: int | None  # the version that the person was shown, which need not be the latest


@dataclass(frozen=True)
class Wish:
    """What a page asks for. It already shows the assignments in `have`. Only a researcher can give the rest."""

    have: Collection[int] = ()
    by_feature: bool = False
    feature: int | None = None


ANY_WORK = Wish()


class Demand(NamedTuple):
    """All the work that waits, whether anyone holds it or not."""

    # For each screen, the different people that it needs, and the most if they disagree.
    people: list[tuple[int, int]]
    answers: int
    seconds: float  # for each answer
    is_measured: bool
    check_every: int = 0  # one word in so many is of check questions


class WaitingWord(NamedTuple):
    """The work for one screen. If that is about a `feature`, `concept` is only the first of its words."""

    concept: int
    places: int  # how many more people it needs
    questions: Mapping[int, int] = {}  # the same for each of its questions, by id
    feature: int | None = None
    other_concepts: Collection[int] = ()

    @property
    def concepts(self) -> set[int]:
        return {self.concept, *self.other_concepts}


class Progress(NamedTuple):
    """What one person has done."""

    words: int = 0
    answers: int = 0
    flags: Sequence[str] = ()
    checks: int = 0
    checks_passed: int = 0


class LostRaceError(Exception):
    """Someone else took the chosen work first. The lease loop tries again."""


class Task(ABC):
    label: ClassVar[str]
    noun: ClassVar[str]  # for what a person gives, such as "list"
    template: ClassVar[str]  # it extends "work/task.html"
    # The names of the routes at which an admin sets the task up and adds work, and what the latter's link says.
    design_page: ClassVar[str]
    work_page: ClassVar[str]
    add_work: ClassVar[str]
    default_design: ClassVar[dict[str, Any]] = {}  # where it differs from the fields' defaults
    picture_instructions: ClassVar[str] = ""
    can_be_directed: ClassVar[bool] = False  # whether a link can have a target precision
    # Whether one submission finishes an assignment.
    is_handed_in_whole: ClassVar[bool] = True

    def __init__(self, name: str) -> None:
        self.name = name

    # What people see.

    def routes(self, prefix: str) -> list[URLPattern]:
        """Return the task's own pages for those who answer. Their names begin with `prefix`."""
        return []

    def page_context(self, rater: Rater, design: Design) -> dict[str, Any]:
        return {}

    def page_version(self, design: Design) -> int:
        """Return a number that changes with whatever the page itself holds, so that it is loaded again."""
        return design.pk

    def has_practice(self, design: Design) -> bool:
        """Say whether participants first go to the route "<name>-practice"."""
        return False

    def choices(self, design: Design) -> Sequence[Answer]:
        """Return the answers that a question offers, or none where people type theirs."""
        return ()

    def heading(self, design: Design, concept: Concept) -> str:
        return wording.title(design, concept)

    def definition(self, design: Design, concept: Concept) -> str:
        """Return a definition only for a homonym whose sense has no name, since it gives features away."""
        is_needed = concept.sense and not named_sense(concept.sense)
        return concept.definition if is_needed and wording.shows_definitions(design) else ""

    def guidance(self, design: Design, kind: str) -> dict[str, Any]:
        """Return what a screen adds to the instructions for a word of this kind, as plain data."""
        return {}

    def previews(self, design: Design, concepts: Sequence[Concept]) -> list[str]:
        """Return the first thing that people will read about each word."""
        return [self.heading(design, concept) for concept in concepts]

    def screen(self, assignment: Assignment, design: Design) -> dict[str, Any]:
        """Return what the page needs to show the assignment, besides what every task's screen holds."""
        assert assignment.concept
        concept = assignment.concept
        return {"definition": self.definition(design, concept), **self.guidance(design, concept.kind)}

    def notices(self, design: Design) -> list[tuple[str, str, str]]:
        """Return what an admin should mend before people come: a sentence, a route's name, and its link's text."""
        return []

    def changes_for_link(self, design: Design) -> dict[str, Any]:
        """Return the fields that must change before strangers answer under this design."""
        return {}

    def prepare_link(self, design: Design, by: User) -> None:
        """Set up whatever else a link that is being opened needs."""

    # Handing out work.

    @abstractmethod
    def open_words(self, design: Design) -> QuerySet[Concept]:
        """Return the words that a link would show now."""

    @abstractmethod
    def has_work(self, design: Design, study: Study | None, rater: Rater | None, wish: Wish = ANY_WORK) -> bool:
        """Say whether anything waits that this person, or anyone, could be given. Others may hold it just now."""

    @abstractmethod
    def demand(self, study: Study) -> Demand: ...

    @abstractmethod
    def claim(self, assignment: Assignment, wish: Wish, taken: int) -> bool:
        """Fill in and save the assignment with free work, or return False if there is none. See `LostRaceError`.

        It comes with its rater, who is locked and has had `taken` words, and with its design and lease.
        """

    def show(self, assignment: Assignment) -> None:
        """Word the assignment as its design has it, and save it."""
        design, concept = assignment.design, assignment.concept
        assert design and concept
        assignment.heading = self.heading(design, concept)
        assignment.picture = pictures_for(design, [concept.pk]).get(concept.pk)
        assignment.save()

    def unfinished(self, rater: Rater) -> Q:
        """Return a filter for the person's assignments that hold work."""
        return Q(expires_at__isnull=False)

    def answered(self) -> Q:
        return Q(answered_at__isnull=False)

    def suitable(self, rater: Rater, design: Design, wish: Wish) -> Q:
        """Return a filter for the unfinished assignments that the person may go on with."""
        return Q(has_picture("concept")) if design.stimulus == Stimulus.PICTURE else Q()

    def release(self, assignments: QuerySet[Assignment]) -> None:
        """Give back the work of these assignments, whose leases have just ended."""

    def design_changed(self, design: Design, fields: Collection[str]) -> None:
        """Follow a new version of the design, in which these fields differ."""

    # Answers.

    def read_answer(self, rater: Rater, sent: QueryDict) -> tuple[Assignment, Replies]:
        """Read what the page sent. By default that is typed lines."""
        form = LinesForm(sent)
        assignment = get_object_or_404(rater.assignments, task=self.name, pk=form.checked()["assignment"])
        rows = {row: Reply(*line) for row, line in enumerate(form.lines(), start=1)}
        return assignment, Replies(rows, typing=form.typing())

    @abstractmethod
    def store(self, submissions: Sequence[Submission]) -> None:
        """Store answers, live or exported, however late they come. Those that come again are stored once.

        Only `annotation.work.leases.submit` calls this. It has locked the raters and updated the assignments.
        """

    @abstractmethod
    def progress(self, project: Project, raters: QuerySet[Rater], study: Study | None) -> dict[int, Progress]:
        """Return what each of these people has done, by their id. With `study`, on that link."""

    def recounting(self, rater: Rater) -> AbstractContextManager:
        """Lock what the person's answers bear on, and count it again once they have stopped or started to count."""
        return nullcontext()

    def erasing(self, rater: Rater) -> AbstractContextManager:
        """Do the same around the deletion of their records, and remove what only followed from those."""
        return self.recounting(rater)

    # Exported studies.

    @abstractmethod
    def free_words(self, design: Design, study: Study) -> list[WaitingWord]:
        """Return the words that wait and that nobody holds, in the order in which a link would hand them out."""

    def check_words(self, design: Design) -> list[WaitingWord]:
        return []

    def is_shuffled(self, design: Design) -> bool:
        return True

    def introduction(self, design: Design) -> dict[str, Any]:
        """Return the examples and the practice, as plain data."""
        return {"examples": [], "practice": []}

    def lock(self, concept_ids: Collection[int]) -> None:
        """Lock what holds on these words and answers to them will change."""

    def hold(self, export: OfflineExport, screens: Sequence[tuple[OfflineScreen, WaitingWord]]) -> None:
        """Give a new export's screens their questions, and hold their work."""

    def end_holds(self, export: OfflineExport, people: Counter[int]) -> None:
        """Give back so many people's places on each screen, by its number. The screens' own counts are done."""

    def still_held(self, export: OfflineExport) -> tuple[int, str]:
        """Count what the export holds that still needs answers, and name its unit."""
        return export.screens.filter(held__gt=0, concept__in=self.open_words(export.design)).count(), "word"

    def take_exported(
        self, export: OfflineExport, rater: Rater, screens: dict[OfflineScreen, Replies], note: Callable[[str], None]
    ) -> list[Submission]:
        """Record what the person was shown on another host, without what they had answered before."""
        theirs = rater.assignments.filter(Q(answered_at__isnull=False) | Q(word_unknown=True), task=self.name)
        had = set(theirs.values_list("concept", flat=True))
        new = [screen for screen in screens if screen.concept_id not in had]
        assignments = Assignment.objects.bulk_create(exported_assignment(export, rater, screen) for screen in new)
        return [
            Submission(each, screens[screen], export.design_id) for each, screen in zip(assignments, new, strict=True)
        ]


def exported_assignment(export: OfflineExport, rater: Rater, screen: OfflineScreen) -> Assignment:
    return Assignment(
        rater=rater,
        task=export.design.task,
        study=export.study,
        design=export.design,
        concept_id=screen.concept_id,
        feature_id=screen.feature_id,
        heading=screen.heading,
        picture_id=screen.picture_id,
        answered_at=timezone.now(),
    )
