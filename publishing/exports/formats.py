"""The formats that a project can be exported in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.utils.text import slugify

from norms.consistency import one_moment
from norms.errors import UserError
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.table import Table
from norms.models import Project
from norms.sets.summary import get_set
from publishing.exports import (
    answers,
    fitness,
    layouts,
    measures,
    norms,
    numeric_matrix,
    participants,
    predictions,
    votes,
    word_pairs,
    workbook,
)
from publishing.exports.demo import file_stem, marked
from publishing.exports.options import MAX_TOP, NO_OPTIONS, ExportOptions

TableMaker = Callable[[Project, ExportOptions], Table]
Writer = Callable[[Project, ExportOptions], Iterator[bytes]]

_CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "dat": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_WITHOUT_SOURCES = ("additions_only", "collected_only")
_ROWS = ("include_false", *_WITHOUT_SOURCES)


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    write: Writer
    extension: str = "csv"
    options: tuple[str, ...] = ()  # those that it takes besides `raw`
    needs_worker: bool = False  # the web process must not write it
    has_binary_measures: bool = False
    # Refuses options that make no sense, before a download has begun.
    check: Callable[[Project, ExportOptions], None] | None = None
    # What whoever asked for it should know, such as the words that it leaves out.
    warnings: Callable[[Project, ExportOptions], list[str]] | None = None

    @property
    def holds_pairs(self) -> bool:
        return "include_false" in self.options


def _delimited(table_of: TableMaker, separator: str = ",") -> Writer:
    def write(project: Project, options: ExportOptions) -> Iterator[bytes]:
        with one_moment():
            yield from write_delimited(
                marked(table_of(project, options), project), separator=separator, raw=options.raw
            )

    return write


FORMATS = {
    "long": Format(
        "Long table (CSV)",
        "One row for each concept and feature, with its origin, production frequency and votes.",
        _delimited(norms.long_table),
        options=(*_ROWS, "imported_columns", "set"),
    ),
    "xlsx": Format(
        "Excel workbook",
        "The long table, with a codebook and the sources to cite.",
        workbook.workbook,
        "xlsx",
        (*_ROWS, "imported_columns", "set"),
    ),
    "matrix": Format(
        "Matrix (CSV)",
        "Concepts down, features across. A cell holds a frequency or says “listed”, “verified” or, if you ask for "
        "those pairs, “rejected”. An empty cell never means false.",
        _delimited(norms.matrix_table),
        options=(*_ROWS, "set"),
    ),
    "numeric-matrix": Format(
        "Numeric matrix (CSV)",
        "Only numbers, for R and pandas: production frequencies, shares of the listers, or 1 for each true pair.",
        _delimited(numeric_matrix.matrix_table),
        options=(*_ROWS, "values", "listers"),
        check=numeric_matrix.check,
        warnings=numeric_matrix.warnings,
    ),
    "mcrae": Format(
        "McRae’s layout",
        "Tab-separated, under McRae’s column names, with the measures worked out for your norms.",
        _delimited(layouts.mcrae_table, "\t"),
        "txt",
        _ROWS,
    ),
    "cslb": Format(
        "CSLB’s layout", "Tab-separated, like CSLB’s norms.dat.", _delimited(layouts.cslb_table, "\t"), "dat", _ROWS
    ),
    "votes": Format(
        "Every vote",
        "Each answer with its wording and time, changed and excluded ones too. Raters appear under pseudonyms.",
        _delimited(votes.vote_table),
        options=_WITHOUT_SOURCES,
    ),
    "answers": Format(
        "Every listed answer",
        "Each answer as it was typed, with its coding as that is now. Listers appear under pseudonyms, but their "
        "own words may name a person.",
        _delimited(answers.answer_table),
        options=("collected_only",),
    ),
    "participants": Format(
        "Participants",
        "One row a person, under their pseudonym: background replies, duration, checks and exclusion.",
        _delimited(participants.participant_table),
    ),
    "concepts": Format(
        "Concept table",
        "One row a concept, for choosing stimuli: feature counts by type, distinctiveness, cue validity, density, "
        "length, Zipf frequency and your word variables.",
        _delimited(measures.concept_table),
        has_binary_measures=True,
        options=("imported_columns",),
    ),
    "features": Format(
        "Feature measures",
        "Concepts per feature, distinctiveness and summed frequency.",
        _delimited(measures.feature_table),
        has_binary_measures=True,
    ),
    "measures": Format(
        "Pair measures",
        "Rank, cue validity and intercorrelational strength of each feature in each concept.",
        _delimited(measures.pair_table),
        has_binary_measures=True,
    ),
    "cosines": Format(
        "Concept cosines",
        "How alike every two concepts are, by their production frequencies.",
        _delimited(measures.cosine_table),
    ),
    "binary-cosines": Format(
        "Binary concept cosines",
        "The same for new words too, with every true feature counted as 1.",
        _delimited(measures.binary_cosine_table),
        has_binary_measures=True,
    ),
    "pairs": Format(
        "Word pairs",
        "Every two concepts that share a listed feature, with their cosine and those features.",
        _delimited(word_pairs.pair_table),
        options=("values", "min_cosine", "max_cosine", "pairs"),
        check=word_pairs.check,
        warnings=word_pairs.warnings,
    ),
    "fitness": Format(
        "Fitness report",
        "Every figure of the fitness report, one in each row, with its interval.",
        _delimited(fitness.fitness_table),
    ),
    "calibration": Format(
        "Calibration sample",
        "What was collected again for the concepts of the calibration sample, beside their imported rows.",
        _delimited(fitness.calibration_table),
        options=_WITHOUT_SOURCES,
    ),
    "predictions": Format(
        "Predictions",
        "Each word’s likeliest features among those not yet known. Every row is marked as predicted.",
        _delimited(predictions.prediction_table),
        options=("top",),
        needs_worker=True,
    ),
    "vectors": Format(
        "Feature vectors",
        "Each feature’s place among the word vectors, in word2vec’s text format.",
        predictions.feature_vectors,
        "txt",
    ),
}


class Export(NamedTuple):
    filename: str
    content_type: str
    chunks: Iterator[bytes]


def export_project(project: Project, format: str = "long", options: ExportOptions = NO_OPTIONS) -> Export:
    """A table is read, from one moment of the database, as its chunks are taken."""
    _check(format, options)
    chosen = FORMATS[format]
    if chosen.check:
        chosen.check(project, options)
    name = file_stem(project) + f"-{format}" * (format != chosen.extension)
    if options.set:
        options = _for_whole_set(project, options)
        name += f"-{slugify(options.set)}"
    name += f"-{options.values}" * ("values" in chosen.options)
    if options.withholds_sources:
        name += "-collected" if options.collected_only else "-additions"
    return Export(f"{name}.{chosen.extension}", _CONTENT_TYPES[chosen.extension], chosen.write(project, options))


def _for_whole_set(project: Project, options: ExportOptions) -> ExportOptions:
    if options.withholds_sources:
        raise UserError("A set is exported whole: leave out either its name or the option that holds rows back.")
    has_false = get_set(project, options.set).observations.filter(is_true=False).exists()
    return replace(options, include_false=options.include_false or has_false)


def _check(format: str, options: ExportOptions) -> None:
    if not 1 <= options.top <= MAX_TOP:
        raise UserError(f"Ask for 1 to {MAX_TOP:,} predictions for each word.")
    if format not in FORMATS:
        raise UserError(f"There is no format called “{format}”: choose one of {', '.join(FORMATS)}.")
    for option in options.chosen:
        if option not in ("raw", *FORMATS[format].options):
            others = ", ".join(name for name, other in FORMATS.items() if option in other.options)
            raise UserError(f"The format {format} has no {option.replace('_', '-')} option, which is for: {others}.")
