"""Compares a language model with the built-in coder, text by text, on what people have decided."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from statistics import mean
from typing import NamedTuple

from scipy.special import bdtrc

from modelling.coder.feature_types import FeatureTypes
from modelling.coder.prompts import Candidate
from modelling.coder.revision import BANDS, CodedWord, CodingWork, Inventory, Reading, Revision
from modelling.coder.text import read_phrase
from norms.matrix import FeatureInfo
from norms.measures.fitness.estimates import Estimate, share_of

TEXTS_A_BAND = 100
#: A band with so many blind judgements is tried on those alone.
ENOUGH_BLIND = 50
#: The chance of calling a model better that is not: one side of a 95% interval.
SIGNIFICANCE = 0.025


class Decision(NamedTuple):
    features: Sequence[FeatureInfo]  # none for a discard
    #: A blind judgement names one feature, and did not see the proposal. A confirmed text has all its features.
    is_blind: bool


class Case(NamedTuple):
    """One text or feature, with whether each coder had it right."""

    built_in: bool
    model: bool
    is_changed: bool
    is_usable: bool = True
    is_blind: bool = False
    #: The built-in coder's confidence, where people chose which texts to decide.
    probability: float | None = None


class Comparison(NamedTuple):
    """The result for one kind of work. Where a reply was of no use, the model has the built-in coder's code."""

    work: CodingWork
    cases: int
    blind: int
    unusable: int
    changed: int
    built_in_right: int
    mended: int  # only the model was right
    spoiled: int  # only the built-in coder was
    is_better: bool

    @property
    def built_in(self) -> Estimate | None:
        return share_of(self.built_in_right, self.cases)

    @property
    def model(self) -> Estimate | None:
        return share_of(self.built_in_right + self.mended - self.spoiled, self.cases)

    @property
    def chance_of_a_right_change(self) -> float:
        return (self.mended + 1) / (self.changed + 2)


class TrialWord:
    """A word that the built-in coder coded without seeing people's decisions on it, and those decisions."""

    def __init__(
        self, word: CodedWord, decisions: Mapping[str, Decision], coded: Mapping[str, Sequence[FeatureInfo]]
    ) -> None:
        """`coded` has the features that the word's other texts now have, which show what a new group means."""
        self.word, self.decisions = word, decisions
        self._coded = {**coded, **{text: decision.features for text, decision in decisions.items()}}

    def cases(self, text: str, reading: Reading) -> Iterator[tuple[CodingWork, Case]]:
        word, decision, band = self.word, self.decisions[text], self.word.band(text)
        readings = {text: reading._replace(band=band)}
        before, after = (Revision(word, readings, works).features(text) for works in ([], [band]))
        rights = self._is_right(before, decision), self._is_right(after, decision)
        probability = None if decision.is_blind else word.probability[text]
        yield band, Case(*rights, before != after, bool(reading.choices), decision.is_blind, probability)
        if rights[0] and word.names_its_feature(text):
            reworded = Revision(word, readings, [CodingWork.WORDING]).features(text)
            rights = self._is_worded_so(before[0], decision), self._is_worded_so(reworded[0], decision)
            yield CodingWork.WORDING, Case(*rights, before != reworded, bool(reading.choices), decision.is_blind)

    def _is_right(self, features: Sequence[FeatureInfo], decision: Decision) -> bool:
        right = {feature.label for feature in decision.features}
        meant = [self._meaning(feature, decision) for feature in features]
        return not right.isdisjoint(meant[:2]) if decision.is_blind and right else set(meant) == right

    def _meaning(self, feature: FeatureInfo, decision: Decision) -> str | None:
        """Return people's label for a proposed feature. A new one is judged by the texts in it, not by its name."""
        if feature.label in self._meanings:
            return self._meanings[feature.label]
        if self._is_known(feature):
            return feature.label
        # The model took the text out into a feature of its own. That is right if people's has no group here.
        lacking = (each.label for each in decision.features if not self._is_known(each))
        return next((label for label in lacking if label not in self._meanings.values()), None)

    @cached_property
    def _meanings(self) -> dict[str, str | None]:
        """By each new group's label, the new feature that most of its texts have, if no larger group has that."""
        meanings: dict[str, str | None] = {}
        for group in (group for group in self.word.groups if group.is_new):
            votes: Counter[FeatureInfo] = Counter()
            for text in group.texts:
                for feature in sorted(self._coded.get(text, ()), key=self._is_known)[:1]:
                    votes[feature] += self.word.counts[text]
            usual = max(votes, key=votes.__getitem__, default=None)
            is_home = usual and not self._is_known(usual) and usual.label not in meanings.values()
            meanings[group.feature.label] = usual.label if usual and is_home else None
        return meanings

    def _is_known(self, feature: FeatureInfo) -> bool:
        is_recognised = any(group.feature.label == feature.label and not group.is_new for group in self.word.groups)
        return is_recognised or self.word.inventory.find(feature.label) is not None

    def _is_worded_so(self, feature: FeatureInfo, decision: Decision) -> bool:
        own, *right = (
            read_phrase(each.wording, self.word.inventory.language) for each in (feature, *decision.features)
        )
        return any((own.relation, own.stems) == (each.relation, each.stems) for each in right)


def lasting_draw(*names: str) -> bytes:
    """Return a random order that never changes, so that a second trial is neither a second chance nor a second bill."""
    return hashlib.sha256("\n".join(names).encode()).digest()


def draw_texts(words: Iterable[TrialWord], a_band: int) -> list[tuple[TrialWord, str]]:
    """Return up to so many decided texts of each band, those that were judged blind first."""
    by_band = defaultdict(list)
    for each in words:
        for text in each.decisions.keys() & set(each.word.open_texts):
            by_band[each.word.band(text)].append((each, text))
    drawn = []
    for band in BANDS:
        texts = sorted(by_band[band], key=lambda one: lasting_draw(one[0].word.concept.label, one[1]))
        blind = [(each, text) for each, text in texts if each.decisions[text].is_blind]
        others = [(each, text) for each, text in texts if not each.decisions[text].is_blind]
        drawn += (blind if len(blind) >= ENOUGH_BLIND else blind + others)[:a_band]
    return drawn


def compare_coders(read: Sequence[tuple[TrialWord, str, Reading]], typed_by_people: Container[str]) -> list[Comparison]:
    """Return a result for each kind of work that the texts bear on. `typed_by_people` holds labels."""
    cases = defaultdict(list)
    for word, text, reading in read:
        for work, case in word.cases(text, reading):
            cases[work].append(case)
    if read:
        cases[CodingWork.TYPING] = typing_cases([each for *_, each in read], read[0][0].word.inventory, typed_by_people)
    return [comparison(work, cases[work]) for work in CodingWork if cases[work]]


def comparison(work: CodingWork, cases: Collection[Case]) -> Comparison:
    """Count the cases, and test by the exact sign test (McNemar's) whether the model mends more than it spoils."""
    mended = sum(case.model and not case.built_in for case in cases)
    spoiled = sum(case.built_in and not case.model for case in cases)
    return Comparison(
        work,
        cases=len(cases),
        blind=sum(case.is_blind for case in cases),
        unusable=sum(not case.is_usable for case in cases),
        changed=sum(case.is_changed for case in cases),
        built_in_right=sum(case.built_in for case in cases),
        mended=mended,
        spoiled=spoiled,
        is_better=bool(mended and bdtrc(mended - 1, mended + spoiled, _share_to_beat(cases)) <= SIGNIFICANCE),
    )


def _share_to_beat(cases: Collection[Case]) -> float:
    """Return the share of mended among mended and spoiled at which the model only breaks even.

    That is a half in a random sample. But people who correct errors and leave right codes unconfirmed give the model
    more to mend and less to spoil than it will meet. So the cases are weighted to the built-in coder's own confidence.
    """
    found = mean(case.built_in for case in cases)
    expected = mean(case.built_in if case.probability is None else case.probability for case in cases)
    if expected <= found:
        return 0.5
    return (1 - found) * expected / ((1 - found) * expected + found * (1 - expected))


def typing_cases(readings: Iterable[Reading], inventory: Inventory, typed_by_people: Container[str]) -> list[Case]:
    """Compare on the features of the norms that the model chose. It was not shown their types."""
    given: dict[FeatureInfo, str] = {}
    for reading in readings:
        for choice in reading.choices if reading.prompt.types else ():
            label = choice.feature.label if isinstance(choice.feature, Candidate) else ""
            if label in typed_by_people and (feature := inventory.find(label)) and feature.type:
                given.setdefault(feature, choice.type)
    others = [feature for feature in inventory.features if feature not in given]
    guesses = FeatureTypes(others, inventory.language).types_of(list(given)) if given else []
    return [
        Case(guess == feature.type, (kind or guess) == feature.type, kind not in ("", guess), bool(kind))
        for (feature, kind), guess in zip(given.items(), guesses, strict=True)
    ]
