"""Keeps which words are to be listed, and how far each has come."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotation.models import Assignment, CodingWord, FeatureList, ListingWord, OfflineScreen
from annotation.word_kinds import guess_missing_kinds
from modelling.planning.routes import USUAL_LISTERS
from norms import bulk
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Project

TASK = "list"  # its name in the table of tasks
DEFAULT_LISTERS = USUAL_LISTERS  # enough for estimates of what 30 would list
MAX_LISTERS = 1000
_BATCH = 500


def listing_words(project: Project | int) -> QuerySet[ListingWord]:
    return ListingWord.objects.filter(project=project, concept__withdrawn=False)


def unfinished_words(project: Project | int) -> QuerySet[ListingWord]:
    """Return the words that have fewer lists than were asked for."""
    return listing_words(project).filter(listers__lt=F("wanted"))


@transaction.atomic
def ask_for_lists(*, project: Project, concepts: QuerySet[Concept], listers: int, by: User | None) -> int:
    """Have this many people list each concept, those who already have included. Return the number of words."""
    ids = list(concepts.filter(project=project, withdrawn=False).order_by("pk").values_list("pk", flat=True))
    if not ids:
        raise UserError("There are no such words to list: add some on the New words page first.")
    if listers and (ended := concepts.filter(drawn_at__isnull=False, calibrating=False).first()):
        raise UserError(f"“{ended}” is in the calibration sample, whose collection has ended: leave it out.")
    guess_missing_kinds(project)
    add_listing_words(project, ids)
    changed = sum(
        _words_of(batch).exclude(wanted=listers).update(wanted=listers) for batch in bulk.batches(ids, _BATCH)
    )
    if changed and listers:
        record(project, by, f"asked for {counted(listers, 'list')} for each of {counted(changed, 'word')}")
    elif changed:
        record(project, by, f"stopped asking for lists for {counted(changed, 'word')}")
    return len(ids)


def add_listing_words(project: Project, concept_ids: Collection[int]) -> None:
    words = [ListingWord(project=project, concept_id=pk) for pk in concept_ids]
    ListingWord.objects.bulk_create(words, batch_size=_BATCH, ignore_conflicts=True)


def recount_words(concept_ids: Collection[int]) -> None:
    """Bring the words' counts into step with their lists. Call it inside the transaction that changed those."""
    lists = FeatureList.objects.filter(concept=OuterRef("concept"))
    leased = Assignment.objects.filter(concept=OuterRef("concept"), task=TASK, expires_at__isnull=False)
    exported = OfflineScreen.objects.filter(concept=OuterRef("concept"), held__gt=0).values("concept")
    held_by_exports = exported.annotate(places=Sum("held")).values("places")
    for batch in bulk.batches(sorted(concept_ids), _BATCH):
        # Locked first, so that the count is made after any other writer has finished.
        lock_words(batch)
        _words_of(batch).update(
            listers=_count(lists.counted()),
            held=_count(leased) + Coalesce(Subquery(held_by_exports), 0),
        )


def report_changed_lists(project_id: int, concept_ids: Collection[int]) -> None:
    """Recount the words, and have them coded again, after lists have come, gone, or stopped or started to count."""
    recount_words(concept_ids)
    for batch in bulk.batches(sorted(concept_ids), _BATCH):
        coded = [CodingWord(project_id=project_id, concept_id=pk) for pk in batch]
        CodingWord.objects.bulk_create(coded, ignore_conflicts=True)
        CodingWord.objects.filter(concept__in=batch).update(awaits_coding=True, failure="")


def lock_words(concept_ids: Collection[int]) -> None:
    """Lock the words before any proposal. New lists and changes of coding wait for the same rows."""
    list(_words_of(concept_ids).select_for_update(no_key=True).order_by("concept").values_list("pk"))


def _words_of(concept_ids: Collection[int]) -> QuerySet[ListingWord]:
    return ListingWord.objects.filter(concept__in=concept_ids)


def _count(rows: QuerySet) -> Coalesce:
    return Coalesce(Subquery(rows.values("concept").annotate(count=Count("pk")).values("count")), 0)
