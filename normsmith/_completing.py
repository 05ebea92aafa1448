"""Filling the unknown cells of a matrix."""

from pathlib import Path
from typing import Any

import pandas as pd

from modelling.completion import embed_block
from modelling.completion.matrix_file import parse_block
from modelling.completion.standalone import COLUMNS, complete_matrix
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER, ModelSettings
from modelling.spaces import DEFAULT_SPACE, open_space
from norms.formats import ReadOptions
from norms.formats.files import read_bytes
from normsmith._frames import Norms, as_csv, warn


def complete(
    matrix: Norms,
    *,
    space: str | Path = DEFAULT_SPACE,
    text_encoder: str = DEFAULT_TEXT_ENCODER,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Fill a matrix of 1, 0 and missing cells as the `complete` command does, and return a row for every cell.

    `options` are those of `read_norms`, and a `text_encoder` of "" turns it off. The frame's `attrs` hold the summary.
    """
    settings = ModelSettings(seed=seed, text_encoder=text_encoder)
    data = as_csv(matrix) if isinstance(matrix, pd.DataFrame) else read_bytes(Path(matrix).expanduser())
    block, warnings = parse_block(data, ReadOptions(**options))
    vectors = embed_block(block, open_space(str(space)), settings.text_encoder)
    completed = complete_matrix(block, vectors, settings.seed)
    warn(warnings + completed.notes)
    frame = pd.DataFrame(completed.rows(), columns=list(COLUMNS)).astype({"ask_order": "Int64"})
    frame.attrs.update(completed.summary())
    return frame
