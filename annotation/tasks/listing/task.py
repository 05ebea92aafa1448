"""People list a word's features."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import QueryDict
from django.urls import URLPattern, path
from django.utils.translation import gettext_noop

from annotation.languages.catalogue import base_language
from annotation.languages.english import as_infinitive
from annotation.models import Assignment, Design, FeatureList, OfflineExport, OfflineScreen, Rater, Study
from annotation.tasks.listing import choosing, instructions, views
from annotation.tasks.listing.choosing import WordQueue
from annotation.tasks.listing.flags import IS_FAST, lister_rows
from annotation.tasks.listing.lists import store_lists
from annotation.tasks.listing.words import lock_words, recount_words, report_changed_lists, unfinished_words
from annotation.wording import phrase_of
from annotation.work.forms import typing_rules
from annotation.work.tasks import (
    ANY_WORK,
    Demand,
    LostRaceError,
    Progress,
    Replies,
    Submission,
    Task,
    WaitingWord,
    Wish,
)
from modelling.planning.cost import ASSUMED_SECONDS_A_LIST
from norms.labels import WordKind, kinds_named
from norms.models import Concept, Project

FIRST_LINES = 10
FEWEST_TIMED_LISTS, LATEST_TIMED_LISTS = 10, 200


class Listing(Task):
    label = "Listing features"
    noun = "list"
    template = "listing/list.html"
    design_page, work_page, add_work = "listing-design", "listing", "Choose words to list"
    can_be_directed = True
    default_design = instructions.LISTING_DEFAULTS
    picture_instructions = gettext_noop(
        "You will see one picture at a time. List as many features as you can of the kind of thing that it shows, one "
        "on each line: what it looks, sounds, smells, feels or tastes like; its parts; what it does or is used for; "
        "where it is found; what kind of thing it is. Take a minute or two for each, and do not look anything up."
    )

    def routes(self, prefix: str) -> list[URLPattern]:
        return [path("list-practice/", views.practice, name=f"{prefix}list-practice")]

    def page_context(self, rater: Rater, design: Design) -> dict[str, Any]:
        return {
            "examples": instructions.examples_for(rater, design),
            "rules": typing_rules(design, FIRST_LINES),
            "is_first_time": self.name not in rater.practised and not rater.lists.exists(),
        }

    def has_practice(self, design: Design) -> bool:
        """Say yes even with no practice word, since that page gives the instructions too."""
        return True

    def heading(self, design: Design, concept: Concept) -> str:
        """Return the word, and an English verb as "to fly", which nobody takes for an insect."""
        title = super().heading(design, concept)
        is_verb = instructions.kind_shown(design, concept.kind) == WordKind.VERB
        if not is_verb or phrase_of(concept) or base_language(design.language) != "en":
            return title
        return as_infinitive(concept.word if kinds_named(concept.sense) else title)

    def guidance(self, design: Design, kind: str) -> dict[str, Any]:
        return instructions.guidance_for(design, kind)

    def open_words(self, design: Design) -> QuerySet[Concept]:
        return Concept.objects.filter(pk__in=unfinished_words(design.project_id).values("concept"))

    def has_work(self, design: Design, study: Study | None, rater: Rater | None, wish: Wish = ANY_WORK) -> bool:
        words = WordQueue(design, study).waiting()
        return (choosing.words_for(rater, words, wish.have) if rater else words).exists()

    def demand(self, study: Study) -> Demand:
        needs = [need.lists for need in WordQueue(study.design, study).needs()]
        return Demand([(need, need) for need in needs], sum(needs), *seconds_a_list(study.project))

    def claim(self, assignment: Assignment, wish: Wish, taken: int) -> bool:
        assert assignment.design
        queue = WordQueue(assignment.design, assignment.study)
        if (concept := queue.choose(assignment.rater, wish.have)) is None:
            return False
        if not queue.free().select_for_update(of=["self"], no_key=True).filter(concept=concept).values_list("pk"):
            raise LostRaceError
        assignment.concept = concept
        self.show(assignment)
        recount_words([concept.pk])
        return True

    def answered(self) -> Q:
        return Q(feature_list__isnull=False)

    def suitable(self, rater: Rater, design: Design, wish: Wish) -> Q:
        return super().suitable(rater, design, wish) & ~choosing.shown_proposals(rater)

    def release(self, assignments: QuerySet[Assignment]) -> None:
        recount_words(set(assignments.values_list("concept", flat=True)))

    def read_answer(self, rater: Rater, sent: QueryDict) -> tuple[Assignment, Replies]:
        assignment, replies = super().read_answer(rater, sent)
        if replies.typing.untyped_answers is None:  # a page that counts typing always sends this, and a program may not
            replies.typing = replies.typing._replace(untyped_answers=len(replies.rows))
        return assignment, replies

    def store(self, submissions: Sequence[Submission]) -> None:
        store_lists(submissions)

    def progress(self, project: Project, raters: QuerySet[Rater], study: Study | None) -> dict[int, Progress]:
        lists = FeatureList.objects.filter(rater__in=raters)
        if study:
            lists = lists.exclude(assignment__study__in=project.studies.exclude(pk=study.pk))
        counts = lists.values_list("rater").annotate(Count("pk", distinct=True), Count("answers"))
        found = {pk: Progress(words, answers) for pk, words, answers in counts}
        for row in lister_rows(project, pk__in=raters):
            flags = [f"{flag.label} lists" for flag, count in row["flags"].items() if count >= flag.fewest]
            found[row["rater"].pk] = found.get(row["rater"].pk, Progress())._replace(flags=flags)
        return found

    @contextmanager
    def recounting(self, rater: Rater) -> Iterator[None]:
        listed = list(rater.lists.values_list("concept", flat=True))
        held = rater.assignments.filter(self.unfinished(rater), task=self.name)
        lock_words([*listed, *held.values_list("concept", flat=True)])
        yield
        report_changed_lists(rater.project_id, listed)

    def free_words(self, design: Design, study: Study) -> list[WaitingWord]:
        needs = WordQueue(design, study).needs()
        return [WaitingWord(need.concept, need.lists - need.held) for need in needs if need.lists > need.held]

    def introduction(self, design: Design) -> dict[str, Any]:
        shown = instructions.usable_examples(design, design.examples)[: instructions.EXAMPLES_SHOWN]
        practice = instructions.usable_examples(design, design.practice)[:1]
        return {"examples": [each._asdict() for each in shown], "practice": [each._asdict() for each in practice]}

    def lock(self, concept_ids: Collection[int]) -> None:
        lock_words(concept_ids)

    def hold(self, export: OfflineExport, screens: Sequence[tuple[OfflineScreen, WaitingWord]]) -> None:
        recount_words([word.concept for _, word in screens])

    def end_holds(self, export: OfflineExport, people: Counter[int]) -> None:
        recount_words(list(export.screens.filter(number__in=people).values_list("concept", flat=True)))

    def still_held(self, export: OfflineExport) -> tuple[int, str]:
        waiting = WordQueue(export.design, export.study).waiting().values("concept")
        return export.screens.filter(held__gt=0, concept__in=waiting).count(), "word"

    def take_exported(
        self, export: OfflineExport, rater: Rater, screens: dict[OfflineScreen, Replies], note: Callable[[str], None]
    ) -> list[Submission]:
        instructions.examples_for(rater, export.design)
        instructions.practice_word_for(rater, export.design)
        if rater.questions.filter(proposal__concept__in=[screen.concept_id for screen in screens]).exists():
            note("Listed a word that they have also verified, which a study link would have prevented")
        return super().take_exported(export, rater, screens, note)


def seconds_a_list(project: Project) -> tuple[float, bool]:
    """Return the median time, and whether it is measured. Pay is worked out from it, so fast lists do not count."""
    timed = FeatureList.objects.counted().filter(concept__project=project, source=None, milliseconds__gt=0)
    times = list(timed.exclude(IS_FAST).order_by("-pk").values_list("milliseconds", flat=True)[:LATEST_TIMED_LISTS])
    if len(times) < FEWEST_TIMED_LISTS:
        return ASSUMED_SECONDS_A_LIST, False
    return median(filter(None, times)) / 1000, True
