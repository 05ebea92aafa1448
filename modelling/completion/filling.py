"""From what is known of a block to a probability and a verdict for every cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from modelling.completion.block import Block
from modelling.completion.factorisation import Posterior, fit_posterior
from modelling.completion.signals import BlockVectors, Signal, own_signals
from norms.progress import Progress, silent

#: Only a known cell has a probability of 0 or 1.
LEAST_PROBABILITY = 1e-4
#: Up to the first probability a cell is filled as false, and above the second as true, whatever its feature expects.
ALWAYS_FALSE, ALWAYS_TRUE = 0.25, 0.5


@dataclass(frozen=True, eq=False)
class Completion:
    block: Block
    posterior: Posterior

    @cached_property
    def probability(self) -> np.ndarray:
        """For each cell, the chance that people would call it true."""
        predicted = np.clip(ndtr(self.posterior.margin.astype(float)), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        return np.where(self.block.unknown, predicted, self.block.true)

    @cached_property
    def verdict(self) -> np.ndarray:
        """Whether each cell is true. A feature is made true of as many words as it is expected to be true of.

        A plain cut at one half would thin out the features that are in doubt, and so distort the words' cosines.
        """
        probability = self.probability
        falling = np.vstack([np.sort(probability, axis=0)[::-1], np.zeros(probability.shape[1])])
        expected = probability.sum(axis=0, keepdims=True).round().astype(int)
        first_left_out = np.take_along_axis(falling, expected, axis=0)
        return probability > np.clip(first_left_out, ALWAYS_FALSE, ALWAYS_TRUE)

    @cached_property
    def chance_of_error(self) -> np.ndarray:
        """For each cell, the chance that an answer would differ from its verdict."""
        return np.where(self.verdict, 1 - self.probability, self.probability)


def complete_block(
    block: Block, vectors: BlockVectors, signals: Sequence[Signal] = (), progress: Progress = silent
) -> Completion:
    """Fit the model afresh. `signals` come from `model_scores` and `language_model_judgements`."""
    # Listed pairs are all true, so they are no observations to learn from, and come in through signals alone.
    judged = block.answered | block.judged_earlier
    posterior = fit_posterior(judged, block.true, vectors, [*own_signals(block, vectors), *signals], progress)
    return Completion(block, posterior)
