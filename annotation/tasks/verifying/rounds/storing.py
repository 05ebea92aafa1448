"""Stores a round of any size in short transactions, as a database does with a write-ahead log.

1. The chosen questions are written as batches, which nobody sees. A cancel or a failure here changes nothing.
2. One transaction, the commit point, numbers the round and applies the first batch.
3. The other batches are applied one by one, each replacing the questions of its words at once. The round can no
   longer be cancelled, and whatever stops it, `actions.resume_rounds` has it finished.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from annotation.models import (
    Assignment,
    Design,
    OfflineQuestion,
    Proposal,
    Question,
    Reason,
    Round,
    RoundBatch,
    Ruling,
    Vote,
)
from annotation.rule import State
from annotation.tasks.verifying.questions import free_questions
from annotation.tasks.verifying.suggested.questions import known_pairs
from annotation.tasks.verifying.verdicts import locked, recount_ids, was_handed_out
from annotation.work.leases import release
from norms import bulk
from norms.jobs import Attempt
from norms.models import Concept, Feature

QUESTIONS_A_BATCH = 2000
WORDS_A_BATCH = 100
STAGE = "Storing the questions"


class NewQuestion(NamedTuple):
    """The columns of a proposal that the model's choice decides."""

    concept_id: int
    feature_id: int
    reason: str
    rank: int | None
    score: float | None
    confidence: float | None
    because: Any
    suggested_by: str = ""


def replaced_by(round: Round) -> Q:
    """A filter for the questions that give way to this round's, if it asks about their words."""
    if round.feature_id:
        return Q(pk__in=[])
    by_word = Round.objects.filter(project=round.project_id, feature=None).exclude(pk=round.pk)
    seen = Question.objects.filter(proposal=OuterRef("pk")).exclude(assignment__in=_fetched_ahead(round.project_id))
    exported = OfflineQuestion.objects.filter(proposal=OuterRef("pk"), held__gt=0)
    untouched = Q(~Exists(seen), ~Exists(exported), _lacks(Vote), _lacks(Ruling))
    return untouched & Q(state__in=[State.OPEN, State.PAUSED], abandoned=False, round__in=by_word)


def abandoned_by(round: Round) -> Q:
    """A filter for the unanswered questions of the runs that this round goes back from, whatever their words."""
    if not round.abandoned_run_id:
        return Q(pk__in=[])
    runs = Q(run=round.abandoned_run_id) | Q(run__number__gt=round.run.number)
    rounds = Round.objects.filter(runs, project=round.project_id).exclude(run=round.run_id)
    return Q(_lacks(Vote), _lacks(Ruling), state__in=[State.OPEN, State.PAUSED], abandoned=False, round__in=rounds)


def _fetched_ahead(project_id: int) -> QuerySet[Assignment]:
    """Return the screens that wait behind the one in view: a rater's latest, if unanswered and not their only one."""
    leased = Assignment.objects.filter(expires_at__isnull=False, task=OuterRef("task"), rater=OuterRef("rater"))
    waiting = Assignment.objects.filter(concept__project=project_id, expires_at__isnull=False, answered_at=None)
    return waiting.filter(Exists(leased.filter(pk__lt=OuterRef("pk"))), ~Exists(leased.filter(pk__gt=OuterRef("pk"))))


def _lacks(model: type[Vote | Ruling]) -> Q:
    return ~Q(Exists(model.objects.filter(proposal=OuterRef("pk"))))


def write_batches(attempt: Attempt[Round], questions: Sequence[NewQuestion], words: Iterable[int]) -> None:
    """`words` are those that the model chose for, even if it chose nothing."""
    round, words = attempt.job, set(words)
    discard_batches(round)  # an earlier attempt's
    by_word = defaultdict(list)
    for question in questions:
        by_word[question.concept_id].append(question)
    if round.project.concepts.calibrating().exists():
        # Words are handed out in this order, and the sample's would otherwise all go to the first raters.
        by_word = defaultdict(list, random.Random(0).sample(list(by_word.items()), len(by_word)))
    losing = round.project.proposals.filter(abandoned_by(round)).values_list("concept", flat=True).distinct()
    for group in _grouped({**by_word, **{pk: [] for pk in sorted(words.union(losing).difference(by_word))}}):
        concepts = [[pk, pk in words] for pk in group]
        with transaction.atomic():
            attempt.save()  # stops here after a cancel
            round.batches.create(concepts=concepts, questions=[one for pk in group for one in by_word[pk]])
        bulk.let_others_write()


def _grouped(by_word: dict[int, list[NewQuestion]]) -> Iterator[list[int]]:
    group: list[int] = []
    size = 0
    for concept, questions in by_word.items():
        group.append(concept)
        size += len(questions)
        if size >= QUESTIONS_A_BATCH or len(group) >= WORDS_A_BATCH:
            yield group
            group, size = [], 0
    if group:
        yield group


def discard_batches(round: Round) -> None:
    bulk.delete_in_batches(round.batches.all(), size=10)


@transaction.atomic
def commit(attempt: Attempt[Round], report: dict[str, Any]) -> None:
    round = attempt.job
    last = Round.objects.filter(project=round.project).aggregate(last=Max("number"))["last"]
    round.number, round.report = (last or 0) + 1, {**report, "questions": 0, "words": 0, "replaced": 0}
    attempt.save(number=round.number, report=round.report, stage=STAGE)
    _apply_next_batch(attempt)


def apply_batches(attempt: Attempt[Round]) -> None:
    total = attempt.job.batches.count()
    for done in range(total):
        bulk.let_others_write()
        attempt.progress(STAGE, done, total)
        _apply_next_batch(attempt)


@transaction.atomic
def _apply_next_batch(attempt: Attempt[Round]) -> None:
    round = attempt.job
    attempt.save()  # locks the round's row, and stops a worker that has been replaced
    if not (batch := round.batches.order_by("pk").first()):
        return
    proposals = Proposal.objects.filter(concept__in=[pk for pk, _ in batch.concepts])
    chosen_for = Q(concept__in=[pk for pk, is_chosen_for in batch.concepts if is_chosen_for])
    # Locked first and judged after, so that a question handed out meanwhile is not deleted.
    list(locked(proposals.filter(state__in=[State.OPEN, State.PAUSED])).values_list("pk"))
    unwanted = proposals.filter((replaced_by(round) & chosen_for) | abandoned_by(round))
    round.report["replaced"] += _remove(unwanted)
    stored = _store(round, _still_askable(batch), proposals)
    round.report["questions"] += len(stored)
    round.report["words"] += len({question.concept_id for question in stored})
    attempt.save(report=round.report)
    batch.delete()


def _remove(unwanted: QuerySet[Proposal]) -> int:
    ids = list(unwanted.values_list("pk", flat=True))
    handed_out = set(Proposal.objects.filter(was_handed_out(), pk__in=ids).values_list("pk", flat=True))
    questions = Question.objects.filter(proposal__in=handed_out)
    # A page passes over a screen whose lease has ended before its first answer.
    release(Assignment.objects.filter(pk__in=questions.values("assignment"), answered_at=None, feature=None))
    free_questions(questions, Question.State.LAPSED)
    Proposal.objects.filter(pk__in=handed_out).update(abandoned=True, state=State.PAUSED, wanted=0)
    bulk.delete_rows(Proposal, [pk for pk in ids if pk not in handed_out])
    return len(ids)


def _still_askable(batch: RoundBatch) -> list[NewQuestion]:
    """Without the words and features that were withdrawn, retired or merged since the model chose."""
    questions = [NewQuestion(*row) for row in batch.questions]
    concepts = Concept.objects.active().filter(pk__in={one.concept_id for one in questions})
    features = Feature.objects.askable().filter(pk__in={one.feature_id for one in questions})
    concept_ids, feature_ids = (set(rows.values_list("pk", flat=True)) for rows in (concepts, features))
    # A phrase that the model takes for new may turn out to name a feature that the word has.
    with_new = {one.concept_id for one in questions if one.reason == Reason.NEW}
    known = known_pairs(batch.round.project, with_new) if with_new else set()
    askable = (one for one in questions if one.concept_id in concept_ids and one.feature_id in feature_ids)
    return [one for one in askable if one[:2] not in known]


def _store(round: Round, questions: list[NewQuestion], proposals: QuerySet[Proposal]) -> list[NewQuestion]:
    """Returns the questions that were stored. A pair that is already being asked stays as it is."""
    shared = {"project_id": round.project_id, "round_id": round.pk, **Design.of(round.project_id).rule}
    taken = set(proposals.values_list("concept", "feature"))
    dormant = proposals.filter(abandoned=True, state=State.PAUSED).values_list("concept", "feature", "pk")
    abandoned = {(concept, feature): pk for concept, feature, pk in dormant}
    reopened = {abandoned[one[:2]]: one for one in questions if one[:2] in abandoned}
    for pk, question in reopened.items():
        Proposal.objects.filter(pk=pk).update(**question._asdict(), **shared, abandoned=False, state=State.OPEN)
    recount_ids(list(reopened))
    new = [one for one in questions if one[:2] not in taken]
    rows = (one._replace(because=json.dumps(one.because)) for one in new)
    bulk.insert_like(Proposal(**shared), NewQuestion._fields, rows)
    return new + list(reopened.values())
