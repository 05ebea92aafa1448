"""Published answers that may name a person. A release holds the answers only once an admin has read these."""

from collections import defaultdict
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.coding.samples.frequencies import published_codes
from annotation.coding.samples.recounts import recount_published
from annotation.models import AnswerReview, CodingSettings, FeatureList, RawAnswer, SampleWord
from annotation.models.coding import Rule
from modelling.coder import detect_language, get_language
from modelling.coder.personal import personal_answers
from norms.formats.report import counted
from norms.history import record
from norms.models import Project
from norms.projects.actions import lock_project

State = AnswerReview.State


def published_answers(project: Project) -> QuerySet[RawAnswer]:
    codes = published_codes(SampleWord.objects.current(project).values("concept"))
    return RawAnswer.objects.filter(pk__in=codes.values("answer"))


def unread_answers(project: Project) -> QuerySet[RawAnswer]:
    waiting = AnswerReview.objects.filter(state=State.WAITING, answer__feature_list__concept__project=project)
    return published_answers(project).filter(pk__in=waiting.values("answer"))


def flag_answers(project: Project, concepts: Collection[int]) -> None:
    """Pick out these words' answers that may name a person. What an admin has already decided stays."""
    reasons = _picked_out(project, concepts)
    with transaction.atomic():
        # Someone may have withdrawn their data meanwhile.
        still_there = RawAnswer.objects.filter(pk__in=reasons).order_by("pk").values_list("pk", flat=True)
        reviews = [AnswerReview(answer_id=pk, reason=reasons[pk]) for pk in still_there]
        AnswerReview.objects.bulk_create(reviews, batch_size=500, ignore_conflicts=True)


def held_back_answers(project: Project, concept: int, language: str) -> set[int]:
    """Return the ids of a word's answers that may not leave the lab, whether or not the word is published."""
    states = dict(AnswerReview.objects.filter(answer__feature_list__concept=concept).values_list("answer", "state"))
    states = dict.fromkeys(_picked_out(project, [concept], language), State.WAITING.value) | states
    return {pk for pk, state in states.items() if state in AnswerReview.HELD_BACK}


def _picked_out(project: Project, concepts: Collection[int], language_code: str = "") -> dict[int, str]:
    """Return by id the answers that may name a person, each with the reason."""
    answers = RawAnswer.objects.filter(feature_list__in=FeatureList.objects.counted().filter(concept__in=concepts))
    rows = answers.values_list("feature_list__concept__label", "feature_list", "pk", "text").order_by("pk")
    words: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for label, list_id, pk, text in rows:
        words[label][list_id][pk] = text
    language_code = language_code or CodingSettings.of(project).language
    language = get_language(language_code or detect_language(row[-1] for row in rows))
    reasons = {}
    for label, lists in words.items():
        ids, texts = [list(own) for own in lists.values()], [list(own.values()) for own in lists.values()]
        for (place, position), reason in personal_answers(texts, label, language).items():
            reasons[ids[place][position]] = reason
    return reasons


@transaction.atomic
def review_answers(*, project: Project, read: Collection[int], withheld: Collection[int], by: User | None) -> None:
    """Of the answers that were read, those in `withheld` stay out of releases and verification, and the rest go in."""
    lock_project(project)
    answers = RawAnswer.objects.filter(feature_list__concept__project=project, pk__in=read)
    reviews, concepts = [], set()
    for pk, concept, before in answers.values_list("pk", "feature_list__concept", "review__state"):
        state = State.WITHHELD if pk in withheld else State.CLEARED
        if state != (before or State.CLEARED):
            reviews.append(AnswerReview(answer_id=pk, state=state, reviewed_by=by))
            concepts.add(concept)
    if not reviews:
        return
    AnswerReview.objects.bulk_create(
        reviews, update_conflicts=True, unique_fields=["answer"], update_fields=["state", "reviewed_by"]
    )
    asking = SampleWord.objects.current(project).filter(
        Q(sample__verify_from__gt=0) | Q(sample__rule=Rule.ESTIMATE), concept__in=concepts
    )
    recount_published(project, list(asking.values_list("concept", flat=True)))
    count = sum(review.state == State.WITHHELD for review in reviews)
    record(project, by, f"read {counted(len(reviews), 'answer')} for names, and withheld {count:,}")
