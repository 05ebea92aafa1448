"""Words the headings and questions that people read."""

import re
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from annotation.languages.english import indefinite_article, with_article
from annotation.languages.translation import translate
from annotation.models import Design, Stimulus
from annotation.rule import Answer
from norms.errors import UserError
from norms.formats.word_rows import PHRASE_COLUMN
from norms.labels import named_sense, spaced
from norms.models import Concept

FEATURE = "{feature}"
MAX_PHRASE_LENGTH = 300
# The word with the article just before it, or else a placeholder alone.
_PLACEHOLDER = re.compile(r"(?:\{(?P<article>A|a)\} )?\{word\}|\{(?P<other>A|a|feature)\}")
PICTURED_THING = gettext_noop("the thing in the picture")
FEATURE_PROMPT = gettext_noop("Is this true of each of the following?")
ANSWER_LABELS = {
    Answer.YES: gettext_noop("Yes"),
    Answer.NO: gettext_noop("No"),
    Answer.UNSURE: gettext_noop("Unsure"),
    Answer.ALL: gettext_noop("All"),
    Answer.MOST: gettext_noop("Most"),
    Answer.SOME: gettext_noop("Some"),
    Answer.NONE: gettext_noop("None"),
}


class Subject(NamedTuple):
    """A subject holds what the wording needs of a concept. Each function here takes either."""

    word: str
    sense: str = ""
    phrase: str = ""
    kind: str = ""


def phrase_of(concept: Concept) -> str:
    """Return how the lab wants the word read, article included: "a pair of boxer shorts"."""
    return concept.extra.get(PHRASE_COLUMN, "")


def check_wording(template: str) -> None:
    if "{word}" not in template or template.count(FEATURE) != 1:
        raise UserError("The wording must hold {word}, and {feature} once, as in “{A} {word} … {feature}”.")


def answer_label(design: Design, answer: Answer) -> str:
    return translate(design, ANSWER_LABELS[answer])


def suggested_because(holders: Sequence[str]) -> str:
    """Word the reason for a proposal, from the labels of the similar concepts that have the feature."""
    *first, last = map(spaced, holders)
    if not first:
        return gettext("Suggested because %(word)s has it") % {"word": last}
    return gettext("Suggested because %(words)s and %(last)s have it") % {"words": ", ".join(first), "last": last}


def rows_continue_heading(design: Design) -> bool:
    """Say whether a statement is the heading followed by a row. Otherwise each row is a whole statement."""
    return design.wording.endswith(FEATURE)


def title(design: Design, concept: Concept | Subject) -> str:
    """Return the word as it stands alone above a screen."""
    subject = _subject(design, concept)
    if design.stimulus == Stimulus.PICTURE:
        return capfirst(subject.phrase)
    return subject.phrase or _name(subject.word, named_sense(subject.sense))


def heading(design: Design, concept: Concept | Subject) -> str:
    """Return what stands above a word's questions: "A wolf …"."""
    if rows_continue_heading(design):
        return _fill(design.wording.removesuffix(FEATURE), _subject(design, concept), "")
    return title(design, concept)


def statement(design: Design, concept: Concept | Subject, feature: str) -> str:
    """Return the whole of one question: "A wolf … has fur"."""
    if rows_continue_heading(design):
        return f"{heading(design, concept)} {feature}"
    return _fill(design.wording, _subject(design, concept), feature)


def row_text(design: Design, concept: Concept | Subject, feature: str) -> str:
    """Return one question as it reads below the word's heading."""
    return feature if rows_continue_heading(design) else statement(design, concept, feature)


def feature_heading(design: Design, feature: str) -> str:
    """Return what stands above the words on a screen about one feature: "… has fur"."""
    return f"… {feature}" if rows_continue_heading(design) else feature


def feature_prompt(design: Design) -> str:
    """Return the line below that heading. A design's instructions speak of one word at a time."""
    return translate(design, FEATURE_PROMPT)


def word_row_text(design: Design, concept: Concept | Subject, feature: str) -> str:
    """Return one question as it reads below the feature's heading."""
    return heading(design, concept) if rows_continue_heading(design) else statement(design, concept, feature)


def for_screen(design: Design, has_picture: bool) -> Design:
    """Return the design that words a screen. Among pictures alone, a check that has none is asked by its word."""
    if design.stimulus != Stimulus.PICTURE or has_picture:
        return design
    by_word = copy(design)
    by_word.stimulus = Stimulus.WORD
    return by_word


def shows_definitions(design: Design) -> bool:
    return design.show_definitions and design.stimulus != Stimulus.PICTURE


def _subject(design: Design, concept: Concept | Subject) -> Subject:
    if design.stimulus == Stimulus.PICTURE:
        return Subject("", phrase=translate(design, PICTURED_THING))
    if isinstance(concept, Subject):
        return concept
    return Subject(concept.word, concept.sense, phrase_of(concept), concept.kind)


def _name(word: str, sense: str) -> str:
    return f"{word} ({sense})" if sense else word


def _fill(template: str, subject: Subject, feature: str) -> str:
    """Fill the template in one pass, so that braces in a word or a feature stay text."""

    def value(match: re.Match[str]) -> str:
        if match["other"] == "feature":
            return feature
        if match["other"]:
            text = indefinite_article(subject.word)
        elif match["article"]:
            text = subject.phrase or with_article(subject.word, subject.sense, subject.kind)
        else:
            text = subject.phrase or _name(subject.word, subject.sense)
        opens_with_phrase = subject.phrase and match.start() == 0
        return capfirst(text) if opens_with_phrase or "A" in (match["article"], match["other"]) else text

    return _PLACEHOLDER.sub(value, template).strip()


class PracticeItem(NamedTuple):
    statement: str
    is_true: bool
    explanation: str


def practice_items(text: str) -> list[PracticeItem]:
    """Read lines of "statement | yes or no | explanation"."""
    items = []
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        statement, answer, explanation, *_ = (part.strip() for part in [*line.split("|", 2), "", ""])
        if not statement or answer.lower() not in ("yes", "no"):
            raise UserError(f"Line {number} needs a statement, a | and then yes or no.")
        items.append(PracticeItem(statement, answer.lower() == "yes", explanation))
    return items
