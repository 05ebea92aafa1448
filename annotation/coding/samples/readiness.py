"""Which words can be published, and which have changed since they were."""

from typing import NamedTuple

from django.db.models import Avg, Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Sum

from annotation.models import CodingSettings, ListingWord, Sample, SampleWord
from annotation.models.coding import Rule
from annotation.tasks.listing.words import listing_words
from norms.measures.threshold import LOWEST_THRESHOLD
from norms.models import Project

USUAL_MIN_LISTERS: dict[str, int] = {Rule.ESTIMATE: 5, Rule.COUNT: 10}


class Choices(NamedTuple):
    """See the fields of `Sample`."""

    listers_in_30: int
    least_listers: int
    min_listers: int
    verify_from: int
    rule: str
    equate: bool

    @property
    def settings(self) -> CodingSettings:
        return CodingSettings(listers_in_30=self.listers_in_30, least_listers=self.least_listers)

    @property
    def fewest_listers(self) -> int:
        """By counting, a word with fewer than the lowest threshold could have no feature."""
        return self.min_listers if self.rule == Rule.ESTIMATE else max(self.min_listers, self.least_listers)


def usual_choices(project: Project) -> Choices:
    """Choose as last time. At first, a word needs the usual number of lists, or as many as were asked for or had."""
    settings = CodingSettings.of(project)
    if last := Sample.objects.filter(project=project, rule=settings.rule).defer("findings").first():
        fewest, verify_from = last.min_listers, last.verify_from
    else:
        usual = USUAL_MIN_LISTERS[settings.rule]
        asked = Min("wanted", filter=Q(wanted__gt=0), default=usual)
        fewest = min(usual, *listing_words(project).aggregate(most=Max("listers", default=0), asked=asked).values())
        verify_from = Sample.objects.filter(project=project).values_list("verify_from", flat=True).first() or 0
    threshold = settings.listers_in_30, settings.least_listers
    return Choices(*threshold, max(LOWEST_THRESHOLD, fewest), verify_from, settings.rule, settings.equate)


def listed_words(project: Project) -> QuerySet:
    """Return the words with lists that count. `is_uncoded` says that some of their answers have no code yet."""
    return listing_words(project).filter(listers__gt=0).annotate(is_uncoded=F("concept__coding__awaits_coding"))


def ready_words(project: Project, min_listers: int) -> QuerySet[ListingWord]:
    return listed_words(project).filter(listers__gte=min_listers, is_uncoded=False)


def unpublished_words(project: Project) -> QuerySet[ListingWord]:
    """Return the words with enough listers that are in no version, or have had new lists or coding since their last."""
    published = SampleWord.objects.filter(
        concept=OuterRef("concept"), is_current=True, in_set__listers=OuterRef("listers")
    )
    unchanged = published.exclude(concept__coding__edited_at__gt=F("published_at"))
    return listing_words(project).filter(~Exists(unchanged), listers__gte=usual_choices(project).fewest_listers)


class Summary(NamedTuple):
    words: int
    lists: int
    pairs: int
    fewest_listers: int | None
    most_listers: int | None
    mean_coverage: float | None
    # The share of the codes that a person had confirmed: of all, and of those behind the pairs.
    share_confirmed: float | None
    share_confirmed_of_pairs: float | None


def summarise(words: QuerySet[SampleWord]) -> Summary:
    """Sum up a version's words, or `SampleWord.objects.standing`."""
    summed = ("lists", "pairs", "codes", "confirmed", "codes_of_pairs", "confirmed_of_pairs")
    found = words.annotate(lists=F("in_set__listers")).aggregate(
        Count("pk"), Min("lists"), Max("lists"), Avg("coverage"), *(Sum(name) for name in summed)
    )
    total = {name: found[f"{name}__sum"] or 0 for name in summed}
    return Summary(
        found["pk__count"],
        total["lists"],
        total["pairs"],
        found["lists__min"],
        found["lists__max"],
        found["coverage__avg"],
        _share(total["confirmed"], total["codes"]),
        _share(total["confirmed_of_pairs"], total["codes_of_pairs"]),
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
