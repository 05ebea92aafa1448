"""One cell's text: the label, number or list that it holds, and what a spreadsheet would do to it."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from norms.formats import vocabulary
from norms.formats.report import Report, listing, quoted
from norms.labels import MAX_LABEL_LENGTH, label_key

# Apostrophes count as a run-up, so that a label that really begins with '= gets one more and comes back whole.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r\n]")

# Control characters, the mark of a failed decoding, UTF-8 that was read as Windows-1252, and Excel's errors.
_DAMAGED = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffd]|Ã[\x80-\xbf]|â€|^#(?:NAME\?|REF!|VALUE!|N/A|DIV/0!)$")

_NUMBER = re.compile(
    r"(?P<digits>[+-]?(?:\d{1,30}(?:[.,]\d{0,40})?|[.,]\d{1,40})(?:[eE][+-]?\d{1,3})?) ?(?P<percent>%?)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[ ']\d{3})+")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

AUTO, NONE = "auto", "none"

NAMED_SEPARATORS = {
    "\\n": "\n", "newline": "\n", "\\t": "\t", "tab": "\t", "comma": ",", "semicolon": ";", "space": " ",
}  # fmt: skip
_LIST_MARK = re.compile(r"[\r\n\t;；|•]")
_NUMBERING = re.compile(r"(?:^|\s)\d{1,2}[.)]\s")
# A comma that is not inside a number, doubled spaces, or the end of a sentence. Brackets are passed over.
_PUNCTUATION = re.compile(r"\([^()]{0,200}\)|(?P<gap>(?<!\d),|,(?!\d)|[，、。]| {2,}|(?<=[^\W\d]{3})\.(?:\s|$))")
_BULLET = re.compile(r"^(?:[-*•–]|\d{1,2}[.)])\s+")
_SHARE_OF_LISTS = 0.25
# How R, pandas, Excel and survey tools write a box that was left empty. "Na" and "nan" are answers.
_EMPTY_BOX = re.compile(r"NA|N/A|n/a|#N/A|NaN|<NA>|\{\}|#NULL!|'?-(?:9+|66|77|88|98)(?:[.,]0+)?|")


def guard(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Take off exactly what `guard` puts on."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def number_text(number: float | None) -> str:
    """Write 28.0 as `28`, and no number as nothing."""
    if number is None:
        return ""
    return str(int(number)) if number == int(number) else repr(number)


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", unguard(cell.strip()))


def spellings(cells: Sequence[str], lines: Iterable[int], what: str, report: Report) -> dict[str, str]:
    """Map each cell to its label. Cells that differ only in case, spacing or Unicode form share a spelling."""
    groups: dict[str, list[str]] = defaultdict(list)
    counts = Counter(cells)
    for cell in counts:
        groups[label_key(tidy(cell)) if cell.strip() else ""].append(cell)
    labels = dict.fromkeys(groups.pop("", ()), "")
    for group in groups.values():
        if len(group) > 1:
            group.sort(key=lambda cell: (-counts[cell], not unicodedata.is_normalized("NFKC", cell), cell.isupper()))
            heading = f"Merged {what}s that differ only in case, spacing or Unicode form"
            report.note(heading, f"{listing(group[1:])} into {quoted(tidy(group[0]))}")
        labels.update(dict.fromkeys(group, tidy(group[0])))
    _note_oddities({key: labels[group[0]] for key, group in groups.items()}, what, report)
    if any(len(label) > MAX_LABEL_LENGTH for label in labels.values()):
        for line, cell in zip(lines, cells, strict=False):
            if len(labels[cell]) > MAX_LABEL_LENGTH:
                report.bad_row(line, too_long(what, cell))
    return labels


def too_long(what: str, label: str) -> str:
    return f"the {what} {quoted(label)} is longer than {MAX_LABEL_LENGTH} letters, which is the limit"


def _note_oddities(labels: dict[str, str], what: str, report: Report) -> None:
    for key, label in labels.items():
        if _DAMAGED.search(label):
            report.note(f"Kept {what}s that look damaged or hold a line break or control character", quoted(label))
        if (bare := key.rstrip(".,;!")) != key and bare in labels:
            report.note(f"Kept apart {what}s that differ only in punctuation", listing([labels[bare], label]))


def _number_form(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell.strip()).replace("−", "-").removeprefix("'")
    return re.sub("[ ']", "", text) if _GROUPED.fullmatch(text) else text


@lru_cache(maxsize=65536)
def number(cell: str) -> float | None:
    match = _NUMBER.fullmatch(_number_form(cell)) if len(cell) < 100 else None
    if not match:
        return None
    value = float(Decimal(match["digits"].replace(",", ".")).scaleb(-2 if match["percent"] else 0))
    return value if math.isfinite(value) else None


def whole_number(cell: str) -> int | None:
    value = number(cell)  # pandas writes a column that has gaps as 8.0
    return int(value) if value is not None and value % 1 == 0 and 0 <= value < 10**9 else None


def is_missing(cell: str) -> bool:
    """Tell whether a cell that should hold a number is a gap. As a label, `NA` is a word."""
    return not cell.strip() or cell.strip().lower() in vocabulary.MISSING


def value_key(cell: str) -> str | float:
    """Return what two cells share when they are one value, as `1.0` and `1` or `Yes` and `yes` are."""
    value = number(cell)
    return label_key(cell.strip()) if value is None else value


def is_empty_box(cell: str) -> bool:
    return _EMPTY_BOX.fullmatch(cell.strip()) is not None


@lru_cache(maxsize=65536)
def is_word(cell: str) -> bool:
    """Tell whether a cell is a label, as opposed to a number, a gap or a mark such as `x` or `no`."""
    return not is_missing(cell) and number(cell) is None and cell.strip().lower() not in vocabulary.MARKS


def mostly_words(cells: Sequence[str]) -> bool:
    words = sum(map(is_word, cells))
    return words > 0 and words * 2 > sum(not is_missing(cell) for cell in cells)


def mostly_numbers(cells: Iterable[str]) -> bool:
    kinds = [number(cell) is not None for cell in cells if not is_missing(cell)]
    return sum(kinds) * 2 > len(kinds)


def doubts(cells: Iterable[str], separator: str | None) -> dict[str, str]:
    """Say why each cell such as 1,234 cannot be read, where no other cell shows the mark to be a decimal one."""
    texts = {cell: _number_form(cell) for cell in cells if number(cell) is not None}
    found = {}
    for mark in ",." if separator == ";" else ",":
        marked = {cell: text for cell, text in texts.items() if mark in text}
        if len(marked) < len(texts) and all(map(_MAYBE_THOUSANDS.fullmatch, marked.values())):
            for cell, text in marked.items():
                whole = text.replace(mark, "")
                found[cell] = f"{quoted(cell)} could be {whole} or a decimal; write {whole} or {text}0"
    return found


def split_cell(cell: str, how: str) -> list[str]:
    """Return the answers in a cell, without outer spaces. `how` is "auto", "none" or a separator."""
    mode = how.lower()
    if mode == NONE:
        pieces = [cell]
    elif mode == AUTO:
        pieces = [_BULLET.sub("", piece.strip()) for piece in _pieces(cell.strip())]
    else:
        pieces = cell.replace("\r\n", "\n").replace("\r", "\n").split(NAMED_SEPARATORS.get(mode, how))
    return [piece.strip() for piece in pieces if piece.strip()]


def _pieces(cell: str) -> list[str]:
    """Split a cell. Where line breaks, semicolons or numbers part the answers, a comma belongs to its answer."""
    if _LIST_MARK.search(cell):
        return _LIST_MARK.split(cell)
    if _NUMBERING.match(cell):
        return _NUMBERING.split(cell)
    pieces, start = [], 0
    for match in _PUNCTUATION.finditer(cell):
        if match["gap"]:
            pieces.append(cell[start : match.start()])
            start = match.end()
    return [*pieces, cell[start:]]


def example_of_a_list(cells: Sequence[str]) -> str | None:
    """Return a cell with several answers, if so many have several that the table was filled in that way."""
    sample = [cell for cell in cells[:: max(1, len(cells) // 2000)] if cell.strip()]
    lists = [cell for cell in sample if len(split_cell(cell[:1000], AUTO)) > 1]
    share = len(lists) / max(len(sample), 1)
    return lists[0] if share >= (_SHARE_OF_LISTS if len(lists) > 1 else 0.5) else None
