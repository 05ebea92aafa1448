"""Keeps each proposal's state, and its entry in the norms, in step with its votes."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import OfflineQuestion, Proposal, Question, Reason, Vote
from annotation.rule import VERDICTS, Outcome, State, Tally, decide, vote_statuses
from annotation.tasks.verifying import statements
from annotation.tasks.verifying.statements import StoredVote
from norms import bulk
from norms.counts import among
from norms.history import record
from norms.models import Entry, Observation, Origin, Source
from norms.models.entries import FROM_A_FILE
from norms.sets.calibration import calibration_set
from norms.sets.entries import derive_entries

BATCH = 1000
UNANSWERED = Q(yes=0, no=0, unsure=0)


def locked(proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
    """Always in the order of their ids, so that two writers cannot deadlock."""
    return proposals.select_for_update(of=["self"], no_key=True).order_by("pk")


def was_handed_out() -> Q:
    """A filter for the proposals that an answer may yet come for: from a rater's page, or from an exported study."""
    on_a_page, exported = (Exists(each.objects.filter(proposal=OuterRef("pk"))) for each in (Question, OfflineQuestion))
    return Q(on_a_page) | Q(exported)


def lock_proposal(proposal_id: int) -> Proposal:
    return locked(Proposal.objects.all()).get(pk=proposal_id)


def lock_all(proposals: QuerySet[Proposal]) -> list[int]:
    return list(locked(proposals).values_list("pk", flat=True))


def settle(tallies: Iterable[tuple[Proposal, Tally]]) -> None:
    """Store what follows from each pair's tally. The caller holds the proposals' locks."""
    decided, undone = [], []
    for proposal, tally in tallies:
        had_verdict = proposal.state in VERDICTS
        state, wanted = _outcome(proposal, tally)
        if state != proposal.state:
            proposal.decided_at = timezone.now() if state in VERDICTS else None
        proposal.state, proposal.wanted = state, wanted
        proposal.yes, proposal.no, proposal.unsure = tally
        statements.save_outcome(proposal)
        if state in VERDICTS:
            decided.append(proposal)
        if had_verdict:
            undone.append(proposal)
    if decided or undone:
        _write_verdicts(decided, undone)


@transaction.atomic
def recount(proposals: QuerySet[Proposal]) -> None:
    for ids in bulk.batches(lock_all(Proposal.objects.filter(pk__in=proposals.values("pk"))), BATCH):
        recount_ids(ids)


def recount_ids(ids: Sequence[int]) -> None:
    votes, changed = statements.stored_votes(ids), []
    for proposal in Proposal.objects.filter(pk__in=ids):
        tally = count_votes(proposal, votes[proposal.pk])
        if (tally, *_outcome(proposal, tally)) != (proposal.tally, proposal.state, proposal.wanted):
            changed.append((proposal, tally))
    settle(changed)


def count_votes(proposal: Proposal, votes: Sequence[StoredVote]) -> Tally:
    """Store each vote's status, and tally those that count. The caller holds the proposal's lock."""
    facts = [vote.facts for vote in votes]
    statuses = vote_statuses(facts, most=proposal.answers_at_most, is_check=proposal.reason == Reason.CHECK)
    for vote, status in zip(votes, statuses, strict=True):
        if status != vote.status:
            Vote.objects.filter(pk=vote.id).update(status=status)
    return Tally.of_counted(facts, statuses)


@transaction.atomic
def rule_on(*, proposal: Proposal, verdict: bool | None, note: str, by: User) -> None:
    proposal = lock_proposal(proposal.pk)
    proposal.rulings.create(verdict=verdict, note=note, user=by)
    proposal.ruling = verdict
    settle([(proposal, proposal.tally)])
    text = {True: "ruled that “{}” is true", False: "ruled that “{}” is false", None: "took back the ruling on “{}”"}
    record(proposal.project, by, text[verdict].format(proposal))


@transaction.atomic
def drop_unseen(proposals: QuerySet[Proposal]) -> None:
    """Delete the undecided questions that nobody has seen, when there is no reason ever to ask them."""
    lock_all(proposals)
    proposals.filter(~was_handed_out(), state__in=[State.OPEN, State.PAUSED], rulings=None).delete()


@transaction.atomic
def refresh_askable(proposals: QuerySet[Proposal]) -> None:
    """Pause or reopen questions as their word and feature stand. None is deleted, so undoing the cause loses none."""
    lock_all(proposals)
    unaskable = Q(concept__withdrawn=True) | Q(feature__retired=True) | Q(feature__merged_into__isnull=False)
    unaskable |= Q(concept__drawn_at__isnull=False, concept__calibrating=False)
    unaskable |= is_known() & ~Q(reason=Reason.CHECK)
    pausing = list(proposals.filter(unaskable, paused=False).values_list("pk", flat=True))
    reopening = list(proposals.filter(paused=True).exclude(unaskable).values_list("pk", flat=True))
    for is_paused, ids in ((True, pausing), (False, reopening)):
        for batch in bulk.batches(ids, BATCH):
            changed = Proposal.objects.filter(pk__in=batch)
            changed.update(paused=is_paused)
            unanswered = changed.filter(UNANSWERED)
            if is_paused:
                unanswered.filter(state=State.OPEN).update(state=State.PAUSED, wanted=0)
            else:
                asleep = unanswered.filter(abandoned=False, state=State.PAUSED)
                asleep.update(state=State.OPEN, wanted=F("answers_needed"))
            recount(changed.exclude(UNANSWERED))


def is_known() -> Q:
    """Return a filter for the proposals whose pair a norm set already lists or judges.

    A concept of the calibration sample is asked about as if no file held it.
    """
    listed_again = Observation.objects.filter(norm_set__kind=Source.Kind.CALIBRATION, origin=Origin.LISTED)
    return Q(among(Entry.objects.filter(norm_set__isnull=False, concept__drawn_at=None))) | Q(among(listed_again))


def _outcome(proposal: Proposal, tally: Tally) -> Outcome:
    if proposal.reason == Reason.CHECK:
        return Outcome(State(proposal.state))
    outcome = decide(
        tally,
        needed=proposal.answers_needed,
        most=proposal.answers_at_most,
        agreeing=proposal.answers_agreeing,
        ruling=proposal.ruling,
    )
    is_paused = proposal.paused or (proposal.abandoned and not sum(tally))
    return Outcome(State.PAUSED) if is_paused and outcome.state not in VERDICTS else outcome


def _write_verdicts(decided: list[Proposal], undone: list[Proposal]) -> None:
    """Keep the verdicts as observations, and derive their pairs' entries. The calibration sample has its own set."""
    context = statements.verdict_context([proposal.pk for proposal in decided + undone])
    now_decided, new = {proposal.pk for proposal in decided}, {proposal.pk: proposal for proposal in decided}
    for proposal in undone:
        earlier = verdict_of(proposal)
        if proposal.pk in now_decided:
            earlier.update(is_true=proposal.state == State.ACCEPTED, **proposal.tally._asdict())
            del new[proposal.pk]
        else:
            earlier.delete()
    Observation.objects.bulk_create(
        Observation(
            norm_set=calibration_set(proposal.project_id) if context[pk].is_drawn else None,
            concept_id=proposal.concept_id,
            feature_id=proposal.feature_id,
            origin=Origin.VERIFIED,
            is_true=proposal.state == State.ACCEPTED,
            round=context[pk].round,
            **proposal.tally._asdict(),
        )
        for pk, proposal in new.items()
    )
    pairs = {each.pair for each in context.values()}
    derive_entries({concept for concept, _ in pairs}, only=pairs)


def verdict_of(proposal: Proposal) -> QuerySet[Observation]:
    pair = Observation.objects.filter(concept=proposal.concept_id, feature=proposal.feature_id)
    return pair.filter(origin=Origin.VERIFIED).exclude(FROM_A_FILE)
