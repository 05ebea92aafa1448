"""Starting on a study link. One recruiter's ID is one person in a project, whichever links they follow."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotation.models import Design, Participation, Rater, Study
from annotation.models.participations import NO_IDS
from annotation.studies.links import why_closed
from annotation.studies.recruiters import RecruiterIds
from annotation.task_table import DEFAULT_TASK, all_tasks
from annotation.work import standing
from annotation.work.access import lock_rater
from annotation.work.background import Reply, screens_anyone
from norms.errors import UserError

# Withdrawing, or the deletion of a link's IDs, must not give these people a clean start.
BARRED = Q(state=Participation.State.SCREENED_OUT) | Q(rater__excluded=True)


class Person:
    """All of one person's participations in a project, as they stand towards one link."""

    def __init__(self, study: Study, participations: Sequence[Participation]) -> None:
        self.participations = participations
        self.on_link = next((each for each in participations if each.study_id == study.pk), None)

    @classmethod
    def of(cls, study: Study, participant_id: str) -> "Person":
        if not participant_id:
            return cls(study, [])
        digest = _digest(study.project_id, participant_id)
        same_id = Participation.objects.filter(Q(participant_id=participant_id) | Q(id_digest=digest))
        theirs = same_id.filter(Q(recruiter=study.recruiter) | Q(study=study), study__project=study.project_id)
        return cls(study, list(theirs.select_related("rater").order_by("pk")))

    @property
    def rater(self) -> Rater | None:
        """Return the rater whom their answers go to. Someone who has withdrawn gets a new one on another link."""
        return next((each.rater for each in self.participations if not each.rater.withdrawn), None)

    @property
    def is_excluded(self) -> bool:
        return any(each.rater.excluded for each in self.participations)

    def is_screened_out(self, design: Design) -> bool:
        """Say whether they have failed screening before, and so may not try this design's."""
        has_failed = any(each.state == Participation.State.SCREENED_OUT for each in self.participations)
        return has_failed and screens_anyone(design.background_questions)

    def why_refused(self, design: Design) -> str:
        return _("You cannot take part in this study.") if self.is_excluded or self.is_screened_out(design) else ""


@transaction.atomic
def enrol(
    *, study: Study, design: Design, ids: RecruiterIds, background: dict[str, Reply], screened_by: str = ""
) -> Participation:
    """Admit someone who may take part, if the link has a place and work for them."""
    study = _locked(study)
    person = Person.of(study, ids.participant_id)
    if not person.on_link and (reason := person.why_refused(design) or why_closed(study, person.rater)):
        raise UserError(reason)
    return admit(study=study, design=design, ids=ids, background=background, screened_by=screened_by)


@transaction.atomic
def admit(
    *, study: Study, design: Design, ids: RecruiterIds, background: dict[str, Reply], screened_by: str = ""
) -> Participation:
    """Record someone's consent. Someone who is screened out is recorded too, but their replies are not."""
    study = _locked(study)
    person = Person.of(study, ids.participant_id)
    if person.on_link:
        return person.on_link
    rater = lock_rater(person.rater.pk) if person.rater else study.project.raters.create(study=study)
    is_screened_out = bool(screened_by) or person.is_screened_out(design)
    if not is_screened_out:
        rater.consent_text, rater.background = design.consent, rater.background | background
        rater.save(update_fields=["consent_text", "background"])
    return standing.begin(
        study=study,
        rater=rater,
        is_screened_out=is_screened_out,
        recruiter=study.recruiter,
        design=design,
        consent_text=design.consent,
        screened_by=screened_by,
        **ids._asdict(),
    )


def forget_ids(participations: QuerySet[Participation], recognising: Q) -> int:
    """Delete the recruiter's IDs. Those who match `recognising` leave a digest, and are known if they come again."""
    known = participations.filter(recognising).exclude(participant_id="")
    for pk, project_id, participant_id in known.values_list("pk", "study__project", "participant_id"):
        Participation.objects.filter(pk=pk).update(id_digest=_digest(project_id, participant_id))
    return participations.update(**NO_IDS)


def _digest(project_id: int, participant_id: str) -> str:
    return salted_hmac(f"participant of project {project_id}", participant_id, algorithm="sha256").hexdigest()


def count_declined(*, study: Study) -> None:
    """Count someone who does not consent. Nothing else of them is kept."""
    Study.objects.filter(pk=study.pk).update(declined=F("declined") + 1)


def _locked(study: Study) -> Study:
    """Lock every link of the project, since one person may be starting on two."""
    links = study.project.studies.select_for_update(no_key=True).order_by("pk")
    return {link.pk: link for link in links}[study.pk]


def first_task(rater: Rater) -> str:
    """Return their link's task or, for a member, the first in the table that has work."""
    if rater.link:
        return rater.link.task
    with_work = (task for task in all_tasks() if task.has_work(Design.of(rater.project_id, task.name), None, None))
    return next((task.name for task in with_work), DEFAULT_TASK)


def record_consent(*, rater: Rater, consent_text: str, background: dict[str, Reply]) -> None:
    Rater.objects.filter(pk=rater.pk).update(consent_text=consent_text, background=background, withdrawn=False)
