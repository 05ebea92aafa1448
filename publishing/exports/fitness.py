"""The fitness report's figures, and the rows of its calibration sample."""

from collections.abc import Iterator

from django.db.models import QuerySet

from norms.formats.writers.table import Column, Row, Table, plain_number, rounded, truth
from norms.measures.fitness.rows import fitness_rows
from norms.models import Entry, Observation, Origin, Project
from norms.sets.calibration import collected_again, collected_pairs
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE
from publishing.exports.options import ExportOptions, Withheld
from publishing.fitness.reports import current_fitness

_FITNESS_COLUMNS = [
    Column(
        "section",
        "string",
        "groups; true pairs (each counted as 1); listed pairs (by frequency); feature types (percent of a concept’s "
        "features); calibration; reliability; ratings; thin words; or indistinguishable pairs.",
    ),
    Column("subset", "string", "The concepts, lists or pairs that the figure is about."),
    Column("measure", "string", "What was measured."),
    Column("statistic", "string", "Such as mean, hedges_g (against the reference group), recovered or pearson_r."),
    Column("value", "number", "The figure."),
    Column("low", "number", "The start of its 95% confidence interval; for split_half, of the range of 95% of splits."),
    Column("high", "number", "The end of that interval."),
    Column("n", "integer", "The concepts, features or pairs behind the figure."),
    Column("finding", "string", "For hedges_g: comparable (the interval is within ±0.5), lower, higher or unclear."),
    CONCEPT._replace(description="For a figure about one word."),
    Column("other_concept", "string", "The concept that the word is most like."),
]
_COLLECTED_COLUMNS = [
    CONCEPT,
    FEATURE,
    Column("frequency_again", "integer", "How many people listed it here, if that reached the threshold."),
    Column("listers_again", "integer", "Of how many."),
    Column("verdict_again", "boolean", "The raters’ verdict here. Empty if it was not asked."),
]
_IMPORTED_COLUMNS = [
    Column("imported", "boolean", "Whether the imported norms hold the pair as true."),
    Column("imported_frequency", "number", "Its production frequency there."),
]


def fitness_table(project: Project, options: ExportOptions) -> Table:
    rows = fitness_rows(current_fitness(project))
    return Table(_FITNESS_COLUMNS, ([rounded(x) if isinstance(x, float) else x for x in row] for row in rows))


def calibration_entries(project: Project, options: ExportOptions) -> QuerySet[Observation]:
    return collected_again(project.concepts.in_calibration_sample())


def calibration_table(project: Project, options: ExportOptions) -> Table:
    columns = _COLLECTED_COLUMNS + ([] if Withheld(project, options).has_norms else _IMPORTED_COLUMNS)
    return Table(columns, (row[: len(columns)] for row in _calibration_rows(project, options)))


def _calibration_rows(project: Project, options: ExportOptions) -> Iterator[Row]:
    drawn = project.concepts.in_calibration_sample()
    again = {pair[:3]: pair for pair in collected_pairs(drawn)}
    true = Entry.objects.current(project).filter(concept__in=drawn, is_true=True)
    rows = [] if Withheld(project, options).has_norms else true.values_list("concept", "feature", "frequency")
    imported = {(concept, feature): frequency for concept, feature, frequency in rows}
    concepts, features = (dict(each.values_list("pk", "label")) for each in (drawn, project.features))
    pairs = {key[:2] for key in again} | imported.keys()
    for pair in sorted(pairs, key=lambda pair: (concepts[pair[0]], features[pair[1]])):
        listed, verified = (again.get((pair[0], pair[1], origin)) for origin in (Origin.LISTED, Origin.VERIFIED))
        yield [
            concepts[pair[0]],
            features[pair[1]],
            plain_number(listed.frequency) if listed else None,
            listed.listers if listed else None,
            truth(verified.is_true if verified else None),
            truth(pair in imported),
            plain_number(imported.get(pair)),
        ]
