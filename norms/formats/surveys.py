"""Exports of Qualtrics, jsPsych and Mechanical Turk, as a table with one participant's answers to one word a row."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from norms.formats import headers, limits, vocabulary
from norms.formats.cells import number
from norms.formats.finding import leave_out, select
from norms.formats.headers import SURE_QUALIFIED, best_fits, fit, plain
from norms.formats.long.columns import Columns, answer_columns, holds_numbers, person_column
from norms.formats.long.wide import Question, Response, as_long_table, responses_in, words_in_questions
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, advice, question, quoted
from norms.formats.sheet import Grid, Sheet, cut

_TAG = re.compile(r"<[^<>]*>")
_NUMBER = re.compile(r"\d+")
_QUESTION_ID = re.compile(r'"ImportId":\s*"((?:\d+_)?QID\d+)')
_BOX_NUMBER = re.compile(r"_(?:\d+|TEXT)$")
_BOX_LABEL = re.compile(r"\s[-–—]\s(?:(?!\s[-–—]\s).){0,200}$")
_QUALTRICS_FIELDS = {
    "startdate", "enddate", "status", "ipaddress", "progress", "duration (in seconds)", "finished", "recordeddate",
    "responseid", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "locationlatitude",
    "locationlongitude", "distributionchannel", "userlanguage",
}  # fmt: skip
_NOT_RESPONSES = {"survey preview", "survey test", "spam", "1", "2", "8", "9"}  # as labels, and as codes
_TEXT_TRIALS = {"survey-text", "survey-html-form", "survey"}


EXPORT_COLUMN = "normsmith_export"

Reader = Callable[[Grid, ReadOptions, Report], Iterable[Response]]


def find_survey(sheet: Sheet, options: ReadOptions, report: Report) -> tuple[Grid, Columns] | None:
    """Return the table and its columns, if one of the known tools wrote the sheet."""
    if options.frequency is not None and not headers.is_none(options.frequency):
        return None  # someone has counted the answers since
    for at, row in enumerate(sheet.top):
        if reader := _reader_for(row, sheet.rows[at + 1 : at + 3]):
            report.outline.layout = "responses"
            return as_long_table(reader(cut(sheet, at, report), options, report), report)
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
    if (len(below) == 2 and _is_import_ids(below[1])) or _has_question_texts(row, below):
        return _qualtrics
    return None


def _participant(grid: Grid, options: ReadOptions, report: Report, own_id: str) -> int | None:
    """Return the lab's own column of participants if every row has one, or else the tool's."""
    found = []
    if not (options.participant or options.count_rows):
        best = best_fits(grid.names, "participant")
        sure = [index for index in best if fit(grid.names[index], "participant") >= SURE_QUALIFIED]
        found = [index for index in sure if "" not in grid.values(index) and headers.holds_ids(grid, index)]
        if len(found) != 1:
            found = [index for index in headers.named(grid.names, own_id) if headers.holds_ids(grid, index)]
    index = found[0] if found else person_column(grid, options)
    if index is not None:
        report.outline.roles["participant"] = index
    return index


def _word_column(grid: Grid, options: ReadOptions, report: Report) -> int | None:
    index = headers.column(grid, "concept", options.concept, suits=lambda at: not grid.values(at) <= {"", "null", "na"})
    if index is not None:
        report.outline.roles["concept"] = index
    return index


def _json_object(cell: str) -> dict | None:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if isinstance(value, dict) else None


def typed_text(value: object) -> str:
    """Return a JSON value's text, without what no text file holds: a null, or half of a surrogate pair."""
    text = value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
    limits.check_text(text)
    return text


def _is_import_ids(row: list[str]) -> bool:
    return sum('"ImportId"' in cell for cell in row) > 1


def _has_question_texts(row: list[str], below: list[list[str]]) -> bool:
    """Tell whether Qualtrics' row of texts follows the header. It is in the account's language, but holds no ID."""
    ids = [cells[index] for index in headers.named(row, "ResponseId")[:1] for cells in below if index < len(cells)]
    is_id = [cell.startswith("R_") for cell in ids]
    return bool(ids) and (plain(ids[0]) == "response id" or is_id == [False, True])


def _qualtrics(grid: Grid, options: ReadOptions, report: Report) -> Iterable[Response]:
    """Read a Qualtrics export. Below its header stand the questions' texts and, except in a workbook, their IDs."""
    if not grid.rows:
        return ()
    has_ids = len(grid.rows) > 1 and _is_import_ids(grid.rows[1])
    texts, ids = grid.rows[0], grid.rows[1] if has_ids else None
    grid.keep_rows(range(1 + has_ids, len(grid.rows)))
    grid.show_in(report)
    report.note("Read as a Qualtrics export, without the rows of question texts and IDs below its header")
    leave_out(grid, "Status", _NOT_RESPONSES, "previews, tests and spam", report)
    leave_out(grid, "DistributionChannel", {"preview", "test"}, "previews, tests and spam", report)
    select(grid, options, report)
    person, word = _participant(grid, options, report, "ResponseId"), _word_column(grid, options, report)
    timers = [index for index, name in enumerate(grid.names) if name.lower().endswith("_page submit")]
    if word is not None:
        boxes = answer_columns(grid, options, list(report.outline.roles.values()))
        return responses_in(grid, person, [(word, boxes)], report, timers)
    questions = _qualtrics_questions(grid, ids, set(report.outline.roles.values()))
    _, words = words_in_questions({key: _question_text(grid, texts, boxes) for key, boxes in questions.items()})
    if not words:
        cause = "Cannot tell which word each question asks about"
        one_word = "name the survey's one word and its boxes", "--word and --feature"
        raise NoTableError(question(cause, ("say which column holds the words", "--concept"), one_word))
    report.note_any("Words that were read from the questions' texts", map(quoted, words.values()))
    others = (quoted(texts[boxes[0]]) for key, boxes in questions.items() if key not in words)
    report.note_any("Left out questions that are not about a word", others)
    return responses_in(grid, person, [(word, questions[key]) for key, word in words.items()], report, timers)


def _qualtrics_questions(grid: Grid, ids: list[str] | None, taken: set[int]) -> dict[str, list[int]]:
    """Return the boxes of each question that was answered in words."""
    questions = defaultdict(list)
    for index, name in enumerate(grid.names):
        if not name or name.lower() in _QUALTRICS_FIELDS or index in taken:
            continue
        if ids is None:
            questions[_BOX_NUMBER.sub("", name)].append(index)
        elif match := _QUESTION_ID.search(ids[index]):
            questions[match[1]].append(index)
    return {key: boxes for key, boxes in questions.items() if not holds_numbers(grid, *boxes)}


def _question_text(grid: Grid, texts: list[str], boxes: list[int]) -> str:
    """Return a question's text. That of a numbered box ends in a dash and the box's own label."""
    text = texts[boxes[0]]
    is_box = len(boxes) > 1 or re.search(r"_\d+$", grid.names[boxes[0]])
    return _BOX_LABEL.sub("", text) if is_box else text


def _jspsych(grid: Grid, options: ReadOptions, report: Report) -> Iterator[Response]:
    """Read a jsPsych export, where a row is a trial and a text survey's response is a JSON object of boxes."""
    select(grid, options, report)
    kinds = headers.chosen(grid, "trial_type", "feature")
    default = "responses" if headers.named(grid.names, "responses") else "response"
    answers = headers.chosen(grid, options.feature or default, "feature")
    trials = [at for at, row in enumerate(grid.rows) if row[kinds].strip().lower() in _TEXT_TRIALS]
    report.note(f"Read as a jsPsych export; left out trials that are no text survey: {len(grid.rows) - len(trials):,}")
    grid.keep_rows(trials)
    if not trials:
        return
    person, word = _participant(grid, options, report, "run_id"), _word_column(grid, options, report)
    if word is None:
        cause = "Cannot tell which column holds each trial's word"
        raise NoTableError(question(cause, ("say which", "--concept"), ("name the study's one word", "--word")))
    report.outline.feature_columns = [answers]
    timer = headers.named(grid.names, "rt")
    for line, row in zip(grid.lines, grid.rows, strict=True):
        name = "" if person is None else row[person]
        milliseconds = number(row[timer[0]]) if timer else None
        shown, boxes = html.unescape(_TAG.sub("", row[word])).strip(), _json_object(row[answers])
        if shown in ("", "null", "NA"):
            report.note("Left out surveys that are not about a word", f"line {line}")
        elif boxes is None and '{"' in row[answers]:
            report.bad_row(line, f"the response {quoted(row[answers])} is JSON that is damaged or cut short")
        elif boxes is None:
            yield Response(line, name, typed_text(shown), [row[answers]], milliseconds)
        else:
            yield Response(line, name, typed_text(shown), list(map(typed_text, boxes.values())), milliseconds)


def _mechanical_turk(grid: Grid, options: ReadOptions, report: Report) -> Iterable[Response]:
    """Read a batch, where a row is an assignment with its words under `Input.` and answers under `Answer.`."""
    report.note("Read as a Mechanical Turk batch")
    leave_out(grid, "AssignmentStatus", {"rejected"}, "rejected assignments", report)
    _spread_task_answers(grid)
    select(grid, options, report)
    person = _participant(grid, options, report, "WorkerId")
    inputs, answers = _fields(grid, "input."), _fields(grid, "answer.")
    words = {index: name for index, name in inputs.items() if fit(_NUMBER.sub("", name), "concept")} or inputs
    if grid.word is not None:
        words = {grid.word: ""}
    elif options.concept is not None:
        words = {headers.chosen(grid, options.concept, "concept"): ""}
    if options.feature is not None:
        boxes = dict.fromkeys(answer_columns(grid, options, list(words)), "")
    else:
        boxes = {
            index: name for index, name in answers.items() if not vocabulary.REMARKS.intersection(plain(name).split())
        }
    questions = _pair_inputs_with_answers(grid, words, boxes, options)
    used = {index for _, indexes in questions for index in indexes}
    unused = (quoted(grid.name(index)) for index in answers if index not in used)
    report.note_any("Left out answers that are not about a word", unused)
    report.outline.roles["concept"] = next(iter(words))
    return responses_in(grid, person, questions, report, headers.named(grid.names, "WorkTimeInSeconds"))


def _fields(grid: Grid, prefix: str) -> dict[int, str]:
    names = (name.strip().lower() for name in grid.names)
    return {index: name.removeprefix(prefix) for index, name in enumerate(names) if name.startswith(prefix)}


def _spread_task_answers(grid: Grid) -> None:
    """Give a column to each field that a form of Crowd HTML Elements puts into one cell, as JSON."""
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
) -> list[Question]:
    """Pair by number: `Answer.word2`, `Answer.features2` and `Answer.word2_1` all answer `Input.word2`."""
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
