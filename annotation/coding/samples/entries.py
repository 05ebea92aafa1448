"""Keeps the rows of published words in step with their codes, and entries and questions in step with the sets."""

from collections.abc import Collection, Mapping
from itertools import product

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from annotation.coding.samples.frequencies import WordCount, count_words, held_back_pairs, published_codes
from annotation.coding.samples.rules import Estimated, WordEstimates, findings_of, kept_features
from annotation.models import Design, Proposal, Reason, Sample, SampleWord, Vote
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


def refresh_words(
    project: Project, concepts: Collection[int], estimates: Mapping[int, WordEstimates] | None = None
) -> None:
    """Count one batch of published words again, and store their rows. The caller holds their locks.

    A word whose `estimates` are missing, or are not of these counts, keeps those that it had and awaits new ones.
    """
    words = SampleWord.objects.filter(concept__in=concepts, is_current=True).select_related("sample", "in_set")
    codes = published_codes(concepts)
    counts, held_back = count_words(codes), held_back_pairs(codes)
    rare: dict[Pair, int] = {}
    found = {sample.pk: findings_of(sample) for sample in Sample.objects.filter(pk__in=words.values("sample"))}
    for word in words.defer("sample__findings"):
        count, findings = counts[word.concept_id], found[word.sample_id]
        rows: dict[int, Estimated | None]
        if findings is None:
            word.threshold, word.awaits_recount = word.sample.settings.threshold(count.listers), False
            rows = dict.fromkeys(count.frequencies(int(word.threshold)))
        else:
            own = estimates.get(word.concept_id) if estimates else None
            word.threshold, word.awaits_recount = findings.threshold, not (own and own.are_of(count))
            included = own.included if own else _stored_estimates(word.in_set)
            held = {feature for concept, feature in held_back if concept == word.concept_id}
            rows = {pk: included[pk] for pk in kept_features(count, included, held)}
        _store_figures(word, count, rows, findings.reference if findings else None)
        _store_rows(word.in_set, count, rows)
        rare |= {(word.concept_id, pk): size for pk, size in count.left_out(rows, word.sample.verify_from).items()}
    renew_entries(concepts)
    _ask_rare_pairs(project, concepts, {pair: listers for pair, listers in rare.items() if pair not in held_back})


def _stored_estimates(in_set: SetConcept) -> dict[int, Estimated]:
    rows = _rows_of(in_set).order_by("estimate")
    kept = Coalesce("feature__merged_into_id", "feature_id")
    return {feature: Estimated(*rest) for feature, *rest in rows.values_list(kept, *Estimated._fields)}


def _store_rows(in_set: SetConcept, count: WordCount, rows: dict[int, Estimated | None]) -> None:
    wanted = {(pk, count.features[pk].listers, *(found or (None, None, None))) for pk, found in rows.items()}
    columns = ("feature_id", "frequency", *Estimated._fields)
    if set(_rows_of(in_set).values_list(*columns)) != wanted:
        _rows_of(in_set).delete()
        place = {"norm_set_id": in_set.norm_set_id, "concept_id": in_set.concept_id, "origin": Origin.LISTED}
        Observation.objects.bulk_create(
            Observation(**place, **dict(zip(columns, row, strict=True))) for row in sorted(wanted)
        )


def _rows_of(in_set: SetConcept) -> QuerySet[Observation]:
    return Observation.objects.filter(norm_set=in_set.norm_set_id, concept=in_set.concept_id, origin=Origin.LISTED)


def unsettled(concepts: Collection[int], pairs: Collection[Pair]) -> set[Pair]:
    """Return those of the pairs that have no entry, and whose feature is not retired."""
    entries = Entry.objects.filter(concept__in=concepts, concept__drawn_at=None)
    known = set(entries.values_list("concept", "feature"))
    known.update(pair[:2] for pair in collected_pairs(Concept.objects.filter(pk__in=concepts)))
    retired = set(Feature.objects.filter(pk__in={pair[1] for pair in pairs}, retired=True).values_list("pk", flat=True))
    return {pair for pair in pairs if pair not in known and pair[1] not in retired}


def _store_figures(word: SampleWord, count: WordCount, kept: Collection[int], reference: int | None) -> None:
    word.codes, word.confirmed, word.pairs = count.codes, count.confirmed, len(kept)
    word.codes_of_pairs, word.confirmed_of_pairs = count.codes_of(kept)
    frequencies = count.frequencies(1).values()
    word.coverage = Coverage.from_counts(frequencies, count.listers).value if count.listers > 1 else None
    word.save()
    SetConcept.objects.filter(pk=word.in_set_id).update(listers=count.listers, reference_listers=reference)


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
