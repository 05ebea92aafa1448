"""Phrases that match none of a model's features, and the chance that people would list each."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from modelling.coder.clustering import clusters_at, merge_order
from modelling.coder.text import Phrase
from modelling.predictors.suggestions.evidence import fit_logistic
from modelling.predictors.suggestions.phrases import WordPhrases

#: Groups of phrases that are at least this similar are one new feature.
CUT = 0.8
CLOSE_FROM = 0.5

#: The weights that hold until known concepts with suggestions teach better ones.
PRIOR = {
    "constant": -2.2,
    "log_lists": 0.6,
    "log_share": 0.4,
    "closeness": 0.5,
    "early": 1.0,
    "log_stems": -1.3,
    "nearest_feature": -0.3,
    "has": 0.3,
    "use": 0.5,
    "log_other_words": -0.6,
}
#: Each source has its own weights for being among a phrase's sources, and for the share of its lists.
SOURCE_SIGNALS = 2
PRIOR_DEVIATION, SOURCE_PRIOR_DEVIATION = 1.0, 0.7


class Candidates(NamedTuple):
    """One word's unmatched phrases, in groups that have the same content stems. The tables have a row a group."""

    #: Each group's commonest wording, and its rows among the word's phrases.
    phrases: list[Phrase]
    rows: list[list[int]]
    signals: np.ndarray
    source_signals: dict[str, np.ndarray]


def stems_key(phrase: Phrase) -> int:
    """Return a checksum, so that a model file can count a source's phrases without holding them."""
    return zlib.crc32(" ".join(sorted(phrase.stems)).encode())


def find_candidates(word: WordPhrases, existing: np.ndarray) -> Candidates:
    """Group a word's unmatched phrases. `existing` masks the features that count as known."""
    has = word.all_places > 0
    lists = has.sum(axis=1)
    matched = {word.phrases[row].stems for row in np.flatnonzero((word.matches & existing).any(axis=1))}
    by_stems = defaultdict(list)
    for row in np.argsort(-lists, kind="stable").tolist():
        if word.phrases[row].stems not in matched:
            by_stems[word.phrases[row].stems].append(row)
    groups = list(by_stems.values())
    first = np.array([rows[0] for rows in groups], dtype=np.intp)
    phrases = [word.phrases[row] for row in first]
    members = np.zeros((len(groups), len(word.phrases)), dtype=np.float32)
    for group, rows in enumerate(groups):
        members[group, rows] = 1

    counts = (members @ has > 0).sum(axis=1)
    closeness = np.maximum(word.to_phrases[first] - CLOSE_FROM, 0) / (1 - CLOSE_FROM)
    earliness = has / np.maximum(word.all_places, 1)
    signals = np.column_stack(
        [
            np.ones(len(groups)),
            np.log(counts),
            np.log(counts / has.shape[1]),
            np.mean([closeness[:, rows].max(axis=1) for rows in has.T], axis=0),
            np.minimum(members @ earliness, 1).sum(axis=1) / counts,
            np.log([max(len(phrase.stems), 1) for phrase in phrases]),
            (word.to_features[first] * existing).max(axis=1, initial=0),
            [phrase.relation == "has" for phrase in phrases],
            [phrase.relation == "use" for phrase in phrases],
        ]
    )
    shares = {source: (members @ (places > 0) > 0).mean(axis=1) for source, places in word.places.items()}
    return Candidates(phrases, groups, signals, {name: np.column_stack([one > 0, one]) for name, one in shares.items()})


def count_words(words: Sequence[Sequence[Phrase]]) -> Counter[int]:
    return Counter(key for phrases in words for key in {stems_key(phrase) for phrase in phrases})


def fit_weights(
    words: Sequence[Candidates], true: Sequence[np.ndarray], sources: Sequence[str], word_counts: Mapping[int, int]
) -> np.ndarray:
    prior = prior_weights(sources)
    if not words:
        return prior
    # A known concept has been counted among the words of its own phrases, which a new word has not.
    other_words = {key: count - 1 for key, count in word_counts.items()}
    deviations = np.where(np.arange(len(prior)) < len(PRIOR), PRIOR_DEVIATION, SOURCE_PRIOR_DEVIATION)
    return fit_logistic(
        np.vstack([_inputs(word, sources, other_words) for word in words]), np.concatenate(true), 0, prior, deviations
    )


def prior_weights(sources: Sequence[str]) -> np.ndarray:
    return np.array([*PRIOR.values(), *[0] * (SOURCE_SIGNALS * len(sources))], dtype=np.float32)


def best_first(
    word: WordPhrases,
    candidates: Candidates,
    weights: np.ndarray,
    sources: Sequence[str],
    word_counts: Mapping[int, int],
) -> list[tuple[Phrase, float, tuple[str, ...]]]:
    """Return each cluster's likeliest phrase, that phrase's chance, and the cluster's sources."""
    if not candidates.phrases:
        return []
    chances = expit(_inputs(candidates, sources, word_counts) @ weights)
    first = [rows[0] for rows in candidates.rows]
    has = word.all_places > 0
    incidence = np.array([has[rows].any(axis=0) for rows in candidates.rows], dtype=np.float32)
    found = []
    for cluster in clusters_at(merge_order(word.to_phrases[np.ix_(first, first)], incidence), len(first), CUT):
        best = max(cluster, key=chances.__getitem__)
        rows = [row for group in cluster for row in candidates.rows[group]]
        found.append((candidates.phrases[best], float(chances[best]), word.sources_of(rows)))
    return sorted(found, key=lambda one: -one[1])


def _inputs(candidates: Candidates, sources: Sequence[str], other_words: Mapping[int, int]) -> np.ndarray:
    # A phrase that is often suggested, and is still no feature, is not what people say.
    commonness = np.log1p([other_words.get(stems_key(phrase), 0) for phrase in candidates.phrases])
    absent = np.zeros((len(candidates.phrases), SOURCE_SIGNALS))
    return np.column_stack(
        [candidates.signals, commonness, *(candidates.source_signals.get(source, absent) for source in sources)]
    )
