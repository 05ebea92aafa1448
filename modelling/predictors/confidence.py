"""From a model's score to a calibrated probability."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.special import expit, logit

Meaning = Literal["listed", "accepted"]

#: About as many questions as a word is asked.
BEST_PROPOSALS = 12


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: the chance that a pair is listed, or accepted, as a rising function of its score."""

    meaning: Meaning
    slope: float
    intercept: float
    #: Scores that are already probabilities are scaled as log-odds.
    from_probability: bool = False

    @classmethod
    def fit(cls, meaning: Meaning, scores: np.ndarray, outcomes: np.ndarray, *, from_probability: bool = False) -> Self:
        from sklearn.linear_model import LogisticRegression

        evidence = _evidence(np.ravel(scores), from_probability)
        spread = float(evidence.std()) or 1.0
        # One imagined hit and one miss at the mean keep the fit finite when every outcome is the same.
        inputs = np.append(evidence, [evidence.mean()] * 2) / spread
        targets = np.append(np.ravel(outcomes).astype(bool), [True, False])
        fitted = LogisticRegression().fit(inputs[:, None], targets)
        if fitted.coef_.item() <= 0:  # the score tells nothing, so every pair gets the base rate
            return cls(meaning, 0.0, float(logit(targets.mean())), from_probability)
        return cls(meaning, fitted.coef_.item() / spread, fitted.intercept_.item(), from_probability)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return expit(self.slope * _evidence(scores, self.from_probability) + self.intercept)


def expected_precision(chances: np.ndarray) -> np.ndarray:
    """Return, for each row of chances, the share of its best proposals that should turn out true."""
    return np.sort(chances, axis=1)[:, -BEST_PROPOSALS:].mean(axis=1)


def _evidence(scores: np.ndarray, from_probability: bool) -> np.ndarray:
    scores = np.asarray(scores, dtype=np.float64)
    return logit(np.clip(scores, 1e-9, 1 - 1e-9)) if from_probability else scores
