"""What the report offers: more work on the words that it names, and files of similarity ratings."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation.models import Round
from annotation.tasks.listing.words import MAX_LISTERS, ask_for_lists
from annotation.tasks.verifying.rounds.actions import active_round, start_round
from norms.errors import UserError
from norms.formats.report import counted, quoted
from norms.history import record
from norms.measures.fitness.similarity import Rating
from norms.measures.threshold import MCRAE_LISTERS
from norms.models import Concept, Project
from norms.projects.actions import lock_project
from publishing.models import SimilarityRatings

MORE_LISTERS = 10
MOST_RATING_FILES = 20


@transaction.atomic
def ask_for_more_lists(*, project: Project, ids: Collection[int], by: User | None) -> int:
    """Up to the usual 30 people for each word, or ten more for one that has had those. Returns the number of words."""
    by_target = defaultdict(list)
    for pk, listers, wanted in _new_words(project, ids).values_list("pk", "listing__listers", "listing__wanted"):
        target = MCRAE_LISTERS if (listers or 0) < MCRAE_LISTERS else min(listers + MORE_LISTERS, MAX_LISTERS)
        by_target[max(target, wanted or 0)].append(pk)
    return sum(
        ask_for_lists(project=project, concepts=project.concepts.filter(pk__in=own), listers=target, by=by)
        for target, own in sorted(by_target.items())
    )


@transaction.atomic
def ask_more_questions(*, project: Project, ids: Collection[int], by: User | None) -> Round:
    """A round for these words alone, which favours the features that tell each from its neighbours."""
    lock_project(project)
    words = sorted(_new_words(project, ids).values_list("pk", flat=True))
    if (under_way := active_round(project)) and under_way.words != words:
        raise UserError("A round is being prepared: wait until it is ready, and try again.")
    choices: dict[str, Any] = {"scope": Round.Scope.CHOSEN, "words": words, "order": Round.Order.DISTINGUISHING}
    return start_round(project=project, by=by, min_confidence=0, until_true=0, **choices)


@transaction.atomic
def add_ratings(*, project: Project, name: str, pairs: Sequence[Rating], by: User | None) -> SimilarityRatings:
    """The same ratings again change nothing."""
    lock_project(project)
    name = " ".join(name.replace("\0", "").split())[:255]
    pairs = [(first.replace("\0", ""), second.replace("\0", ""), rating) for first, second, rating in pairs]
    digest, stored = hashlib.sha256(json.dumps(pairs).encode()).hexdigest(), project.similarity_ratings.defer("pairs")
    if same := stored.filter(digest=digest).first():
        return same
    if stored.filter(name=name).exists():
        raise UserError(f"There are already other ratings called {quoted(name)}: remove those, or rename the file.")
    if stored.count() >= MOST_RATING_FILES:
        raise UserError(f"A project can hold {MOST_RATING_FILES} files of ratings: remove one first.")
    record(project, by, f"added {counted(len(pairs), 'similarity rating')} from {name}")
    return project.similarity_ratings.create(name=name, digest=digest, pairs=pairs, created_by=by)


@transaction.atomic
def remove_ratings(*, project: Project, pk: int, by: User | None) -> None:
    lock_project(project)
    if ratings := project.similarity_ratings.filter(pk=pk).defer("pairs").first():
        record(project, by, f"removed the similarity ratings of {ratings}")
        ratings.delete()


def _new_words(project: Project, ids: Collection[int]) -> QuerySet[Concept]:
    words = project.concepts.active().filter(pk__in=ids, drawn_at=None)
    if not words.exists():
        raise UserError("These words are no longer in the project: open the fitness report again.")
    return words
