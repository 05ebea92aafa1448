"""Tables of measures and word variables. A `binary_` column counts every true pair as 1."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Count

from annotation.models import Design
from modelling.project_spaces.word_language import other_language
from norms.consistency import by_code_point
from norms.formats.writers.table import Column, Row, Table, plain_number
from norms.labels import spaced
from norms.measures import Measures
from norms.models import Concept, Entry, FeatureOrigin, Origin, Project
from norms.project_measures import OWN_TYPE, remembered_measures
from norms.stimuli.concepts import (
    CONCEPT,
    TypeCount,
    measure_title,
    measured_concepts,
    with_type_counts,
    with_variables,
)
from norms.stimuli.lexical import frequency_language, lexical_variables
from norms.stimuli.matching import MatchedSets, MatchingDesign, choose_matched
from norms.stimuli.measure_columns import OF_FEATURE, OF_PAIR, BothKinds
from norms.stimuli.variables import Variable
from norms.variables.stored import stored_variables
from publishing.exports.norms import FEATURE, FREQUENCY, ORIGIN, TYPE, WORDING, imported_column, sample_columns
from publishing.exports.options import ExportOptions, Withheld, selected_concepts, selected_pairs
from publishing.exports.pairs import BATCH, Pairs
from publishing.exports.stimuli import concept_lookup, has_frequencies, pair_notes
from publishing.paper import Block, number, p_value, table_block

BINARY_WARNING = (
    "Listed features are those that people thought of, and verified ones those that they were asked about and agreed "
    "with. Do not compare listed and verified concepts by binary measures without allowing for that."
)


def pair_table(project: Project, options: ExportOptions) -> Table:
    both, all_pairs = BothKinds(OF_PAIR), Pairs(project, options)
    added = sample_columns(all_pairs)

    def rows() -> Iterator[Row]:
        measures = remembered_measures(project)
        for concept, pairs in all_pairs:
            listed, binary = (kind.of_pairs(concept.id) for kind in measures)
            for pair in pairs:
                cells = both.cells(listed.get(pair.feature.id), binary.get(pair.feature.id))
                cells += [each.cell(concept.id, pair) for each in added]
                yield [concept.label, pair.feature.label, pair.origin, plain_number(pair.frequency), pair.type, *cells]

    return Table([CONCEPT, FEATURE, ORIGIN, FREQUENCY, TYPE, *both.columns, *(each.column for each in added)], rows())


def concept_table(project: Project, options: ExportOptions) -> Table:
    concepts = list(selected_concepts(project, options).order_by(by_code_point("key")))
    imported = sorted({name for concept in concepts for name in concept.extra}) if options.imported_columns else []
    columns, rows = measured_concepts(
        remembered_measures(project), [(each.pk, each.info, each.added) for each in concepts]
    )
    table = Table(
        [*columns, *map(imported_column, imported)],
        ([*row, *map(concept.extra.get, imported)] for concept, row in zip(concepts, rows, strict=True)),
    )
    variables = all_variables(project, concepts, without=Withheld(project, options).files)
    return with_variables(with_type_counts(table, type_counts(project)), variables)


def type_counts(project: Project) -> Iterator[TypeCount]:
    true = Entry.objects.current(project).filter(is_true=True).annotate(own_type=OWN_TYPE)
    for label, type, origin, count in true.values_list("concept__label", "own_type", "origin").annotate(Count("pk")):
        yield TypeCount(label, type, origin == Origin.LISTED, count)


def matched_sets(project: Project, options: ExportOptions) -> tuple[MatchedSets, list[str]]:
    """Choose from the options' words, or from every concept. Also return what to tell the user."""
    design = MatchingDesign(options.differ, options.match, options.sets, options.size, options.seed)
    return choose_matched(concept_table(project, options), design, concept_lookup(project), options.words)


def matched_table(project: Project, options: ExportOptions) -> Table:
    return matched_sets(project, options)[0].stimuli()


def means_table(project: Project, options: ExportOptions) -> Table:
    return matched_sets(project, options)[0].means()


def means_for_a_paper(chosen: MatchedSets) -> Block:
    """Lay the means out as a journal prints them."""
    names, rows, degrees = list(chosen.sets), [], ""
    for measure, _, *means, d, f, between, within, p in chosen.means().rows:
        cells = [f"{number(mean)} ({number(sd)})" for mean, sd in zip(means[::2], means[1::2], strict=True)]
        tests = ["–"] * 3 if f is None else [number(d), number(f), p_value(p)]
        rows.append([measure_title(measure), *cells, *tests])
        degrees = f"({between}, {within})"
    header = ["Measure", *(spaced(name).capitalize() for name in names), "d", f"F{degrees}", "p"]
    size = len(chosen.sets[names[0]])
    return table_block("Means (and standard deviations) of the sets", [header, *rows], f"Each set has {size} words.")


def matched_notes(project: Project, options: ExportOptions) -> list[str]:
    return matched_sets(project, options)[1]


def feature_table(project: Project, options: ExportOptions) -> Table:
    both = BothKinds(OF_FEATURE)

    def rows() -> Iterator[Row]:
        measures = remembered_measures(project)
        features = project.features.unmerged().in_norms()
        if options.shareable_only or options.collected_only:
            features = features.filter(pk__in=selected_pairs(project, options).values("feature"))
        for feature in features.order_by(by_code_point("key")).iterator(BATCH):
            cells = both.cells(*(kind.of_feature(feature.pk) for kind in measures))
            yield [feature.label, feature.wording, feature.type, *cells, feature.origin]

    origin = Column("feature_origin", "string", f"How it came into the project: {', '.join(FeatureOrigin.values)}.")
    return Table([FEATURE, WORDING, TYPE, *both.columns, origin], rows())


def cosine_table(project: Project, options: ExportOptions) -> Table:
    if not has_frequencies(project):
        return binary_cosine_table(project, options)
    return _cosines(
        project,
        remembered_measures(project).listed,
        "The cosine between two concepts’ frequencies, counted or estimated.",
    )


def binary_notes(project: Project, options: ExportOptions) -> list[str]:
    origins = Entry.objects.current(project).filter(is_true=True).values_list("origin").distinct()
    return [BINARY_WARNING] if origins.count() > 1 else []


def binary_cosine_notes(project: Project, options: ExportOptions) -> list[str]:
    return pair_notes(project, replace(options, values="binary")) + binary_notes(project, options)


def binary_cosine_table(project: Project, options: ExportOptions) -> Table:
    return _cosines(
        project, remembered_measures(project).binary, "The cosine between two concepts’ true features, each as 1."
    )


def _cosines(project: Project, measures: Measures, description: str) -> Table:
    place_of = {concept: place for place, concept in enumerate(measures.concepts_with_vectors)}
    ordered = project.concepts.order_by(by_code_point("key")).values_list("pk", "label")
    labels = {concept: label for concept, label in ordered if concept in place_of}
    places = [place_of[concept] for concept in labels]
    rows = ([label, *measures.cosines(concept)[places].round(6).tolist()] for concept, label in labels.items())
    return Table([CONCEPT, *(Column(label, "number", description) for label in labels.values())], rows)


def language_of_words(project: Project) -> str | None:
    """Return wordfreq's code for the language, or None where it has no list for it."""
    if project.frequency_language:
        return frequency_language(project.frequency_language)
    # A task that the project does not use still has a design, in English.
    chosen = Design.objects.filter(project=project).latest_versions().exclude(language="en").order_by("-pk")
    return frequency_language(chosen.values_list("language", flat=True).first() or other_language(project) or "en")


def all_variables(project: Project, concepts: Sequence[Concept], without: Collection[int] = ()) -> list[Variable]:
    lexical = lexical_variables([concept.info for concept in concepts], language_of_words(project))
    return lexical + stored_variables(project, concepts, without).finished()


def describe_variables(project: Project) -> list[dict[str, Any]]:
    return [
        {
            "name": variable.name,
            "type": variable.column.type,
            "concepts": len(variable.values),
            "origins": variable.origins,
            "description": variable.meaning,
        }
        for variable in all_variables(project, list(project.concepts.active().order_by(by_code_point("key"))))
    ]
