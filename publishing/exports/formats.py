"""The formats that a project can be exported in. The page, the command and the API all read `FORMATS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from django.utils.text import slugify

from annotation.blocks.actions import get_block
from annotation.blocks.updating import look_at
from annotation.models import Block
from norms.consistency import snapshot_read
from norms.errors import UserError
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.table import Table
from norms.models import Project
from norms.sets.summary import get_set
from publishing.exports import (
    answers,
    blocks,
    fitness,
    layouts,
    measures,
    norms,
    participants,
    predictions,
    stimuli,
    votes,
    workbook,
)
from publishing.exports.credits import DEMO_WARNING, file_stem, marked, redistribution_notices
from publishing.exports.options import MAX_TOP, NO_OPTIONS, ExportOptions

TableMaker = Callable[[Project, ExportOptions], Table]
Writer = Callable[[Project, ExportOptions], Iterator[bytes]]

_CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "dat": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_ROWS = ("include_false", "collected_only")
_MATCHING = ("differ", "sets", "size", "match", "words", "seed")
PREVIEW_ROWS = 5


class Purpose(StrEnum):
    """What a file is for. Each has a tab of the Export page, and its value is the name of that page's route."""

    DATA = "export"
    STIMULI = "export-stimuli"
    SIMILARITY = "export-similarity"
    RECORDS = "export-records"


@dataclass(frozen=True)
class Format:
    purpose: Purpose | None  # None if the page offers it with another format
    title: str
    description: str
    table: TableMaker | None  # None if the file is no table
    options: tuple[str, ...] = ()  # those that it takes besides `raw`
    extension: str = "csv"
    write: Writer | None = None  # for a file that is not the table as text
    needs_model: bool = False
    needs_block: bool = False
    needs_worker: bool = False  # the web process must not write it
    # Why the table has no rows, when it has none.
    empty: str = "The project has no norms yet."
    # Refuses options that make no sense, before a download has begun.
    check: Callable[[Project, ExportOptions], object] | None = None
    # What whoever asked for it should know, such as the words that it leaves out.
    notes: Callable[[Project, ExportOptions], list[str]] | None = None


# The Export page shows them in this order, and recommends the first of each purpose.
FORMATS = {
    "long": Format(
        Purpose.DATA,
        "Long table",
        "One row for each concept and feature, with its origin, production frequency and votes.",
        norms.long_table,
        (*_ROWS, "imported_columns", "set"),
    ),
    "xlsx": Format(
        Purpose.DATA,
        "Excel workbook",
        "The long table, with a codebook and the sources to cite.",
        norms.long_table,
        (*_ROWS, "imported_columns", "set"),
        extension="xlsx",
        write=workbook.workbook,
    ),
    "numeric-matrix": Format(
        Purpose.DATA,
        "Numeric matrix",
        "Concepts down, features across, and only numbers in the cells: for R and pandas.",
        stimuli.matrix_table,
        ("values", "listers", *_ROWS),
        check=stimuli.check_matrix,
        notes=stimuli.matrix_notes,
    ),
    "matrix": Format(
        Purpose.DATA,
        "Matrix with origins",
        "A cell holds a frequency, or says “listed”, “verified” or “rejected”. An empty cell never means false.",
        norms.matrix_table,
        (*_ROWS, "set"),
        notes=norms.matrix_notes,
    ),
    "mcrae": Format(
        Purpose.DATA,
        "McRae’s layout",
        "Tab-separated, under McRae’s column names, with the measures worked out for your norms.",
        layouts.mcrae_table,
        _ROWS,
        extension="txt",
        notes=layouts.layout_notes,
    ),
    "cslb": Format(
        Purpose.DATA,
        "CSLB’s layout",
        "Tab-separated, like CSLB’s norms.dat.",
        layouts.cslb_table,
        _ROWS,
        extension="dat",
        notes=layouts.layout_notes,
    ),
    "predictions": Format(
        Purpose.DATA,
        "Predictions",
        "Each word’s likeliest features among those not yet known. Every row is marked as predicted.",
        predictions.prediction_table,
        ("top",),
        needs_model=True,
        needs_worker=True,
    ),
    "vectors": Format(
        Purpose.DATA,
        "Feature vectors",
        "Each feature’s place among the word vectors, in word2vec’s text format.",
        None,
        extension="txt",
        write=predictions.feature_vectors,
        needs_model=True,
    ),
    "matched": Format(
        Purpose.STIMULI,
        "Matched stimuli",
        "Sets of words that differ on one measure and match on others, with the table of means for your paper.",
        measures.matched_table,
        _MATCHING,
        check=measures.matched_sets,
        notes=measures.matched_notes,
    ),
    "matched-means": Format(
        None,
        "Means of matched stimuli",
        "Each measure’s mean and standard deviation in each of those sets, with d, F and p.",
        measures.means_table,
        _MATCHING,
        check=measures.matched_sets,
        notes=measures.matched_notes,
    ),
    "concepts": Format(
        Purpose.STIMULI,
        "Concept table",
        "One row a concept: feature counts by type, distinctiveness, cue validity, density, length, Zipf frequency "
        "and your word variables.",
        measures.concept_table,
        ("imported_columns",),
        notes=measures.binary_notes,
    ),
    "features": Format(
        Purpose.STIMULI,
        "Feature measures",
        "Concepts per feature, distinctiveness and summed frequency.",
        measures.feature_table,
        notes=measures.binary_notes,
    ),
    "measures": Format(
        Purpose.STIMULI,
        "Pair measures",
        "Rank, cue validity and intercorrelational strength of each feature in each concept.",
        measures.pair_table,
        notes=measures.binary_notes,
    ),
    "rdm": Format(
        Purpose.SIMILARITY,
        "Dissimilarity matrix (RDM)",
        "1 − the cosine between your words, in your order, for representational similarity analysis.",
        stimuli.rdm_table,
        ("words", "values", "block", "feature_type"),
        empty="No concept has such features.",
        check=stimuli.rdm_of,
        notes=stimuli.rdm_notes,
    ),
    "completed": Format(
        Purpose.SIMILARITY,
        "Completed block",
        "Every cell of a block, with its verdict, its probability, and whether a person or the model gave it.",
        blocks.cell_table,
        ("block",),
        needs_block=True,
        notes=blocks.block_notes,
    ),
    "completed-matrix": Format(
        Purpose.SIMILARITY,
        "Completed block as a matrix",
        "Words down, features across, and 1 or 0 in every cell: for R and pandas.",
        blocks.matrix_table,
        ("block",),
        needs_block=True,
        notes=blocks.block_notes,
    ),
    "completed-cosines": Format(
        Purpose.SIMILARITY,
        "Cosines of a completed block",
        "How alike every two of a block’s words are, old and new on the same footing.",
        blocks.cosine_table,
        ("block",),
        needs_block=True,
        notes=blocks.block_notes,
    ),
    "pairs": Format(
        Purpose.SIMILARITY,
        "Word pairs",
        "Every two concepts that share a feature, with their cosine and those features.",
        stimuli.pair_table,
        ("values", "min_cosine", "max_cosine", "pairs"),
        empty="No two concepts have such a cosine.",
        check=stimuli.check_pairs,
        notes=stimuli.pair_notes,
    ),
    "cosines": Format(
        Purpose.SIMILARITY,
        "Concept cosines",
        "How alike every two concepts are, by their production frequencies.",
        measures.cosine_table,
        notes=stimuli.pair_notes,
    ),
    "binary-cosines": Format(
        Purpose.SIMILARITY,
        "Binary concept cosines",
        "The same for verified words too, with every true feature counted as 1.",
        measures.binary_cosine_table,
        notes=measures.binary_cosine_notes,
    ),
    "answers": Format(
        Purpose.RECORDS,
        "Every listed answer",
        "Each answer as it was typed, with its coding as that is now. Listers appear under pseudonyms, but their "
        "own words may name a person.",
        answers.answer_table,
        ("collected_only",),
        empty="Nobody has listed features yet.",
    ),
    "votes": Format(
        Purpose.RECORDS,
        "Every vote",
        "Each answer with its wording and time, changed and excluded ones too. Raters appear under pseudonyms.",
        votes.vote_table,
        ("collected_only",),
        empty="Nobody has voted yet.",
    ),
    "participants": Format(
        Purpose.RECORDS,
        "Participants",
        "One row a person, under their pseudonym: background replies, duration, checks and exclusion.",
        participants.participant_table,
        empty="Nobody has taken part through a study link.",
    ),
    "fitness": Format(
        Purpose.RECORDS,
        "Fitness report",
        "Every figure of the fitness report, one in each row, with its interval.",
        fitness.fitness_table,
    ),
    "calibration": Format(
        Purpose.RECORDS,
        "Bridge words",
        "What was collected here for imported concepts, drawn at random or chosen, beside their imported rows.",
        fitness.calibration_table,
        ("collected_only",),
        empty="No imported concept has been collected here.",
    ),
}


class Export(NamedTuple):
    filename: str
    content_type: str
    chunks: Iterator[bytes]


class Preview(NamedTuple):
    table: Table | None  # its first rows. None where the web process cannot make them
    notes: list[str]

    @property
    def is_empty(self) -> bool:
        return self.table is not None and not self.table.rows


def export_project(project: Project, format: str = "long", options: ExportOptions = NO_OPTIONS) -> Export:
    """Start a file. A table is read, from one moment of the database, as its chunks are taken."""
    chosen, options = _checked(project, format, options)
    name = [file_stem(project)]
    if format != chosen.extension:
        name.append(format)
    if options.set:
        name.append(slugify(options.set))
    if block := block_of(project, format, options):
        name.append(slugify(block.name) or f"block-{block.pk}")
    elif options.values or format in ("numeric-matrix", "pairs"):
        name.append(stimuli.values_of(project, options))
    if options.collected_only:
        name.append("collected")
    chunks = chosen.write(project, options) if chosen.write else _as_text(chosen, project, options)
    return Export(f"{'-'.join(name)}.{chosen.extension}", _CONTENT_TYPES[chosen.extension], chunks)


def preview_export(project: Project, format: str, options: ExportOptions = NO_OPTIONS) -> Preview:
    """Return a file's first rows, and what to know about it: why it is empty, or which words it leaves out."""
    chosen, options = _checked(project, format, options)
    notes, table = [DEMO_WARNING] if project.is_demo else [], None
    with snapshot_read():
        if chosen.table and not chosen.needs_worker:
            columns, rows = chosen.table(project, options)
            table = Table(columns, list(islice(rows, PREVIEW_ROWS)))
            if not table.rows:
                notes.append(f"The file has no rows. {_why_empty(project, chosen, options)}")
        if chosen.notes:
            notes += chosen.notes(project, options)
        if "include_false" in chosen.options:
            notes += redistribution_notices(project, options)
    return Preview(table, notes)


def block_of(project: Project, format: str, options: ExportOptions) -> Block | None:
    """Return the block that a file is made from, if it is made from one."""
    is_needed = FORMATS[format].needs_block or (format == "rdm" and stimuli.is_of_a_block(options))
    return get_block(project, options.block) if is_needed else None


def _why_empty(project: Project, format: Format, options: ExportOptions) -> str:
    if options.collected_only and format.table and next(iter(format.table(project, NO_OPTIONS).rows), None):
        return "All of its rows come from imported files, which you chose to leave out."
    return format.empty


def _as_text(format: Format, project: Project, options: ExportOptions) -> Iterator[bytes]:
    assert format.table, "a format has a table or a writer"
    with snapshot_read():
        table = marked(format.table(project, options), project)
        yield from write_delimited(table, separator="," if format.extension == "csv" else "\t", raw=options.raw)


def _checked(project: Project, format: str, options: ExportOptions) -> tuple[Format, ExportOptions]:
    if not 1 <= options.top <= MAX_TOP:
        raise UserError(f"Ask for 1 to {MAX_TOP:,} predictions for each word.")
    if format not in FORMATS:
        raise UserError(f"There is no format called “{format}”: choose one of {', '.join(FORMATS)}.")
    chosen = FORMATS[format]
    for option in options.chosen:
        if option not in ("raw", "shareable_only", *chosen.options):
            others = ", ".join(name for name, other in FORMATS.items() if option in other.options)
            raise UserError(f"The format {format} has no {option.replace('_', '-')} option, which is for: {others}.")
    if block := block_of(project, format, options):
        blocks.require_fill(look_at(block), block)
    if chosen.check:
        with snapshot_read():
            chosen.check(project, options)
    return chosen, _for_whole_set(project, options) if options.set else options


def _for_whole_set(project: Project, options: ExportOptions) -> ExportOptions:
    if options.collected_only:
        raise UserError("A set is exported whole: leave out either its name or the option that holds rows back.")
    has_false = get_set(project, options.set).observations.filter(is_true=False).exists()
    return replace(options, include_false=options.include_false or has_false)
