"""Making and changing a study link, who holds one of its places, and whether anyone else can start."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.languages.catalogue import SHIPPED
from annotation.models import Assignment, Participation, Rater, Study
from annotation.models.participations import UNDER_WAY
from annotation.studies.recruiters import missing_setting
from annotation.work.designs import change_design, set_language
from modelling.project_spaces.word_language import other_language
from norms.history import record
from norms.models import Project


@transaction.atomic
def create_study(*, project: Project, by: User, **details: Any) -> Study:
    # Only for the first link, and while nobody has chosen a language, so that a choice of English stands.
    is_unchosen = not (project.studies.exists() or project.designs.exclude(language="en").exists())
    if is_unchosen and (language := other_language(project)) and language in SHIPPED:
        set_language(project=project, language=language, direction="", by=by)
    study = project.studies.create(**details)
    _prepare_design(study, by)
    record(project, by, f"opened the study link “{study}”")
    return study


@transaction.atomic
def change_study(*, study: Study, by: User, **details: Any) -> None:
    if study.state == Study.State.CLOSED and details.get("state", study.state) != study.state:
        _prepare_design(study, by)
    Study.objects.filter(pk=study.pk).update(**details)
    change = f"set the study link “{study}” to {details['state']}" if "state" in details else f"changed “{study}”"
    record(study.project, by, change)


def _prepare_design(study: Study, by: User) -> None:
    task = study.its_task
    change_design(project=study.project, by=by, task=task.name, **task.changes_for_link(study.design))
    task.prepare_link(study.design, by)


def at_work(study: Study) -> QuerySet[Participation]:
    """Return those who have not finished and are not idle, as their assignments show."""
    now = timezone.now()
    since = now - timedelta(minutes=study.design.lease_minutes)
    recent = Assignment.objects.filter(Q(expires_at__gt=now) | Q(answered_at__gt=since), study=study)
    signs = Q(started_at__gt=since) | Exists(recent.filter(rater=OuterRef("rater")))
    return _counting(study).filter(signs, state__in=UNDER_WAY)


def completed(study: Study) -> QuerySet[Participation]:
    """Return those who finished, and whose answers count."""
    return _counting(study).filter(state=Participation.State.FINISHED)


def why_closed(study: Study, known: Rater | None = None) -> str:
    """Say why someone cannot start, or nothing if they can. `known` is their record from another link."""
    if study.state == Study.State.PAUSED:
        return _("This study is paused. Please come back later.")
    if study.state == Study.State.CLOSED:
        return _("This study has closed.")
    if missing_setting(study):
        return _("This study is not open yet. Please come back later.")
    free = study.max_participants - completed(study).count()
    if free <= 0:
        return _("This study is full.")
    if at_work(study).count() >= free:
        return _("This study is full just now. A place may come free in a few minutes: reload this page to see.")
    return "" if study.its_task.has_work(study.design, study, known) else _("This study has no words left.")


def _counting(study: Study) -> QuerySet[Participation]:
    return study.participations.filter(rater__withdrawn=False, rater__excluded=False)
