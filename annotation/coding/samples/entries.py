"""Keeps the rows of published words in step with their codes, and entries and questions in step with the sets."""

from collections.abc import Collection
from itertools import product

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from annotation.coding.samples.frequencies import WordCount, count_words, published_codes
from annotation.models import AnswerReview, Design, Proposal, Reason, SampleWord, Vote
from annotation.rule import State
from annotation.tasks.listing.words import lock_words
from annotation.tasks.verifying.verdicts import drop_unseen, lock_all, locked, refresh_askable, was_handed_out
from norms import bulk
from norms.measures.coverage import Coverage
from norms.models import Concept, Entry, Feature, Observation, Origin, Project, SetConcept
from norms.sets.calibration import collected_pairs
from norms.sets.entries import Pair, derive_entries

_CONCEPTS_AT_ONCE = 20_000


def renew_entries(concept_ids: Collection[int], features: Collection[int] | None = None) -> None:
    """Derive these concepts' entries after their sets have changed, and pause or reopen their questions to match.

    A merge, or its undoing, needs only the pairs of its two `features`.
    """
    for batch in bulk.batches(sorted(concept_ids), _CONCEPTS_AT_ONCE):
        proposals, pairs = Proposal.objects.filter(concept__in=batch), None
        if features is not None:
            proposals = proposals.filter(Q(feature__in=features) | Q(feature__merged_into__in=features))
            pairs = set(product(batch, features))
        lock_words(batch)
        lock_all(proposals)
        derive_entries(batch, pairs)
        refresh_askable(proposals)


def refresh_words(project: Project, concepts: Collection[int]) -> None:
    """Count one batch of published words again, and store their rows. The caller holds their locks."""
    words = SampleWord.objects.filter(concept__in=concepts, is_current=True).select_related("sample", "in_set")
    counts = count_words(published_codes(concepts))
    rare: dict[Pair, int] = {}
    for word in words:
        count = counts[word.concept_id]
        _store_figures(word, count)
        _store_rows(word.in_set, count.frequencies(word.threshold))
        for feature, listers in count.rare(word.threshold, word.sample.verify_from).items():
            rare[word.concept_id, feature] = listers
    renew_entries(concepts)
    for pair in _held_back(concepts) if rare else ():
        rare.pop(pair, None)
    _ask_rare_pairs(project, concepts, rare)


def _store_rows(in_set: SetConcept, frequencies: dict[int, int]) -> None:
    place = {"norm_set_id": in_set.norm_set_id, "concept_id": in_set.concept_id, "origin": Origin.LISTED}
    rows = Observation.objects.filter(**place)
    if dict(rows.values_list("feature", "frequency")) != frequencies:
        rows.delete()
        Observation.objects.bulk_create(
            Observation(**place, feature_id=feature, frequency=listers)
            for feature, listers in sorted(frequencies.items())
        )


def unsettled(concepts: Collection[int], pairs: Collection[Pair]) -> set[Pair]:
    """Those of the pairs that have no entry, and whose feature is not retired."""
    entries = Entry.objects.filter(concept__in=concepts, concept__drawn_at=None)
    known = set(entries.values_list("concept", "feature"))
    known.update(pair[:2] for pair in collected_pairs(Concept.objects.filter(pk__in=concepts)))
    retired = set(Feature.objects.filter(pk__in={pair[1] for pair in pairs}, retired=True).values_list("pk", flat=True))
    return {pair for pair in pairs if pair not in known and pair[1] not in retired}


def _held_back(concepts: Collection[int]) -> set[Pair]:
    """The pairs that only answers which may name a person gave. Raters would read them in the feature's wording."""
    codes = published_codes(concepts).filter(feature__isnull=False)
    held = Q(answer__review__state__in=AnswerReview.HELD_BACK)
    columns = ("concept", Coalesce("feature__merged_into_id", "feature_id"))
    pairs = set(codes.filter(held).values_list(*columns))
    return pairs and pairs - set(codes.exclude(held).values_list(*columns))


def _store_figures(word: SampleWord, count: WordCount) -> None:
    word.codes, word.confirmed = count.codes, count.confirmed
    word.threshold = word.sample.settings.threshold(count.listers)
    word.pairs = len(count.frequencies(word.threshold))
    word.codes_of_pairs, word.confirmed_of_pairs = count.codes_of_pairs(word.threshold)
    frequencies = count.frequencies(1).values()
    word.coverage = Coverage.from_counts(frequencies, count.listers).value if count.listers > 1 else None
    word.awaits_recount = False
    word.save()
    SetConcept.objects.filter(pk=word.in_set_id).update(listers=count.listers)


def _ask_rare_pairs(project: Project, concepts: Collection[int], rare: dict[Pair, int]) -> None:
    """Send these pairs to verification. One that is already being asked stays as it is."""
    proposals = Proposal.objects.filter(concept__in=concepts)
    rows = locked(proposals).values_list("concept", "feature", "feature__merged_into", "pk", "reason")
    asked, outdated, of_blocks = set(), [], []
    for concept, feature, merged_into, pk, reason in rows:
        asked.add((concept, feature))
        if reason == Reason.RARE and (concept, merged_into or feature) not in rare:
            outdated.append(pk)
        elif reason == Reason.BLOCK and (concept, feature) in rare:
            of_blocks.append(pk)
    voted = Exists(Vote.objects.filter(proposal=OuterRef("pk")))
    drop_unseen(Proposal.objects.filter(~voted, pk__in=outdated))
    shared = {"project": project, "reason": Reason.RARE, **Design.of(project).rule}
    # A block's next round would drop those that nobody has seen.
    proposals.filter(~was_handed_out(), pk__in=of_blocks, state=State.OPEN).update(screen=None, **shared)
    new = sorted(unsettled(concepts, rare) - asked, key=lambda pair: (pair[0], -rare[pair], pair[1]))
    Proposal.objects.bulk_create(Proposal(concept_id=concept, feature_id=feature, **shared) for concept, feature in new)
    refresh_askable(proposals.filter(reason=Reason.RARE))  # a word may have been withdrawn meanwhile
