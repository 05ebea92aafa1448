"""One cell's text: what a spreadsheet would do to it, and what it means."""

import re

# Apostrophes count as a run-up, so that a label that really begins with '= gets one more and comes back whole.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r\n]")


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
