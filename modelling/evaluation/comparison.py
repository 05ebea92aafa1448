"""The paper's tables, for any models on any norms."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelling.evaluation import metrics
from modelling.evaluation.splits import Split
from modelling.evaluation.suggestions import SuggestionEffect, summarise, word_effects
from modelling.predictors import ModelSettings, Predictor, create_predictor
from modelling.predictors.poorly_served import poorly_served
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from modelling.spaces import Space
from norms.matrix import NormMatrix
from norms.progress import Progress, silent

Interval = tuple[float, float]


@dataclass(frozen=True)
class Flagged:
    """The percentage of test concepts that were flagged as likely to be served badly, and how they and the rest did."""

    share: float
    overlap: float | None
    overlap_of_others: float | None


@dataclass(frozen=True)
class Evaluation:
    """Means over the splits, in percent, with 95% bootstrap intervals over the test concepts."""

    test_overlap: float
    test_overlap_interval: Interval
    test_overlap_by_split: list[float]
    train_overlap: float
    retrieval: dict[str, float]
    retrieval_intervals: dict[str, Interval]
    #: From 0 to 1, and None for a model that does not calibrate itself.
    calibration_error: float | None
    reliability: list[metrics.ReliabilityBin]
    fit_seconds: float
    poorly_served: Flagged
    #: None unless some test concept has suggestions.
    suggestions: SuggestionEffect | None


def evaluate_model(
    name: str,
    norms: NormMatrix,
    vectors: np.ndarray,
    splits: Sequence[Split],
    settings: ModelSettings | None = None,
    progress: Progress = silent,
    space: Space | None = None,
    suggestions: Suggestions = NO_SUGGESTIONS,
) -> Evaluation:
    seconds, train, test, ranks, proposals, flags, effects = [], [], [], [], [], [], []
    for number, split in enumerate(splits, start=1):
        seen, unseen = norms.take(split.train), norms.take(split.test)
        started = time.perf_counter()
        predictor = create_predictor(name, settings)
        predictor.fit(
            seen,
            vectors[split.train],
            prefixed(progress, f"{name}, split {number} of {len(splits)}"),
            space,
            suggestions,
        )
        seconds.append(time.perf_counter() - started)
        train.append(metrics.overlaps(predictor, seen, vectors[split.train]).mean())
        test.append(metrics.overlaps(predictor, unseen, vectors[split.test], suggestions))
        ranks.append(metrics.retrieval_ranks(predictor, norms, vectors, split.test))
        proposals += _confident_proposals(predictor, unseen, vectors[split.test], suggestions)
        flags.append(poorly_served(predictor, norms, vectors, split.test, suggestions))
        effects += word_effects(predictor, norms, vectors, split.test, suggestions)
    tested = np.concatenate([split.test for split in splits])
    retrieved = {str(depth): 100.0 * (np.concatenate(ranks) <= depth) for depth in metrics.RETRIEVAL_DEPTHS}
    bins = metrics.reliability(*np.hstack(proposals)) if proposals else []
    return Evaluation(
        test_overlap=float(np.concatenate(test).mean()),
        test_overlap_interval=metrics.bootstrap_interval(np.concatenate(test), tested),
        test_overlap_by_split=[float(one.mean()) for one in test],
        train_overlap=float(np.mean(train)),
        retrieval={depth: float(found.mean()) for depth, found in retrieved.items()},
        retrieval_intervals={depth: metrics.bootstrap_interval(found, tested) for depth, found in retrieved.items()},
        calibration_error=metrics.calibration_error(bins),
        reliability=bins,
        fit_seconds=float(np.mean(seconds)),
        poorly_served=_flagged(np.concatenate(flags), np.concatenate(test)),
        suggestions=summarise(effects),
    )


def _flagged(flags: np.ndarray, overlaps: np.ndarray) -> Flagged:
    flagged, others = (float(overlaps[some].mean()) if some.any() else None for some in (flags, ~flags))
    return Flagged(100 * float(flags.mean()), flagged, others)


def prefixed(progress: Progress, prefix: str) -> Progress:
    def report(stage: str, done: int, total: int, loss: float | None = None) -> None:
        progress(f"{prefix}: {stage[:1].lower()}{stage[1:]}", done, total)

    return report


def _confident_proposals(
    predictor: Predictor, norms: NormMatrix, vectors: np.ndarray, suggestions: Suggestions
) -> list[np.ndarray]:
    """Return blocks of two rows, confidence and outcome."""
    if predictor.calibration is None:
        return []
    blocks = []
    for _, scores, true in metrics.scored_blocks(predictor, norms, vectors, suggestions):
        confidences = predictor.calibration(scores)
        kept = confidences >= metrics.CONFIDENCE_FLOOR
        blocks.append(np.stack([confidences[kept], true[kept]]))
    return blocks
