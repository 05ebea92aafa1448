"""Stores a machine's proposal for one word, around whatever people have decided before or meanwhile."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.coding.groups import Hint, uncoded_text, waiting_write_ins
from annotation.coding.words import lock_word, refresh_word
from annotation.models import Code, CodeChange, Coder, CodingStep, CodingWord, RawAnswer
from modelling.coder import Group, Part
from norms.features import store_features
from norms.labels import label_key
from norms.models import Concept, Feature, FeatureOrigin


class Line(NamedTuple):
    """What the coder was given: a raw answer, a write-in, or one part of an answer whose parts are settled."""

    answer_id: int | None
    write_in_id: int | None
    text: str
    is_part: bool = False


@dataclass
class WordProposal:
    coder: Coder
    known: Mapping[str, int]  # the id of each label in the codebook, as it was when the coder began
    groups: Sequence[Group]
    parts: dict[Line, tuple[Part, ...]] = field(default_factory=dict)
    coders: Mapping[Part, Coder] = field(default_factory=dict)  # of the parts that another than `coder` made


def settled_parts(concept: Concept) -> dict[int, list[str]]:
    """Return the parts of each answer that a person has worked on. No machine splits those again."""
    has_change = Exists(CodeChange.objects.filter(code=OuterRef("pk")))
    touched = concept.codes.filter(Q(confirmed_at__isnull=False) | has_change, answer__isnull=False)
    parts: dict[int, dict[str, None]] = defaultdict(dict)
    codes = concept.codes.filter(answer__in=touched.values("answer")).order_by("pk")
    for answer, text in codes.values_list("answer", "text"):
        parts[answer][text] = None
    return {answer: list(texts) for answer, texts in parts.items()}


@transaction.atomic
def store_proposal(concept: Concept, proposal: WordProposal) -> set[int]:
    """Return the ids of the features that may now be unused."""
    lock_word(concept)
    ids, let_go = _feature_ids(concept, proposal)
    decided, named = _decisions(concept)
    for group in proposal.groups:
        if group.is_new and (text := next((text for text in group.texts if text in named), None)):
            ids[group.feature.label] = named[text][0]

    def features_of(parts: Sequence[Part]) -> list[tuple[str, int | None]]:
        proposed = (
            (part.text, feature)
            for part in parts
            for feature in decided.get(part.text)
            or named.get(part.text)
            or [ids[part.group.feature.label] if part.group else None]
        )
        return list(dict.fromkeys(proposed))

    outdated, new, changed = _differences(concept, proposal, features_of)
    coders = {
        (part.text, ids[part.group.feature.label] if part.group else None): coder
        for part, coder in proposal.coders.items()
    }
    for code in (*new, *changed.values()):
        code.coder = coders.get((code.text, code.feature_id), proposal.coder)
    let_go.update(
        pk for pk in Code.objects.filter(pk__in=[*outdated, *changed]).values_list("feature", flat=True) if pk
    )
    Code.objects.filter(pk__in=outdated).delete()
    Code.objects.bulk_create(new, batch_size=1000)
    for pk, code in changed.items():
        Code.objects.filter(pk=pk).update(feature=code.feature_id, chosen_by_model=True, coder=code.coder)
    # The largest of the groups that have become one speaks for it.
    hints = {ids[group.feature.label]: _hint(group, ids) for group in reversed(proposal.groups)}
    edited = {"edited_at": timezone.now()} if outdated or new or changed else {}
    CodingWord.objects.filter(concept=concept).update(hints=hints, failure="", **edited)
    refresh_word(concept)
    return let_go


def _differences(
    concept: Concept, proposal: WordProposal, features_of: Callable[[Sequence[Part]], list[tuple[str, int | None]]]
) -> tuple[list[int], list[Code], dict[int, Code]]:
    """Return the ids of the codes to delete, the codes to add, and by id what becomes of those that stay."""
    stored = defaultdict(list)
    for code in concept.codes.with_kept_feature().order_by("pk"):
        stored[code.answer_id, code.write_in_id].append(code)
    # Someone may have withdrawn their data while the model worked.
    answers = set(RawAnswer.objects.filter(feature_list__concept=concept).values_list("pk", flat=True))
    write_ins = set(waiting_write_ins().filter(concept=concept).values_list("pk", flat=True))
    settled = settled_parts(concept)
    outdated, new, changed = [], [], {}
    for line, parts in proposal.parts.items():
        if line.answer_id not in answers and line.write_in_id not in write_ins:
            continue
        codes = stored[line.answer_id, line.write_in_id]
        if line.is_part:
            own = [code for code in codes if code.text == line.text]
            main = next((part for part in parts if part.group), Part(line.text, None, False))
            _, feature_id = features_of([main._replace(text=line.text)])[0]
            if len(own) == 1 and not own[0].confirmed_at and not _is_same(own, [(line.text, feature_id)]):
                changed[own[0].pk] = Code(text=line.text, feature_id=feature_id)
        elif line.answer_id not in settled and not any(code.confirmed_at for code in codes):
            proposed = features_of(parts or [Part(uncoded_text(line.text), None, False)])
            if not _is_same(codes, proposed):
                outdated += [code.pk for code in codes]
                of = {"concept": concept, "answer_id": line.answer_id, "write_in_id": line.write_in_id}
                new += [Code(text=text, feature_id=pk, **of) for text, pk in proposed]
    return outdated, new, changed


def _is_same(codes: list, proposed: list[tuple[str, int | None]]) -> bool:
    return [(code.text, code.kept_feature_id) for code in codes if code.chosen_by_model] == proposed


def _feature_ids(concept: Concept, proposal: WordProposal) -> tuple[dict[str, int], set[int]]:
    """Return the id of each label through any renaming or merge, and the ids of the features that were new."""
    named = {info.label: info for group in proposal.groups for info in (group.feature, *group.alternatives)}
    known = {label: proposal.known[label] for label in named if label in proposal.known}
    kept = dict(Feature.objects.filter(pk__in=known.values()).values_list("pk", "merged_into"))
    ids = {label: kept[pk] or pk for label, pk in known.items() if pk in kept}
    new = store_features(
        concept.project, (named[label] for label in named if label not in ids), FeatureOrigin.LISTED_HERE
    )
    renamings = CodingStep.objects.filter(concept__project=concept.project_id, former_key__in=[*map(label_key, new)])
    renamed = {
        key: merged_into or pk
        for key, pk, merged_into in renamings.order_by("pk").values_list(
            "former_key", "feature", "feature__merged_into"
        )
    }
    return ids | {label: renamed.get(label_key(label), pk) for label, pk in new.items()}, set(new.values())


def _decisions(concept: Concept) -> tuple[dict[str, list[int | None]], dict[str, list[int]]]:
    """Return by text the features that a person confirmed, and the new features that a person renamed or merged."""
    decided: dict[str, dict[int | None, None]] = defaultdict(dict)
    codes = concept.codes.with_kept_feature().order_by("pk")
    for text, feature in codes.filter(confirmed_at__isnull=False).values_list("text", "kept_feature_id"):
        decided[text][feature] = None
    is_renamed = Exists(CodingStep.objects.filter(feature=OuterRef("feature")))
    is_merged = Q(feature__origin=FeatureOrigin.LISTED_HERE, feature__merged_into__isnull=False)
    texts = codes.filter(is_renamed | is_merged).values("text")
    named: dict[str, dict[int, None]] = defaultdict(dict)
    for text, feature in codes.filter(text__in=texts, feature__isnull=False).values_list("text", "kept_feature_id"):
        named[text][feature] = None
    return {text: list(ids) for text, ids in decided.items()}, {text: list(ids) for text, ids in named.items()}


def _hint(group: Group, ids: Mapping[str, int]) -> Hint:
    return Hint(
        round(group.probability, 3),
        int(group.possible_listers),
        [ids[other.label] for other in group.alternatives],
        round(group.strays / max(group.listers, 1), 3),
        [(ids[rival.label], round(rival.probability, 3)) for rival in group.rivals],
    )
