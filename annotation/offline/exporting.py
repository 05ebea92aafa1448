"""Making an export, which holds its words as a rater's screen does until its results come or an admin frees them."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Max, Q
from django.db.models.functions import Least
from django.utils import timezone

from annotation.likeness import likeness
from annotation.models import Design, OfflineExport, OfflineQuestion, OfflineScreen, Study
from annotation.pictures.showing import pictures_for
from annotation.wording import feature_heading, feature_prompt, for_screen
from annotation.work.tasks import WaitingWord
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept
from norms.projects.actions import lock_project

MAX_WORDS = 2000
_BATCH = 500


@transaction.atomic
def make_export(*, study: Study, words: int, people_each: int, by: User | None) -> OfflineExport:
    """Deal the next `words` into lists, and hold them for `people_each` people."""
    project, design = study.project, study.design
    lock_project(project)
    task, count = design.its_task, min(words, MAX_WORDS)
    locked = {pk for word in task.free_words(design, study)[:count] for pk in word.concepts}
    task.lock(locked)
    chosen = [word for word in task.free_words(design, study) if word.concepts <= locked][:count]
    if not chosen:
        raise UserError("Nothing is waiting for answers, apart from what people or other exports already hold.")
    checks = task.check_words(design)
    concepts = project.concepts.in_bulk({word.concept for word in (*chosen, *checks)})
    lists = _balanced_lists(study, design, chosen, checks, concepts)
    export = study.offline_exports.create(
        project=project,
        design=design,
        number=(project.offline_exports.aggregate(last=Max("number"))["last"] or 0) + 1,
        lists=len(lists),
        people_each=people_each,
        attention_checks=[study.words_before_check(position) for position in range(study.attention_checks)],
        created_by=by,
    )
    _store_lists(export, lists, concepts)
    record(project, by, f"made {export} of “{study}”: {counted(len(chosen), 'word')} in {counted(len(lists), 'list')}")
    return export


def usual_places(words: list[WaitingWord]) -> int:
    """Return the number of people that most of these words need."""
    return Counter(word.places for word in words).most_common(1)[0][0] if words else 1


def concepts_on(screens: Collection[OfflineScreen]) -> set[int]:
    """Return the ids of the words that these screens ask about."""
    by_feature = OfflineQuestion.objects.filter(screen__in={screen.pk for screen in screens if screen.feature_id})
    words = {screen.concept_id for screen in screens if screen.concept_id}
    return words.union(by_feature.values_list("proposal__concept", flat=True))


def end_holds(export: OfflineExport, people: Counter[int]) -> None:
    """Give back so many people's places on each screen, by its number. The caller has locked the screens' words."""
    for count in set(people.values()):
        numbers = [number for number in people if people[number] == count]
        export.screens.filter(number__in=numbers).update(held=F("held") - Least("held", count))
    export.design.its_task.end_holds(export, people)


@transaction.atomic
def free_export(*, export: OfflineExport, by: User | None) -> None:
    """Let others be asked. Results that still come are stored, as a rater's late answers are."""
    lock_project(export.project)
    if not OfflineExport.objects.filter(pk=export.pk, freed_at=None).update(freed_at=timezone.now()):
        return
    screens = list(export.screens.all())
    export.design.its_task.lock(concepts_on(screens))
    freed = still_held(export)
    end_holds(export, Counter({screen.number: export.people_each for screen in screens}))
    record(export.project, by, f"freed {freed or 'the holds'} of {export}")


def still_held(export: OfflineExport) -> str:
    """Return what freeing would give back, such as "12 pairs", or nothing."""
    count, noun = export.design.its_task.still_held(export)
    return counted(count, noun) if count else ""


def lists_needed(study: Study, design: Design, words: int, check_words: int) -> int:
    """Count the lists. As on a study link, words of check questions count towards a participant's share."""
    return ceil(words / (study.words_each - min(len(_check_positions(design, study.words_each)), check_words)))


def _check_positions(design: Design, length: int) -> range:
    return range(1, length, design.check_every) if design.check_every else range(0)


def _balanced_lists(
    study: Study, design: Design, words: list[WaitingWord], checks: list[WaitingWord], concepts: dict[int, Concept]
) -> list[list[WaitingWord]]:
    count = lists_needed(study, design, len(words), len(checks))
    chosen = [concepts[word.concept] for word in words]
    dealt = deal([len(word.questions) for word in words], likeness(chosen, chosen), count)
    lists = [[words[index] for index in sorted(indexes)] for indexes in dealt]
    for own in lists:
        others = [check for check in checks if all(check.concept not in word.concepts for word in own)]
        random.shuffle(others)
        for position, check in zip(_check_positions(design, study.words_each), others, strict=False):
            if position <= len(own):
                own.insert(position, check)
        if design.its_task.is_shuffled(design):
            random.shuffle(own)
    return lists


def _store_lists(export: OfflineExport, lists: list[list[WaitingWord]], concepts: dict[int, Concept]) -> None:
    design, pictures = export.design, pictures_for(export.design, concepts)
    placed = [(list_number, word) for list_number, own in enumerate(lists, start=1) for word in own]
    features = export.project.features.in_bulk({word.feature for _, word in placed if word.feature})

    def shown(word: WaitingWord) -> dict[str, Any]:
        if word.feature:
            heading = feature_heading(design, features[word.feature].wording)
            return {"feature_id": word.feature, "heading": heading, "definition": feature_prompt(design)}
        concept, picture = concepts[word.concept], pictures.get(word.concept)
        return {
            "concept": concept,
            "heading": design.its_task.heading(for_screen(design, picture is not None), concept),
            "definition": design.its_task.definition(design, concept),
            "kind": concept.kind,
            "picture": picture,
        }

    screens = [
        OfflineScreen(
            export=export,
            number=number,
            list_number=list_number,
            **shown(word),
            held=0 if word.questions else min(word.places, export.people_each),
        )
        for number, (list_number, word) in enumerate(placed, start=1)
    ]
    OfflineScreen.objects.bulk_create(screens, batch_size=_BATCH)
    design.its_task.hold(export, [(screen, word) for screen, (_, word) in zip(screens, placed, strict=True)])


def deal(sizes: Sequence[int], alike: np.ndarray, lists: int) -> list[list[int]]:
    """Return the indexes of each list's words. `sizes` counts each word's questions, and `alike` is words × words.

    Each pass gives every list one more word, the largest first, by the assignment of least cost. A word's cost in a
    list is the growth of the list's squared size, plus its likeness to the nearest word there.
    """
    from scipy.optimize import linear_sum_assignment  # a tenth of a second that most processes need not spend

    order = np.argsort(-np.asarray(sizes), kind="stable")
    dealt: list[list[int]] = [[] for _ in range(lists)]
    loads, nearest = np.zeros(lists), np.zeros((len(sizes), lists))
    for start in range(0, len(order), lists):
        words = order[start : start + lists]
        cost = np.outer(np.take(sizes, words), loads) + nearest[words]
        for word, chosen in zip(*linear_sum_assignment(cost), strict=True):
            dealt[chosen].append(int(words[word]))
            loads[chosen] += sizes[words[word]]
            nearest[:, chosen] = np.maximum(nearest[:, chosen], alike[words[word]])
    return dealt


_COUNTING = Q(is_finished=True, rater__excluded=False, rater__withdrawn=False)


class ListProgress(NamedTuple):
    number: int
    words: int
    questions: int
    finished: int
    missing: int


def list_progress(export: OfflineExport) -> list[ListProgress]:
    """Count who has finished each list. Someone who was excluded or erased leaves a place to fill."""
    list_of = dict(export.screens.values_list("number", "list_number"))
    answered = export.results.filter(_COUNTING).values_list("screens", flat=True)
    finished = Counter(number for screens in answered for number in {list_of.get(screen) for screen in screens})
    sizes = export.screens.values_list("list_number").annotate(Count("pk", distinct=True), Count("questions"))
    return [
        ListProgress(number, words, questions, finished[number], max(0, export.people_each - finished[number]))
        for number, words, questions in sorted(sizes)
    ]
