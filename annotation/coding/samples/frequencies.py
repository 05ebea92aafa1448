"""Counts the codes of many words at once, by the rule that `word_groups` applies to one."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import BigIntegerField, Count, Q, QuerySet
from django.db.models.functions import Coalesce

from annotation.models import AnswerReview, Code, FeatureList, PublishedCode

# Of about 20 codes each. This many are stored or recounted in a tenth of a second or so.
LISTS_A_BATCH = 200


class FeatureCount(NamedTuple):
    listers: int  # the production frequency
    codes: int
    confirmed: int


@dataclass
class WordCount:
    listers: int = 0
    features: dict[int, FeatureCount] = field(default_factory=dict)  # by the id of the feature that a merge kept
    codes: int = 0
    confirmed: int = 0

    def frequencies(self, threshold: int) -> dict[int, int]:
        return {pk: count.listers for pk, count in self.features.items() if count.listers >= threshold}

    def left_out(self, kept: Collection[int], least: int) -> dict[int, int]:
        """Return the frequencies of the other features, from `least` upwards. There are none for a `least` of 0."""
        return {pk: listers for pk, listers in self.frequencies(least).items() if least and pk not in kept}

    def codes_of(self, kept: Collection[int]) -> tuple[int, int]:
        """Return how many codes are behind these features, and how many of them are confirmed."""
        counts = [self.features[pk] for pk in kept]
        return sum(count.codes for count in counts), sum(count.confirmed for count in counts)


def todays_codes(concepts: Collection[int]) -> QuerySet:
    return Code.objects.of_counted_lists().filter(concept__in=concepts).with_confirmation()


def published_codes(concepts: Collection[int] | QuerySet) -> QuerySet[PublishedCode]:
    """Return the words' published codes, without those of people who have been excluded since."""
    lists = FeatureList.objects.counted().filter(concept__in=concepts)
    return PublishedCode.objects.filter(concept__in=concepts, answer__feature_list__in=lists)


def count_words(codes: QuerySet) -> dict[int, WordCount]:
    """Count `todays_codes` or `published_codes`, by concept."""
    words: dict[int, WordCount] = defaultdict(WordCount)
    lists = Count("answer__feature_list", distinct=True)
    for concept, listers in codes.values_list("concept").annotate(listers=lists):
        words[concept].listers = listers
    kept = Coalesce("feature__merged_into_id", "feature_id", output_field=BigIntegerField())
    groups = codes.annotate(kept=kept).values_list("concept", "kept")
    counters = {"listers": lists, "codes": Count("pk"), "confirmed": Count("pk", filter=Q(is_confirmed=True))}
    for concept, feature, *figures in groups.annotate(**counters):
        word, count = words[concept], FeatureCount(*figures)
        word.codes += count.codes
        word.confirmed += count.confirmed
        if feature:
            word.features[feature] = count
    return words


def batches(listers: dict[int, int]) -> Iterator[list[int]]:
    """Yield the ids of these concepts in order, few enough at a time for one short transaction."""
    batch: list[int] = []
    size = 0
    for concept in sorted(listers):
        batch.append(concept)
        size += max(listers[concept], 1)
        if size >= LISTS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def held_back_pairs(codes: QuerySet) -> set[tuple[int, int]]:
    """Return the pairs that only answers which may name a person gave. Their wording may hold the name."""
    coded, held = codes.filter(feature__isnull=False), Q(answer__review__state__in=AnswerReview.HELD_BACK)
    columns = ("concept", Coalesce("feature__merged_into_id", "feature_id"))
    pairs = set(coded.filter(held).values_list(*columns))
    return pairs and pairs - set(coded.exclude(held).values_list(*columns))
