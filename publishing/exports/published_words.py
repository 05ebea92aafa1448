"""The words whose lists were coded here: their samples, and how they compare with the other concepts."""

from collections.abc import Iterable, Iterator

import numpy as np
from django.db.models import QuerySet

from annotation.models import SampleWord
from norms.consistency import by_code_point
from norms.formats.writers.table import Column, Row, Table, plain_number, rounded, truth
from norms.measures import Measures
from norms.models import Concept, Project
from norms.project_measures import remembered_measures
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import LISTERS
from publishing.exports.options import ExportOptions, Withheld, selected_pairs

_WORD_COLUMNS = [
    CONCEPT,
    Column("sample_version", "integer", "The version of the sample in which the word was last published."),
    LISTERS._replace(description="How many people listed the word."),
    Column(
        "threshold", "number", "The frequency that a feature needed: among them or, if estimated, the reference number."
    ),
    Column("features", "integer", "The features that entered the norms."),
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
_BINARY_COSINE_COLUMNS = [
    CONCEPT,
    Column("other_concept", "string", "A concept that shares a true feature with it."),
    Column("binary_cosine", "number", "The cosine between the two concepts’ true features, each as 1."),
]
MOST_NEIGHBOURS = 1000


def published_words(project: Project, options: ExportOptions) -> QuerySet[SampleWord]:
    return SampleWord.objects.current(project).order_by(by_code_point("concept__key"))


def published_word_table(project: Project, options: ExportOptions) -> Table:
    words = published_words(project, options).select_related("concept", "sample")
    words = words.defer("concept__extra", "sample__findings")
    rows = (
        [word.concept.label, word.sample.version, word.listers, plain_number(word.threshold), word.pairs,
         word.coverage and rounded(word.coverage), word.codes, word.confirmed, truth(word.stands)]
        for word in words
    )  # fmt: skip
    return Table(_WORD_COLUMNS, rows)


def standing_words(project: Project, options: ExportOptions) -> QuerySet[SampleWord]:
    return published_words(project, options).filter(in_set__stands=True, pairs__gt=0)


def cosine_table(project: Project, options: ExportOptions) -> Table:
    words = standing_words(project, options).values_list("concept", flat=True)
    return Table(_COSINE_COLUMNS, _cosines(project, words, remembered_measures(project).listed))


def words_beside_withheld(project: Project, options: ExportOptions) -> QuerySet[Concept]:
    """Return the new words if other concepts' rows are left out, so that a reader could not work out their cosines."""
    true = selected_pairs(project, options).filter(is_true=True)
    words = project.concepts.filter(added=True, pk__in=true.values("concept")).order_by(by_code_point("key"))
    return words if Withheld(project, options).has_norms else words.none()


def binary_cosine_table(project: Project, options: ExportOptions) -> Table:
    words = words_beside_withheld(project, options).values_list("pk", flat=True)
    return Table(_BINARY_COSINE_COLUMNS, _cosines(project, words, remembered_measures(project).binary, MOST_NEIGHBOURS))


def _cosines(project: Project, words: Iterable[int], measures: Measures, limit: int | None = None) -> Iterator[Row]:
    label_of, others = dict(project.concepts.values_list("pk", "label")), measures.concepts_with_vectors
    for word in words:
        cosines = measures.cosines(word).round(6)
        alike = sorted((-cosines[at], label_of[others[at]]) for at in np.flatnonzero(cosines) if others[at] != word)
        yield from ([label_of[word], label, float(-negated)] for negated, label in alike[:limit])
