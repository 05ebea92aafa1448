from datetime import datetime
from typing import Annotated, Literal

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema

from annotation.models import Reason
from annotation.rule import VERDICTS
from annotation.tasks.verifying.question_counts import asked_pairs
from annotation.tasks.verifying.verdicts import rule_on
from norms.access import Request
from norms.counts import among
from norms.labels import label_key
from norms.models import Entry, Project
from norms_site.api.common import Body, Text, paged, researched

router = Router(tags=["Verdicts"])

State = Literal["accepted", "rejected", "disputed", "open", "paused"]


class Verdict(Schema):
    id: int
    concept: str = Field(alias="concept__label")
    feature: str = Field(alias="feature__label", description="As it was asked.")
    kept_feature: str = Field(description="Its label in the norms: after any merge.")
    imported: bool = Field(
        description="Whether a file or a sample holds the pair. If so, that row stands in the norms."
    )
    calibration: bool = Field(description="Whether it is of the calibration sample, and so not in the norms.")
    state: State
    yes: int
    no: int
    unsure: int
    ruling: bool | None = Field(description="A researcher's decision, which stands above the votes.")
    round: int | None = Field(alias="round__number")
    score: float | None
    decided_at: datetime | None


class Ruling(Body):
    verdict: bool | None = Field(description="Null takes an earlier ruling back.")
    note: Annotated[Text, Field(max_length=500)] = ""


@router.get("/verdicts", response=list[Verdict])
@paged
def list_verdicts(request: Request, slug: Path[str], state: State | None = None, concept: str = "") -> QuerySet:
    """List the accepted and rejected pairs, or those in another state.

    Withdrawn words are left out, and so is a verdict that a merge overrides.
    """
    project = researched(request, slug)
    pairs = asked_pairs(project).filter(state__in=[state] if state else VERDICTS)
    if concept:
        pairs = pairs.filter(concept__in=project.concepts.filter(key=label_key(concept)))
    return _rows(project, pairs)


@router.put("/verdicts/{int:id}/ruling", response=Verdict)
def rule(request: Request, slug: Path[str], id: int, body: Ruling) -> dict:
    """Decide a pair yourself. The ruling is recorded beside the votes, and replaces none."""
    project = researched(request, slug)
    pairs = project.proposals.exclude(reason=Reason.CHECK)
    rule_on(proposal=get_object_or_404(pairs, pk=id), by=request.user, **body.model_dump())
    return _rows(project, pairs).get(pk=id)


def _rows(project: Project, pairs: QuerySet) -> QuerySet:
    pairs = pairs.annotate(
        kept_feature=Coalesce("feature__merged_into__label", "feature__label"),
        calibration=Q(concept__drawn_at__isnull=False),
        imported=among(Entry.objects.current(project).filter(norm_set__isnull=False)),
    )
    return pairs.order_by("pk").values(*(field.alias or name for name, field in Verdict.model_fields.items()))
