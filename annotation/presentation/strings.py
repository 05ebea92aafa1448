"""The participant-facing strings that a lab can put in its own words, on a page or in a table for a translator."""

import re
from collections.abc import Iterator
from hashlib import sha256

from annotation.languages.catalogue import catalogue_for, english_strings, with_braces
from annotation.languages.defaults import english_defaults
from annotation.models import Design
from norms.errors import UserError
from norms.formats.keyed_tables import parse_keyed_table
from norms.formats.report import quoted
from norms.formats.writers.table import Column, Row, Table

MAX_STRING_LENGTH = 1000
_IN_BRACES = re.compile(r"\{\w+\}")
_COLUMNS = [
    Column("english", "string", "The string in English, which says which one it is."),
    Column("shipped", "string", "What participants read unless the lab has its own."),
    Column("own", "string", "The lab’s own wording."),
]


def overridable_strings() -> list[str]:
    in_the_design = english_defaults()
    return [english for english in english_strings() if english not in in_the_design]


def field_name(english: str) -> str:
    return f"string-{sha256(english.encode()).hexdigest()[:10]}"


def shipped_string(design: Design, english: str) -> str:
    return with_braces(catalogue_for(design.language).get(english, english))


def checked_string(english: str, own: str) -> str:
    own = " ".join(own.replace("\0", "").split())
    needed, given = (set(_IN_BRACES.findall(text)) for text in (with_braces(english), own))
    if len(own) > MAX_STRING_LENGTH:
        raise UserError(f"A string may have up to {MAX_STRING_LENGTH:,} characters.")
    if unknown := given - needed:
        raise UserError(f"Nothing would be filled in for {' and '.join(sorted(unknown))}: see the English.")
    if own and (missing := needed - given):
        raise UserError(f"Keep {' and '.join(sorted(missing))} in it, spelt just so: the page fills it in.")
    return own


def string_table(design: Design) -> Table:
    def rows() -> Iterator[Row]:
        for english in overridable_strings():
            yield [with_braces(english), shipped_string(design, english), design.texts.get(english, "")]

    return Table(_COLUMNS, rows())


def read_strings(data: bytes) -> tuple[dict[str, str], list[str]]:
    """Read a filled-in `string_table`, and name the rows whose English is no string of ours."""
    known = {with_braces(english): english for english in overridable_strings()}
    strings, unknown = {}, []
    for line, row in parse_keyed_table(data, {"english": ["english"]}, {"own": ["own", "translation"]}, "strings"):
        if english := known.get(" ".join(row["english"].split())):
            try:
                strings[english] = checked_string(english, row["own"])
            except UserError as error:
                raise UserError(f"Nothing was saved. Line {line}: {error}") from None
        elif row["own"]:
            unknown.append(f"line {line} {quoted(row['english'])}")
    if not any(strings.values()):
        raise UserError("Nothing was saved: no known string has anything in the column “own”.")
    return strings, unknown
