"""Stores what people list."""

import hashlib
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.models import Assignment, Design, FeatureList, RawAnswer
from annotation.tasks.listing.words import TASK, recount_words, report_changed_lists
from annotation.work.forms import MAX_LINES
from annotation.work.tasks import Replies, Submission
from norms import bulk
from norms.formats.answers import TypingCounts
from norms.labels import label_key

_BATCH = 500


def fingerprint(texts: Iterable[str]) -> str:
    keys = "\n".join(sorted(set(map(label_key, texts))))
    return hashlib.sha256(keys.encode()).hexdigest()[:16] if keys else ""


def count_characters(texts: Iterable[str]) -> int:
    return sum(len(text.strip()) for text in texts)


def store_lists(submissions: Sequence[Submission]) -> None:
    """Store the lists. One that is sent again adds only its new lines, so that a second tab loses nothing."""
    listed: set[int] = set()
    for batch in bulk.batches(submissions, _BATCH):
        listed |= _store_batch(batch)
    if submissions:
        recount_words({each.assignment.concept_id or 0 for each in submissions} - listed)
        report_changed_lists(submissions[0].assignment.rater.project_id, listed)


def _store_batch(submissions: list[Submission]) -> set[int]:
    """Return the ids of the words whose lists have changed."""
    assignments = [each.assignment for each in submissions]
    theirs = {
        "rater__in": {each.rater_id for each in assignments},
        "concept__in": {each.concept_id for each in assignments},
    }
    earlier = FeatureList.objects.filter(**theirs).prefetch_related("answers")
    lists = {(each.rater_id, each.concept_id): each for each in earlier}
    shown = Design.objects.filter(pk__in={each.design_id for each in submissions})
    counting = set(shown.filter(counts_typing=True).values_list("pk", flat=True))
    answers, changed = [], set()
    for assignment, replies, design_id in submissions:
        assert assignment.concept_id
        row = lists.get((assignment.rater_id, assignment.concept_id))
        stored = [answer.text for answer in row.answers.all()] if row else []
        new = [reply for reply in replies.rows.values() if reply.text not in stored][: MAX_LINES - len(stored)]
        if not new and (row or replies.word_unknown is not None):
            continue
        row = row or FeatureList(assignment=assignment, rater_id=assignment.rater_id, concept_id=assignment.concept_id)
        row.state = FeatureList.State.LISTED if new else FeatureList.State.EMPTY
        row.given_at = row.given_at if stored else timezone.now()
        texts = [*stored, *(reply.text for reply in new)]
        row.fingerprint, row.characters = fingerprint(texts), count_characters(texts)
        _add_counts(row, replies, counts_typing=design_id in counting)
        row.save()
        if not stored and design_id != assignment.design_id:
            Assignment.objects.filter(pk=assignment.pk).update(design=design_id)
        answers += [
            RawAnswer(feature_list=row, position=position, text=text, milliseconds=milliseconds, pasted=pasted)
            for position, (text, milliseconds, pasted, _) in enumerate(new, start=len(stored) + 1)
        ]
        changed.add(row.concept_id)
    RawAnswer.objects.bulk_create(answers, _BATCH)
    # Someone who has listed a word knows it, and needs no second lease on it.
    has_list = Exists(FeatureList.objects.filter(rater=OuterRef("rater"), concept=OuterRef("concept")))
    outdated = Q(expires_at__isnull=False) | Q(word_unknown=True)
    Assignment.objects.filter(has_list, outdated, task=TASK, **theirs).update(expires_at=None, word_unknown=False)
    return changed


def _add_counts(row: FeatureList, replies: Replies, *, counts_typing: bool) -> None:
    """Keep the higher of two sendings' counts, and only the time where the design, and so the consent, has no more."""
    counts = replies.typing if counts_typing else TypingCounts(replies.typing.milliseconds)
    if counts.milliseconds is None:  # a study that 0.2.0 exported times only its lines
        counts = TypingCounts.of(sum(reply.milliseconds or 0 for reply in replies.rows.values()) or None, *counts[1:])
    for name, count in counts._asdict().items():
        if count is not None:
            setattr(row, name, max(count, getattr(row, name) or 0))
