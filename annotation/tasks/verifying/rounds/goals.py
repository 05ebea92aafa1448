"""Which words need no more questions: those with enough true features, and those for which proposals fail."""

from collections import Counter

from django.db.models import Count, QuerySet

from annotation.models import Reason, Round
from annotation.rule import VERDICTS, State
from annotation.word_kinds import words_of_other_kinds
from norms.models import Concept, Entry, Project
from norms.sets.calibration import collected_pairs

#: About half of a word's proposals are accepted, so it is asked twice for each feature that it lacks.
QUESTIONS_A_FEATURE = 2


def features_lacking(round: Round) -> dict[str, int]:
    """By label, for the round's words that have fewer true features than its goal."""
    true = Entry.objects.current(round.project).filter(concept__in=round.concepts().filter(drawn_at=None), is_true=True)
    counts = Counter(dict(true.values_list("concept").annotate(Count("pk"))))
    collected = collected_pairs(round.concepts().calibrating())
    counts.update(concept for concept, _ in {(one.concept, one.feature) for one in collected if one.is_true})
    words = round.concepts().values_list("pk", "label")
    return {label: round.until_true - counts[pk] for pk, label in words if counts[pk] < round.until_true}


def failing_words(round: Round) -> set[str]:
    """The labels of the round's words whose last `give_up_after` proposals were all rejected."""
    if not round.give_up_after:
        return set()
    decided = round.project.proposals.filter(
        concept__in=round.concepts(), state__in=VERDICTS, reason__in=[Reason.LIKELY, Reason.NEW]
    )
    in_a_row: Counter[str] = Counter()
    for label, state in decided.order_by("decided_at", "pk").values_list("concept__label", "state").iterator(10_000):
        in_a_row[label] = in_a_row[label] + 1 if state == State.REJECTED else 0
    return {label for label, count in in_a_row.items() if count >= round.give_up_after}


def words_to_list_first(round: Round) -> QuerySet[Concept]:
    """Return the round's words of a kind that the norms lack. Words that a person chose are asked all the same."""
    if round.scope == Round.Scope.CHOSEN:
        return Concept.objects.none()
    return words_of_other_kinds(round.project).filter(pk__in=round.concepts())


def given_up_on(project: Project) -> set[str]:
    """The labels of the words that were given up in the last round about all new words, or in a later one."""
    rounds = Round.objects.filter(project=project, feature=None, number__isnull=False)
    labels: set[str] = set()
    for scope, given_up in rounds.values_list("scope", "report__given_up"):
        labels.update(given_up or ())
        if scope in (Round.Scope.ADDED, Round.Scope.ALL):
            break
    return labels
