"""What publishing would do now. No entry changes here."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max, Sum
from pydantic import TypeAdapter

from annotation.coding.samples.entries import unsettled
from annotation.coding.samples.free_text import flag_answers
from annotation.coding.samples.frequencies import count_words, held_back_pairs, todays_codes
from annotation.coding.samples.readiness import Choices, listed_words
from annotation.coding.samples.rules import Estimator, Findings, WordEstimates, kept_features
from annotation.coding.words import catch_up
from annotation.models import CodingStep, Proposal, SamplePreview, SampleWord
from annotation.models.coding import Rule
from annotation.rule import State
from annotation.tasks.listing.words import listing_words
from norms import jobs
from norms.models import Concept, Entry, JobState, Project
from norms.models.entries import FROM_A_SAMPLE
from norms.models.jobs import ACTIVE_STATES
from norms.progress import Progress, silent
from norms.version import VERSION

_WORDS_A_STEP = 100
# Up to so many lists, a preview takes a moment and needs no worker.
MOST_LISTS_PREVIEWED_LIVE = 200


class WordPreview(NamedTuple):
    concept_id: int
    label: str
    listers: int
    threshold: float
    pairs: int
    share_confirmed: float | None


@dataclass
class Preview:
    rows: list[WordPreview] = field(default_factory=list)
    findings: Findings | None = None
    words: int = 0
    lists: int = 0
    # The rest of the figures about pairs leave out the words whose imported rows go on standing.
    pairs: int = 0
    new_features: int = 0
    codes_of_pairs: int = 0
    confirmed_of_pairs: int = 0
    # What it replaces.
    published_before: int = 0
    pairs_added: int = 0
    pairs_changed: int = 0
    pairs_removed: int = 0
    questions_paused: int = 0
    # The pairs under the threshold that could be asked, by their number of listers.
    rare: dict[int, int] = field(default_factory=dict)
    # Labels. The first two kinds of word are left out.
    too_few_listers: list[str] = field(default_factory=list)
    uncoded: list[str] = field(default_factory=list)
    still_collecting: list[str] = field(default_factory=list)
    groups_to_check: list[str] = field(default_factory=list)
    imported_stands: list[str] = field(default_factory=list)
    calibrating: list[str] = field(default_factory=list)

    @property
    def share_confirmed(self) -> float | None:
        return self.confirmed_of_pairs / self.codes_of_pairs if self.codes_of_pairs else None

    @property
    def under_threshold(self) -> int:
        return sum(self.rare.values())

    def questions(self, verify_from: int) -> int:
        return sum(count for listers, count in self.rare.items() if 0 < verify_from <= listers)


class Latest(NamedTuple):
    preview: Preview | None  # perhaps of the coding as it was a little earlier
    job: SamplePreview | None = None  # the work that renews it, or that failed to


def latest_preview(project: Project, choices: Choices, *, renew: bool = True) -> Latest:
    """Return what a page can show without waiting, and have the worker `renew` that if it is out of date."""
    if listing_words(project).aggregate(lists=Sum("listers", default=0))["lists"] <= MOST_LISTS_PREVIEWED_LIVE:
        return Latest(preview_publishing(project, choices))
    wanted = choices._replace(verify_from=0)._asdict()
    previews = project.samplepreviews.order_by("pk")
    same = previews.filter(pk__in=[pk for pk, own in previews.values_list("pk", "choices") if own == wanted])
    kept, unfinished = same.filter(state=JobState.DONE).last(), same.exclude(state=JobState.DONE).last()
    preview = _adapter().validate_python(kept.figures) if kept else None
    if kept and kept.fingerprint == _fingerprint(project):
        return Latest(preview)
    if not (unfinished and unfinished.is_active) and (renew or not (kept or unfinished)):
        with transaction.atomic():
            for other in previews.filter(state__in=ACTIVE_STATES):
                jobs.cancel(other)
            unfinished = project.samplepreviews.create(choices=wanted)
            jobs.enqueue(unfinished)
    return Latest(preview, unfinished)


def keep_preview(attempt: jobs.Attempt[SamplePreview]) -> None:
    job = attempt.job
    fingerprint = _fingerprint(job.project)
    preview = preview_publishing(job.project, Choices(**job.choices), attempt.progress)
    with attempt.finishing(fingerprint=fingerprint, figures=_adapter().dump_python(preview, mode="json")):
        job.project.samplepreviews.filter(pk__lt=job.pk).delete()


def preview_publishing(project: Project, choices: Choices, progress: Progress = silent) -> Preview:
    catch_up(project, however_many=True)
    preview, labels = Preview(), {}
    columns = ("concept", "concept__label", "listers", "wanted", "is_uncoded", "concept__coding__groups_to_check")
    words = listed_words(project).order_by("concept__key").values_list(*columns)
    for concept, label, listers, wanted, is_uncoded, to_check in words:
        if listers < choices.fewest_listers:
            preview.too_few_listers.append(label)
        elif is_uncoded:
            preview.uncoded.append(label)
        else:
            labels[concept] = label
            if listers < wanted:
                preview.still_collecting.append(label)
            if to_check:
                preview.groups_to_check.append(label)
    ids, features = list(labels), set()
    estimates = None
    if ids and choices.rule == Rule.ESTIMATE:
        estimates, preview.findings = Estimator(project, todays_codes, ids, progress).for_choices(choices)
    for start in range(0, len(ids), _WORDS_A_STEP):
        progress("Comparing with the norms", start, len(ids))
        some = {pk: labels[pk] for pk in ids[start : start + _WORDS_A_STEP]}
        features |= _add_words(project, preview, some, choices, estimates)
    preview.new_features = len(features.difference(project.features.in_norms().values_list("pk", flat=True)))
    return preview


def _add_words(
    project: Project,
    preview: Preview,
    labels: dict[int, str],
    choices: Choices,
    estimates: dict[int, WordEstimates] | None,
) -> set[int]:
    """Add these words' figures, and return the features of their pairs that would stand."""
    concepts = list(labels)
    stood = dict(
        SampleWord.objects.filter(concept__in=concepts, is_current=True).values_list("concept", "in_set__stands")
    )
    counts = count_words(todays_codes(concepts))
    if estimates is not None:
        flag_answers(project, concepts)
    held_back = held_back_pairs(todays_codes(concepts))
    imported = set(Concept.objects.filter(pk__in=concepts, added=False).values_list("pk", flat=True))
    drawn = set(Concept.objects.in_calibration_sample().filter(pk__in=imported).values_list("pk", flat=True))
    after: dict[tuple[int, int], int] = {}
    rare: dict[tuple[int, int], int] = {}
    for concept in concepts:
        count = counts[concept]
        if estimates is None or preview.findings is None:
            threshold: float = choices.settings.threshold(count.listers)
            pairs = count.frequencies(int(threshold))
        else:
            threshold, held = preview.findings.threshold, {pair[1] for pair in held_back if pair[0] == concept}
            pairs = {pk: count.features[pk].listers for pk in kept_features(count, estimates[concept].included, held)}
        preview.lists += count.listers
        rare |= {(concept, feature): listers for feature, listers in count.left_out(pairs, 1).items()}
        codes, confirmed = count.codes_of(pairs)
        share = confirmed / codes if codes else None
        preview.rows.append(WordPreview(concept, labels[concept], count.listers, threshold, len(pairs), share))
        if concept in imported and not stood.get(concept):
            (preview.calibrating if concept in drawn else preview.imported_stands).append(labels[concept])
            continue
        after |= {(concept, feature): listers for feature, listers in pairs.items()}
        preview.codes_of_pairs += codes
        preview.confirmed_of_pairs += confirmed
    entries = Entry.objects.filter(FROM_A_SAMPLE, concept__in=concepts).values_list("concept", "feature", "frequency")
    before = {(concept, feature): frequency for concept, feature, frequency in entries}
    proposals = Proposal.objects.filter(concept__in=concepts).values_list("concept", "feature", "state")
    states = {(concept, feature): state for concept, feature, state in proposals}
    preview.words += len(concepts)
    preview.published_before += len(stood)
    preview.pairs += len(after)
    preview.pairs_added += len(after.keys() - before.keys())
    preview.pairs_removed += len(before.keys() - after.keys())
    preview.pairs_changed += sum(after[pair] != before[pair] for pair in after.keys() & before.keys())
    preview.questions_paused += sum(states.get(pair) in (State.OPEN, State.DISPUTED) for pair in after)
    askable = (unsettled(concepts, rare) | (before.keys() & rare.keys())) - states.keys()
    preview.rare = Counter(preview.rare) + Counter(rare[pair] for pair in askable - held_back)
    return {feature for _, feature in after}


def _fingerprint(project: Project) -> str:
    """Return a value that changes with the lists, their coding, and whatever goes into the history."""
    words = project.coding_words.aggregate(Count("pk"), Max("edited_at"), Sum("concept__listing__listers"))
    steps = CodingStep.objects.filter(concept__project=project).aggregate(Count("pk"), Max("pk"))
    state = VERSION, words, steps, project.events.aggregate(Max("pk"))
    return hashlib.sha256(repr(state).encode()).hexdigest()


@lru_cache(1)
def _adapter() -> TypeAdapter[Preview]:
    return TypeAdapter(Preview)
