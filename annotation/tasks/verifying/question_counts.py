"""How many questions were asked and decided. The norms' own figures are in `norms.counts`."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import product

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.models import Proposal, Reason, Round
from annotation.rule import VERDICTS, State
from norms.counts import count_of, overridden_judgements
from norms.models import Project

_STATES = [State.OPEN, State.DISPUTED, *VERDICTS]
_REASONS = [reason for reason in Reason if reason != Reason.CHECK]


def asked_pairs(project: Project) -> QuerySet[Proposal]:
    """The questions about the norms as they stand: no checks, withdrawn words, or verdicts that a merge overrides."""
    return project.proposals.exclude(reason=Reason.CHECK).exclude(_withdrawn(project)).exclude(_overridden(project))


def pairs_to_rule_on(project: Project) -> QuerySet[Proposal]:
    """Return the pairs that raters left undecided. A block's wait for nobody, since its model fills them."""
    return project.proposals.filter(state=State.DISPUTED).exclude(reason=Reason.BLOCK)


def judged_for_a_block() -> Q:
    """Return a filter for the entries that are in the norms only because a block asked about them."""
    same_pair = {"concept": OuterRef("concept"), "feature": OuterRef("judgement__feature")}
    return Q(Exists(Proposal.objects.filter(reason=Reason.BLOCK, **same_pair)), norm_set=None)


def overridden_verdicts(project: Project) -> QuerySet[Proposal]:
    """Verdicts on a duplicate feature, where the feature that it is merged with has one for the same concept."""
    return Proposal.objects.filter(_overridden(project)).exclude(_withdrawn(project))


@dataclass
class StateCounts:
    states: Counter[str] = field(default_factory=Counter)
    # Of the model's own likely proposals: write-ins and low-scoring pairs would distort the share.
    likely: Counter[str] = field(default_factory=Counter)
    to_rule_on: int = 0  # as `pairs_to_rule_on`

    @property
    def decided(self) -> int:
        return sum(self.likely[state] for state in VERDICTS)

    @property
    def share_accepted(self) -> float | None:
        return self.likely[State.ACCEPTED] / self.decided if self.decided else None


class QuestionCounts:
    """`asked_pairs` by state, overall and for each round. Paused questions are not counted."""

    def __init__(self, project: Project) -> None:
        self.overall = StateCounts()
        self._rounds: dict[int | None, StateCounts] = defaultdict(StateCounts)
        # Counting all and taking the few others away reads only an index, which filtering every row would not.
        # The others are two queries, because PostgreSQL uses no index for their OR.
        withdrawn = Proposal.objects.filter(_withdrawn(project))
        others = _grouped(withdrawn) + _grouped(overridden_verdicts(project))
        for (state, reason, round_id), count in (_all_grouped(project) - others).items():
            for counts in (self.overall, self._rounds[round_id]):
                counts.states[state] += count
                counts.likely[state] += count if reason in (Reason.LIKELY, Reason.NEW) else 0
                counts.to_rule_on += count if state == State.DISPUTED and reason != Reason.BLOCK else 0

    def of_round(self, round_id: int) -> StateCounts:
        return self._rounds[round_id]


def _withdrawn(project: Project) -> Q:
    return Q(concept__in=project.concepts.filter(withdrawn=True))


def _overridden(project: Project) -> Q:
    own = overridden_judgements(project).filter(concept=OuterRef("concept"), feature=OuterRef("feature"))
    return Q(Exists(own), feature__in=project.features.merged(), state__in=VERDICTS)


def _all_grouped(project: Project) -> Counter[tuple]:
    """SQLite counts ranges of an index three times as fast as it groups the same rows."""
    kinds = list(product(_STATES, _REASONS))
    in_round = project.proposals.filter(round=OuterRef("pk"))
    counters = [count_of(in_round.filter(state=state, reason=reason)) for state, reason in kinds]
    grouped = _grouped(project.proposals.filter(state__in=_STATES, reason__in=_REASONS, round=None))
    for round_id, *counts in Round.objects.filter(project=project).values_list("pk", *counters):
        grouped.update({(*kind, round_id): count for kind, count in zip(kinds, counts, strict=True)})
    return grouped


def _grouped(proposals: QuerySet[Proposal]) -> Counter[tuple]:
    rows = proposals.values_list("state", "reason", "round").annotate(count=Count("*"))
    return Counter({(state, reason, round_id): count for state, reason, round_id, count in rows})
