"""Runs every measure on every space."""

from collections.abc import Mapping

import numpy as np

from modelling.evaluation.comparison import evaluate_model, prefixed
from modelling.evaluation.space_comparison.questions import WordTests
from modelling.evaluation.space_comparison.report import COVERAGE, OVERLAP, Report, Result
from modelling.evaluation.space_comparison.scores import analogy_score, similarity_score, synonym_score
from modelling.evaluation.splits import random_split
from modelling.predictors import ModelSettings
from modelling.predictors.arrays import row_counts
from modelling.spaces.base import Coverage, Space
from norms.errors import UserError
from norms.matrix import NormMatrix
from norms.progress import Progress, silent

DEFAULT_MODEL = "feature2vec"
DEFAULT_SPLITS = 3


def compare_spaces(
    spaces: Mapping[str, Space],
    tests: WordTests,
    norms: NormMatrix | None = None,
    *,
    model: str = DEFAULT_MODEL,
    splits: int = DEFAULT_SPLITS,
    progress: Progress = silent,
) -> Report:
    """Score and compare spaces, which are keyed by the names to show."""
    report = Report(spaces={name: {} for name in spaces})
    if norms is not None:
        _score_on_norms(report, spaces, norms, model, splits, progress)
    for name, space in spaces.items():
        progress(f"{name}: scoring word tests", 0, 0)
        for test, pairs in tests.similarity.items():
            report.add(name, test, "rho", similarity_score(space, pairs))
        for test, analogies in tests.analogies.items():
            report.add(name, test, "%", analogy_score(space, analogies, prefixed(progress, name)))
        for test, questions in tests.synonyms.items():
            report.add(name, test, "%", synonym_score(space, questions))
        if space.contextual and tests.analogies:
            report.warnings.append(
                f"{name} has no vocabulary, so it answers analogies from the questions' own words, which is easier."
            )
    return report


def _score_on_norms(
    report: Report, spaces: Mapping[str, Space], norms: NormMatrix, model: str, splits: int, progress: Progress
) -> None:
    norms = norms.take(np.flatnonzero(row_counts(norms.true)))
    total = len(norms.concepts)
    # As when a space is chosen, only the listed concepts decide whether it will do, however many words were added.
    listed = np.flatnonzero(row_counts(norms.listed)) if norms.listed.nnz else np.arange(total)
    shared = np.ones(total, dtype=bool)
    usable = {}
    for name, space in spaces.items():
        vectors, found = space.embed(norms.concepts)
        coverage = Coverage.of([norms.concepts[row] for row in listed], found[listed])
        report.missing[name] = coverage.missing
        report.add(name, OVERLAP, "%", Result(None, 0, 0))
        share = 100 * coverage.covered / coverage.total if coverage.total else None
        report.add(name, COVERAGE, "%", Result(share, coverage.covered, coverage.total))
        if coverage.enough:
            usable[name], shared = vectors, shared & found
        else:
            report.warnings.append(coverage.shortfall(name))
    # Every space meets the same concepts, or one that lacks the rare and hard words would look better for it.
    rows = np.flatnonzero(shared)
    norms = norms.take(rows)
    if len(rows) < total:
        report.warnings.append(f"Overlap is measured on the {len(rows):,} concepts that all these spaces have.")
    try:
        held_out = [random_split(norms, seed) for seed in range(splits)]
    except UserError as error:
        report.warnings.append(str(error))
        return
    # A text encoder beside the space would hide the differences that are being measured.
    settings = ModelSettings(text_encoder="")
    for name, vectors in usable.items():
        scored = evaluate_model(model, norms, vectors[rows], held_out, settings, prefixed(progress, name), spaces[name])
        report.add(name, OVERLAP, "%", Result(scored.test_overlap, len(rows), total, scored.test_overlap_interval))
