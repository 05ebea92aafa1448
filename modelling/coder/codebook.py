"""What a project knows before it codes a word: its features, the words that have them, and its earlier codes.

A codebook is made once and then added to. Coding a word asks it a bounded number of questions, so that the work does
not grow with the project.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, combinations, islice, pairwise, product
from typing import NamedTuple

import numpy as np

from modelling.coder.labels import FeatureStyle
from modelling.coder.language_detection import detect_language
from modelling.coder.languages import Language, get_language
from modelling.coder.records import ConfirmedCode
from modelling.coder.similarity import (
    TRANSLATION_WEIGHTS,
    Encoded,
    PhraseEncoder,
    Weights,
    encoder_for,
    similarities,
)
from modelling.coder.text import clean, plain_text, read_phrase, usual_casing, words_of
from norms.labels import label_key, split_label
from norms.matrix import FeatureInfo
from norms.progress import Progress, silent

FEATURES_TO_TELL_A_LANGUAGE = 30
FEATURES_TO_TELL_A_RELATION = 100
PRECEDENTS_TO_TELL_NOVELTY = 200
GROWTH_TO_LEARN_AGAIN = 1.2
MOST_READINGS = 8
#: Every answer is compared with so many wordings and so many precedents, those of the most words first. The others are
#: found by their stems, or because the model expects them.
MOST_SEARCHED = 12_000
NEAREST = 24
#: Of the words that have a feature or gave a precedent, so many stand for them all.
MOST_WORDS_COMPARED = 24

Labels = tuple[str, ...]


class Known(NamedTuple):
    """Texts with a known meaning, and how alike a word's texts are to them."""

    encoded: Encoded
    similarity: np.ndarray  # the word's texts x the known ones


class _Index:
    """Finds the texts that are nearest to others."""

    def __init__(self, encoder: PhraseEncoder) -> None:
        self.encoder = encoder
        self._with_stems: defaultdict[frozenset[str], list[str]] = defaultdict(list)
        self._rows: dict[str, int] = {}
        self.searched: Encoded | None = None

    def add(self, texts: Sequence[str], progress: Progress) -> None:
        for text in texts:
            self._with_stems[read_phrase(text, self.encoder.language).stems].append(text)
        if searched := texts[: MOST_SEARCHED - len(self._rows)]:
            self.encoder.prepare(searched, progress)
            encoded = self.encoder(searched)
            self.searched = self.searched.joined(encoded) if self.searched else encoded
            self._rows |= {text: row for row, text in enumerate(searched, start=len(self._rows))}

    def with_stems(self, stems: frozenset[str]) -> list[str]:
        return self._with_stems.get(stems, [])[:NEAREST]

    def near(self, texts: Encoded, weights: Weights, wanted: Iterable[str]) -> Known | None:
        """Return the nearest to each of `texts`, those with the same stems, and the `wanted` ones."""
        if self.searched is None:
            return None
        similarity = similarities(texts, self.searched, weights)
        count = min(NEAREST, similarity.shape[1])
        rows = set(np.argpartition(-similarity, count - 1)[:, :count].ravel().tolist())
        wanted = {*wanted, *chain.from_iterable(self.with_stems(phrase.stems) for phrase in texts.phrases)}
        rows.update(self._rows[text] for text in wanted if text in self._rows)
        encoded = self.searched.take(sorted(rows))
        if others := sorted(wanted - self._rows.keys()):
            encoded = encoded.joined(self.encoder(others))
        return Known(encoded, similarities(texts, encoded, weights))


class Codebook:
    def __init__(
        self,
        language: Language,
        features: Sequence[FeatureInfo] = (),
        word_features: Mapping[str, Collection[str]] | None = None,
        precedents: Sequence[ConfirmedCode] = (),
        progress: Progress = silent,
    ) -> None:
        """`language` is that of the answers. `word_features` says which labels each concept has in the norms.

        `precedents` are codes that people gave, to any word. They are evidence, where a word's own confirmed codes
        are decisions. Of two precedents for one word and text, the later stands.
        """
        self.language = language
        self.features: dict[str, FeatureInfo] = {}
        self.words: set[str] = set()  # all that occur in the wordings
        self.pairs: set[tuple[str, str]] = set()  # the stems that stand side by side in them
        self._labels_worded_as: defaultdict[str, list[str]] = defaultdict(list)
        self._by_key: dict[str, FeatureInfo] = {}
        self._word_features: defaultdict[str, set[str]] = defaultdict(set)
        self._holders: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._precedents: defaultdict[str, dict[str, Labels]] = defaultdict(dict)  # by text, then word
        self._learnt_size = 0

        features = _with_those_of(precedents, features, {})
        wordings = [feature.wording for feature in features]
        self.feature_language = _language_of(wordings, language)
        self.model = encoder_for(language, self.feature_language)
        self.casing = usual_casing([code.text for code in precedents], language)
        self._wordings = _Index(self.encoder(usual_casing(wordings, self.feature_language), self.feature_language))
        self._coded_texts = _Index(self.encoder(self.casing))
        self.add(features, word_features, precedents, progress)

    def add(
        self,
        features: Sequence[FeatureInfo] = (),
        word_features: Mapping[str, Collection[str]] | None = None,
        precedents: Sequence[ConfirmedCode] = (),
        progress: Progress = silent,
    ) -> None:
        """Take in more, at a cost that depends only on what is added. A rename or a merge needs a new codebook."""
        for concept, labels in (word_features or {}).items():
            self._word_features[label_key(concept)].update(labels)
            for label in labels:
                self._holders[label][label_key(concept)] = None
        new_texts: Counter[str] = Counter()
        for code in precedents:
            word = split_label(code.concept)[0]
            if text := clean(code.text, self.language, word):
                if text not in self._precedents or text in new_texts:
                    new_texts[text] += 1
                self._precedents[text][label_key(code.concept)] = tuple(code.features)
            for label in code.features:
                self._holders[label][label_key(code.concept)] = None
        self._coded_texts.add(sorted(new_texts, key=lambda text: (-new_texts[text], text)), progress)
        self._add_features(_with_those_of(precedents, features, self.features), progress)
        # What is learnt from the whole codebook is learnt again only once that has grown by a good part.
        size = len(self.features) + len(self._precedents) + len(self._word_features)
        if size > GROWTH_TO_LEARN_AGAIN * self._learnt_size:
            self._learnt_size = size
            for name in ("style", "habits", "novelty", "_one_word_features"):
                self.__dict__.pop(name, None)

    def _add_features(self, features: Sequence[FeatureInfo], progress: Progress) -> None:
        new_wordings = []
        for feature in sorted(features, key=lambda feature: (-self.word_count(feature.label), feature.label)):
            self.features[feature.label] = feature
            self._by_key.setdefault(label_key(feature.label), feature)
            for text in readings(feature.wording) or readings(feature.label):
                if text not in self._labels_worded_as:
                    new_wordings.append(text)
                self._labels_worded_as[text].append(feature.label)
                self.words.update(words_of(text))
                self.pairs.update(pairwise(map(self.language.stem, words_of(text))))
        self._wordings.add(new_wordings, progress)

    def encoder(self, casing: Mapping[str, str], language: Language | None = None) -> PhraseEncoder:
        """Return an encoder for answers whose words are usually typed as in `casing`."""
        language = language or self.language
        return PhraseEncoder(language, self.model, {} if language.code == "en" else casing)

    @property
    def is_translated(self) -> bool:
        """Whether the features are worded in another language than the answers."""
        return self.feature_language is not self.language

    @cached_property
    def style(self) -> FeatureStyle:
        return FeatureStyle(list(self.features.values()), self.language, self._wordings.encoder.vectors)

    def is_wording(self, text: str) -> bool:
        return text in self._labels_worded_as

    def feature_with_key(self, key: str) -> FeatureInfo | None:
        return self._by_key.get(key)

    def labels_worded_as(self, text: str) -> list[str]:
        return self._labels_worded_as.get(text, [])

    def labels_with_stems(self, stems: frozenset[str]) -> list[str]:
        return [label for text in self._wordings.with_stems(stems) for label in self._labels_worded_as[text]]

    def features_of(self, concept: str) -> Collection[str]:
        """Return the labels that the norms give a concept."""
        return self._word_features.get(label_key(concept), ())

    def word_count(self, label: str) -> int:
        return len(self._holders.get(label, ()))

    def holders(self, label: str) -> list[str]:
        """Return some of the words that have a feature, in the norms or by a precedent."""
        return list(islice(self._holders.get(label, ()), MOST_WORDS_COMPARED))

    def precedents(self, text: str, concept: str) -> dict[str, Labels]:
        """Return the labels that a text was given for some words, among them `concept` if it has any."""
        by_word, own = self._precedents.get(text, {}), label_key(concept)
        some = {word: by_word[word] for word in islice(reversed(by_word), MOST_WORDS_COMPARED)}
        return some | ({own: by_word[own]} if own in by_word else {})

    def wordings_near(self, texts: Encoded, expected: Iterable[str]) -> Known | None:
        """Return the wordings that are near the texts or within them, and those of the `expected` labels."""
        wanted = [
            text for label in expected if label in self.features for text in readings(self.features[label].wording)
        ]
        for phrase in texts.phrases:
            wanted += [text for stems in _subsets(phrase.stems) for text in self._wordings.with_stems(stems)]
        weights = TRANSLATION_WEIGHTS if self.is_translated else self._wordings.encoder.weights
        return self._wordings.near(texts, weights, wanted)

    def usual_relation(self, noun: np.ndarray) -> str | None:
        """Return the relation of most one-word features near a noun's vector: "" if none, None if too few tell."""
        relations, vectors = self._one_word_features
        if len(relations) < FEATURES_TO_TELL_A_RELATION:
            return None
        relation, votes = Counter(relations[row] for row in np.argsort(-(vectors @ noun))[:5]).most_common(1)[0]
        return relation if votes >= 3 else ""

    @cached_property
    def _one_word_features(self) -> tuple[list[str], np.ndarray]:
        if (searched := self._wordings.searched) is None:
            return [], np.zeros(0)
        rows = [row for row, phrase in enumerate(searched.phrases) if len(phrase.stems) == 1]
        return [searched.phrases[row].relation for row in rows], searched.contents[rows]

    def precedents_near(self, texts: Encoded) -> Known | None:
        return self._coded_texts.near(texts, self._coded_texts.encoder.weights, ())

    @cached_property
    def novelty(self) -> float:
        """The share of a new word's answers that need a new feature: the precedents' Good–Turing estimate."""
        given = [labels[0] for by_word in self._precedents.values() for labels in by_word.values() if labels]
        if len(given) < PRECEDENTS_TO_TELL_NOVELTY:
            return 1.0
        return sum(self.word_count(label) == 1 for label in given) / len(given)

    @cached_property
    def habits(self) -> dict[str, float]:
        """By relation, how often a word with a narrow feature also has the broad one within it.

        In McRae's norms, most words with `has_a_wooden_handle` also have `has_a_handle`.
        """
        both: Counter[str] = Counter()
        narrow: Counter[str] = Counter()
        for labels in self._word_features.values():
            for label in labels & self.features.keys():
                if broader := self.broader(self.features[label].wording):
                    relation = self._phrase_relation(label)
                    narrow[relation] += 1
                    both[relation] += not labels.isdisjoint(broader)
        # Three imagined words without the habit keep a few chance cases from making one.
        return {relation: both[relation] / (count + 3) for relation, count in narrow.items()}

    def broader(self, wording: str) -> list[str]:
        """Return the labels with the wording's relation and only some of its stems."""
        phrase = read_phrase(wording, self.feature_language)
        if phrase.negated or phrase.weakened:
            return []
        subsets = _subsets(phrase.stems)
        if self.feature_language.code == "en":
            # Handle bars are bars, and cutting paper is cutting.
            head = phrase.content.split()[0 if phrase.relation in ("", "use", "does") else -1]
            subsets = [stems for stems in subsets if self.feature_language.stem(head) in stems]
        labels = (label for stems in subsets for label in self.labels_with_stems(stems))
        return [label for label in labels if self._phrase_relation(label) == phrase.relation]

    def _phrase_relation(self, label: str) -> str:
        return read_phrase(self.features[label].wording, self.feature_language).relation


def readings(wording: str) -> list[str]:
    """Return a wording in plain text, once for each alternative: "is big / large" is "is big" and "is large"."""
    choices = [word.split("/") for word in wording.replace(" / ", "/").split()]
    texts = (plain_text(" ".join(words)) for words in islice(product(*choices), MOST_READINGS))
    return [text for text in dict.fromkeys(texts) if text]


def _subsets(stems: frozenset[str]) -> list[frozenset[str]]:
    """Return each one and each two of the stems, short of all of them."""
    ordered = sorted(stems)[:12]
    return [frozenset(some) for size in (1, 2) if size < len(stems) for some in combinations(ordered, size)]


def _with_those_of(
    precedents: Sequence[ConfirmedCode], features: Sequence[FeatureInfo], known: Collection[str]
) -> list[FeatureInfo]:
    """Return the features that are not yet known, with one for each label that only a precedent has."""
    named = {label: FeatureInfo.from_label(label) for code in precedents for label in code.features}
    return [one for label, one in (named | {one.label: one for one in features}).items() if label not in known]


def _language_of(wordings: Sequence[str], language: Language) -> Language:
    """Labs often code answers in their own language as English features."""
    if language.code == "en" or len(wordings) < FEATURES_TO_TELL_A_LANGUAGE:
        return language
    return get_language("en") if detect_language(wordings) == "en" else language
