"""Blocks. Their cells, matrices and cosines are exports."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema, Status

from annotation import models
from annotation.blocks import actions
from annotation.blocks.accuracy import AuditResult
from annotation.blocks.defining import ANSWERS_EACH, USUAL_TARGET, FeatureChoice, cost_of, draft_words, usual_choice
from annotation.blocks.forms import HIGHEST_TARGET, LOWEST_TARGET
from annotation.blocks.judging import estimate_judging
from annotation.blocks.progress import BlockProgress
from annotation.models.blocks import MAX_NAME_LENGTH
from annotation.words.matches import decide_in_bulk
from modelling.completion.block import MAX_CELLS, MAX_FEATURES, MAX_WORDS
from modelling.language_model.site_settings import language_model_in_use
from norms.access import Request, project_for
from norms.errors import UserError
from norms.features import find_feature
from norms.models import Role
from norms.typed_concepts import concept_ids
from norms_site.api.common import Body, Label, ShortText, Work, paged, researched
from norms_site.api.words import NewWord, word_list

router = Router(tags=["Blocks"])

Budget = Annotated[int, Field(ge=1, le=MAX_CELLS, description="The most questions, the closing audit’s included.")]
Target = Annotated[int, Field(ge=LOWEST_TARGET, le=HIGHEST_TARGET, description="Precision and recall, in percent.")]


class NewBlock(Body):
    words: list[NewWord] = Field(min_length=1, max_length=MAX_WORDS, description="Those that are new are added.")
    name: Annotated[ShortText, Field(max_length=MAX_NAME_LENGTH)] = ""
    matches: Literal["ask", "same", "different"] = Field(
        "ask", description="The sense of the words that are spelt like one of the concepts."
    )


class BlockFeatures(Body):
    from_all_words: bool = Field(False, description="Take those of all the project’s words, not only the block’s.")
    types: list[ShortText] = Field([], max_length=100)
    fewest_words: int = Field(1, ge=1, le=MAX_WORDS, description="Each must be true of so many words.")
    most_features: int | None = Field(None, ge=1, le=MAX_FEATURES, description="Keep only the commonest.")


class BlockStart(Body):
    features: BlockFeatures | None = Field(None, description="By default, those that the words have.")
    budget: Budget | None = Field(None, description="By default, a quarter of the cells and the closing audit.")
    target: Target | None = USUAL_TARGET
    stops_early: bool = Field(True, description="End the rounds when more answers no longer pay.")
    answers_each: Literal[ANSWERS_EACH] = 1  # type: ignore[valid-type]

    def feature_choice(self) -> FeatureChoice | None:
        return FeatureChoice(**self.features.model_dump()) if self.features else None


class BlockLimits(Body):
    """Those that you leave out stay as they are."""

    budget: Budget | None = None
    target: Target | None = None
    stops_early: bool | None = None


class BlockCell(Body):
    concept: Label
    feature: Label = Field(description="Its label or its wording.")


class Block(Schema):
    id: int
    name: str
    state: Literal["draft", "asking", "paused", "closed"]
    ending: str = Field(description="Why it closed: target, budget, no gain, exhausted or by hand.")
    budget: int
    target: int | None
    stops_early: bool
    answers_each: int
    language_model: str
    created_at: datetime


class Interval(Schema):
    value: float
    low: float
    high: float


class BlockAudit(Schema):
    """One point of the curve. The figures are null while too few of its cells are answered."""

    is_closing: bool
    answers: int = Field(description="The block’s verdicts that the audited fill had learnt from.")
    drawn: int
    waiting: int
    precision: Interval | None = Field(None, description="Of the filled cells, with a 95% interval.")
    recall: Interval | None = None
    matrix_precision: Interval | None = Field(None, description="Of the whole matrix, with people’s cells as right.")
    matrix_recall: Interval | None = None


class BlockStanding(Schema):
    words: int
    features: int
    listed: int
    judged: int
    filled: int
    spent: int = Field(description="The questions that have been handed out.")
    open_questions: int
    expected_changes: float | None = Field(description="The share of the last round that should change a verdict.")
    can_be_exported: bool = Field(description="False while it is being filled afresh.")
    is_finished: bool = Field(description="Whether it is closed, and its closing audit answered.")
    update: Work | None
    judging: Work | None = Field(description="The language model’s latest job.")
    audits: list[BlockAudit]


class BlockDetails(Block):
    to_confirm: list[str] = Field([], description="Words whose sense must be confirmed before it can start.")
    check_spelling: list[int] = Field([], description="The ids of the words whose spelling must be.")
    progress: BlockStanding | None = Field(None, description="Null until it is started.")


class BlockCost(Schema):
    words: int
    features: int
    known: int = Field(description="The cells that are listed or judged already.")
    budget: int
    closing_audit: int
    answers: int
    hours: float


class BlockQuestion(Schema):
    id: int = Field(description="As under verdicts.")
    state: str


class JudgingEstimate(Schema):
    address: str
    model: str
    requests: int
    tokens_sent: int
    most_tokens_received: int
    first_prompt: list[dict[str, str]]


def _block(request: Request, slug: str, id: int, role: Role = Role.ADMIN) -> models.Block:
    return get_object_or_404(project_for(request.user, slug, role)[0].blocks, pk=id)


def _details(block: models.Block) -> dict[str, Any]:
    details = {name: getattr(block, name) for name in Block.model_fields}
    if block.state == models.Block.State.DRAFT:
        words = draft_words(block)
        to_confirm = [match.label for match in words.unconfirmed]
        return details | {"to_confirm": to_confirm, "check_spelling": [flag.concept_id for flag in words.flags]}
    progress = BlockProgress(block)
    own = {
        "can_be_exported": progress.completed is not None,
        "judging": block.judgings.order_by("pk").last(),
        "audits": list(map(_audit, progress.audits)),
    }
    counts = {name: getattr(progress, name) for name in BlockStanding.model_fields.keys() - own.keys()}
    return details | {"progress": counts | own}


def _audit(result: AuditResult) -> dict[str, Any]:
    counts = {"answers": result.round.answers, "drawn": len(result.sample.cells), "waiting": result.waiting}
    return (asdict(result.accuracy) if result.accuracy else {}) | counts | {"is_closing": result.round.is_closing}


@router.get("/blocks", response=list[Block])
@paged
def list_blocks(request: Request, slug: Path[str]) -> QuerySet:
    return researched(request, slug).blocks.all()


@router.post("/blocks", response={201: BlockDetails})
@transaction.atomic
def define_block(request: Request, slug: Path[str], body: NewBlock) -> Status:
    """Define a block by its words. It asks nothing until it is started. For admins."""
    project, words = project_for(request.user, slug, Role.ADMIN)[0], word_list(body.words)
    block, _ = actions.define_block(project=project, words=words, name=body.name, by=request.user)
    decide_in_bulk(project=project, answer=body.matches, by=request.user, labels=[word.label for word in words.words])
    return Status(201, _details(block))


@router.get("/blocks/{int:id}", response=BlockDetails)
def get_block(request: Request, slug: Path[str], id: int) -> dict[str, Any]:
    """Return a block with its progress and its audits."""
    return _details(_block(request, slug, id, Role.RESEARCHER))


@router.post("/blocks/{int:id}/cost", response=BlockCost)
def get_block_cost(request: Request, slug: Path[str], id: int, body: BlockStart) -> dict[str, Any]:
    """Say what starting it like this would cost at most. Nothing is stored."""
    block = _block(request, slug, id, Role.RESEARCHER)
    project, concepts = block.project, draft_words(block).concepts
    features = body.feature_choice() or usual_choice(project, concepts)
    cost = cost_of(project, concepts, features, body.budget, body.answers_each)
    size = {"words": len(concepts), "features": len(cost.grid.features)}
    return size | {name: getattr(cost, name) for name in BlockCost.model_fields.keys() - size.keys()}


@router.post("/blocks/{int:id}/start", response=BlockDetails)
def start_block(request: Request, slug: Path[str], id: int, body: BlockStart) -> dict[str, Any]:
    """Fix its features, and let rounds follow until it closes. For admins."""
    block, limits = _block(request, slug, id), body.model_dump(exclude={"features"})
    actions.start_block(block=block, by=request.user, features=body.feature_choice(), **limits)
    return _details(block)


@router.post("/blocks/{int:id}/pause", response=BlockDetails)
def pause_block(request: Request, slug: Path[str], id: int) -> dict[str, Any]:
    """Take back the questions that nobody has been handed, and ask no more. For admins."""
    actions.pause_block(block=(block := _block(request, slug, id)), by=request.user)
    return _details(block)


@router.post("/blocks/{int:id}/go-on", response=BlockDetails)
def go_on_with_block(request: Request, slug: Path[str], id: int, body: BlockLimits) -> dict[str, Any]:
    """Change its limits, and go on if it is paused or closed. A null target is none. For admins."""
    block = _block(request, slug, id)
    actions.go_on(
        block=block,
        by=request.user,
        budget=body.budget or block.budget,
        target=body.target if "target" in body.model_fields_set else block.target,
        stops_early=block.stops_early if body.stops_early is None else body.stops_early,
    )
    return _details(block)


@router.post("/blocks/{int:id}/close", response=BlockDetails)
def close_block(request: Request, slug: Path[str], id: int) -> dict[str, Any]:
    """End the rounds, and ask the closing audit. For admins."""
    actions.close_block(block=(block := _block(request, slug, id)), by=request.user)
    return _details(block)


@router.delete("/blocks/{int:id}", response={204: None})
def delete_block(request: Request, slug: Path[str], id: int) -> Status:
    """Delete its fill, its audits and its unseen questions. The words and people’s answers stay. For admins."""
    actions.delete_block(block=_block(request, slug, id), by=request.user)
    return Status(204, None)


@router.post("/blocks/{int:id}/questions", response=BlockQuestion)
def ask_about_cell(request: Request, slug: Path[str], id: int, body: BlockCell) -> models.Proposal:
    """Ask people about one filled cell, outside the budget."""
    block = _block(request, slug, id, Role.RESEARCHER)
    (concept_id,), feature = concept_ids(block.project, [body.concept]), find_feature(block.project, body.feature)
    if feature is None:
        raise UserError(f"The project has no feature “{body.feature}”.")
    return actions.ask_about_cell(block=block, concept_id=concept_id, feature_id=feature.pk, by=request.user)


@router.get("/blocks/{int:id}/language-model", response=JudgingEstimate)
def estimate_block_judging(request: Request, slug: Path[str], id: int) -> dict[str, Any]:
    """Say what asking the site’s language model would send, and where. Nothing is sent."""
    block, settings = _block(request, slug, id, Role.RESEARCHER), language_model_in_use()
    cost, first_prompt = estimate_judging(block, settings)
    return {"address": settings.address, "model": settings.model, "first_prompt": first_prompt, **cost._asdict()}


@router.post("/blocks/{int:id}/language-model", response={202: Work})
def start_block_judging(request: Request, slug: Path[str], id: int) -> Status:
    """Have it judge the cells, as one more signal for the block’s model. For admins."""
    return Status(202, actions.ask_language_model(block=_block(request, slug, id), by=request.user))


@router.delete("/blocks/{int:id}/language-model", response={204: None})
def stop_block_judging(request: Request, slug: Path[str], id: int, keep: bool = True) -> Status:
    """Send nothing more. Without `keep`, the block also goes without the judgements so far. For admins."""
    actions.stop_language_model(block=_block(request, slug, id), by=request.user, keep=keep)
    return Status(204, None)
