"""The norms themselves: as a long table and as a matrix."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from norms.formats.writers.table import Column, Row, Table, plain_number, truth
from norms.models import Project
from norms.stimuli.concepts import CONCEPT, DEFINITION
from publishing.exports.options import ExportOptions
from publishing.exports.pairs import Pair, Pairs

FEATURE = Column("feature", "string", "The feature’s label.")
ORIGIN = Column("origin", "string", "listed: people produced the feature. verified: people judged the pair.")
FREQUENCY = Column(
    "production_frequency",
    "number",
    "How many people listed the feature. Empty for a verified pair, and where the source gave none.",
)
VERDICT = Column(
    "verdict", "boolean", "How the pair was judged. Empty for a listed pair that nobody judged, which counts as true."
)
RULING = Column("ruling", "boolean", "A researcher’s ruling on the pair, which decides it whatever the votes say.")
TYPE = Column("feature_type", "string", "The kind of feature, such as taxonomic.")
WORDING = Column("wording", "string", "The feature in plain words.")
_VOTES = [
    Column("yes", "integer", "Raters who judged the pair true (yes, all or most), without excluded raters."),
    Column("no", "integer", "Raters who judged it false (no, some or none)."),
    Column("unsure", "integer", "Raters who abstained."),
    Column("round", "integer", "The round that asked about the pair."),
]
_SOURCE = Column("source", "string", "The file or the sample that the row comes from. Empty for a pair verified here.")
LISTERS = Column(
    "listers", "integer", "How many people listed the concept. Empty if verified, or if a file did not say."
)
ESTIMATE = Column(
    "estimated_frequency",
    "number",
    "How many of the reference listers would have listed it. Empty if it is only counted.",
)
_ESTIMATE_LOW = Column("estimated_low", "integer", "The start of that estimate’s 95% interval.")
_ESTIMATE_HIGH = Column("estimated_high", "integer", "The end of that interval.")
_REFERENCE = Column("reference_listers", "integer", "The number of people that the estimate is for.")
_CELL = "A production frequency; listed (with no frequency); verified (judged true); rejected (judged false); or empty."


class AddedColumn(NamedTuple):
    column: Column
    cell: Callable[[int, Pair], Any]  # from the concept's id and the pair


def _sample_columns(pairs: Pairs) -> list[AddedColumn]:
    """Return the columns without which a sample's frequencies cannot be read. Other projects get none."""
    project, norm_set, listers = pairs.project, pairs.norm_set, pairs.listers
    is_collected = not norm_set.is_file if norm_set else project.concepts.active().listed_here().exists()

    def size(of: Callable[[int, int | None], int | None]) -> Callable[[int, Pair], int | None]:
        return lambda concept_id, pair: of(concept_id, pair.source_id) if pair.origin == "listed" else None

    columns = [AddedColumn(LISTERS, size(listers.of))] * (is_collected or listers.has_estimates)
    if listers.has_estimates:
        columns += [
            AddedColumn(ESTIMATE, lambda _, pair: plain_number(pair.estimate[0])),
            AddedColumn(_ESTIMATE_LOW, lambda _, pair: pair.estimate[1]),
            AddedColumn(_ESTIMATE_HIGH, lambda _, pair: pair.estimate[2]),
            AddedColumn(_REFERENCE, size(listers.reference)),
        ]
    return columns


def long_table(project: Project, options: ExportOptions) -> Table:
    pairs = Pairs(project, options, imported=options.imported_columns)
    imported = pairs.imported_columns if options.imported_columns else []
    added = _sample_columns(pairs)

    def rows() -> Iterator[Row]:
        for concept, its_pairs in pairs:
            label, definition = concept.label, concept.definition
            for pair in its_pairs:
                row = [label, pair.feature.label, pair.origin, plain_number(pair.frequency), *pair.votes]
                if options.include_false:
                    row.append(truth(pair.verdict))
                row += (pair.type, pair.feature.wording, definition, pair.source)
                row += map(pair.imported.get, imported)
                row.append(truth(pair.ruling))
                for each in added:
                    row.append(each.cell(concept.id, pair))
                yield row

    columns = [CONCEPT, FEATURE, ORIGIN, FREQUENCY, *_VOTES, *[VERDICT] * options.include_false]
    columns += [TYPE, WORDING, DEFINITION, _SOURCE, *map(imported_column, imported), RULING]
    return Table(columns + [each.column for each in added], rows())


def rejected_table(project: Project, options: ExportOptions) -> Table:
    columns, rows = long_table(project, replace(options, include_false=True))
    verdict = columns.index(VERDICT)
    return Table(columns, (row for row in rows if row[verdict] == truth(False)))


def imported_column(name: str) -> Column:
    # The prefix keeps a source's own `feature` or `frequency` from being taken for ours.
    return Column(f"imported_{name}", "string", f"The column “{name}” of the imported file, unchanged.")


def matrix_table(project: Project, options: ExportOptions) -> Table:
    pairs = Pairs(project, options)
    features = sorted({pair.feature for _, its_pairs in pairs for pair in its_pairs})
    place_of = {feature.id: place for place, feature in enumerate(features, 1)}

    def rows() -> Iterator[Row]:
        for concept, its_pairs in pairs:
            row = [concept.label, *[None] * len(features)]
            for pair in its_pairs:
                row[place_of[pair.feature.id]] = _cell(pair)
            yield row

    return Table([CONCEPT, *(Column(feature.label, "any", _CELL) for feature in features)], rows())


def _cell(pair: Pair) -> float | str:
    if pair.origin == "listed":
        return plain_number(pair.frequency) or "listed"
    return "verified" if pair.verdict else "rejected"
