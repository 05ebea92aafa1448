"""Chooses a person's next word: where a list helps most, never twice, and never after they have seen proposals for it.

Every link first gives each word the lists that were asked for, evenly. One with a target precision then goes on, by
the rule of `modelling.estimation.directing`. The database works that out from each word's tally at every lease, so
nothing stored can fall behind. Lists that await coding count as agreeing as much as the word's coded ones do.
"""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Sum, When
from django.db.models.functions import Greatest, Least
from django.db.models.lookups import LessThan

from annotation.likeness import likeness
from annotation.models import Design, ListingWord, Rater, Stimulus, Study
from annotation.pictures.showing import has_picture
from annotation.tasks.listing.words import TASK, listing_words
from modelling.estimation.directing import FIRST_LISTS, Director, Tally
from norms.models import Concept

# The word least like a person's earlier ones is chosen from this many of those that need a list most.
CANDIDATES = 200
# Past their first lists, it is chosen from fewer: those to which it adds this share of the most that it could add.
LATER_CANDIDATES, NEARLY_AS_HELPFUL = 40, 0.9
RECENT_WORDS = 50
_LISTED, _TAKEN = F("listers"), F("listers") + F("held")


class Need(NamedTuple):
    concept: int
    lists: int  # that it is expected to need still
    held: int


class TargetProgress(NamedTuple):
    words: int
    reached: int
    lists: int
    lists_to_come: int
    uncoded_lists: int
    mean_precision: float
    fewest_lists: int
    most_lists: int


class WordQueue:
    """The words that wait for lists from the people of one link or, with none, from the project's members."""

    def __init__(self, design: Design, study: Study | None) -> None:
        self._asked = listing_words(design.project_id).filter(wanted__gt=0)
        if design.stimulus == Stimulus.PICTURE:
            self._asked = self._asked.filter(has_picture("concept"))
        target = study.target_precision if study else None
        self._director = _director_of(design.project_id, target) if target else None
        if study and study.stop_at_coverage and not target:
            self._asked = self._asked.exclude(coverage__gte=study.stop_at_coverage / 100, listers__gte=FIRST_LISTS)

    def waiting(self) -> QuerySet[ListingWord]:
        """Return the words that need more lists, whether or not people hold them just now."""
        return self._asked.filter(self._needs_more_than(_LISTED))

    def free(self) -> QuerySet[ListingWord]:
        """Return the words that need more lists than people hold."""
        return self._asked.filter(self._needs_more_than(_TAKEN))

    def needs(self) -> list[Need]:
        """Return the waiting words, those with the fewest lists first."""
        forecast = cache(self._director.listers_needed) if self._director else lambda tally: 0
        columns = ("concept", "wanted", "listers", "held", *ListingWord.TALLY)
        return [
            Need(concept, max(wanted, forecast(Tally(*tally)), listers + 1) - listers, held)
            for concept, wanted, listers, held, *tally in self.waiting().order_by("listers", "pk").values_list(*columns)
        ]

    def choose(self, rater: Rater, have: Collection[int]) -> Concept | None:
        """Of the free words that need a list most, return the one that is least like the person's earlier ones."""
        candidates = self._neediest(words_for(rater, self._asked, have))
        if not candidates:
            return None
        concepts = list(Concept.objects.filter(pk__in=candidates).defer("extra").order_by("?"))
        shown = rater.assignments.filter(task=TASK).exclude(expires_at=None, answered_at=None)
        recent = shown.select_related("concept").order_by("-pk")[:RECENT_WORDS]
        earlier = [each.concept for each in recent if each.concept]
        return concepts[int(likeness(concepts, earlier).max(axis=1).argmin()) if earlier else 0]

    def progress(self) -> TargetProgress | None:
        """Say how far the words have come towards the link's target, if it has one and there are words."""
        rows = list(self._asked.values_list("listers", *ListingWord.TALLY)) if self._director else []
        if not (self._director and rows):
            return None
        needs, listers = self.needs(), [row[0] for row in rows]
        precisions = [self._director.precision(Tally(*tally), count - tally[0]) for count, *tally in rows]
        return TargetProgress(
            words=len(rows),
            reached=len(rows) - len(needs),
            lists=sum(listers),
            lists_to_come=sum(need.lists for need in needs),
            uncoded_lists=sum(max(count - coded, 0) for count, coded, *_ in rows),
            mean_precision=sum(precisions) / len(rows),
            fewest_lists=min(listers),
            most_lists=max(listers),
        )

    def _neediest(self, words: QuerySet[ListingWord]) -> list[int]:
        early = words.filter(self._lacks_first_lists(_TAKEN)).annotate(taken=_TAKEN).order_by("taken", "?")
        rows = list(early.values_list("concept", "taken")[:CANDIDATES])
        if rows or not self._director:
            return [concept for concept, taken in rows if taken == rows[0][1]]
        gain = _precision(self._director, _TAKEN + 1) - _precision(self._director, _TAKEN)
        later = words.filter(self._needs_more_than(_TAKEN)).annotate(gain=gain).order_by("-gain")
        gains = list(later.values_list("concept", "gain")[:LATER_CANDIDATES])
        return [concept for concept, gain in gains if gain >= NEARLY_AS_HELPFUL * gains[0][1]]

    def _lacks_first_lists(self, lists: Any) -> Q:
        return Q(LessThan(lists, Greatest("wanted", FIRST_LISTS) if self._director else F("wanted")))

    def _needs_more_than(self, lists: Any) -> Q:
        if not self._director:
            return self._lacks_first_lists(lists)
        is_short: LessThan = LessThan(_precision(self._director, lists), self._director.target)
        return self._lacks_first_lists(lists) | Q(LessThan(lists, self._director.reference), is_short)


def _director_of(project_id: int, target: float = 1.0) -> Director:
    """Return a director that knows how much the project's listers usually agree."""
    # Words with equally many lists can be pooled, so only a few rows are read.
    pooled = listing_words(project_id).values_list("coded_lists").annotate(Sum("listings"), Sum("repeats"))
    return Director.for_study((Tally(*row) for row in pooled.order_by("coded_lists")), target)


def with_precision(words: QuerySet[ListingWord], project_id: int) -> QuerySet:
    """Give each of the project's words its `precision`, or None until two of its lists are coded."""
    precision = Least(_precision(_director_of(project_id), _LISTED), 1.0)
    return words.annotate(precision=Case(When(coded_lists__gt=1, then=precision)))


def _precision(director: Director, lists: Any) -> Any:
    """Return an expression for a word's precision once it has so many lists."""
    possible_repeats = F("listings") * Greatest(F("coded_lists") - 1, 0)
    return director.expected_precision(F("repeats"), possible_repeats, Greatest(lists, 1))


def words_for(rater: Rater, words: QuerySet[ListingWord], have: Collection[int] = ()) -> QuerySet[ListingWord]:
    """Keep the words that this person may list. One whose lease ran out may come to them again."""
    had = Q(expires_at__isnull=False) | Q(answered_at__isnull=False) | Q(word_unknown=True) | Q(pk__in=have)
    theirs = rater.assignments.filter(had, task=TASK, concept=OuterRef("concept"))
    for example in rater.examples_seen:
        words = words.exclude(Q(concept__key=example) | Q(concept__key__startswith=f"{example} ("))
    return words.exclude(Exists(theirs)).exclude(shown_proposals(rater))


def shown_proposals(rater: Rater) -> Q:
    return Q(concept__in=rater.questions.values("proposal__concept"))
