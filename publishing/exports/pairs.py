"""A project's norms as a stream of pairs, each once, in the order of their labels."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from norms.consistency import by_code_point
from norms.models import Entry, NormSet, Project
from norms.sets.listers import Listers
from norms.sets.summary import get_set
from publishing.exports.options import ExportOptions, Withheld

BATCH = 5000


class PairFeature(NamedTuple):
    key: str  # first, so that features sort by it
    id: int
    label: str
    wording: str
    type: str


class Pair(NamedTuple):
    """An entry of the norms with its verdict, or one row of a set."""

    feature: PairFeature
    origin: str
    frequency: float | None
    verdict: bool | None
    votes: tuple[int | None, ...]  # yes, no, unsure, round
    type: str
    source: str
    imported: dict[str, str]
    ruling: bool | None = None
    source_id: int | None = None
    estimate: tuple[float | None, ...] = (None, None, None)  # with the ends of its interval


_NO_VOTES = (None, None, None, None)
_PAIR_FIELDS = [
    "concept",
    *("feature__key", "feature", "feature__label", "feature__wording", "feature__type"),
    *("origin", "frequency", "type", "norm_set"),
]
_ESTIMATE_FIELDS = ["estimate", "estimate_low", "estimate_high"]
_JUDGEMENT_FIELDS = ["is_true", "yes", "no", "unsure", "round", "norm_set_id", "feature_id"]


class Pairs:
    """Iterates over (concept, its pairs). Only one concept's pairs are held in memory."""

    def __init__(self, project: Project, options: ExportOptions, *, imported: bool = False) -> None:
        self.project, self.options, self.imported = project, options, imported
        self.sources = {source.pk: source for source in project.sources.order_by("pk")}
        self.norm_set = get_set(project, options.set) if options.set else None
        self.listers = Listers(project, self.norm_set)
        self._withheld = Withheld(project, options)
        self._withheld_questions = set(self._withheld.questions.values_list("concept", "feature"))

    @cached_property
    def _rulings(self) -> dict[tuple[int, int], bool | None]:
        """By concept, and by the feature as it was asked."""
        ruled = self.project.proposals.filter(ruling__isnull=False).values_list("concept", "feature", "ruling")
        return {(concept, feature): ruling for concept, feature, ruling in ruled}

    @cached_property
    def imported_columns(self) -> list[str]:
        """The names of the other columns that the imported files had."""
        sources = [self.sources[self.norm_set.pk]] if self.norm_set else self.sources.values()
        return list(dict.fromkeys(name for source in sources for name in source.columns))

    def __iter__(self) -> Iterator[tuple[Any, list[Pair]]]:
        ordered = self.project.concepts.order_by(by_code_point("key"))
        concepts = ordered.values_list("id", "label", "definition", named=True).iterator(BATCH)
        for concept_id, rows in groupby(self._rows().iterator(BATCH), itemgetter(0)):
            concept = next(concept for concept in concepts if concept.id == concept_id)
            if pairs := self._wanted(list(map(self._pair, rows))):
                yield concept, sorted(pairs, key=attrgetter("feature"))

    def _rows(self) -> QuerySet:
        """Return a row for each pair, with the fields that `_pair` takes, after its concept's id."""
        if self.norm_set:
            return self._rows_of_set(self.norm_set)
        entries = Entry.objects.current(self.project).exclude(self._withheld.entries)
        entries = entries.order_by(by_code_point("concept__key"))
        judgement = [f"judgement__{name}" for name in _JUDGEMENT_FIELDS]
        extra = [Coalesce("listing__extra", "judgement__extra")] if self.imported else []
        estimate = [f"listing__{name}" for name in _ESTIMATE_FIELDS] * self.listers.has_estimates
        return entries.values_list(*_PAIR_FIELDS, *judgement, *extra, *estimate)

    def _rows_of_set(self, norm_set: NormSet) -> QuerySet:
        rows = norm_set.observations.order_by(by_code_point("concept__key"), "origin")
        estimate = _ESTIMATE_FIELDS * self.listers.has_estimates
        return rows.values_list(*_PAIR_FIELDS, *_JUDGEMENT_FIELDS, *["extra"] * self.imported, *estimate)

    def _pair(self, row: tuple) -> Pair:
        concept, feature = row[0], PairFeature._make(row[1:6])
        origin, frequency, type, set_id = row[6:10]
        verdict, votes, judged_in, asked_feature = row[10], row[11:15], row[15], row[16]
        ruling = None if judged_in else self._rulings.get((concept, asked_feature))
        is_withheld = judged_in in self._withheld.files or (concept, asked_feature) in self._withheld_questions
        if origin == "listed" and (self.norm_set or is_withheld):
            verdict, votes, ruling = None, _NO_VOTES, None
        return Pair(
            feature,
            origin,
            frequency,
            verdict,
            votes,
            type or feature.type,
            self.sources[set_id].name if set_id else "",
            (row[17] or {}) if self.imported else {},
            ruling,
            set_id,
            row[-3:] if self.listers.has_estimates else (None, None, None),
        )

    def _wanted(self, pairs: list[Pair]) -> list[Pair]:
        if self.options.include_false:
            return pairs
        return [pair for pair in pairs if pair.verdict is not False or pair.origin == "listed"]
