"""People list a word's features."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.urls import URLPattern, path
from django.utils.translation import gettext_noop

from annotation.models import Assignment, Design, FeatureList, OfflineExport, OfflineScreen, Rater, RawAnswer, Study
from annotation.tasks.listing import choosing, examples, views
from annotation.tasks.listing.flags import lister_rows
from annotation.tasks.listing.lists import store_lists
from annotation.tasks.listing.words import lock_words, recount_words, report_changed_lists, unfinished_words
from annotation.work.forms import MAX_LINES, MAX_TYPED_LENGTH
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
from norms.models import Concept, Project

FIRST_LINES = 10
FEWEST_TIMED_LISTS, LATEST_TIMED_LISTS = 10, 200
# The examples are model-written. Those that are among the words to be listed are passed over.
LISTING_DEFAULTS = {
    "instructions": gettext_noop(
        "You will see one word at a time. List as many features as you can of the thing that the word stands for, one "
        "on each line: what it looks, sounds, smells, feels or tastes like; its parts; what it does or is used for; "
        "where it is found; what kind of thing it is. Take a minute or two for each word, and do not look anything up."
    ),
    "consent": gettext_noop(
        "In this study you describe everyday words. We keep your answers, how long they took, your replies to any "
        "background questions, and the ID that your recruitment site gave you. Answers may be published under a "
        "pseudonym; your ID is not. Taking part is voluntary, and you can stop and withdraw your data."
    ),
    "examples": gettext_noop(
        "lighthouse | is a building; is tall; has a bright light; is found on the coast; is used to warn ships\n"
        "jackdaw | is a bird; is black; has wings; flies; lives in flocks; makes a harsh call\n"
        "quince | is a fruit; is yellow; is hard; smells sweet; grows on trees; is made into jelly\n"
        "sextant | is an instrument; is made of brass; has a mirror; is used by sailors; measures angles"
    ),
    "practice": gettext_noop(
        "greenhouse | is a building; is made of glass; is warm; is found in gardens; is used for growing plants\n"
        "waterfall | is made of water; is loud; is high; is found on rivers; makes spray"
    ),
}


class Listing(Task):
    label = "Listing features"
    noun = "list"
    template = "listing/list.html"
    design_page, work_page, add_work = "listing-design", "listing", "Choose words to list"
    has_coverage = True
    default_design = LISTING_DEFAULTS
    picture_instructions = gettext_noop(
        "You will see one picture at a time. List as many features as you can of the kind of thing that it shows, one "
        "on each line: what it looks, sounds, smells, feels or tastes like; its parts; what it does or is used for; "
        "where it is found; what kind of thing it is. Take a minute or two for each, and do not look anything up."
    )

    def routes(self, prefix: str) -> list[URLPattern]:
        return [path("list-practice/", views.practice, name=f"{prefix}list-practice")]

    def page_context(self, rater: Rater, design: Design) -> dict[str, Any]:
        return {
            "examples": examples.examples_for(rater, design),
            "lines": {"first": FIRST_LINES, "most": MAX_LINES, "length": MAX_TYPED_LENGTH},
            "is_first_time": self.name not in rater.practised and not rater.lists.exists(),
        }

    def has_practice(self, design: Design) -> bool:
        """Its page gives the instructions too."""
        return True

    def open_words(self, design: Design) -> QuerySet[Concept]:
        return Concept.objects.filter(pk__in=unfinished_words(design.project_id).values("concept"))

    def has_work(self, design: Design, study: Study | None, rater: Rater | None, wish: Wish = ANY_WORK) -> bool:
        words = choosing.waiting_words(design, study)
        return (choosing.words_for(rater, words, wish.have) if rater else words).exists()

    def demand(self, study: Study) -> Demand:
        words = unfinished_words(study.project, study.stop_at_coverage)
        needs = list(words.values_list(F("wanted") - F("listers"), flat=True))
        return Demand([(need, need) for need in needs], sum(needs), *_seconds_a_list(study.project))

    def claim(self, assignment: Assignment, wish: Wish, taken: int) -> bool:
        assert assignment.design
        waiting = choosing.waiting_words(assignment.design, assignment.study)
        free = choosing.words_for(assignment.rater, waiting, wish.have).filter(choosing.FREE)
        if (concept := choosing.choose_word(assignment.rater, free)) is None:
            return False
        if not free.select_for_update(of=["self"], no_key=True).filter(concept=concept).values_list("pk"):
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

    def store(self, submissions: Sequence[Submission]) -> None:
        store_lists(submissions)

    def progress(self, project: Project, raters: QuerySet[Rater], study: Study | None) -> dict[int, Progress]:
        lists = FeatureList.objects.filter(rater__in=raters)
        if study:
            lists = lists.exclude(assignment__study__in=project.studies.exclude(pk=study.pk))
        counts = lists.values_list("rater").annotate(Count("pk", distinct=True), Count("answers"))
        found = {pk: Progress(words, answers) for pk, words, answers in counts}
        for row in lister_rows(project, pk__in=raters):
            flags = [f"{flag} lists" for flag in row["flags"]]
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
        free = choosing.waiting_words(design, study).filter(choosing.FREE).order_by("listers", "pk")
        return [WaitingWord(*row) for row in free.values_list("concept", F("wanted") - F("listers") - F("held"))]

    def introduction(self, design: Design) -> dict[str, Any]:
        shown = examples.usable_examples(design, design.examples)[: examples.EXAMPLES_SHOWN]
        practice = examples.usable_examples(design, design.practice)[:1]
        return {"examples": [each._asdict() for each in shown], "practice": [each._asdict() for each in practice]}

    def lock(self, concept_ids: Collection[int]) -> None:
        lock_words(concept_ids)

    def hold(self, export: OfflineExport, screens: Sequence[tuple[OfflineScreen, WaitingWord]]) -> None:
        recount_words([word.concept for _, word in screens])

    def end_holds(self, export: OfflineExport, people: Counter[int]) -> None:
        recount_words(list(export.screens.filter(number__in=people).values_list("concept", flat=True)))

    def take_exported(
        self, export: OfflineExport, rater: Rater, screens: dict[OfflineScreen, Replies], note: Callable[[str], None]
    ) -> list[Submission]:
        examples.examples_for(rater, export.design)
        examples.practice_word_for(rater, export.design)
        if rater.questions.filter(proposal__concept__in=[screen.concept_id for screen in screens]).exists():
            note("Listed a word that they have also verified, which a study link would have prevented")
        return super().take_exported(export, rater, screens, note)


def _seconds_a_list(project: Project) -> tuple[float, bool]:
    timed = RawAnswer.objects.filter(feature_list__rater__project=project, milliseconds__gt=0)
    lists = timed.values("feature_list").annotate(total=Sum("milliseconds")).order_by("-feature_list")
    times = list(lists.values_list("total", flat=True)[:LATEST_TIMED_LISTS])
    return (median(times) / 1000, True) if len(times) >= FEWEST_TIMED_LISTS else (ASSUMED_SECONDS_A_LIST, False)
