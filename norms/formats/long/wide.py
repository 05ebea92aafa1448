"""Wide tables, in which each word has its own columns of answers, made long."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from norms.formats import headers, limits, vocabulary
from norms.formats.cells import is_empty_box, number
from norms.formats.long import questions
from norms.formats.long.columns import Columns, person_column
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, quoted
from norms.formats.sheet import Grid, filled
from norms.labels import spaced

_LONGEST_WORD, _LONGEST_QUESTION = 3, 120  # in words
_AROUND_A_WORD = "\"'“”„‘’«»*:.,?!"
_SHORTEST_QUESTION = 7  # in letters: "sea otter" and "river otter" do not ask about "sea" and "river"
_BOX_NUMBER = re.compile(r"[\s_.:-]{0,3}[\[(]?\d{1,2}[\])]?$")
IN_THE_HEADER = "header"  # as the column of concepts, says that the header names them

Question = tuple[int | str, list[int]]  # its word or the column that holds the word, and its answer boxes
Frame = tuple[str, str]  # the text before a word, and the text after it


class Response(NamedTuple):
    line: int
    participant: str
    word: str
    boxes: list[str]
    milliseconds: float | None = None


def responses_in(
    grid: Grid, person: int | None, asked: list[Question], report: Report, timers: Sequence[int] = ()
) -> Iterator[Response]:
    """Yield the answered questions. `timers` are columns of seconds, which count if there is one for each question."""
    report.outline.feature_columns = [index for _, boxes in asked for index in boxes]
    for line, row in zip(grid.lines, grid.rows, strict=True):
        for place, (word, boxes) in enumerate(asked):
            cells = [row[index] for index in boxes]
            if not all(map(is_empty_box, cells)):
                name = "" if person is None else row[person]
                seconds = number(row[timers[place]]) if len(timers) == len(asked) else None
                milliseconds = seconds * 1000 if seconds else None
                yield Response(line, name, word if isinstance(word, str) else row[word], cells, milliseconds)


def as_long_table(responses: Iterable[Response], report: Report) -> tuple[Grid, Columns]:
    """Build the table that has a row for each response."""
    report.outline.layout = "responses"
    given = [response for response in responses if filled(response.boxes)]
    report.raise_for_bad_rows()
    if not given:
        raise NoTableError("The table holds no typed answers to a word.")
    width = max(len(response.boxes) for response in given)
    limits.check_shape(rows=len(given), columns=width)
    rows = [[person, word, *boxes, *[""] * (width - len(boxes))] for _, person, word, boxes, _ in given]
    grid = Grid(["participant", "concept", *["answer"] * width], [each.line for each in given], rows)
    has_people = "participant" in report.outline.roles
    boxes = list(range(2, 2 + width))
    person, times = 0 if has_people else None, [response.milliseconds for response in given]
    return grid, Columns(1, boxes, participant=person, counts_rows=not has_people, milliseconds=times)


def find_word_columns(grid: Grid, options: ReadOptions, report: Report) -> tuple[Grid, Columns] | None:
    """Return the long table, if the header names the words: bare, or in questions such as a form's."""
    is_said = str(options.concept).lower() == IN_THE_HEADER and not headers.named(grid.names, IN_THE_HEADER)
    has_roles = any(headers.fit(name, role) for name in grid.names for role in ("concept", "feature", "answer"))
    if not is_said and (has_roles or options.concept is not None or options.frequency or not grid.header_line):
        return None
    person = person_column(grid, options)
    texts = [index for index in grid.text_columns() if index != person and grid.names[index].strip()]
    if options.feature is not None:
        texts = headers.chosen_boxes(grid, options.feature, "feature")
    boxes = _boxes_by_question(grid, texts)
    frame, words = words_in_questions({text: text for text in boxes})
    if not any(frame):
        is_chosen = options.feature is not None
        words = {text: text for text in boxes if is_chosen or not _is_about_the_person(grid, text, boxes[text])}
    is_question = len("".join(frame)) >= _SHORTEST_QUESTION
    if not (is_said and words) and not _are_clearly_words(grid, words, boxes, is_question):
        return None
    if person is None and not (options.participant or options.count_rows):
        for index in questions.named_like_participants(grid, range(len(grid.names))):
            raise ReadError(questions.participant_question(grid, index))
    report.outline.roles = {} if person is None else {"participant": person}
    report.note_any("Words that were read from the header", map(quoted, words.values()))
    report.note_any("Left out columns that are not about a word", (quoted(t) for t in boxes if t not in words))
    asked: list[Question] = [(word, boxes[text]) for text, word in words.items()]
    return as_long_table(responses_in(grid, person, asked, report), report)


def _boxes_by_question(grid: Grid, indexes: list[int]) -> dict[str, list[int]]:
    """Group the columns by their names. Numbered boxes, such as `owl_1` and `owl_2`, share one."""
    names = {index: spaced(grid.names[index]) for index in indexes}
    are_numbered = sum(bool(_BOX_NUMBER.search(name)) for name in names.values()) * 2 > len(names)
    boxes = defaultdict(list)
    for index, name in names.items():
        boxes[_BOX_NUMBER.sub("", name) if are_numbered else name].append(index)
    return boxes


def _is_about_the_person(grid: Grid, name: str, boxes: list[int]) -> bool:
    """Tell a time or a remark from the answers to a word such as "file" or "block"."""
    is_remark = not vocabulary.REMARKS.isdisjoint(headers.plain(name).split())
    return is_remark or (headers.is_circumstance(name) and not _holds_phrases(grid, boxes))


def _are_clearly_words(grid: Grid, words: dict[str, str], boxes: dict[str, list[int]], is_question: bool) -> bool:
    """Tell whether the table can be nothing else, such as a matrix or a long table with unknown names."""
    if len(words) < 2 or any(re.search(r"\d", word) for word in words.values()):
        return False
    others = [name for name in grid.names if name.strip() and not headers.is_circumstance(name)]
    if len(others) - len(grid.text_columns()) >= len(words):
        return False
    if is_question:
        return not any(questions.holds_votes(grid, boxes[text][0]) for text in words)
    return all(_holds_phrases(grid, boxes[text]) for text in words)


def _holds_phrases(grid: Grid, boxes: list[int]) -> bool:
    """Tell whether the cells are varied and often several words long, which a column of concepts is not."""
    cells = [cell.strip() for index in boxes for cell in grid.column(index) if not is_empty_box(cell)]
    phrases = sum(" " in spaced(cell) and not cell[0].isdigit() for cell in cells)
    return phrases * 4 >= len(cells) and len(set(cells)) * 5 > len(cells)


def words_in_questions(texts: dict[str, str]) -> tuple[Frame, dict[str, str]]:
    """Find the most questions that read the same but for one word. Return what they share, and each one's word."""
    fillers: dict[Frame, dict[str, str]] = defaultdict(dict)
    for key, text in texts.items():
        for frame, word in _frames(text):
            fillers[frame][key] = word
    sizes = {frame: size for frame, words in fillers.items() if (size := len(set(words.values()))) > 1}

    def rank(frame: Frame) -> tuple[bool, int, int]:
        """Put questions that are little more than a word last, as any short question passes for one."""
        letters = len("".join(frame))
        return letters >= _SHORTEST_QUESTION, sizes[frame], letters

    best = max(sizes, key=rank, default=("", ""))
    words = fillers[best] if sizes else {}
    if any(best) and all(map(str.isupper, words.values())):  # capitals only stress the word
        words = {key: word.lower() for key, word in words.items()}
    return best, words


def _frames(text: str) -> Iterator[tuple[Frame, str]]:
    tokens = text.split()[-_LONGEST_QUESTION:]
    # "A" becomes "an" before some words, and is the same question.
    same = ["a" if token.lower() == "an" else token.lower() for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _LONGEST_WORD, len(tokens)) + 1):
            if word := " ".join(tokens[start:end]).strip(_AROUND_A_WORD):
                yield (" ".join(same[:start]), " ".join(same[end:])), word
