"""Tables of measures. A `binary_` column is over all true pairs, each as 1; the others are over listed pairs."""

from collections.abc import Iterator

from django.db.models import Count, Value
from django.db.models.functions import Coalesce, NullIf

from norms.consistency import by_code_point
from norms.formats.writers.table import Column, Row, Table, plain_number
from norms.measures import Measures
from norms.models import Entry, FeatureOrigin, Origin, Project
from norms.project_measures import measure
from norms.stimuli.concepts import CONCEPT, TypeCount, measured_concepts, with_type_counts, with_variables
from norms.stimuli.measure_columns import OF_FEATURE, OF_PAIR, BothKinds
from publishing.exports.norms import FEATURE, FREQUENCY, ORIGIN, TYPE, WORDING, imported_column
from publishing.exports.options import ExportOptions
from publishing.exports.pairs import BATCH, Pairs
from publishing.exports.variables import all_variables

BINARY_WARNING = (
    "Listed features are those that people thought of, and verified ones those that they were asked about and agreed "
    "with. Do not compare listed and verified concepts by binary measures without allowing for that."
)


def pair_table(project: Project, options: ExportOptions) -> Table:
    both = BothKinds(OF_PAIR)

    def rows() -> Iterator[Row]:
        measures = measure(project)
        for concept, pairs in Pairs(project, options):
            listed, binary = (kind.of_pairs(concept.id) for kind in measures)
            for pair in pairs:
                cells = both.cells(listed.get(pair.feature.id), binary.get(pair.feature.id))
                yield [concept.label, pair.feature.label, pair.origin, plain_number(pair.frequency), pair.type, *cells]

    return Table([CONCEPT, FEATURE, ORIGIN, FREQUENCY, TYPE, *both.columns], rows())


def concept_table(project: Project, options: ExportOptions) -> Table:
    concepts = list(project.concepts.active().order_by(by_code_point("key")))
    imported = sorted({name for concept in concepts for name in concept.extra}) if options.imported_columns else []
    columns, rows = measured_concepts(measure(project), [(each.pk, each.info, each.added) for each in concepts])
    table = Table(
        [*columns, *map(imported_column, imported)],
        ([*row, *map(concept.extra.get, imported)] for concept, row in zip(concepts, rows, strict=True)),
    )
    return with_variables(with_type_counts(table, _type_counts(project)), all_variables(project, concepts))


def _type_counts(project: Project) -> Iterator[TypeCount]:
    own_type = Coalesce(NullIf("type", Value("")), "feature__type")
    true = Entry.objects.current(project).filter(is_true=True).annotate(own_type=own_type)
    for label, type, origin, count in true.values_list("concept__label", "own_type", "origin").annotate(Count("pk")):
        yield TypeCount(label, type, origin == Origin.LISTED, count)


def feature_table(project: Project, options: ExportOptions) -> Table:
    both = BothKinds(OF_FEATURE)

    def rows() -> Iterator[Row]:
        measures = measure(project)
        for feature in project.features.unmerged().in_norms().order_by(by_code_point("key")).iterator(BATCH):
            cells = both.cells(*(kind.of_feature(feature.pk) for kind in measures))
            yield [feature.label, feature.wording, feature.type, *cells, feature.origin]

    origin = Column("feature_origin", "string", f"How it came into the project: {', '.join(FeatureOrigin.values)}.")
    return Table([FEATURE, WORDING, TYPE, *both.columns, origin], rows())


def cosine_table(project: Project, options: ExportOptions) -> Table:
    return _cosines(project, measure(project).listed, "The cosine between two concepts’ production frequencies.")


def binary_cosine_table(project: Project, options: ExportOptions) -> Table:
    return _cosines(project, measure(project).binary, "The cosine between two concepts’ true features, each as 1.")


def _cosines(project: Project, measures: Measures, description: str) -> Table:
    place_of = {concept: place for place, concept in enumerate(measures.concepts_with_vectors)}
    ordered = project.concepts.order_by(by_code_point("key")).values_list("pk", "label")
    labels = {concept: label for concept, label in ordered if concept in place_of}
    places = [place_of[concept] for concept in labels]
    rows = ([label, *measures.cosines(concept)[places].round(6).tolist()] for concept, label in labels.items())
    return Table([CONCEPT, *(Column(label, "number", description) for label in labels.values())], rows)
