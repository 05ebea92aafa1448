"""Picks out the answers that may name a person, for someone to read. It picks too many, and still misses some."""

from collections import Counter
from collections.abc import Sequence

import regex

from modelling.coder.languages import Language
from norms.labels import label_key

# What this many of a word's listers wrote, such as "Africa", is common knowledge.
LISTERS_OF_COMMON_KNOWLEDGE = 3

_CONTACT = regex.compile(r"\w@\w|(?<!\w)@\w|https?:|www\.|\d(?:[ ()./-]{0,2}\d){6}|\b[0-9a-f]{24}\b", regex.IGNORECASE)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# With the mark before it, if it starts the answer or a phrase.
_CAPITALISED = regex.compile(r"(^\W*|[.,;:!?\n]\s*|\s\s)?\b(\p{Lu}\p{Ll}[\p{L}\p{M}]*)")
_WITH_CAPITALISED_NOUNS = ("de", "lb")


def personal_answers(lists: Sequence[Sequence[str]], word: str, language: Language) -> dict[tuple[int, int], str]:
    """Return the reason to read each such answer of one word, by the places of its list and of the answer in that."""
    listers = Counter(each for answers in lists for each in set(_WORD.findall(" ".join(answers).lower())))
    harmless = {each for each, count in listers.items() if count >= LISTERS_OF_COMMON_KNOWLEDGE}
    harmless.update(label_key(word).split(), language.function_words)
    reasons = {}
    for place, answers in enumerate(lists):
        # A phone starts every line with a capital.
        starts_with_capitals = 2 * sum(answer.lstrip()[:1].isupper() for answer in answers) >= len(answers)
        for position, answer in enumerate(answers):
            capitalised = {name.lower() for start, name in _capitalised(answer) if not (start and starts_with_capitals)}
            if _CONTACT.search(answer):
                reasons[place, position] = "address or number"
            elif language.personal_words.intersection(_WORD.findall(answer.lower())):
                reasons[place, position] = "about someone"
            elif any(_may_be_a_name(each, language) for each in capitalised - harmless):
                reasons[place, position] = "like a name"
    return reasons


def _capitalised(answer: str) -> list[tuple[bool, str]]:
    return [(found[1] is not None, found[2]) for found in _CAPITALISED.finditer(answer)]


def _may_be_a_name(word: str, language: Language) -> bool:
    """Where every noun has a capital, a name is known by being nearly as common in English."""
    if language.code not in _WITH_CAPITALISED_NOUNS:
        return True
    from wordfreq import zipf_frequency  # a quarter of a second that most processes need not spend

    return zipf_frequency(word, "en") >= max(2.0, zipf_frequency(word, "de") - 1.7)
