"""What the answers already given about a word say of its other features: after "is a bird", feathers."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import softmax

from modelling.predictors.arrays import top_columns
from modelling.predictors.ensemble.signals import Evidence, gather

MOST_IMAGINED_ANSWERS = 0.25
MOST_IMAGINED_WRITE_INS = 3


class Answers:
    def __init__(self, evidence: Evidence, known: sparse.csr_array) -> None:
        self.evidence, self.memory = evidence, evidence.memory
        self.yes, self.no = (known > 0).astype(np.float32), (known < 0).astype(np.float32)
        expected = np.clip(evidence.ridge, 0, 1)
        self.surprising_yes = self.yes.multiply(1 - expected).tocsr()
        self.surprising_no = self.no.multiply(expected).tocsr()
        # Known concepts gain by sharing the unexpected yeses, and lose by having what was refused.
        agreement = ((self.surprising_yes - self.surprising_no) @ self.memory.targets.T).toarray()
        agreement[evidence.own_rows >= 0, evidence.own_rows[evidence.own_rows >= 0]] = -np.inf
        self.agreement = (
            np.maximum(agreement, -1e3) / np.sqrt(1 + abs(known).sum(axis=1, dtype=np.float32) / 10)[:, None]
        )

    def candidates(self, count: int) -> np.ndarray:
        """As before any answer, but with the features of the concepts that the answers point to."""
        guess = self.evidence.first_guess + self._votes(4, 3) - (self.yes + self.no).toarray() * 9
        return top_columns(guess, count)

    def signals(self, candidates: np.ndarray) -> np.ndarray:
        return np.dstack([self.evidence.signals(candidates), gather(self._tables(), candidates, self.yes.shape)])

    def _votes(self, likeness: float, agreement: float) -> np.ndarray:
        return softmax(likeness * self.evidence.others + agreement * self.agreement, axis=1) @ self.memory.targets

    def _tables(self) -> Iterator[np.ndarray]:
        for likeness, agreement in ((8, 1.5), (4, 3), (12, 4)):
            votes = self._votes(likeness, agreement)
            yield votes
            yield np.log(votes + 0.003)
        for answers in (self.yes, self.no, self.surprising_yes, self.surprising_no):
            yield np.log1p(answers.sum(axis=1))[:, None]
            for links in (self.memory.implies, self.memory.implies.T, self.memory.wordings.similar.T):
                yield np.sqrt((answers @ links.power(2)).toarray())


def imagine_answers(evidence: Evidence, true: np.ndarray, count: int, random: np.random.Generator) -> sparse.csr_array:
    """Answers to learn from: verdicts on some of each word's best candidates, and now and then a few write-ins."""
    best = evidence.candidates(max(1, int(count * MOST_IMAGINED_ANSWERS)))
    asked = np.zeros(true.shape, dtype=bool)
    lengths = np.ceil(best.shape[1] * random.random((len(true), 1)) ** 1.5)
    np.put_along_axis(asked, best, np.arange(best.shape[1]) < lengths, axis=1)
    written = random.integers(-MOST_IMAGINED_WRITE_INS, MOST_IMAGINED_WRITE_INS + 1, (len(true), 1))
    asked |= true & (random.random(true.shape) * true.sum(axis=1, keepdims=True) < written)
    return sparse.csr_array(asked * np.where(true, np.float32(1), np.float32(-1)))
