"""From a few people's coded lists to norms."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from modelling.estimation import CodedLists, EstimatedPair, Estimates, estimate_frequencies
from modelling.estimation.accuracy import held_out_accuracy
from modelling.estimation.bridging import bridge
from modelling.estimation.estimates import LEVEL, checked_threshold
from modelling.spaces import DEFAULT_SPACE, open_space
from norms.errors import UserError
from norms.formats import ReadError, ReadOptions
from norms.formats.coded_lists import parse_coded_lists, read_coded_lists
from norms.formats.report import counted
from norms.matrix import NormMatrix
from norms.measures.fitness.estimation import Accuracy, Bridge
from norms.measures.threshold import MCRAE_LISTERS
from norms.progress import Progress, silent
from normsmith._frames import Norms, as_csv, table_of, warn

NO_SPACE = "none"
#: With fewer listers, much of what would reach the threshold has not been listed at all.
FEWEST_LISTERS_ADVISED = 4


class Estimation(NamedTuple):
    estimates: Estimates
    accuracy: Accuracy | None
    bridge: Bridge | None
    warnings: list[str]

    @property
    def summary(self) -> dict[str, Any]:
        estimates, lists = self.estimates, self.estimates.lists
        return {
            "concepts": len(lists.concepts),
            "estimated_concepts": int((lists.listers < estimates.reference).sum()),
            "lists": len(lists.word),
            "pairs": len(lists.pairs.word),
            "included": int(estimates.included.sum()),
            "reference_listers": estimates.reference,
            "threshold": estimates.threshold,
            "interval": LEVEL,
            "accuracy": asdict(self.accuracy) if self.accuracy else None,
            "bridge": asdict(self.bridge) if self.bridge else None,
        }


def estimate(
    coded: Norms,
    inventory: Norms | None = None,
    *,
    listers: int = MCRAE_LISTERS,
    threshold: float | None = None,
    space: str | Path | None = DEFAULT_SPACE,
    **options: Any,
) -> pd.DataFrame:
    """Estimate how many of `listers` people would give each listed pair, as the `estimate` command does.

    The frame also has each pair's `chance` of reaching the threshold. Its `attrs` hold the command's summary.
    """
    found = estimate_table(coded, inventory, listers, threshold, str(space or NO_SPACE), ReadOptions(**options))
    warn(found.warnings)
    frame = pd.DataFrame(found.estimates.rows(), columns=list(EstimatedPair._fields))
    frame.attrs = found.summary
    return frame


def estimate_table(
    coded: Norms,
    inventory: Norms | None,
    listers: int,
    threshold: float | None,
    space_name: str,
    options: ReadOptions,
    progress: Progress = silent,
) -> Estimation:
    checked_threshold(listers, threshold)  # a wrong number is refused before the work starts
    if isinstance(coded, pd.DataFrame):
        table = parse_coded_lists(as_csv(coded), options)
    else:
        table = read_coded_lists(Path(coded).expanduser(), options)
    norms = None if inventory is None else _read_inventory(inventory)
    found = estimate_lists(CodedLists.from_rows(table.rows), norms, listers, threshold, space_name, progress)
    return found._replace(warnings=table.warnings + found.warnings)


def estimate_lists(
    lists: CodedLists,
    norms: NormMatrix | None,
    listers: int,
    threshold: float | None,
    space_name: str,
    progress: Progress = silent,
) -> Estimation:
    # Words with listers enough need no evidence, and so no download.
    needs_space = space_name.lower() != NO_SPACE and lists.listers.min() < listers
    space = open_space(space_name, progress) if needs_space else None
    estimates = estimate_frequencies(
        lists, norms, reference=listers, threshold=threshold, space=space, progress=progress
    )
    accuracy = held_out_accuracy(lists, norms, reference=listers, space=space, progress=progress)
    shared = bridge(estimates, norms) if norms else None
    return Estimation(estimates, accuracy, shared, _notes(estimates, shared))


def _read_inventory(inventory: Norms) -> NormMatrix:
    try:
        return table_of(inventory).to_matrix()
    except ReadError as error:
        raise UserError(f"The inventory must be readable with no options: {error}") from error


def _notes(estimates: Estimates, shared: Bridge | None) -> list[str]:
    lists, notes = estimates.lists, []
    if few := int((lists.listers < min(FEWEST_LISTERS_ADVISED, estimates.reference)).sum()):
        notes.append(
            f"Words with fewer than {FEWEST_LISTERS_ADVISED} listers, whose features are largely guesses: {few:,}."
        )
    if empty := int((lists.counts.sum(axis=1) == 0).sum()):
        notes.append(f"Words with no coded feature, which have no row: {empty:,}.")
    if shared:
        notes.append(
            f"The inventory also has {counted(len(shared.words), 'word')} of these lists, with "
            f"{shared.known_features:.1f} features a word against {shared.as_it_stands.features:.1f} here. "
            "Those rows of it were not used as evidence."
        )
    return notes
