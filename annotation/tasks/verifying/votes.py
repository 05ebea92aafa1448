from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.models import Assignment, Design, Proposal, Question, Rater, Vote, WriteIn
from annotation.rule import Answer
from annotation.tasks.verifying import statements
from annotation.tasks.verifying.questions import free_questions
from annotation.tasks.verifying.verdicts import BATCH, count_votes, locked, recount, settle
from annotation.wording import statement
from annotation.work.access import lock_rater
from annotation.work.leases import expiry
from annotation.work.tasks import Reply, Submission
from norms import bulk


class Ballot(NamedTuple):
    question: Question
    reply: Reply
    design_id: int | None


def store_votes(submissions: Sequence[Submission]) -> None:
    """Store verifying's answers: votes, written-in features, and whether the word is known."""
    ballots, write_ins = [], []
    questions: dict[int, Question] = {}
    for ids in bulk.batches((pk for each in submissions for pk in each.replies.rows), BATCH):
        questions |= statements.questions_by_id(ids)
    for assignment, replies, design_id in submissions:
        ballots += [Ballot(questions[pk], reply, design_id) for pk, reply in replies.rows.items()]
        if replies.write_in:
            writer = {"rater_id": assignment.rater_id, "concept_id": assignment.concept_id, "design_id": design_id}
            write_ins.append(WriteIn(**writer, text=replies.write_in))
    WriteIn.objects.bulk_create(write_ins, ignore_conflicts=True)
    for batch in bulk.batches(ballots, BATCH):
        _cast(batch)
    for assignment, replies, _ in submissions:
        if replies.word_unknown is not None:
            _follow_word_unknown(assignment, replies.word_unknown)


@transaction.atomic
def vote(*, question: Question, answer: str, token: UUID, design_id: int | None = None) -> None:
    """Cast the vote that a write-in stands for, or take it back."""
    lock_rater(question.rater_id)
    _cast([Ballot(question, Reply(answer, token=token), design_id)])


def _cast(ballots: Sequence[Ballot]) -> None:
    """An answer that is sent again, or that changes nothing, is not stored twice."""
    ids = {ballot.question.proposal_id for ballot in ballots}
    proposals = statements.locked_proposals(ids)
    votes, new = statements.stored_votes(ids), []
    for question, reply, design_id in ballots:
        proposal = proposals[question.proposal_id]
        own = [vote for vote in votes[proposal.pk] if vote.facts.rater == question.rater_id]
        last_answer = own[-1].facts.answer if own else Answer.UNDO
        if reply.text == last_answer or any(vote.token == reply.token for vote in own):
            continue
        if own:
            Vote.objects.filter(pk=own[-1].id).update(current=False)
        new.append(
            Vote(
                proposal_id=proposal.pk,
                rater_id=question.rater_id,
                answer=reply.text,
                wording=question.wording,
                picture_id=question.picture_id,
                design_id=design_id,
                token=reply.token or uuid4(),
                milliseconds=reply.milliseconds,
            )
        )
        proposal.held += _hold_again(question, proposal) if reply.text == Answer.UNDO else -_mark_answered(question)
    if changed := {vote.proposal_id for vote in new}:
        Vote.objects.bulk_create(new)
        votes = statements.stored_votes(changed)
        settle((proposals[pk], count_votes(proposals[pk], votes[pk])) for pk in sorted(changed))


def _follow_word_unknown(assignment: Assignment, unknown: bool) -> None:
    """The word's questions go to others, this rater's answers about it stop counting, and they are not asked again."""
    asked = Question.objects.filter(
        Q(assignment=assignment) | Q(proposal__concept=assignment.concept_id), rater=assignment.rater_id
    )
    pairs = Proposal.objects.filter(pk__in=asked.values("proposal"))
    proposals = list(locked(pairs))
    if unknown:
        free_questions(asked, Question.State.SKIPPED)
    else:
        for proposal in proposals:
            skipped = asked.filter(proposal=proposal, state=Question.State.SKIPPED)
            proposal.held += skipped.update(state=Question.State.HELD)
            proposal.save(update_fields=["held"])
        theirs = Assignment.objects.filter(pk__in=asked.values("assignment"))
        theirs.update(expires_at=expiry(Design.of(assignment.rater.project_id)))
    recount(pairs)


def question_for(rater: Rater, proposal: Proposal, assignment: Assignment, wording: str) -> Question:
    """The rater's question about a pair that they brought up themselves. The caller holds the proposal's lock."""
    asked = proposal.questions.filter(rater=rater).exclude(state=Question.State.LAPSED).first()
    if asked:
        return asked
    picture = assignment.questions.order_by("-pk").values_list("picture", flat=True).first()
    shown = {"wording": wording, "picture_id": picture}
    return assignment.questions.create(rater=rater, proposal=proposal, state=Question.State.LAPSED, **shown)


def statement_on(assignment: Assignment, feature: str, design: Design | None = None) -> str:
    """Word a feature that the rater adds. An assignment that 0.1.0 stored has a heading but no design."""
    design = design or assignment.design
    return (
        statement(design, assignment.concept, feature)
        if design and assignment.concept
        else f"{assignment.heading} {feature}"
    )


def _live(question: Question) -> QuerySet[Question]:
    """A pair whose assignment ran out may have been handed to the same rater again, as a new question."""
    return Question.objects.filter(proposal=question.proposal_id, rater=question.rater_id).exclude(
        state=Question.State.LAPSED
    )


def _move(question: Question, state: str) -> None:
    if not _live(question).update(state=state):
        Question.objects.filter(pk=question.pk).update(state=state)


def _mark_answered(question: Question) -> int:
    """Return how many holds this ends."""
    ended = statements.end_hold(question.proposal_id, question.rater_id)
    if not ended and question.state != Question.State.ANSWERED:
        _move(question, Question.State.ANSWERED)
    return ended


def _hold_again(question: Question, proposal: Proposal) -> int:
    """After an undo the pair is the rater's again, so that nobody else takes it before they answer."""
    _move(question, Question.State.HELD)
    Assignment.objects.filter(questions__in=_live(question)).update(expires_at=expiry(Design.of(proposal.project)))
    return 1
