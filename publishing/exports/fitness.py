"""The fitness report's figures, and the rows of its bridge words."""

from collections.abc import Iterator

from django.db.models import QuerySet

from norms.formats.writers.table import Column, Row, Table, plain_number, rounded, truth
from norms.measures.fitness.rows import fitness_rows
from norms.models import Entry, Observation, Origin, Project
from norms.sets.calibration import CollectedPair, bridge_pairs, bridge_rows, chosen_places, imported_pairs
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE
from publishing.exports.options import ExportOptions, Withheld
from publishing.fitness.reports import current_fitness

_FITNESS_COLUMNS = [
    Column(
        "section",
        "string",
        "groups; true pairs (each counted as 1); listed pairs (by frequency); feature types (percent of a concept’s "
        "features); classifier; calibration (the bridge words); threshold; estimates (their accuracy); "
        "reliability; ratings; thin words; or indistinguishable pairs.",
    ),
    Column("subset", "string", "The concepts, lists or pairs that the figure is about."),
    Column("measure", "string", "What was measured."),
    Column("statistic", "string", "Such as mean, hedges_g (against the reference group), recovered or pearson_r."),
    Column("value", "number", "The figure."),
    Column("low", "number", "The start of its 95% confidence interval; for split_half, of the range of 95% of splits."),
    Column("high", "number", "The end of that interval."),
    Column("n", "integer", "The concepts, features or pairs behind the figure."),
    Column(
        "finding",
        "string",
        "For hedges_g: comparable (the interval is within ±0.5), lower, higher or unclear. For a thin word: the cause.",
    ),
    CONCEPT._replace(description="For a figure about one word."),
    Column("other_concept", "string", "The concept that the word is most like."),
]
_COLLECTED_COLUMNS = [
    CONCEPT,
    FEATURE,
    Column("frequency_again", "integer", "How many people listed it here, if it entered the sample."),
    Column("listers_again", "integer", "Of how many."),
    Column("verdict_again", "boolean", "The raters’ verdict here. Empty if it was not asked."),
]
_IMPORTED_COLUMNS = [
    Column("imported", "boolean", "Whether the imported norms hold the pair as true."),
    Column("imported_frequency", "number", "Its production frequency there."),
    Column("imported_listers", "integer", "Of how many people, where the file says."),
]
_FURTHER_COLUMNS = [
    Column(
        "estimate_again",
        "number",
        "How many of the reference listers would have listed it here. Compare this with the imported frequency.",
    ),
    Column("reference_listers", "integer", "The number of people that the estimate is for."),
    Column("drawn_at_random", "boolean", "Whether the concept was drawn at random, and not chosen."),
]


def fitness_table(project: Project, options: ExportOptions) -> Table:
    rows = fitness_rows(current_fitness(project))
    return Table(_FITNESS_COLUMNS, ([rounded(x) if isinstance(x, float) else x for x in row] for row in rows))


def calibration_entries(project: Project, options: ExportOptions) -> QuerySet[Observation]:
    return bridge_rows(project)


def calibration_table(project: Project, options: ExportOptions) -> Table:
    """Leave out the imported side, rows and columns, if any norm set is kept back."""
    with_imported = not Withheld(project, options).has_norms
    columns = _COLLECTED_COLUMNS + _IMPORTED_COLUMNS * with_imported + _FURTHER_COLUMNS
    return Table(columns, _calibration_rows(project, with_imported))


def _calibration_rows(project: Project, with_imported: bool) -> Iterator[Row]:
    drawn = set(project.concepts.in_calibration_sample().values_list("pk", flat=True))
    ids = drawn.union(chosen_places(project).values_list("concept", flat=True))
    again = {pair[:3]: pair for pair in bridge_pairs(project)}
    imported = _imported(project, ids, drawn) if with_imported else {}
    concepts, features = (dict(each.values_list("pk", "label")) for each in (project.concepts, project.features))
    pairs = {key[:2] for key in again} | imported.keys()
    for pair in sorted(pairs, key=lambda pair: (concepts[pair[0]], features[pair[1]])):
        nothing = CollectedPair(*pair, "", False)
        listed, verified = again.get((*pair, Origin.LISTED), nothing), again.get((*pair, Origin.VERIFIED))
        row = [concepts[pair[0]], features[pair[1]], plain_number(listed.frequency), listed.listers]
        row.append(truth(verified.is_true if verified else None))
        if with_imported:
            own = imported.get(pair, nothing)
            row += [truth(pair in imported), plain_number(own.frequency), own.listers]
        yield [*row, plain_number(listed.estimate), listed.reference_listers, truth(pair[0] in drawn)]


def _imported(project: Project, ids: set[int], drawn: set[int]) -> dict[tuple[int, int], CollectedPair]:
    """Return the concepts' listed rows from files, and the other true pairs of those that were drawn."""
    true = Entry.objects.current(project).filter(concept__in=drawn, is_true=True)
    pairs = [CollectedPair(*row, True) for row in true.values_list("concept", "feature", "origin")]
    return {pair[:2]: pair for pair in pairs + imported_pairs(ids)}
