"""English word classes, from LemmInflect's dictionary."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from typing import NamedTuple


def _rows() -> Iterator[list[str]]:
    # Read as a file, since importing LemmInflect imports spaCy, which the web process must not.
    path = distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")
    with gzip.open(str(path), "rt", encoding="utf-8") as file:
        yield from csv.reader(file)


@cache
def dictionary() -> dict[str, dict[str, list[str]]]:
    """Return, by lemma and word class, the spellings of the first inflection: a noun's plural, a verb's past tense."""
    entries: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for lemma, word_class, first_inflection, *_ in _rows():
        entries[lemma][word_class] = first_inflection.split("/")
    return dict(entries)


class Verb(NamedTuple):
    base: str
    past: str
    participle: str
    gerund: str
    third_person: str


@cache
def _verbs() -> dict[str, Verb]:
    verbs: dict[str, Verb] = {}
    for lemma, word_class, *inflections in _rows():
        if word_class == "verb" and len(inflections) == 4:
            past, participle, gerund, third = (spellings.partition("/")[0] for spellings in inflections)
            verb = Verb(lemma, past or lemma, participle or past or lemma, gerund or lemma, third or lemma)
            verbs |= {form: verb for form in verb if form not in verbs} | {lemma: verb}
    return verbs


def verb_forms(word: str) -> Verb | None:
    """Return the verb of which the word is a form, if there is one."""
    return _verbs().get(word)


def is_listed(word: str) -> bool:
    """Say whether the dictionary has a word, as a lemma or as any form of one."""
    return word in _forms()


@cache
def _forms() -> frozenset[str]:
    return frozenset(form for lemma, _, *inflections in _rows() for form in "/".join([lemma, *inflections]).split("/"))


def is_adjective(word: str) -> bool:
    """Say whether a word is plainly an adjective: "small" is, but "light" is as much a noun."""
    classes = dictionary().get(word, {})
    return "adj" in classes and classes.get("noun", [word])[0] == word


def is_noun(word: str) -> bool:
    return "noun" in dictionary().get(word, {})


def third_person(verb: str) -> str:
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else f"{verb}s"


def verb_of(word: str) -> str:
    """Return the verb whose third person this is: "fly" for "flies". It is empty if there is none."""
    lemmas = (word[:-1], word[:-2], f"{word[:-3]}y")
    return next(
        (lemma for lemma in lemmas if "verb" in dictionary().get(lemma, {}) and third_person(lemma) == word), ""
    )
