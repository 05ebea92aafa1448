"""The paper's tables as a data frame."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from modelling.evaluation.comparison import Evaluation, evaluate_model
from modelling.evaluation.embedding import defaults_for, embed_norms, some_of
from modelling.evaluation.splits import drawn_splits, named_split
from modelling.evaluation.suggestions import suggestions_for
from modelling.predictors import DEFAULT_MODEL, ModelSettings, create_predictor
from modelling.spaces import open_space
from norms.errors import UserError
from norms.labels import label_key
from normsmith._frames import Norms, SuggestionInput, suggestion_tables, table_of, warn


def evaluate(
    norms: Norms,
    models: str | Iterable[str] = DEFAULT_MODEL,
    *,
    splits: int | None = None,
    test_concepts: Iterable[str] | None = None,
    hold_out: str = "random",
    suggestions: SuggestionInput | None = None,
    space: str | Path | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """One row a model: overlap and retrieval on held-out concepts, in percent."""
    if splits is not None and (splits < 1 or (splits > 1 and test_concepts is not None)):
        raise UserError("Give either test_concepts, or a number of splits from 1 up.")
    if test_concepts is not None and hold_out != "random":
        raise UserError("Give either test_concepts or hold_out.")
    chosen = ModelSettings(**settings)
    # A misspelt name is refused now, and not after the models before it have trained.
    names = [create_predictor(name).name for name in ([models] if isinstance(models, str) else models)]
    table = table_of(norms)
    if space is None:
        space, chosen = defaults_for(table.concepts, chosen)
    opened = open_space(str(space))
    matrix, vectors, _ = embedded = embed_norms(table.to_matrix(), opened)
    suggested, left_out = suggestions_for(matrix.row_of, suggestion_tables(suggestions))
    warn(table.warnings + embedded.warnings + left_out)
    if test_concepts is None:
        parts = drawn_splits(matrix, hold_out, splits, chosen.seed)
    else:
        labels, known = list(test_concepts), {label_key(concept.label) for concept in matrix.concepts}
        parts = [named_split(matrix, labels)]
        if unknown := [label for label in labels if label_key(label) not in known]:
            warn([f"Not tested, as the norms lack them or they have no vector: {some_of(unknown)}."])
    rows = [
        _row(evaluate_model(name, matrix, vectors, parts, chosen, space=opened, suggestions=suggested))
        for name in names
    ]
    return pd.DataFrame(rows, index=pd.Index(names, name="model"))


def _row(result: Evaluation) -> dict[str, float]:
    low, high = result.test_overlap_interval
    row = {
        "test_overlap": result.test_overlap,
        "test_overlap_low": low,
        "test_overlap_high": high,
        "train_overlap": result.train_overlap,
        **{f"retrieval_{depth}": share for depth, share in result.retrieval.items()},
        "fit_seconds": result.fit_seconds,
    }
    if effect := result.suggestions:
        row |= {
            "suggested_concepts": effect.concepts,
            "overlap_with_suggestions": effect.overlap,
            "overlap_without_suggestions": effect.overlap_without,
            "new_features_found": effect.new_features_found,
        }
    return row
