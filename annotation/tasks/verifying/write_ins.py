"""Features that raters add while they verify, and taking them back."""

from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Assignment, Design, Proposal, Question, Rater, Reason, Round, WriteIn
from annotation.rule import Answer
from annotation.tasks.verifying.verdicts import lock_proposal, locked, recount_ids
from annotation.tasks.verifying.votes import question_for, statement_on, vote
from annotation.work.access import lock_rater
from norms.errors import UserError
from norms.features import find_or_create_feature, unused_features
from norms.models import Concept, Feature, FeatureOrigin, Origin, Project
from norms.sets.calibration import collected_again

MAX_WRITE_INS_A_WORD = 30


@transaction.atomic
def write_in(*, assignment: Assignment, text: str, design_id: int | None = None) -> WriteIn:
    """Keep a rater's suggestion for a researcher to look at."""
    own = lock_rater(assignment.rater_id).write_ins.filter(concept=_word_of(assignment))
    if earlier := own.filter(text=text).first():
        return earlier
    if own.count() >= MAX_WRITE_INS_A_WORD:
        raise UserError(_("You can suggest up to %(count)s features for a word.") % {"count": MAX_WRITE_INS_A_WORD})
    return WriteIn.objects.create(rater=assignment.rater, concept=_word_of(assignment), text=text, design_id=design_id)


@transaction.atomic
def add_feature(*, assignment: Assignment, text: str, by: User, token: UUID, design_id: int | None = None) -> Question:
    """A researcher who decides alone has nobody to wait for: the feature is theirs to add, with a yes."""
    lock_rater(assignment.rater_id)
    feature = find_or_create_feature(project=_word_of(assignment).project, wording=text, by=by)
    proposal = written_in_proposal(_word_of(assignment), feature)
    if proposal is None:
        raise UserError(f"The imported norms already say whether “{feature}” is true of it.")
    question = question_for(assignment.rater, proposal, assignment, statement_on(assignment, feature.wording))
    vote(question=question, answer=Answer.YES, token=token, design_id=design_id)
    return question


@transaction.atomic
def take_back(*, assignment: Assignment, text: str, token: UUID, design_id: int | None = None) -> None:
    """Undo `write_in`, or the `add_feature` that had this token."""
    rater = lock_rater(assignment.rater_id)
    rater.write_ins.filter(concept=assignment.concept_id, text=text).exclude(state=WriteIn.State.MAPPED).delete()
    added = rater.votes.filter(token=token).first()
    if added is None:
        return
    proposal = lock_proposal(added.proposal_id)
    before = proposal.votes.filter(rater=rater, pk__lt=added.pk).order_by("pk").last()
    question = question_for(rater, proposal, assignment, added.wording)
    vote(question=question, answer=before.answer if before else Answer.UNDO, token=uuid4(), design_id=design_id)
    if before is None:
        discard(proposal, rater)


def written_in_proposal(concept: Concept, feature: Feature) -> Proposal | None:
    """The pair's proposal, locked, and new if need be. None where a file has settled the pair, or it is a check."""
    project = concept.project
    in_a_set = concept.entries.filter(feature=feature, norm_set__isnull=False)
    listed_again = collected_again(project.concepts.all()).filter(
        concept=concept, feature=feature, origin=Origin.LISTED
    )
    if (listed_again if concept.drawn_at else in_a_set).exists():
        return None
    latest = Round.objects.filter(project=project, number__isnull=False).first()
    details = {"project": project, "reason": Reason.WRITE_IN, "round": latest, **Design.of(project).rule}
    proposal, _created = locked(Proposal.objects.all()).get_or_create(
        concept=concept, feature=feature, defaults=details
    )
    return None if proposal.reason == Reason.CHECK else proposal


def discard(proposal: Proposal, writer: Rater) -> None:
    """Delete a written-in pair that its writer has taken back, and its feature if nothing else uses that.

    It stays if a researcher has ruled on it, or someone else has been shown it. The caller holds its lock.
    """
    others = (proposal.rulings, proposal.questions.exclude(rater=writer), proposal.votes.exclude(rater=writer))
    if proposal.reason != Reason.WRITE_IN or any(rows.exists() for rows in others):
        return
    feature = proposal.feature
    proposal.votes.all().delete()
    proposal.questions.all().delete()
    recount_ids([proposal.pk])  # with no votes, it loses any verdict
    proposal.delete()
    if unused_features(Feature.objects.unmerged().filter(pk=feature.pk, origin=FeatureOrigin.WRITTEN_IN)).exists():
        remove_from_history(feature.project, feature.wording)
        feature.delete()


def remove_from_history(project: Project, wording: str) -> None:
    lines = project.events.filter(text=f"added the feature “{wording}”")
    lines.update(text="added a feature from a write-in that was later withdrawn")


def _word_of(assignment: Assignment) -> Concept:
    if assignment.concept is None:
        raise UserError("Features can be added when you verify by word.")
    return assignment.concept
