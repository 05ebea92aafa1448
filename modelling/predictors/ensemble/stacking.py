"""The rankers' lessons: signals for known concepts, from memories that have never seen them.

Whole folds are held out. With one concept left out at a time, a feature's count would give the answer away.
"""

from dataclasses import replace

import numpy as np

from modelling.predictors.ensemble.answers import Answers, imagine_answers
from modelling.predictors.ensemble.memory import Examples, Memory
from modelling.predictors.ensemble.ranker import Lessons
from modelling.predictors.ensemble.signals import Evidence
from modelling.predictors.ensemble.texts import Wordings
from modelling.predictors.settings import ModelSettings
from norms.matrix import NormMatrix
from norms.progress import Progress

FOLDS = 10
#: Large norms teach the rankers enough before every fold has had its turn.
ENOUGH_CONCEPTS = 1100
#: Inside a fold Feature2Vec runs this many times fewer epochs, at this many times the rate.
HASTE = 6
IMAGINED_SESSIONS = 3


def collect_lessons(
    norms: NormMatrix,
    vectors: np.ndarray,
    examples: Examples,
    wordings: Wordings,
    *,
    text_share: float,
    candidates: int,
    settings: ModelSettings,
    progress: Progress,
) -> tuple[Lessons, Lessons]:
    """Lessons for words of which nothing is known, and for words that have some answers."""
    from modelling.predictors.trainer import LEARNING_RATE, train_feature_table  # scoring must not import torch

    random = np.random.default_rng(settings.seed)
    hasty = replace(settings, epochs=max(1, settings.epochs // HASTE))
    folds = _folds(np.flatnonzero(examples.listed), random)
    fresh, answered = [], []
    for number, unseen in enumerate(folds):

        def report(stage: str, done: int, total: int, loss: float | None = None, number: int = number) -> None:
            progress("Weighing the evidence", number * total + done, len(folds) * total)

        seen = np.setdiff1d(np.arange(len(vectors)), unseen)
        table = train_feature_table(norms.take(seen), vectors[seen], hasty, report, learning_rate=LEARNING_RATE * HASTE)
        memory = Memory(examples.take(seen), wordings, table, text_share)
        concepts = [norms.concepts[row] for row in unseen]
        evidence = Evidence(memory, concepts, examples.take(unseen).views, np.full(len(unseen), -1))
        true = norms.true[unseen].toarray()
        # A feature that only the unseen concepts have is never a candidate: no new word could be asked about it.
        # Verdicts on it do not count either, since it was only asked about because an unseen concept has it.
        askable = np.broadcast_to(memory.true[examples.listed[seen]].sum(axis=0) > 0, true.shape)
        columns = evidence.candidates(candidates)
        fresh.append(_lessons(evidence.signals(columns), columns, true, askable, unseen))
        for _ in range(IMAGINED_SESSIONS):
            known = imagine_answers(evidence, true & askable, candidates, random)
            answers = Answers(evidence, known)
            columns = answers.candidates(candidates)
            answered.append(_lessons(answers.signals(columns), columns, true, askable & (known.toarray() == 0), unseen))
    return _joined(fresh), _joined(answered)


def _folds(rows: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    folds = np.array_split(random.permutation(rows), min(FOLDS, len(rows)))
    return folds[: -(-ENOUGH_CONCEPTS // len(folds[0]))]


def _lessons(
    signals: np.ndarray, columns: np.ndarray, true: np.ndarray, askable: np.ndarray, rows: np.ndarray
) -> Lessons:
    kept = np.take_along_axis(askable, columns, axis=1)
    concepts = np.broadcast_to(rows[:, None], columns.shape)
    return Lessons(signals[kept], np.take_along_axis(true, columns, axis=1)[kept], concepts[kept])


def _joined(parts: list[Lessons]) -> Lessons:
    return Lessons(*(np.concatenate(field) for field in zip(*parts, strict=True)))
