"""Phrases that some source offers for words: a model's lists, another lab's norms, a chat assistant's reply."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from norms.formats import delimited, headers, limits
from norms.formats.answers import split_for
from norms.formats.cells import number, tidy
from norms.formats.files import read_bytes, read_table
from norms.formats.finding import find_grid, is_long
from norms.formats.headers import fit
from norms.formats.long import questions
from norms.formats.long.columns import Columns, label_columns
from norms.formats.long.rows import labels_in, read_pairs, tidy_rows
from norms.formats.long.wide import find_word_columns
from norms.formats.matrix.cells import read_cells
from norms.formats.matrix.shape import find_matrix
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.reading import clean_pairs, find_columns
from norms.formats.report import NoTableError, Outline, Report, quoted
from norms.formats.sheet import Grid, Sheet
from norms.formats.surveys import find_survey, typed_text
from norms.formats.table import NormTable
from norms.labels import MAX_LABEL_LENGTH, label_key, wording_of

_TABLE_RULE = re.compile(r"\|?[ :]*+-{2,}+[ :]*+(?:\|[ :]*+-++[ :]*+)++\|?")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_EMPHASIS = re.compile(r"\*\*|`")
_BULLET = re.compile(r"[-*+•]\s+(?P<text>.+)")
_ITEM_NUMBER = re.compile(r"\d{1,3}[.)]\s+")
_WORD_AND_LIST = re.compile(r"(?P<word>[^:,;|\t]{1,60}):\s+(?P<features>.+)")
_LONGEST_HEADING = 4  # in words; a longer line is the assistant's own remark
_OTHER_JSON = 'JSON is read only in the form {"owl": ["hoots", "has wings"]}; save it so, or as a table in CSV or xlsx.'
_HEADER = (0, ["concept", "feature"])


class Suggestion(NamedTuple):
    concept: str
    phrase: str
    sample: int  # which of the source's lists for the word, from 1


@dataclass
class SuggestionTable:
    rows: list[Suggestion]
    warnings: list[str] = field(default_factory=list)
    outline: Outline = field(default_factory=Outline)

    @cached_property
    def concepts(self) -> list[str]:
        return list(dict.fromkeys(row.concept for row in self.rows))


def read_suggestions(path: Path | str, options: ReadOptions = NO_OPTIONS) -> SuggestionTable:
    return parse_suggestions(read_bytes(path), options)


def parse_suggestions(data: bytes, options: ReadOptions = NO_OPTIONS) -> SuggestionTable:
    """Read each phrase once for each word and sample, in the file's order."""
    options.refuse("suggestions", "true", "false")
    read = partial(_read_sheet, options=options)
    rows, report = read_table(data, options, read, "suggestions", None if options.word else _read_text)
    return SuggestionTable(rows, report.warnings, report.outline)


def _read_sheet(sheet: Sheet, report: Report, options: ReadOptions) -> list[Suggestion]:
    if survey := find_survey(sheet, options, report):
        return _from_lists(*survey, options, report)
    grid = find_grid(sheet, options, report)
    if wide := find_word_columns(grid, options, report):
        return _from_lists(*wide, options, report)
    if not is_long(grid, options):
        return _from_norms(read_cells(find_matrix(grid, options, report), report), options, report)
    columns = label_columns(grid, options, report)
    if _holds_norms(grid, columns, options):
        table = read_pairs(grid, find_columns(grid, options, report), report, options.split)
        return _from_norms(table, options, report)
    questions.refuse_votes(grid, columns)
    if not options.participant:
        samples = columns.free(grid, "sample") or [
            index for index in columns.free(grid, "participant") if not headers.counts_rows(grid, index)
        ]
        columns.participant = headers.only(grid, samples, "participant")
    columns.show_in(report)
    questions.ask_about_leftovers(grid, columns, options)
    return _from_lists(grid, columns, options, report)


def _holds_norms(grid: Grid, columns: Columns, options: ReadOptions) -> bool:
    """Tell whether frequencies or verdicts say which rows count, so that the table must be read as norms."""
    if options.min_frequency or {"frequency", "origin", "verdict", "wording"} & columns.roles.keys():
        return True
    has_samples = options.participant or columns.free(grid, "sample")
    return not (has_samples or options.frequency) and bool(columns.free(grid, "frequency"))


def _from_norms(table: NormTable, options: ReadOptions, report: Report) -> list[Suggestion]:
    """Turn norms into one list a word: its true pairs, the most frequent first."""
    clean_pairs(table, options, report)
    order = {concept: index for index, concept in enumerate(table.concepts)}
    pairs = sorted(table.true_pairs, key=lambda pair: (order[pair.concept], -(pair.frequency or 0)))
    phrases = {label: table.wordings.get(label) or phrase_of(label) for label in table.features}
    return list(dict.fromkeys(Suggestion(pair.concept, phrases[pair.feature], 1) for pair in pairs))


def _from_lists(grid: Grid, columns: Columns, options: ReadOptions, report: Report) -> list[Suggestion]:
    tidy_rows(grid, columns, report, split_for(grid, columns, options, report))
    concepts = labels_in(grid, columns.concept, "concept", report)
    names = [""] * len(concepts) if columns.participant is None else grid.column(columns.participant)
    rows: dict[tuple[str, str, int], Suggestion] = {}
    for line, concept, cell, sample in zip(
        grid.lines, concepts, grid.column(columns.features[0]), _sample_numbers(concepts, names), strict=True
    ):
        if len(cell) > MAX_LABEL_LENGTH:
            report.note(f"Left out phrases of more than {MAX_LABEL_LENGTH} letters", f"line {line} {quoted(cell)}")
            continue
        phrase = phrase_of(tidy(cell))
        rows.setdefault((concept, label_key(phrase), sample), Suggestion(concept, phrase, sample))
    report.raise_for_bad_rows()
    if not rows:
        raise NoTableError("The table holds no phrase that is short enough to be a feature.")
    return list(rows.values())


def phrase_of(label: str) -> str:
    """Put a label such as `beh_-_flies` in plain words. What is plain already stays as it is."""
    return wording_of(label) if "_" in label else " ".join(label.split())


def _sample_numbers(concepts: list[str], names: list[str]) -> list[int]:
    """Number each word's lists from 1, in the order of the file's own numbers or else as they come."""
    keys = [name.strip() if number(name) is None else number(name) for name in names]
    lists: dict[str, dict[str | float | None, None]] = defaultdict(dict)
    for concept, key in zip(concepts, keys, strict=True):
        lists[concept][key] = None
    numbers = {
        (concept, key): position
        for concept, found in lists.items()
        for position, key in enumerate(sorted(found, key=lambda key: key if isinstance(key, float) else 0), start=1)
    }
    return [numbers[each] for each in zip(concepts, keys, strict=True)]


def _read_text(text: str, report: Report) -> Sheet:
    """Read a chat assistant's reply: JSON, a Markdown table, or words with their lists. Other text is a table."""
    limits.check_lines(text, limits.MAX_ROWS)
    if (start := delimited.json_start(text)) is not None:
        return _json_table(text[start:])
    lines = [(at, line.strip()) for at, line in enumerate(text.splitlines(), start=1) if line.strip()]
    if any(_TABLE_RULE.fullmatch(line) for _, line in lines):
        return _table(lines)
    rows, skipped = _lists(lines)
    if len(rows) <= len(skipped):
        return delimited.parse(text, report)
    report.note_any("Skipped lines that are neither a word nor its features", (f"line {at}" for at in skipped))
    return Sheet.of([_HEADER, *rows])


def _json_table(text: str) -> Sheet:
    """Read `{"owl": ["hoots", "has wings"]}`, where a word may also have a list of such lists."""
    try:
        words = json.loads(text.partition("```")[0])
    except (ValueError, RecursionError):
        words = None
    if not isinstance(words, dict):
        raise NoTableError(_OTHER_JSON)
    rows = [["concept", "sample", "feature"]]
    for word, given in words.items():
        are_lists = isinstance(given, list) and all(isinstance(each, list) for each in given)
        for sample, phrases in enumerate(given if are_lists else [given], start=1):
            if not isinstance(phrases, list) or not all(isinstance(phrase, str) for phrase in phrases):
                raise NoTableError(_OTHER_JSON)
            rows += ([typed_text(word), str(sample), typed_text(phrase)] for phrase in phrases)
            limits.check_count(len(rows), limits.MAX_ROWS, "rows")
    return Sheet.of(enumerate(rows, start=1))


def _table(lines: list[tuple[int, str]]) -> Sheet:
    rows = [(at, line) for at, line in lines if "|" in line and not _TABLE_RULE.fullmatch(line)]
    limits.check_shape(rows=len(rows), columns=max((line.count("|") for _, line in rows), default=0))
    sheet = Sheet.of((at, _cells(line)) for at, line in rows)
    if sheet.rows and len(sheet.rows[0]) == 2 and not fit(sheet.rows[0][0], "feature"):
        # An assistant heads two columns as it likes, such as "Animal" and "Typical properties".
        header = sheet.rows[0]
        sheet.rows = [list(_HEADER[1]) if row == header else row for row in sheet.rows]
    return sheet


def _cells(line: str) -> list[str]:
    cells = _CELL_BORDER.split(line.removeprefix("|").removesuffix("|"))
    return [_LINE_BREAK.sub("\n", _EMPHASIS.sub("", cell)).replace("\\|", "|").strip() for cell in cells]


def _lists(lines: list[tuple[int, str]]) -> tuple[list[tuple[int, list[str]]], list[int]]:
    """Return the rows of `word: feature, feature` lines and of bullets below a word, and the other lines."""
    rows, skipped, word = [], [], ""
    for at, line in lines:
        text = _EMPHASIS.sub("", line)
        bullet, numbered = _BULLET.fullmatch(text), _ITEM_NUMBER.match(text)
        item = bullet["text"] if bullet else text[numbered.end() :] if numbered else ""
        is_marked = line.startswith("#") or line.endswith(("**", ":"))
        heading = (item or _ITEM_NUMBER.sub("", text.lstrip("# "), count=1)).rstrip(": ")
        if item and word and not is_marked:
            rows.append((at, [word, item]))
        elif match := _WORD_AND_LIST.fullmatch(item or text):
            rows.append((at, [match["word"], match["features"]]))
        elif len(heading.split()) <= _LONGEST_HEADING and (is_marked or not re.search(r"[,;|\t]", heading)):
            word = heading
        else:
            skipped.append(at)
            word = ""
    return rows, skipped
