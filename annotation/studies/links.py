"""Making and changing a study link, who holds one of its places, and whether anyone else can start."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.languages.catalogue import SHIPPED
from annotation.models import Assignment, Design, Participation, Rater, Study
from annotation.models.participations import UNDER_WAY
from annotation.models.raters import LOWEST_TARGET_PRECISION
from annotation.studies.budget import budget_of
from annotation.studies.recruiters import missing_setting
from annotation.task_table import DEFAULT_TASK, all_tasks
from annotation.tasks.listing.words import TASK as LISTING
from annotation.tasks.listing.words import ask_for_lists
from annotation.work.designs import change_design, set_language
from modelling.estimation.directing import FIRST_LISTS
from modelling.project_spaces.word_language import other_language
from norms.errors import UserError
from norms.history import record
from norms.models import Concept, Project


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
def create_directed_study(
    *, project: Project, concepts: QuerySet[Concept], precision: float, by: User, **details: Any
) -> Study:
    """Ask for each word's first lists, and open a listing link that sends further ones where they help most.

    `details` are fields of the link, such as its `name`. Its budget is `max_participants`, by default the number that
    the target is expected to need. With a precision of 1, only the budget ends it.
    """
    if not LOWEST_TARGET_PRECISION <= precision <= 1:
        raise UserError(f"Give a target precision from {LOWEST_TARGET_PRECISION} to 1, such as 0.9.")
    ask_for_lists(project=project, concepts=concepts, listers=FIRST_LISTS, by=by)
    details |= {"task": LISTING, "target_precision": round(precision, 3)}
    if not details.get("max_participants"):
        details.pop("max_participants", None)
        details["max_participants"] = budget_of(Study(project=project, **details)).cap
    return create_study(project=project, by=by, **details)


def task_with_work(project: Project) -> str:
    """Return the task that a new link is likeliest to be for: one that has work waiting."""
    tasks = sorted(all_tasks(), key=lambda task: task.name != DEFAULT_TASK)
    waiting = (task.name for task in tasks if task.has_work(Design.of(project, task.name), None, None))
    return next(waiting, DEFAULT_TASK)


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
