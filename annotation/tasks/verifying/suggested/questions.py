"""Suggestions that go straight to verification, with no model to choose among them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.models import RANKED_REASONS, Design, Proposal, Reason, Round
from annotation.rule import State
from annotation.tasks.verifying.suggested.features import SuggestedFeatures, delete_unasked_features
from annotation.tasks.verifying.verdicts import drop_unseen, lock_all, locked, recount_ids, was_handed_out
from modelling.models import Suggestion, SuggestionSource
from modelling.predictors.suggestions.checking import fault_of
from modelling.suggestions.actions import suggest_by_hand
from modelling.suggestions.sources import usable_suggestions
from norms import bulk
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.matrix import FeatureInfo
from norms.models import Concept, Entry, Feature, Project
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project
from norms.sets.calibration import collected_pairs

MOST_AT_ONCE = 50_000
_PAIRS_A_BATCH = 1000
_FROM_SUGGESTIONS = (Reason.NEW, Reason.SUGGESTED)

Pair = tuple[int, int]  # the ids of a concept and a feature


class Asked(NamedTuple):
    questions: int
    #: Pairs that are known, already asked, or about a retired feature.
    left_out: int

    def __str__(self) -> str:
        others = f" Left out as known, asked or retired: {counted(self.left_out, 'pair')}." if self.left_out else ""
        return f"Sent {counted(self.questions, 'question')} to verification.{others}"


def ask_all(*, source: SuggestionSource, by: User | None) -> Asked:
    """Ask every pair of a source, in short transactions. If it stops halfway, doing it again asks the rest."""
    rows = usable_suggestions(source.project).filter(source=source).order_by("concept", "pk")
    if rows.order_by().values("concept", "phrase").distinct()[MOST_AT_ONCE:].exists():
        raise UserError(f"More than {MOST_AT_ONCE:,} suggestions cannot be asked at once: let a round choose the best.")
    features = SuggestedFeatures(source.project)
    phrases = dict.fromkeys(rows.values_list("concept", "concept__word", "phrase"))
    named = ((pk, features.named_by(phrase, word)) for pk, word, phrase in phrases if not fault_of(phrase, word))
    pairs = list(dict.fromkeys(named))
    questions = 0
    for start in range(0, len(pairs), _PAIRS_A_BATCH):
        if start:
            bulk.let_others_write()
        questions += _ask(source, features, pairs[start : start + _PAIRS_A_BATCH])
    if questions:
        record(source.project, by, f"sent {counted(questions, 'suggestion')} from {source} to verification")
    return Asked(questions, len(pairs) - questions)


@transaction.atomic
def add_feature(*, concept: Concept, phrase: str, by: User | None) -> Proposal:
    """Store a researcher's own suggestion, which is verified like any other, and return its question."""
    if concept.drawn_at:
        raise UserError(f"“{concept}” is in the calibration sample, so no verdict on it would enter the norms.")
    source = suggest_by_hand(concept=concept, phrase=phrase, by=by).source
    features = SuggestedFeatures(concept.project)
    named = features.named_by(phrase, concept.word)
    feature = Feature.objects.get(pk=features.stored([named])[named.label])
    if feature.retired:
        raise UserError(f"“{feature}” is retired, so it is not asked about: bring it back first.")
    _ask(source, features, [(concept.pk, named)])
    question = concept.proposals.filter(feature=feature).exclude(reason=Reason.CHECK).first()
    if question is None or (concept.pk, feature.pk) in known_pairs(concept.project, [concept.pk]):
        raise UserError(f"The project already says whether “{feature}” is true of {concept}, so nothing was added.")
    return question


def waiting_suggestions(concept: Concept) -> QuerySet[Proposal]:
    waiting = concept.proposals.filter(reason=Reason.SUGGESTED, state__in=[State.OPEN, State.DISPUTED])
    return waiting.select_related("feature").order_by("-pk")


def known_pairs(project: Project, concepts: Collection[int]) -> set[Pair]:
    """Return the pairs that need no question. Of a calibration word, only what was collected here is known."""
    entries = Entry.objects.current(project).filter(concept__in=concepts, concept__drawn_at=None)
    collected = collected_pairs(project.concepts.filter(pk__in=concepts))
    return {*entries.values_list("concept", "feature"), *((one.concept, one.feature) for one in collected)}


def drop_questions_of(source: SuggestionSource) -> None:
    """Drop the unseen questions that only a removed source raised."""
    _withdraw_credit(source, source.project.proposals.all())


def drop_questions_about(source: SuggestionSource, deleted: Iterable[tuple[Concept, str]]) -> None:
    """Drop the unseen questions that only these deleted phrases raised."""
    features, ids = SuggestedFeatures(source.project), []
    meanings_of: dict[Concept, set[tuple]] = defaultdict(set)
    for concept, phrase in deleted:
        meanings_of[concept] |= features.meanings_in(phrase, concept.word)
    for concept, meanings in meanings_of.items():
        for phrase in source.suggestions.filter(concept=concept).values_list("phrase", flat=True).distinct():
            meanings -= features.meanings_in(phrase, concept.word)
        questions = concept.proposals.filter(reason__in=_FROM_SUGGESTIONS).select_related("feature")
        ids += [one.pk for one in questions if features.meaning_of(one.feature.info) in meanings]
    _withdraw_credit(source, source.project.proposals.filter(pk__in=ids))


def _withdraw_credit(source: SuggestionSource, proposals: QuerySet[Proposal]) -> None:
    """Take the source's name off the unseen ones, and drop those that no other source suggested."""
    project, proposals = source.project, proposals.filter(reason__in=_FROM_SUGGESTIONS)
    drop_unseen(proposals.filter(suggested_by=source.key))
    unseen = proposals.filter(~was_handed_out(), state__in=[State.OPEN, State.PAUSED], rulings=None)
    for credit in set(unseen.values_list("suggested_by", flat=True)):
        if source.key in (keys := credit.split()):
            keys.remove(source.key)
            lock_all(shared := unseen.filter(suggested_by=credit))
            shared.update(suggested_by=" ".join(keys))
    if not Round.objects.filter(project=project, state__in=ACTIVE_STATES).exists():  # else it does this at its end
        delete_unasked_features(project)


@transaction.atomic
def _ask(source: SuggestionSource, features: SuggestedFeatures, named: list[tuple[int, FeatureInfo]]) -> int:
    project = source.project
    lock_project(project)
    if not Suggestion.objects.filter(source=source).exists():  # it was removed meanwhile
        return 0
    id_of = features.stored(feature for _, feature in named)
    open_to_questions = project.concepts.active().filter(Q(drawn_at=None) | Q(calibrating=True))
    concepts = set(open_to_questions.filter(pk__in={pk for pk, _ in named}).values_list("pk", flat=True))
    askable = set(Feature.objects.askable().filter(pk__in=id_of.values()).values_list("pk", flat=True))
    known = known_pairs(project, concepts)
    pairs = dict.fromkeys((concept, id_of[feature.label]) for concept, feature in named)
    wanted = [pair for pair in pairs if pair[0] in concepts and pair[1] in askable and pair not in known]
    own = {"reason": Reason.SUGGESTED, "suggested_by": source.key, **Design.of(project).rule}
    proposals = Proposal.objects.filter(concept__in=concepts, feature__in=askable)
    taken = {
        (concept, feature): pk for concept, feature, pk in locked(proposals).values_list("concept", "feature", "pk")
    }
    adopted = _replaceable(Proposal.objects.filter(pk__in=[taken[pair] for pair in wanted if pair in taken]))
    unranked: dict[str, object] = {"round": None, "rank": None, "score": None, "confidence": None, "because": []}
    Proposal.objects.filter(pk__in=adopted).update(**own, **unranked, screen=None, abandoned=False, state=State.OPEN)
    recount_ids(adopted)
    new = [pair for pair in wanted if pair not in taken]
    bulk.insert_like(Proposal(project=project, **own), ("concept_id", "feature_id"), new)
    return len(new) + len(adopted)


def _replaceable(proposals: QuerySet[Proposal]) -> list[int]:
    """Return a round's questions that the next round would replace, or that sleep since their run was abandoned."""
    unseen = ~was_handed_out()
    undecided = proposals.filter(
        reason__in=[*RANKED_REASONS, Reason.BLOCK], state__in=[State.OPEN, State.PAUSED], rulings=None
    )
    return list((undecided.filter(unseen) | undecided.filter(abandoned=True)).values_list("pk", flat=True))
