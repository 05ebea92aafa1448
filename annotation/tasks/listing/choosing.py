"""Chooses a person's next word: evenly, never twice, and never after they have seen proposals for it."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.likeness import likeness
from annotation.models import Design, ListingWord, Rater, Stimulus, Study
from annotation.pictures.showing import has_picture
from annotation.tasks.listing.words import TASK, unfinished_words
from norms.models import Concept

# The word least like a person's earlier ones is chosen from this many of those with the fewest listers.
CANDIDATES = 200
RECENT_WORDS = 50
FREE = Q(wanted__gt=F("listers") + F("held"))


def waiting_words(design: Design, study: Study | None) -> QuerySet[ListingWord]:
    words = unfinished_words(design.project_id, study.stop_at_coverage if study else None)
    return words.filter(has_picture("concept")) if design.stimulus == Stimulus.PICTURE else words


def words_for(rater: Rater, words: QuerySet[ListingWord], have: Collection[int] = ()) -> QuerySet[ListingWord]:
    """Keep the words that this person may list. One whose lease ran out may come to them again."""
    had = Q(expires_at__isnull=False) | Q(answered_at__isnull=False) | Q(word_unknown=True) | Q(pk__in=have)
    theirs = rater.assignments.filter(had, task=TASK, concept=OuterRef("concept"))
    for example in rater.examples_seen:
        words = words.exclude(Q(concept__key=example) | Q(concept__key__startswith=f"{example} ("))
    return words.exclude(Exists(theirs)).exclude(shown_proposals(rater))


def shown_proposals(rater: Rater) -> Q:
    return Q(concept__in=rater.questions.values("proposal__concept"))


def choose_word(rater: Rater, free: QuerySet[ListingWord]) -> Concept | None:
    by_need = free.annotate(taken=F("listers") + F("held")).order_by("taken", "?").select_related("concept")
    words = list(by_need.defer("concept__extra")[:CANDIDATES])
    candidates = [word.concept for word in words if word.taken == words[0].taken]
    shown = rater.assignments.filter(task=TASK).exclude(expires_at=None, answered_at=None)
    earlier = [each.concept for each in shown.select_related("concept").order_by("-pk")[:RECENT_WORDS] if each.concept]
    return _least_alike(candidates, earlier) if candidates else None


def _least_alike(candidates: list[Concept], earlier: list[Concept]) -> Concept:
    """Return the candidate whose nearest earlier word is furthest away."""
    if not earlier:
        return candidates[0]
    return candidates[int(likeness(candidates, earlier).max(axis=1).argmin())]
