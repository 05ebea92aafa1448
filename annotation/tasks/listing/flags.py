"""Empty, pasted and repeated lists. Flags inform; a person decides."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet, Sum

from annotation.models import FeatureList, RawAnswer
from annotation.models.listing import FeatureListQuerySet
from norms.models import Project

# Two people can give a word the same few answers by chance.
FEWEST_ANSWERS_TO_COPY = 4
FLAGS = ("empty", "pasted", "repeated")


def flagged(lists: QuerySet[FeatureList]) -> QuerySet:
    """These lists, each with a true or false for each of `FLAGS`.

    A list is repeated if its writer gave the same answers for another word, or someone else did for the same word.
    """
    answers = RawAnswer.objects.filter(feature_list=OuterRef("pk"))
    same = FeatureList.objects.filter(fingerprint=OuterRef("fingerprint")).exclude(pk=OuterRef("pk"))
    is_long = Exists(answers.filter(position=FEWEST_ANSWERS_TO_COPY))
    is_repeat = Exists(same.filter(rater=OuterRef("rater"))) | is_long & Exists(
        same.filter(concept=OuterRef("concept"))
    )
    return lists.annotate(
        empty=Q(state=FeatureList.State.EMPTY),
        pasted=Exists(answers.filter(pasted=True)),
        repeated=Q(state=FeatureList.State.LISTED) & is_repeat,
    )


def lists_with_answers(lists: FeatureListQuerySet) -> QuerySet:
    """Those that were handed in, flagged and ready to show."""
    answers = Prefetch("answers", RawAnswer.objects.order_by("position"))
    shown = flagged(lists).select_related("concept", "rater__user", "source").defer("source__report")
    return shown.prefetch_related(answers).order_by("pk")


def lister_rows(project: Project, **only: Any) -> list[dict[str, Any]]:
    """Each person who has handed in a list, with those who have flags first."""
    raters = project.raters.filter(withdrawn=False, **only)
    lists = flagged(FeatureList.objects.filter(rater__in=raters))
    flag_counts = {f"{flag}_lists": Count("pk", filter=Q(**{flag: True})) for flag in FLAGS}
    of_lists = {row["rater"]: row for row in lists.values("rater").annotate(lists=Count("pk"), **flag_counts)}
    answers = RawAnswer.objects.filter(feature_list__rater__in=raters).values_list("feature_list__rater")
    of_answers = {pk: rest for pk, *rest in answers.annotate(Count("pk"), Sum("milliseconds"))}
    rows = []
    for rater in raters.select_related("user").defer("consent_text").order_by("pk"):
        if counts := of_lists.get(rater.pk):
            answer_count, milliseconds = of_answers.get(rater.pk, (0, None))
            rows.append(
                {
                    "rater": rater,
                    "lists": counts["lists"],
                    "answers_a_list": answer_count / counts["lists"],
                    "seconds_a_list": milliseconds and milliseconds / 1000 / counts["lists"],
                    "flags": {flag: counts[f"{flag}_lists"] for flag in FLAGS if counts[f"{flag}_lists"]},
                }
            )
    return sorted(rows, key=lambda row: row["rater"].excluded or not row["flags"])
