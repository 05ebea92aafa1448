"""The second half of a round: the model's choices become proposals."""

from collections import Counter, defaultdict

import numpy as np
from django.db.models import Exists, Max, OuterRef

from annotation.models import Proposal, Protocol, Question, Reason, Round
from annotation.rule import State
from modelling.actions.training import predictor_of
from modelling.embedded import embed_project
from modelling.predictors import selection
from modelling.project_spaces import worker_space
from norms.jobs import Attempt

Choice = tuple[str, selection.Question, Reason]


def propose(attempt: Attempt[Round]) -> None:
    round = attempt.job
    protocol = Protocol.of(round.project)
    attempt.progress("choosing questions", 0, 0)
    concepts = round.project.concepts.active()
    if round.scope != Round.Scope.ALL:
        concepts = concepts.filter(added=round.scope == Round.Scope.ADDED)
    # Questions that nobody has been shown give way to the newer model's. The rest stay as they are.
    unseen = round.project.proposals.filter(state=State.OPEN, round__feature=None, round__isnull=False).exclude(
        Exists(Question.objects.filter(proposal=OuterRef("pk")))
    )
    replaced = unseen.filter(concept__in=concepts)
    norms, vectors, missing = embed_project(round.project, worker_space(round.run.space, attempt.progress))
    concept_ids = dict(concepts.order_by("pk").values_list("label", "pk"))
    asked: dict[int, set[str]] = defaultdict(set)
    still_open: Counter[int] = Counter()
    kept = round.project.proposals.exclude(pk__in=replaced)
    for concept, feature, state in kept.values_list("concept__label", "feature__label", "state"):
        if concept in norms.row_of:
            asked[norms.row_of[concept]].add(feature)
            still_open[norms.row_of[concept]] += state == State.OPEN
    # Words that have had the fewest questions go first.
    rows = sorted((norms.row_of[c] for c in concept_ids if c in norms.row_of), key=lambda row: len(asked[row]))
    retired = set(round.project.features.filter(retired=True).values_list("label", flat=True))
    predictor = predictor_of(round.run)
    chosen: dict[int, list[tuple[selection.Question, Reason]]] = defaultdict(list)
    unlikely = int(np.ceil(round.per_word * protocol.unlikely_percent / 100 - 0.5))
    plan = [(Reason.LIKELY, round.order, round.per_word - unlikely), (Reason.UNLIKELY, "unlikely", unlikely)]
    for reason, order, count in plan:
        if count:
            for question in selection.choose_questions(
                predictor,
                norms,
                vectors,
                rows,
                per_word=count,
                order=order,
                asked=asked,
                retired=retired,
                min_confidence=round.min_confidence,
            ):
                chosen[question.row].append((question, reason))
                asked[question.row].add(question.feature)
    feature_ids = dict(round.project.features.values_list("label", "pk"))
    proposals = [
        Proposal(
            project=round.project,
            round=round,
            reason=reason,
            concept_id=concept_ids[norms.concepts[row].label],
            feature_id=feature_ids[question.feature],
            rank=question.rank,
            score=question.score,
            confidence=question.confidence,
            because=question.because,
            answers_needed=protocol.answers_needed,
            answers_at_most=protocol.answers_at_most,
            wanted=protocol.answers_needed,
        )
        for row in rows
        for question, reason in chosen[row][: max(round.per_word - still_open[row], 0)]
    ]
    report = {"questions": len(proposals), "no_vector": [label for label in missing if label in concept_ids]}
    number = (Round.objects.filter(project=round.project).aggregate(last=Max("number"))["last"] or 0) + 1
    with attempt.finishing(number=number, report=report):
        # Locked first and judged again after, so that a question handed out meanwhile is not taken away.
        list(replaced.select_for_update(of=["self"]).order_by("pk").values_list("pk"))
        replaced.delete()
        Proposal.objects.bulk_create(proposals, batch_size=2000, ignore_conflicts=True)
