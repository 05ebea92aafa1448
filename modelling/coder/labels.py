"""A new feature's label, wording and type, in the style of the features that a project has."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from modelling.coder.english_grammar import Tag, usual_tag
from modelling.coder.english_words import is_adjective, is_noun, third_person, verb_forms, verb_of
from modelling.coder.feature_types import FeatureTypes, Vectors
from modelling.coder.languages import Language
from modelling.coder.text import clean, plain_text, usual_casing, with_case
from norms.labels import MAX_LABEL_LENGTH, wording_of
from norms.matrix import FeatureInfo

_MCRAE_LABEL = re.compile(r"(?:(?:in)?beh_-|an?|used|made|found|worn)_")
_BEHAVIOUR = re.compile(r"(?P<prefix>(?:in)?beh_-_|does )(?P<verb>[a-z]+)")
_LIGHT_VERBS = frozenset(["lives", "tastes"])  # function words to the coder, but behaviours in CSLB
_OBJECT_OPENINGS = frozenset(["a", "an", "the", "its", "their", "you", "your", "things"])
_SHARE_OF_MCRAE_LABELS = 0.1
_MANY_BEHAVIOURS = 10
#: With fewer features than this, that none has a relation or an accent may be chance.
_FEATURES_TO_SHOW_A_HABIT = 30


class FeatureStyle:
    """Names features as McRae does (`a_bird`, `beh_-_flies`), as CSLB does (`does fly`), or in plain words."""

    def __init__(self, features: Sequence[FeatureInfo], language: Language, vectors: Vectors | None = None) -> None:
        """`vectors` is a sentence encoder. It makes the types better, and the web process does without."""
        self._features, self._language, self._vectors = features, language, vectors
        labels = [feature.label for feature in features]
        spaced = sum(" " in label for label in labels)
        self._underscores = sum("_" in label and " " not in label for label in labels) > spaced
        marked = sum(bool(_MCRAE_LABEL.match(label)) for label in labels)
        self._mcrae = self._underscores and marked >= _SHARE_OF_MCRAE_LABELS * len(labels)
        self._openings = {label.replace("_", " ").partition(" ")[0] for label in labels}
        verbs = Counter(match.groups() for label in labels if (match := _BEHAVIOUR.match(label)))
        self._verbs = {language.stem(verb): (prefix, verb) for (prefix, verb), _ in reversed(verbs.most_common())}
        self._cslb = any(label.startswith("does ") and not label.startswith("does not") for label in labels)
        uses = Counter(re.findall(r"\bused (to|for)\b", "\n".join(feature.wording for feature in features)))
        self._gerunds = uses["for"] > 3 * uses["to"]

        shows_habits = len(labels) >= _FEATURES_TO_SHOW_A_HABIT
        single_words = sum(" " not in feature.wording for feature in features)
        #: Whether the project's features are bare words, such as `fur`, rather than phrases with a relation.
        self.is_bare = shows_habits and 2 * single_words > len(labels)
        self._is_plain = shows_habits and all(label.isascii() and label == label.lower() for label in labels)

    def feature(self, text: str) -> FeatureInfo:
        """Return the feature that a phrase names, with its type unless that is in doubt."""
        return self.typed([self.untyped(text)])[0]

    def untyped(self, text: str) -> FeatureInfo:
        label = self._label(text)
        wording = wording_of(label) if self._language.code == "en" else label.replace("_", " ")
        return FeatureInfo(_without_accents(label.lower()) if self._is_plain and self.is_bare else label, wording)

    def typed(self, features: Sequence[FeatureInfo]) -> list[FeatureInfo]:
        types = self._types.types_of(features)
        return [replace(feature, type=kind) for feature, kind in zip(features, types, strict=True)]

    @cached_property
    def _types(self) -> FeatureTypes:
        return FeatureTypes(self._features, self._language, self._vectors)

    def _label(self, text: str) -> str:
        language = self._language
        words = with_case(clean(text, language) or plain_text(text), usual_casing([text], language)).split()
        if words and language.code == "en" and not self.is_bare:
            words = self._english(words)
        return ("_" if self._underscores else " ").join(words)[:MAX_LABEL_LENGTH]

    def _english(self, words: list[str]) -> list[str]:
        words = [_article(word, following) for word, following in zip(words, [*words[1:], ""], strict=True)]
        if len(words) == 1 and is_adjective(words[0]):
            return ["is", *words]
        if words[0] == "for" and len(words) > 1:
            words = ["used", *words]
        if behaviour := self._behaviour(words):
            return behaviour
        # McRae leaves "is" out wherever wording_of puts it back, and the other styles keep it.
        bare = words[1:] if words[0] == "is" and len(words) > 1 else words
        if self._gerunds and bare[:2] == ["used", "to"] and bare[2:] and (verb := verb_forms(bare[2])):
            bare = ["used", "for", verb.gerund, *bare[3:]]
        if wording_of("_".join(bare)) == " ".join(["is", *bare]):
            return bare if self._mcrae else ["is", *bare]
        return words

    def _behaviour(self, words: list[str]) -> list[str] | None:
        modal = words[0] in ("can", "does") and len(words) > 1 and words[1] not in self._language.negations
        verb, *rest = words[1:] if modal else words
        if (verb in self._openings and not modal) or verb in self._language.function_words - _LIGHT_VERBS:
            return None
        known = self._verbs.get(self._language.stem(verb))
        if known and (modal or verb.endswith("s")):
            return ["".join(known), *rest]
        lemma = verb if modal else verb_of(verb)
        # "Spreads butter" has a verb, but "stripes" and "wings of steel" have none.
        has_object = bool(rest) and rest[0] not in self._language.function_words - _OBJECT_OPENINGS
        # A lone "howls" may be a noun, and is marked as a behaviour only in a project that has many.
        is_verb = not is_noun(lemma) or (len(self._verbs) >= _MANY_BEHAVIOURS and usual_tag(verb) is Tag.VERB)
        if not lemma or not (modal or has_object or is_verb):
            return None
        if self._mcrae:
            behaviour = third_person(lemma)
            return [behaviour if behaviour in self._openings else f"beh_-_{behaviour}", *rest]
        return ["does", lemma, *rest] if self._cslb else None


def _article(word: str, following: str) -> str:
    """Cleaning may leave "a" before a vowel, as in "a very old car". Words in h and u go either way."""
    if word not in ("a", "an") or not following[:1].isalpha() or following[0].lower() in "hu":
        return word
    return "an" if following[0].lower() in "aeio" else "a"


def _without_accents(label: str) -> str:
    plain = "".join(letter for letter in unicodedata.normalize("NFD", label) if not unicodedata.combining(letter))
    return plain if plain.isascii() else label
