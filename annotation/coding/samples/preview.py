"""What publishing would do now. Nothing here writes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.coding.samples.entries import unsettled
from annotation.coding.samples.frequencies import count_words, todays_codes
from annotation.coding.samples.readiness import Choices, listed_words
from annotation.models import CodingSettings, Proposal, SampleWord
from annotation.rule import State
from norms.models import Concept, Entry, Project
from norms.models.entries import FROM_A_SAMPLE

_WORDS_A_STEP = 100


class WordPreview(NamedTuple):
    concept_id: int
    label: str
    listers: int
    threshold: int
    pairs: int
    share_confirmed: float | None


@dataclass
class Preview:
    rows: list[WordPreview] = field(default_factory=list)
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
    rare: Counter[int] = field(default_factory=Counter)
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
        return self.rare.total()

    def questions(self, verify_from: int) -> int:
        return sum(count for listers, count in self.rare.items() if 0 < verify_from <= listers)


def preview_publishing(project: Project, choices: Choices) -> Preview:
    preview, settings, labels = Preview(), choices.settings, {}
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
    for start in range(0, len(ids), _WORDS_A_STEP):
        features |= _add_words(preview, {pk: labels[pk] for pk in ids[start : start + _WORDS_A_STEP]}, settings)
    preview.new_features = len(features.difference(project.features.in_norms().values_list("pk", flat=True)))
    return preview


def _add_words(preview: Preview, labels: dict[int, str], settings: CodingSettings) -> set[int]:
    """Returns the features of the pairs that would stand."""
    concepts = list(labels)
    stood = dict(
        SampleWord.objects.filter(concept__in=concepts, is_current=True).values_list("concept", "in_set__stands")
    )
    counts = count_words(todays_codes(concepts))
    imported = set(Concept.objects.filter(pk__in=concepts, added=False).values_list("pk", flat=True))
    drawn = set(Concept.objects.in_calibration_sample().filter(pk__in=imported).values_list("pk", flat=True))
    after: dict[tuple[int, int], int] = {}
    rare: dict[tuple[int, int], int] = {}
    for concept in concepts:
        count = counts[concept]
        threshold = settings.threshold(count.listers)
        preview.lists += count.listers
        rare |= {(concept, feature): listers for feature, listers in count.rare(threshold, 1).items()}
        pairs, (codes, confirmed) = count.frequencies(threshold), count.codes_of_pairs(threshold)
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
    preview.rare.update(rare[pair] for pair in askable)
    return {feature for _, feature in after}
