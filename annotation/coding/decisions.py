"""A person's decisions on the coding screen. Each is one step, which can be undone."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.coding.codebook import delete_unused_features, feature_for, styled_feature
from annotation.coding.groups import DISCARDED, group_of, shown_codes, uncoded_answers, uncoded_text, uncoded_write_ins
from annotation.coding.samples.recounts import set_merge
from annotation.coding.words import lock_word, refresh_word
from annotation.coding.write_ins import lock_writers, update_write_ins
from annotation.models import Code, CodeChange, CodingStep, RawAnswer, WriteIn
from modelling.coder.parts import MOST_PARTS_A_LIST
from norms.errors import UserError
from norms.features import check_mergeable, find_feature
from norms.labels import label_key
from norms.models import Concept, Feature
from norms.projects.actions import lock_project

_STATE = ("feature_id", "chosen_by_model", "confirmed_by_id", "confirmed_at")
_CHANGED = "This word’s answers have changed since you opened it, so nothing was done: look at it again."


class Item(NamedTuple):
    """A text as the screen showed it: in the group of this feature, or DISCARDED or UNCODED."""

    group: int
    text: str


@transaction.atomic
def accept(*, concept: Concept, items: Collection[Item], by: User | None) -> list[str]:
    """Confirm these texts where they are. Like the other steps, it returns what became of any write-ins."""
    codes = _codes_of(concept, items)
    if any(item.group < DISCARDED for item in items):
        raise UserError("These answers have no feature to accept yet: move them to one, or discard them.")
    targets = {code: item.group or None for item in items for code in codes[item] if not code.confirmed_at}
    return _step(concept, "accepting", by, targets)


@transaction.atomic
def move(*, concept: Concept, items: Collection[Item], to: Feature | str | None, by: User | None) -> list[str]:
    """Code these texts as a feature, as one with this wording, or as nothing. That also merges and splits groups."""
    codes = _codes_of(concept, items)
    feature_id = _feature_id(concept, to)
    targets = {code: feature_id for item in items for code in codes[item]}
    return _step(concept, "moving" if feature_id else "discarding", by, targets)


@transaction.atomic
def also_code(*, concept: Concept, items: Collection[Item], to: Feature | str, by: User | None) -> list[str]:
    """Give texts that name two features this one too."""
    codes = _codes_of(concept, items)
    if any(item.group <= DISCARDED for item in items):
        raise UserError("Move these answers to their first feature before you give them a second.")
    feature_id = _feature_id(concept, to)
    has_it = set(concept.codes.with_kept_feature().filter(kept_feature_id=feature_id).values_list("answer", "write_in"))
    targets: dict[Code, int | None] = {code: item.group for item in items for code in codes[item]}
    copies = {
        (code.answer_id, code.write_in_id): Code(
            concept=concept, answer_id=code.answer_id, write_in_id=code.write_in_id, text=code.text
        )
        for code in targets
    }
    new = Code.objects.bulk_create(copy for coded, copy in copies.items() if coded not in has_it)
    return _step(concept, "adding a feature", by, targets | dict.fromkeys(new, feature_id), new=new)


@transaction.atomic
def rename(*, concept: Concept, feature: Feature, wording: str, type: str, by: User | None) -> list[str]:
    """Reword a new feature for every word that has it. If another feature has that wording, the two become one.

    No code changes, so it takes no longer for a thousand words, and whoever has the feature's id still means it.
    """
    project = concept.project
    lock_project(project)
    if (current := project.features.unmerged().filter(pk=feature.pk).first()) is None:
        raise UserError(_CHANGED)
    if project.features.in_norms().filter(pk=current.pk).exists():
        raise UserError(f"“{current}” is in the norms: reword it on its own page, or move this group to a new feature.")
    worded = styled_feature(project, wording)
    namesakes = project.features.filter(key=label_key(worded.label)).exclude(pk=current.pk)
    delete_unused_features(project, list(namesakes.values_list("pk", flat=True)))
    other = find_feature(project, worded.wording) or find_feature(project, worded.label)
    changes: dict[str, Any]
    if other is None:
        changes = {"label": worded.label, "key": label_key(worded.label), "wording": worded.wording, "type": type}
    elif other == current:
        changes = {"wording": worded.wording, "type": type}
    else:
        check_mergeable(current, other)
        changes = {"merged_into_id": other.pk}
    before = {name: getattr(current, name) for name in changes}
    if before != changes:
        details = {"feature": current, "feature_before": before, "former_key": before.get("key")}
        _change_feature(current, changes)
        CodingStep.objects.create(concept=concept, action="renaming", user=by, **details)
    return []


@transaction.atomic
def split_again(*, concept: Concept, answer_id: int, parts: Sequence[str], by: User | None) -> list[str]:
    """Split an answer, and those typed just like it, into these parts. A part that it had before keeps its code."""
    texts = list(dict.fromkeys(uncoded_text(part) for part in parts if part.strip()))
    if not 0 < len(texts) <= MOST_PARTS_A_LIST:
        raise UserError(f"Give 1 to {MOST_PARTS_A_LIST} parts, one on each line. To drop the answer, discard it.")
    _lock([concept])
    _add_empty_codes(concept)
    answers = RawAnswer.objects.filter(feature_list__in=concept.lists.counted())
    same = list(answers.filter(text__in=answers.filter(pk=answer_id).values("text")).values_list("pk", flat=True))
    if not same:
        raise UserError(_CHANGED)
    old = list(concept.codes.filter(answer__in=same))
    had = {(code.answer_id, uncoded_text(code.text)) for code in old}
    removed = [code for code in old if uncoded_text(code.text) not in texts]
    new = [_code_for(concept, answer, text) for answer in same for text in texts if (answer, text) not in had]
    if not new and not removed:
        return []
    _record(concept, "splitting", by, [*old, *Code.objects.bulk_create(new)], new)
    for code in removed:
        fields = {"id": code.pk, "text": code.text, "coder_id": code.coder_id}
        code.changes.update(code=None, answer=code.answer_id, removed=fields)
        code.delete()
    return _settle([concept], [], by)


@transaction.atomic
def undo(*, concept: Concept, step_id: int, by: User | None) -> list[str]:
    """Take back the word's latest step. It is named, so that a second click does not undo another."""
    lock_project(concept.project)
    changes = CodeChange.objects.filter(step=step_id, step__concept=concept)
    touched = Q(pk=concept.pk) | Q(pk__in=changes.values("code__concept"))
    concepts = list(Concept.objects.filter(touched).order_by("pk"))
    _lock(concepts)
    step = last_step(concept)
    if step is None or step.pk != step_id:
        raise UserError("That step is no longer this word’s latest, so nothing was undone.")
    for change in changes.filter(code=None):
        assert change.removed
        code = Code.objects.create(concept=concept, answer_id=change.answer_id, **change.removed)
        CodeChange.objects.filter(answer=change.answer_id, removed__id=code.pk).update(
            code=code, answer=None, removed=None
        )
    # A step may reach other words, where later decisions stand.
    later = CodeChange.objects.filter(step__gt=step.pk, code__concept__in=concepts).values("code")
    changes = changes.exclude(code__in=later).select_related("code")
    codes = [_restored(change) for change in changes]
    Code.objects.bulk_update(codes, _STATE, batch_size=200)
    notes = _undo_renaming(step) if step.feature else []
    added = [change.code_id for change in changes if change.was_new and change.code_id]
    step.delete()
    return notes + _settle(concepts, codes, by, deleted=added)


def last_step(concept: Concept) -> CodingStep | None:
    return CodingStep.objects.filter(concept=concept).order_by("pk").last()


def _lock(concepts: Sequence[Concept]) -> None:
    lock_writers(concepts)
    for concept in concepts:
        lock_word(concept)


def _codes_of(concept: Concept, items: Collection[Item]) -> dict[Item, list[Code]]:
    """Lock the word, and find the texts' codes. One that the worker has just moved is found where it now is."""
    if not items:
        raise UserError("There is nothing here to do that to.")
    _lock([concept])
    _add_empty_codes(concept)
    codes, unconfirmed = defaultdict(list), defaultdict(list)
    for code in shown_codes(concept).with_kept_feature().order_by("pk"):
        group = group_of(code.kept_feature_id, code.chosen_by_model, bool(code.confirmed_at))
        codes[Item(group, code.text)].append(code)
        if not code.confirmed_at:
            unconfirmed[code.text].append(code)
    found = {item: codes[item] or unconfirmed[item.text] for item in items}
    groups = {item.group for item in items if item.group > DISCARDED}
    if not all(found.values()) or concept.project.features.filter(pk__in=groups).count() < len(groups):
        raise UserError(_CHANGED)
    return found


def _add_empty_codes(concept: Concept) -> None:
    """Let a person code answers that the worker has not come to."""
    empty = partial(Code, concept=concept, chosen_by_model=False)
    codes = [empty(answer=each, text=uncoded_text(each.text)) for each in uncoded_answers(concept)]
    for each in uncoded_write_ins(concept):
        declined_at = timezone.now() if each.state == WriteIn.State.DECLINED else None
        codes.append(empty(write_in=each, text=uncoded_text(each.text), confirmed_at=declined_at))
    Code.objects.bulk_create(codes)


def _feature_id(concept: Concept, to: Feature | str | None) -> int | None:
    feature = feature_for(concept.project, to) if isinstance(to, str) else to
    return (feature.merged_into_id or feature.pk) if feature else None


def _step(
    concept: Concept, action: str, by: User | None, targets: dict[Code, int | None], new: Sequence[Code] = ()
) -> list[str]:
    if not targets:
        return []
    _record(concept, action, by, list(targets), new)
    merged_into: dict[int | None, int | None] = dict(concept.project.features.merged().values_list("pk", "merged_into"))
    now = timezone.now()
    for code, feature_id in targets.items():
        # A code keeps a feature that was merged into its target, so that undoing the merge parts them again.
        if merged_into.get(code.feature_id, code.feature_id) != feature_id:
            code.feature_id, code.chosen_by_model = feature_id, False
        code.confirmed_by, code.confirmed_at = by, now
    Code.objects.bulk_update(targets, _STATE, batch_size=200)
    return _settle([concept], list(targets), by)


def _record(concept: Concept, action: str, by: User | None, codes: list[Code], new: Sequence[Code] = ()) -> CodingStep:
    step = CodingStep.objects.create(concept=concept, action=action, user=by)
    CodeChange.objects.bulk_create(
        CodeChange(step=step, code=code, was_new=code in new, **{name: getattr(code, name) for name in _STATE})
        for code in codes
    )
    return step


def _restored(change: CodeChange) -> Code:
    assert change.code
    for name in _STATE:
        setattr(change.code, name, getattr(change, name))
    return change.code


def _settle(concepts: Sequence[Concept], codes: list[Code], by: User | None, deleted: Sequence[int] = ()) -> list[str]:
    notes = update_write_ins({code.write_in_id for code in codes if code.write_in_id}, by, deleted)
    Code.objects.filter(pk__in=deleted).delete()
    for concept in concepts:
        refresh_word(concept, edited_at=timezone.now())
    return notes


def _change_feature(feature: Feature, changes: dict[str, Any]) -> None:
    if "merged_into_id" in changes:
        set_merge(feature, changes["merged_into_id"])
    else:
        Feature.objects.filter(pk=feature.pk).update(**changes)


def _undo_renaming(step: CodingStep) -> list[str]:
    feature, before = step.feature, step.feature_before
    assert feature
    others = Feature.objects.filter(project=feature.project_id).exclude(pk=feature.pk)
    delete_unused_features(feature.project, list(others.filter(key=before.get("key")).values_list("pk", flat=True)))
    is_renamed_since = feature.renamings.filter(pk__gt=step.pk).exists()
    if not before or is_renamed_since or others.filter(key=before.get("key")).exists():
        return [f"“{feature}” keeps its wording, since the earlier one can no longer be brought back."]
    _change_feature(feature, before)
    return []


def _code_for(concept: Concept, answer_id: int, text: str) -> Code:
    """Code a new part like the same text of another lister. Otherwise it waits for the worker."""
    like = concept.codes.filter(text=text, feature__isnull=False).order_by("pk").first()
    details = {"feature_id": like.feature_id, "coder_id": like.coder_id} if like else {}
    is_machines = bool(like and like.chosen_by_model)
    return Code(concept=concept, answer_id=answer_id, text=text, chosen_by_model=is_machines, **details)
