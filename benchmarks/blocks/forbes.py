"""Forbes's judgements of objects, predicted from McRae's listed pairs: `python -m benchmarks.blocks.forbes`.

The settings were chosen on every second object, from the first. This scores the others, or with `--tuning` those.
"""

import csv
import sys
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.blocks.replaying import calibration_error, f1, replay
from modelling.completion import Block, Cell, Completion, complete_block, embed_block, model_scores
from modelling.completion.signals import Signal
from modelling.evaluation.embedding import embed_norms
from modelling.predictors import create_predictor
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import open_space
from norms.formats import NormTable, read_norms
from norms.matrix import ConceptInfo, FeatureInfo
from tests.reference import MCRAE, REFERENCE

SHARES = (0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25)


def forbes(mcrae: NormTable, first: int) -> tuple[Block, np.ndarray]:
    """Return a block with McRae's pairs as listed, and the judgements: 1, 0, or below 0 where there is none."""
    with (REFERENCE / "forbes" / "properties.tsv").open() as file:
        properties = {row["uid"]: row for row in csv.DictReader(file, delimiter="\t")}
    with (REFERENCE / "forbes" / "abstract.csv").open() as file:
        header, *rows = csv.reader(file)
    rows = rows[first::2]
    features = [FeatureInfo(properties[name]["mcrae"], properties[name]["sentence"]) for name in header[1:]]
    features = [replace(one, label=one.wording) if one.label == "n/a" else one for one in features]
    pairs = {pair[:2] for pair in mcrae.pairs}
    listed = np.array([[(row[0], feature.label) in pairs for feature in features] for row in rows])
    block = Block([ConceptInfo.from_label(row[0]) for row in rows], features, listed * np.int8(Cell.LISTED))
    return block, np.array([row[1:] for row in rows], dtype=int)


def ensemble_scores(mcrae: NormTable, block: Block) -> Signal:
    space = open_space()
    norms, vectors, _ = embed_norms(mcrae.to_matrix(), space)
    ensemble = create_predictor("ensemble").fit(norms, vectors, space=space)
    vectors, found = space.embed(block.concepts)
    scored = ensemble.score([block.concepts[row] for row in np.flatnonzero(found)], vectors[found])
    columns = {feature.label: column for column, feature in enumerate(ensemble.features)}
    scores = np.full(block.cells.shape, np.nan)
    for column, feature in enumerate(block.features):
        if feature.label in columns:
            scores[found, column] = scored[:, columns[feature.label]]
    return model_scores(scores, are_probabilities=ensemble.scores_are_probabilities)


def report(name: str, completion: Completion, judgements: np.ndarray) -> None:
    judged, true = judgements >= 0, judgements == 1
    filled = judged & completion.block.unknown
    said = completion.probability[filled]
    figures = f1(completion.verdict[judged], true[judged]), roc_auc_score(true[filled], said)
    figures += calibration_error(said, true[filled]), said.mean(), true[filled].mean()
    print(f"{name:40}" + "".join(f"{figure:12.3f}" for figure in figures), flush=True)


def main(first: int) -> None:
    mcrae = read_norms(MCRAE)
    block, judgements = forbes(mcrae, first)
    judged, true = judgements >= 0, judgements == 1
    vectors, ensemble = embed_block(block, open_space(), DEFAULT_TEXT_ENCODER), ensemble_scores(mcrae, block)
    print(f"{'':40}" + "".join(f"{name:>12}" for name in ("F1", "AUC", "calibration", "mean said", "mean true")))
    print(f"{'the listed pairs alone':40}{f1(block.listed[judged], true[judged]):12.3f}")
    report("no answers", complete_block(block, vectors), judgements)
    report("no answers, with the ensemble", complete_block(block, vectors, [ensemble]), judgements)
    unmarked = replace(block, cells=block.listed * np.int8(Cell.YES))
    for name, start in {"random": block, "chosen": block, "chosen, listed pairs as 1": unmarked}.items():
        completions = replay(start, vectors, true, SHARES, at_random=name == "random", answerable=judged)
        for share, completion in zip(SHARES, completions, strict=True):
            if share in (0.025, 0.1, 0.25):
                report(f"{share:.1%} {name}", completion, judgements)
                if name == "chosen":
                    report("  with the ensemble", complete_block(completion.block, vectors, [ensemble]), judgements)


if __name__ == "__main__":
    main(0 if "--tuning" in sys.argv else 1)
