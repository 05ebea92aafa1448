"""The `estimate` command on 5,000 words with eight simulated listers each, beside reading and counting the file."""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from modelling.estimation import CodedLists
from modelling.spaces import open_space
from norms.formats import read_norms
from norms.formats.coded_lists import read_coded_lists
from norms.measures.threshold import MCRAE_LISTERS
from tests.reference import MCRAE

WORDS, LISTERS = 5000, 8
#: Each list also has so many features that few others give, as real lists do.
RARE_FEATURES = 3


def write_lists(path: Path) -> None:
    """Give each word the rates of one of McRae's concepts, and a name that has a vector."""
    random, norms = np.random.default_rng(0), read_norms(MCRAE).to_matrix()
    terms = sorted({term.lower() for feature in norms.features for term in feature.wording.split() if term.isalpha()})
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["concept", "participant", "feature"])
        for word in range(WORDS):
            row = word % len(norms.concepts)
            rates, label = norms.listed[[row]], f"{norms.concepts[row].word}_({word})"
            for person in range(LISTERS):
                given = rates.indices[random.random(rates.nnz) < rates.data / MCRAE_LISTERS]
                drawn = random.integers(len(terms), size=(RARE_FEATURES, 2))
                rare = [f"has_{terms[one]}_{terms[other % 100]}" for one, other in drawn]
                features = [norms.features[column].label for column in given] + rare
                writer.writerows((label, f"p{person}", feature) for feature in features)


def main() -> None:
    open_space()  # its first download is not timed
    with tempfile.TemporaryDirectory() as folder:
        coded, output = Path(folder) / "coded.csv", Path(folder) / "estimates.csv"
        write_lists(coded)
        started = time.process_time()
        pairs = len(CodedLists.from_rows(read_coded_lists(coded).rows).pairs.word)
        counting = time.process_time() - started
        started = time.perf_counter()
        command = ["estimate", str(coded), "--inventory", str(MCRAE), "--output", str(output)]
        subprocess.run([sys.executable, "-m", "norms_site", *command], check=True)
        elapsed = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = used.ru_utime + used.ru_stime
    gib = used.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(f"{pairs:,} pairs: {seconds:.0f} s of CPU ({elapsed:.0f} s on the clock), {gib:.2f} GiB")
    print(f"That is {seconds / counting:.0f} times the {counting:.1f} s of reading and counting.")


if __name__ == "__main__":
    main()
