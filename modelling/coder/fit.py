"""How well the codebook fits one word's texts. No fit lets a feature say what a text does not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from modelling.coder.clustering import NEVER
from modelling.coder.codebook import Codebook, Known, Labels
from modelling.coder.english_grammar import VERBS, Tag, tag_words, verb_with_object
from modelling.coder.meaning import Meanings
from modelling.coder.similarity import Encoded, PhraseEncoder, relations_differ, translation_similarities, word_gaps
from modelling.coder.text import Phrase, clean, read_phrase, words_of
from norms.labels import label_key
from norms.matrix import ConceptInfo

LEAST_FIT = 0.37  # under which no expectation helps
LEAST_TRANSLATED_FIT = 0.53  # the same for a wording in another language
USUAL_CONFIDENCE = 0.03  # stands in where the model does not know a feature

# Wordings.
UNSAID = 0.25  # taken off if the text has nothing like one of the wording's words
MOST_UNSAID, MOST_UNSAID_OF_A_SIDE = 0.55, 0.32
DROPPED = 0.1  # taken off if the wording has nothing like the text's words
IMPLIED_FIT = 0.88  # of "eggs" with "lays eggs"
# People also list what merely goes with a word. So "eggs" is read as "lays eggs", and "spoon" as "is a spoon", only
# from these confidences up.
GUESSED_VERB, GUESSED_KIND = 0.035, 0.04

# Precedents.
PRECEDENT = -0.1  # a precedent must be nearer than a wording, since there are many more to be near by chance
SAME_WORD = 0.15  # for a precedent of this very word
SAME_WORD_AND_STEMS = 1.0  # more than any expectation can outweigh
POOLING = 0.04  # the temperature at which several texts of one feature add up

# Features within a longer text.
WITHIN = 0.03  # the least confidence
SAID = 0.2  # the most of such a feature that may be unsaid
# What is said of these is said of the word itself: "a red colour", "a storage unit".
_EMPTY = "thing object item unit device structure color colour colors shape size taste flavor smell texture material"
_EMPTY_NOUNS = frozenset(_EMPTY.split())


@dataclass(frozen=True, eq=False)
class WordTexts:
    """One word's distinct texts: who gave each, and how alike they are."""

    concept: ConceptInfo
    encoder: PhraseEncoder
    encoded: Encoded  # commonest first
    incidence: np.ndarray  # 0/1, texts x listers
    meanings: Meanings
    likeness: np.ndarray  # texts x texts
    similarity: np.ndarray  # the same, with NEVER for those that must stay apart

    @cached_property
    def texts(self) -> list[str]:
        return [phrase.text for phrase in self.encoded.phrases]

    @cached_property
    def counts(self) -> np.ndarray:
        return self.incidence.sum(axis=1)


class TextFit:
    """The evidence for each option, which is a label, several, or none for "discard". Texts go by their rows."""

    def __init__(
        self, word: WordTexts, codebook: Codebook, expected: Mapping[str, float], likeliest: Iterable[str]
    ) -> None:
        """The `likeliest` labels are compared with the texts, however far from them they seem."""
        self._word, self._codebook, self._expected = word, codebook, expected
        #: For each option, its fit with each text.
        self.fits: dict[Labels, np.ndarray] = {}
        #: The options that people have given to a text with the same stems.
        self.vouched: set[tuple[int, Labels]] = set()
        #: The option whose very wording a text is.
        self.worded: dict[int, Labels] = {}
        #: The options that a text plainly says in other words, so that no low expectation rules them out.
        self.reworded: list[tuple[int, Labels]] = []
        #: The labels that some of a text's words name.
        self.within: defaultdict[int, dict[str, None]] = defaultdict(dict)
        if wordings := codebook.wordings_near(word.encoded, [*likeliest, *codebook.features_of(word.concept.label)]):
            self._read_wordings(wordings)
        if precedents := codebook.precedents_near(word.encoded):
            self._read_precedents(precedents)

    def _read_wordings(self, known: Known) -> None:
        word, codebook, wordings = self._word, self._codebook, known.encoded
        fits = known.similarity.copy()
        if codebook.is_translated:
            fits = translation_similarities(word.encoded, wordings)
            fits[(fits < LEAST_TRANSLATED_FIT) | word.meanings.apart_from_english(word.encoded, wordings)] = NEVER
        else:
            unsaid, dropped = word_gaps(word.encoded.phrases, wordings.phrases, word.encoder)
            # A door's "front door" does not say that it has doors.
            itself = read_phrase(word.concept.word.lower(), codebook.language).stems
            unsaid[:, [phrase.relation == "has" and phrase.stems == itself for phrase in wordings.phrases]] = 1
            fits -= UNSAID * unsaid + DROPPED * dropped
            # "Colour" and "size" are near "red" and "large", but name no side.
            has_a_side = np.array([bool(phrase.sides) for phrase in wordings.phrases])
            fits[unsaid > np.where(has_a_side, MOST_UNSAID_OF_A_SIDE, MOST_UNSAID)] = NEVER
            if codebook.language.code == "en":
                self._read_english_nouns(wordings, fits)
            fits[word.meanings.apart(word.encoded, wordings, np.where(fits >= LEAST_FIT, fits, 0))] = NEVER
            self._read_narrower_texts(wordings, unsaid <= SAID, fits)
        self._note_wordings(wordings, fits)

    def _note_wordings(self, wordings: Encoded, fits: np.ndarray) -> None:
        word, codebook = self._word, self._codebook
        row_of = {text: row for row, text in enumerate(word.texts)}
        for column, phrase in enumerate(wordings.phrases):
            labels = codebook.labels_worded_as(phrase.text)
            forms = {phrase.text, clean(phrase.text, codebook.language)}
            forms |= {phrase.text.removeprefix("is ")} if len(phrase.text.split()) > 2 else set()
            # A lone "flies" may be what the word does or what it eats, which the model can tell.
            is_ambiguous = " " not in phrase.text and bool(self._expected) and not codebook.style.is_bare
            rows = [] if is_ambiguous else [row_of[form] for form in forms if form in row_of]
            for row in rows:
                if row not in self.worded or word.texts[row] == phrase.text:
                    self.worded[row] = (labels[0],)
            # "Big" is `is_large`, however unexpected.
            if phrase.relation in ("is", "has", "kind", "material") and not codebook.is_translated:
                is_same = word.encoded.stem_keys == wordings.stem_keys[column]
                is_same &= (word.encoded.relations == wordings.relations[column]) & (fits[:, column] >= LEAST_FIT)
                self.reworded += [(row, (labels[0],)) for row in np.flatnonzero(is_same).tolist()]
            if rows or fits[:, column].max() >= LEAST_FIT:
                for label in labels:
                    self._add_fit((label,), fits[:, column])

    def _read_english_nouns(self, wordings: Encoded, fits: np.ndarray) -> None:
        """Leave open the relation of a bare noun, since "eggs" may be laid, eaten or had, and close that of others."""
        texts, language = self._word.encoded.phrases, self._codebook.language
        rows_with = defaultdict(list)
        for row, phrase in enumerate(texts):
            if _is_noun_phrase(phrase):
                rows_with[phrase.stems].append(row)
        nouns = [row for rows in rows_with.values() for row in rows]
        related = [row for row, phrase in enumerate(texts) if _names_another_thing(phrase)]
        vague = [row for row, phrase in enumerate(texts) if not phrase.sides and phrase.forms & _EMPTY_NOUNS]
        for column, wording in enumerate(wordings.phrases):
            confidence = max(map(self.confidence, self._codebook.labels_worded_as(wording.text)))
            if verb_with_object(wording) and confidence >= GUESSED_VERB:
                rows = rows_with.get(wording.stems - {language.stem(wording.content.split()[0])}, [])
                fits[rows, column] = np.maximum(fits[rows, column], IMPLIED_FIT)
            if wording.relation == "kind" and confidence < GUESSED_KIND and self._is_modelled(wording):
                fits[nouns, column] = NEVER
            if wording.relation == "kind":  # what is "on a chair" is no chair
                fits[related, column] = NEVER
            if wording.sides:
                fits[vague, column] = NEVER

    def _is_modelled(self, wording: Phrase) -> bool:
        return any(label in self._expected for label in self._codebook.labels_worded_as(wording.text))

    def _read_narrower_texts(self, wordings: Encoded, said: np.ndarray, fits: np.ndarray) -> None:
        """Note the features that a longer text entails, and rule out those that it only has the words of.

        "Has a wooden handle" entails `has_a_handle`, but not `made_of_wood`.
        """
        differ = relations_differ(self._word.encoded, wordings)
        for row, column in np.argwhere(said).tolist():
            text, wording = self._word.encoded.phrases[row], wordings.phrases[column]
            if len(wording.stems) >= len(text.stems):
                continue
            if self._entails(text, wording):
                labels = [] if differ[row, column] else self._codebook.labels_worded_as(wording.text)
                self.within[row] |= {label: None for label in labels if self.confidence(label) >= WITHIN}
            elif self._codebook.language.code == "en" and wording.stems < text.stems:
                fits[row, column] = NEVER

    def _entails(self, text: Phrase, wording: Phrase) -> bool:
        language = self._codebook.language
        if text.negated or text.weakened or wording.negated or not set(wording.numbers) <= set(text.numbers):
            return False
        if self._word.meanings.voices_differ(text, wording):
            return False
        if language.code != "en":
            return bool(text.relation) and text.relation == wording.relation
        if wording.relation == "kind" and _names_another_thing(text):
            return False
        words = words_of(text.text)
        tags = tag_words(words)
        stems = [language.stem(word) for word in words]
        last = max((place for place, stem in enumerate(stems) if stem in wording.stems), default=None)
        if last is None:
            return False
        if {"like", "than", "when", "if"}.intersection(words[:last]).difference(words_of(wording.text)):
            return False
        # "Has large ears" does not say that the word is large, but "a large animal" does.
        following = next((at for at in range(last + 1, len(tags)) if tags[at] is not Tag.ADJECTIVE), None)
        if following is not None and tags[following] is Tag.NOUN and tags[last] not in VERBS:
            return self._names_the_kind(words[following])
        is_quality = tags[last] is Tag.ADJECTIVE
        return not is_quality or all(tag not in (Tag.NOUN, Tag.PREPOSITION, *VERBS) for tag in tags[:last])

    def _names_the_kind(self, noun: str) -> bool:
        codebook, language = self._codebook, self._codebook.language
        if noun in _EMPTY_NOUNS or noun in words_of(self._word.concept.word):
            return True
        labels = codebook.labels_with_stems(frozenset([language.stem(noun)]))
        kinds = (
            label for label in labels if read_phrase(codebook.features[label].wording, language).relation == "kind"
        )
        return any(self.confidence(label) >= WITHIN for label in kinds)

    def _read_precedents(self, known: Known) -> None:
        word, own = self._word, label_key(self._word.concept.label)
        fits = known.similarity + PRECEDENT
        fits[word.meanings.apart(word.encoded, known.encoded, np.where(fits >= LEAST_FIT, fits, 0))] = NEVER
        same_stems = np.equal.outer(word.encoded.stem_keys, known.encoded.stem_keys) & (fits > NEVER)
        for column in np.flatnonzero(fits.max(axis=0) >= LEAST_FIT).tolist():
            precedents = self._codebook.precedents(known.encoded.phrases[column].text, own)
            for labels, words in Counter(precedents.values()).items():
                is_own = precedents.get(own) == labels
                if not labels and words == 1 and not is_own:
                    continue  # what is beside the point for one word may be right for the next
                is_same = same_stems[:, column]
                # A discard, or a split into several features, says nothing of other texts.
                fit = fits[:, column] if len(labels) == 1 else np.where(is_same, fits[:, column], NEVER)
                self._add_fit(
                    labels, fit + (SAME_WORD + SAME_WORD_AND_STEMS * is_same if is_own else POOLING * np.log(words))
                )
                self.vouched.update((row, labels) for row in np.flatnonzero(is_same).tolist())
                if words > 1:
                    self.reworded += [(row, labels) for row in np.flatnonzero(is_same).tolist()]

    def _add_fit(self, labels: Labels, fit: np.ndarray) -> None:
        """Pool the fit of one more known text with those of the others that have these labels."""
        earlier = self.fits.get(labels, NEVER)
        self.fits[labels] = (POOLING * np.logaddexp(earlier / POOLING, fit / POOLING)).astype(np.float32)

    def confidence(self, label: str) -> float:
        """Return how likely the word is to have a feature, by the norms or else by the model."""
        if label in self._codebook.features_of(self._word.concept.label):
            return 1.0
        return self._expected.get(label, USUAL_CONFIDENCE)


def _names_another_thing(phrase: Phrase) -> bool:
    """Say whether a phrase relates the word to its first noun, as "on a chair" and "goes with a spoon" do."""
    if phrase.relation in ("place", "has", "use", "material"):
        return True
    words = words_of(phrase.text)
    before = takewhile(lambda pair: pair[1] is not Tag.NOUN, zip(words, tag_words(words), strict=True))
    return any(tag in (Tag.PREPOSITION, Tag.TO) and word != "as" for word, tag in before)


def _is_noun_phrase(phrase: Phrase) -> bool:
    tags = tag_words(words_of(phrase.text))
    return tags[-1:] == [Tag.NOUN] and all(
        tag in (Tag.NOUN, Tag.ADJECTIVE) for tag in tags[phrase.text.startswith("the ") :]
    )
