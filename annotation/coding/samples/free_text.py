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
    answers = RawAnswer.objects.filter(feature_list__in=FeatureList.objects.counted().filter(concept__in=concepts))
    rows = answers.values_list("feature_list__concept__label", "feature_list", "pk", "text").order_by("pk")
    words: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for label, list_id, pk, text in rows:
        words[label][list_id][pk] = text
    language = get_language(CodingSettings.of(project).language or detect_language(row[-1] for row in rows))
    reviews = []
    for label, lists in words.items():
        ids, texts = [list(own) for own in lists.values()], [list(own.values()) for own in lists.values()]
        for (place, position), reason in personal_answers(texts, label, language).items():
            reviews.append(AnswerReview(answer_id=ids[place][position], reason=reason))
    with transaction.atomic():
        # Someone may have withdrawn their data meanwhile.
        still_there = set(answers.filter(pk__in=[each.answer_id for each in reviews]).values_list("pk", flat=True))
        kept = (each for each in reviews if each.answer_id in still_there)
        AnswerReview.objects.bulk_create(kept, batch_size=500, ignore_conflicts=True)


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
