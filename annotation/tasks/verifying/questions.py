"""Hands out questions. A proposal's `held` counts the people who have it on a screen, so it never goes to too many."""

import random
from collections import Counter
from functools import partial
from typing import Any

from django.db.models import F, QuerySet

from annotation import wording
from annotation.models import Assignment, Design, Proposal, Question, Rater, Stimulus
from annotation.pictures.showing import pictures_for
from annotation.tasks.verifying import statements, unseen
from annotation.tasks.verifying.verdicts import lock_all
from annotation.work.tasks import LostRaceError, Wish

MAX_QUESTIONS_A_WORD = 50
MAX_WORDS_A_FEATURE = 20
# A shuffled study draws each word from among this many of the next pairs, so that words are still finished in turn.
SHUFFLE_WINDOW = 100


def claim_questions(assignment: Assignment, design: Design, wish: Wish, taken: int) -> bool:
    rater = assignment.rater
    window = _next_pairs(rater, design, wish, SHUFFLE_WINDOW if design.shuffle else 1)
    if not window:
        return False
    # The second screen is a check, so that even a short study has one.
    is_check_due = design.check_every and (taken - 1) % design.check_every == 0 and not wish.by_feature
    pairs = _checks(rater, design, wish) if is_check_due else []
    by_feature = False
    if not pairs:
        pairs, by_feature = _screen_around(random.choice(window), rater, design, wish)
    if not pairs:
        raise LostRaceError
    _ask(assignment, design, pairs, by_feature)
    return True


def _screen_around(place: unseen.Place, rater: Rater, design: Design, wish: Wish) -> tuple[list[unseen.Pair], bool]:
    """Lock the free pairs that go with this one, and say whether they share its feature rather than its word."""
    free = partial(unseen_by, rater, design, wish, unseen.FREE)
    if wish.by_feature:
        return free(feature=place.feature).lock(MAX_WORDS_A_FEATURE), True
    if wish.feature:
        return free(concept=place.concept, feature=wish.feature).lock(1), False
    if place.screen:
        return free(screen=place.screen).lock(MAX_QUESTIONS_A_WORD), bool(place.by_feature)
    return free(concept=place.concept, unplanned_only=True).lock(MAX_QUESTIONS_A_WORD), False


def unseen_by(rater: Rater, design: Design, wish: Wish, kind: str, **subject: Any) -> unseen.Unseen:
    return unseen.Unseen(rater, wish.have, kind, pictured_only=design.stimulus == Stimulus.PICTURE, **subject)


def ask_again(assignment: Assignment, design: Design) -> None:
    """Ask the same pairs under this design. The old questions stay, for answers to them that are still on their way."""
    live = assignment.questions.exclude(state=Question.State.LAPSED)
    lock_all(Proposal.objects.filter(pk__in=live.values("proposal")))
    questions = list(live.select_related("proposal__concept", "proposal__feature").order_by("pk"))
    live.update(state=Question.State.LAPSED)
    if design.shuffle:
        random.shuffle(questions)
    pictures = pictures_for(design, {question.proposal.concept_id for question in questions})
    for question in questions:
        concept, feature = question.proposal.concept, question.proposal.feature.wording
        question.pk, question.picture = None, pictures.get(concept.pk)
        question.wording = wording.statement(design, concept, feature)
        assignment.heading = feature if assignment.feature_id else wording.heading(design, concept)
    Question.objects.bulk_create(questions)
    assignment.picture = pictures.get(assignment.concept_id or 0)
    assignment.save()


def free_questions(questions: QuerySet[Question], state: str) -> None:
    """Give back the unanswered ones among these questions."""
    held = questions.filter(state=Question.State.HELD)
    ids = lock_all(Proposal.objects.filter(pk__in=held.values("proposal")))
    # Read again under the locks, since an answer may have come in.
    proposal_of = dict(held.filter(proposal__in=ids).values_list("pk", "proposal"))
    Question.objects.filter(pk__in=proposal_of).update(state=state)
    holds = Counter(proposal_of.values())
    for count in set(holds.values()):
        Proposal.objects.filter(pk__in=[pk for pk in holds if holds[pk] == count]).update(held=F("held") - count)


def _next_pairs(rater: Rater, design: Design, wish: Wish, count: int) -> list[unseen.Place]:
    """Pairs that a few people have listed go first, since they are likelier to be true than any that a model offers."""
    for kind in (unseen.FREE_RARE, unseen.FREE):
        if pairs := unseen_by(rater, design, wish, kind, feature=wish.feature).first(count):
            return pairs
    return []


def _checks(rater: Rater, design: Design, wish: Wish) -> list[unseen.Pair]:
    """Choose a word of check questions: where people see pictures alone, one with a picture if any is left."""
    window = unseen_by(rater, design, wish, unseen.CHECK).first(SHUFFLE_WINDOW)
    if not window and design.stimulus == Stimulus.PICTURE:
        window = unseen.Unseen(rater, wish.have, unseen.CHECK).first(SHUFFLE_WINDOW)
    if not window:
        return []
    concept = random.choice(window).concept
    return unseen.Unseen(rater, wish.have, unseen.CHECK, concept=concept).lock(MAX_QUESTIONS_A_WORD)


def _ask(assignment: Assignment, design: Design, pairs: list[unseen.Pair], by_feature: bool) -> None:
    if design.shuffle:
        # Before the questions get their ids, which would give the ranking away.
        random.shuffle(pairs)
    subjects = [wording.Subject(pair.word, pair.sense, pair.phrase, pair.kind) for pair in pairs]
    pictures = pictures_for(design, {pair.concept for pair in pairs})
    design = wording.for_screen(design, bool(pictures))
    if by_feature:
        assignment.feature_id, assignment.heading = pairs[0].feature, pairs[0].wording
    else:
        assignment.concept_id, assignment.heading = pairs[0].concept, wording.heading(design, subjects[0])
        assignment.picture = pictures.get(pairs[0].concept)
    assignment.save()
    Question.objects.bulk_create(
        Question(
            assignment_id=assignment.pk,
            rater_id=assignment.rater_id,
            proposal_id=pair.proposal,
            wording=wording.statement(design, subject, pair.wording),
            picture_id=pictures[pair.concept].pk if pair.concept in pictures else None,
        )
        for pair, subject in zip(pairs, subjects, strict=True)
    )
    statements.add_holds([pair.proposal for pair in pairs])
