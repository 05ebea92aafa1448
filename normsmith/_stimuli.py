"""The tables that stimuli are chosen from, as data frames."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from norms.errors import UserError
from norms.formats import NormTable, Pair, WordList, read_words
from norms.formats.report import Report, quoted
from norms.formats.variables import parse_variables
from norms.formats.word_pairs import WordPairs, given_pairs, parse_word_pairs
from norms.formats.words import given_words
from norms.formats.writers.table import Column, Table
from norms.labels import label_key
from norms.matrix import ConceptInfo
from norms.measures import Measures
from norms.measures.pairs import binary_measures, listed_measures, pair_array
from norms.stimuli import numeric_matrix as matrices
from norms.stimuli.concept_pairs import ConceptPairs, CosineRange, check_cosine_values
from norms.stimuli.concepts import ConceptLookup, TypeCount, measured_concepts, with_type_counts, with_variables
from norms.stimuli.lexical import checked_language, lexical_variables
from norms.stimuli.matching import DEFAULT_SETS, DEFAULT_SIZE, MatchedSets, MatchingDesign
from norms.stimuli.rdm import Rdm, Tally, binary_basis, default_values, frequency_basis
from norms.stimuli.variables import Variables, cells_by_concept, word_columns
from normsmith._frames import Norms, bytes_of, table_of, warn

GivenTable: TypeAlias = pd.DataFrame | str | Path
Words: TypeAlias = Iterable[str] | str | Path  # the words, or a file of them


def concepts(
    norms: Norms, variables: GivenTable | Sequence[GivenTable] = (), language: str | None = "en"
) -> pd.DataFrame:
    """Return a row for each concept: its measures, counts by feature type, length, Zipf frequency and `variables`."""
    table, language = table_of(norms), checked_language(language) if language else None
    infos, found = list(_concepts(table).values()), Variables()
    cells = ((pair.concept, dict(zip(table.extra_columns, pair.extra, strict=False))) for pair in table.pairs)
    found.add_texts("the norms", cells_by_concept(word_columns(table.extra_columns), cells))
    for given in [variables] if isinstance(variables, pd.DataFrame | str | Path) else variables:
        attached = parse_variables(bytes_of(given))
        warn(attached.warnings + found.attach("a table", attached, infos).warnings)
    listed = {pair.concept for pair in table.pairs if pair.verdict is None}
    rows = [(number, info, info.label not in listed) for number, info in enumerate(infos)]
    measured = measured_concepts([_measures(table, is_binary=False), _measures(table, is_binary=True)], rows)
    counts = (TypeCount(pair.concept, _type(table, pair), pair.verdict is None, 1) for pair in table.true_pairs)
    all_variables = lexical_variables(infos, language) + found.finished()
    frame = _frame(with_variables(with_type_counts(measured, counts), all_variables))
    return frame.assign(added=frame["added"] == "true")


def pairs(
    norms: Norms,
    given: GivenTable | Iterable[tuple[str, str]] | None = None,
    *,
    values: str | None = None,
    min_cosine: float | None = None,
    max_cosine: float | None = None,
) -> pd.DataFrame:
    """Return pairs with their cosine and shared features: all above 0, those in a range, or the `given` ones."""
    table, wanted = table_of(norms), CosineRange(min_cosine, max_cosine)
    check_cosine_values(values := _values(table, values))
    is_binary = values == "binary"
    features = dict(enumerate(table.features))
    lookup = ConceptLookup(_concepts(table))
    found = ConceptPairs(_measures(table, is_binary=is_binary), lookup, features, is_binary=is_binary)
    word_pairs = None if given is None else _word_pairs(given)
    warn(found.warnings(word_pairs))
    return _frame(found.table(wanted, word_pairs))


def numeric_matrix(
    norms: Norms, values: str | None = None, *, listers: int | None = None, include_false: bool = False
) -> pd.DataFrame:
    """Return concepts by features: frequencies or estimates, their share of so many `listers`, or "binary" 0 and 1."""
    table, report = table_of(norms), Report()
    values = values or ("estimate" if table.has_estimates else None)
    matrices.check_values(values := _values(table, values), include_false)
    if values == "share":
        matrices.check_listers(listers, max((pair.frequency or 0 for pair in table.pairs), default=0), "the table")
    by_concept: dict[str, dict[str, matrices.Cell]] = defaultdict(dict)
    for pair in sorted(table.pairs, key=lambda pair: pair.verdict is None):  # a listed row comes last, and stands
        if include_false or pair.verdict is not False:
            by_concept[pair.concept][pair.feature] = _matrix_cell(table, pair, values, listers)
    rows = [(label, list(by_concept[label].values())) for label in sorted(by_concept, key=label_key)]
    shown = {cell.feature for _, cells in rows for cell in cells if matrices.has_column(cell, values, include_false)}
    empty = [label for label, cells in rows if values != "binary" and all(cell.frequency is None for cell in cells)]
    report.note_any(matrices.EMPTY_ROWS, map(quoted, empty))
    warn(report.warnings)
    columns, numbers = matrices.numeric_matrix(rows, sorted(shown, key=label_key), values, include_false)
    return pd.DataFrame(
        [np.array(row[1:], float) for row in numbers],
        index=pd.Index([label for label, _ in rows], name="concept"),
        columns=pd.Index([column.name for column in columns[1:]], name="feature"),
    )


def rdm(
    norms: Norms,
    words: Words | None = None,
    *,
    values: str | None = None,
    feature_type: str | Sequence[str] = (),
    listers: int | None = None,
) -> pd.DataFrame:
    """Return 1 − the cosine between `words`, in their order. A word that the norms cannot give has NaN, and is named.

    `values` is "frequency", the default if every word has frequencies, or "binary". The frame's
    `attrs["noise_ceiling"]` is None unless the file has votes or you give the number of `listers` of each concept.
    """
    table, word_list = table_of(norms), _word_list(words)
    lookup, true = ConceptLookup(_concepts(table)), _pair_array(table)
    check_cosine_values(values := _values(table, values) if values else default_values(true, lookup, word_list))
    rows, columns = _numbers(table)

    def tally(pair: Pair, hits: float, people: int) -> Tally:
        return rows[pair.concept], columns[pair.feature], hits, people, _type(table, pair)

    if values == "binary":
        basis = binary_basis(true, (tally(one, one.votes.yes, sum(one.votes[:2])) for one in table.pairs if one.votes))
    else:
        counted = (one for one in table.pairs if not table.estimate(one)[0])
        basis = frequency_basis(true, (tally(one, one.frequency, listers or 0) for one in counted if one.frequency))
    found = Rdm(basis, lookup, word_list, [feature_type] if isinstance(feature_type, str) else feature_type)
    warn(found.warnings)
    frame = pd.DataFrame(list(found.rows()), index=pd.Index(found.labels, name="concept"), columns=found.labels)
    ceiling = found.noise_ceiling()
    frame.attrs |= {"values": values, "noise_ceiling": ceiling and ceiling.ceiling.value}
    return frame


def matched(
    concepts: pd.DataFrame,
    differ: str,
    match: str | Sequence[str] = (),
    *,
    sets: int = DEFAULT_SETS,
    size: int = DEFAULT_SIZE,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Choose sets that `differ` on one column of a concept table and `match` on others. Return them and their means."""
    if "concept" not in concepts:
        raise UserError("The table needs a column called concept, as `normsmith.concepts` gives it.")
    frame = concepts[["concept", *concepts.columns.drop("concept")]]
    numbers = frame.select_dtypes("number").columns
    columns = [Column(str(name), "number" if name in numbers else "string") for name in frame.columns]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    design = MatchingDesign(differ, [match] if isinstance(match, str) else match, sets, size, seed)
    chosen = MatchedSets(Table(columns, rows), design)
    warn(chosen.notes())
    return _frame(chosen.stimuli()), _frame(chosen.means())


def _word_list(words: Words | None) -> WordList | None:
    if words is None:
        return None
    return read_words(Path(words).expanduser()) if isinstance(words, str | Path) else given_words(map(str, words))


def _matrix_cell(table: NormTable, pair: Pair, values: str, listers: int | None) -> matrices.Cell:
    frequency, estimate = pair.frequency, table.estimate(pair)[0]
    if values == "estimate":
        frequency = table.comparable(pair)
    elif values == "share" and estimate:
        frequency, listers = estimate, table.sizes[pair.concept][1]
    return matrices.Cell(pair.feature, pair.verdict is None, pair.verdict is not False, frequency, listers)


def _values(table: NormTable, asked: str | None) -> str:
    values = matrices.values_for(asked, has_frequencies=any(pair.frequency for pair in table.pairs))
    if values == "binary" and not asked:
        warn([matrices.NO_FREQUENCIES])
    return values


def _concepts(table: NormTable) -> dict[int, ConceptInfo]:
    return dict(enumerate(map(table.concept_info, sorted(table.concepts, key=label_key))))


def _type(table: NormTable, pair: Pair) -> str:
    return pair.type or table.feature_types.get(pair.feature, "")


def _numbers(table: NormTable) -> tuple[dict[str, int], dict[str, int]]:
    """Number the concepts and the features, by their labels."""
    concepts = {info.label: number for number, info in _concepts(table).items()}
    return concepts, {label: number for number, label in enumerate(table.features)}


def _pair_array(table: NormTable) -> np.ndarray:
    rows, columns = _numbers(table)
    return pair_array(
        (rows[pair.concept], columns[pair.feature], table.comparable(pair), pair.verdict is None, _type(table, pair))
        for pair in table.true_pairs
    )


def _measures(table: NormTable, *, is_binary: bool) -> Measures:
    return (binary_measures if is_binary else listed_measures)(_pair_array(table))


def _word_pairs(given: GivenTable | Iterable[tuple[str, str]]) -> WordPairs:
    if not isinstance(given, pd.DataFrame | str | Path):
        return given_pairs(given)
    if isinstance(given, pd.DataFrame) and given.shape[1] == 2:  # whatever its columns are called
        is_reversed = [str(name).lower() for name in given.columns] == ["target", "prime"]
        given = given.set_axis(["target", "prime"] if is_reversed else ["prime", "target"], axis="columns")
    return parse_word_pairs(bytes_of(given))


def _frame(table: Table) -> pd.DataFrame:
    frame = pd.DataFrame(table.rows, columns=[column.name for column in table.columns])
    numeric = [column.name for column in table.columns if column.type in ("number", "integer")]
    return frame.astype(dict.fromkeys(numeric, float))
