"""Recognising the codebook's features in one word's texts.

A feature's score for a text adds three things: how well its wordings and precedents fit the text, how likely the word
is to have it, and what the word's similar texts were taken for. The last two only choose among readings of the text.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from modelling.coder.clustering import NEVER
from modelling.coder.codebook import Codebook, Labels
from modelling.coder.fit import LEAST_FIT, USUAL_CONFIDENCE, TextFit, WordTexts
from modelling.coder.similarity import ENGLISH_ENCODER
from modelling.coder.text import Phrase, read_phrase, words_of
from norms.labels import label_key

MATCH = 0.65  # the least score at which a text takes a feature
MOST_EXPECTED = 150
CANDIDATES = 8

# The word.
EXPECTATION = 0.15  # times the log of the model's confidence
LOWEST_CONFIDENCE = 3e-3
#: Outside English the encoder's fit is less to be trusted, and so an expectation may add only this much to it.
MOST_PRIOR_ELSEWHERE, PRIOR_SCALE = 0.09, 0.3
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
BEST_TRANSLATED_FIT = 0.85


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


class Recogniser:
    def __init__(self, word: WordTexts, codebook: Codebook, expected: Mapping[str, float]) -> None:
        self._word, self._codebook, self._expected = word, codebook, expected
        self.likeliest = nlargest(MOST_EXPECTED, expected, key=expected.__getitem__)
        self._fit = TextFit(word, codebook, expected, self.likeliest)

    def recognise(self, decided: Mapping[int, Labels]) -> list[Recognised]:
        """Return what each text may mean. `decided` holds the labels that a person gave to some, by their rows."""
        fit = self._fit
        if not fit.fits:
            return [Recognised([], False, []) for _ in self._word.texts]
        options = sorted(fit.fits)
        fits = np.column_stack([fit.fits[labels] for labels in options])
        scores = self._scores(options, fits, decided)
        result = []
        for row, best in enumerate(np.argsort(-scores, axis=1, kind="stable")[:, :CANDIDATES].tolist()):
            columns = [column for column in best if scores[row, column] > 0]
            own = [options[column] for column in columns]
            chances = self._calibrated(row, own, fits[row, columns], scores[row, columns])
            candidates = list(map(Candidate, own, scores[row, columns].tolist(), chances))
            within = sorted(fit.within[row], key=lambda label: -fit.confidence(label))
            result.append(Recognised(candidates, bool(own) and (row, own[0]) in fit.vouched, within))
        return result

    def _scores(self, options: list[Labels], fits: np.ndarray, decided: Mapping[int, Labels]) -> np.ndarray:
        """Return the score of each text for each option."""
        fit, column_of = self._fit, {labels: column for column, labels in enumerate(options)}
        scores = np.where(fits >= LEAST_FIT, fits + self._priors(options), NEVER)
        for row, labels in (*fit.worded.items(), *fit.reworded):
            scores[row, column_of[labels]] = max(MATCH + TEMPERATURE, scores[row, column_of[labels]])
        scores = self._with_support(scores, {row: column_of.get(labels) for row, labels in decided.items()})
        for row, labels in fit.worded.items():
            # The very wording of a feature means it, however unexpected. Only a precedent may say otherwise.
            rivals = [(row, other) not in fit.vouched and other != labels for other in options]
            least = scores[row, rivals].max(initial=MATCH) + 4 * TEMPERATURE
            scores[row, column_of[labels]] = max(least, scores[row, column_of[labels]])
        self._drop_twins(scores, options)
        return scores

    def _calibrated(self, row: int, options: list[Labels], fits: np.ndarray, scores: np.ndarray) -> list[float]:
        """Return the probability that each of a text's options is right, given best first."""
        if not options:
            return []
        rivals = np.full(len(scores), scores[0])
        rivals[0] = scores[1:].max(initial=NO_RIVAL)
        margins = np.minimum(scores - np.maximum(rivals, NO_RIVAL), WIDEST_MARGIN)
        is_translation = self._codebook.is_translated and not self._fit.vouched
        shortfalls = np.minimum(fits - (BEST_TRANSLATED_FIT if is_translation else 1), 0.1)
        log_odds = RIGHT_FIT * shortfalls + RIGHT_MARGIN * margins + RIGHT_INTERCEPT
        if len(options[0]) == 1 and not any((row, labels) in self._fit.vouched for labels in options):
            log_odds[0] += self._wording_evidence(self._word.encoded.phrases[row], options[0][0])
        chances = expit(log_odds)
        chances[1:] *= (1 - chances[0]) / max(chances[1:].sum(), 1 - chances[0])
        return chances.tolist()

    def _wording_evidence(self, text: Phrase, label: str) -> float:
        """Return the log-odds that a text gains by having all of a wording's words, or loses by a guessed relation."""
        wording = read_phrase(self._codebook.features[label].wording, self._codebook.feature_language)
        adds_a_relation = text.stems < wording.stems or (
            wording.relation in ("use", "place", "kind") and text.stems == wording.stems
        )
        if text.is_bare and adds_a_relation and self._fit.confidence(label) < CONFIDENT:
            others = self._word.encoded.phrases
            if not any(other.stems == wording.stems and other.text != text.text for other in others):
                return RIGHT_GUESS
        return RIGHT_SAME_STEMS if wording.stems == text.stems else 0

    def _drop_twins(self, scores: np.ndarray, options: Sequence[Labels]) -> None:
        """Of features that differ only in an article or a plural, give all texts to the one that fits best."""
        language, twins = self._codebook.feature_language, defaultdict(list)
        for column, labels in enumerate(options):
            if len(labels) == 1 and scores[:, column].max() >= MATCH:
                phrase = read_phrase(self._codebook.features[labels[0]].wording, language)
                words = [language.stem(word) for word in words_of(phrase.text) if word not in language.articles]
                twins[phrase.relation, *words].append(column)
        vouched = {labels for _, labels in self._fit.vouched}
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
                gain = EXPECTATION * np.log(max(self._fit.confidence(label), LOWEST_CONFIDENCE) / USUAL_CONFIDENCE)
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


def _shares(scores: np.ndarray) -> np.ndarray:
    """Return each option's share of a text. What a row lacks of 1 is the share of "none of them"."""
    with_none = np.column_stack([scores, np.full(len(scores), MATCH, dtype=scores.dtype)])
    return softmax(with_none / TEMPERATURE, axis=1)[:, :-1]
