"""How a matrix was completed, and how accurate its closing audit found it."""

from collections.abc import Iterator

from annotation.blocks.defining import FeatureChoice
from annotation.blocks.fills import Method
from annotation.models import Block
from modelling.completion import Cell
from norms.formats.report import counted
from norms.labels import public_name, type_name
from publishing.exports.blocks import precision_and_recall
from publishing.paper import joined, were
from publishing.releases.blocks import ReleasedBlock
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods.materials import MODEL_NAMES, vectors_name
from publishing.releases.references import Bibliography, vector_references


def procedure(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not (facts.blocks or facts.outcomes["of_blocks"]):
        return
    yield (
        "To complete a matrix of words by features, raters judged some of its cells and a model filled the others. "
        "The model was a Bayesian probit matrix factorisation, fitted afresh before each round, and it chose the "
        "cells whose answers would teach it most."
    )
    yield (
        "These questions came in random order, in screens about one word or one feature, and never showed the "
        "model’s opinion. The raters’ verdicts entered the norms, and the filled cells did not."
    )
    if facts.outcomes["of_blocks"] and facts.fitness.new_groups:
        yield "The comparison of new words with other concepts, below, leaves these verdicts out."
    if not facts.blocks:
        yield "This release does not hold the completed matrix."


def each_block(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    for released in facts.blocks:
        block, grid = released.block, released.grid
        size = f"{counted(len(grid.concepts), 'word')} by {counted(len(grid.features), 'feature')}"
        yield f"The matrix “{block}” has {size}, {_features(FeatureChoice(**block.feature_choice))}."
        yield from _signals(block, released.completed.method, bibliography)
        rounds = counted(sum(not result.round.is_closing for result in released.audits), "round")
        each = "one rater" if block.answers_each == 1 else f"{block.answers_each} raters"
        yield f"Its questions came in {rounds}, and each went to {each}."
        if block.ending:
            yield f"The rounds ended because {block.get_ending_display()}{_target(block)}."


def _features(choice: FeatureChoice) -> str:
    commonest = "the commonest of those" if choice.most_features else "those"
    types = f" of the type {joined(map(type_name, choice.types), 'or')}" if choice.types else ""
    words = "the concepts in the norms" if choice.from_all_words else "these words"
    return f"chosen as {commonest}{types} that were then true of at least {choice.fewest_words:,} of {words}"


def _signals(block: Block, method: Method, bibliography: Bibliography) -> Iterator[str]:
    read = f"{vectors_name(block.project_id, method.space)}{bibliography.cite(*vector_references(method.space))}"
    if encoder := method.text_encoder:
        read += f" and the text encoder {public_name(encoder)}{bibliography.cite(*vector_references(encoder))}"
    yield f"Besides the known cells, its model used {read}."
    if method.run:
        model = MODEL_NAMES.get(method.model, method.model)
        yield f"It also weighed the scores of {model}, trained before the first answer."
    if method.judged:
        judgements = f"the judgements of the language model {method.language_model} on {counted(method.judged, 'cell')}"
        yield f"It weighed {judgements} by their agreement with raters; none counted as an answer."


def _target(block: Block) -> str:
    return f" ({block.target}% for both precision and recall)" if block.ending == Block.Ending.TARGET else ""


def accuracy(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    for released in facts.blocks:
        cells, filled = released.grid.cells, int(released.completed.filled.sum())
        listed = int((cells == Cell.LISTED).sum())
        yield (
            f"Of the {counted(cells.size, 'cell')} of “{released.name}”, {were(listed)} listed, "
            f"{were(cells.size - listed - filled)} judged by people, and {were(filled)} filled by the model "
            f"({filled / cells.size:.1%})."
        )
        if filled:
            yield from _audit(released)
        if released.withheld_words:
            yield (
                f"For {counted(released.withheld_words, 'word')} with cells from sources that the release leaves out, "
                "it holds only the cosines."
            )


def _audit(released: ReleasedBlock) -> Iterator[str]:
    audit = released.audit
    if not (audit and audit.accuracy):
        yield "No closing audit had been answered, so the accuracy of the filled cells is not known."
        return
    found, drawn = audit.accuracy, counted(len(audit.sample.cells), "filled cell")
    yield (
        f"In a closing audit, raters were given a stratified random sample of {drawn}, blind to how each "
        f"had been filled, and reached a verdict on {found.audited:,}. The model did not learn from these."
    )
    yield (
        "Against those verdicts, weighted by each cell’s chance of being drawn, the filled cells had "
        f"{precision_and_recall(found.precision, found.recall)}."
    )
    yield (
        "With people’s cells counted as right, the whole matrix had "
        f"{precision_and_recall(found.matrix_precision, found.matrix_recall)}. "
        "The intervals are Jeffreys intervals at the effective sample size."
    )
    if unaudited := released.completed.unaudited:
        cells = counted(unaudited, "filled cell")
        yield f"The audit does not cover {cells}, which raters had left undecided or could not be asked about."
