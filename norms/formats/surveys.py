"""Exports of Qualtrics, jsPsych and Mechanical Turk, as a table with one participant's answers to one word a row."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from norms.formats import headers, limits
from norms.formats.cells import mostly_numbers
from norms.formats.finding import select
from norms.formats.headers import HEADER_SEARCH_ROWS, SURE_QUALIFIED, best_fits, fit, plain
from norms.formats.long.columns import Columns, answer_columns, ask_for_columns
from norms.formats.long.wide import words_in_questions
from norms.formats.messages import advice
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, quoted
from norms.formats.sheet import Grid, Sheet, cut, filled

_TAG = re.compile(r"<[^<>]*>")
_NUMBER = re.compile(r"\d+")
_QUESTION_ID = re.compile(r'"ImportId":\s*"((?:\d+_)?QID\d+)')
_BOX_NUMBER = re.compile(r"_(?:\d+|TEXT)$")
_QUALTRICS_FIELDS = {
    "startdate", "enddate", "status", "ipaddress", "progress", "duration (in seconds)", "finished", "recordeddate",
    "responseid", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "locationlatitude",
    "locationlongitude", "distributionchannel", "userlanguage",
}  # fmt: skip
_TEXT_TRIALS = {"survey-text", "survey-html-form", "survey"}
_REMARKS = {"comment", "comments", "feedback", "age", "gender", "sex", "language", "consent", "submit"}


class Response(NamedTuple):
    line: int
    participant: str
    word: str
    boxes: list[str]


EXPORT_COLUMN = "normsmith_export"

Reader = Callable[[Grid, ReadOptions, Report], Iterable[Response]]


def find_survey(sheet: Sheet, options: ReadOptions, report: Report) -> tuple[Grid, Columns] | None:
    """The table and its columns, if one of the known tools wrote the sheet."""
    if options.frequency is not None and not headers.is_none(options.frequency):
        return None  # someone has counted the answers since
    for at, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
        if reader := _reader_for(row, sheet.rows[at + 1 : at + 3]):
            report.outline.layout = "responses"
            return _as_table(list(reader(cut(sheet, at, report), options, report)), report)
    return None


def _reader_for(row: list[str], below: list[list[str]]) -> Reader | None:
    names = {name.strip().lower() for name in row}
    words = set(map(plain, row))
    if EXPORT_COLUMN in names:
        cause = "These are the results of a study that Normsmith exported: read them on its page, under Study design"
        raise ReadError(advice(cause, "import-results"))
    if "trial type" in words and words & {"response", "responses"} and words & {"trial index", "time elapsed"}:
        return _jspsych
    if all(any(name.startswith(prefix) for name in names) for prefix in ("input.", "answer.")):
        return _mechanical_turk
    if (len(below) == 2 and _is_import_ids(below[1])) or ("responseid" in names and below and _is_labels(below[0])):
        return _qualtrics
    return None


def _as_table(responses: list[Response], report: Report) -> tuple[Grid, Columns]:
    responses = [response for response in responses if filled(response.boxes)]
    report.raise_for_bad_rows()
    if not responses:
        raise NoTableError("The export holds no typed answers to a word.")
    width = max(len(response.boxes) for response in responses)
    limits.check_shape(rows=len(responses), columns=width)
    rows = [[person, word, *boxes, *[""] * (width - len(boxes))] for _, person, word, boxes in responses]
    grid = Grid(["participant", "concept", *["answer"] * width], [each.line for each in responses], rows, None)
    has_people = "participant" in report.outline.roles
    return grid, Columns(
        1, list(range(2, 2 + width)), participant=0 if has_people else None, counts_rows=not has_people
    )


def _participants(grid: Grid, options: ReadOptions, report: Report, own_id: str) -> list[str]:
    """The lab's own column of participants if every row has one, or else the tool's."""
    if options.count_rows or headers.is_none(options.participant):
        index = None
    elif options.participant is not None:
        index = headers.chosen(grid, options.participant, "participant")
    else:
        sure = [i for i in best_fits(grid.names, "participant") if fit(grid.names[i], "participant") >= SURE_QUALIFIED]
        complete = [index for index in sure if "" not in grid.values(index)]
        own = [index for index, name in enumerate(grid.names) if name.strip().lower() == own_id]
        if len(complete) != 1 and own:
            complete = own[:1]
        index = headers.only(grid, complete or best_fits(grid.names, "participant"), "participant")
    if index is None:
        return [""] * len(grid.rows)
    report.outline.roles["participant"] = index
    return grid.column(index)


def _word_column(grid: Grid, options: ReadOptions, report: Report) -> int | None:
    if options.concept is not None:
        index: int | None = headers.chosen(grid, options.concept, "concept")
    else:
        empty = [index for index in range(len(grid.names)) if grid.values(index) <= {"", "null", "na"}]
        index = headers.only(grid, best_fits(grid.names, "concept", empty), "concept")
    if index is not None:
        report.outline.roles["concept"] = index
    return index


def _leave_out(grid: Grid, name: str, values: set[str], what: str, report: Report) -> None:
    for index in headers.named(grid.names, name)[:1]:
        unwanted = {at for at, cell in enumerate(grid.column(index)) if cell.strip().lower() in values}
        report.note_any(f"Left out {what}", (f"line {grid.lines[at]}" for at in sorted(unwanted)))
        grid.keep_rows([at for at in range(len(grid.rows)) if at not in unwanted])


def _responses(
    grid: Grid, people: list[str], questions: list[tuple[int | str, list[int]]], report: Report
) -> Iterator[Response]:
    """A question is its word, or the column that holds the word, and the columns of its answer boxes."""
    report.outline.feature_columns = [index for _, boxes in questions for index in boxes]
    for line, person, row in zip(grid.lines, people, grid.rows, strict=True):
        for word, boxes in questions:
            if filled(cells := [row[index] for index in boxes]):
                yield Response(line, person, word if isinstance(word, str) else row[word], cells)


def _json_object(cell: str) -> dict | None:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if isinstance(value, dict) else None


def typed_text(value: object) -> str:
    """JSON can spell what a text file cannot hold: a null character, or half of a surrogate pair."""
    text = value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
    limits.check_text(text)
    return text


def _is_import_ids(row: list[str]) -> bool:
    return sum('"ImportId"' in cell for cell in row) > 1


def _is_labels(row: list[str]) -> bool:
    return any(plain(cell) == "response id" for cell in row)


def _qualtrics(grid: Grid, options: ReadOptions, report: Report) -> Iterable[Response]:
    """Below the header stands each question's text and then, except in a workbook, its import ID."""
    has_ids = len(grid.rows) > 1 and _is_import_ids(grid.rows[1])
    texts, ids = grid.rows[0], grid.rows[1] if has_ids else None
    grid.keep_rows(range(1 + has_ids, len(grid.rows)))
    grid.show_in(report)
    report.note("Read as a Qualtrics export, without the rows of question texts and IDs below its header")
    _leave_out(grid, "Status", {"survey preview", "survey test", "spam"}, "previews, tests and spam", report)
    _leave_out(grid, "DistributionChannel", {"preview", "test"}, "previews, tests and spam", report)
    select(grid, options, report)
    people, word = _participants(grid, options, report, "responseid"), _word_column(grid, options, report)
    if word is not None:
        boxes = answer_columns(grid, options, list(report.outline.roles.values()))
        return _responses(grid, people, [(word, boxes)], report)
    questions = defaultdict(list)
    for index, name in enumerate(grid.names):
        is_field = not name or name.lower() in _QUALTRICS_FIELDS or index in report.outline.roles.values()
        if is_field or mostly_numbers(grid.column(index)):
            continue
        if ids is None:
            questions[_BOX_NUMBER.sub("", name)].append(index)
        elif match := _QUESTION_ID.search(ids[index]):
            questions[match[1]].append(index)
    words = words_in_questions({key: [texts[index] for index in boxes] for key, boxes in questions.items()})
    if not words:
        raise ask_for_columns(grid)
    report.note_any("Words that were read from the questions' texts", map(quoted, words.values()))
    others = (quoted(texts[boxes[0]]) for key, boxes in questions.items() if key not in words)
    report.note_any("Left out questions that are not about a word", others)
    return _responses(grid, people, [(word, questions[key]) for key, word in words.items()], report)


def _jspsych(grid: Grid, options: ReadOptions, report: Report) -> Iterator[Response]:
    """A row is a trial. A text survey's response is a JSON object with one member for each box."""
    select(grid, options, report)
    kinds = headers.chosen(grid, "trial_type", "feature")
    default = "responses" if headers.named(grid.names, "responses") else "response"
    answers = headers.chosen(grid, options.feature or default, "feature")
    trials = [at for at, row in enumerate(grid.rows) if row[kinds].strip().lower() in _TEXT_TRIALS]
    report.note(f"Read as a jsPsych export; left out trials that are no text survey: {len(grid.rows) - len(trials):,}")
    grid.keep_rows(trials)
    if not trials:
        return
    people, word = _participants(grid, options, report, "run_id"), _word_column(grid, options, report)
    if word is None:
        raise NoTableError(advice("Cannot tell which column holds each trial's word; say which", "--concept"))
    report.outline.feature_columns = [answers]
    for line, person, row in zip(grid.lines, people, grid.rows, strict=True):
        shown, boxes = html.unescape(_TAG.sub("", row[word])).strip(), _json_object(row[answers])
        if shown in ("", "null", "NA"):
            report.note("Left out surveys that are not about a word", f"line {line}")
        elif boxes is None and '{"' in row[answers]:
            report.bad_row(line, f"the response {quoted(row[answers])} is JSON that is damaged or cut short")
        elif boxes is None:
            yield Response(line, person, typed_text(shown), [row[answers]])
        else:
            yield Response(line, person, typed_text(shown), list(map(typed_text, boxes.values())))


def _mechanical_turk(grid: Grid, options: ReadOptions, report: Report) -> Iterable[Response]:
    """A row is an assignment, with its words under `Input.` and the worker's answers under `Answer.`."""
    report.note("Read as a Mechanical Turk batch")
    _leave_out(grid, "AssignmentStatus", {"rejected"}, "rejected assignments", report)
    _spread_task_answers(grid)
    select(grid, options, report)
    people = _participants(grid, options, report, "workerid")
    inputs, answers = _fields(grid, "input."), _fields(grid, "answer.")
    words = {index: name for index, name in inputs.items() if fit(_NUMBER.sub("", name), "concept")} or inputs
    if options.concept is not None:
        words = {headers.chosen(grid, options.concept, "concept"): ""}
    if options.feature is not None:
        boxes = dict.fromkeys(answer_columns(grid, options, list(words)), "")
    else:
        boxes = {index: name for index, name in answers.items() if not _REMARKS.intersection(plain(name).split())}
    questions = _pair_inputs_with_answers(grid, words, boxes, options)
    used = {index for _, indexes in questions for index in indexes}
    unused = (quoted(grid.name(index)) for index in answers if index not in used)
    report.note_any("Left out answers that are not about a word", unused)
    report.outline.roles["concept"] = next(iter(words))
    return _responses(grid, people, questions, report)


def _fields(grid: Grid, prefix: str) -> dict[int, str]:
    names = (name.strip().lower() for name in grid.names)
    return {index: name.removeprefix(prefix) for index, name in enumerate(names) if name.startswith(prefix)}


def _spread_task_answers(grid: Grid) -> None:
    """A form of Crowd HTML Elements puts all its fields into one cell, as JSON."""
    for index in headers.named(grid.names, "Answer.taskAnswers")[:1]:
        forms = [_json_object(cell) or {} for cell in grid.column(index)]
        fields = list(dict.fromkeys(name for form in forms for name, value in form.items() if isinstance(value, str)))
        limits.check_shape(rows=len(forms), columns=len(fields))
        grid.names = [*grid.names[:index], "", *grid.names[index + 1 :], *(f"Answer.{typed_text(n)}" for n in fields)]
        grid.rows = [
            [*row, *(typed_text(form.get(name)) for name in fields)] for row, form in zip(grid.rows, forms, strict=True)
        ]


def _pair_inputs_with_answers(
    grid: Grid, words: dict[int, str], boxes: dict[int, str], options: ReadOptions
) -> list[tuple[int | str, list[int]]]:
    """`Answer.word2`, `Answer.features2` and `Answer.word2_1` all answer `Input.word2`."""
    # The export sorts its columns as text, which puts box 10 before box 2.
    order = sorted(boxes, key=lambda index: [int(digits[:9]) for digits in _NUMBER.findall(boxes[index])])
    if len(words) == 1 and order and (options.concept is None or options.feature is not None or _one_input(grid)):
        return [(next(iter(words)), order)]
    numbered = defaultdict(list)
    for index in order:
        numbered[_first_number(boxes[index])].append(index)
    numbers = {index: _first_number(grid.names[index]) for index in words}
    if not words or len(set(numbers.values())) < len(words) or not all(n in numbered for n in numbers.values()):
        cause = "Cannot tell which answers belong to which word; say which columns hold them"
        raise NoTableError(advice(cause, "--concept and --feature"))
    return [(index, numbered[number]) for index, number in numbers.items()]


def _one_input(grid: Grid) -> bool:
    return not any(map(_first_number, _fields(grid, "input.").values()))


def _first_number(name: str) -> str:
    return next(iter(_NUMBER.findall(name)), "")
