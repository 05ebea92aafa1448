from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit

from modelling.predictors.arrays import row_counts, unit
from modelling.predictors.base import Predictor, Weights
from modelling.predictors.categories import find_categories
from modelling.predictors.confidence import Calibration, expected_precision
from modelling.predictors.duplicates import find_near_duplicates
from modelling.predictors.ensemble import compounds, texts
from modelling.predictors.ensemble.answers import AnswerSignals
from modelling.predictors.ensemble.known_concepts import Examples, KnownConcepts, Views, choose_text_share
from modelling.predictors.ensemble.ranker import log_odds, train_ranker, unseen_log_odds
from modelling.predictors.ensemble.signals import Signals
from modelling.predictors.ensemble.stacking import Fold, joined, out_of_fold_sets
from modelling.predictors.suggestions.model import OutOfFold
from modelling.spaces import Space
from norms.matrix import ConceptInfo, NormMatrix
from norms.progress import Progress, silent

FEWEST_CANDIDATES, MOST_CANDIDATES = 120, 600
#: The kernels grow with the square of the concepts, so of larger norms they hold only the best described.
MOST_CONCEPTS = 5000
CONCEPTS_TO_CHOOSE_SHARE = 1000
#: With fewer listed concepts than this, those that have only verdicts must serve as whole examples too.
FEWEST_LISTED = 10
#: Each signal is a table of words x features. With few words, it is still in the processor's cache when it is read.
WORDS_AT_ONCE = 100
#: The most training steps of the rankers for words without and with answers. More steps help in a new domain.
FRESH_STEPS, ANSWERED_STEPS = 900, 300


class Ensemble(Predictor):
    name = "ensemble"
    scores_are_probabilities = True
    embeds_features = True
    weighs_suggestions = True

    @property
    def needs_text_encoder(self) -> bool:
        return bool(self.settings.text_encoder)

    def _learn(self, norms: NormMatrix, vectors: np.ndarray, progress: Progress, space: Space | None) -> Weights:
        from modelling.predictors.trainer import open_device, train_feature_table  # scoring must not import torch

        self.__dict__.pop("_known_concepts", None)
        open_device(self.settings.device)
        name = self.settings.text_encoder
        encoder = texts.open_encoder(name, self.settings.device, progress) if name else None
        wordings = _wordings(norms, space, encoder, progress)
        feature_vectors = train_feature_table(norms, vectors, self.settings, progress)
        near_duplicates = find_near_duplicates(norms, wordings.views["text"]) if encoder else np.empty((0, 2), int)
        rows = np.sort(np.argsort(-row_counts(norms.true), kind="stable")[:MOST_CONCEPTS])
        norms, vectors = norms.take(rows), vectors[rows]
        examples = _examples(norms, _views(norms.concepts, vectors, encoder, progress), self.settings.seed)
        sample = np.random.default_rng(self.settings.seed).permutation(np.flatnonzero(examples.listed))
        text_share = choose_text_share(examples.take(sample[:CONCEPTS_TO_CHOOSE_SHARE]))
        candidates = int(np.clip(3 * norms.true.nnz / len(rows), FEWEST_CANDIDATES, MOST_CANDIDATES))
        folds = list(out_of_fold_sets(
            norms, vectors, examples, wordings,
            text_share=text_share, candidates=candidates, settings=self.settings, progress=progress,
        ))  # fmt: skip
        fresh = train_ranker(joined([fold.fresh for fold in folds]), self.settings.seed, FRESH_STEPS)
        answered = joined([fold.answered for fold in folds])
        out_of_fold = _out_of_fold_chances(fresh, [fold for fold in folds if fold.is_random])
        self.calibration = Calibration("listed", slope=1.0, intercept=0.0, from_probability=True)
        weights = {
            "feature_vectors": feature_vectors,
            "twins": near_duplicates,
            "encoder_revision": np.array(encoder.revision if encoder else ""),
            "eight_bit_encoder": np.array(bool(encoder and encoder.eight_bit)),
            "labels": np.array([concept.label for concept in norms.concepts]),
            "listed": examples.listed,
            "categories": np.array(examples.categories),
            "typical_precision": expected_precision(out_of_fold["chances"]).mean(),
            "text_share": np.array(text_share),
            "candidates": np.array(candidates),
        }
        if wordings.word_vectors is not None:
            weights["word_vectors"] = wordings.word_vectors
        groups = {
            "views": examples.views,
            "compounds": compounds.fit_map(norms.concepts, examples.views, text_share),
            "wordings": wordings.views,
            "known": _sparse_parts(examples.known),
            "strengths": _sparse_parts(examples.strengths),
            "fresh": fresh,
            "out_of_fold": out_of_fold,
            "answered": train_ranker(answered, self.settings.seed, ANSWERED_STEPS) if len(answered.true) else {},
        }
        return weights | {f"{group}.{name}": values for group in groups for name, values in groups[group].items()}

    def _score(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array) -> np.ndarray:
        views = _views(concepts, vectors, self._encoder, silent)
        views = compounds.with_compounds_read_whole(concepts, views, self._group("compounds"))
        scores = np.empty(known.shape, dtype=np.float32)
        has_answers = (row_counts(known != 0) > 0) & bool(self._group("answered"))

        def chances(rows: np.ndarray, answers: sparse.csr_array | None) -> np.ndarray:
            some = {name: view[rows] for name, view in views.items()}
            return self._chances([concepts[row] for row in rows], some, answers)

        for start in range(0, len(scores), WORDS_AT_ONCE):
            rows = np.arange(len(scores))[start : start + WORDS_AT_ONCE]
            scores[rows] = chances(rows, None)
            if len(rows := rows[has_answers[rows]]):
                # Answers speak of the other features. A known pair keeps the score that it has without them.
                scores[rows] = np.where(known[rows].toarray() == 0, chances(rows, known[rows]), scores[rows])
        return scores

    def _chances(self, concepts: Sequence[ConceptInfo], views: Views, known: sparse.csr_array | None) -> np.ndarray:
        # A training word's own row would only say that what nobody has asked is false. `known` has its answers.
        row_of = {} if known is None else {label: row for row, label in enumerate(self.weights["labels"].tolist())}
        own_rows = np.array([row_of.get(concept.label, -1) for concept in concepts])
        signals = Signals(self._known_concepts, concepts, views, own_rows)
        source = signals if known is None else AnswerSignals(signals, known)
        columns = source.candidates(int(self.weights["candidates"]))
        chances = expit(log_odds(self._group("fresh" if known is None else "answered"), source.of(columns)))
        # The other features follow the least likely candidate, in the order of their candidate scores.
        scores = chances.min(axis=1, keepdims=True) * expit(signals.candidate_scores)
        np.put_along_axis(scores, columns, chances, axis=1)
        return scores

    @property
    def _encoder(self) -> texts.TextEncoder | None:
        """Return the encoder as the model was trained with it. An older model file has it in full precision."""
        if not (name := self.settings.text_encoder):
            return None
        eight_bit = bool(self.weights.get("eight_bit_encoder", False))
        return texts.TextEncoder(name, self.encoder_revision, self.settings.device, eight_bit)

    @property
    def _examples(self) -> Examples:
        shape = (len(self.weights["labels"]), len(self.features))
        known, strengths = (_from_parts(self._group(name), shape) for name in ("known", "strengths"))
        return Examples(self._group("views"), known, strengths, self.weights["listed"], self.weights.get("categories"))

    @cached_property
    def _known_concepts(self) -> KnownConcepts:
        wordings = texts.Wordings(self.features, self._group("wordings"), self.weights.get("word_vectors"))
        return KnownConcepts(self._examples, wordings, self.feature_vectors, float(self.weights["text_share"]))

    def _out_of_fold(self) -> Iterator[OutOfFold]:
        stored, true = self._group("out_of_fold"), self._examples.known > 0
        for fold in np.unique(stored["folds"]):
            members = np.flatnonzero(stored["folds"] == fold)
            rows = stored["rows"][members]
            columns = np.flatnonzero(true.sum(axis=0) > true[rows].sum(axis=0))
            for member, row in zip(members, rows, strict=True):
                # As in scoring, the other features come at about half the chance of the least likely candidate.
                chances = stored["chances"][member]
                scores = np.full(len(self.features), chances[chances > 0].min(initial=1) / 2)
                scores[stored["candidates"][member]] = chances
                yield OutOfFold(str(self.weights["labels"][row]), columns, scores[columns])


def _views(
    concepts: Sequence[ConceptInfo], vectors: np.ndarray, encoder: texts.TextEncoder | None, progress: Progress
) -> Views:
    views = {"space": unit(vectors)}
    if encoder:
        views["text"] = texts.encode_concepts(encoder, concepts, progress)
    return views


def _wordings(
    norms: NormMatrix, space: Space | None, encoder: texts.TextEncoder | None, progress: Progress
) -> texts.Wordings:
    views, word_vectors = {}, None
    if space is not None and not space.contextual:
        word_vectors = texts.embed_words(space, norms.features)
        views["space"] = texts.embed_wordings(norms.features, word_vectors)
    if encoder:
        views["text"] = encoder([feature.wording for feature in norms.features], progress)
    return texts.Wordings(norms.features, views, word_vectors)


def _examples(norms: NormMatrix, views: Views, seed: int) -> Examples:
    true = norms.true.astype(np.float32)
    frequencies = norms.listed / (norms.listed.data.mean() if norms.listed.nnz else 1)
    strengths = (frequencies + (norms.true > (norms.listed > 0))).astype(np.float32)
    listed = row_counts(norms.listed) > 0
    whole = listed if listed.sum() >= FEWEST_LISTED else row_counts(true) > 0
    return Examples(views, true - norms.false.astype(np.float32), strengths, whole, find_categories(true, seed))


def _out_of_fold_chances(ranker: Weights, folds: Sequence[Fold]) -> Weights:
    """Each concept's candidates with their chances, as if it were new. One that could not be asked has 0."""
    chances = [np.zeros(fold.askable.shape, dtype=np.float32) for fold in folds]
    for table, fold in zip(chances, folds, strict=True):
        table[fold.askable] = expit(unseen_log_odds(ranker, fold.fresh))
    return {
        "rows": np.concatenate([fold.rows for fold in folds]),
        "folds": np.repeat(np.arange(len(folds)), [len(fold.rows) for fold in folds]),
        "candidates": np.vstack([fold.candidates for fold in folds]).astype(np.int32),
        "chances": np.vstack(chances),
    }


def _sparse_parts(cells: sparse.csr_array) -> Weights:
    return {"data": cells.data, "indices": cells.indices, "indptr": cells.indptr}


def _from_parts(parts: Weights, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((parts["data"], parts["indices"], parts["indptr"]), shape=shape)
