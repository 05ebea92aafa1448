"""Drawing the calibration sample, and ending its collection."""

import random
from dataclasses import dataclass
from statistics import mode

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from annotation.coding.samples.readiness import unpublished_words
from annotation.models import Assignment, FeatureList, Proposal, Reason
from annotation.rule import State
from annotation.tasks.listing.words import ask_for_lists, listing_words
from annotation.tasks.verifying.rounds.actions import active_round
from annotation.tasks.verifying.verdicts import drop_unseen, refresh_askable, was_handed_out
from annotation.work.leases import release
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Entry, Origin, Project
from norms.models.entries import FROM_A_FILE
from norms.projects.actions import lock_project
from norms.sets.calibration import calibration_set

USUAL_SIZE = 30
MOST_DRAWN = 500


def drawable(project: Project) -> QuerySet[Concept]:
    """Return the imported concepts that nobody has been asked about, and no block has: they start from nothing."""
    seen = was_handed_out() | ~Q(state__in=[State.OPEN, State.PAUSED])
    asked = Proposal.objects.filter(seen | Q(reason=Reason.CHECK) | Q(rulings__isnull=False), concept=OuterRef("pk"))
    shown = Assignment.objects.filter(concept=OuterRef("pk"))
    listed_here = FeatureList.objects.filter(concept=OuterRef("pk"))
    return _imported(project).filter(
        ~Exists(asked), ~Exists(shown), ~Exists(listed_here), offline_screens=None, block_words=None, drawn_at=None
    )


def most_to_draw(project: Project) -> int:
    """Say how many more can be drawn. At least half of the imported concepts stay for the model to learn from."""
    spare = _imported(project).count() // 2 - project.concepts.calibrating().count()
    return max(0, min(spare, drawable(project).count(), MOST_DRAWN))


def usual_listers(project: Project) -> int:
    """Return the number of people that most new words are listed by, or 0 if none is."""
    words = listing_words(project).filter(concept__added=True).exclude(wanted=0, listers=0)
    return mode([wanted or listers for wanted, listers in words.order_by("pk").values_list("wanted", "listers")] or [0])


@transaction.atomic
def draw_sample(
    *, project: Project, size: int, by: User | None, listers: int | None = None, seed: int | None = None
) -> list[Concept]:
    """Bring the number of concepts that are being calibrated up to `size`, by simple random sampling."""
    lock_project(project)
    _require_no_round(project)
    already = project.concepts.calibrating().count()
    if size <= already:
        raise UserError(f"The calibration sample already has {counted(already, 'concept')}: give a larger number.")
    if size - already > (most := most_to_draw(project)):
        raise UserError(
            f"The calibration sample can have at most {counted(already + most, 'concept')} here: it is drawn from "
            "imported concepts that nobody has been asked about, and half of all must stay for training."
        )
    candidates = list(drawable(project).order_by("key").values_list("pk", flat=True))
    drawn = project.concepts.filter(pk__in=random.Random(seed).sample(candidates, size - already))
    drop_unseen(Proposal.objects.filter(concept__in=drawn))  # a model that knew the imported rows chose them
    calibration_set(project.pk)
    drawn.update(drawn_at=timezone.now(), calibrating=True)
    record(project, by, f"drew {counted(size - already, 'concept')} for the calibration sample")
    ask_for_lists(
        project=project, concepts=drawn, listers=usual_listers(project) if listers is None else listers, by=by
    )
    return list(drawn.order_by("key"))


@transaction.atomic
def end_calibration(*, project: Project, by: User | None) -> int:
    """Return the imported rows to training, and ask nothing more. What was collected stays in the report.

    A concept that nobody was shown leaves the sample, as if it had never been drawn.
    """
    lock_project(project)
    ids = list(project.concepts.calibrating().values_list("pk", flat=True))
    if not ids:
        return 0
    _require_no_round(project)
    concepts, proposals = project.concepts.filter(pk__in=ids), Proposal.objects.filter(concept__in=ids)
    release(Assignment.objects.filter(concept__in=ids, expires_at__isnull=False))
    ask_for_lists(project=project, concepts=concepts, listers=0, by=by)
    drop_unseen(proposals)
    concepts.update(calibrating=False)
    concepts.filter(~Exists(Assignment.objects.filter(concept=OuterRef("pk"))), proposals=None, lists=None).update(
        drawn_at=None
    )
    refresh_askable(proposals)
    record(project, by, f"ended the calibration of {counted(len(ids), 'concept')}")
    return len(ids)


def _imported(project: Project) -> QuerySet[Concept]:
    listed = Entry.objects.filter(FROM_A_FILE, concept=OuterRef("pk"), origin=Origin.LISTED)
    return project.concepts.filter(Exists(listed), added=False)


def _require_no_round(project: Project) -> None:
    if active_round(project):
        raise UserError("A round is being prepared: wait until it is ready, and try again.")


@dataclass(frozen=True)
class CalibrationStatus:
    concepts: list[str]  # the labels of all that were ever drawn
    calibrating: int  # those that are still treated as new words; the other figures are of these
    largest_size: int
    lists: int
    lists_wanted: int
    unpublished: int  # concepts with lists that wait to be coded and published
    unasked: int  # concepts that have had no questions
    open_questions: int
    without_definition: int  # where new words have definitions, which would give these away


def calibration_status(project: Project) -> CalibrationStatus:
    active = project.concepts.calibrating()
    lists = listing_words(project).filter(concept__in=active).aggregate(Sum("listers"), Sum("wanted"))
    are_defined = project.concepts.active().filter(added=True).exclude(definition="").exists()
    size = active.count()
    return CalibrationStatus(
        concepts=list(project.concepts.in_calibration_sample().order_by("key").values_list("label", flat=True)),
        calibrating=size,
        largest_size=size + most_to_draw(project),
        lists=lists["listers__sum"] or 0,
        lists_wanted=lists["wanted__sum"] or 0,
        unpublished=unpublished_words(project).filter(concept__in=active).count() if size else 0,
        unasked=active.filter(~Exists(Proposal.objects.filter(concept=OuterRef("pk")))).count(),
        open_questions=Proposal.objects.filter(concept__in=active, state=State.OPEN).count(),
        without_definition=active.filter(definition="").count() if size and are_defined else 0,
    )
