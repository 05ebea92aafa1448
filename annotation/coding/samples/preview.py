"""What publishing would do now."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from annotation.coding.samples.readiness import Choices, listed_words, ready_words
from annotation.coding.words import catch_up
from annotation.models import CodeGroup, CodingSettings, Proposal, SampleWord
from annotation.rule import State
from norms.errors import UserError
from norms.formats.report import counted
from norms.models import Entry, Feature, Project
from norms.models.entries import FROM_A_SAMPLE

_SAME_PAIR = {"concept": OuterRef("concept"), "feature": OuterRef("feature")}


class WordPreview(NamedTuple):
    concept_id: int
    label: str
    listers: int
    threshold: int
    pairs: int
    share_confirmed: float | None


@dataclass
class Preview:
    rows: list[WordPreview] = field(default_factory=list)
    words: int = 0
    lists: int = 0
    # The rest of the figures about pairs leave out the words whose imported rows go on standing.
    pairs: int = 0
    new_features: int = 0
    codes_of_pairs: int = 0
    confirmed_of_pairs: int = 0
    # What it replaces.
    published_before: int = 0
    pairs_added: int = 0
    pairs_changed: int = 0
    pairs_removed: int = 0
    questions_paused: int = 0
    # The pairs that stay out, and those of them that would be asked.
    under_threshold: int = 0
    to_verify: int = 0
    # Labels. The first two kinds of word are left out.
    too_few_listers: list[str] = field(default_factory=list)
    uncoded: list[str] = field(default_factory=list)
    still_collecting: list[str] = field(default_factory=list)
    groups_to_check: list[str] = field(default_factory=list)
    imported_stands: list[str] = field(default_factory=list)
    calibrating: list[str] = field(default_factory=list)

    @property
    def share_confirmed(self) -> float | None:
        return self.confirmed_of_pairs / self.codes_of_pairs if self.codes_of_pairs else None


def preview_publishing(project: Project, choices: Choices) -> Preview:
    if waiting := catch_up(project):
        raise UserError(f"{counted(waiting, 'word')} are still being counted again: try again in a minute.")
    preview = Preview()
    ready, aside = _sort_words(project, choices, preview)
    words = ready_words(project, choices.fewest_listers).values("concept")
    groups = CodeGroup.objects.filter(concept__in=words, listers__gt=0)
    reaches = _reaching({listers for _, listers in ready.values()}, choices.settings)
    counters = (Count("pk"), Sum("codes"), Sum("confirmed"))
    figures = {pk: rest for pk, *rest in groups.filter(reaches).values_list("concept").annotate(*counters)}
    for pk, (label, listers) in ready.items():
        pairs, codes, confirmed = figures.get(pk, (0, 0, 0))
        share = confirmed / codes if codes else None
        preview.rows.append(WordPreview(pk, label, listers, choices.settings.threshold(listers), pairs, share))
        preview.lists += listers
        if pk not in aside:
            preview.pairs += pairs
            preview.codes_of_pairs += codes
            preview.confirmed_of_pairs += confirmed
    preview.words = len(ready)
    preview.published_before = SampleWord.objects.filter(concept__in=words, is_current=True).count()
    _compare(project, groups.filter(reaches).exclude(concept__in=aside), words, preview)
    preview.under_threshold = groups.count() - sum(row.pairs for row in preview.rows)
    if choices.verify_from:
        preview.to_verify = _askable(groups.filter(~reaches, listers__gte=choices.verify_from)).count()
    return preview


def _sort_words(project: Project, choices: Choices, preview: Preview) -> tuple[dict[int, tuple[str, int]], set[int]]:
    """Return each ready word's label and listers, and the ids of those whose lists would not stand in the norms."""
    standing = set(SampleWord.objects.standing(project).values_list("concept", flat=True))
    about = (f"concept__{name}" for name in ("label", "added", "drawn_at", "coding__groups_to_check"))
    words = listed_words(project).order_by("concept__key")
    ready, aside = {}, set()
    for pk, listers, wanted, is_uncoded, *rest in words.values_list(
        "concept", "listers", "wanted", "is_uncoded", *about
    ):
        label, is_added, drawn_at, to_check = rest
        if listers < choices.fewest_listers or is_uncoded:
            (preview.too_few_listers if listers < choices.fewest_listers else preview.uncoded).append(label)
            continue
        ready[pk] = label, listers
        if listers < wanted:
            preview.still_collecting.append(label)
        if to_check:
            preview.groups_to_check.append(label)
        if not is_added and pk not in standing:
            aside.add(pk)
            (preview.calibrating if drawn_at else preview.imported_stands).append(label)
    return ready, aside


def _reaching(sizes: set[int], settings: CodingSettings) -> Q:
    """Return a filter for the groups that reach the threshold of words with these numbers of listers."""
    reaches = Q(pk=None)
    for threshold, own in groupby(sorted(sizes), settings.threshold):
        reaches |= Q(concept__listing__listers__in=list(own), listers__gte=threshold)
    return Q(listers__gte=settings.least_listers) & reaches


def _compare(project: Project, pairs: QuerySet[CodeGroup], words: QuerySet, preview: Preview) -> None:
    listed = Entry.objects.filter(FROM_A_SAMPLE, **_SAME_PAIR)
    asked = Proposal.objects.filter(state__in=[State.OPEN, State.DISPUTED], **_SAME_PAIR)
    in_norms = Feature.objects.filter(pk=OuterRef("feature")).in_norms()
    found = pairs.aggregate(
        kept=Count("pk", filter=Exists(listed)),
        changed=Count("pk", filter=Exists(listed.exclude(frequency=OuterRef("listers")))),
        paused=Count("pk", filter=Exists(asked)),
        new_features=Count("feature", distinct=True, filter=~Exists(in_norms)),
    )
    preview.pairs_added = preview.pairs - found["kept"]
    preview.pairs_changed, preview.questions_paused = found["changed"], found["paused"]
    preview.pairs_removed = Entry.objects.filter(FROM_A_SAMPLE, concept__in=words).count() - found["kept"]
    preview.new_features = found["new_features"]


def _askable(groups: QuerySet[CodeGroup]) -> QuerySet[CodeGroup]:
    """Keep those that nothing settles or asks already, once this version has replaced the last."""
    settled = Entry.objects.filter(concept__drawn_at=None, **_SAME_PAIR).exclude(FROM_A_SAMPLE & Q(judgement=None))
    return groups.filter(~Exists(settled), ~Exists(Proposal.objects.filter(**_SAME_PAIR)), feature__retired=False)
