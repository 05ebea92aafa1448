"""What the release holds, what it leaves out, and which words were dropped or came to nothing."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import FeatureList, SampleWord, Vote
from norms.formats.report import counted
from norms.models import Concept, Entry
from norms.stimuli.lexical import WORDFREQ_CITATION
from publishing.paper import joined, were
from publishing.releases.facts import ReleaseFacts
from publishing.releases.references import MCRAE, Bibliography, typed_reference

_MOST_NAMED = 12


def rows(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    yield from _merges(facts)
    norms = facts.norms
    concepts = counted(norms.concepts_with_features, "concept")
    features = counted(norms.features_with_concepts, "feature")
    verified = f"{counted(norms.pairs.verified, 'verified pair')} over {concepts} and {features}"
    listed = f"{counted(norms.pairs.listed, 'listed pair')} and "
    yield f"This release holds {listed}{verified}."
    if norms.imported_verified:
        yield f"Of the verified pairs, {norms.imported_verified:,} came from imported judgements."
    if norms.pairs.rejected:
        yield f"It records another {counted(norms.pairs.rejected, 'pair')} as false."
    if norms.contested:
        yield f"Despite being judged false, {were(norms.contested, 'listed pair')} kept."
    if norms.pairs.verified:
        yield "Verified pairs have no production frequency."
    yield "A pair that nobody listed or judged is unknown, not false."
    yield f"Distinctiveness and the other measures follow published definitions{bibliography.cite(MCRAE)}."


def left_out(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not facts.left_out:
        return
    reason = "which were not collected here" if facts.options.collected_only else "which we may not pass on"
    yield f"The release leaves out {joined(facts.left_out)}, {reason}."
    if facts.withheld.has_norms:
        yield "Its measures and cosines were worked out over the whole norms, those rows included."
        if facts.answers:
            yield "Its votes do not include answers to check questions, or about those rows."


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


def dropped_words(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    withdrawn = facts.project.concepts.filter(withdrawn=True)
    lists = FeatureList.objects.filter(concept__in=withdrawn)
    votes = Vote.objects.in_force().filter(proposal__concept__in=withdrawn)
    words = withdrawn.filter(Q(pk__in=lists.values("concept")) | Q(pk__in=votes.values("proposal__concept")))
    amounts = [counted(count, noun) for noun, count in (("list", lists.count()), ("vote", votes.count())) if count]
    if amounts:
        yield f"We dropped {_named(words)} after collection, with {joined(amounts)} that no other figure here includes."


def words_without_features(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    entries = Entry.objects.filter(concept=OuterRef("pk"))
    new = facts.project.concepts.active().filter(added=True)
    listed = new.filter(pk__in=SampleWord.objects.current(facts.project).values("concept"))
    if (empty := listed.exclude(Exists(entries.filter(listing__isnull=False)))).exists():
        yield f"No listed feature reached the threshold for {_named(empty)}."
    judged = new.filter(Exists(entries)).exclude(Exists(entries.filter(is_true=True)))
    if judged.exists():
        yield f"No feature was judged true of {_named(judged)}."


def _named(words: QuerySet[Concept]) -> str:
    """Count the words, and name them if they are few."""
    count = words.count()
    names = f" ({', '.join(map(str, words.order_by('key')))})" if count <= _MOST_NAMED else ""
    return counted(count, "word") + names
