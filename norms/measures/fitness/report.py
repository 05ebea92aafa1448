"""All the figures of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from norms.measures.fitness.agreement import Agreement, agreements
from norms.measures.fitness.estimates import Estimate
from norms.measures.fitness.estimation import Estimation
from norms.measures.fitness.groups import Comparison, Finding, compare_measures, compare_types
from norms.measures.fitness.inputs import CodedLists, Group, GroupedNorms, Recollection
from norms.measures.fitness.reliability import Reliability, split_half
from norms.measures.fitness.similarity import Rating, RatingAgreement, compare_with_ratings
from norms.measures.fitness.words import Alikeness, Thinness, find_alike, find_thin
from norms.progress import Progress, silent

CHANCE = 0.5
_STEPS = 5


@dataclass(frozen=True)
class GroupSummary:
    group: Group
    concepts: int
    thin: int
    # By measure. Empty for the reference group.
    findings: dict[str, Finding]

    @property
    def differs(self) -> bool:
        return any(finding in (Finding.LOWER, Finding.HIGHER) for finding in self.findings.values())

    @property
    def is_comparable(self) -> bool:
        return set(self.findings.values()) == {Finding.COMPARABLE}


@dataclass(frozen=True)
class Classification:
    """How well a classifier tells the new words from the imported concepts."""

    auc: Estimate  # cross-validated. At 0.5 it cannot
    # The measure that gives the new words away best by itself, with its mean in each group.
    clearest: str
    imported_mean: float
    new_mean: float

    @property
    def can_tell(self) -> bool:
        return (self.auc.low or 0) > CHANCE


@dataclass(frozen=True)
class Fitness:
    groups: list[GroupSummary]
    reference: Group | None
    waiting: int  # new words for which nothing has been collected
    measures: list[Comparison]  # over all true pairs, each counted as 1
    listed_measures: list[Comparison]  # over listed pairs and their frequencies
    types: list[Comparison]
    thin: Thinness | None
    alike: Alikeness
    calibration: list[Agreement]
    reliability: Reliability | None
    ratings: list[RatingAgreement]
    estimation: Estimation | None
    classification: Classification | None

    @property
    def new_groups(self) -> list[GroupSummary]:
        return [summary for summary in self.groups if summary.group != Group.IMPORTED]

    @property
    def compared_groups(self) -> list[GroupSummary]:
        return [summary for summary in self.groups if summary.findings]

    def comparisons_for(self, group: Group) -> list[Comparison]:
        """Set a group beside the reference: listed words by their listed pairs, and the others by their true pairs."""
        comparisons = self.measures if group == Group.VERIFIED else self.listed_measures
        return [
            replace(one, groups=[own for own in one.groups if own.group in (self.reference, group)])
            for one in comparisons
            if any(own.group == group for own in one.groups)
        ]


def assess(
    norms: GroupedNorms,
    *,
    waiting: int = 0,
    again: Recollection | None = None,
    lists: CodedLists | None = None,
    ratings: Mapping[str, Sequence[Rating]] | None = None,
    estimation: Estimation | None = None,
    classification: Classification | None = None,
    progress: Progress = silent,
) -> Fitness:
    """Work out the report. `estimation` and `classification` need models, so they come from `modelling.estimation`."""
    progress("Comparing the groups", 0, _STEPS)
    measures, thin = compare_measures(norms, norms.binary, list(Group)), find_thin(norms, lists, estimation)
    with_lists = [Group.IMPORTED, Group.LISTED] if norms.ids(Group.LISTED) else []
    listed_measures = compare_measures(norms, norms.listed, with_lists)
    progress("Looking for words that cannot be told apart", 1, _STEPS)
    alike = find_alike(norms)
    progress("Comparing the bridge words with their imported rows", 2, _STEPS)
    calibration = agreements(norms, again) if again else []
    progress("Splitting the lists into halves", 3, _STEPS)
    reliability = split_half(lists) if lists else None
    progress("Comparing cosines with ratings", 4, _STEPS)
    judged_by = {Group.IMPORTED: [], Group.LISTED: listed_measures, Group.VERIFIED: measures}
    return Fitness(
        groups=[_summary(group, norms, judged_by[group], thin) for group in Group if norms.ids(group)],
        reference=norms.reference,
        waiting=waiting,
        measures=measures,
        listed_measures=listed_measures,
        types=compare_types(norms),
        thin=thin,
        alike=alike,
        calibration=calibration,
        reliability=reliability,
        ratings=[compare_with_ratings(norms, name, rows) for name, rows in (ratings or {}).items()],
        estimation=estimation,
        classification=classification,
    )


def _summary(group: Group, norms: GroupedNorms, measures: list[Comparison], thin: Thinness | None) -> GroupSummary:
    findings = {
        one.measure: own.finding for one in measures for own in one.groups if own.group == group and own.finding
    }
    thin_words = sum(word.group == group for word in thin.words) if thin else 0
    return GroupSummary(group, len(norms.ids(group)), thin_words, findings)
