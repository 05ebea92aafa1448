"""The shipped translations of what participants read: a folder for each language, a file for each group of pages.

The .po files are read as they are, so there is no compiled copy to fall behind, and nobody needs gettext's tools.
"""

import re
from functools import cache
from pathlib import Path

import polib
from django.conf.locale import LANG_INFO

FOLDER = Path(__file__).parent / "catalogues"
SHIPPED = ("de", "es", "fr", "it", "nl")
PLACEHOLDER = re.compile(r"%\((\w+)\)[sd]")


def base_language(code: str) -> str:
    """Return the language without its region: "de" for "de-CH"."""
    return code.partition("-")[0].lower()


def language_name(code: str) -> str:
    """Return its name in English, or the code itself for a language that Django has no name for."""
    names = (LANG_INFO.get(each, {}).get("name") for each in (code.lower(), base_language(code)))
    return str(next(filter(None, names), f"“{code}”"))


def catalogue_for(code: str) -> dict[str, str]:
    """Return each English string's translation, or none for English and for a language that is not shipped."""
    language = base_language(code)
    return _read(language) if language in SHIPPED else {}


def english_strings() -> list[str]:
    """Return the English strings, which are the same in every catalogue."""
    return list(_read(SHIPPED[0]))


def with_braces(text: str) -> str:
    """Return a string as a lab reads and writes it: "Word {place}" for "Word %(place)s"."""
    return PLACEHOLDER.sub(r"{\1}", text)


@cache
def _read(language: str) -> dict[str, str]:
    files = sorted((FOLDER / language).glob("*.po"))
    return {entry.msgid: entry.msgstr for path in files for entry in polib.pofile(str(path))}
