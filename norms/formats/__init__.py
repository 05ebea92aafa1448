"""Readers for the files that labs keep their norms and words in. Nothing here imports Django."""

from norms.formats.options import ReadOptions
from norms.formats.reading import read_norms, read_rows
from norms.formats.report import ReadError
from norms.formats.table import NormTable, Pair
from norms.formats.words import Word, WordList, parse_words, read_words

__all__ = [
    "NormTable",
    "Pair",
    "ReadError",
    "ReadOptions",
    "Word",
    "WordList",
    "parse_words",
    "read_norms",
    "read_rows",
    "read_words",
]
