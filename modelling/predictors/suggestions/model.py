"""The layer over a model that learns what each source of suggestions is worth, and applies it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from modelling.coder import FeatureStyle, detect_language, get_language
from modelling.coder.text import Phrase
from modelling.predictors.arrays import columns_in, row_counts
from modelling.predictors.suggestions import evidence, new_features
from modelling.predictors.suggestions.definitions import definition_phrases
from modelling.predictors.suggestions.phrases import Encode, PhraseReader, WordPhrases
from modelling.predictors.suggestions.records import DEFINITION, Lists, NewFeature, Suggestions
from norms.matrix import ConceptInfo, FeatureInfo, NormMatrix
from norms.progress import Progress, silent

#: So many known concepts are enough to learn a source's worth from.
MOST_WORDS_A_SOURCE = 1000
WORDS_AT_ONCE = 500


class OutOfFold(NamedTuple):
    """A known concept's scores from a model that lacked it, for the features that that model had."""

    label: str
    columns: np.ndarray
    chances: np.ndarray


class Suggested(NamedTuple):
    """What the sources add to one word's ranking."""

    #: The sources that offered each of the model's features, by label.
    sources: Mapping[str, tuple[str, ...]]
    #: Best first.
    new: Sequence[NewFeature]


class SuggestionModel:
    def __init__(
        self,
        features: Sequence[FeatureInfo],
        weights: Mapping[str, np.ndarray],
        encode: Encode | None,
        encoded_wordings: np.ndarray | None,
        *,
        reads_definitions: bool,
    ) -> None:
        """Set up the layer.

        `weights` are what `learn` gave. A model file from before there were suggestions has none.
        """
        self.features, self.weights, self.reads_definitions = features, dict(weights), reads_definitions
        self._encode, self._encoded_wordings = encode, encoded_wordings

    @cached_property
    def reader(self) -> PhraseReader:
        language = get_language(detect_language(feature.wording for feature in self.features))
        return PhraseReader(self.features, language, self._encode, self._encoded_wordings)

    def learn(
        self, norms: NormMatrix, suggestions: Suggestions, scored: Iterable[OutOfFold], progress: Progress
    ) -> dict[str, np.ndarray]:
        """Learn the weights from listed concepts.

        Each stands in for a new word, and the features that it alone has for new ones.
        """
        out_of_fold = {one.label: one for one in scored}
        rows = _rows_to_learn_from(norms, suggestions, out_of_fold)
        concepts = [norms.concepts[row] for row in rows]
        holders = norms.true.sum(axis=0)
        fitter = evidence.WeightFitter(len(self.features))
        candidates, listed, phrases = [], [], []
        for done, (row, word) in enumerate(zip(rows, self._read(concepts, suggestions, progress), strict=True)):
            progress("Weighing the suggestions", done, len(rows))
            concept, true = norms.concepts[row], np.zeros(len(holders), dtype=bool)
            true[columns_in(norms.true, row)] = True
            if concept.label in out_of_fold:
                _, columns, chances = out_of_fold[concept.label]
                fitter.add(columns, self._signals(concept, word), _log_odds(chances), true)
            if word:
                its_own = true & (holders == 1)
                candidates.append(found := new_features.find_candidates(word, ~its_own))
                listed.append(np.array([word.matches[rows][:, its_own].any() for rows in found.rows], dtype=bool))
                phrases.append(word.phrases)
        by_source = fitter.fit()
        sources = sorted({source for word in candidates for source in word.source_signals})
        word_counts = new_features.count_words(phrases)
        self.weights = {
            "known_sources": np.array(list(by_source), dtype=str),
            **{f"known_{number}": own.weights for number, own in enumerate(by_source.values())},
            **{f"outcomes_{number}": own.outcomes for number, own in enumerate(by_source.values())},
            "new_sources": np.array(sources, dtype=str),
            "new": new_features.fit_weights(candidates, listed, sources, word_counts),
            "phrase_counts": np.array(sorted(word_counts.items()), dtype=np.int64).reshape(-1, 2),
        }
        return self.weights

    def adjust(self, scores: np.ndarray, concepts: Sequence[ConceptInfo], suggestions: Suggestions) -> None:
        """Change these words' chances in place. A word with no suggestion and no definition keeps its own."""
        for chances, concept, word in zip(scores, concepts, self._read(concepts, suggestions), strict=True):
            self._adjust(chances, self._signals(concept, word))

    def suggested(
        self, concepts: Sequence[ConceptInfo], suggestions: Suggestions, scores: np.ndarray | None
    ) -> list[Suggested]:
        """Return what the sources add to each word.

        A word's row of `scores` is changed on the way, as by `adjust`, so that its phrases are read only once.
        """
        sources, found = [], []
        for row, (concept, word) in enumerate(zip(concepts, self._read(concepts, suggestions), strict=True)):
            signals = self._signals(concept, None if scores is None else word)
            if scores is not None:
                self._adjust(scores[row], signals)
            sources.append(self._sources(word, signals))
            found.append(self._new_phrases(word) if word else [])
        named = self._features_named({phrase.text for own in found for phrase, _, _ in own})
        return [
            Suggested(own_sources, [NewFeature(named[phrase.text], chance, offered) for phrase, chance, offered in own])
            for own_sources, own in zip(sources, found, strict=True)
        ]

    def _adjust(self, chances: np.ndarray, signals: evidence.SourceSignals) -> None:
        for source in signals.keys() - self._source_weights.keys():
            self._source_weights[source] = evidence.prior_weights(source, len(self.features))
        if signals:
            chances[:] = expit(evidence.adjusted(_log_odds(chances), signals, self._source_weights))

    @cached_property
    def _source_weights(self) -> dict[str, evidence.SourceWeights]:
        return {
            str(source): evidence.SourceWeights(self.weights[f"known_{number}"], self.weights[f"outcomes_{number}"])
            for number, source in enumerate(self.weights.get("known_sources", ()))
        }

    def _sources(self, word: WordPhrases | None, signals: evidence.SourceSignals) -> dict[str, tuple[str, ...]]:
        sources = {}
        if word:
            columns = np.flatnonzero(word.matches.any(axis=0)).tolist()
            sources = {self.features[one].label: word.sources_of(word.matches[:, one]) for one in columns}
        if evidence.DEFINITION_KEY in signals:
            for column in np.flatnonzero(signals[evidence.DEFINITION_KEY][:, 0]).tolist():
                label = self.features[column].label
                sources[label] = tuple(dict.fromkeys([*sources.get(label, ()), DEFINITION]))
        return sources

    def _new_phrases(self, word: WordPhrases) -> list[tuple[Phrase, float, tuple[str, ...]]]:
        sources = [str(source) for source in self.weights.get("new_sources", ())]
        weights = self.weights.get("new", new_features.prior_weights(sources))
        candidates = new_features.find_candidates(word, np.ones(len(self.features), dtype=bool))
        return new_features.best_first(word, candidates, weights, sources, self._phrase_counts)

    def _features_named(self, texts: Collection[str]) -> dict[str, FeatureInfo]:
        """Return the feature that each phrase names. Finding types is far quicker for many at once."""
        features = self._style.typed([self._style.untyped(text) for text in texts]) if texts else []
        return dict(zip(texts, features, strict=True))

    @cached_property
    def _phrase_counts(self) -> dict[int, int]:
        return dict(self.weights["phrase_counts"].tolist()) if self.weights else {}

    @cached_property
    def _style(self) -> FeatureStyle:
        return FeatureStyle(self.features, self.reader.language)

    def _read(
        self, concepts: Sequence[ConceptInfo], suggestions: Suggestions, progress: Progress = silent
    ) -> Iterator[WordPhrases | None]:
        for start in range(0, len(concepts), WORDS_AT_ONCE):
            words = [(one, self._lists_of(one, suggestions)) for one in concepts[start : start + WORDS_AT_ONCE]]
            yield from self.reader.read(words, progress) if any(lists for _, lists in words) else [None] * len(words)

    def _lists_of(self, concept: ConceptInfo, suggestions: Suggestions) -> Lists:
        lists = suggestions.lists_of(concept.label)
        is_read = self._reads_definition(concept) and self.reader.language.code == "en"
        if is_read and (phrases := definition_phrases(concept.definition, concept.word)):
            lists.setdefault(DEFINITION, []).append(list(phrases))
        return lists

    def _reads_definition(self, concept: ConceptInfo) -> bool:
        return bool(concept.definition) and self.reads_definitions

    def _signals(self, concept: ConceptInfo, word: WordPhrases | None) -> evidence.SourceSignals:
        signals = evidence.list_signals(word, self.reader) if word else {}
        if self._reads_definition(concept):
            stems = self.reader.definition_stems(concept)
            signals[evidence.DEFINITION_KEY] = evidence.definition_signals(stems, self.reader)
        return signals


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return logit(np.clip(chances, 1e-9, 1 - 1e-6))


def _rows_to_learn_from(norms: NormMatrix, suggestions: Suggestions, out_of_fold: Mapping[str, OutOfFold]) -> list[int]:
    """Return listed concepts with something to read, up to a limit for each source."""
    taken: Counter[str] = Counter()
    rows = []
    listed = np.flatnonzero(row_counts(norms.listed)).tolist()
    for row in sorted(listed, key=lambda row: norms.concepts[row].label not in out_of_fold):
        concept = norms.concepts[row]
        sources = list(suggestions.lists_of(concept.label))
        if concept.definition and concept.label in out_of_fold:
            sources.append(evidence.DEFINITION_KEY)
        if any(taken[source] < MOST_WORDS_A_SOURCE for source in sources):
            taken.update(sources)
            rows.append(row)
    return rows
