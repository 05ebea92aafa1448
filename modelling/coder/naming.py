"""Wording the new feature of a cluster as a whole phrase, so that all words with that feature share it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from modelling.coder.codebook import Codebook
from modelling.coder.english_grammar import Tag, tag_words, usual_tag, voice_of
from modelling.coder.english_words import dictionary, verb_forms
from modelling.coder.meaning import Meanings
from modelling.coder.similarity import PhraseEncoder
from modelling.coder.text import Phrase, opening_in, read_phrase, with_case, words_of
from norms.labels import label_key
from norms.matrix import FeatureInfo

#: The least cosine at which a bare noun takes the relation of one of the word's features: if the codebook's similar
#: nouns have that relation too, and if the codebook is too small to tell.
ANALOGY, CLOSE_ANALOGY = 0.42, 0.62
#: Under this confidence, a word does not borrow a feature's wording from other words' lists.
UNLIKELY = 0.002
#: The least cosine with the word at which a noun is read as its kind or its part. People also list what goes with it.
NEAR_KIND, NEAR_PART = 0.4, 0.28
# Model-written: nouns that people seldom list in another relation. "Food", "tree" and "leaves" are often associates.
_KINDS = """accessory amphibian animal appliance beverage bird canine carnivore container creature dessert device
    emotion feline fruit garment herbivore insect instrument machine mammal occupation omnivore pest pet predator
    primate profession reptile rodent shellfish snack spice structure tool toy utensil vegetable vehicle weapon"""
_PARTS = """antennae antlers beak blade blades brakes buttons claws collar doors drawers engine engines fangs feathers
    fins fur gills handle handlebars handles hinges hooves horns laces lid mane pages paws pedals peel petals pockets
    propeller roof rooms scales seeds shell shelves sleeves snout spots stem strings stripes tail tentacles thorns
    trigger trunk tusks walls wheels whiskers windows wings zipper"""
_RELATION_OF = dict.fromkeys(_KINDS.split(), ("is", NEAR_KIND)) | dict.fromkeys(_PARTS.split(), ("has", NEAR_PART))
_OPENINGS = {"has": "has", "material": "made of", "place": "found in"}  # the relations that a bare noun may take


class FeatureNamer:
    """Names the new features of all the words that are coded together."""

    def __init__(self, counts: Mapping[str, int], codebook: Codebook, encoder: PhraseEncoder) -> None:
        """`counts` holds the listers of every text, over all those words."""
        self._counts, self._codebook, self._encoder = counts, codebook, encoder
        self._language = codebook.language
        self._made: dict[str, FeatureInfo] = {}
        self._phrases: defaultdict[frozenset[str], list[Phrase]] = defaultdict(list)  # commonest first
        for text in sorted(counts, key=lambda text: (-counts[text], len(text), text)):
            phrase = read_phrase(text, self._language)
            self._phrases[phrase.stems].append(phrase)

    def for_word(
        self, word: str, likely: Sequence[FeatureInfo], expected: Mapping[str, float], meanings: Meanings
    ) -> Callable[[Mapping[str, int]], Iterator[FeatureInfo]]:
        """Return a function from a cluster, as texts with their listers, to its best feature and then to others.

        `likely` are features that the word has or should have. `expected` holds the model's confidences, if any.
        """
        completer = _Completer(word, [] if self._codebook.is_translated else likely, self._codebook, self._encoder)

        def options(members: Mapping[str, int]) -> Iterator[FeatureInfo]:
            own = self._usual_phrases(members)
            # Where the model knows the feature, recognition has already weighed this reading.
            if (obvious := self._obvious(word, own, completer)) and obvious.label not in expected:
                yield obvious
            for phrase in self._fuller_forms(own):
                if not meanings.conflict(own[0], phrase):
                    feature = self._named(phrase.text, completer)
                    if phrase in own or expected.get(feature.label, 1) >= UNLIKELY:
                        yield feature
            # "Ears" is a part if someone wrote "has large ears".
            phrases = [read_phrase(text, self._language) for text in members]
            is_part = any(one.text.startswith("has ") and one.text.endswith(f" {own[0].text}") for one in phrases)
            if is_part and own[0].is_bare and own[0].text.endswith("s") and not self._codebook.style.is_bare:
                yield self._named(f"has {own[0].text}", completer)
            for text in (own[0].text, *members):
                yield self._named(text, completer)

        return options

    def _obvious(self, word: str, own: list[Phrase], completer: "_Completer") -> FeatureInfo | None:
        """Return "is a weapon" for a gun's "weapon", and "has a long trunk" for an elephant's "a long trunk"."""
        if self._language.code != "en" or self._codebook.style.is_bare:
            return None
        *modifiers, noun = words = words_of(re.sub("^(a|an|the) ", "", own[0].text))
        only_nouns = all(phrase.is_bare or phrase.text.startswith(("a ", "an ", "the ")) for phrase in own)
        if noun not in _RELATION_OF or not only_nouns or any(usual_tag(one) is not Tag.ADJECTIVE for one in modifiers):
            return None
        verb, least = _RELATION_OF[noun]
        of_word, of_noun = self._encoder.vectors([word, noun])
        if word.endswith(noun) or of_word @ of_noun < least:
            return None
        needs_article = verb == "is" or not (noun.endswith(("s", "ae")) or noun == "fur")
        return self._named(" ".join([verb, *["a"] * needs_article, *words]), completer)

    def _usual_phrases(self, members: Mapping[str, int]) -> list[Phrase]:
        """Return those with the stems that the cluster's listers, and those of other words, use most."""
        phrases = [read_phrase(text, self._language) for text in members]
        by_stems: Counter[frozenset[str]] = Counter()
        for phrase in phrases:
            by_stems[phrase.stems] += members[phrase.text]

        def merit(stems: frozenset[str]) -> float:
            everywhere = sum(self._counts[phrase.text] for phrase in self._phrases[stems])
            return by_stems[stems] * everywhere**0.5 / len(stems)

        stems = max(by_stems, key=merit)
        return [phrase for phrase in phrases if phrase.stems == stems]

    def _fuller_forms(self, own: list[Phrase]) -> list[Phrase]:
        """Return the phrases with the same stems that name their relation: "has fur" rather than "fur"."""
        everywhere = self._phrases[own[0].stems]
        if self._codebook.style.is_bare:
            return [phrase for phrase in everywhere if phrase.is_bare][:1]
        if relation := next((phrase.relation for phrase in own if phrase.relation), None):
            return [phrase for phrase in everywhere if phrase.relation == relation]
        if not own[0].is_bare:
            return [phrase for phrase in own if not phrase.is_bare]
        fuller = [phrase for phrase in everywhere if phrase.relation and phrase.content == own[0].content]
        if self._language.code == "en":
            # That a dog "is a pet" does not make a leash one, so only a part is borrowed from another word's lists.
            return [phrase for phrase in fuller if phrase.text.startswith("has ")]
        return fuller or [phrase for phrase in everywhere if phrase.is_bare]

    def _named(self, text: str, completer: "_Completer") -> FeatureInfo:
        style = self._codebook.style
        feature = style.untyped(with_case(text if style.is_bare else completer.whole(text), self._encoder.casing))
        key = label_key(feature.label)
        return self._codebook.feature_with_key(key) or self._made.setdefault(key, feature)


class _Completer:
    """Gives a fragment such as "cockpit" or "in homes" the relation that it leaves unsaid."""

    def __init__(self, word: str, likely: Sequence[FeatureInfo], codebook: Codebook, encoder: PhraseEncoder) -> None:
        self._own_stems = read_phrase(word.lower(), encoder.language).stems
        self._codebook, self._encoder, self._language = codebook, encoder, encoder.language
        phrases = [read_phrase(feature.wording.lower(), self._language) for feature in likely]
        actions = sum(usual_tag(word) is Tag.VERB for phrase in phrases for word in phrase.text.split()[:1])
        uses = sum(phrase.relation == "use" or phrase.text.startswith(("is used", "is worn")) for phrase in phrases)
        self._is_used = uses >= max(actions, 1)
        self._acts = actions >= 5
        self._models = [phrase for phrase in phrases if phrase.relation in _OPENINGS and len(phrase.stems) == 1]
        self._vectors = encoder.vectors([phrase.content for phrase in self._models]) if self._models else None

    def whole(self, text: str) -> str:
        phrase = read_phrase(text, self._language)
        if self._language.code == "en":
            return self._english(phrase)
        model = self._analogy(text) if phrase.is_bare and len(phrase.stems) == 1 else None
        return " ".join([*opening_in(model.text.split(), self._language.relations)[:1], text]) if model else text

    def _analogy(self, noun: str) -> Phrase | None:
        """Return the word's feature that is most like a noun, if one is like enough: "has wings" for "cockpit"."""
        if self._vectors is None or self._language.stem(noun) in self._own_stems:
            return None
        vector = self._encoder.vectors([noun])[0]
        cosines = self._vectors @ vector
        if cosines.max() < ANALOGY:
            return None
        # "Horse" is near "hooves" without being a part, which the codebook's other nouns show.
        relation = self._codebook.usual_relation(vector)
        least = CLOSE_ANALOGY if relation is None else ANALOGY
        agreeing = (row for row in np.argsort(-cosines) if relation in (None, self._models[row].relation))
        return next((self._models[row] for row in agreeing if cosines[row] >= least), None)

    def _english(self, phrase: Phrase) -> str:
        text, words = phrase.text, words_of(phrase.text)
        tags = tag_words(words)
        head = next((place for place, tag in enumerate(tags) if tag is not Tag.QUALIFIER), 0)
        first, verb = tags[head], verb_forms(words[head])
        if first in (Tag.BE, Tag.HAVE, Tag.MODAL, Tag.SUBJECT) or words[0] in ("a", "an", "for"):
            return text
        if first is Tag.TO:
            return f"used {text}" if self._is_used else f"means {text}"
        if first is Tag.PREPOSITION:
            opening = {"in": "found", "on": "found", "at": "found", "from": "comes"}.get(words[0], "is")
            return " ".join(["has", *words[1:]]) if words[0] == "with" else f"{opening} {text}"
        if first is Tag.RELATIVE or (first is Tag.PARTICIPLE and tags[head + 1 : head + 2] != [Tag.NOUN]):
            return f"is {text}"
        if first is Tag.VERB and verb and words[head] == verb.base and not head:
            if self._is_used and words[0] != "live":
                return " ".join(["used for", verb.gerund, *words[1:]])
            return " ".join([verb.third_person, *words[1:]]) if words[1:] else f"can {text}"
        if first is Tag.VERB or voice_of(text)[0] or (phrase.relation and phrase.relation != "place"):
            return text
        if any(tag in (Tag.BE, Tag.HAVE, Tag.MODAL, Tag.VERB) for tag in tags[1:]) and len(words) > 2:
            return text  # a sentence with a subject of its own
        if first is Tag.ADJECTIVE and tags[head + 1 : head + 2] in ([], [Tag.PREPOSITION], [Tag.TO]):
            return f"is {text}"
        if tags[-1] in (Tag.ADJECTIVE, Tag.PARTICIPLE) and (len(words) == 2 or first is Tag.ADJECTIVE):
            return f"is {text}"  # "medium sized"
        if first is Tag.GERUND and verb and (self._is_used or self._acts):
            return f"used for {text}" if self._is_used else " ".join(["can", verb.base, *words[head + 1 :]])
        return self._noun_phrase(words, tags)

    def _noun_phrase(self, words: list[str], tags: list[Tag]) -> str:
        words = words[1:] if words[0] == "the" and len(words) > 1 else words
        text = " ".join(words)
        if words[0] == "no" or words[0][0].isdigit():
            return f"has {text}" if len(words) > 1 else f"is associated with {text}"
        if tags[0] is Tag.QUALIFIER:
            return f"is {text}"
        model = self._analogy(words[-1]) if Tag.PREPOSITION not in tags else None
        if model is None:
            return f"is associated with {text}"
        is_countable = words[-1] not in dictionary().get(words[-1], {}).get("noun", [words[-1]])
        needs_article = is_countable and model.relation != "material"
        return " ".join([_OPENINGS[model.relation], *["a"] * needs_article, text])
