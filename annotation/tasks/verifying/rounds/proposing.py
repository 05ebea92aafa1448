"""The second half of a round: the model's choices become proposals."""

from django.db.models import Q

from annotation.models import Design, Round
from annotation.rule import State
from annotation.tasks.verifying.rounds import storing
from annotation.tasks.verifying.rounds.selection import Choice, QuestionSelector
from annotation.tasks.verifying.rounds.storing import NewQuestion
from annotation.tasks.verifying.suggested.features import SuggestedFeatures, delete_unasked_features
from modelling.models import Run
from norms.jobs import Attempt
from norms.models import Concept


def propose(attempt: Attempt[Round]) -> None:
    if attempt.job.number is None:  # else an earlier attempt passed the commit point
        _choose_and_commit(attempt)
    storing.apply_batches(attempt)
    delete_unasked_features(attempt.job.project)
    with attempt.finishing():
        pass


def _choose_and_commit(attempt: Attempt[Round]) -> None:
    round = attempt.job
    concepts = {concept.label: concept for concept in round.concepts().defer("extra")}
    may_be_chosen = storing.replaced_by(round) | storing.abandoned_by(round) | Q(abandoned=True, state=State.PAUSED)
    selector = QuestionSelector(round, round.project.proposals.filter(~may_be_chosen), attempt.progress)
    unlikely_percent = Design.of(round.project).unlikely_percent
    choices = selector.for_feature() if round.feature else selector.for_words(unlikely_percent)
    if not round.feature and (sample := selector.confidence_sample()):
        Run.objects.filter(pk=round.run_id).update(confidence_sample=sample)
    # A word without a vector gets no new questions, so it keeps those that it has.
    labels = [] if round.feature else [selector.norms.concepts[row].label for row in selector.rows]
    words = [concepts[label].pk for label in labels if label in concepts]
    storing.write_batches(attempt, _questions(round, concepts, choices), words)
    storing.commit(attempt, {**selector.report, "passed_over": _passed_over(round, concepts, choices)})


def _questions(round: Round, concepts: dict[str, Concept], choices: list[Choice]) -> list[NewQuestion]:
    feature_ids = dict(round.project.features.values_list("label", "pk"))
    new_ids = _store_new_features(round, choices)
    questions: dict[tuple[int, int], NewQuestion] = {}
    for label, pair, reason in choices:
        feature = (new_ids if pair.new else feature_ids).get(pair.feature)
        if label in concepts and feature:
            ranking = (pair.rank, pair.score, pair.confidence, pair.because)
            question = NewQuestion(concepts[label].pk, feature, reason, *ranking, " ".join(pair.sources))
            questions.setdefault(question[:2], question)
    return list(questions.values())


def _store_new_features(round: Round, choices: list[Choice]) -> dict[str, int]:
    """Their ids by label. The project may have one already, from an earlier round or under a merged feature."""
    if not (new := {choice.question.new for choice in choices if choice.question.new}):
        return {}
    features = SuggestedFeatures(round.project)
    same = {one.label: features.same_as(one) for one in sorted(new, key=lambda one: one.label)}
    ids = features.stored(same.values())
    return {label: ids[feature.label] for label, feature in same.items()}


def _passed_over(round: Round, concepts: dict[str, Concept], choices: list[Choice]) -> dict[str, str]:
    """The new words that got no question, each with the text that the model looked up."""
    if round.feature:
        return {}
    asked = {choice.concept for choice in choices}
    new = (one for one in concepts.values() if one.added or one.calibrating)
    return {one.label: one.info.lookup_text for one in new if one.label not in asked}
