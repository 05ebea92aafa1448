"""A researcher's decisions on write-ins. History never quotes one, since its writer may have their data erased."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Code, Question, Rater, Vote, WriteIn
from annotation.rule import Answer, VoteStatus
from annotation.tasks.verifying.questions import free_questions
from annotation.tasks.verifying.verdicts import lock_proposal
from annotation.tasks.verifying.votes import question_for, statement_on, vote
from annotation.tasks.verifying.write_ins import discard, written_in_proposal
from annotation.work.access import lock_rater
from norms.errors import UserError
from norms.features import find_or_create_feature
from norms.history import record
from norms.models import Concept, Feature, FeatureOrigin


class Mapping(NamedTuple):
    feature: Feature
    message: str  # what became of the writer's yes


@transaction.atomic
def accept_write_in(*, suggestion: WriteIn, wording: str, by: User, type: str = "") -> Mapping:
    """Map it to the feature with this wording or label, new if need be.

    It becomes its writer's yes, unless they have answered that pair themselves or it is not open to votes.
    """
    lock_rater(suggestion.rater_id)
    feature = find_or_create_feature(project=suggestion.concept.project, wording=wording, by=by, type=type)
    _decide(suggestion, WriteIn.State.MAPPED, feature, by)
    record(feature.project, by, f"mapped a write-in for “{suggestion.concept}” to a feature")
    return Mapping(feature, _add_yes(suggestion, feature)[1])


@transaction.atomic
def decline_write_in(*, suggestion: WriteIn, by: User) -> None:
    _decide(suggestion, WriteIn.State.DECLINED, None, by)
    record(suggestion.concept.project, by, f"declined a write-in for “{suggestion.concept}”")


def lock_writers(concepts: Sequence[Concept]) -> None:
    """Coding a write-in casts its writer's vote, and a rater's lock comes before any other."""
    writers = Rater.objects.filter(pk__in=WriteIn.objects.filter(concept__in=concepts).values("rater"))
    list(writers.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def update_write_ins(ids: Collection[int], by: User | None, deleted_codes: Collection[int] = ()) -> list[str]:
    """Bring write-ins and their writers' votes into step with their codes. Returns what became of each yes."""
    notes = []
    for suggestion in WriteIn.objects.filter(pk__in=ids).order_by("pk"):
        codes = list(suggestion.codes.select_related("feature__merged_into", "vote__proposal").order_by("pk"))
        confirmed = [code for code in codes if code.confirmed_at and code.pk not in deleted_codes]
        for code in codes:
            feature = _kept_feature(code) if code in confirmed else None
            if code.vote and not (feature and code.vote.proposal.feature_id in (feature.pk, code.feature_id)):
                _take_back_yes(suggestion, code.vote)
                code.vote = None
            if feature and not code.vote:
                code.vote, note = _add_yes(suggestion, feature)
                notes.append(note)
            Code.objects.filter(pk=code.pk).update(vote=code.vote)
        first = next(filter(None, map(_kept_feature, confirmed)), None)
        is_declined = len(confirmed) == sum(code.pk not in deleted_codes for code in codes)
        state = WriteIn.State.MAPPED if first else WriteIn.State.DECLINED if is_declined else WriteIn.State.WAITING
        WriteIn.objects.filter(pk=suggestion.pk).update(
            state=state, feature=first, decided_by=by if confirmed else None
        )
    return notes


def _kept_feature(code: Code) -> Feature | None:
    return code.feature and (code.feature.merged_into or code.feature)


def _take_back_yes(suggestion: WriteIn, yes: Vote) -> None:
    """Unless its writer has since answered the pair themselves."""
    proposal = lock_proposal(yes.proposal_id)
    if Vote.objects.filter(pk=yes.pk, current=True).exists():
        questions = suggestion.rater.questions.filter(proposal=proposal)
        vote(question=questions.latest("pk"), answer=Answer.UNDO, token=uuid4(), design_id=yes.design_id)
        free_questions(questions, Question.State.LAPSED)
        discard(proposal, suggestion.rater)
        unasked = Feature.objects.filter(pk=proposal.feature_id, origin=FeatureOrigin.WRITTEN_IN, proposals=None)
        unasked.filter(entries=None).update(origin=FeatureOrigin.LISTED_HERE)


def _add_yes(suggestion: WriteIn, feature: Feature) -> tuple[Vote | None, str]:
    # A feature that nobody listed, but that a write-in was coded as, was written in.
    if not feature.codes.filter(write_in=None).exists():
        unlisted = Feature.objects.filter(pk=feature.pk, origin=FeatureOrigin.LISTED_HERE, entries=None)
        unlisted.update(origin=FeatureOrigin.WRITTEN_IN)
    rater, pair = suggestion.rater, f"“{suggestion.concept}: {feature}”"
    mapped = f"“{suggestion}” is mapped to {pair}."
    proposal = written_in_proposal(suggestion.concept, feature)
    if proposal is None:
        return None, f"{mapped} No vote was added, since that pair is in the imported norms or is a check question."
    own = rater.votes.in_force().filter(proposal=proposal)
    if earlier := own.first():
        return None, f"{mapped} No vote was added, since its writer has answered “{earlier.answer}” to that pair."
    assignment = rater.assignments.filter(concept=suggestion.concept).earliest("pk")
    question = question_for(rater, proposal, assignment, statement_on(assignment, suggestion.text, suggestion.design))
    vote(question=question, answer=Answer.YES, token=uuid4(), design_id=suggestion.design_id)
    yes = own.get()
    status = VoteStatus(yes.status)
    if status != VoteStatus.COUNTED:
        return yes, f"{mapped} Its writer’s yes is kept, but does not count: {status.label}."
    return yes, f"“{suggestion}” now counts as a yes to {pair}."


def _decide(suggestion: WriteIn, state: str, feature: Feature | None, by: User) -> None:
    undecided = WriteIn.objects.filter(pk=suggestion.pk).exclude(state=WriteIn.State.MAPPED)
    if not undecided.update(state=state, feature=feature, decided_by=by):
        raise UserError(f"“{suggestion}” has already been made a feature.")
    suggestion.codes.all().delete()
