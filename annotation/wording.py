"""The words in which people are asked."""

import re
from typing import NamedTuple

from norms.errors import UserError

_TAKES_AN = re.compile(r"(?!uni[^mn]|u[kst][aeiou]|ur[ai]|eu|ewe|one\b)[aeiou]|hour|heir|hono|x-", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{(A|a|word)\}")
FEATURE = "{feature}"


def check_wording(template: str) -> None:
    if "{word}" not in template or not template.endswith(FEATURE) or template.count(FEATURE) > 1:
        raise UserError("The wording must hold {word} and end with {feature}, as in “{A} {word} … {feature}”.")


def opening(template: str, word: str) -> str:
    """What stands before the feature: "A wolf …"."""
    article = "an" if _TAKES_AN.match(word) else "a"
    values = {"A": article.capitalize(), "a": article, "word": word}
    return _PLACEHOLDER.sub(lambda match: values[match[1]], template.removesuffix(FEATURE)).strip()


class PracticeItem(NamedTuple):
    statement: str
    is_true: bool
    explanation: str


def practice_items(text: str) -> list[PracticeItem]:
    """From lines of "statement | yes or no | explanation"."""
    items = []
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        statement, answer, explanation, *_ = (part.strip() for part in [*line.split("|", 2), "", ""])
        if not statement or answer.lower() not in ("yes", "no"):
            raise UserError(f"Line {number} needs a statement, a | and then yes or no.")
        items.append(PracticeItem(statement, answer.lower() == "yes", explanation))
    return items
