"""Verifying in an exported study. An export holds its pairs as a rater's screen does, until its results come."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.expressions import Combinable
from django.db.models.functions import Least

from annotation import wording
from annotation.languages.translation import in_language_of
from annotation.models import (
    Assignment,
    Design,
    OfflineExport,
    OfflineQuestion,
    OfflineScreen,
    Proposal,
    Question,
    Rater,
    Reason,
    Stimulus,
)
from annotation.models.proposals import FREE
from annotation.pictures.showing import has_picture
from annotation.rule import State
from annotation.tasks.verifying.questions import MAX_QUESTIONS_A_WORD
from annotation.tasks.verifying.screens import opinions
from annotation.work.tasks import Replies, Submission, WaitingWord, exported_assignment
from norms import bulk
from norms.models import Concept

_BATCH = 500


def showable(proposals: QuerySet[Proposal], design: Design) -> QuerySet[Proposal]:
    own = proposals.filter(project=design.project_id)
    return own.filter(has_picture("concept")) if design.stimulus == Stimulus.PICTURE else own


class _Waiting(NamedTuple):
    proposal: int
    concept: int
    places: int = 0
    feature: int | None = None
    screen: int | None = None
    by_feature: bool | None = None
    reason: str = ""


def free_words(design: Design) -> list[WaitingWord]:
    free = showable(Proposal.objects.filter(FREE), design).order_by("pk")
    columns = ("pk", "concept", F("wanted") - F("held"), "feature", "screen", "screen__by_feature", "reason")
    pairs = sorted(map(_Waiting._make, free.values_list(*columns)), key=lambda pair: pair.reason != Reason.RARE)
    if design.stimulus != Stimulus.WORD:  # an exported screen has room for one picture
        pairs = [pair._replace(screen=None, by_feature=None) if pair.by_feature else pair for pair in pairs]
    return _screens(pairs)


def check_words(design: Design) -> list[WaitingWord]:
    """Return the approved check questions, which hold nothing."""
    approved = design.project.proposals.filter(state=State.CHECK, paused=False).order_by("pk")
    checks = showable(approved, design) if showable(approved, design).exists() else approved
    pairs = checks.values_list("pk", "concept") if design.check_every else []
    return _screens(_Waiting(*pair) for pair in pairs)


def hold(export: OfflineExport, screens: Sequence[tuple[OfflineScreen, WaitingWord]]) -> None:
    design = export.design
    concepts = export.project.concepts.in_bulk({pk for _, word in screens for pk in word.concepts})
    pairs: dict[int, tuple[Concept, str]] = {}
    notes: dict[int, str] = {}
    for batch in bulk.batches({pk for _, word in screens for pk in word.questions}, _BATCH):
        found = Proposal.objects.filter(pk__in=batch).values_list("pk", "concept", "feature__wording")
        pairs |= {pk: (concepts[concept], feature) for pk, concept, feature in found}
        if design.show_scores:
            with in_language_of(design):
                notes.update({pk: opinion["why"] for pk, opinion in opinions(batch).items()})
    questions = []
    for screen, word in screens:
        order = random.sample(list(word.questions), len(word.questions)) if design.shuffle else word.questions
        shown = wording.for_screen(design, bool(screen.picture_id))
        row_text = wording.word_row_text if word.feature else wording.row_text
        if word.feature:
            notes |= {pk: design.its_task.definition(design, pairs[pk][0]) for pk in order}
        questions += [
            OfflineQuestion(
                screen=screen,
                row=row,
                proposal_id=pk,
                text=row_text(shown, *pairs[pk]),
                wording=wording.statement(shown, *pairs[pk]),
                note=notes.get(pk, ""),
                held=min(word.questions[pk], export.people_each),
            )
            for row, pk in enumerate(order, start=1)
        ]
    OfflineQuestion.objects.bulk_create(questions, batch_size=_BATCH)
    _change_holds(holding(export), F("held"))


def end_holds(export: OfflineExport, people: Counter[int]) -> None:
    for count in set(people.values()):
        numbers = [number for number in people if people[number] == count]
        questions, ended = holding(export).filter(screen__number__in=numbers), Least("held", count)
        _change_holds(questions, -ended)
        questions.update(held=F("held") - ended)


def holding(export: OfflineExport) -> QuerySet[OfflineQuestion]:
    """A pair is held by at most one of an export's questions: only checks are in several lists."""
    return OfflineQuestion.objects.filter(screen__export=export, held__gt=0)


def take_screens(export: OfflineExport, rater: Rater, screens: dict[OfflineScreen, Replies]) -> list[Submission]:
    """Record the questions that the person was shown, and key their replies by those."""
    shown = rater.questions.exclude(state=Question.State.LAPSED)
    had = {*shown.values_list("proposal", flat=True), *rater.votes.values_list("proposal", flat=True)}
    taken: list[tuple[Assignment, Replies, dict[int, Question]]] = []
    for screen, given in screens.items():
        assignment, questions = exported_assignment(export, rater, screen), {}
        if screen.feature_id:  # it offers nothing but its questions
            given = Replies(given.rows)
        for asked in screen.questions.all():
            if asked.proposal_id not in had and (asked.row in given.rows or given.word_unknown):
                had.add(asked.proposal_id)
                questions[asked.row] = Question(
                    assignment=assignment,
                    rater=rater,
                    proposal_id=asked.proposal_id,
                    wording=asked.wording,
                    picture_id=screen.picture_id,
                    state=Question.State.ANSWERED if asked.row in given.rows else Question.State.SKIPPED,
                )
        if questions or given.write_in:
            taken.append((assignment, given, questions))
    Assignment.objects.bulk_create(assignment for assignment, _, _ in taken)
    Question.objects.bulk_create((each for _, _, questions in taken for each in questions.values()), _BATCH)
    submissions = []
    for assignment, given, questions in taken:
        rows = {questions[row].pk: reply for row, reply in given.rows.items() if row in questions}
        submissions.append(Submission(assignment, replace(given, rows=rows), export.design_id))
    return submissions


def _change_holds(questions: QuerySet[OfflineQuestion], change: Combinable) -> None:
    own = questions.filter(proposal=OuterRef("pk")).annotate(change=change).values("change")
    Proposal.objects.filter(pk__in=questions.values("proposal")).update(held=F("held") + Subquery(own))


def _screens(pairs: Iterable[_Waiting]) -> list[WaitingWord]:
    """Group the pairs as a block planned them, or else by word."""
    groups: dict[tuple[str, int], list[_Waiting]] = defaultdict(list)
    for pair in pairs:
        groups[("screen", pair.screen) if pair.screen else ("word", pair.concept)].append(pair)
    return [_screen(group[:MAX_QUESTIONS_A_WORD]) for group in groups.values()]


def _screen(pairs: list[_Waiting]) -> WaitingWord:
    first, places = pairs[0], {pair.proposal: pair.places for pair in pairs}
    word = WaitingWord(first.concept, max(places.values()), places)
    if first.by_feature:
        return word._replace(feature=first.feature, other_concepts=[pair.concept for pair in pairs[1:]])
    return word
