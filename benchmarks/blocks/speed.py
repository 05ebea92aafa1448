"""The time and memory of one update: `python -m benchmarks.blocks.speed [WORDS FEATURES]`.

The words and wordings are Buchanan's and McRae's, and the answers are simulated. The baseline is one singular value
decomposition of the full matrix. The first run encodes the texts, so run it twice to see an update alone.
"""

import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.ensemble import seconds
from modelling.completion import Block, Cell, clustered_order, complete_block, embed_block, plan_round, round_size
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import open_space
from norms.formats import ReadOptions, read_norms
from norms.matrix import ConceptInfo, FeatureInfo
from tests.reference import MCRAE, REFERENCE

ASKED, LISTED = 0.25, 0.01


def simulated_block(words: int, features: int) -> tuple[Block, np.ndarray]:
    options = ReadOptions(feature="translated", frequency="frequency_translated")
    buchanan = read_norms(REFERENCE / "buchanan" / "top words 2016.xlsx", options)
    labels = [*read_norms(MCRAE).features, *(f"is like {word}" for word in buchanan.features)]
    random = np.random.default_rng(0)
    true = random.normal(size=(words, 10)) @ random.normal(size=(10, features)) > 4
    draws = random.random(true.shape)
    cells = np.select([true & (draws < LISTED), draws > 1 - ASKED], [Cell.LISTED, np.where(true, Cell.YES, Cell.NO)])
    concepts = list(map(ConceptInfo.from_label, buchanan.concepts[:words]))
    return Block(concepts, list(map(FeatureInfo.from_label, labels[:features])), cells.astype(np.int8)), true


def update(block: Block) -> None:
    """Do all that a project does between two rounds."""
    completion = complete_block(block, embed_block(block, open_space(), DEFAULT_TEXT_ENCODER))
    plan_round(completion, round_size(block), seed=0)
    clustered_order(completion.probability)


def command(block: Block) -> None:
    texts = np.array(["", "1", "0", "listed"])[block.cells]
    frame = pd.DataFrame(texts, [one.label for one in block.concepts], [one.label for one in block.features])
    with tempfile.TemporaryDirectory() as folder:
        matrix, output = Path(folder, "matrix.csv"), Path(folder, "completed.csv")
        frame.to_csv(matrix, index_label="concept")
        arguments = [sys.executable, "-m", "norms_site", "complete", matrix, "--output", output]
        subprocess.run(arguments, check=True, capture_output=True)


def main(words: int = 500, features: int = 2000) -> None:
    block, true = simulated_block(words, features)
    baseline = min(seconds(lambda: np.linalg.svd(true.astype(float), full_matrices=False)) for _ in range(3))
    print(f"{len(block.concepts):,} words by {len(block.features):,} features; the baseline takes {baseline:.2f} s")
    jobs = ("an update", update, resource.RUSAGE_SELF), ("the command", command, resource.RUSAGE_CHILDREN)
    for name, job, process in jobs:
        before = resource.getrusage(process)
        taken = seconds(partial(job, block))
        after = resource.getrusage(process)
        processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        peak = after.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 2**30
        print(f"{name}: {taken:.1f} s ({taken / baseline:.0f} baselines), {processor:.1f} s CPU, {peak:.2f} GiB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
