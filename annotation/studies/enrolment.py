"""Starting on a study link. One recruiter's ID is one person in a project, whichever links they follow."""

from django.db import transaction
from django.db.models import F, Q

from annotation.models import Design, Participation, Rater, Study
from annotation.studies.places import why_closed
from annotation.studies.recruiters import RecruiterIds
from annotation.task_table import DEFAULT_TASK, all_tasks
from annotation.work.access import lock_rater
from annotation.work.background import Reply
from norms.errors import UserError


def find_participation(study: Study, participant_id: str) -> Participation | None:
    """It may be of someone who has withdrawn, if they kept their ID to be paid."""
    if not participant_id:
        return None
    return study.participations.filter(participant_id=participant_id).select_related("rater").order_by("pk").first()


def find_person(study: Study, participant_id: str) -> Rater | None:
    """Someone whom the same recruiter has sent to another of the project's links."""
    if not participant_id:
        return None
    same = Q(participations__recruiter=study.recruiter, participations__participant_id=participant_id)
    return study.project.raters.filter(same, withdrawn=False, study__isnull=False).order_by("pk").first()


@transaction.atomic
def enrol(
    *, study: Study, design: Design, ids: RecruiterIds, background: dict[str, Reply], screened_by: str = ""
) -> Participation:
    """Admits someone if the link has a place and work for them."""
    study = _locked(study)
    is_new = find_participation(study, ids.participant_id) is None
    if is_new and (reason := why_closed(study, find_person(study, ids.participant_id))):
        raise UserError(reason)
    return admit(study=study, design=design, ids=ids, background=background, screened_by=screened_by)


@transaction.atomic
def admit(
    *, study: Study, design: Design, ids: RecruiterIds, background: dict[str, Reply], screened_by: str = ""
) -> Participation:
    """Someone who is screened out is recorded, so that they cannot try other replies. Their replies are not."""
    study = _locked(study)
    if returning := find_participation(study, ids.participant_id):
        return returning
    known = find_person(study, ids.participant_id)
    rater = lock_rater(known.pk) if known else study.project.raters.create(study=study)
    if not screened_by:
        rater.consent_text, rater.background = design.consent, rater.background | background
        rater.save(update_fields=["consent_text", "background"])
    return study.participations.create(
        rater=rater,
        state=Participation.State.SCREENED_OUT if screened_by else Participation.State.STARTED,
        recruiter=study.recruiter,
        design=design,
        consent_text=design.consent,
        screened_by=screened_by,
        **ids._asdict(),
    )


def count_declined(*, study: Study) -> None:
    """Nothing is kept of someone who does not consent, except that there was one more."""
    Study.objects.filter(pk=study.pk).update(declined=F("declined") + 1)


def _locked(study: Study) -> Study:
    """Every link of the project is locked, since one person may be starting on two."""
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
