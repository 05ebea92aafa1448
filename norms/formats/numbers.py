"""Numbers as people's spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from norms.formats import vocabulary
from norms.formats.report import quoted

_NUMBER = re.compile(
    r"(?P<digits>[+-]?(?:\d{1,30}(?:[.,]\d{0,40})?|[.,]\d{1,40})(?:[eE][+-]?\d{1,3})?) ?(?P<percent>%?)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[ ']\d{3})+")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell.strip()).replace("−", "-").removeprefix("'")
    return re.sub("[ ']", "", text) if _GROUPED.fullmatch(text) else text


@lru_cache(maxsize=65536)
def number(cell: str) -> float | None:
    match = _NUMBER.fullmatch(_tidy(cell)) if len(cell) < 100 else None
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
    texts = {cell: _tidy(cell) for cell in cells if number(cell) is not None}
    found = {}
    for mark in ",." if separator == ";" else ",":
        marked = {cell: text for cell, text in texts.items() if mark in text}
        if len(marked) < len(texts) and all(map(_MAYBE_THOUSANDS.fullmatch, marked.values())):
            for cell, text in marked.items():
                whole = text.replace(mark, "")
                found[cell] = f"{quoted(cell)} could be {whole} or a decimal; write {whole} or {text}0"
    return found
