"""A language model's revision of the built-in coder's work on one word: what it is offered, and what it changes."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from modelling.coder.labels import FeatureStyle
from modelling.coder.languages import Language
from modelling.coder.prompts import Candidate, Choice, TextPrompt
from modelling.coder.records import SURE, Group, Part
from modelling.coder.text import clean, read_phrase, words_of
from norms.labels import label_key
from norms.matrix import ConceptInfo, FeatureInfo

LIKELY = 0.5
MOST_CANDIDATES = 10
#: With more types than this, the column holds something else.
MOST_TYPES = 20
#: A longer text is a pasted one, and no feature.
LONGEST_TEXT = 300


class CodingWork(StrEnum):
    """What a language model may take over: the texts of one band of the built-in coder's confidence, or one step."""

    DOUBTFUL = "doubtful"
    LIKELY = "likely"
    SURE = "sure"
    WORDING = "wording"
    TYPING = "typing"


BANDS = (CodingWork.DOUBTFUL, CodingWork.LIKELY, CodingWork.SURE)


class Reading(NamedTuple):
    """What a language model made of one text."""

    prompt: TextPrompt
    band: CodingWork  # as it was when the model was asked, so that later lists take no text away from it
    choices: Sequence[Choice]

    @property
    def rewords(self) -> bool:
        """Whether it only has other words for the new feature that was named after the text."""
        return self.prompt.names_first and len(self.choices) == 1 and isinstance(self.choices[0].feature, str)


class Inventory:
    """The features that the built-in coder was given, and their style."""

    def __init__(self, features: Sequence[FeatureInfo], language: Language) -> None:
        self.features, self.language = features, language
        self.style = FeatureStyle(features, language)
        types = sorted({feature.type for feature in features} - {""})
        self.types = types if len(types) <= MOST_TYPES else []
        self._by_key = {label_key(each.wording): each for each in features}
        self._by_key |= {label_key(each.label): each for each in features}

    def find(self, label: str) -> FeatureInfo | None:
        """Return the feature with this label or wording."""
        return self._by_key.get(label_key(label))


class CodedWord:
    """One word as the built-in coder left it."""

    def __init__(
        self, concept: ConceptInfo, groups: Sequence[Group], answers: Iterable[Sequence[Part]], inventory: Inventory
    ) -> None:
        self.concept, self.groups, self.inventory = concept, groups, inventory
        self.counts: Counter[str] = Counter()
        self.groups_of: dict[str, list[Group]] = {}  # the main one first
        self.probability: dict[str, float] = {}
        self.confirmed: set[str] = set()
        for parts in answers:
            self.counts.update({part.text for part in parts})
            self.confirmed.update(part.text for part in parts if part.confirmed)
            for part in parts:
                if part.group and part.group not in self.groups_of.setdefault(part.text, []):
                    self.groups_of[part.text].append(part.group)
                    self.probability.setdefault(part.text, part.probability)

    @property
    def open_texts(self) -> list[str]:
        """The texts that a language model may be asked about."""
        return [text for text in self.groups_of if text not in self.confirmed and len(text) <= LONGEST_TEXT]

    def band(self, text: str) -> CodingWork:
        probability = self.probability[text]
        return (
            CodingWork.SURE
            if probability >= SURE
            else CodingWork.LIKELY
            if probability >= LIKELY
            else CodingWork.DOUBTFUL
        )

    def names_its_feature(self, text: str) -> bool:
        main = self.groups_of[text][0]
        return main.is_new and main.texts[0] == text

    def is_for(self, text: str, works: Container[CodingWork]) -> bool:
        """Say whether a reply about the text could change anything, if the model does this work."""
        return self.band(text) in works or (CodingWork.WORDING in works and self.names_its_feature(text))

    def prompt(self, text: str, public: Container[str], shareable: Container[str]) -> TextPrompt:
        """Return a prompt that holds only `shareable` texts, and the wordings of `public` labels."""
        own, names_first = self.groups_of[text], self.names_its_feature(text)
        offered = [*(group.feature for group in own), *own[0].alternatives, *(group.feature for group in self.groups)]
        # Of two new features that mean the same, the smaller gives way. Otherwise the two could change places.
        later = set(self.groups[self.groups.index(own[0]) + 1 :] if names_first else ())
        group_of = {group.feature.label: group for group in self.groups if not (group.is_new and group in later)}
        candidates: dict[str, Candidate] = {}
        for feature in offered:
            if feature.label in public:
                candidates.setdefault(feature.wording, Candidate(feature.wording, feature.label))
            elif (group := group_of.get(feature.label)) and (candidate := self._candidate(group, shareable)):
                candidates.setdefault(candidate.wording, candidate)
            if len(candidates) == MOST_CANDIDATES:
                break
        word = f"{self.concept.word} ({self.concept.sense})" if self.concept.sense else self.concept.word
        language, types = self.inventory.language.code, self.inventory.types
        return TextPrompt(word, language, text, list(candidates.values()), types, names_first)

    def _candidate(self, group: Group, shareable: Container[str]) -> Candidate | None:
        """Offer a group by its wording if a shareable text says as much, and otherwise by such a text."""
        language, wording = self.inventory.language, group.feature.wording
        texts = [text for text in group.texts if text in shareable and len(text) <= LONGEST_TEXT]
        if language.personal_words.isdisjoint(words_of(wording)):
            for text in texts:
                if read_phrase(wording, language).stems <= read_phrase(text, language).stems:
                    return Candidate(wording, text=text)
        return next((Candidate(text, text=text) for text in texts if self.groups_of[text][0] is group), None)

    def text_of(self, choice: Choice) -> str:
        """Return the text of a part that the model split off."""
        return clean(choice.quote, self.inventory.language, self.concept.word) or choice.quote

    def group_for(self, candidate: Candidate) -> Group | None:
        """Return the group that a candidate has since become, whatever it is called now."""
        if candidate.label:
            return next((group for group in self.groups if group.feature.label == candidate.label), None)
        own = self.groups_of.get(candidate.text, [])
        same = (group for group in (*own, *self.groups) if group.feature.wording == candidate.wording)
        return next(same, own[0] if own else None)


def readings_of_quotes(word: CodedWord, readings: Mapping[str, Reading]) -> dict[str, Reading]:
    """Return a reading for each part that the model split off a text."""
    return {
        word.text_of(choice): Reading(reading.prompt._replace(names_first=False), reading.band, [choice])
        for reading in readings.values()
        for choice in reading.choices
        if len(reading.choices) > 1
    }


class Revision:
    """A word's codes once a language model has done some kinds of work."""

    def __init__(self, word: CodedWord, readings: Mapping[str, Reading], works: Collection[CodingWork]) -> None:
        self._word, self._works = word, works
        usable = {text: readings[text] for text in word.open_texts if text in readings and readings[text].choices}
        self._readings = {text: each for text, each in usable.items() if each.band in works and not each.rewords}
        self._reworded: dict[Group, FeatureInfo] = {}
        #: By text, the band whose accuracy holds for what the model changed.
        self.changed: dict[str, CodingWork] = {}
        for text, reading in usable.items():
            if CodingWork.WORDING in works and reading.rewords:
                self._reword(text, reading)
        #: By each text that the model coded otherwise, the quotes with their features.
        self._codes = {text: codes for text in self._readings if (codes := self._chosen(text, ()))}
        self.changed |= {text: self._readings[text].band for text in self._codes}

    def features(self, text: str) -> list[FeatureInfo]:
        """Return a text's features, the main one first."""
        if text in self._codes:
            return [feature for _, feature in self._codes[text] if feature]
        return [self._feature_of(group) for group in self._word.groups_of.get(text, [])]

    def groups(self, chances: Mapping[CodingWork, float]) -> dict[str, Group]:
        """Return the groups by label. `chances` says how often the model's changes are right."""
        groups: dict[str, Group] = {}
        for group in self._word.groups:
            staying = tuple(text for text in group.texts if text not in self._codes)
            feature = self._feature_of(group)
            groups.setdefault(feature.label, replace(group, feature=feature, texts=staying))
        # Other groups name these as their rivals.
        for group in self._reworded:
            groups.setdefault(group.feature.label, replace(group, texts=()))
        for text in self._codes:
            count, chance = self._word.counts[text], chances[self.changed[text]]
            for feature in self.features(text):
                group = groups.get(feature.label) or self._empty_group(feature)
                listers = group.listers + count
                groups[feature.label] = replace(
                    group,
                    listers=listers,
                    probability=(group.probability * group.listers + chance * count) / listers,
                    strays=group.strays + (1 - chance) * count,
                    alternatives=group.alternatives or (self._word.groups_of[text][0].feature,),
                )
        return groups

    def parts(self, text: str, groups: Mapping[str, Group]) -> list[Part]:
        """Return a text's parts in the revised `groups`. A text that the model split gives way to its quotes."""
        codes = self._codes.get(text) or [(text, feature) for feature in self.features(text)]
        return [Part(quote, groups[feature.label] if feature else None, False) for quote, feature in codes]

    def _empty_group(self, feature: FeatureInfo) -> Group:
        is_new = self._word.inventory.find(feature.label) is None
        return Group(self._word.concept.label, feature, is_new, (), 0, 0, 0.0, False, ())

    def _feature_of(self, group: Group) -> FeatureInfo:
        return self._reworded.get(group, group.feature)

    def _reword(self, text: str, reading: Reading) -> None:
        group, (choice,) = self._word.groups_of[text][0], reading.choices
        is_as_asked = group.is_new or group.feature.wording == reading.prompt.candidates[0].wording
        feature = self._worded(str(choice.feature), choice.type)
        if is_as_asked and feature.label != group.feature.label and self._word.confirmed.isdisjoint(group.texts):
            self._reworded[group] = feature
            self.changed[text] = CodingWork.WORDING

    def _chosen(self, text: str, followed: tuple[str, ...]) -> list[tuple[str, FeatureInfo | None]]:
        """Return the model's codes for a text, or none where the built-in coder's stand."""
        word, choices = self._word, self._readings[text].choices
        codes: dict[str | None, tuple[str, FeatureInfo | None]] = {}
        for choice in choices:
            feature = self._feature(choice, (*followed, text))
            if choice.feature and feature is None:
                return []
            codes.setdefault(feature.label if feature else None, (word.text_of(choice), feature))
        labels = [self._feature_of(group).label for group in word.groups_of[text]]
        if list(codes) == labels[:1] or set(codes) == set(labels):
            return []
        return list(codes.values()) if len(codes) > 1 else [(text, feature) for _, feature in codes.values()]

    def _feature(self, choice: Choice, followed: tuple[str, ...]) -> FeatureInfo | None:
        if not isinstance(choice.feature, Candidate):
            return self._worded(choice.feature, choice.type) if choice.feature else None
        candidate, group = choice.feature, self._word.group_for(choice.feature)
        if group is None:
            stored = self._word.inventory.find(candidate.label) or FeatureInfo(candidate.label, candidate.wording)
            return stored if candidate.label else None
        # A new feature is what its commonest text says. If that went to another feature, the group is merged.
        first = group.texts[0]
        if group.is_new and first in self._readings and first not in followed:
            moved = [feature for _, feature in self._chosen(first, followed)]
            if len(moved) == 1 and moved[0]:
                return moved[0]
        return self._feature_of(group)

    def _worded(self, wording: str, type: str) -> FeatureInfo:
        inventory = self._word.inventory
        new = inventory.style.untyped(wording)
        same = (group.feature for group in self._word.groups if label_key(group.feature.label) == label_key(new.label))
        if known := next(same, None) or inventory.find(new.label) or inventory.find(wording):
            return known
        return replace(new, type=type) if type and CodingWork.TYPING in self._works else inventory.style.typed([new])[0]
