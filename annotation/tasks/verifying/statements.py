"""Verifying's own plain SQL, for the reason that `annotation.work.statements` gives.

Subqueries stand where joins might, since PostgreSQL takes three times as long to plan such a join as to run it.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from django.db import connection

from annotation.models import Assignment, Proposal, Question
from annotation.rule import VoteFacts
from annotation.work.statements import change, fetch, placeholders, row_lock


class StoredVote(NamedTuple):
    id: int
    token: UUID
    status: str
    facts: VoteFacts


class ShownQuestion(NamedTuple):
    id: int
    proposal_id: int
    wording: str
    picture_id: int | None
    definition: str
    answer: str | None  # the rater's own


def assignment_asking(question_id: int, rater_id: int) -> Assignment | None:
    sql = """SELECT * FROM annotation_assignment
             WHERE id = (SELECT assignment_id FROM annotation_question WHERE id = %s) AND rater_id = %s"""
    return next(iter(Assignment.objects.raw(sql, [question_id, rater_id])), None)


def questions_by_id(ids: Collection[int]) -> dict[int, Question]:
    sql = f"SELECT * FROM annotation_question WHERE id IN ({placeholders(ids)})"
    return {each.pk: each for each in Question.objects.raw(sql, list(ids))}


def locked_proposals(ids: Collection[int]) -> dict[int, Proposal]:
    """Always in the order of their ids, so that two writers cannot deadlock."""
    sql = f"SELECT * FROM annotation_proposal WHERE id IN ({placeholders(ids)}) ORDER BY id {row_lock()}"
    return {each.pk: each for each in Proposal.objects.raw(sql, list(ids))}


def end_hold(proposal_id: int, rater_id: int) -> int:
    """Marks the rater's held question on this pair as answered. Returns 1, or 0 if they held none."""
    sql = """UPDATE annotation_question SET state = 'answered'
             WHERE proposal_id = %s AND rater_id = %s AND state = 'held'"""
    return change(sql, proposal_id, rater_id)


def add_holds(proposal_ids: Collection[int]) -> None:
    change(f"UPDATE annotation_proposal SET held = held + 1 WHERE id IN ({placeholders(proposal_ids)})", *proposal_ids)


def shown_questions(assignment_id: int) -> list[ShownQuestion]:
    sql = """SELECT q.id, q.proposal_id, q.wording, q.picture_id,
               (SELECT definition FROM norms_concept
                WHERE id = (SELECT concept_id FROM annotation_proposal WHERE id = q.proposal_id)),
               (SELECT NULLIF(v.answer, 'undo') FROM annotation_vote v
                WHERE v.proposal_id = q.proposal_id AND v.rater_id = q.rater_id AND v."current")
             FROM annotation_question q WHERE q.assignment_id = %s AND q.state <> 'lapsed' ORDER BY q.id"""
    return [ShownQuestion(*row) for row in fetch(sql, assignment_id)]


def stored_votes(proposal_ids: Collection[int]) -> dict[int, list[StoredVote]]:
    """Each proposal's votes, oldest first."""
    sql = f"""SELECT v.proposal_id, v.id, v.token, v.status, v.rater_id, v.answer, v."current",
                (SELECT excluded FROM annotation_rater WHERE id = v.rater_id),
                EXISTS (SELECT 1 FROM annotation_assignment l WHERE l.rater_id = v.rater_id AND l.word_unknown
                        AND l.concept_id = (SELECT concept_id FROM annotation_proposal WHERE id = v.proposal_id))
              FROM annotation_vote v WHERE v.proposal_id IN ({placeholders(proposal_ids)}) ORDER BY v.id"""
    votes = defaultdict(list)
    for proposal_id, pk, token, status, rater, answer, *flags in fetch(sql, *proposal_ids):
        facts = VoteFacts(rater, answer, *map(bool, flags))
        votes[proposal_id].append(StoredVote(pk, UUID(str(token)), status, facts))
    return votes


class VerdictContext(NamedTuple):
    pair: tuple[int, int]  # with the feature that a merge kept
    round: int | None
    is_drawn: bool  # for the calibration sample


def verdict_context(proposal_ids: Collection[int]) -> dict[int, VerdictContext]:
    sql = f"""SELECT id, concept_id, (SELECT COALESCE(merged_into_id, id) FROM norms_feature WHERE id = p.feature_id),
                (SELECT number FROM annotation_round WHERE id = p.round_id),
                (SELECT drawn_at IS NOT NULL FROM norms_concept WHERE id = p.concept_id)
              FROM annotation_proposal p WHERE id IN ({placeholders(proposal_ids)})"""
    return {
        pk: VerdictContext((concept, feature), number, bool(is_drawn))
        for pk, concept, feature, number, is_drawn in fetch(sql, *proposal_ids)
    }


def save_outcome(proposal: Proposal) -> None:
    sql = """UPDATE annotation_proposal SET state = %s, wanted = %s, held = %s, yes = %s, "no" = %s, unsure = %s,
             ruling = %s, decided_at = %s WHERE id = %s"""
    decided_at = connection.ops.adapt_datetimefield_value(proposal.decided_at)
    counts = (proposal.wanted, proposal.held, *proposal.tally)
    change(sql, str(proposal.state), *counts, proposal.ruling, decided_at, proposal.pk)
