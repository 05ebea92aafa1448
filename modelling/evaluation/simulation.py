"""A study with simulated raters, who answer from known norms. It selects and trains as a live project does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from modelling.evaluation.comparison import prefixed
from modelling.evaluation.metrics import overlaps
from modelling.evaluation.splits import TEST_SHARE, Split, described_rows
from modelling.evaluation.suggestions import stems_of
from modelling.predictors import ModelSettings, Predictor, create_predictor
from modelling.predictors.arrays import columns_in
from modelling.predictors.ranking import NEW_SHARE, new_questions_among
from modelling.predictors.selection import ChosenPair, choose_questions
from modelling.predictors.suggestions import NO_SUGGESTIONS, Suggestions
from modelling.spaces import Space
from norms.errors import UserError
from norms.matrix import NormMatrix
from norms.progress import Progress, silent

USUAL_CONCEPTS = 100
MOST_ROUNDS = MOST_SEEDS = 50
#: A distinguishing feature is one that at most so many concepts have (McRae et al. 2005). The rest are shared.
MOST_HOLDERS_OF_DISTINGUISHING = 2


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
    order: str = "confident"
    #: The share of a word's questions that goes to suggested features which the model lacks.
    new_share: float = NEW_SHARE

    def fitted_to(self, norms: NormMatrix) -> Self:
        return self.for_concepts(len(described_rows(norms)))

    def for_split(self, split: Split) -> Self:
        """Return the plan with the split's test concepts as the new words. By default all others are known."""
        words = self.words_per_round or -(-len(split.test) // self.rounds)
        if words * (self.rounds - 1) >= len(split.test):
            raise UserError(f"{len(split.test):,} new words do not fill {self.rounds} rounds: ask for fewer rounds.")
        start = min(self.seed_concepts or len(split.train), len(split.train))
        return replace(self, seed_concepts=start, words_per_round=words)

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
class Yield:
    """What the questions found of one kind of feature. Given suggestions, only words that have some are counted."""

    per_question: float
    #: The percentage of the words' features of this kind that were found, in all and after each of a word's questions.
    found: float
    found_by_question: list[float]


@dataclass(frozen=True)
class Outcome:
    """Means over the seeds. Overlap is on concepts never asked about, if any, before the study and after each round."""

    accepted_per_100: float
    accepted_per_100_by_round: list[float]
    accepted_per_100_by_seed: list[float]
    overlap_by_round: list[float]
    questions: float
    #: Every yes, a rater's mistaken ones included.
    accepted: float
    #: The accepted pairs that are true: the features that the study gained.
    gained: float
    shared: Yield
    distinguishing: Yield
    #: The same study with the first model kept throughout.
    never_retrained: "Outcome | None" = None
    #: The same study with no suggestions, if there were any.
    without_suggestions: "Outcome | None" = None


class _Answer(NamedTuple):
    round: int
    row: int
    #: The question's place among its word's, from 0.
    place: int
    accepted: bool
    #: The column of the true feature that was accepted.
    gained: int | None


def simulate_model(
    name: str,
    truth: NormMatrix,
    vectors: np.ndarray,
    plan: Plan,
    settings: ModelSettings | None = None,
    progress: Progress = silent,
    space: Space | None = None,
    suggestions: Suggestions = NO_SUGGESTIONS,
    split: Split | None = None,
) -> Outcome:
    """Simulate a study with one model.

    With a `split`, its test concepts are the new words. Otherwise they are drawn.
    """
    plan = plan.for_split(split) if split else plan.fitted_to(truth)
    settings = settings or ModelSettings()
    retrained, kept, unaided = [], [], []
    for number, seed in enumerate(range(settings.seed, settings.seed + plan.seeds), start=1):
        report = prefixed(progress, f"{name}, seed {number} of {plan.seeds}")
        new_study = partial(_Study, truth, vectors, plan, seed, space, split)
        first = new_study(suggestions).train(name, settings, report)
        kept.append(new_study(suggestions).run(first, report, retrain=False))
        retrained.append(new_study(suggestions).run(first, report, retrain=True))
        if suggestions:  # a model's own scores do not depend on the suggestions that it was trained with
            unaided.append(new_study(NO_SUGGESTIONS).run(first, report, retrain=True))
    return replace(
        _summarise(retrained, suggestions),
        never_retrained=_summarise(kept, suggestions),
        without_suggestions=_summarise(unaided, suggestions) if unaided else None,
    )


class _Study:
    def __init__(
        self,
        truth: NormMatrix,
        vectors: np.ndarray,
        plan: Plan,
        seed: int,
        space: Space | None,
        split: Split | None,
        suggestions: Suggestions,
    ) -> None:
        assert plan.seed_concepts and plan.words_per_round, "the plan has been fitted to the norms"
        self.plan, self.space, self.suggestions = plan, space, suggestions
        self.random = np.random.default_rng(seed)
        word_count = plan.words_per_round * plan.rounds
        if split:
            known, new = map(self.random.permutation, split)
            inside = np.concatenate([known[: plan.seed_concepts], new[:word_count]])
            outside = np.concatenate([known[plan.seed_concepts :], new[word_count:]])
        else:
            inside, outside = np.split(
                self.random.permutation(described_rows(truth)), [plan.seed_concepts + word_count]
            )
        self.test, self.test_vectors = truth.take(outside), vectors[outside]
        self.truth, self.vectors = truth.take(inside), vectors[inside]
        self.is_distinguishing = truth.true.sum(axis=0) <= MOST_HOLDERS_OF_DISTINGUISHING
        starts = plan.seed_concepts + plan.words_per_round * np.arange(plan.rounds)
        start, *self.words_by_round = np.split(np.arange(len(inside)), starts)
        listed, verified = self.truth.listed[start].tocoo(), self.truth.verified[start].tocoo()
        self.listed = list(zip(*listed.coords, listed.data, strict=True))
        self.verdicts = dict(zip(zip(*verified.coords, strict=True), verified.data, strict=True))
        self.answers: list[_Answer] = []
        self.overlaps: list[float] = []

    def project(self) -> NormMatrix:
        verdicts = ((*pair, verdict) for pair, verdict in self.verdicts.items())
        return NormMatrix.build(self.truth.concepts, self.truth.features, self.listed, verdicts)

    def train(self, name: str, settings: ModelSettings, progress: Progress) -> Predictor:
        predictor = create_predictor(name, settings)
        return predictor.fit(self.project(), self.vectors, progress, self.space, self.suggestions)

    def run(self, predictor: Predictor, progress: Progress, *, retrain: bool) -> Self:
        overlap = self._overlap(predictor)
        self.overlaps += overlap
        for number, words in enumerate(self.words_by_round):
            report = prefixed(progress, f"Round {number + 1}")
            report("Asking", 0, 0)
            self._ask(predictor, words, number)
            self._write_in(words)
            if retrain and (overlap or number + 1 < self.plan.rounds):
                predictor = self.train(predictor.name, predictor.settings, report)
                overlap = self._overlap(predictor)
            self.overlaps += overlap
        return self

    def _overlap(self, predictor: Predictor) -> list[float]:
        """Return the held-out overlap, or nothing if no concept is held out."""
        if not self.test.concepts:
            return []
        return [float(overlaps(predictor, self.test, self.test_vectors, self.suggestions).mean())]

    def _ask(self, predictor: Predictor, words: np.ndarray, round: int) -> None:
        plan, asked = self.plan, defaultdict[int, list[str]](list)
        step = plan.choose_every or plan.questions_per_word
        for done in range(0, plan.questions_per_word, step):
            count = min(step, plan.questions_per_word - done)
            new = new_questions_among(done + count, plan.new_share) - new_questions_among(done, plan.new_share)
            for pair in choose_questions(
                predictor, self.project(), self.vectors, words,
                per_word=count, order=plan.order, asked=asked, suggestions=self.suggestions, new_share=new / count,
            ):  # fmt: skip
                true_column = self._true_column(predictor, pair)
                accepted = (true_column is not None) != (self.random.random() < plan.rater_error)
                column = self.truth.column_of.get(pair.feature) if true_column is None else true_column
                gained = true_column if accepted and (pair.row, column) not in self.verdicts else None
                self.answers.append(_Answer(round, pair.row, len(asked[pair.row]), accepted, gained))
                asked[pair.row].append(pair.feature)
                if column is not None:
                    self.verdicts[pair.row, column] = 1 if accepted else -1

    def _true_column(self, predictor: Predictor, pair: ChosenPair) -> int | None:
        """Return the word's feature that a question asks about.

        A new feature has other words for it, but the same stems.
        """
        for column in columns_in(self.truth.true, pair.row).tolist():
            feature = self.truth.features[column]
            if feature.label == pair.feature:
                return column
            if pair.new and stems_of(predictor, pair.new.wording) == stems_of(predictor, feature.wording):
                return column
        return None

    def _write_in(self, words: np.ndarray) -> None:
        """Add a simulated rater's write-ins.

        A rater adds what comes to mind first: the most often produced of the features that were not asked about.
        """
        for row in words:
            missed = [column for column in columns_in(self.truth.true, row) if (row, column) not in self.verdicts]
            frequencies = self.truth.listed[[row]].toarray()[0]
            for column in sorted(missed, key=frequencies.__getitem__, reverse=True)[: self.plan.write_ins]:
                self.verdicts[row, column] = 1


def _summarise(studies: Sequence[_Study], suggestions: Suggestions) -> Outcome:
    questions, accepted, gained = counts = np.zeros((3, len(studies), studies[0].plan.rounds))
    for number, study in enumerate(studies):
        for answer in study.answers:
            counts[:, number, answer.round] += (1, answer.accepted, answer.gained is not None)

    def per_100(axis: int | None) -> np.ndarray:
        return 100 * accepted.sum(axis=axis) / np.maximum(questions.sum(axis=axis), 1)

    return Outcome(
        accepted_per_100=float(per_100(None)),
        accepted_per_100_by_round=per_100(0).tolist(),
        accepted_per_100_by_seed=per_100(1).tolist(),
        overlap_by_round=np.mean([study.overlaps for study in studies], axis=0).tolist(),
        questions=float(questions.sum() / len(studies)),
        accepted=float(accepted.sum() / len(studies)),
        gained=float(gained.sum() / len(studies)),
        shared=_yield(studies, suggestions, distinguishing=False),
        distinguishing=_yield(studies, suggestions, distinguishing=True),
    )


def _yield(studies: Sequence[_Study], suggestions: Suggestions, *, distinguishing: bool) -> Yield:
    found, questions, features = np.zeros(studies[0].plan.questions_per_word), 0, 0
    for study in studies:
        of_kind = study.is_distinguishing == distinguishing
        words = np.concatenate(study.words_by_round).tolist()
        counted = {row for row in words if not suggestions or study.truth.concepts[row].label in suggestions}
        features += sum(int(of_kind[columns_in(study.truth.true, row)].sum()) for row in counted)
        for answer in study.answers:
            if answer.row in counted:
                questions += 1
                found[answer.place] += answer.gained is not None and of_kind[answer.gained]
    shares = 100 * np.cumsum(found) / max(features, 1)
    return Yield(float(found.sum() / max(questions, 1)), float(shares[-1]), shares.tolist())
