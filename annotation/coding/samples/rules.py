"""Which listed pairs enter the norms: by their estimated frequency, or by their count. See docs/estimates.md."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from pydantic import TypeAdapter

from annotation.coding.expectations import stored_expectations
from annotation.coding.samples.frequencies import WordCount
from annotation.coding.samples.readiness import Choices
from annotation.models import CodingSettings, Proposal, Reason, Sample
from annotation.rule import State
from modelling.coder import get_language
from modelling.coder.text import plain_text, read_phrase
from modelling.estimation import CodedLists, Estimates, estimate_frequencies
from modelling.estimation.accuracy import Accuracy, held_out_accuracy
from modelling.estimation.bridging import Bridge, bridge
from modelling.estimation.estimates import MOST_REFERENCE_LISTERS
from modelling.models import Setup, Suggestion
from modelling.planning.quality import ListingForecast, forecast_listing
from modelling.project_spaces.opening import web_space
from norms import bulk
from norms.matrix import NormMatrix
from norms.measures.threshold import LOWEST_THRESHOLD
from norms.models import Concept, Feature, Project
from norms.progress import Progress, silent
from norms.sets.listers import reference_listers
from norms.snapshot import imported_matrix, project_matrix

Codes = Callable[[Collection[int]], QuerySet]  # `todays_codes` or `published_codes`
_BATCH = 500


class Estimated(NamedTuple):
    estimate: float
    estimate_low: int
    estimate_high: int


@dataclass
class WordEstimates:
    """One word's pairs that enter the norms, with the counts that they were estimated from."""

    listers: int = 0
    frequencies: dict[int, int] = field(default_factory=dict)
    included: dict[int, Estimated] = field(default_factory=dict)

    def are_of(self, count: WordCount) -> bool:
        return (self.listers, self.frequencies) == (count.listers, count.frequencies(1))


@dataclass(frozen=True)
class Findings:
    """What estimating a sample found."""

    reference: int
    usual_threshold: float
    threshold: float
    estimated_words: int = 0  # those with fewer listers than the reference number
    bridge: Bridge | None = None
    forecast: ListingForecast | None = None
    accuracy: Accuracy | None = None

    @property
    def is_equated(self) -> bool:
        return self.threshold != self.usual_threshold

    def stored(self) -> dict:
        return _adapter().dump_python(self, mode="json")


def findings_of(sample: Sample) -> Findings | None:
    return _adapter().validate_python(sample.findings) if sample.findings else None


def kept_features(count: WordCount, included: Collection[int], held_back: Collection[int]) -> list[int]:
    """Return the included features that somebody still lists. One person's words that may name someone stay out."""
    listers = count.frequencies(1)
    return [pk for pk in included if listers.get(pk, 0) > (pk in held_back)]


class Estimator:
    """Estimates some words' frequencies from their codes, with all that the project knows as evidence."""

    def __init__(
        self, project: Project, codes: Codes, concept_ids: Collection[int], progress: Progress = silent
    ) -> None:
        progress("Reading the coded lists", 0, 0)
        self._project, self._progress = project, progress
        self._concepts = {each.label: each for each in _of(Concept.objects.defer("extra"), concept_ids)}
        label_of = {concept.pk: label for label, concept in self._concepts.items()}
        kept = Coalesce("feature__merged_into_id", "feature_id")
        rows = [
            row
            for batch in bulk.batches(label_of, _BATCH)
            for row in codes(batch).values_list("concept", "answer__feature_list", kept).distinct()
        ]
        features = _of(Feature.objects.only("label", "wording"), {row[2] for row in rows} - {None})
        self._features = {feature.label: feature for feature in features}
        names = {feature.pk: label for label, feature in self._features.items()}
        self._lists = CodedLists.from_rows((label_of[word], own, names.get(pk, "")) for word, own, pk in rows)
        space = web_space(Setup.of(project).space)
        self._space = None if space is None or space.contextual else space
        self._norms, self._evidence = project_matrix(project), self._read_evidence()

    def for_choices(self, choices: Choices) -> tuple[dict[int, WordEstimates], Findings]:
        """Estimate for the imported norms' number of listers, at a threshold that their shared words may equate."""
        reference = max(LOWEST_THRESHOLD, min(reference_listers(self._project), MOST_REFERENCE_LISTERS))
        threshold = min(choices.settings.threshold(reference), reference)
        findings = Findings(reference, threshold, threshold, int((self._lists.listers < reference).sum()))
        if (found := self._estimates(findings)) is None:
            return self._by_word(None), findings
        shared = bridge(found, self._imported())
        equated = shared.equated_threshold if shared and choices.equate else None
        # Only a difference that the shared words show clearly moves the threshold.
        if equated and not (equated.low or 0) <= threshold <= (equated.high or reference):
            found = replace(found, threshold=equated.value)
        findings = replace(findings, threshold=found.threshold, bridge=shared, forecast=forecast_listing(found))
        return self._by_word(found), findings

    def as_before(self, findings: Findings) -> dict[int, WordEstimates]:
        return self._by_word(self._estimates(findings))

    def accuracy(self, findings: Findings) -> Accuracy | None:
        known = {"reference": findings.reference, "space": self._space, "evidence": self._evidence}
        return held_out_accuracy(self._lists, self._norms, progress=self._progress, **known)  # type: ignore[arg-type]

    def _estimates(self, findings: Findings) -> Estimates | None:
        if not self._features:
            return None
        return estimate_frequencies(
            self._lists,
            self._norms,
            reference=findings.reference,
            threshold=findings.threshold,
            space=self._space,
            evidence=self._evidence,
            progress=self._progress,
        )

    def _by_word(self, found: Estimates | None) -> dict[int, WordEstimates]:
        sizes = zip(self._lists.concepts, self._lists.listers.tolist(), strict=True)
        words = defaultdict(WordEstimates, {self._concepts[label].pk: WordEstimates(size) for label, size in sizes})
        for row in found.rows() if found else ():
            word, feature = words[self._concepts[row.concept].pk], self._features[row.feature].pk
            word.frequencies[feature] = row.listed_by
            if row.included:
                word.included[feature] = Estimated(row.estimated_frequency, row.low, row.high)
        return words

    def _imported(self) -> NormMatrix:
        return imported_matrix(self._project, [each.pk for each in self._concepts.values() if not each.added])

    def _read_evidence(self) -> dict[str, Mapping[tuple[str, str], float]]:
        lists = self._lists
        pairs = [(lists.concepts[word], lists.features[at]) for word, at in zip(*lists.pairs[:2], strict=True)]
        expected = stored_expectations(self._project, self._concepts.values())
        model = {
            (word, feature): expected[word][feature] for word, feature in pairs if feature in expected.get(word, ())
        }
        found = {"model": model, "suggestions": self._suggested(pairs), "verdict": self._verdicts()}
        return {source: values for source, values in found.items() if values}

    def _suggested(self, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], float]:
        """Return the share of each word's suggested lists that hold a phrase with the feature's stems."""
        language = get_language(CodingSettings.of(self._project).language or "en")

        def meaning(text: str) -> tuple:
            phrase = read_phrase(plain_text(text), language)
            return phrase.stems, phrase.negated

        suggested: dict[str, dict[tuple, set[tuple]]] = defaultdict(lambda: defaultdict(set))
        rows = Suggestion.objects.filter(concept__project=self._project, concept__listing__listers__gt=0)
        for word, phrase, *own_list in rows.values_list("concept__label", "phrase", "source", "sample").iterator():
            suggested[word][tuple(own_list)].add(meaning(phrase))
        shares = {}
        for word, feature in pairs:
            if lists := suggested.get(word):
                wanted = meaning(self._features[feature].wording)
                shares[word, feature] = sum(wanted in phrases for phrases in lists.values()) / len(lists)
        return shares

    def _verdicts(self) -> dict[tuple[str, str], float]:
        """Leave out the pairs that were asked because few had listed them: that would weigh their count twice."""
        decided = Proposal.objects.filter(project=self._project, state__in=[State.ACCEPTED, State.REJECTED])
        decided = decided.filter(concept__listing__listers__gt=0).exclude(reason=Reason.RARE)
        rows = decided.values_list("concept__label", Coalesce("feature__merged_into__label", "feature__label"), "state")
        return {(word, feature): float(state == State.ACCEPTED) for word, feature, state in rows}


def _of(rows: QuerySet, ids: Collection[int]) -> list:
    return list(rows.in_bulk(ids).values())


@lru_cache(1)
def _adapter() -> TypeAdapter[Findings]:
    return TypeAdapter(Findings)
