"""What the release holds."""

from collections.abc import Iterator

from norms.formats.report import counted
from norms.stimuli.lexical import WORDFREQ_CITATION
from publishing.fitness.reports import current_fitness
from publishing.fitness.results import results_paragraph
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods.phrases import joined, were
from publishing.releases.references import MCRAE, Bibliography, typed_reference


def rows(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    yield from _merges(facts)
    norms = facts.norms
    concepts = counted(norms.concepts_with_features, "concept")
    features = counted(norms.features_with_concepts, "feature")
    verified = f"{counted(norms.pairs.verified, 'verified pair')} over {concepts} and {features}"
    listed = f"{counted(norms.pairs.listed, 'listed pair')} and "
    own = listed + verified if norms.pairs.listed else verified
    if facts.options.collected_only:
        yield f"This release holds only what was collected here, without any row of its sources: {own}."
    elif facts.options.additions_only:
        yield f"This release holds the additions only, without the listed rows of its sources: {own}."
    else:
        yield f"This release holds {listed}{verified}."
    if norms.imported_verified:
        yield f"Of the verified pairs, {norms.imported_verified:,} came from imported judgements."
    if norms.pairs.rejected:
        yield f"It records another {counted(norms.pairs.rejected, 'pair')} as false."
    if norms.contested:
        yield f"Despite being judged false, {were(norms.contested, 'listed pair')} kept."
    yield "Verified pairs have no production frequency, and pairs that were never asked about are unknown, not false."
    if facts.options.withholds_sources:
        yield "Answers to check questions, and about the rows that it leaves out, are not among its votes."
    else:
        yield f"Distinctiveness and the other measures follow published definitions{bibliography.cite(MCRAE)}."


def _merges(facts: ReleaseFacts) -> Iterator[str]:
    if not facts.merges:
        return
    into = "another" if facts.merges == 1 else "others"
    yield f"We merged {counted(facts.merges, 'feature')} into {into} as having the same meaning."
    if facts.overridden:
        yield (
            "Where merged features both had a verdict for a concept, only one stands, by preference the kept "
            f"feature’s: the figures for pairs leave out {counted(facts.overridden, 'verdict')} for this reason."
        )


def word_variables(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if facts.wordfreq_terms:
        cited = bibliography.cite(typed_reference(WORDFREQ_CITATION))
        yield f"Word frequencies on the Zipf scale are from wordfreq{cited}."
    for source in facts.variable_tables:
        cited = bibliography.cite(*[typed_reference(source.citation)] if source.citation else [])
        yield f"Values of {joined(source.report['variables'])} were taken from {source.name}{cited}."


def fitness(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if paragraph := results_paragraph(current_fitness(facts.project)):
        yield paragraph
