"""Features that probably say the same, within a project or between two sets of norms.

Each duplicate fakes a distinguishing feature: `a_predator` for the wolf, and `is_predatory` for the fox.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from modelling.coder.codebook import readings
from modelling.coder.languages import Language
from modelling.coder.meaning import Meanings
from modelling.coder.similarity import Encoded, PhraseEncoder, encoder_for, relations_differ, similarities, word_gaps
from modelling.coder.text import Phrase, usual_casing, words_of
from norms.matrix import FeatureInfo
from norms.progress import Progress, silent

LIKELY_DUPLICATE = 0.75
NEAREST = 5
FEATURES_AT_A_TIME = 256
# A pair's score starts from how alike the two wordings are word by word.
OTHER_RELATION = 0.25  # taken off for "has fur" and "used for fur"
WHOLE_PHRASE = 0.3  # times how unlike they are as a whole


class Duplicate(NamedTuple):
    one: FeatureInfo
    other: FeatureInfo
    score: float  # from 0 to 1, for ranking: it is no probability


def likely_duplicates(
    features: Sequence[FeatureInfo],
    language: Language,
    word_features: Mapping[str, Collection[str]] | None = None,
    progress: Progress = silent,
) -> list[Duplicate]:
    """Return pairs of a project's features, likeliest first.

    `word_features` says which labels each concept has. People who gave both to one concept have told them apart.
    Of a pair, `one` is the feature of more words, and so the one to keep.
    """
    holders = defaultdict(set)
    for concept, labels in (word_features or {}).items():
        for label in labels:
            holders[label].add(concept)
    found: dict[tuple[str, str], Duplicate] = {}
    for pair in _best_first(features, features, language, progress):
        one, other = sorted(pair[:2], key=lambda feature: (-len(holders[feature.label]), feature.label))
        if one.label != other.label and holders[one.label].isdisjoint(holders[other.label]):
            found.setdefault((one.label, other.label), Duplicate(one, other, pair.score))
    return list(found.values())


def align_features(
    features: Sequence[FeatureInfo], others: Sequence[FeatureInfo], language: Language, progress: Progress = silent
) -> list[Duplicate]:
    """Pair each of one set's features with the likeliest of another set's, if any. The likeliest pairs come first."""
    found: dict[str, Duplicate] = {}
    for pair in _best_first(features, others, language, progress):
        found.setdefault(pair.one.label, pair)
    return list(found.values())


def _best_first(
    features: Sequence[FeatureInfo], others: Sequence[FeatureInfo], language: Language, progress: Progress
) -> list[Duplicate]:
    own, theirs = ([(text, one) for one in some for text in readings(one.wording)] for some in (features, others))
    if not own or not theirs:
        return []
    casing = {} if language.code == "en" else usual_casing([one.wording for one in (*features, *others)], language)
    encoder = PhraseEncoder(language, encoder_for(language), casing)
    texts = list(dict.fromkeys(text for text, _ in own + theirs))
    encoder.prepare(texts, progress)
    columns, meanings = encoder([text for text, _ in theirs]), Meanings(encoder, texts)
    found = []
    for start in range(0, len(own), FEATURES_AT_A_TIME):
        progress("Comparing features", start, len(own))
        rows = encoder([text for text, _ in own[start : start + FEATURES_AT_A_TIME]])
        for row, column, score in _alike(rows, columns, encoder):
            if not meanings.conflict(rows.phrases[row], columns.phrases[column]):
                found.append(Duplicate(own[start + row][1], theirs[column][1], score))
    return sorted(found, key=lambda pair: (-pair.score, pair.one.label, pair.other.label))


def _alike(rows: Encoded, columns: Encoded, encoder: PhraseEncoder) -> Iterator[tuple[int, int, float]]:
    similarity = similarities(rows, columns, encoder.weights)
    nearest = np.argpartition(-similarity, min(NEAREST, similarity.shape[1] - 1))[:, : NEAREST + 1]
    wanted = np.unique(nearest)
    near = columns.take(wanted)
    unshared = np.maximum(
        word_gaps(rows.phrases, near.phrases, encoder)[0], word_gaps(near.phrases, rows.phrases, encoder)[0].T
    )
    scores = 1 - unshared - OTHER_RELATION * relations_differ(rows, near) - WHOLE_PHRASE * (1 - similarity[:, wanted])
    for row in range(len(nearest)):
        for place in np.searchsorted(wanted, nearest[row]):
            score = float(scores[row, place]) - _difference_in_form(
                rows.phrases[row], near.phrases[place], encoder.language
            )
            if score >= LIKELY_DUPLICATE:
                yield row, int(wanted[place]), min(score, 1.0)


def _difference_in_form(one: Phrase, other: Phrase, language: Language) -> float:
    """Return what to take off for "used by children" and "used on children", or for a word that only one has."""
    small_words = language.function_words - language.articles - {"is"}
    frames = [[word for word in words_of(phrase.text) if word in small_words] for phrase in (one, other)]
    is_same_relation = bool(one.relation) and one.relation == other.relation
    other_frame = (frames[0] != frames[1]) * OTHER_RELATION * (0.5 if is_same_relation else 1)
    return other_frame + OTHER_RELATION * (len(one.stems) != len(other.stems))
