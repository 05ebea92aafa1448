"""The planner's forecasts beside what then happens, on words that the forecast never saw."""

import numpy as np

from benchmarks.coded_lists import Study, print_header, print_row, studies
from modelling.estimation.accuracy import row_cosines
from modelling.evaluation.embedding import embed_norms
from modelling.evaluation.metrics import overlaps, scored_blocks, top_hits
from modelling.planning.quality import ListingForecast, forecast_listing, found_by_verifying
from modelling.predictors import create_predictor
from modelling.predictors.arrays import row_counts
from modelling.spaces import open_space
from norms.formats import read_norms
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD
from tests.reference import MCRAE

PILOT_LISTERS = 8


def forecast_for(forecast: ListingForecast, listers: int) -> list[float]:
    (quality,) = (one for one in forecast.by_listers if one.listers == listers)
    return [quality.features_found, quality.cosine, quality.groups]


def outcome(study: Study, listers: int, seed: int) -> list[float]:
    found, thirty = study.estimate(listers * study.is_scored, seed), study.first(MCRAE_LISTERS, seed).counts
    lists, scored = found.lists, study.is_scored
    truth = thirty >= MCRAE_THRESHOLD
    return [
        lists.as_matrix(found.included).multiply(truth).sum() / truth.sum(axis=1)[scored].sum(),
        row_cosines(lists.as_matrix(found.frequency), thirty)[scored].mean(),
        len(lists.pairs.word) / scored.sum(),
    ]


def listing(study: Study) -> None:
    seeds = range(study.seeds)
    pilots = [forecast_listing(study.estimate(PILOT_LISTERS * ~study.is_scored, seed)) for seed in seeds]
    for listers in (5, 8, 13, 20, 30):
        assumed = forecast_for(forecast_listing(), listers)
        piloted = np.mean([forecast_for(pilot, listers) for pilot in pilots], axis=0)
        real = np.mean([outcome(study, listers, seed) for seed in seeds], axis=0)
        cells = zip(assumed, piloted, real, (2, 3, 0), strict=True)
        print_row(study.name, listers, *(" / ".join(f"{x:.{digits}f}" for x in own) for *own, digits in cells))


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
    print_header("lists", "listers", "features found: assumed / from a pilot / real", "cosine", "groups to code")
    for study in real:
        listing(study)
    verifying()


if __name__ == "__main__":
    main()
