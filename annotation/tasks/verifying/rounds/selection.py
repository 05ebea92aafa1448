"""Which questions a round asks, given what the project has already asked. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotation.models import Proposal, Reason, Round
from annotation.rule import State
from annotation.tasks.verifying.rounds.confidence import calibration_for, new_feature_calibration
from annotation.tasks.verifying.rounds.goals import (
    QUESTIONS_A_FEATURE,
    failing_words,
    features_lacking,
    words_to_list_first,
)
from annotation.word_kinds import guess_missing_kinds
from modelling.models.runs import SAMPLE_DEPTH, SAMPLE_WORDS, confidence_sample_from
from modelling.predictors.selection import ChosenPair, choose_questions, choose_words
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from modelling.runs.embedding import embed_project
from modelling.suggestions.sources import keys_in_use, project_suggestions
from norms.errors import UserError
from norms.progress import Progress

WORDS_A_STEP = 1000


class Choice(NamedTuple):
    concept: str
    question: ChosenPair
    reason: Reason


class QuestionSelector:
    def __init__(self, round: Round, kept: QuerySet[Proposal], progress: Progress) -> None:
        self.round, self.progress = round, progress
        progress("Choosing questions", 0, 0)
        run = round.run
        run.refresh_from_db()
        self.predictor = predictor_of(run)
        self.calibration = calibration_for(run, self.predictor)
        self.new_calibration = new_feature_calibration(run, self.predictor, self.calibration)
        self.suggestions = project_suggestions(round.project)
        self.norms, self.vectors, missing = embed_project(round.project, worker_space(run.space, progress))
        self.retired = set(round.project.features.filter(retired=True).values_list("label", flat=True))
        self.asked: dict[int, set[str]] = defaultdict(set)
        self.still_open: Counter[int] = Counter()
        self.sent_straight: Counter[int] = Counter()
        self._note_asked(kept)
        self.lacking = features_lacking(round) if round.until_true else None
        failing = set() if round.feature_id else failing_words(round)
        self.given_up = failing if self.lacking is None else failing & self.lacking.keys()
        guess_missing_kinds(round.project)
        self.other_kinds = set(words_to_list_first(round).values_list("label", flat=True))
        labels = list(round.concepts().order_by("pk").values_list("label", flat=True))
        rows = [self.norms.row_of[label] for label in labels if label in self.norms.row_of]
        # Words that have had the fewest questions go first.
        self.rows = sorted(rows, key=lambda row: len(self.asked[row]))
        self.report = {
            "no_vector": sorted(set(missing) & set(labels)),
            "score_name": self.predictor.score_name,
            "confidence_name": f"chance of being {self.calibration.meaning}" if self.calibration else "",
            "given_up": sorted(self.given_up),
            "other_kinds": sorted(self.other_kinds),
            "suggestion_sources": keys_in_use(round.project),
        }

    def for_words(self, unlikely_percent: int) -> list[Choice]:
        choices = []
        rows = [row for row in self.rows if self._room_for(row) > 0]
        for start in range(0, len(rows), WORDS_A_STEP):
            self.progress("Choosing questions", start, len(rows))
            choices += self._for_rows(rows[start : start + WORDS_A_STEP], unlikely_percent / 100)
        return choices

    def for_feature(self) -> list[Choice]:
        feature = self.round.feature
        assert feature, "only a round about one feature comes here"
        if all(known.label != feature.label for known in self.predictor.features):
            raise UserError(f"The model has not learnt “{feature}” yet: accept it for a word, and train again.")
        rows = [row for row in self.rows if feature.label not in self.asked[row]]
        rows = [row for row in rows if self.norms.concepts[row].label not in self.other_kinds]
        model = (self.predictor, self.norms, self.vectors)
        questions = choose_words(*model, rows, feature.label, self.round.per_word, self.calibration, self.suggestions)
        return [self._choice(question, Reason.LIKELY) for question in questions]

    def confidence_sample(self) -> list[list[int]]:
        if self.calibration is None:
            return []
        sample = np.random.default_rng(0).permutation(self.rows)[:SAMPLE_WORDS].tolist()
        chosen = self._choose(sample, per_word=SAMPLE_DEPTH, asked=self.asked)
        return confidence_sample_from([[question.confidence or 0 for question in chosen[row]] for row in sample])

    def _room_for(self, row: int) -> int:
        label, room = self.norms.concepts[row].label, self.round.per_word - self.still_open[row]
        if label in self.given_up or label in self.other_kinds:
            return 0
        if self.lacking is None:
            return room
        waiting = self.still_open[row] + self.sent_straight[row]
        return min(room, QUESTIONS_A_FEATURE * self.lacking.get(label, 0) - waiting)

    def _for_rows(self, rows: Sequence[int], unlikely_share: float) -> list[Choice]:
        per_word = self.round.per_word
        likely = self._choose(
            rows,
            per_word=per_word,
            order=self.round.order,
            min_confidence=self.round.min_confidence,
            asked=self.asked,
            new_share=self.round.new_percent / 100,
            new_calibration=self.new_calibration,
        )
        unlikely: dict[int, list[ChosenPair]] = defaultdict(list)
        if unlikely_share:
            taken = {row: self.asked[row] | {question.feature for question in likely[row]} for row in rows}
            unlikely = self._choose(rows, per_word=per_word, order="unlikely", asked=taken, seed=self.round.pk)
        choices = []
        # The fraction of a question that one word is owed passes to the next, so that the round has the right share.
        owed = 0.5
        for row in rows:
            size = min(self._room_for(row), round(len(likely[row]) / (1 - unlikely_share)))
            drawn, owed = divmod(owed + size * unlikely_share, 1)
            low = unlikely[row][: int(drawn)]
            choices += [self._choice(question, Reason.LIKELY) for question in likely[row][: size - len(low)]]
            choices += [self._choice(question, Reason.UNLIKELY) for question in low]
        return choices

    def _choose(self, rows: Sequence[int], **options: Any) -> dict[int, list[ChosenPair]]:
        by_row = defaultdict(list)
        model = (self.predictor, self.norms, self.vectors)
        options |= {"retired": self.retired, "calibration": self.calibration, "suggestions": self.suggestions}
        for question in choose_questions(*model, rows, **options):
            by_row[question.row].append(question)
        return by_row

    def _choice(self, question: ChosenPair, reason: Reason) -> Choice:
        return Choice(self.norms.concepts[question.row].label, question, Reason.NEW if question.new else reason)

    def _note_asked(self, kept: QuerySet[Proposal]) -> None:
        pairs = kept.values_list("concept__label", "feature__label", "feature__merged_into__label", "state", "reason")
        for concept, feature, merged_into, state, reason in pairs.iterator(10_000):
            if (row := self.norms.row_of.get(concept)) is not None:
                self.asked[row].add(feature if state == State.PAUSED else merged_into or feature)
                waiting = self.sent_straight if reason == Reason.SUGGESTED else self.still_open
                waiting[row] += state == State.OPEN and reason != Reason.BLOCK
