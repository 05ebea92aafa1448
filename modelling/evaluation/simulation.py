"""A study with simulated raters, who answer from known norms. It selects and trains as a live project does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from modelling.evaluation.comparison import prefixed
from modelling.evaluation.metrics import overlaps
from modelling.evaluation.splits import TEST_SHARE, described_rows
from modelling.predictors import ModelSettings, Predictor, create_predictor
from modelling.predictors.arrays import columns_in
from modelling.predictors.selection import choose_questions
from modelling.spaces import Space
from norms.errors import UserError
from norms.matrix import NormMatrix
from norms.progress import Progress, silent

USUAL_CONCEPTS = 100
MOST_ROUNDS = MOST_SEEDS = 50


@dataclass(frozen=True)
class Plan:
    """The shape of a study. A size left as None is fitted to the norms."""

    seed_concepts: int | None = None
    rounds: int = 3
    words_per_round: int | None = None
    questions_per_word: int = 12
    #: A word's next questions are chosen after this many answers; None asks them all at once.
    choose_every: int | None = None
    write_ins: int = 0
    rater_error: float = 0.0
    seeds: int = 3

    def fitted_to(self, norms: NormMatrix) -> Self:
        return self.for_concepts(len(described_rows(norms)))

    def for_concepts(self, concepts: int) -> Self:
        usable = concepts - round(concepts * TEST_SHARE)
        start = self.seed_concepts or max(2, min(USUAL_CONCEPTS, usable // (self.rounds + 1)))
        words = self.words_per_round or max(1, min(USUAL_CONCEPTS, (usable - start) // self.rounds))
        if start + words * self.rounds >= concepts:
            raise UserError(
                f"{start:,} seed concepts and {self.rounds} rounds of {words:,} words leave none of the {concepts:,} "
                "concepts to test on: ask for fewer seed concepts, rounds or words."
            )
        return replace(self, seed_concepts=start, words_per_round=words)


@dataclass(frozen=True)
class Outcome:
    """Means over the seeds. Overlap is on concepts never asked about, before the study and after each round."""

    accepted_per_100: float
    accepted_per_100_by_round: list[float]
    accepted_per_100_by_seed: list[float]
    overlap_by_round: list[float]
    questions: float
    accepted: float
    #: The same study with the first model kept throughout.
    never_retrained: "Outcome | None" = None


class _Round(NamedTuple):
    questions: int
    accepted: int
    overlap_before: float
    overlap_after: float


def simulate_model(
    name: str,
    truth: NormMatrix,
    vectors: np.ndarray,
    plan: Plan,
    settings: ModelSettings | None = None,
    progress: Progress = silent,
    space: Space | None = None,
) -> Outcome:
    plan = plan.fitted_to(truth)
    settings = settings or ModelSettings()
    retrained, kept = [], []
    for number, seed in enumerate(range(settings.seed, settings.seed + plan.seeds), start=1):
        report = prefixed(progress, f"{name}, seed {number} of {plan.seeds}")
        study = _Study(truth, vectors, plan, seed, space)
        first = study.train(name, settings, report)
        kept.append(list(_Study(truth, vectors, plan, seed, space).run(first, report, retrain=False)))
        retrained.append(list(study.run(first, report, retrain=True)))
    return replace(_summarise(retrained), never_retrained=_summarise(kept))


class _Study:
    def __init__(self, truth: NormMatrix, vectors: np.ndarray, plan: Plan, seed: int, space: Space | None) -> None:
        assert plan.seed_concepts and plan.words_per_round, "the plan has been fitted to the norms"
        self.plan, self.space = plan, space
        self.random = np.random.default_rng(seed)
        sizes = [plan.seed_concepts] + [plan.words_per_round] * plan.rounds
        inside, outside = np.split(self.random.permutation(described_rows(truth)), [sum(sizes)])
        self.test, self.test_vectors = truth.take(outside), vectors[outside]
        self.truth, self.vectors = truth.take(inside), vectors[inside]
        start, *self.words_by_round = np.split(np.arange(len(inside)), np.cumsum(sizes)[:-1])
        listed, verified = self.truth.listed[start].tocoo(), self.truth.verified[start].tocoo()
        self.listed = list(zip(*listed.coords, listed.data, strict=True))
        self.verdicts = dict(zip(zip(*verified.coords, strict=True), verified.data, strict=True))

    def project(self) -> NormMatrix:
        verdicts = ((*pair, verdict) for pair, verdict in self.verdicts.items())
        return NormMatrix.build(self.truth.concepts, self.truth.features, self.listed, verdicts)

    def train(self, name: str, settings: ModelSettings, progress: Progress) -> Predictor:
        return create_predictor(name, settings).fit(self.project(), self.vectors, progress, self.space)

    def run(self, predictor: Predictor, progress: Progress, *, retrain: bool) -> Iterator[_Round]:
        overlap = self._overlap(predictor)
        for number, words in enumerate(self.words_by_round, start=1):
            report = prefixed(progress, f"Round {number}")
            report("Asking", 0, 0)
            answers, before = self._ask(predictor, words), overlap
            self._write_in(words)
            if retrain:
                predictor = self.train(predictor.name, predictor.settings, report)
                overlap = self._overlap(predictor)
            yield _Round(len(answers), sum(answers), before, overlap)

    def _overlap(self, predictor: Predictor) -> float:
        return float(overlaps(predictor, self.test, self.test_vectors).mean())

    def _ask(self, predictor: Predictor, words: np.ndarray) -> list[bool]:
        answers = []
        total = self.plan.questions_per_word
        step = self.plan.choose_every or total
        for done in range(0, total, step):
            for question in choose_questions(
                predictor, self.project(), self.vectors, words, per_word=min(step, total - done)
            ):
                column = self.truth.column_of[question.feature]
                is_true = column in columns_in(self.truth.true, question.row)
                answers.append(is_true != (self.random.random() < self.plan.rater_error))
                self.verdicts[question.row, column] = 1 if answers[-1] else -1
        return answers

    def _write_in(self, words: np.ndarray) -> None:
        """A rater adds what comes to mind first: the most often produced of the features that were not asked about."""
        for row in words:
            missed = [column for column in columns_in(self.truth.true, row) if (row, column) not in self.verdicts]
            frequencies = self.truth.listed[[row]].toarray()[0]
            for column in sorted(missed, key=frequencies.__getitem__, reverse=True)[: self.plan.write_ins]:
                self.verdicts[row, column] = 1


def _summarise(studies: list[list[_Round]]) -> Outcome:
    questions, accepted, before, after = np.moveaxis(np.array(studies, dtype=float), 2, 0)

    def per_100(axis: int | None) -> np.ndarray:
        return 100 * accepted.sum(axis=axis) / np.maximum(questions.sum(axis=axis), 1)

    return Outcome(
        accepted_per_100=float(per_100(None)),
        accepted_per_100_by_round=per_100(0).tolist(),
        accepted_per_100_by_seed=per_100(1).tolist(),
        overlap_by_round=[float(before[:, 0].mean()), *after.mean(axis=0).tolist()],
        questions=float(questions.sum() / len(studies)),
        accepted=float(accepted.sum() / len(studies)),
    )
