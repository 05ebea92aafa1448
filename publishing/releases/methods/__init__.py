"""A methods section to paste into a paper, from the project's records. What did not happen is not mentioned."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import contents, listing, materials, presentation, raters, suggestions, verdicts
from publishing.releases.references import Bibliography

# Each gives one paragraph's sentences, or none if it has nothing to say.
PARAGRAPHS: list[Callable[[ReleaseFacts, Bibliography], Iterable[str]]] = [
    materials.sources,
    raters.recruitment,
    listing.sample,
    materials.proposals,
    suggestions.sources,
    raters.procedure,
    presentation.presentation,
    verdicts.decisions,
    contents.rows,
    contents.word_variables,
    contents.fitness,
]


class Methods(NamedTuple):
    text: str
    references: list[str]


def write_methods(facts: ReleaseFacts) -> Methods:
    bibliography = Bibliography()
    paragraphs = [" ".join(paragraph(facts, bibliography)) for paragraph in PARAGRAPHS]
    return Methods("\n\n".join(filter(None, paragraphs)), bibliography.entries)
