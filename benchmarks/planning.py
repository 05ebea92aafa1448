"""The planner's forecasts beside what then happens, on words that the forecast never saw."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import english_lists
from benchmarks.coded_answers import GoldLists, read_coded
from benchmarks.coded_lists import Study, print_header, print_row, studies
from benchmarks.coding import KREMER
from modelling.coder import Coding
from modelling.coder.coding import code_answers
from modelling.coder.review import USUAL_GROUPS_A_LIST, WORTH_A_DECISION, expected_change, review_order
from modelling.coder.tables import code_table
from modelling.estimation.accuracy import row_cosines
from modelling.evaluation.embedding import embed_norms
from modelling.evaluation.metrics import overlaps, scored_blocks, top_hits
from modelling.planning.quality import ListingForecast, assumed_forecast, forecast_listing, found_by_verifying
from modelling.predictors import create_predictor
from modelling.predictors.arrays import row_counts
from modelling.spaces import open_space
from norms.formats import read_norms
from norms.formats.answers import read_answers
from norms.matrix import ConceptInfo
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD, production_threshold
from normsmith._coding import fit_expectations
from tests.reference import MCRAE

PILOT_LISTERS = 8


def forecast_for(forecast: ListingForecast, listers: int) -> list[float]:
    (quality,) = (one for one in forecast.by_listers if one.listers == listers)
    return [quality.features_found, quality.cosine]


def outcome(study: Study, listers: int, seed: int) -> list[float]:
    found, thirty = study.estimate(listers * study.is_scored, seed), study.first(MCRAE_LISTERS, seed).counts
    lists, scored = found.lists, study.is_scored
    truth = thirty >= MCRAE_THRESHOLD
    return [
        lists.as_matrix(found.included).multiply(truth).sum() / truth.sum(axis=1)[scored].sum(),
        row_cosines(lists.as_matrix(found.frequency), thirty)[scored].mean(),
    ]


def listing(study: Study) -> None:
    seeds = range(study.seeds)
    pilots = [forecast_listing(study.estimate(PILOT_LISTERS * ~study.is_scored, seed)) for seed in seeds]
    for listers in (5, 8, 13, 20, 30):
        assumed = forecast_for(assumed_forecast(), listers)
        piloted = np.mean([forecast_for(pilot, listers) for pilot in pilots], axis=0)
        real = np.mean([outcome(study, listers, seed) for seed in seeds], axis=0)
        cells = zip(assumed, piloted, real, (2, 3), strict=True)
        print_row(study.name, listers, *(" / ".join(f"{x:.{digits}f}" for x in own) for *own, digits in cells))


def coding() -> None:
    """Code the first so many lists of each word, and count the groups that join the queue."""
    task, german = english_lists.read_task(), defaultdict(list)
    expectations, _ = fit_expectations(task.inventory, list(map(ConceptInfo.from_label, task.lists)))
    for one in GoldLists.from_rows(read_coded(KREMER)).lists:
        german[one.concept.label].append(one)
    print_header("listers", "groups to check a word: assumed", "Buchanan", "German")
    for listers in (5, 8, 13, 20, 30):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "lists.csv")
            english_lists.write_lists({cue: lists[:listers] for cue, lists in task.lists.items()}, path)
            english, _ = code_table(read_answers(path), task.inventory, expectations=expectations)
        codings = english, code_answers([one for lists in german.values() for one in lists[:listers]])
        real = (queued_a_word(one, production_threshold(listers)) for one in codings)
        print_row(listers, *(f"{groups:.1f}" for groups in (USUAL_GROUPS_A_LIST * listers, *real)))


def queued_a_word(coding: Coding, threshold: int) -> float:
    queue = review_order((group for groups in coding.groups.values() for group in groups), threshold)
    return sum(expected_change(group, threshold) >= WORTH_A_DECISION for group in queue) / len(coding.groups)


def verifying() -> None:
    """Forecast from one held-out quarter of McRae's concepts, and verify another with simulated raters."""
    space = open_space()
    norms, vectors, _ = embed_norms(read_norms(MCRAE).to_matrix(), space)
    quarter = np.arange(len(vectors)) % 4
    checked, new, known = np.flatnonzero(quarter == 0), np.flatnonzero(quarter == 1), np.flatnonzero(quarter > 1)
    sizes = (6, 12, 24, 48)
    print_header("known concepts", *(f"found by {questions} questions: forecast / real" for questions in sizes))
    for rows in (known[::4], known):
        model = create_predictor("ensemble").fit(norms.take(rows), vectors[rows], space=space)
        overlap = overlaps(model, norms.take(checked), vectors[checked]).mean() / 100
        blocks = list(scored_blocks(model, norms.take(new), vectors[new]))
        cells = []
        for questions in sizes:
            forecast = found_by_verifying(questions, overlap, row_counts(norms.true)[rows].mean())
            hits = sum(top_hits(scores, true, np.full(len(true), questions)).sum() for _, scores, true in blocks)
            cells.append(f"{forecast:.2f} / {hits / row_counts(norms.true)[new].sum():.2f}")
        print_row(len(rows), *cells)


def main() -> None:
    real = studies(__doc__)
    print_header("lists", "listers", "features found: assumed / from a pilot / real", "cosine")
    for study in real:
        listing(study)
    coding()
    verifying()


if __name__ == "__main__":
    main()
