"""Background questions. Each is a line: "question | choices, or number | who may take part, or optional"."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from norms.errors import UserError

Reply = str | int | float

_NUMBER = r"(-?\d{1,9}(?:[.,]\d+)?)"
_BETWEEN = re.compile(rf"(?:from |between )?{_NUMBER} ?(?:to|and|-|–|\.\.) ?{_NUMBER}")
_AT_LEAST = re.compile(rf"(?:at least|from|>=|≥) ?{_NUMBER}|{_NUMBER} ?(?:\+|or more|or older|or over)")
_AT_MOST = re.compile(rf"(?:at most|up to|<=|≤) ?{_NUMBER}|{_NUMBER} (?:or less|or fewer|or younger|or under)")


class BackgroundQuestion(NamedTuple):
    text: str
    choices: tuple[str, ...] = ()
    is_number: bool = False
    is_optional: bool = False
    # The screening rule. With no `admitted` choices, every choice is.
    admitted: tuple[str, ...] = ()
    lowest: float = -math.inf
    highest: float = math.inf

    @property
    def has_rule(self) -> bool:
        return bool(self.admitted) or math.isfinite(self.lowest) or math.isfinite(self.highest)

    def admits(self, reply: Reply | None) -> bool:
        """Say whether the reply meets the rule. No reply meets none."""
        if isinstance(reply, int | float):
            return self.lowest <= reply <= self.highest
        return not self.has_rule or reply in self.admitted


def background_questions(text: str) -> list[BackgroundQuestion]:
    """Read a design's questions. A stored line that does not parse is asked as it stands."""
    questions = []
    for line in filter(None, map(str.strip, text.splitlines())):
        try:
            questions.append(_parse(line))
        except UserError:
            questions.append(BackgroundQuestion(line))
    return questions


def screens_anyone(text: str) -> bool:
    return any(question.has_rule for question in background_questions(text))


def check_background_questions(text: str) -> None:
    asked = set()
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        try:
            question = _parse(line)
        except UserError as error:
            raise UserError(f"Line {number}: {error}") from None
        if question.text in asked:
            raise UserError(f"Line {number} repeats an earlier question: reword or remove it.")
        asked.add(question.text)


def screened_by(questions: Iterable[BackgroundQuestion], replies: Mapping[str, Reply]) -> str:
    """Return the first question whose rule these replies do not meet, or nothing."""
    return next((question.text for question in questions if not question.admits(replies.get(question.text))), "")


def parse_number(text: str) -> int | float | None:
    """Read a number with a decimal point or comma, in the digits of any script."""
    if not re.fullmatch(_NUMBER, text):
        return None
    value = float(text.replace(",", "."))
    return int(value) if value.is_integer() else value


def _parse(line: str) -> BackgroundQuestion:
    text, *rest = (part.strip() for part in line.split("|"))
    if not text or len(rest) > 2:
        raise UserError("write the question, then | and its choices, then perhaps | and who may take part.")
    kind, rule = [*rest, "", ""][:2]
    if kind.lower() == "optional" and not rule:
        kind, rule = "", kind
    is_optional = rule.lower() == "optional"
    rule = "" if is_optional else rule
    if kind.lower() == "number":
        lowest, highest = _bounds(rule)
        return BackgroundQuestion(text, is_number=True, is_optional=is_optional, lowest=lowest, highest=highest)
    if kind.lower() in ("", "text"):
        if rule:
            raise UserError("only a question with choices or a number can screen people out.")
        return BackgroundQuestion(text, is_optional=is_optional)
    choices = _items(kind)
    if len(choices) < 2:
        raise UserError("give two or more choices with semicolons between them, or the word number.")
    return BackgroundQuestion(text, choices, is_optional=is_optional, admitted=_admitted(rule, choices))


def _items(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(";")))))


def _admitted(rule: str, choices: tuple[str, ...]) -> tuple[str, ...]:
    spelling = {choice.casefold(): choice for choice in choices}
    for item in _items(rule):
        if item.casefold() not in spelling:
            raise UserError(f"“{item}” is not one of the choices. After the second |, name those that may take part.")
    return tuple(spelling[item.casefold()] for item in _items(rule))


def _bounds(rule: str) -> tuple[float, float]:
    rule = " ".join(rule.lower().split())
    if not rule:
        return -math.inf, math.inf
    match = _BETWEEN.fullmatch(rule) or _AT_LEAST.fullmatch(rule) or _AT_MOST.fullmatch(rule)
    if not match:
        raise UserError("write who may take part as “18 to 65”, “at least 18” or “at most 65”.")
    numbers = [float(number.replace(",", ".")) for number in match.groups() if number]
    if match.re is _BETWEEN:
        return min(numbers), max(numbers)
    return (numbers[0], math.inf) if match.re is _AT_LEAST else (-math.inf, numbers[0])
