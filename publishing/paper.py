"""Text for a paper: its sections, tables and figures, and numbers as a journal prints them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from norms.formats.report import counted

FIGURE_FILE = "figure1.png"


@dataclass(frozen=True)
class Block:
    """One part of the text. A release keeps these as JSON, and templates/paper/ shows them."""

    kind: Literal["part", "heading", "paragraph", "table", "figure"]
    text: str  # of a table or a figure: its caption
    rows: list[list[str]] = field(default_factory=list)  # the header first
    note: str = ""


def paragraph(sentences: Iterable[str]) -> list[Block]:
    """Return the paragraph, or nothing if there is no sentence."""
    text = " ".join(sentences)
    return [Block("paragraph", text)] if text else []


def section(heading: str, blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks under their heading, or nothing if there are none."""
    blocks = list(blocks)
    return [Block("heading", heading), *blocks] if blocks else []


def table_block(caption: str, rows: list[list[str]], note: str = "") -> Block:
    return Block("table", caption, rows, note)


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _markdown(block: Block) -> str:
    if block.kind == "table":
        header, *rows = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in block.rows]
        grid = "\n".join([header, "|---" + "|---:" * (len(block.rows[0]) - 1) + "|", *rows])
        return "\n\n".join(filter(None, [f"**{block.text}**", grid, block.note and f"*Note.* {block.note}"]))
    if block.kind == "figure":
        return f"![]({FIGURE_FILE})\n\n**{block.text}** {block.note}"
    return {"part": "# ", "heading": "## ", "paragraph": ""}[block.kind] + block.text


def joined(items: Iterable[str], word: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {word} {last}" if first else last


def were(count: int, noun: str = "") -> str:
    """Return “1 pair was”, “2 pairs were”, or with no noun “2 were”."""
    return f"{counted(count, noun) if noun else f'{count:,}'} {'was' if count == 1 else 'were'}"


def span(values: Collection[int]) -> str:
    low, high = min(values), max(values)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def number(value: float, digits: int = 2) -> str:
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def correlation(value: float, digits: int = 2) -> str:
    """Write a number that cannot exceed 1 without its leading zero, as APA style does."""
    return number(value, digits).replace("0.", ".", 1)


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else correlation(p, 3)
