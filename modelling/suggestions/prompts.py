"""What a language model is asked, and how its reply is read."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from modelling.language_model.endpoint import Message
from modelling.predictors.suggestions.checking import fault_of, is_chat
from norms.labels import label_key, named_sense
from norms.matrix import ConceptInfo

EXAMPLES_A_PROMPT, FEATURES_AN_EXAMPLE = 3, 12
MOST_PHRASES, MOST_WORDS_A_PHRASE = 40, 12

_INSTRUCTION = (
    "You take part in a study of word meaning. For each word, list the features of the thing that it names: what it "
    "is, how it looks, its parts, what it does and what it is used for. Write one short feature on each line, and "
    "nothing else. Use the language of the examples, whose code is “{language}”."
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•–]|\d{1,3}[.)])\s+")
_SEPARATOR = re.compile(r";|,\s")


class Example(NamedTuple):
    concept: ConceptInfo
    #: The commonest first.
    wordings: Sequence[str]


def prompt_for(concept: ConceptInfo, sample: int, examples: Sequence[Example], language: str) -> list[Message]:
    """Build a prompt whose examples differ by sample. None of them is the word, in any sense, or mentions it."""
    others = [one for one in examples if label_key(one.concept.word) != label_key(concept.word)]
    chosen = random.Random(f"{concept.word} {sample}").sample(others, min(EXAMPLES_A_PROMPT, len(others)))
    messages = [{"role": "system", "content": _INSTRUCTION.format(language=language)}]
    for example in chosen:
        wordings = [wording for wording in example.wordings if not _mentions(wording, concept.word)]
        messages.append({"role": "user", "content": word_in_a_prompt(example.concept, with_definition=False)})
        messages.append({"role": "assistant", "content": "\n".join(wordings[:FEATURES_AN_EXAMPLE])})
    return [*messages, {"role": "user", "content": word_in_a_prompt(concept)}]


def phrases_in(text: str, word: str, *, is_cut_off: bool = False) -> list[str]:
    """Return an answer's features, without list marks, headings, prose, or the last phrase of one that was cut off."""
    lines = [_LIST_MARK.sub("", line) for line in text.splitlines() if line.strip()]
    if len(lines) == 1 and is_chat(lines[0]):  # its parts, such as "but that is unclear", would pass for features
        return []
    if len(lines) == 1:
        lines = _SEPARATOR.split(lines[0])
    if is_cut_off and not text.endswith("\n"):
        lines = lines[:-1]
    phrases: dict[str, str] = {}
    for line in lines:
        phrase = " ".join(line.replace("*", "").split()).strip('.,"[] ')
        is_heading = phrase.endswith((":", "{")) or phrase.startswith(("#", "`"))
        is_short = len(phrase.split()) <= MOST_WORDS_A_PHRASE
        if is_short and not is_heading and not fault_of(phrase, word):
            phrases.setdefault(label_key(phrase), phrase)
    return list(phrases.values())[:MOST_PHRASES]


def word_in_a_prompt(concept: ConceptInfo, *, with_definition: bool = True) -> str:
    sense = named_sense(concept.sense)
    question = f"Word: {concept.word} ({sense})" if sense else f"Word: {concept.word}"
    return f"{question}\nDefinition: {concept.definition}" if with_definition and concept.definition else question


def _mentions(wording: str, word: str) -> bool:
    padded = f" {wording.lower()} "
    return any(f" {word.lower()}{ending} " in padded for ending in ("", "s", "es"))
