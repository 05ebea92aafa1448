"""Fitting a block's model with all that the project offers it. This may load a text encoder, so only a job calls it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from annotation.blocks.fills import Method, last_judging
from annotation.blocks.grid import Grid
from annotation.blocks.judging import CellJudgements
from annotation.models import Block
from modelling.completion import Completion, complete_block, embed_block, language_model_judgements, model_scores
from modelling.completion.signals import Signal
from modelling.models import Run, Setup
from modelling.predictors import ModelSettings
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from norms.errors import UserError
from norms.progress import Progress


@dataclass(frozen=True, eq=False)
class Fitter:
    """All that a fit needs of the database, read at one moment."""

    block: Block
    grid: Grid
    setup: Setup
    judging: int | None
    #: The language model's, if the block has one.
    judgements: np.ndarray | None

    @classmethod
    def read(cls, block: Block, grid: Grid) -> Self:
        judgements = CellJudgements(block, block.language_model).matrix(grid) if block.language_model else None
        return cls(block, grid, Setup.of(block.project), last_judging(block), judgements)

    def fit(self, progress: Progress) -> tuple[Completion, Method]:
        matrix, space, run = self.grid.matrix, self.setup.space, self.block.run
        text_encoder = ModelSettings(**self.setup.settings).text_encoder
        vectors = embed_block(matrix, worker_space(space, progress), text_encoder, progress)
        signals, used = [], dict[str, Any](language_model=self.block.language_model, judging=self.judging)
        if run and (scores := self._scores(run, progress)):
            signals.append(scores)
            used |= {"run": run.number, "model": run.model}
        if self.judgements is not None:
            signals.append(language_model_judgements(self.judgements))
            used |= self._agreement(self.judgements)
        completion = complete_block(matrix, vectors, signals, progress)
        weights = {name: round(float(weight), 3) for name, weight in completion.posterior.signal_weights.items()}
        return completion, Method(space, text_encoder, vectors.missing, weights=weights, **used)

    def _scores(self, run: Run, progress: Progress) -> Signal | None:
        matrix = self.grid.matrix
        progress("Asking the project’s model", 0, 0)
        try:
            predictor = predictor_of(run)
            vectors, found = worker_space(run.space, progress).embed(matrix.concepts)
            scored = predictor.score([matrix.concepts[row] for row in np.flatnonzero(found).tolist()], vectors[found])
        except UserError:  # its file or its vector space is gone, and the block does nearly as well without
            return None
        own_column = {feature.label: column for column, feature in enumerate(predictor.features)}
        columns = np.array([own_column.get(feature.label, -1) for feature in matrix.features])
        scores = np.full(matrix.cells.shape, np.nan)
        scores[np.ix_(found, columns >= 0)] = scored[:, columns[columns >= 0]]
        # The run may have been trained on these, and would seem better than it is.
        scores[matrix.judged_earlier] = np.nan
        if np.isnan(scores).all():
            return None
        return model_scores(scores, are_probabilities=predictor.scores_are_probabilities)

    def _agreement(self, judgements: np.ndarray) -> dict[str, int]:
        matrix, judged = self.grid.matrix, ~np.isnan(judgements)
        by_both = judged & matrix.answered
        agreed = judgements[by_both] == matrix.true[by_both]
        return {"judged": int(judged.sum()), "compared": len(agreed), "agreed": int(agreed.sum())}
