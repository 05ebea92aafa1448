"""The words whose lists were coded here: their samples, and how they compare with the other concepts."""

from collections.abc import Iterator

import numpy as np
from django.db.models import QuerySet

from annotation.models import SampleWord
from norms.consistency import by_code_point
from norms.formats.writers.table import Column, Row, Table, rounded, truth
from norms.models import Project
from norms.project_measures import measure
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import LISTERS
from publishing.exports.options import ExportOptions

_WORD_COLUMNS = [
    CONCEPT,
    Column("sample_version", "integer", "The version of the sample in which the word was last published."),
    LISTERS._replace(description="How many people listed the word."),
    Column("threshold", "integer", "How many of them had to give a feature for it to enter the norms."),
    Column("features", "integer", "The features that reach the threshold."),
    Column("coverage", "number", "The estimated chance that a feature in a further list has been listed already."),
    Column("codes", "integer", "The parts of its answers, each with a feature or discarded."),
    Column("codes_confirmed", "integer", "Those of them that a person had confirmed."),
    Column("in_norms", "boolean", "False where a file lists the concept too, and its rows stand in the norms instead."),
]
_COSINE_COLUMNS = [
    CONCEPT,
    Column("other_concept", "string", "A concept that shares a listed feature with it."),
    Column("cosine", "number", "The cosine between the two concepts’ production frequencies."),
]


def published_words(project: Project, options: ExportOptions) -> QuerySet[SampleWord]:
    return SampleWord.objects.current(project).order_by(by_code_point("concept__key"))


def published_word_table(project: Project, options: ExportOptions) -> Table:
    rows = (
        [word.concept.label, word.sample.version, word.listers, word.threshold, word.pairs,
         word.coverage and rounded(word.coverage), word.codes, word.confirmed, truth(word.stands)]
        for word in published_words(project, options).select_related("concept", "sample").defer("concept__extra")
    )  # fmt: skip
    return Table(_WORD_COLUMNS, rows)


def standing_words(project: Project, options: ExportOptions) -> QuerySet[SampleWord]:
    return published_words(project, options).filter(in_set__stands=True, pairs__gt=0)


def cosine_table(project: Project, options: ExportOptions) -> Table:
    return Table(_COSINE_COLUMNS, _cosines(project, options))


def _cosines(project: Project, options: ExportOptions) -> Iterator[Row]:
    measures, label_of = measure(project).listed, dict(project.concepts.values_list("pk", "label"))
    others = measures.concepts_with_vectors
    for concept in standing_words(project, options).values_list("concept", flat=True):
        cosines = measures.cosines(concept).round(6)
        alike = sorted((-cosines[at], label_of[others[at]]) for at in np.flatnonzero(cosines) if others[at] != concept)
        yield from ([label_of[concept], label, float(-negated)] for negated, label in alike)
