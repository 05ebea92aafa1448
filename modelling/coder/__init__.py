"""Automatic coding: listing answers become features. Nothing here imports Django.

The names below are light enough for the web process. `modelling.coder.coding`, `codebook` and `duplicates` need a
sentence encoder, so they run in the worker.
"""

from modelling.coder.labels import FeatureStyle
from modelling.coder.language_detection import detect_language
from modelling.coder.languages import Language, get_language
from modelling.coder.records import AnswerList, Coding, ConfirmedCode, Group, Part, expectations_from
from modelling.coder.review import cannot_matter, expected_change, review_order
from modelling.coder.splitting import split_answer
from modelling.coder.text import clean, plain_text

__all__ = [
    "AnswerList",
    "Coding",
    "ConfirmedCode",
    "FeatureStyle",
    "Group",
    "Language",
    "Part",
    "cannot_matter",
    "clean",
    "detect_language",
    "expectations_from",
    "expected_change",
    "get_language",
    "plain_text",
    "review_order",
    "split_answer",
]
