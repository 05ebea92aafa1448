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

_NAMED_SEPARATORS = {"\\n": "\n", "newline": "\n", "\\t": "\t", "tab": "\t", "comma": ",", "semicolon": ";"}
_LIST_MARK = re.compile(r"[\r\n\t;；|•]")
_NUMBERING = re.compile(r"(?:^|\s)\d{1,2}[.)]\s")
# A comma that is not inside a number, doubled spaces, or the end of a sentence. Brackets are passed over.
_PUNCTUATION = re.compile(r"\([^()]{0,200}\)|(?P<gap>(?<!\d),|,(?!\d)|[，、。]| {2,}|(?<=[^\W\d]{3})\.(?:\s|$))")
_BULLET = re.compile(r"^(?:[-*•–]|\d{1,2}[.)])\s+")
_SHARE_OF_LISTS = 0.25


def guard(text: str) -> str:
    """The text, with a leading apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The exact inverse of `guard`."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def number_text(number: float | None) -> str:
    """`28` for 28.0, and nothing for no number."""
    if number is None:
        return ""
    return str(int(number)) if number == int(number) else repr(number)


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", unguard(cell.strip()))


def spellings(cells: Sequence[str], lines: Iterable[int], what: str, report: Report) -> dict[str, str]:
    """Each cell's label. Cells that differ only in case, spacing or Unicode form share their commonest spelling."""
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


def is_missing(cell: str) -> bool:
    """Only for cells that should hold a number: as a label, `NA` is a word."""
    return not cell.strip() or cell.strip().lower() in vocabulary.MISSING


def mostly_numbers(cells: Iterable[str]) -> bool:
    kinds = [number(cell) is not None for cell in cells if not is_missing(cell)]
    return sum(kinds) * 2 > len(kinds)


def doubts(cells: Iterable[str], separator: str | None) -> dict[str, str]:
    """Why each cell such as 1,234 cannot be read, where no other cell shows the mark to be a decimal one."""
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
    """The answers in a cell, without outer spaces. `how` is "auto", "none" or a separator."""
    mode = how.lower()
    if mode == NONE:
        pieces = [cell]
    elif mode == AUTO:
        pieces = [_BULLET.sub("", piece.strip()) for piece in _pieces(cell.strip())]
    else:
        pieces = cell.replace("\r\n", "\n").replace("\r", "\n").split(_NAMED_SEPARATORS.get(mode, how))
    return [piece.strip() for piece in pieces if piece.strip()]


def _pieces(cell: str) -> list[str]:
    """Where someone parts answers with line breaks, semicolons or numbers, a comma belongs to its answer."""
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
    """One cell with several answers, if so many have several that this is how the table was filled in."""
    sample = [cell for cell in cells[:: max(1, len(cells) // 2000)] if cell.strip()]
    lists = [cell for cell in sample if len(split_cell(cell[:1000], AUTO)) > 1]
    share = len(lists) / max(len(sample), 1)
    return lists[0] if share >= (_SHARE_OF_LISTS if len(lists) > 1 else 0.5) else None
