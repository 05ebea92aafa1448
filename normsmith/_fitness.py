"""The fitness report for norms in a file or a frame."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from modelling import estimation
from modelling.estimation.classifier import classify
from modelling.estimation.estimates import checked_threshold
from norms.errors import UserError
from norms.formats import NormTable
from norms.formats.coded_lists import parse_coded_lists
from norms.formats.report import listing
from norms.formats.word_pairs import parse_ratings
from norms.labels import label_key
from norms.measures.fitness.estimation import Estimation
from norms.measures.fitness.inputs import CodedLists, Group, GroupedNorms, Recollection, Word
from norms.measures.fitness.report import assess
from norms.measures.fitness.rows import FitnessRow, fitness_rows
from norms.measures.fitness.similarity import Rating
from norms.measures.pairs import pair_array
from norms.measures.threshold import MCRAE_LISTERS
from normsmith._estimating import NO_SPACE, estimate_lists
from normsmith._frames import Norms, bytes_of, table_of, warn

CodedRow = tuple[str, str, str]  # concept, participant and feature


def fitness(
    norms: Norms,
    new_words: Iterable[str] = (),
    *,
    collected_again: Norms | None = None,
    lists: Norms | None = None,
    ratings: Norms | None = None,
    listers: int = MCRAE_LISTERS,
    threshold: float | None = None,
) -> pd.DataFrame:
    """Say whether new words are comparable with the other concepts, in the rows of `export --format fitness`.

    A concept without listed pairs is verified only. Those with listed pairs are imported, except for `new_words`.
    `collected_again` is norms for some of the imported concepts; `lists` has the columns concept, participant and
    feature, as the `code` command writes them; and `ratings` has two words and a number in each row.
    Lists of fewer than `listers` people give the estimates' accuracy, and those of imported concepts the equated
    threshold. Give `threshold` if the new words had another than 5 in 30.
    """
    checked_threshold(listers, threshold)
    table, features = table_of(norms), _Numbers()
    warn(table.warnings)
    concepts = {key: number for number, key in enumerate(sorted(map(label_key, table.concepts)))}
    new = set(_known([new_words] if isinstance(new_words, str) else new_words, concepts, "The norms have no"))
    pairs = _pairs(table, concepts, features)
    listed = set(pairs["concept"][pairs["listed"]].tolist())
    words = sorted(
        Word(pk, label, Group.VERIFIED if pk not in listed else Group.LISTED if pk in new else Group.IMPORTED)
        for label in table.concepts
        for pk in [concepts[label_key(label)]]
    )
    imported = {key: pk for key, pk in concepts.items() if pk in listed - new}
    grouped, rows = GroupedNorms(words, pairs, listers), [] if lists is None else _read_lists(lists)
    report = assess(
        grouped,
        again=None if collected_again is None else _recollection(table_of(collected_again), imported, features),
        lists=_coded_lists(rows, concepts) if rows else None,
        ratings=None if ratings is None else _ratings(ratings),
        estimation=_estimation(rows, table, imported, listers, threshold),
        classification=classify(grouped),
    )
    return pd.DataFrame(fitness_rows(report), columns=FitnessRow._fields).astype({"n": "Int64"})


class _Numbers(dict[str, int]):
    def __missing__(self, key: str) -> int:
        return self.setdefault(key, len(self))


def _known(labels: Iterable[str], concepts: dict[str, int], complaint: str) -> list[int]:
    labels = list(labels)
    if missing := [label for label in labels if label_key(label) not in concepts]:
        raise UserError(f"{complaint} {listing(missing, 'or')}: check the spelling and the sense.")
    return [concepts[label_key(label)] for label in labels]


def _pairs(table: NormTable, concepts: dict[str, int], features: _Numbers) -> np.ndarray:
    return pair_array(
        (
            concepts[label_key(pair.concept)],
            features[label_key(pair.feature)],
            table.comparable(pair),
            pair.verdict is None,
            pair.type or table.feature_info(pair.feature).type,
        )
        for pair in table.true_pairs
    )


def _recollection(table: NormTable, imported: dict[str, int], features: _Numbers) -> Recollection:
    _known(table.concepts, imported, "The imported concepts do not include")
    listed, verified = (
        {imported[label_key(pair.concept)] for pair in table.pairs if (pair.verdict is None) == is_listed}
        for is_listed in (True, False)
    )
    return Recollection(_pairs(table, imported, features), listed, verified)


def _read_lists(lists: Norms) -> list[CodedRow]:
    rows, warnings = parse_coded_lists(bytes_of(lists))
    warn(warnings)
    return rows


def _coded_lists(rows: list[CodedRow], concepts: dict[str, int]) -> CodedLists:
    frame, numbers = pd.DataFrame(rows, columns=["concept", "participant", "feature"]), _Numbers(concepts)
    return CodedLists(
        concepts=frame["concept"].map(lambda label: numbers[label_key(label)]).to_numpy(),
        lists=frame.groupby(["concept", "participant"], sort=False).ngroup().to_numpy(),
        features=pd.factorize(frame["feature"].mask(frame["feature"] == ""))[0],
    )


def _estimation(
    rows: list[CodedRow], table: NormTable, imported: dict[str, int], listers: int, threshold: float | None
) -> Estimation | None:
    """Estimate with the imported concepts as the only evidence, so that nothing is downloaded."""
    if not any(feature for _, _, feature in rows):
        return None
    lists, norms = estimation.CodedLists.from_rows(rows), table.to_matrix()
    known = np.flatnonzero([label_key(concept.label) in imported for concept in norms.concepts])
    found = estimate_lists(lists, norms.take(known) if len(known) else None, listers, None, NO_SPACE)
    usual, estimated_words = found.estimates.threshold, int((lists.listers < listers).sum())
    return Estimation(listers, usual, threshold or usual, estimated_words, found.bridge, found.accuracy)


def _ratings(ratings: Norms) -> dict[str, list[Rating]]:
    name = "ratings" if isinstance(ratings, pd.DataFrame) else Path(ratings).name
    found = parse_ratings(bytes_of(ratings))
    warn(found.warnings)
    return {name: list(found.pairs)}
