"""Flags the lists that a person should look at. A flag decides nothing."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Avg, Count, Exists, F, OuterRef, Prefetch, Q, QuerySet
from django.db.models.functions import Greatest

from annotation.models import FeatureList, RawAnswer
from annotation.tasks.listing.words import listing_words
from modelling.estimation.misfits import TypedList, find_misfits
from norms import bulk
from norms.models import Project
from norms.snapshot import project_matrix

Reason = FeatureList.Reason

# Two people can give a word the same few answers by chance.
FEWEST_ANSWERS_TO_COPY = 4
# A list is fast if it took under four seconds, or came at over 25 characters a second. Nobody speaks so quickly.
LEAST_MILLISECONDS, MILLISECONDS_A_CHARACTER = 4000, 40
# Lists are compared with up to so many of other words, so that a few new ones cost the same in a large project.
MOST_OTHER_LISTS = 20_000
_BATCH = 500

IS_FAST = Q(
    state=FeatureList.State.LISTED,
    milliseconds__isnull=False,
    milliseconds__lt=Greatest(MILLISECONDS_A_CHARACTER * F("characters"), LEAST_MILLISECONDS),
)


class Flag(NamedTuple):
    label: str  # as in "2 fast"
    meaning: str
    reason: str  # for leaving such a list out
    # So many of a person's lists must have it for the person to be flagged. Anyone's doorbell may ring once.
    fewest: int = 1


FLAGS = {
    "empty": Flag("empty", "Nothing was written.", ""),
    "fast": Flag("fast", "It came quicker than anyone can think and write.", Reason.FAST),
    "untyped": Flag("untyped", "Text was pasted from elsewhere, or put in by a program.", Reason.UNTYPED),
    "repeated": Flag("repeated", "It has the same answers as another list.", Reason.REPEATED),
    "misfit": Flag("off-topic", "It fits another word far better, or none.", Reason.OFF_TOPIC, fewest=2),
    "interrupted": Flag("interrupted", "The person left the tab while writing it.", Reason.LOOKED_UP, fewest=2),
}


def flagged(lists: QuerySet[FeatureList]) -> QuerySet:
    """Give each list a true or false for each of `FLAGS`.

    A list is repeated if its writer gave the same answers for another word, or someone else did for the same word.
    """
    answers = RawAnswer.objects.filter(feature_list=OuterRef("pk"))
    same = FeatureList.objects.filter(fingerprint=OuterRef("fingerprint")).exclude(pk=OuterRef("pk"))
    is_long = Exists(answers.filter(position=FEWEST_ANSWERS_TO_COPY))
    is_copy = is_long & Exists(same.filter(concept=OuterRef("concept")))
    # Dictation programs paste too. Where typing was counted, the browser has told them apart.
    is_pasted = Q(untyped_answers=None) & Exists(answers.filter(pasted=True))
    return lists.annotate(
        empty=Q(state=FeatureList.State.EMPTY),
        fast=IS_FAST,
        untyped=Q(untyped_answers__isnull=False, untyped_answers__gt=0) | is_pasted,
        repeated=Q(state=FeatureList.State.LISTED) & (Exists(same.filter(rater=OuterRef("rater"))) | is_copy),
        misfit=Q(fits_word=False),
        interrupted=Q(tab_leaves__isnull=False, tab_leaves__gt=0),
    )


def has_flag(names: Collection[str] = FLAGS) -> Q:
    """Return a filter for the `flagged` lists that have any of these flags."""
    return Q(*((name, True) for name in names), _connector=Q.OR)


def flags_of(feature_list: Any) -> list[Flag]:
    return [flag for name, flag in FLAGS.items() if getattr(feature_list, name)]


def lists_with_answers(lists: QuerySet[FeatureList]) -> QuerySet:
    """Return the lists flagged and ready to show."""
    answers = Prefetch("answers", RawAnswer.objects.order_by("position"))
    shown = flagged(lists).select_related("concept", "rater__user", "source").defer("source__report")
    return shown.prefetch_related(answers).order_by("pk")


def lister_rows(project: Project, **only: Any) -> list[dict[str, Any]]:
    """Describe each person who has handed in a list, with those who have flags first.

    A list that has been left out is dealt with, and flags its writer no more.
    """
    raters = project.raters.filter(withdrawn=False, **only)
    counters = {f"{name}_lists": Count("pk", filter=has_flag([name]) & Q(left_out="")) for name in FLAGS}
    by_rater = flagged(FeatureList.objects.filter(rater__in=raters)).values("rater")
    rows = by_rater.annotate(lists=Count("pk"), mean_milliseconds=Avg("milliseconds"), **counters)
    of_lists = {row["rater"]: row for row in rows}
    answers = RawAnswer.objects.filter(feature_list__rater__in=raters).values_list("feature_list__rater")
    answer_counts = dict(answers.annotate(Count("pk")))
    people = [
        {
            "rater": rater,
            "lists": counts["lists"],
            "answers_a_list": answer_counts.get(rater.pk, 0) / counts["lists"],
            "seconds_a_list": counts["mean_milliseconds"] and counts["mean_milliseconds"] / 1000,
            "flags": {flag: counts[f"{name}_lists"] for name, flag in FLAGS.items() if counts[f"{name}_lists"]},
        }
        for rater in raters.select_related("user").defer("consent_text").order_by("pk")
        if (counts := of_lists.get(rater.pk))
    ]
    return sorted(people, key=lambda row: (row["rater"].excluded, -sum(row["flags"].values())))


def flag_misfits(project: Project, concept_ids: Collection[int]) -> None:
    """Judge whether each of these words' lists fits its word. It takes seconds, so it is for the worker."""
    own = _typed_lists(concept_ids)
    if not own:
        return
    others = _typed_lists(_other_words(project, set(concept_ids)))
    ids = list(own)
    misfits = find_misfits([*own.values(), *others.values()], project_matrix(project))
    better_word = {ids[each.position]: each.fits or "" for each in misfits if each.position < len(ids)}
    stored = FeatureList.objects.filter(concept__project=project, fits_word=False).values_list("pk", "better_word")
    before = {pk: word for pk, word in stored if pk in own}
    for batch in bulk.batches(before.keys() - better_word.keys(), _BATCH):
        FeatureList.objects.filter(pk__in=batch).update(fits_word=True, better_word="")
    for pk, word in better_word.items() - before.items():
        FeatureList.objects.filter(pk=pk).update(fits_word=False, better_word=word)


def _other_words(project: Project, own: set[int]) -> list[int]:
    others, lists = [], 0
    for concept, listers in listing_words(project).order_by("pk").values_list("concept", "listers"):
        if listers and concept not in own and lists + listers <= MOST_OTHER_LISTS:
            others.append(concept)
            lists += listers
    return others


def _typed_lists(concept_ids: Collection[int]) -> dict[int, TypedList]:
    """Return the words' counted lists by their ids. A list from a file that names nobody is a person of its own."""
    found = {}
    for batch in bulk.batches(concept_ids, _BATCH):
        lists = FeatureList.objects.counted().filter(concept__in=batch)
        texts = defaultdict(list)
        for pk, text in RawAnswer.objects.filter(feature_list__in=lists).values_list("feature_list", "text"):
            texts[pk].append(text)
        for pk, label, rater in lists.order_by("pk").values_list("pk", "concept__label", "rater"):
            found[pk] = TypedList(label, rater or f"list {pk}", texts[pk])
    return found
