"""The method and results of a paper, from the project's records. What did not happen is not mentioned."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from publishing.fitness.results import results
from publishing.paper import Block, as_markdown, paragraph, section
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import (
    blocks,
    contents,
    listing,
    materials,
    presentation,
    raters,
    suggestions,
    verdicts,
)
from publishing.releases.references import Bibliography

# It yields one short paragraph's sentences, or none if it has nothing to say.
Paragraph = Callable[[ReleaseFacts, Bibliography], Iterable[str]]

# Each heading, with its paragraphs. A heading with nothing under it is left out.
METHOD: dict[str, list[Paragraph]] = {
    "Materials": [materials.sources, contents.word_variables],
    "Participants": [raters.recruitment, raters.background, presentation.presentation],
    "Feature listing": [listing.collection, listing.instructions, listing.left_out],
    "Coding": [listing.coding, listing.frequencies],
    "Candidate features": [materials.proposals, materials.questions, suggestions.sources, suggestions.uses],
    "Verification": [raters.procedure, verdicts.rules],
    "Completing a matrix": [blocks.procedure, blocks.each_block],
    "Exclusions": [raters.exclusions, contents.dropped_words],
}
# The fitness report's sections follow these.
RESULTS: dict[str, list[Paragraph]] = {
    "Verdicts": [verdicts.outcomes, suggestions.acceptance, verdicts.agreement],
    "The completed matrix": [blocks.accuracy],
    "The norms": [contents.rows, contents.words_without_features, contents.left_out],
}


class Methods(NamedTuple):
    blocks: list[Block]
    references: list[str]

    @property
    def text(self) -> str:
        return as_markdown(self.blocks)


def write_methods(facts: ReleaseFacts) -> Methods:
    bibliography, pieces = Bibliography(), []
    for part, sections in {"Method": METHOD, "Results": RESULTS}.items():
        pieces.append(Block("part", part))
        for heading, writers in sections.items():
            pieces += section(heading, (block for write in writers for block in paragraph(write(facts, bibliography))))
    return Methods([*pieces, *results(facts.fitness)], bibliography.entries)
