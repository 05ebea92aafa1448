"""Defining a block, starting and ending its rounds, and asking about one cell."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotation.blocks import defining, questions
from annotation.blocks.defining import USUAL_TARGET, FeatureChoice
from annotation.blocks.grid import active_words, kept_features
from annotation.blocks.planning import has_budget
from annotation.blocks.updating import request_update
from annotation.models import Audit, Block, BlockFeature, BlockJudging, BlockWord, Proposal, Reason
from annotation.models.blocks import MAX_NAME_LENGTH
from annotation.rule import State
from annotation.tasks.verifying.verdicts import drop_unseen, lock_all
from annotation.words.actions import add_words, resolve_spelling
from annotation.words.adding import AddedWords
from modelling.completion.block import MAX_WORDS
from modelling.language_model.site_settings import language_model_in_use
from modelling.project_spaces.word_language import setup_for_training
from norms import bulk, jobs
from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Feature, Project
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project

_RELEASED_A_BATCH = 5000


def get_block(project: Project, name: str = "") -> Block:
    """Find a started block by its name, which a project with only one need not give."""
    blocks = list(project.blocks.started())
    if not blocks:
        raise UserError("This project has no block yet: start one on the Blocks page.")
    named = [block for block in blocks if block.name.lower() == " ".join(name.lower().split())]
    if named or (len(blocks) == 1 and not name):
        return (named or blocks)[0]
    cause = f"No block called “{name}” has been started" if name else "This project has several blocks"
    raise UserError(f"{cause}: name one of {', '.join(f'“{block}”' for block in blocks)} as the block.")


@transaction.atomic
def define_block(*, project: Project, words: WordList, by: User | None, name: str = "") -> tuple[Block, AddedWords]:
    """Make a block that asks nothing yet. Words that the project lacks are added, as if they had been typed."""
    lock_project(project)
    taken = {each.lower() for each in project.blocks.values_list("name", flat=True)}
    numbered = (f"Block {number}" for number in range(1, len(taken) + 2))
    name = " ".join(name.split()) or next(each for each in numbered if each.lower() not in taken)
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"Give the block a name of 1 to {MAX_NAME_LENGTH} characters.")
    if name.lower() in taken:
        raise UserError(f"There is already a block called “{name}”: choose another name.")
    block = project.blocks.create(name=name, created_by=by)
    added = _take_words(block, words, by)
    record(project, by, f"defined the block “{block}”, of {counted(len(words.words), 'word')}")
    return block, added


@transaction.atomic
def change_words(*, block: Block, words: WordList, by: User | None) -> AddedWords:
    if _locked(block).state != Block.State.DRAFT:
        raise UserError(
            f"“{block}” has been started, so its words stay: define another block, which reuses its answers."
        )
    added = _take_words(block, words, by)
    record(block.project, by, f"gave the block “{block}” a list of {counted(len(words.words), 'word')}")
    return added


def _take_words(block: Block, words: WordList, by: User | None) -> AddedWords:
    if len(words.words) > MAX_WORDS:
        raise UserError(f"A block has at most {MAX_WORDS:,} words, and this list has {len(words.words):,}: split it.")
    added = add_words(project=block.project, words=words, by=by)
    defining.store_words(block, words)
    return added


@transaction.atomic
def confirm_spellings(*, block: Block, by: User | None) -> None:
    for flag in defining.draft_words(block).flags:
        resolve_spelling(concept=flag.concept, is_right=True, by=by)


@transaction.atomic
def start_block(
    *,
    block: Block,
    by: User | None,
    features: FeatureChoice | None = None,
    budget: int | None = None,
    target: int | None = USUAL_TARGET,
    stops_early: bool = True,
    answers_each: int = 1,
) -> None:
    """Fix the block's words and features, and have the worker choose its first round."""
    project = block.project
    if _locked(block).state != Block.State.DRAFT:
        raise UserError(f"“{block}” has been started already.")
    words = defining.draft_words(block)
    if not words.is_settled:
        doubts = counted(len(words.unconfirmed) + len(words.flags), "word")
        raise UserError(f"First confirm the sense or the spelling of {doubts}: people’s answers will be about them.")
    features = features or defining.usual_choice(project, words.concepts)
    cost = defining.cost_of(project, words.concepts, features, budget, answers_each)
    setup_for_training(project, by)
    block.words.all().delete()
    bulk.insert_rows(BlockWord, ("block_id", "concept_id"), ((block.pk, one.pk) for one in words.concepts))
    chosen = ((block.pk, one.pk, position) for position, one in enumerate(cost.grid.features))
    bulk.insert_rows(BlockFeature, ("block_id", "feature_id", "position"), chosen)
    block.state, block.feature_choice, block.answers_each = Block.State.ASKING, asdict(features), answers_each
    block.budget, block.target, block.stops_early = cost.budget, target, stops_early
    block.save()
    size = f"{counted(len(words.concepts), 'word')} by {counted(len(cost.grid.features), 'feature')}"
    record(project, by, f"started the block “{block}”: {size}, with up to {counted(cost.budget, 'question')}")
    request_update(block, at_once=True)


def pause_block(*, block: Block, by: User | None) -> None:
    """Take back the questions that nobody has been handed, and ask no more."""
    with transaction.atomic():
        if _locked(block).state != Block.State.ASKING:
            return
        _change(block, state=Block.State.PAUSED)
        record(block.project, by, f"paused the block “{block}”")
    questions.drop_unseen_questions(block)


@transaction.atomic
def go_on(*, block: Block, by: User | None, budget: int, target: int | None, stops_early: bool) -> None:
    """Let rounds follow under these limits. A closing audit becomes one more round's, and a new one will be needed."""
    was = _started(block).state
    _check_budget(block, budget)
    if was == Block.State.CLOSED:
        _refuse_to_end_at_once(block, target, stops_early)
    block.rounds.filter(is_closing=True).update(is_closing=False, population=b"")
    is_lowered = budget < block.budget
    _change(block, state=Block.State.ASKING, ending="", budget=budget, target=target, stops_early=stops_early)
    if is_lowered:
        questions.drop_unseen_questions(block)
    verb = "changed the limits of" if was == Block.State.ASKING else "went on with"
    record(block.project, by, f"{verb} the block “{block}”, with up to {counted(budget, 'question')}")
    request_update(block, at_once=True)


def _check_budget(block: Block, budget: int) -> None:
    """Refuse a budget that leaves nothing to go on with. One that is nearly used up may stay as it is."""
    if budget == block.budget and block.state != Block.State.CLOSED:
        return
    words, features, spent = len(active_words(block)), len(kept_features(block)), questions.questions_spent(block)
    if not has_budget(words, features, budget, spent):
        raise UserError(
            f"With {counted(spent, 'question')} spent, a budget of {budget:,} does not pay for another round and a "
            "closing audit: give a larger one."
        )


def _refuse_to_end_at_once(block: Block, target: int | None, stops_early: bool) -> None:
    """Refuse limits under which a closed block would only pay for another closing audit."""
    if block.ending == Block.Ending.TARGET and target and target <= (block.target or 0):
        raise UserError(f"The target of {block.target}% was reached: raise it, or leave it empty.")
    if block.ending == Block.Ending.NO_GAIN and stops_early:
        raise UserError("More answers no longer paid: to ask on all the same, turn off the stop for that reason.")


@transaction.atomic
def close_block(*, block: Block, by: User | None) -> None:
    """End the rounds, and have the worker draw the closing audit."""
    if _started(block).state != Block.State.CLOSED:
        _change(block, state=Block.State.CLOSED, ending=Block.Ending.BY_HAND)
        record(block.project, by, f"closed the block “{block}”")
        request_update(block, at_once=True)


def delete_block(*, block: Block, by: User | None) -> None:
    """Delete the fill, the audits and the unseen questions. People's answers stay, and so do the words."""
    with transaction.atomic():
        lock_project(block.project)
        Block.objects.filter(pk=block.pk).started().update(state=Block.State.PAUSED)
        for job in (*block.updates.filter(state__in=ACTIVE_STATES), *block.judgings.filter(state__in=ACTIVE_STATES)):
            jobs.cancel(job)
    questions.drop_unseen_questions(block)
    for ids in bulk.id_batches(block.questions, _RELEASED_A_BATCH):
        with transaction.atomic():
            Proposal.objects.filter(pk__in=lock_all(Proposal.objects.filter(pk__in=ids))).update(screen=None)
    with transaction.atomic():
        lock_project(block.project)
        Audit.objects.filter(block_round__block=block).delete()
        if Block.objects.filter(pk=block.pk).delete()[0]:
            record(block.project, by, f"deleted the block “{block}”")


@transaction.atomic
def ask_about_cell(*, block: Block, concept_id: int, feature_id: int, by: User | None) -> Proposal:
    """Ask people about one filled cell, outside the budget. Return its question, which may have been there before."""
    concept, feature = _cell(_started(block), concept_id, feature_id)
    if concept.entries.filter(feature=feature).exists():
        raise UserError(f"The norms already say whether “{feature}” is true of “{concept}”.")
    if concept.drawn_at:
        raise UserError(f"“{concept}” is in the calibration sample, whose verdicts never enter the norms.")
    if feature.retired:
        raise UserError(f"“{feature}” is retired, so it is not asked about: bring it back first.")
    details = {"reason": Reason.BLOCK, **block.rule}
    question, is_new = block.project.proposals.get_or_create(concept=concept, feature=feature, defaults=details)
    if question.reason == Reason.CHECK:
        raise UserError("This pair is a check question, whose answers never enter the norms.")
    if is_abandoned := question.abandoned and question.state == State.PAUSED:
        Proposal.objects.filter(pk=question.pk).update(
            abandoned=False, state=State.OPEN, round=None, score=None, **details
        )
        question.refresh_from_db()
    if is_new or is_abandoned:
        record(block.project, by, f"asked about “{question}”")
    return question


@transaction.atomic
def take_back_cell(*, block: Block, concept_id: int, feature_id: int, by: User | None) -> None:
    """Undo `ask_about_cell`, as long as nobody has been handed the question."""
    concept, feature = _cell(_started(block), concept_id, feature_id)
    picked = concept.proposals.filter(feature=feature, reason=Reason.BLOCK, screen=None)
    if question := picked.first():
        drop_unseen(picked)
        if picked.exists():
            raise UserError("Someone has been handed this question, so it stays.")
        record(block.project, by, f"took back the question about “{question}”")


def _cell(block: Block, concept_id: int, feature_id: int) -> tuple[Concept, Feature]:
    concept = Concept.objects.active().filter(pk=concept_id, block_words__block=block).first()
    is_column = block.features.filter(Q(feature=feature_id) | Q(feature__merged_into=feature_id)).exists()
    feature = Feature.objects.unmerged().filter(pk=feature_id).first() if is_column else None
    if not (concept and feature):
        raise UserError("The block has no such cell, or no longer: load it again.")
    return concept, feature


@transaction.atomic
def ask_language_model(*, block: Block, by: User | None) -> BlockJudging:
    """Have the site's language model judge the cells that it has not judged yet."""
    model = language_model_in_use().model
    if under_way := _started(block).judgings.filter(state__in=ACTIVE_STATES).first():
        return under_way
    _change(block, language_model=model)
    job = block.judgings.create(project=block.project, created_by=by)
    record(block.project, by, f"asked {model} to judge the cells of the block “{block}”")
    jobs.enqueue(job)
    return job


@transaction.atomic
def stop_language_model(*, block: Block, by: User | None, keep: bool = True) -> None:
    """Send nothing more. Unless `keep`, the block goes without the judgements, though the replies stay stored."""
    name = _locked(block).language_model
    if any(jobs.cancel(job) for job in block.judgings.filter(state__in=ACTIVE_STATES)):
        record(block.project, by, f"stopped {name} judging the block “{block}”")
    if name and not keep:
        _change(block, language_model="")
        record(block.project, by, f"took the judgements of {name} out of the block “{block}”")


def _locked(block: Block) -> Block:
    """Lock the block's project, as whatever changes a block does, and read the block again."""
    lock_project(block.project)
    try:
        block.refresh_from_db()
    except Block.DoesNotExist:
        raise UserError(f"The block “{block}” has been deleted.") from None
    return block


def _started(block: Block) -> Block:
    if _locked(block).state == Block.State.DRAFT:
        raise UserError(f"“{block}” has not been started: do that first.")
    return block


def _change(block: Block, **values: object) -> None:
    Block.objects.filter(pk=block.pk).update(**values)
    block.refresh_from_db()
