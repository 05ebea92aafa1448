"""The check that comes with every run: the same model, trained without some listed concepts and scored on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modelling.evaluation import metrics
from modelling.predictors import Predictor, create_predictor
from modelling.predictors.arrays import row_counts, top_columns
from modelling.predictors.confidence import Calibration
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from modelling.spaces import Space
from norms.matrix import NormMatrix
from norms.progress import Progress

CALIBRATED_CANDIDATES = 120


class TypeResult(NamedTuple):
    """The percentage of a type's held-out pairs that were among their concept's top K."""

    type: str
    pairs: int
    found: float
    baseline: float


@dataclass(frozen=True)
class HeldOut:
    by_concept: dict[str, float]
    overlap: float
    interval: tuple[float, float]
    baseline: float
    by_type: list[TypeResult]
    reliability: list[metrics.ReliabilityBin]
    calibration_error: float | None


class Check(NamedTuple):
    held_out: HeldOut
    calibration: Calibration
    #: The best scores of each held-out concept, best first.
    top_scores: np.ndarray


class Change(NamedTuple):
    """Overlap before and after, on the concepts that both runs held out."""

    before: float
    after: float
    beyond_chance: bool

    @property
    def points(self) -> float:
        return round(self.after, 1) - round(self.before, 1)


def check_model(
    like: Predictor,
    norms: NormMatrix,
    vectors: np.ndarray,
    labels: Sequence[str],
    space: Space | None,
    progress: Progress,
    suggestions: Suggestions = NO_SUGGESTIONS,
) -> Check:
    test = np.array([norms.row_of[label] for label in labels])
    train = np.setdiff1d(np.arange(len(vectors)), test)
    model = create_predictor(like.name, like.settings).fit(
        norms.take(train), vectors[train], progress, space, suggestions
    )
    baseline = create_predictor("frequency").fit(norms.take(train), vectors[train])
    # Only listed pairs are the truth, so that verdicts on these concepts cannot move the yardstick between rounds.
    taken = norms.take(test)
    unseen = NormMatrix(taken.concepts, taken.features, taken.listed, sparse.csr_array(taken.listed.shape))
    overlaps = metrics.overlaps(model, unseen, vectors[test], suggestions)
    scores, true = _best_candidates(model, unseen, vectors[test], suggestions)
    calibration, confidences = _calibrated(model, scores, true)
    bins = metrics.reliability(confidences, true)
    held_out = HeldOut(
        by_concept=dict(zip(labels, overlaps.tolist(), strict=True)),
        overlap=float(overlaps.mean()),
        interval=metrics.bootstrap_interval(overlaps, test),
        baseline=float(metrics.overlaps(baseline, unseen, vectors[test]).mean()),
        by_type=_by_type(model, baseline, unseen, vectors[test], suggestions),
        reliability=bins,
        calibration_error=metrics.calibration_error(bins),
    )
    return Check(held_out, calibration, scores)


def change_between(before: Mapping[str, float], after: Mapping[str, float]) -> Change | None:
    shared = sorted(before.keys() & after.keys())
    if not shared:
        return None
    old, new = (np.array([overlaps[label] for label in shared]) for overlaps in (before, after))
    low, high = metrics.bootstrap_interval(new - old, np.arange(len(shared)))
    return Change(float(old.mean()), float(new.mean()), not low <= 0 <= high)


def _best_candidates(
    model: Predictor, norms: NormMatrix, vectors: np.ndarray, suggestions: Suggestions
) -> tuple[np.ndarray, np.ndarray]:
    best_scores, best_true = [], []
    for _, scores, true in metrics.scored_blocks(model, norms, vectors, suggestions):
        best = top_columns(scores, CALIBRATED_CANDIDATES)
        best_scores.append(np.take_along_axis(scores, best, axis=1))
        best_true.append(np.take_along_axis(true, best, axis=1))
    return np.vstack(best_scores), np.vstack(best_true)


def _calibrated(model: Predictor, scores: np.ndarray, true: np.ndarray) -> tuple[Calibration, np.ndarray]:
    """Return a calibration for the model, and confidences to judge it by, none of them fitted on its own concept."""
    if model.calibration:
        return model.calibration, model.calibration(scores)

    def fitted(rows: slice) -> Calibration:
        return Calibration.fit("listed", scores[rows], true[rows], from_probability=model.scores_are_probabilities)

    confidences = np.empty(scores.shape)
    even, odd = slice(0, None, 2), slice(1, None, 2)
    confidences[even], confidences[odd] = fitted(odd)(scores[even]), fitted(even)(scores[odd])
    return fitted(slice(None)), confidences


def _by_type(
    model: Predictor, baseline: Predictor, norms: NormMatrix, vectors: np.ndarray, suggestions: Suggestions
) -> list[TypeResult]:
    counts = row_counts(norms.true)
    types, type_of = np.unique([feature.type for feature in norms.features], return_inverse=True)

    def found_by(predictor: Predictor) -> np.ndarray:
        blocks = metrics.scored_blocks(predictor, norms, vectors, suggestions)
        hits = sum(metrics.top_hits(scores, true, counts[block]).sum(axis=0) for block, scores, true in blocks)
        columns = [norms.column_of[feature.label] for feature in predictor.features]
        return np.bincount(type_of[columns], hits, len(types))

    totals = np.bincount(type_of, norms.true.sum(axis=0))
    rows = zip(types.tolist(), totals.tolist(), found_by(model).tolist(), found_by(baseline).tolist(), strict=True)
    results = [TypeResult(name, int(n), 100 * found / n, 100 * common / n) for name, n, found, common in rows if n]
    return sorted(results, key=lambda result: -result.pairs)
