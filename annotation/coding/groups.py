"""A word's answers in groups, one for each feature. The coding screen, coverage and frequencies all read them here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, TextField
from django.db.models.functions import Coalesce

from annotation.models import Code, CodingSettings, CodingWord, FeatureList, RawAnswer, WriteIn
from annotation.models.coding import CodeQuerySet
from modelling.coder.records import SURE, Rival
from modelling.coder.review import WORTH_A_DECISION, cannot_matter, expected_change
from norms.labels import spaced
from norms.models import Concept, Feature

# In place of a feature's id.
DISCARDED, UNCODED = 0, -1


class Hint(NamedTuple):
    """What the coder thought of a group when it last coded the word."""

    probability: float = 0.5  # that one of its codes is right
    possible_listers: int = 0  # if the groups that may mean the same were merged into it
    alternatives: Sequence[int] = ()  # feature ids, likeliest first
    stray_share: float = 0.5  # of its listers, those expected to have meant something else
    rivals: Sequence[tuple[int, float]] = ()  # the feature ids of groups that may mean the same, with the chance


class Status(StrEnum):
    """A group's state, in the order in which the screen shows them."""

    TO_CHECK = "to check"
    SURE = "sure"
    CONFIRMED = "confirmed"
    RARE = "rare"  # doubtful, but a decision on it would hardly change the norms


@dataclass
class Text:
    """One wording within a group, with all who gave it."""

    text: str
    lists: set[int] = field(default_factory=set)
    write_ins: set[int] = field(default_factory=set)
    typed: Counter[str] = field(default_factory=Counter)
    confirmed: bool = False
    has_waiting_write_in: bool = False

    @property
    def people(self) -> int:
        return len(self.lists) + len(self.write_ins)

    @property
    def as_typed(self) -> str:
        """The commonest of the answers that it comes from."""
        return self.typed.most_common(1)[0][0]

    @property
    def was_mended(self) -> bool:
        return self.text.lower() not in self.as_typed.lower()


@dataclass
class Group:
    feature_id: int
    texts: list[Text]
    hint: Hint
    threshold: int
    rivals: tuple[Rival, ...] = ()

    @cached_property
    def lists(self) -> set[int]:
        return set().union(*(text.lists for text in self.texts))

    @property
    def listers(self) -> int:
        """The production frequency: how many different people listed the feature."""
        return len(self.lists)

    @property
    def write_ins(self) -> int:
        return sum(len(text.write_ins) for text in self.texts)

    @property
    def confirmed(self) -> bool:
        return all(text.confirmed for text in self.texts)

    @property
    def strays(self) -> float:
        return self.hint.stray_share * len(set().union(*(text.lists for text in self.texts if not text.confirmed)))

    @property
    def possible_listers(self) -> int:
        return max(self.listers, self.hint.possible_listers)

    @property
    def expected_change(self) -> float:
        return 0.0 if cannot_matter(self, self.threshold) else expected_change(self, self.threshold)

    @property
    def status(self) -> Status:
        # Confirming a write-in casts a vote, so that is never done in bulk or left.
        if any(text.has_waiting_write_in for text in self.texts):
            return Status.TO_CHECK
        if self.confirmed:
            return Status.CONFIRMED
        if self.expected_change >= WORTH_A_DECISION:
            return Status.TO_CHECK
        is_sure = self.hint.probability >= SURE and not cannot_matter(self, self.threshold)
        return Status.SURE if is_sure else Status.RARE


@dataclass
class WordGroups:
    listers: int
    threshold: int
    groups: list[Group]  # those with a feature, largest first
    discarded: list[Text]
    uncoded: list[Text]

    def with_status(self, status: Status) -> list[Group]:
        return [group for group in self.groups if group.status == status]

    @property
    def over_threshold(self) -> list[Group]:
        return [group for group in self.groups if group.listers >= self.threshold]


class _Row(NamedTuple):
    concept_id: int
    feature_id: int
    text: str
    typed: str
    list_id: int | None
    write_in_id: int | None
    confirmed: bool


def word_groups(concept: Concept, settings: CodingSettings | None = None) -> WordGroups:
    """Group a word's answers, without those of excluded people."""
    listers = concept.lists.counted().count()
    threshold = (settings or CodingSettings.of(concept.project_id)).threshold(listers)
    hints = CodingWord.objects.filter(concept=concept).values_list("hints", flat=True).first() or {}
    ordered = _texts_by_group([*_coded_rows(shown_codes(concept)), *_uncoded_rows(concept)])
    discarded, uncoded = ordered.pop(DISCARDED, []), ordered.pop(UNCODED, [])
    groups = [Group(pk, own, Hint(*hints.get(str(pk), ())), threshold) for pk, own in ordered.items()]
    _find_rivals(groups)
    groups.sort(key=lambda group: (-group.listers - group.write_ins, group.texts[0].text, group.feature_id))
    return WordGroups(listers, threshold, groups, discarded, uncoded)


def _find_rivals(groups: list[Group]) -> None:
    """Give each group those of its rivals that are still there."""
    by_feature = {group.feature_id: group for group in groups}
    for group in groups:
        others = [(by_feature[pk], chance) for pk, chance in group.hint.rivals if pk in by_feature]
        group.rivals = tuple(
            Rival(str(other.feature_id), chance, other.listers, len(group.lists | other.lists))
            for other, chance in others
            if other is not group
        )


def feature_groups(feature: Feature, concepts: Sequence[Concept]) -> list[tuple[Concept, int, Group]]:
    """For each word that has a group of this feature: its number of listers, and that group without its hint."""
    lists = FeatureList.objects.counted().filter(concept__in=concepts)
    listers = dict(lists.values_list("concept").annotate(Count("pk")))
    codes = Code.objects.filter(Q(answer__feature_list__in=lists) | Q(write_in__rater__excluded=False))
    rows = defaultdict(list)
    for row in _coded_rows(codes.filter(Q(feature=feature) | Q(feature__merged_into=feature), concept__in=concepts)):
        rows[row.concept_id].append(row)
    groups = {pk: Group(feature.pk, _texts_by_group(own)[feature.pk], Hint(), 0) for pk, own in rows.items()}
    return [(each, listers.get(each.pk, 0), groups[each.pk]) for each in concepts if each.pk in groups]


def _texts_by_group(rows: Iterable[_Row]) -> dict[int, list[Text]]:
    texts: dict[int, dict[str, Text]] = defaultdict(dict)
    for row in rows:
        text = texts[row.feature_id].setdefault(row.text, Text(row.text))
        text.typed[row.typed] += 1
        text.confirmed |= row.confirmed
        if row.list_id:
            text.lists.add(row.list_id)
        elif row.write_in_id:
            text.write_ins.add(row.write_in_id)
            text.has_waiting_write_in |= not row.confirmed
    return {pk: sorted(own.values(), key=lambda text: (-text.people, text.text)) for pk, own in texts.items()}


def shown_codes(concept: Concept) -> CodeQuerySet:
    of_lists = Q(answer__feature_list__in=concept.lists.counted())
    return concept.codes.filter(of_lists | Q(write_in__rater__excluded=False))


def group_of(feature_id: int | None, chosen_by_model: bool, confirmed: bool) -> int:
    return feature_id or (DISCARDED if chosen_by_model or confirmed else UNCODED)


def uncoded_answers(concept: Concept) -> QuerySet[RawAnswer]:
    return RawAnswer.objects.filter(feature_list__in=FeatureList.objects.counted().filter(concept=concept), codes=None)


def waiting_write_ins() -> QuerySet[WriteIn]:
    return WriteIn.objects.filter(state=WriteIn.State.WAITING, rater__excluded=False, concept__withdrawn=False)


def uncoded_write_ins(concept: Concept) -> QuerySet[WriteIn]:
    """With those that were declined one by one, which a coder may still take up."""
    return concept.write_ins.filter(rater__excluded=False, codes=None).exclude(state=WriteIn.State.MAPPED)


def uncoded_text(typed: str) -> str:
    return spaced(typed).lower() or typed


def _coded_rows(codes: CodeQuerySet) -> Iterator[_Row]:
    as_typed = Coalesce("answer__text", "write_in__text", output_field=TextField())
    coded = codes.with_kept_feature().annotate(typed=as_typed)
    columns = (
        "concept",
        "kept_feature_id",
        "chosen_by_model",
        "confirmed_at",
        "text",
        "typed",
        "answer__feature_list",
        "write_in",
    )
    for concept, feature_id, by_model, confirmed_at, text, typed, list_id, write_in_id in coded.values_list(*columns):
        confirmed = confirmed_at is not None
        yield _Row(concept, group_of(feature_id, by_model, confirmed), text, typed, list_id, write_in_id, confirmed)


def _uncoded_rows(concept: Concept) -> Iterator[_Row]:
    for typed, list_id in uncoded_answers(concept).values_list("text", "feature_list"):
        yield _Row(concept.pk, UNCODED, uncoded_text(typed), typed, list_id, None, False)
    for each in uncoded_write_ins(concept):
        is_declined = each.state == WriteIn.State.DECLINED
        yield _Row(
            concept.pk,
            DISCARDED if is_declined else UNCODED,
            uncoded_text(each.text),
            each.text,
            None,
            each.pk,
            is_declined,
        )


def answers_with(concept: Concept, text: str) -> list[dict[str, Any]]:
    """Return the differently typed answers of which this text is a part, each with its id and all its parts."""
    coded = RawAnswer.objects.filter(pk__in=shown_codes(concept).filter(text=text).values("answer"))
    answers = {answer.text: answer for answer in coded.order_by("-pk").prefetch_related("codes")}
    found = [(answer, sorted(answer.codes.all(), key=lambda code: code.pk)) for answer in answers.values()]
    rows = [(answer, [code.text for code in codes]) for answer, codes in found]
    rows += [(answer, [text]) for answer in uncoded_answers(concept) if uncoded_text(answer.text) == text][:1]
    return [{"id": answer.pk, "typed": answer.text, "parts": list(dict.fromkeys(parts))} for answer, parts in rows]
