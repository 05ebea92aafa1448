"""Recognising the codebook's features in one word's texts.

A feature's score for a text adds three things: how well its wordings and precedents fit the text, how likely the word
is to have it, and what the word's similar texts were taken for. The last two only choose among readings of the text.
No score lets a feature say what the text does not.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from modelling.coder.clustering import NEVER
from modelling.coder.codebook import Codebook, Known, Labels
from modelling.coder.english_grammar import VERBS, Tag, tag_words, verb_with_object
from modelling.coder.meaning import Meanings
from modelling.coder.similarity import (
    ENGLISH_ENCODER,
    Encoded,
    PhraseEncoder,
    relations_differ,
    translation_similarities,
    word_gaps,
)
from modelling.coder.text import Phrase, clean, read_phrase, words_of
from norms.labels import label_key
from norms.matrix import ConceptInfo

MATCH = 0.65  # the least score at which a text takes a feature
LEAST_FIT = 0.37  # under which no expectation helps
MOST_EXPECTED = 150
#: Outside English the encoder's fit is less to be trusted, and so an expectation may add only this much to it.
MOST_PRIOR_ELSEWHERE, PRIOR_SCALE = 0.09, 0.3

# The fit.
UNSAID = 0.25  # taken off if the text has nothing like one of the wording's words
MOST_UNSAID, MOST_UNSAID_OF_A_SIDE = 0.55, 0.32
IMPLIED_FIT = 0.88  # of "eggs" with "lays eggs"
# People also list what merely goes with a word. So "eggs" is read as "lays eggs", and "spoon" as "is a spoon", only
# from these confidences up.
GUESSED_VERB, GUESSED_KIND = 0.035, 0.04
DROPPED = 0.1  # taken off if the wording has nothing like the text's words
LEAST_TRANSLATED_FIT, BEST_TRANSLATED_FIT = 0.53, 0.85  # for a wording in another language
PRECEDENT = -0.1  # a precedent must be nearer than a wording, since there are many more to be near by chance
SAME_WORD = 0.15  # for a precedent of this very word
POOLING = 0.04  # the temperature at which several texts of one feature add up

# The word.
EXPECTATION = 0.15  # times the log of the model's confidence
USUAL_CONFIDENCE, LOWEST_CONFIDENCE = 0.03, 3e-3
RESEMBLANCE = 0.15  # times the cosine with the nearest word that has the feature, where the model does not know it
USUAL_RESEMBLANCE = 0.5
COMMON_FEATURE = 0.01  # for each doubling of the words that have it, likewise
OWN_FEATURE = 0.15  # the norms already give the word this feature

# The word's other texts.
SUPPORT = 0.07
SUPPORT_FROM = 0.25
TEMPERATURE = 0.06  # at which a text shares its support among its options

# The log-odds that an option is right, from its fit and its lead over the next.
RIGHT_FIT, RIGHT_MARGIN, RIGHT_INTERCEPT = 6, 5.5, 0.3
RIGHT_SAME_STEMS, RIGHT_GUESS = 1.5, -1
CONFIDENT = 0.2  # from here up, a relation that the model expects is no guess
NO_RIVAL, WIDEST_MARGIN = 0.5, 0.5

# Features within a longer text.
WITHIN = 0.03  # the least confidence
SAID = 0.2  # the most of such a feature that may be unsaid
HABIT = 0.3  # the least share of words that have a broad feature beside a narrow one
# What is said of these is said of the word itself: "a red colour", "a storage unit".
_EMPTY = "thing object item unit device structure color colour colors shape size taste flavor smell texture material"
_EMPTY_NOUNS = frozenset(_EMPTY.split())


class Candidate(NamedTuple):
    labels: Labels  # none for "discard", and several if a lab coded the text so
    score: float
    probability: float  # that a careful coder would choose it


class Recognised(NamedTuple):
    """What the codebook makes of one text."""

    candidates: list[Candidate]  # best first
    has_precedent: bool  # people have given the best one to a text with the same stems
    within: list[str]  # labels that some of the text's words name, likeliest first

    @property
    def best(self) -> Candidate | None:
        return next((one for one in self.candidates[:1] if one.score >= MATCH), None)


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


class Recogniser:
    def __init__(self, word: WordTexts, codebook: Codebook, expected: Mapping[str, float]) -> None:
        self._word, self._codebook, self._expected = word, codebook, expected
        self.likeliest = nlargest(MOST_EXPECTED, expected, key=expected.__getitem__)
        self._fits: defaultdict[Labels, list[np.ndarray]] = defaultdict(list)  # a column of fits for each known text
        self._vouched: set[tuple[int, Labels]] = set()
        self._worded: dict[int, Labels] = {}
        self._reworded: list[tuple[int, Labels]] = []
        self._within: defaultdict[int, dict[str, None]] = defaultdict(dict)

    def recognise(self, decided: Mapping[int, Labels]) -> list[Recognised]:
        """Return what each text may mean. `decided` holds the labels that a person gave to some, by their rows."""
        word, codebook = self._word, self._codebook
        expected = [*self.likeliest, *codebook.features_of(word.concept.label)]
        if wordings := codebook.wordings_near(word.encoded, expected):
            self._read_wordings(wordings)
        if precedents := codebook.precedents_near(word.encoded):
            self._read_precedents(precedents)
        if not self._fits:
            return [Recognised([], False, []) for _ in word.texts]

        options = sorted(self._fits)
        column_of = {labels: column for column, labels in enumerate(options)}
        fits = np.column_stack([_pooled(self._fits[labels]) for labels in options])
        scores = np.where(fits >= LEAST_FIT, fits + self._priors(options), NEVER)
        for row, labels in (*self._worded.items(), *self._reworded):
            scores[row, column_of[labels]] = max(MATCH + TEMPERATURE, scores[row, column_of[labels]])
        scores = self._with_support(scores, {row: column_of.get(labels) for row, labels in decided.items()})
        for row, labels in self._worded.items():
            # The very wording of a feature means it, however unexpected. Only a precedent may say otherwise.
            rivals = [(row, other) not in self._vouched and other != labels for other in options]
            least = scores[row, rivals].max(initial=MATCH) + 4 * TEMPERATURE
            scores[row, column_of[labels]] = max(least, scores[row, column_of[labels]])
        self._drop_twins(scores, options)

        result = []
        for row, columns in enumerate(np.argsort(-scores, axis=1, kind="stable")[:, :8].tolist()):
            columns = [column for column in columns if scores[row, column] > 0]
            chances = self._calibrated(row, [options[at] for at in columns], fits[row, columns], scores[row, columns])
            found = list(map(Candidate, [options[at] for at in columns], scores[row, columns].tolist(), chances))
            within = sorted(self._within[row], key=lambda label: -self._confidence(label))
            result.append(Recognised(found, bool(found) and (row, found[0].labels) in self._vouched, within))
        return result

    def _calibrated(self, row: int, options: list[Labels], fits: np.ndarray, scores: np.ndarray) -> list[float]:
        """Return the probability that each of a text's options is right, given best first."""
        if not options:
            return []
        rivals = np.full(len(scores), scores[0])
        rivals[0] = scores[1:].max(initial=NO_RIVAL)
        margins = np.minimum(scores - np.maximum(rivals, NO_RIVAL), WIDEST_MARGIN)
        is_translation = self._codebook.is_translated and not self._vouched
        shortfalls = np.minimum(fits - (BEST_TRANSLATED_FIT if is_translation else 1), 0.1)
        log_odds = RIGHT_FIT * shortfalls + RIGHT_MARGIN * margins + RIGHT_INTERCEPT
        if len(options[0]) == 1 and not any((row, labels) in self._vouched for labels in options):
            log_odds[0] += self._wording_evidence(self._word.encoded.phrases[row], options[0][0])
        chances = expit(log_odds)
        chances[1:] *= (1 - chances[0]) / max(chances[1:].sum(), 1 - chances[0])
        return chances.tolist()

    def _wording_evidence(self, text: Phrase, label: str) -> float:
        """Return the log-odds that a text gains by having all of a wording's words, or loses by a guessed relation."""
        wording = read_phrase(self._codebook.features[label].wording, self._codebook.feature_language)
        adds_a_verb = text.stems < wording.stems or (
            wording.relation in ("use", "place") and text.stems == wording.stems
        )
        if text.is_bare and adds_a_verb and self._confidence(label) < CONFIDENT:
            others = self._word.encoded.phrases
            if not any(other.stems == wording.stems and other.text != text.text for other in others):
                return RIGHT_GUESS
        return RIGHT_SAME_STEMS if wording.stems == text.stems else 0

    def _read_wordings(self, known: Known) -> None:
        word, codebook, wordings = self._word, self._codebook, known.encoded
        fits = known.similarity.copy()
        if codebook.is_translated:
            fits = translation_similarities(word.encoded, wordings)
            fits[(fits < LEAST_TRANSLATED_FIT) | word.meanings.apart_from_english(word.encoded, wordings)] = NEVER
        else:
            unsaid, dropped = word_gaps(word.encoded.phrases, wordings.phrases, word.encoder)
            fits -= UNSAID * unsaid + DROPPED * dropped
            # "Colour" and "size" are near "red" and "large", but name no side.
            has_a_side = np.array([bool(phrase.sides) for phrase in wordings.phrases])
            fits[unsaid > np.where(has_a_side, MOST_UNSAID_OF_A_SIDE, MOST_UNSAID)] = NEVER
            if codebook.language.code == "en":
                self._read_bare_nouns(wordings, fits)
            fits[word.meanings.apart(word.encoded, wordings, np.where(fits >= LEAST_FIT, fits, 0))] = NEVER
            self._read_narrower_texts(wordings, unsaid <= SAID, fits)
        row_of = {text: row for row, text in enumerate(word.texts)}
        for column, phrase in enumerate(wordings.phrases):
            labels = codebook.labels_worded_as(phrase.text)
            forms = {phrase.text, clean(phrase.text, codebook.language)}
            forms |= {phrase.text.removeprefix("is ")} if len(phrase.text.split()) > 2 else set()
            # A lone "flies" may be what the word does or what it eats, which the model can tell.
            is_ambiguous = " " not in phrase.text and bool(self._expected) and not codebook.style.is_bare
            rows = [] if is_ambiguous else [row_of[form] for form in forms if form in row_of]
            for row in rows:
                if row not in self._worded or word.texts[row] == phrase.text:
                    self._worded[row] = (labels[0],)
            # "Big" is `is_large`, however unexpected.
            if phrase.relation in ("is", "has", "kind", "material") and not codebook.is_translated:
                is_same = word.encoded.stem_keys == wordings.stem_keys[column]
                is_same &= (word.encoded.relations == wordings.relations[column]) & (fits[:, column] >= LEAST_FIT)
                self._reworded += [(row, (labels[0],)) for row in np.flatnonzero(is_same).tolist()]
            if rows or fits[:, column].max() >= LEAST_FIT:
                for label in labels:
                    self._fits[label,].append(fits[:, column])

    def _read_bare_nouns(self, wordings: Encoded, fits: np.ndarray) -> None:
        """Let the word's expectations choose the relation of a bare noun: "eggs" may be laid, eaten or had."""
        texts, language = self._word.encoded.phrases, self._codebook.language
        rows_with = defaultdict(list)
        for row, phrase in enumerate(texts):
            if _is_noun_phrase(phrase):
                rows_with[phrase.stems].append(row)
        nouns = [row for rows in rows_with.values() for row in rows]
        related = [row for row, phrase in enumerate(texts) if phrase.relation in ("place", "has", "use", "material")]
        for column, wording in enumerate(wordings.phrases):
            confidence = max(map(self._confidence, self._codebook.labels_worded_as(wording.text)))
            if verb_with_object(wording) and confidence >= GUESSED_VERB:
                rows = rows_with.get(wording.stems - {language.stem(wording.content.split()[0])}, [])
                fits[rows, column] = np.maximum(fits[rows, column], IMPLIED_FIT)
            if wording.relation == "kind" and confidence < GUESSED_KIND and self._is_modelled(wording):
                fits[nouns, column] = NEVER
            if wording.relation == "kind":  # what is "on a chair" is no chair
                fits[related, column] = NEVER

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
                self._within[row] |= {label: None for label in labels if self._confidence(label) >= WITHIN}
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
        return any(self._confidence(label) >= WITHIN for label in kinds)

    def _confidence(self, label: str) -> float:
        if label in self._codebook.features_of(self._word.concept.label):
            return 1.0
        return self._expected.get(label, USUAL_CONFIDENCE)

    def _read_precedents(self, known: Known) -> None:
        word, own = self._word, label_key(self._word.concept.label)
        fits = known.similarity + PRECEDENT
        fits[word.meanings.apart(word.encoded, known.encoded, np.where(fits >= LEAST_FIT, fits, 0))] = NEVER
        same_stems = np.equal.outer(word.encoded.stem_keys, known.encoded.stem_keys) & (fits > NEVER)
        for column in np.flatnonzero(fits.max(axis=0) >= LEAST_FIT).tolist():
            precedents = self._codebook.precedents(known.encoded.phrases[column].text, own)
            discards = sum(not labels for labels in precedents.values())
            for other, labels in precedents.items():
                if not labels and other != own and discards == 1:
                    continue  # what is beside the point for one word may be right for the next
                # A discard, or a split into several features, says nothing of other texts.
                fit = fits[:, column] if len(labels) == 1 else np.where(same_stems[:, column], fits[:, column], NEVER)
                self._fits[labels].append(fit + SAME_WORD * (other == own) * (1 + same_stems[:, column]))
                self._vouched.update((row, labels) for row in np.flatnonzero(same_stems[:, column]).tolist())

    def _drop_twins(self, scores: np.ndarray, options: Sequence[Labels]) -> None:
        """Of features that differ only in an article or a plural, give all texts to the one that fits best."""
        language, twins = self._codebook.feature_language, defaultdict(list)
        for column, labels in enumerate(options):
            if len(labels) == 1 and scores[:, column].max() >= MATCH:
                phrase = read_phrase(self._codebook.features[labels[0]].wording, language)
                words = [language.stem(word) for word in words_of(phrase.text) if word not in language.articles]
                twins[phrase.relation, *words].append(column)
        vouched = {labels for _, labels in self._vouched}
        for columns in twins.values():
            best = scores[:, columns].max(axis=1)
            matched = best >= MATCH
            winner = columns[np.argmax(self._word.counts[matched] @ scores[matched][:, columns].clip(0))]
            if len(columns) > 1 and vouched.isdisjoint(options[column] for column in columns):
                scores[:, columns] = NEVER
                scores[:, winner] = best

    def _priors(self, options: Sequence[Labels]) -> np.ndarray:
        """Return what each option gains or loses by how likely the word is to have its main feature."""
        codebook, concept = self._codebook, self._word.concept
        own = codebook.features_of(concept.label)
        unknown = [labels[0] for labels in options if labels and labels[0] not in self._expected]
        words = [label_key(concept.label), *sorted({word for label in unknown for word in codebook.holders(label)})]
        vectors = self._word.encoder.vectors(words)
        cosines = dict(zip(words, (vectors @ vectors[0]).tolist(), strict=True))

        def prior(label: str) -> float:
            if label in self._expected:
                gain = EXPECTATION * np.log(max(self._confidence(label), LOWEST_CONFIDENCE) / USUAL_CONFIDENCE)
                return gain if codebook.model == ENGLISH_ENCODER else MOST_PRIOR_ELSEWHERE * np.tanh(gain / PRIOR_SCALE)
            nearest = max(map(cosines.__getitem__, codebook.holders(label)), default=USUAL_RESEMBLANCE)
            commonness = COMMON_FEATURE * np.log2(max(codebook.word_count(label), 1))
            return RESEMBLANCE * (nearest - USUAL_RESEMBLANCE) + commonness + OWN_FEATURE * (label in own)

        return np.array([prior(labels[0]) if labels else 0 for labels in options], dtype=np.float32)

    def _with_support(self, scores: np.ndarray, decided: Mapping[int, int | None]) -> np.ndarray:
        """Let each text lean towards the features of the word's texts that are like it."""
        nearness = np.clip((self._word.similarity - SUPPORT_FROM) / (1 - SUPPORT_FROM), 0, 1)
        nearness *= np.sqrt(self._word.counts)
        np.fill_diagonal(nearness, 0)
        supported = scores
        for _ in range(2):
            probabilities = _shares(supported)
            for row, column in decided.items():
                probabilities[row] = np.arange(scores.shape[1]) == column
            supported = scores + SUPPORT * np.log1p(5 * nearness @ probabilities)
        return supported


def _pooled(columns: list[np.ndarray]) -> np.ndarray:
    if len(columns) == 1:
        return columns[0]
    return POOLING * np.logaddexp.reduce(np.array(columns) / POOLING, axis=0)


def _shares(scores: np.ndarray) -> np.ndarray:
    """Return each option's share of a text. What a row lacks of 1 is the share of "none of them"."""
    with_none = np.column_stack([scores, np.full(len(scores), MATCH, dtype=scores.dtype)])
    return softmax(with_none / TEMPERATURE, axis=1)[:, :-1]


def _is_noun_phrase(phrase: Phrase) -> bool:
    tags = tag_words(words_of(phrase.text))
    return tags[-1:] == [Tag.NOUN] and all(
        tag in (Tag.NOUN, Tag.ADJECTIVE) for tag in tags[phrase.text.startswith("the ") :]
    )
