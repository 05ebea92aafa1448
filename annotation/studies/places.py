"""Who holds one of a study link's places, and whether anyone else can start."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Assignment, Participation, Rater, Study
from annotation.models.participations import UNDER_WAY


def at_work(study: Study) -> QuerySet[Participation]:
    """Those who have not finished and are not idle. Answering records nothing for this: their work itself shows it."""
    now = timezone.now()
    since = now - timedelta(minutes=study.design.lease_minutes)
    recent = Assignment.objects.filter(Q(expires_at__gt=now) | Q(answered_at__gt=since), study=study)
    signs = Q(started_at__gt=since) | Exists(recent.filter(rater=OuterRef("rater")))
    return _counting(study).filter(signs, state__in=UNDER_WAY)


def completed(study: Study) -> QuerySet[Participation]:
    """Those who finished, and whose answers count."""
    return _counting(study).filter(state=Participation.State.FINISHED)


def why_closed(study: Study, known: Rater | None = None) -> str:
    """Why someone cannot start, or nothing if they can. `known` is their record from another link."""
    if study.state == Study.State.PAUSED:
        return _("This study is paused. Please come back later.")
    if study.state == Study.State.CLOSED:
        return _("This study has closed.")
    if known and known.excluded:
        return _("You cannot take part in this study.")
    free = study.max_participants - completed(study).count()
    if free <= 0:
        return _("This study is full.")
    if at_work(study).count() >= free:
        return _("This study is full just now. A place may come free in a few minutes: reload this page to see.")
    return "" if study.its_task.has_work(study.design, study, known) else _("This study has no words left.")


def _counting(study: Study) -> QuerySet[Participation]:
    return study.participations.filter(rater__withdrawn=False, rater__excluded=False)
