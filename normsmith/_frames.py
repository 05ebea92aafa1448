"""Between norms and data frames."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from norms.formats import NormTable, ReadOptions
from norms.formats.cells import number
from norms.formats.files import read_bytes
from norms.formats.judgements import parse_norms_or_judgements
from norms.formats.options import NO_OPTIONS
from norms.formats.suggestions import SuggestionTable, parse_suggestions, read_suggestions

Norms: TypeAlias = pd.DataFrame | str | Path
SuggestionInput: TypeAlias = Norms | Mapping[str, Norms]
_ESTIMATE_COLUMNS = ("listers", "estimated_frequency", "estimated_low", "estimated_high", "reference_listers")


class NormsWarning(UserWarning):
    """Something was left out or merged."""


def read_norms(norms: Norms, **options: Any) -> pd.DataFrame:
    """Return one row a pair, from a file or a frame in any layout that the site imports.

    `options` are the command line's: concept, feature, frequency, participant, word, min_frequency, sheet,
    header_row, skip_row, transpose, encoding, delimiter, ignore, where (as in `{"group": "A"}`), count_rows and split.
    With `true` and `false`, the table is read as judgements, one for each pair, and those values give the verdicts.
    """
    table = table_of(norms, ReadOptions(**options))
    warn(table.warnings)
    wordings = {label: table.feature_info(label).wording for label in table.features}
    pairs = table.pairs
    return pd.DataFrame(
        {
            "concept": [pair.concept for pair in pairs],
            "feature": [pair.feature for pair in pairs],
            "origin": ["listed" if pair.verdict is None else "verified" for pair in pairs],
            "production_frequency": pd.Series([pair.frequency for pair in pairs], dtype=float),
            "verdict": pd.array([pair.verdict for pair in pairs], dtype="boolean"),
            "feature_type": [pair.type for pair in pairs],
            "wording": [wordings[pair.feature] for pair in pairs],
            "definition": [table.definitions.get(pair.concept, "") for pair in pairs],
            # Without these, counts of eight people would pass for counts of thirty.
            **{
                name: pd.Series([number(table.cell(pair, name)) for pair in pairs], dtype=float)
                for name in (_ESTIMATE_COLUMNS if table.has_estimates else ())
            },
        }
    )


def to_matrix(norms: Norms) -> pd.DataFrame:
    """Concepts down, features across: True, False where people rejected the pair, and NA where nobody was asked."""
    matrix = table_of(norms).to_matrix()
    true = matrix.true.toarray()
    frame = pd.DataFrame(
        true,
        index=pd.Index([concept.label for concept in matrix.concepts], name="concept"),
        columns=pd.Index([feature.label for feature in matrix.features], name="feature"),
        dtype="boolean",
    )
    return frame.where(true | matrix.false.toarray())


def table_of(norms: Norms, options: ReadOptions = NO_OPTIONS) -> NormTable:
    return parse_norms_or_judgements(bytes_of(norms), options)


def bytes_of(table: Norms) -> bytes:
    return as_csv(table) if isinstance(table, pd.DataFrame) else read_bytes(Path(table).expanduser())


def suggestion_tables(suggestions: SuggestionInput | None) -> dict[str, SuggestionTable]:
    """By the source's name. A lone table is always the same source, so that `predict` knows it from `fit`."""
    if suggestions is None:
        return {}
    named = suggestions if isinstance(suggestions, Mapping) else {"the suggestions": suggestions}
    return {str(source): _suggestion_table(table) for source, table in named.items()}


def _suggestion_table(table: Norms) -> SuggestionTable:
    if isinstance(table, pd.DataFrame):
        return parse_suggestions(as_csv(table))
    return read_suggestions(Path(table).expanduser())


def as_csv(frame: pd.DataFrame) -> bytes:
    """Frames go through the file readers, so that they get the same care. An index of row numbers is not data."""
    return frame.to_csv(index=not pd.api.types.is_integer_dtype(frame.index)).encode()


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, NormsWarning, stacklevel=3)
