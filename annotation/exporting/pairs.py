"""A project's norms as a stream of pairs, each once, in the order of their labels."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotation.exporting.options import ExportOptions
from norms.consistency import by_code_point
from norms.models import Entry, Project

BATCH = 5000


class Pair(NamedTuple):
    """A listed entry and a verdict on the same pair make one of these."""

    feature: Any  # a row of `Pairs.features`
    origin: str
    frequency: float | None
    verdict: bool | None
    votes: tuple[int | None, ...]  # yes, no, unsure, round
    type: str
    source: str
    imported: dict[str, str]


_NO_VOTES = (None, None, None, None)


class Pairs:
    """Iterates over (concept, its pairs). Only the features and one concept's pairs are held in memory."""

    def __init__(self, project: Project, options: ExportOptions, *, imported: bool = False) -> None:
        self.project, self.options, self.imported = project, options, imported
        self.sources = {source.pk: source for source in project.sources.order_by("pk")}

    @cached_property
    def features(self) -> dict[int, Any]:
        rows = self.project.features.unmerged().values_list("key", "id", "label", "wording", "type", named=True)
        return {row.id: row for row in rows.iterator(BATCH)}

    @cached_property
    def imported_columns(self) -> list[str]:
        """The names of the other columns that the imported files had."""
        return list(dict.fromkeys(name for source in self.sources.values() for name in source.columns))

    def __iter__(self) -> Iterator[tuple[Any, list[Pair]]]:
        ordered = self.project.concepts.order_by(by_code_point("key"))
        concepts = ordered.values_list("id", "label", "definition", named=True).iterator(BATCH)
        for concept_id, entries in groupby(self._entries().iterator(BATCH), itemgetter(0)):
            concept = next(concept for concept in concepts if concept.id == concept_id)
            if pairs := self._wanted(self._joined(entries)):
                yield concept, sorted(pairs, key=attrgetter("feature"))

    def _entries(self) -> QuerySet:
        fields = ["concept_id", "kept_feature_id", "origin", "frequency", "is_true", "source_id"]
        fields += ["yes", "no", "unsure", "round", "type", *["extra"] * self.imported]
        return Entry.objects.current(self.project).order_by(by_code_point("concept__key")).values_list(*fields)

    def _joined(self, entries: Iterator[tuple]) -> list[Pair]:
        listed, verified = {}, {}
        features, sources = self.features, self.sources
        for entry in entries:
            _, feature_id, origin, frequency, is_true, source_id = entry[:6]
            feature = features[feature_id]
            type = entry[10] or feature.type
            source = sources[source_id].name if source_id else ""
            imported = (entry[11] or {}) if self.imported else {}
            if origin == "listed":
                listed[feature_id] = Pair(feature, origin, frequency, None, _NO_VOTES, type, source, imported)
            else:
                verified[feature_id] = Pair(feature, origin, None, is_true, entry[6:10], type, source, imported)
        for feature_id in listed.keys() & verified.keys():
            judged = verified.pop(feature_id)
            listed[feature_id] = listed[feature_id]._replace(verdict=judged.verdict, votes=judged.votes)
        return [*listed.values(), *verified.values()]

    def _wanted(self, pairs: list[Pair]) -> list[Pair]:
        if self.options.additions_only:
            pairs = [pair for pair in pairs if pair.origin == "verified"]
        if not self.options.include_false:
            pairs = [pair for pair in pairs if pair.verdict is not False or pair.origin == "listed"]
        return pairs
